"""A BackendV2 that runs on the simulator."""

import os
import uuid
from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from qiskit.circuit import BreakLoopOp, ContinueLoopOp, ForLoopOp, IfElseOp, QuantumCircuit, SwitchCaseOp, WhileLoopOp
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.providers import BackendV2, Options
from qiskit.result import Result
from qiskit.transpiler import Target

from .._engine import QneuronError
from ._device import DeviceLike, load_target
from ._export import export_circuit
from ._job import BackendJob
from ._primitive import collect_flags, generate_seeds
from ._sampler import sample_registers

_CONTROL_FLOW = {
    "if_else": IfElseOp,
    "while_loop": WhileLoopOp,
    "for_loop": ForLoopOp,
    "switch_case": SwitchCaseOp,
    "break_loop": BreakLoopOp,
    "continue_loop": ContinueLoopOp,
}


def _build_ideal_target() -> Target:
    target = Target("qneuron", num_qubits=None)
    for gate in get_standard_gate_name_mapping().values():
        target.add_instruction(gate)
    for name, operation in _CONTROL_FLOW.items():
        target.add_instruction(operation, name=name)
    return target


def _encode_shots(rows: NDArray[np.uint8], memory: bool) -> dict[str, Any]:
    """Returns the counts, and with memory each shot, under hexadecimal keys. A row is a big-endian integer."""
    shots = rows.view(f"V{rows.shape[1]}").ravel().tolist() if rows.size else []
    counts = Counter(shots)
    keys = {outcome: hex(int.from_bytes(outcome)) for outcome in counts}
    data = {"counts": {keys[outcome]: count for outcome, count in counts.items()}}
    return {**data, "memory": [keys[outcome] for outcome in shots]} if memory else data


class Backend(BackendV2):
    """An ideal simulator or, given a calibrated `device`, one with that device's target and noise.

    The options of `run` are `shots`, `memory` and `seed_simulator`. Both it and the constructor
    also take the flags of `Sampler`.
    """

    def __init__(self, device: DeviceLike | None = None, **flags: Any) -> None:
        super().__init__(name="qneuron", description="the qneuron simulator")
        self._flags: dict[str, Any] = {}
        self.set_options(**collect_flags(device, flags))
        if isinstance(device, str | os.PathLike):
            device = load_target(self._flags)
        self._target = _build_ideal_target() if device is None else getattr(device, "target", device)

    @classmethod
    def from_backend(cls, backend: BackendV2, **flags: Any) -> Self:
        """Returns a simulator with the target and the noise of a backend, as AerSimulator.from_backend does."""
        return cls(backend, **flags)

    def set_options(self, **fields: Any) -> None:
        """Sets options of `run`, and flags."""
        super().set_options(**{name: fields.pop(name) for name in self.options if name in fields})
        self._flags |= fields

    @property
    def target(self) -> Target:
        return self._target

    @property
    def max_circuits(self) -> None:
        return None

    @classmethod
    def _default_options(cls) -> Options:
        return Options(shots=1024, memory=False, seed_simulator=None)

    def run(self, run_input: QuantumCircuit | Iterable[QuantumCircuit], **options: Any) -> BackendJob:
        flags = {**self._flags, **self.options, **options}
        shots, memory, seeds = flags.pop("shots"), flags.pop("memory"), generate_seeds(flags.pop("seed_simulator"))
        experiments = []
        for circuit in [run_input] if isinstance(run_input, QuantumCircuit) else run_input:
            if circuit.num_parameters:
                raise QneuronError(f"the circuit has the unbound parameter {circuit.parameters[0].name!r}")
            text, clbits = export_circuit(circuit).text, [*range(circuit.num_clbits)]
            ((rows,),) = sample_registers(text, np.empty((1, 0)), [clbits], shots, {"seed": next(seeds), **flags})
            header = {
                "name": circuit.name,
                "metadata": circuit.metadata,
                "memory_slots": circuit.num_clbits,
                "creg_sizes": [[register.name, register.size] for register in circuit.cregs],
            }
            data = _encode_shots(rows, memory)
            experiments.append({"shots": shots, "success": True, "data": data, "header": header})
        summary = {
            "backend_name": self.name,
            "backend_version": self.backend_version,
            "job_id": str(uuid.uuid4()),
            "success": True,
        }
        return BackendJob(self, Result.from_dict({**summary, "results": experiments}))
