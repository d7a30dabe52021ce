"""Compares a neuron's ideal activation with a device's, as its input moves away from its weights."""

from pathlib import Path

import numpy as np

import qneuron

DATA_DIRECTORY = Path(__file__).resolve().parents[1] / "data"
device = {"device": DATA_DIRECTORY / "conf_demo.json", "calibration": DATA_DIRECTORY / "props_demo.json"}
weights = np.random.default_rng(1).choice([-1, 1], 8)

print("flipped  ideal  predicted  two-qubit gates")
for flipped_count in range(5):
    inputs = np.concatenate([-weights[:flipped_count], weights[flipped_count:]])
    result = qneuron.run(qneuron.neuron(inputs, weights), noise=True, **device)
    print(f"{flipped_count:7}  {result.ideal_activation:5.3f}  {result.activation:9.3f}  {result.two_qubit_gates:15}")
    assert np.isclose(result.ideal_activation, (1 - flipped_count / 4) ** 2)
