"""A quantum circuit compiler and simulator, centered on quantum perceptrons.

Each function runs the command of the same name, and takes its flags as keyword arguments:
`--any-input` is `any_input=True`, and `--lambda` is `lambda_`.
"""

from . import capacity
from ._circuits import (
    Circuit,
    batch,
    compile,
    count,
    draw,
    draw_counts,
    draw_device,
    draw_hypergraph,
    hsgs,
    neuron,
    run,
    state,
    statevector,
    sweep,
)
from ._command import Result
from ._engine import EngineError, QneuronError
from ._jobs import cancel, devices, jobs, results, submit
from ._studies import complexity, hopfield
from ._training import Model, classify, train

__version__ = "0.2.0"
__all__ = [
    "Circuit",
    "EngineError",
    "Model",
    "QneuronError",
    "Result",
    "batch",
    "cancel",
    "capacity",
    "classify",
    "compile",
    "complexity",
    "count",
    "devices",
    "draw",
    "draw_counts",
    "draw_device",
    "draw_hypergraph",
    "hopfield",
    "hsgs",
    "jobs",
    "neuron",
    "results",
    "run",
    "state",
    "statevector",
    "submit",
    "sweep",
    "train",
]
