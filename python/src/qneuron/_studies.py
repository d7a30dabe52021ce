"""The study of gate counts, and the Hopfield network."""

from typing import Any

from ._command import Command, Data, Result, run_table_command, to_columns


def complexity(**flags: Any) -> Result:
    """Tabulates the cost of preparing a random state against N, for each method."""
    return run_table_command("complexity", flags)


def hopfield(*patterns: Data, probe: Data | None = None, **flags: Any) -> Result:
    """Stores the patterns, each a vector or a matrix of them, and returns the recall of each probe as columns."""
    with Command("hopfield") as command:
        arguments = [command.format_data(f"patterns_{index}", data) for index, data in enumerate(patterns)]
        return to_columns(command.run_json({"probe": probe, **flags}, *arguments))
