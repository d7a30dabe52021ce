"""Compiles Qiskit circuits with the engine's transpiler."""

import contextlib
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from qiskit.circuit import CircuitInstruction, QuantumCircuit, QuantumRegister
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.transpiler import CouplingMap, Layout, Target, TranspileLayout

from .._command import Command, expand_device
from ._backend import Backend
from ._device import DeviceLike
from ._export import export_circuit

_STANDARD_GATES = {name: gate._standard_gate for name, gate in get_standard_gate_name_mapping().items()}
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow}
# The default effort already takes fewer gates than Qiskit's level 3.
_LEVEL_FLAGS: dict[int | None, dict[str, Any]] = {0: {"no_optimize": True}, 1: {"effort": "low"}, 2: {}, 3: {}, None: {}}


def transpile(
    circuits: QuantumCircuit | Iterable[QuantumCircuit],
    backend: DeviceLike | None = None,
    *,
    target: Target | None = None,
    basis_gates: Sequence[str] | None = None,
    coupling_map: CouplingMap | Sequence[Sequence[int]] | None = None,
    initial_layout: Any = None,
    optimization_level: int | None = None,
    seed_transpiler: int | None = None,
    **flags: Any,
) -> Any:
    """Compiles a circuit, or a list of them. It takes Qiskit's arguments, and the flags of `qneuron compile`.

    The result has the same parameters and classical bits, and a `layout` that works with `apply_layout`.
    It is the same on every run, so `seed_transpiler` has no effect.
    """
    if optimization_level not in _LEVEL_FLAGS:
        raise ValueError(f"optimization_level is {optimization_level!r}, but must be 0, 1, 2 or 3")
    device = _select_device(backend if target is None else target, basis_gates, coupling_map)
    if device is None and basis_gates is None:
        return circuits.copy() if isinstance(circuits, QuantumCircuit) else [source.copy() for source in circuits]
    selected = {"basis": basis_gates} if device is None else {"device": device}
    expanded = expand_device({**selected, **_LEVEL_FLAGS[optimization_level], **flags})

    def transpile_one(source: QuantumCircuit) -> QuantumCircuit:
        source_flags = {"layout": _list_physical_qubits(source, initial_layout), **expanded}
        with Command() as command:
            result, _ = command.call_engine("transpile", source_flags, [export_circuit(source).text.encode()])
        return _import_circuit(source, result)

    return transpile_one(circuits) if isinstance(circuits, QuantumCircuit) else [transpile_one(source) for source in circuits]


def _select_device(device: DeviceLike | None, basis_gates: Sequence[str] | None, coupling_map: Any) -> DeviceLike | None:
    """Returns None if connectivity is not constrained. The ideal Backend runs any circuit as it is."""
    if isinstance(device, Backend) and device.target.num_qubits is None:
        device = None
    if device is not None and (basis_gates is not None or coupling_map is not None):
        raise ValueError("basis_gates and coupling_map cannot be used with a backend or a target")
    if coupling_map is None:
        return device
    edges = coupling_map if isinstance(coupling_map, CouplingMap) else CouplingMap(coupling_map)
    gates = dict.fromkeys([*(basis_gates or ["rz", "sx", "x", "cx"]), "measure", "reset", "delay"])
    return Target.from_configuration(list(gates), coupling_map=edges)


def _list_physical_qubits(source: QuantumCircuit, layout: Any) -> list[int] | None:
    """Converts a Layout, a mapping between virtual and physical qubits, or a list of physical qubits."""
    if isinstance(layout, Mapping):
        layout = Layout(dict(layout))
    if isinstance(layout, Layout):
        return [layout[qubit] for qubit in source.qubits]
    return None if layout is None else [int(qubit) for qubit in layout]


def _import_circuit(source: QuantumCircuit, result: dict[str, Any]) -> QuantumCircuit:
    register = QuantumRegister(result["qubit_count"], "q")
    circuit = QuantumCircuit(register, list(source.clbits), *source.cregs, name=source.name, metadata=dict(source.metadata))
    parameters = list(source.parameters)
    _append_operations(circuit, iter(result["operations"]), parameters)
    circuit.global_phase = sum(_import_angle(term, parameters) for term in result["phase_terms"])
    # A parameter whose gates were eliminated stays, so that the same values bind.
    for parameter in set(parameters) - set(circuit.parameters):
        circuit.global_phase += 0 * parameter
    circuit._layout = _build_layout(source, circuit, result["initial_layout"], result["final_layout"])
    return circuit


def _import_angle(angle: Any, parameters: Sequence[Any]) -> Any:
    """Converts a number, or an expression in prefix form."""
    match angle:
        case ["parameter", index]:
            return parameters[index]
        case ["sqrt", operand]:
            return _import_angle(operand, parameters) ** 0.5
        case [function, operand]:
            return getattr(_import_angle(operand, parameters), function)()
        case [symbol, left, right]:
            return _OPERATORS[symbol](_import_angle(left, parameters), _import_angle(right, parameters))
    return float(angle)


def _append_operations(circuit: QuantumCircuit, operations: Iterator[list[Any]], parameters: Sequence[Any]) -> str:
    """Appends operations up to the "else" or "end" of the current branch, and returns that marker."""
    qubits, clbits, append = circuit.qubits, circuit.clbits, circuit._current_scope().append
    for name, operands, *rest in operations:
        if name in ("else", "end"):
            return str(name)
        if name == "if":
            bits, value = clbits[rest[0] : rest[0] + rest[1]], rest[2]
            tested = bits[0] if len(bits) == 1 else next(register for register in circuit.cregs if list(register) == bits)
            with circuit.if_test((tested, value)) as otherwise:
                marker = _append_operations(circuit, operations, parameters)
            with otherwise if marker == "else" else contextlib.nullcontext():
                _append_operations(circuit, operations if marker == "else" else iter(()), parameters)
        elif name == "measure":
            circuit.measure(operands[0], rest[0])
        elif name == "barrier":
            circuit.barrier(operands)
        elif name == "delay":
            circuit.delay(rest[0], operands[0], unit=rest[1])
        elif name == "reset":
            circuit.reset(operands[0])
        else:
            # from_standard avoids creating a Python object for each gate.
            angles = [angle if type(angle) is float else _import_angle(angle, parameters) for angle in rest]
            append(CircuitInstruction.from_standard(_STANDARD_GATES[name], [qubits[qubit] for qubit in operands], angles))
    return "end"


def _build_layout(source: QuantumCircuit, circuit: QuantumCircuit, initial: list[int], final: list[int]) -> TranspileLayout:
    """Completes the layouts with ancillas, which all hold |0⟩ and so may be paired in any order."""
    ancillas = QuantumRegister(circuit.num_qubits - source.num_qubits, "ancilla")
    virtual = [*source.qubits, *ancillas]
    initial, final = ([*used, *sorted(set(range(circuit.num_qubits)) - set(used))] for used in (initial, final))
    initial_layout = Layout(dict(zip(virtual, initial, strict=True)))
    for register in (*source.qregs, ancillas):
        initial_layout.add_register(register)
    return TranspileLayout(
        initial_layout,
        {qubit: index for index, qubit in enumerate(virtual)},
        Layout({circuit.qubits[start]: end for start, end in zip(initial, final, strict=True)}),
        _input_qubit_count=source.num_qubits,
        _output_qubit_list=list(circuit.qubits),
    )
