"""Circuits, and the commands that take one."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ._command import Command, Data, FileContent, Result, to_columns


@dataclass(frozen=True, eq=False)
class Circuit:
    """An OpenQASM program, or a circuit that `state` or `neuron` builds from vectors. Jupyter draws it."""

    source: str | os.PathLike[str] | None = field(default=None, repr=False)
    """OpenQASM 2 or 3 text, or the path of a file. A string without a semicolon is a path."""
    flags: dict[str, Any] = field(default_factory=dict, repr=False)
    """The flags that define a circuit built from vectors."""
    cost: Result = field(default_factory=Result)
    """The gate counts and layouts of a circuit that `compile` returned."""
    input_names: dict[str, str] = field(default_factory=dict, repr=False)
    """The OpenQASM name of each parameter of a Qiskit circuit."""

    def __post_init__(self) -> None:
        if isinstance(self.source, str) and ";" not in self.source:
            object.__setattr__(self, "source", Path(self.source))

    def run_command(self, command: Command, flags: dict[str, Any], *positional: str, as_json: bool = True) -> Any:
        """Runs a command with this circuit as its last argument."""
        for name in ("set", "vary"):
            if isinstance(values := flags.get(name), Mapping):
                flags = flags | {name: {self.input_names.get(str(key), key): value for key, value in values.items()}}
        execute = command.run_json if as_json else command.run
        if isinstance(self.source, str):
            return execute(self.flags | flags, *positional, "-", stdin=self.source)
        return execute(self.flags | flags, *positional, *([os.fspath(self.source)] if self.source else []))

    @property
    def qasm(self) -> str:
        """The OpenQASM text."""
        return self.source if isinstance(self.source, str) else str(compile(self).source)

    def __str__(self) -> str:
        return draw(self)

    def _repr_svg_(self) -> str:
        return draw(self, format="svg")


CircuitLike = Circuit | str | Path
"""A Circuit, OpenQASM text, or the path of an OpenQASM file. A Qiskit QuantumCircuit also works."""

CountsLike = Mapping[str, int] | Sequence[Mapping[str, int]] | str | os.PathLike[str]
"""The counts of one circuit or of several, or the path of a file of counts."""


def encode_counts(counts: CountsLike) -> Data:
    return counts if isinstance(counts, str | os.PathLike) else FileContent(json.dumps(counts, default=int))


def coerce_circuit(circuit: CircuitLike | None) -> Circuit:
    if isinstance(circuit, Circuit):
        return circuit
    if isinstance(circuit, str | os.PathLike | None):
        return Circuit(circuit)
    from .qiskit._export import export_circuit

    program = export_circuit(circuit, keep_names=True)
    return Circuit(program.text, input_names=program.input_names)


def state(input: Data) -> Circuit:
    """Returns the circuit that prepares and measures the hypergraph state of a ±1 vector."""
    return Circuit(flags={"input": input})


def neuron(input: Data | None, weights: Data, *, model: str | None = None, **flags: Any) -> Circuit:
    """Returns a neuron's circuit. The weights may be a trained Model. The flags include lambda_, merge and readout."""
    if flags.get("input_state") is not None:
        preparation = coerce_circuit(flags["input_state"])
        flags["input_state"] = (
            preparation.source if isinstance(preparation.source, os.PathLike) else FileContent(preparation.qasm)
        )
    return Circuit(flags={"input": input, "weights": weights, "model": model, **flags})


def hsgs(input: Data, **flags: Any) -> Result:
    """Returns the `sign` and the `edges` of a vector's hypergraph: the qubits of each C^kZ gate."""
    with Command("hsgs") as command:
        return Result(command.run_json({"input": input, **flags}))


def run(circuit: CircuitLike, *, shots: int | None = None, seed: int | None = None, **flags: Any) -> Result:
    """Simulates a circuit. The result has `counts`, a neuron's `activation`, and what the flags add."""
    with Command("run") as command:
        result = Result(coerce_circuit(circuit).run_command(command, {"shots": shots, "seed": seed, **flags}))
    if "amplitudes" in result:
        result["amplitudes"] = {state: complex(*parts) for state, parts in result.amplitudes.items()}
    return result


def sweep(circuit: CircuitLike, points: Data | None = None, **flags: Any) -> Result:
    """Simulates a circuit at each row of `points`, or on a grid such as vary={"theta": [0, 1]}.

    `points` and `gradient` of the result are matrices, with a column for each of its `parameters`.
    `expectations` has an array for each observable.
    """
    circuit = coerce_circuit(circuit)
    with Command("sweep") as command:
        result = to_columns(circuit.run_command(command, {"points": points, **flags}))
    qiskit_names = {name: qiskit_name for qiskit_name, name in circuit.input_names.items()}
    result["parameters"] = [qiskit_names.get(name, name) for name in result["values"][0]]
    result["points"] = np.array([list(row.values()) for row in result.pop("values")], float)
    if "gradient" in result:
        result["gradient"] = np.array([list(row.values()) for row in result.gradient], float)
    if "expectations" in result:
        result["expectations"] = to_columns(result.expectations)
    return result


def statevector(circuit: CircuitLike, **flags: Any) -> NDArray[np.complexfloating]:
    """Returns the amplitudes before the final measurements. Qubit 0 is the lowest bit of an index."""
    with Command("run") as command:
        path = command.get_path("state.npy")
        coerce_circuit(circuit).run_command(command, {"shots": 0, "statevector": path, **flags})
        return np.asarray(np.load(path))


def compile(circuit: CircuitLike, *, device: Any = None, **flags: Any) -> Circuit:
    """Compiles a circuit for a device or a Qiskit backend, or without one writes it as logical OpenQASM."""
    with Command("compile") as command:
        report = Result(coerce_circuit(circuit).run_command(command, {"device": device, **flags}))
    return Circuit(report.pop("qasm"), cost=report)


def count(circuit: CircuitLike, **flags: Any) -> Result:
    """Returns the gate counts and the depth of a circuit, compiled first if the flags name a device."""
    with Command("count") as command:
        return Result(coerce_circuit(circuit).run_command(command, flags))


def draw(circuit: CircuitLike, **flags: Any) -> str:
    """Returns a drawing as text or, with format="svg", as SVG. With `output`, it writes that file instead."""
    with Command("draw") as command:
        return str(coerce_circuit(circuit).run_command(command, flags, as_json=False))


def draw_device(device: Any, circuit: CircuitLike | None = None, **flags: Any) -> str:
    """Draws a device as `draw` does a circuit, and highlights the qubits that the circuit uses."""
    with Command("draw", "device") as command:
        return str(coerce_circuit(circuit).run_command(command, {"device": device, **flags}, as_json=False))


def draw_hypergraph(input: Data, **flags: Any) -> str:
    """Draws the hypergraph of a vector, as `draw` does a circuit."""
    with Command("draw", "hypergraph") as command:
        return command.run({"input": input, **flags})


def draw_counts(counts: CountsLike, **flags: Any) -> str:
    """Draws a histogram of counts, as `draw` does a circuit."""
    with Command("draw", "counts") as command:
        return command.run(flags, command.format_data("counts", encode_counts(counts)))


def batch(input: Data, weights: Data, **flags: Any) -> Any:
    """Returns the matrix of activations, with a row for each input and a column for each weight vector.

    With `shots`, `noise` or `mitigate`, it holds the sampled, predicted or mitigated activations.
    With `qasm_dir`, the circuits are compiled into that directory, and their costs are returned as columns.
    """
    # The engine reads a single column as one vector, unless a model gives the length.
    shapes = {"input": np.shape(cast(Any, input)), "weights": np.shape(cast(Any, weights))}
    for name, shape in shapes.items():
        if shape[1:] == (1,) and shape[0] > 1 and shapes["weights"]:
            raise ValueError(f"{name} has the shape {shape}: each row must be a vector of at least two entries")
    with Command("batch") as command:
        if flags.get("qasm_dir"):
            return to_columns(command.run_json({"input": input, "weights": weights, **flags}))
        path = command.get_path("activations.npy")
        command.run(dict(input=input, weights=weights, output=path, **flags))
        return np.asarray(np.load(path))
