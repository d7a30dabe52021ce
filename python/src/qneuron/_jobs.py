"""Jobs on IBM's service or, with simulate=True, on the simulator."""

import os
from typing import Any

from ._circuits import CircuitLike, CountsLike, coerce_circuit, encode_counts
from ._command import Command, Result, run_table_command, to_columns


def devices(**flags: Any) -> Result:
    """Lists the devices of the IBM account, as columns."""
    return run_table_command("devices", flags)


def submit(circuit: CircuitLike, *, output: str | os.PathLike[str] | None = None, **flags: Any) -> Result:
    """Submits a circuit, writes the job record to `output`, and returns the jobs as columns.

    A `neuron` may have a matrix of inputs, and a matrix or a Model as its weights.
    """
    with Command("submit") as command:
        return to_columns(coerce_circuit(circuit).run_command(command, {"output": output, **flags}))


def jobs(record: str | os.PathLike[str] | None = None, **flags: Any) -> Result:
    """Returns the status of a record's jobs, or of the account's recent jobs, as columns."""
    return run_table_command("jobs", flags, *([record] if record else []))


def cancel(record_or_id: str | os.PathLike[str], **flags: Any) -> Result:
    """Cancels the unfinished jobs of a record, or one IBM job, and returns their status as columns."""
    return run_table_command("cancel", flags, record_or_id)


def results(record: CountsLike, circuit: CircuitLike | None = None, **flags: Any) -> Result:
    """Returns the results of a job record as columns, or those of counts and their circuit or batch directory."""
    with Command("results") as command:
        argument = command.format_data("counts", encode_counts(record))
        return to_columns(coerce_circuit(circuit).run_command(command, flags, argument))
