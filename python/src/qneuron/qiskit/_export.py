"""Writes a Qiskit circuit as the OpenQASM 3 that the engine reads."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qiskit.circuit import (
    CASE_DEFAULT,
    ClassicalRegister,
    Clbit,
    ControlledGate,
    Instruction,
    Parameter,
    ParameterExpression,
    QuantumCircuit,
)
from qiskit.circuit.classical import expr, types
from qiskit.circuit.library import UnitaryGate
from qiskit.transpiler.passes import HighLevelSynthesis

from .._engine import QneuronError

# The standard gates that the engine knows under Qiskit's names. Any other gate is replaced by its definition.
_NATIVE_GATES = frozenset(
    "id x y z h s sdg t tdg sx sxdg rx ry rz p u swap rxx rzz ecr cx cy cz ch cp crx cry crz cs csdg csx cu ccx cswap".split()  # noqa: SIM905
)
# OpenQASM's keywords and constants, and the name of the exported qubit register.
_RESERVED_NAMES = frozenset(
    """OPENQASM include qreg creg gate opaque measure reset barrier if qubit bit bool int uint float angle complex duration
    stretch array const input output let ctrl negctrl inv pow gphase delay box else for in while switch case default break
    continue end return def extern cal defcal defcalgrammar pragma nop durationof sizeof readonly mutable void im true false
    pi π tau τ euler ℇ _q""".split()  # noqa: SIM905
)
_OPERATORS = {
    "BIT_NOT": "~", "LOGIC_NOT": "!", "NEGATE": "-", "BIT_AND": "&", "BIT_OR": "|", "BIT_XOR": "^", "LOGIC_AND": "&&",
    "LOGIC_OR": "||", "EQUAL": "==", "NOT_EQUAL": "!=", "LESS": "<", "LESS_EQUAL": "<=", "GREATER": ">", "GREATER_EQUAL": ">=",
    "SHIFT_LEFT": "<<", "SHIFT_RIGHT": ">>", "ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/",
}  # fmt: skip


@dataclass(frozen=True)
class Program:
    """The text declares one input for each of the circuit's parameters, and its classical bits, in Qiskit's order."""

    text: str
    register_indices: dict[str, list[int]]
    """The classical bits of each of the circuit's registers."""
    input_names: dict[str, str]
    """The OpenQASM name of each parameter, by its Qiskit name."""


def export_circuit(circuit: QuantumCircuit, *, keep_names: bool = False) -> Program:
    """With keep_names, registers and parameters keep the names that are plain identifiers."""
    if not isinstance(circuit, QuantumCircuit):
        raise TypeError(f"expected a QuantumCircuit, got {type(circuit).__name__}")
    return _Exporter(circuit, keep_names).export_program()


@functools.cache
def _get_placeholder(name: str) -> Parameter:
    return Parameter(name)


class _Exporter:
    def __init__(self, circuit: QuantumCircuit, keep_names: bool) -> None:
        self.circuit, self.keep_names = circuit, keep_names
        self.lines = ['OPENQASM 3.0;\ninclude "stdgates.inc";']
        self.names: dict[Any, str] = {}  # of parameters, variables and stretches
        self.registers: dict[tuple[str, ...], str] = {}  # by the names of their bits
        self.used_names = set(_RESERVED_NAMES) if keep_names else set()

    def choose_name(self, name: str, generated: str) -> str:
        """Returns name if it is to be kept and is an identifier, with underscores appended until it is unused."""
        if not self.keep_names:
            return generated
        name = name if re.fullmatch(r"[^\W\d]\w*", name) else generated
        while name in self.used_names:
            name += "_"
        self.used_names.add(name)
        return name

    def export_program(self) -> Program:
        circuit = self.circuit
        input_names = {}
        for index, parameter in enumerate(circuit.parameters):
            self.names[parameter] = input_names[parameter.name] = name = self.choose_name(parameter.name, f"_p{index}")
            self.lines.append(f"input float {name};")
        if circuit.num_input_vars:
            raise QneuronError("input variables are not supported: use a Parameter")
        if circuit.num_qubits:
            self.lines.append(f"qubit[{circuit.num_qubits}] _q;")
        indices = {register.name: [circuit.find_bit(bit).index for bit in register] for register in circuit.cregs}
        self.write_block(circuit, [f"_q[{index}]" for index in range(circuit.num_qubits)], self.declare_clbits(indices))
        return Program("\n".join(self.lines) + "\n", indices, input_names)

    def declare_clbits(self, indices: dict[str, list[int]]) -> list[str]:
        """Declares each register of consecutive bits, and every other bit as a register of its own."""
        runs = {bits[0]: (name, len(bits)) for name, bits in indices.items() if bits and bits == [*range(bits[0], bits[-1] + 1)]}
        clbits: list[str] = []
        while (first := len(clbits)) < self.circuit.num_clbits:
            name, size = runs.get(first, ("", 1))
            name = self.choose_name(name, f"r{first}_")
            self.lines.append(f"bit[{size}] {name};")
            clbits += [f"{name}[{index}]" for index in range(size)]
            self.registers[tuple(clbits[first:])] = name
        return clbits

    def write_block(self, block: QuantumCircuit, qubits: Sequence[str], clbits: Sequence[str]) -> None:
        """Writes the instructions of block, whose bits have the given names."""
        bits = dict(zip(block.qubits, qubits, strict=True)) | dict(zip(block.clbits, clbits, strict=True))
        for variable in (*block.iter_declared_vars(), *block.iter_declared_stretches()):
            self.names[variable] = name = f"_v{len(self.names)}"
            self.lines.append(f"{_format_type(variable)} {name};")
        if isinstance(block.global_phase, ParameterExpression) or block.global_phase:
            self.lines.append(f"gphase({self.format_angle(block.global_phase)});")
        for instruction in block.data:
            name, operands = instruction.name, [bits[qubit] for qubit in instruction.qubits]
            if name in _NATIVE_GATES and instruction.is_standard_gate():
                self.write_gate(name, instruction.params, operands)
            else:
                self.write_instruction(instruction.operation, operands, [bits[clbit] for clbit in instruction.clbits], bits)

    def write_gate(self, name: str, angles: Sequence[Any], qubits: Sequence[str]) -> None:
        if angles:
            name = f"{name}({', '.join([self.format_angle(angle) for angle in angles])})"
        self.lines.append(f"{name} {', '.join(qubits)};")

    def format_angle(self, angle: Any) -> str:
        if isinstance(angle, Parameter):
            return self.names[angle]
        if isinstance(angle, ParameterExpression) and angle.parameters:
            # Qiskit's own names may be any text, so print the expression under the engine's names.
            return str(angle.subs({parameter: _get_placeholder(self.names[parameter]) for parameter in angle.parameters}))
        return repr(float(angle))

    def write_instruction(self, operation: Any, qubits: list[str], clbits: list[str], bits: dict[Any, str]) -> None:
        write = self.lines.append

        def write_body(header: str, block: QuantumCircuit) -> None:
            write(header + " {")
            self.write_block(block, qubits, clbits)
            write("}")

        def format_duration() -> str:
            if operation.unit == "expr":
                return self.format_value(operation.duration, bits)
            return f"{self.format_angle(operation.duration)} * 1{operation.unit}"

        match operation.name:
            case "measure":
                write(f"{clbits[0]} = measure {qubits[0]};")
            case "reset" | "barrier" as name:
                write(f"{name} {', '.join(qubits)};" if qubits else "")
            case "delay":
                write(f"delay[{format_duration()}] {qubits[0]};")
            case "store":
                write(f"{self.format_value(operation.lvalue, bits)} = {self.format_value(operation.rvalue, bits)};")
            case "break_loop" | "continue_loop" as name:
                write(name.removesuffix("_loop") + ";")
            case "box":
                write("box {" if operation.duration is None else f"box[{format_duration()}] {{")
                self.write_block(operation.body, qubits, clbits)
                write(f"nop {', '.join(qubits)}; }}" if qubits else "}")
            case "if_else":
                headers = (f"if ({self.format_value(operation.condition, bits)})", "else")
                for header, block in zip(headers, operation.blocks, strict=False):
                    write_body(header, block)
            case "while_loop":
                write_body(f"while ({self.format_value(operation.condition, bits)})", operation.blocks[0])
            case "for_loop":
                values, parameter, block = operation.params
                name = f"_i{len(self.lines)}"
                self.names[parameter] = f"(1.0 * {name})"
                if len(values):
                    write_body(f"for int {name} in {{{', '.join(map(str, values))}}}", block)
            case "switch_case":
                write(f"switch ({self.format_value(operation.target, bits)}) {{")
                for values, block in operation.cases_specifier():
                    write_body("default" if CASE_DEFAULT in values else "case " + ", ".join(str(int(v)) for v in values), block)
                write("}")
            case _:
                self.write_composite(operation, qubits, clbits)

    def write_composite(self, operation: Any, qubits: list[str], clbits: list[str]) -> None:
        if isinstance(operation, ControlledGate) and _has_native_base(operation):
            control_values = (operation.ctrl_state >> index & 1 for index in range(operation.num_ctrl_qubits))
            modifiers = "".join("ctrl @ " if value else "negctrl @ " for value in control_values)
            self.write_gate(modifiers + operation.base_gate.name, operation.params, qubits)
            return
        if not isinstance(operation, Instruction):  # an annotated operation or a Clifford
            definition = QuantumCircuit(len(qubits))
            definition.append(operation, definition.qubits)
            definition = HighLevelSynthesis(qubits_initially_zero=False)(definition)
        elif (definition := operation.definition) is None and hasattr(operation, "__array__"):
            definition = UnitaryGate(operation.to_matrix()).definition
        if definition is None or any(instruction.operation is operation for instruction in definition.data):
            raise QneuronError(f"the instruction {operation.name!r} has neither a definition nor a matrix")
        self.write_block(definition, qubits, clbits)

    def format_value(self, value: Any, bits: dict[Any, str]) -> str:
        """Formats a condition, a classical bit or register, or a classical expression."""

        def format_operand(operand: Any) -> str:
            return self.format_value(operand, bits)

        match value:
            case (Clbit() as bit, expected):
                return ("" if expected else "!") + bits[bit]
            case (register, expected):
                return f"{format_operand(register)} == {int(expected)}"
            case Clbit():
                return bits[value]
            case ClassicalRegister():
                names = tuple(bits[bit] for bit in value)
                terms = (f"uint[{len(names)}]({name}) << {index}" for index, name in enumerate(names))
                return self.registers.get(names) or f"({' | '.join(terms)})"
            case expr.Var() | expr.Stretch():
                return self.names.get(value) or format_operand(value.var)
            case expr.Value() if isinstance(value.type, types.Duration):
                return f"{value.value.value()}{value.value.unit()}"
            case expr.Value():
                return str(value.value).lower()
            case expr.Cast():
                return f"{_format_type(value)}({format_operand(value.operand)})"
            case expr.Unary():
                return f"{_OPERATORS[value.op.name]}({format_operand(value.operand)})"
            case expr.Binary():
                return f"({format_operand(value.left)} {_OPERATORS[value.op.name]} {format_operand(value.right)})"
            case expr.Index():
                return f"{format_operand(value.target)}[{format_operand(value.index)}]"
        raise QneuronError(f"the classical expression {value} is not supported")


def _has_native_base(gate: ControlledGate) -> bool:
    """Reports whether gate is exactly a native gate under controls, without ancillas or an extra phase."""
    base = gate.base_gate
    return (
        base.name in _NATIVE_GATES
        and base.base_class.__module__.startswith("qiskit.circuit.library.standard_gates")
        and gate.num_qubits == gate.num_ctrl_qubits + base.num_qubits
        and len(gate.params) == len(base.params)
    )


def _format_type(value: Any) -> str:
    if isinstance(value, expr.Stretch):
        return "stretch"
    return f"uint[{value.type.width}]" if isinstance(value.type, types.Uint) else type(value.type).__name__.lower()
