"""Converts keyword arguments to the flags of the command line, and its output to Python values."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._engine import ENGINE, QneuronError


@dataclass(frozen=True)
class FileContent:
    """A value that the engine receives as a temporary file."""

    text: str = field(repr=False)

    def write_argument(self, path: Path) -> str:
        """Writes the file, and returns the argument that names it."""
        path.write_text(self.text, encoding="utf-8")
        return str(path)


Data = ArrayLike | os.PathLike[str] | FileContent
"""An array, a trained Model, or a literal or path as the command line takes it."""

_ARRAY_FLAGS = {"input", "weights", "labels", "points", "probe", "test", "test-labels"}
_DURATION_FLAGS = {"t1", "t2", "gate-time"}
_MAX_LITERAL_LENGTH = 1024


class Command:
    """A context manager for one request and its temporary files."""

    def __init__(self, *names: str) -> None:
        self._names = names
        self._directory: tempfile.TemporaryDirectory[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._directory:
            self._directory.cleanup()
            if isinstance(error, QneuronError):
                error.args = (str(error).replace(self._directory.name + os.sep, ""),)

    def get_path(self, name: str) -> Path:
        """Returns the path of a temporary file, which only this user can read."""
        self._directory = self._directory or tempfile.TemporaryDirectory(prefix="qneuron-")
        return Path(self._directory.name, name)

    def format_data(self, name: str, data: Any) -> str:
        """Returns the argument for data: a literal for a short vector, and otherwise a temporary file."""
        if isinstance(data, str | os.PathLike):
            return str(os.fspath(data))
        if isinstance(data, FileContent):
            return data.write_argument(self.get_path(name))
        array = np.asarray(data)
        if name in ("input", "weights") and array.ndim == 1 and len(array) <= _MAX_LITERAL_LENGTH:
            return repr(array.tolist())
        np.save(path := self.get_path(name + ".npy"), _convert_objects(array) if array.dtype == object else array)
        return str(path)

    def _format_values(self, name: str, value: Any) -> Iterator[str]:
        """Yields the value of each occurrence of a flag."""
        if name in _ARRAY_FLAGS or isinstance(value, FileContent):
            yield self.format_data(name, value)
        elif name == "hamiltonian" and isinstance(value, list | tuple):
            yield from (self.format_data(f"{name}_{index}", _encode_hamiltonian(item)) for index, item in enumerate(value))
        elif name == "hamiltonian":
            yield self.format_data(name, _encode_hamiltonian(value))
        elif isinstance(value, Mapping):
            yield from (f"{key}={text}" for key, item in value.items() for text in self._format_values(name, item))
        elif name in _DURATION_FLAGS and not isinstance(value, str):
            yield f"{value}s"
        elif isinstance(value, Sequence | np.ndarray) and not isinstance(value, str):
            yield ",".join(map(str, value))
        else:
            yield str(value)

    def call_engine(
        self, method: str, flags: Mapping[str, Any], parts: Sequence[bytes], *positional: str, **members: Any
    ) -> tuple[Any, list[NDArray[np.uint8]]]:
        """Sends a request with these flags. The members go into its header."""
        args = [*self._names]
        for keyword, value in expand_device(flags).items():
            if value is not None:
                name = keyword.rstrip("_").replace("_", "-")
                args += [f"--{name}={text}" for text in self._format_values(name, value)]
        return ENGINE.call({"method": method, "args": [*args, "--", *positional], **members}, parts)

    def run(self, flags: Mapping[str, Any], *positional: str, stdin: str = "") -> str:
        """Returns the command's standard output."""
        if flags.get("format") == "png" and not flags.get("output") and self._names[0] == "draw":
            raise TypeError('format="png" needs an output file')
        _, (stdout,) = self.call_engine("command", flags, [stdin.encode()], *positional)
        return str(stdout.data, "utf-8")

    def run_json(self, flags: Mapping[str, Any], *positional: str, stdin: str = "") -> Any:
        """Returns the command's JSON, in which a temporary file has the name of its argument."""
        if flags.get("output") and self._names[0] not in ("compile", "submit", "train"):
            raise TypeError(f"{self._names[-1]} returns its result, and takes no output argument")
        text = self.run({**flags, "json": True}, *positional, stdin=stdin)
        if not text:  # compile writes its JSON to an output of that extension
            text = Path(flags["output"]).read_text(encoding="utf-8")
        if self._directory:
            text = text.replace(json.dumps(self._directory.name + os.sep, ensure_ascii=False)[1:-1], "")
        return json.loads(text)


def _convert_objects(array: NDArray[np.object_]) -> NDArray[Any]:
    """Converts Python objects, as pandas gives them for text or mixed columns, to numbers or else to text."""
    with contextlib.suppress(TypeError):
        if not any(isinstance(cell, str) for cell in array.flat):
            return array.astype(float)
    return array.astype(str)


def _encode_hamiltonian(hamiltonian: Any) -> Any:
    """Converts a SparsePauliOp, or a mapping from Pauli strings to coefficients. A path is unchanged."""
    if isinstance(hamiltonian, str | os.PathLike):
        return hamiltonian
    terms = hamiltonian.items() if isinstance(hamiltonian, Mapping) else hamiltonian.to_list()
    return FileContent("".join(f"{complex(coefficient)} {label or 'I0'}\n" for label, coefficient in terms))


def expand_device(flags: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replaces a Qiskit backend or target in flags by the flags that describe it."""
    if isinstance(flags.get("device"), str | os.PathLike | FileContent | None):
        return flags
    from .qiskit._device import encode_target

    return {**encode_target(flags["device"]), **{name: value for name, value in flags.items() if name != "device"}}


class Result(dict[str, Any]):
    """The JSON object that a command prints. Its keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            value = self[name]
        except KeyError:
            raise AttributeError(f"the result has no {name!r}, only {', '.join(self)}") from None
        if type(value) is dict:
            value = self[name] = Result(value)
        return value


def to_columns(rows: Sequence[Mapping[str, Any]]) -> Result:
    """Converts a table to one array for each column. A missing number becomes NaN."""

    def convert_column(cells: list[Any]) -> NDArray[Any]:
        is_numeric = all(cell is None or type(cell) in (int, float) for cell in cells)
        return np.array(cells, float if is_numeric and None in cells else None)

    names = dict.fromkeys(name for row in rows for name in row)
    return Result({name: convert_column([row.get(name) for row in rows]) for name in names})


def run_table_command(name: str, flags: Mapping[str, Any], *positional: str | os.PathLike[str]) -> Result:
    """Runs a command that prints a table, and returns its columns."""
    with Command(*name.split()) as command:
        return to_columns(command.run_json(flags, *map(str, positional)))
