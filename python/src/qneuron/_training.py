"""Training and classification."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ._command import Command, Data, FileContent, Result


@dataclass(frozen=True)
class Model(FileContent):
    """Trained neurons, whose `text` is the model file. It can be pickled, and is accepted as `weights`."""

    report: Result = field(default_factory=Result, repr=False)
    """The accuracies and the learning curve, if the model comes from `train`."""
    label: str | None = None
    """The label that `select_neuron` chose."""

    def select_neuron(self, label: Any) -> Self:
        """Returns the neuron of one label, as MODEL:LABEL does on the command line."""
        return replace(self, label=str(label))

    def write_argument(self, path: Path) -> str:
        return super().write_argument(path) + ("" if self.label is None else ":" + self.label)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Path(path).read_text(encoding="utf-8"))

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.text, encoding="utf-8")


def train(data: Data, labels: Data | None = None, *, model: str | None = None, seed: int | None = None, **flags: Any) -> Model:
    """Trains neurons on the rows of `data`. A path may hold its own labels."""
    with Command("train") as command:
        path = Path(flags.get("output") or command.get_path("model.json"))
        flags = {"labels": labels, "model": model, "seed": seed, **flags, "output": path}
        report = command.run_json(flags, command.format_data("data", data))
        return Model(path.read_text(encoding="utf-8"), Result(report))


def classify(model: Model | str | os.PathLike[str], data: Data, labels: Data | None = None, **flags: Any) -> Result:
    """Simulates the model on each row. The result has `predictions` and `activations`, and with labels the `accuracy`."""
    with Command("classify") as command:
        arguments = command.format_data("model", model), command.format_data("data", data)
        output = command.run_json({"labels": labels, **flags}, *arguments)
    return Result({key: np.array(value) if isinstance(value, list) else value for key, value in output.items()})
