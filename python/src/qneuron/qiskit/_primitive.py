"""The settings that Sampler and Estimator share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._command import expand_device
from ._device import DeviceLike

Seed = int | np.random.Generator | None


def generate_seeds(seed: Seed) -> Iterator[int]:
    """Yields the seed of each circuit. An integer is the first one, so that it gives the command line's results."""
    if isinstance(seed, int | np.integer):
        yield int(seed)
    rng = np.random.default_rng(seed)
    while True:
        yield int(rng.integers(2**53))


def collect_flags(device: DeviceLike | None, flags: dict[str, Any]) -> dict[str, Any]:
    """Returns flags with the device, which Qiskit Runtime's primitives call mode."""
    mode = flags.pop("mode", None)
    return dict(expand_device({**flags, "device": mode if device is None else device}))
