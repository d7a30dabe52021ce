"""Converts between a Qiskit Target and the device files that the engine reads."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from qiskit.circuit import IfElseOp
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.providers import BackendV2, QubitProperties
from qiskit.transpiler import InstructionProperties, Target

from .._command import Command, FileContent

DeviceLike: TypeAlias = BackendV2 | Target | str | os.PathLike[str]
"""A Qiskit backend or target, a device's name, or the path of IBM's conf file."""


def encode_target(device: BackendV2 | Target) -> dict[str, Any]:
    """Returns the flags that describe a Qiskit backend or target."""
    if not isinstance(device, BackendV2 | Target):
        raise TypeError(f"device must be a name, a path, a BackendV2 or a Target, not {type(device).__name__}")
    target = device.target if isinstance(device, BackendV2) else device
    names = list(target.operation_names)
    if target.build_coupling_map() is None:
        return {"basis": [name for name in names if name in ("u", "rz", "sx", "x", "cz", "ecr", "cx")]}
    gates = {name: {qubits: value for qubits, value in target[name].items() if qubits} for name in names}
    conf = {
        "backend_name": getattr(device, "name", None) or "the target",
        "n_qubits": target.num_qubits,
        "basis_gates": names,
        "supported_instructions": names,
        "gates": [{"name": name, "coupling_map": pairs} for name in names if (pairs := [q for q in gates[name] if len(q) == 2])],
        **({"dt": target.dt * 1e9} if target.dt else {}),
    }
    is_calibrated = any(value and value.error for table in gates.values() for value in table.values())
    return {
        "device": FileContent(json.dumps(conf)),
        "calibration": FileContent(json.dumps(_encode_calibration(target, gates))) if is_calibrated else None,
        "fractional": "rzz" in names,
    }


def _encode_calibration(target: Target, gates: dict[str, dict[tuple[int, ...], Any]]) -> dict[str, Any]:
    def encode_values(source: Any, **attributes: str) -> list[dict[str, Any]]:
        return [{"name": name, "value": getattr(source, attribute, None), "unit": "s"} for name, attribute in attributes.items()]

    return {
        "qubits": [
            encode_values(properties, T1="t1", T2="t2")
            + encode_values(gates.get("measure", {}).get((qubit,)), readout_error="error", readout_length="duration")
            for qubit, properties in enumerate(target.qubit_properties or [None] * target.num_qubits)
        ],
        "gates": [
            {"gate": name, "qubits": qubits, "parameters": encode_values(value, gate_error="error", gate_length="duration")}
            for name, table in gates.items()
            for qubits, value in table.items()
        ],
    }


def load_target(flags: Mapping[str, Any]) -> Target:
    """Returns the Target of the device that flags select, without its faulty gates."""
    with Command() as command:
        description, _ = command.call_engine("describe", flags, [b"OPENQASM 3.0;"])
    qubits = [QubitProperties(t1=qubit["t1"] or None, t2=qubit["t2"] or None) for qubit in description["qubits"]]
    target = Target(description["name"], len(qubits), dt=description["dt"] or None, qubit_properties=qubits)
    standard_gates = get_standard_gate_name_mapping()
    for name, entries in description["gates"].items():
        properties = {tuple(entry["qubits"]): InstructionProperties(entry["duration"], entry["error"]) for entry in entries}
        target.add_instruction(standard_gates[name], properties)
    if description["has_conditions"]:
        target.add_instruction(IfElseOp, name="if_else")
    return target
