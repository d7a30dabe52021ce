"""The Estimator primitive, and gradients."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from qiskit.circuit import QuantumCircuit
from qiskit.primitives import BaseEstimatorV2, DataBin, PrimitiveResult, PubResult
from qiskit.primitives.containers.estimator_pub import EstimatorPub
from qiskit.quantum_info import SparsePauliOp

from .._command import Command
from ._device import DeviceLike
from ._export import export_circuit
from ._job import PrimitiveJob
from ._primitive import Seed, collect_flags, generate_seeds


@dataclass(frozen=True)
class _Pub:
    circuit: QuantumCircuit
    observables: list[SparsePauliOp]
    observable_shape: tuple[int, ...]
    values: NDArray[np.float64]  # the last axis is that of the parameters
    precision: float

    @classmethod
    def coerce(cls, pub: Any, precision: float) -> "_Pub":
        if _is_plain(pub) and precision >= 0:  # Qiskit's coercion would take longer than a small simulation
            return cls(pub[0], [pub[1]], (), np.asarray(pub[2] if len(pub) == 3 else (), float), precision)
        pub = EstimatorPub.coerce(pub, precision)
        terms = np.asarray(pub.observables).ravel()
        observables = [SparsePauliOp(list(mapping), list(mapping.values())) for mapping in terms]
        values = pub.parameter_values.as_array(pub.circuit.parameters)
        return cls(pub.circuit, observables, pub.observables.shape, values, pub.precision)

    def encode_parts(self) -> list[bytes]:
        """Returns the circuit, the parameter values, and the X bits, Z bits and coefficients of each observable."""
        parts = [export_circuit(self.circuit).text.encode(), self.values.astype("<f8").tobytes()]
        for observable in self.observables:
            parts += [
                observable.paulis.x.tobytes(),
                observable.paulis.z.tobytes(),
                observable.coeffs.real.astype("<f8").tobytes(),
            ]
        return parts


def _is_plain(pub: Any) -> bool:
    """Reports whether pub is a valid tuple of a circuit, one real SparsePauliOp and perhaps an array of values."""
    match pub:
        case (QuantumCircuit() as circuit, SparsePauliOp() as observable, *rest) if len(rest) <= 1:
            values = rest[0] if rest else ()
            return (
                isinstance(values, np.ndarray | list | tuple)
                and np.shape(values)[-1:] == (circuit.num_parameters,)
                and observable.num_qubits == circuit.num_qubits
                and observable.coeffs.dtype != object
                and not observable.coeffs.imag.any()
            )
    return False


class Estimator(BaseEstimatorV2):
    """Computes expectation values, ideally or with the noise of a calibrated `device`.

    The values are exact at precision 0. Any other precision adds Gaussian noise of that standard
    deviation. The flags are those of `Sampler`.
    """

    def __init__(
        self, device: DeviceLike | None = None, *, seed: Seed = None, default_precision: float = 0.0, **flags: Any
    ) -> None:
        self.seed, self.default_precision, self._flags = seed, default_precision, collect_flags(device, flags)

    def run(self, pubs: Iterable[Any], *, precision: float | None = None) -> PrimitiveJob:
        coerced = [_Pub.coerce(pub, self.default_precision if precision is None else precision) for pub in pubs]
        # Without a seed the engine draws one, which is faster than creating a generator.
        seeds = itertools.repeat(None) if self.seed is None else generate_seeds(self.seed)
        results = [self._run_pub(pub, seed) for pub, seed in zip(coerced, seeds, strict=False)]
        return PrimitiveJob(PrimitiveResult(results, metadata={"version": 2}))

    def _run_pub(self, pub: _Pub, seed: int | None) -> PubResult:
        point_shape = pub.values.shape[:-1]
        points, observables = np.broadcast_arrays(
            np.arange(math.prod(point_shape)).reshape(point_shape),
            np.arange(len(pub.observables)).reshape(pub.observable_shape),
        )
        pairs = np.stack([points.ravel(), observables.ravel()], axis=1).astype("<u4")
        flags, parts = {**self._flags, "seed": seed}, [*pub.encode_parts(), pairs.tobytes()]
        with Command() as command:
            _, (means, errors) = command.call_engine("estimate", flags, parts, point_count=math.prod(point_shape))
        evs, stds = means.view("<f8").reshape(points.shape), errors.view("<f8").reshape(points.shape)
        if pub.precision:
            rng = np.random.default_rng(seed)
            evs, stds = np.asarray(rng.normal(evs, pub.precision)), np.asarray(np.hypot(stds, pub.precision))
        metadata = {"target_precision": pub.precision, "circuit_metadata": pub.circuit.metadata}
        return PubResult(DataBin(evs=evs, stds=stds, shape=evs.shape), metadata=metadata)


def value_and_gradient(
    circuit: QuantumCircuit, observable: Any, values: ArrayLike | Mapping[Any, Any] | Sequence[float], **flags: Any
) -> tuple[float, NDArray[np.float64]]:
    """Returns an expectation value, and its derivatives in the order of `circuit.parameters`, by the adjoint method."""
    pub = _Pub.coerce((circuit, observable, values), 0.0)
    if pub.values.ndim != 1 or len(pub.observables) != 1:
        raise ValueError("value_and_gradient takes one observable and one value for each parameter")
    with Command() as command:
        value, (gradient,) = command.call_engine("gradient", flags, pub.encode_parts(), point_count=1)
    return float(value), gradient.view("<f8")
