"""Qiskit's primitives, backend and transpile function, on the qneuron engine."""

from ._backend import Backend
from ._estimator import Estimator, value_and_gradient
from ._sampler import Sampler
from ._transpile import transpile

__all__ = ["Backend", "Estimator", "Sampler", "transpile", "value_and_gradient"]
