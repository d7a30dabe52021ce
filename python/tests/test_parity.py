"""Python gives the numbers of the command line, which cli/parity_test.go compares with the Go API."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import Parameter

import qneuron
from qneuron.qiskit import Backend, Estimator, Sampler

DEVICE = {"device": "conf_demo.json", "calibration": "props_demo.json"}
DEVICE_FLAGS = "--device conf_demo.json --calibration props_demo.json"


@pytest.fixture
def run_command(engine_path, data_directory, monkeypatch):
    monkeypatch.chdir(data_directory)
    return lambda line: json.loads(subprocess.check_output([engine_path, *line.split(), "--json"]))


def test_every_command_has_a_function(data_directory):
    commands = re.findall(r"^## qneuron (.*)", (data_directory / "../../docs/flags.md").read_text("utf-8"), re.MULTILINE)
    assert len(commands) > 20
    for command in commands:
        module = qneuron.capacity if command.startswith("capacity ") else qneuron
        assert hasattr(module, command.removeprefix("capacity ").replace(" ", "_"))


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("run circuit.qasm --seed 7 --probabilities", lambda: qneuron.run("circuit.qasm", seed=7, probabilities=True)),
        (
            f"run -i -+++ -w --++ --seed 7 --noise {DEVICE_FLAGS}",
            lambda: qneuron.run(qneuron.neuron([-1, 1, 1, 1], "--++"), seed=7, noise=True, mitigate=False, **DEVICE),
        ),
        ("count circuit.qasm --device heron", lambda: qneuron.count(Path("circuit.qasm"), device="heron")),
        ("hsgs -i 626/16", lambda: qneuron.hsgs("626/16")),
        ("train cross.csv --seed 7", lambda: qneuron.train("cross.csv", seed=7).report),
    ],
)
def test_objects_match(run_command, line, call):
    assert call() == run_command(line)


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("complexity --max-qubits 2", lambda: qneuron.complexity(max_qubits=2)),
        ("hopfield digit.png template.png --seed 7", lambda: qneuron.hopfield("digit.png", "template.png", seed=7)),
        ("capacity theory sine --lambda 1,2", lambda: qneuron.capacity.theory("sine", lambda_=np.array([1, 2]))),
        ("capacity measure sign --inputs 9 --seed 7", lambda: qneuron.capacity.measure("sign", inputs=9, seed=7)),
        ("capacity compare --binary --inputs 5 --seed 7", lambda: qneuron.capacity.compare(binary=True, inputs=5, seed=7)),
    ],
)
def test_tables_match(run_command, line, call):
    columns = call()
    for index, row in enumerate(run_command(line)):
        for name, cell in row.items():
            assert cell is None or columns[name][index] == cell


def test_arrays_give_the_results_of_files(run_command, tmp_path):
    table = np.loadtxt("digits.csv", delimiter=",", skiprows=1)
    model = qneuron.train(table[:, :64], table[:, 64], positive=7, copies=1, seed=7)
    assert model.report == run_command(f"train digits.csv --positive 7 --copies 1 --seed 7 -o {tmp_path}/model.json")
    rows = np.loadtxt("new_digits.csv", delimiter=",", skiprows=1)[:, :64]
    expected = run_command(f"classify {tmp_path}/model.json new_digits.csv --shots 100 --seed 7")["activations"]
    assert qneuron.classify(model, rows, shots=100, seed=7).activations.tolist() == expected
    assert qneuron.batch(rows, model, shots=100, seed=7).tolist() == expected


@pytest.mark.parametrize(
    ("text", "flags"),
    [("", {}), ("--t1 9us --gate-time 35.5ns", {"t1": 9e-6, "gate_time": 35.5e-9}), (f"--noise {DEVICE_FLAGS}", DEVICE)],
)
def test_primitives_match_run(run_command, tmp_path, text, flags):
    circuit = QuantumCircuit(3)
    circuit.ry(1, 0)
    circuit.cx(0, [1, 2])
    measured = circuit.measure_all(inplace=False)
    qasm2.dump(circuit, tmp_path / "state.qasm")
    qasm2.dump(measured, tmp_path / "measured.qasm")
    expected = run_command(f"run {tmp_path}/measured.qasm --seed 7 {text}")["counts"]
    assert Sampler(seed=7, **flags).run([measured]).result()[0].data.meas.get_counts() == expected
    assert Backend(**flags).run(measured, seed_simulator=7).result().get_counts() == expected
    expected = run_command(f"run {tmp_path}/state.qasm --pauli XXX {text}")["expectations"]["XXX"]
    assert Estimator(**flags).run([(circuit, "XXX")]).result()[0].data.evs == pytest.approx(expected, abs=1e-12)


def test_sampler_matches_sweep(engine_path):
    circuit = QuantumCircuit(1)
    circuit.ry(Parameter("angle"), 0)
    circuit.measure_all()
    shots = Sampler(seed=7).run([(circuit, [[1.0], [2.0]])]).result()[0].data.meas
    assert [shots.get_counts(0), shots.get_counts(1)] == qneuron.sweep(circuit, [1.0, 2.0], seed=7).counts.tolist()
