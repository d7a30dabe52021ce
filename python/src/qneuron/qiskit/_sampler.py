"""The Sampler primitive."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit.primitives import BaseSamplerV2, BitArray, DataBin, PrimitiveResult, SamplerPubResult
from qiskit.primitives.containers.sampler_pub import SamplerPub

from .._command import Command
from ._device import DeviceLike
from ._export import export_circuit
from ._job import PrimitiveJob
from ._primitive import Seed, collect_flags, generate_seeds


def sample_registers(
    text: str, values: NDArray[np.float64], registers: list[list[int]], shots: int, flags: dict[str, Any]
) -> list[NDArray[np.uint8]]:
    """Returns each register's shots, as big-endian bytes with the shape (points, shots, bytes)."""
    parts = [text.encode(), values.astype("<f8").tobytes()]
    with Command() as command:
        _, buffers = command.call_engine("sample", flags, parts, point_count=len(values), shots=int(shots), registers=registers)
    shapes = [(len(values), shots, (len(bits) + 7) // 8) for bits in registers]
    return [buffer.reshape(shape) for buffer, shape in zip(buffers, shapes, strict=True)]


class Sampler(BaseSamplerV2):
    """Samples circuits, ideally or with the noise of a calibrated `device`.

    The flags are those of `qneuron run` for the device, the noise and the method, such as `t1` or `max_bond`.
    """

    def __init__(self, device: DeviceLike | None = None, *, seed: Seed = None, default_shots: int = 1024, **flags: Any) -> None:
        self.seed, self.default_shots, self._flags = seed, default_shots, collect_flags(device, flags)

    def run(self, pubs: Iterable[Any], *, shots: int | None = None) -> PrimitiveJob:
        coerced = [SamplerPub.coerce(pub, self.default_shots if shots is None else shots) for pub in pubs]
        results = [self._run_pub(pub, seed) for pub, seed in zip(coerced, generate_seeds(self.seed), strict=False)]
        return PrimitiveJob(PrimitiveResult(results, metadata={"version": 2}))

    def _run_pub(self, pub: SamplerPub, seed: int) -> SamplerPubResult:
        program = export_circuit(pub.circuit)
        values = pub.parameter_values.as_array(pub.circuit.parameters).reshape(pub.size, pub.circuit.num_parameters)
        flags = {**self._flags, "seed": seed}
        arrays = sample_registers(program.text, values, list(program.register_indices.values()), pub.shots, flags)
        registers = {
            name: BitArray(array.reshape(pub.shape + array.shape[1:]), len(bits))
            for (name, bits), array in zip(program.register_indices.items(), arrays, strict=True)
        }
        metadata = {"shots": pub.shots, "circuit_metadata": pub.circuit.metadata}
        return SamplerPubResult(DataBin(**registers, shape=pub.shape), metadata=metadata)
