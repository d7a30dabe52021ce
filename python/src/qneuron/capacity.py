"""Storage capacity. Each parameter takes a number or an array, and each result has an array for each column."""

import os
from typing import Any

from ._command import Command, Result, run_table_command


def theory(model: str, **parameters: Any) -> Result:
    """Tabulates a model's theory, as in theory("sine", lambda_=np.linspace(0, 8, 81))."""
    return run_table_command("capacity theory", parameters, model)


def measure(model: str, **parameters: Any) -> Result:
    """Measures a model's capacity at a finite size, as in measure("sign", inputs=[20, 40], seed=1)."""
    return _run_sweep("measure", parameters, model)


def compare(**parameters: Any) -> Result:
    """Measures the classical, quadratic and sine neurons on the same random problems."""
    return _run_sweep("compare", parameters)


def merge(*checkpoints: str | os.PathLike[str], **flags: Any) -> Result:
    """Merges the checkpoints of the shards of a sweep."""
    return run_table_command("capacity merge", flags, *checkpoints)


def figures(directory: str | os.PathLike[str], **flags: Any) -> list[str]:
    """Redraws the figures of the thesis and the paper into a directory, and returns their paths."""
    with Command("capacity", "figures") as command:
        return command.run(flags, os.fspath(directory)).splitlines()


def _run_sweep(name: str, parameters: dict[str, Any], *positional: str) -> Result:
    """Returns no columns for a shard, whose trials go to its checkpoint."""
    if not parameters.get("shard"):
        return run_table_command("capacity " + name, parameters, *positional)
    with Command("capacity", name) as command:
        command.run(parameters, *positional)
    return Result()
