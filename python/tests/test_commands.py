import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import qneuron

BELL = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; h q[0]; cx q[0],q[1];'


@pytest.mark.parametrize("size", [2, 13, 5000])
def test_activation_matches_the_formula(size):
    inputs, weights = np.random.default_rng(size).choice([-1, 1], (2, size))
    assert qneuron.run(qneuron.neuron(inputs, weights)).activation == pytest.approx(np.mean(inputs * weights) ** 2)


def test_sine_neuron_takes_real_weights():
    circuit = qneuron.neuron([1, -1, 1], np.array([0.5, 1.0, 0.0]), model="sine", lambda_=2)
    assert qneuron.run(circuit).activation == pytest.approx((1 + np.sin(2 * -0.5 / np.sqrt(3))) / 2)


def test_hsgs_and_state():
    assert qneuron.hsgs([-1, 1, 1, 1]).edges == [[0], [1], [0, 1]]
    assert qneuron.statevector(qneuron.state("+--+")) == pytest.approx(np.array([1, -1, -1, 1]) / 2)
    assert qneuron.statevector(BELL) == pytest.approx(np.array([1, 0, 0, 1]) / np.sqrt(2))


def test_compiled_circuit_runs_counts_draws_and_pickles():
    compiled = pickle.loads(pickle.dumps(qneuron.compile(qneuron.neuron("-+++", "--++"), device="heron")))
    assert qneuron.run(compiled).activation == pytest.approx(0.25)
    assert qneuron.count(compiled).two_qubit_gates == compiled.cost.two_qubit_gates == compiled.qasm.count("cz ")
    assert ElementTree.fromstring(compiled._repr_svg_()).tag.endswith("svg")
    assert "H" in str(qneuron.Circuit(BELL))


def test_batch_is_the_matrix_of_activations():
    inputs, weights = np.split(np.random.default_rng(1).choice([-1, 1], (8, 6)), [5])
    assert qneuron.batch(inputs, weights) == pytest.approx((inputs @ weights.T / 6) ** 2)


def test_capacity_curves_are_arrays():
    curve = qneuron.capacity.theory("sign", kappa=np.array([0, 1]))
    assert curve.replica == pytest.approx([2, 0.5196], abs=1e-4)
    assert qneuron.capacity.measure("sign", inputs=[20], trials=40, seed=1).capacity == pytest.approx([2], abs=0.3)


def test_trained_model_is_saved_and_applied(data_directory, tmp_path):
    qneuron.train(data_directory / "cross.csv", seed=1).save(tmp_path / "model.json")
    assert qneuron.classify(qneuron.Model.load(tmp_path / "model.json"), data_directory / "cross.csv").accuracy == 1


def test_relative_paths_follow_the_working_directory(tmp_path, monkeypatch):
    qneuron.hsgs("+-")
    (tmp_path / "-vector.csv").write_text("x\n1\n-1\n")
    monkeypatch.chdir(tmp_path)
    with pytest.warns(UserWarning, match='skipped the row "x"'):
        assert qneuron.hsgs("-vector.csv").edges == [[0]]


def test_a_job_is_rehearsed_on_the_simulator(tmp_path):
    record, inputs = tmp_path / "run.json", np.array([[-1, 1, 1, 1], [-1, -1, 1, 1], [1, 1, 1, 1]])
    neurons = qneuron.neuron(inputs, "--++")
    assert qneuron.submit(neurons, device="heron", dry_run=True)
    assert not record.exists()
    qneuron.submit(neurons, device="heron", simulate=True, seed=1, output=record)
    assert set(qneuron.jobs(record).state) == set(qneuron.cancel(record).state) == {"completed"}
    np.testing.assert_allclose(qneuron.results(record, wait=True).measured, [0.25, 1, 0], atol=0.03)


def test_sweep_returns_arrays(data_directory):
    points = np.random.default_rng(1).uniform(0, 3, (5, 2))
    theta, phi = points.T
    result = qneuron.sweep(data_directory / "ansatz.qasm", points, hamiltonian={"XX": 2}, gradient=True)
    assert (result.parameters, result.points.tolist()) == (["theta", "phi"], points.tolist())
    assert result.expectations.hamiltonian == pytest.approx(2 * np.sin(theta) * np.cos(phi))
    assert result.gradient == pytest.approx(2 * np.stack([np.cos(theta) * np.cos(phi), -np.sin(theta) * np.sin(phi)], axis=1))
    assert qneuron.sweep(data_directory / "ansatz.qasm", vary={"theta": [0, 1], "phi": range(3)}).points.shape == (6, 2)


def test_one_neuron_of_a_model_is_selected(data_directory):
    model = qneuron.train(data_directory / "digits.csv", epochs=2, seed=1)
    image = data_directory / "seven.png"
    expected = qneuron.classify(model, image).activations[0, 7]
    assert qneuron.run(qneuron.neuron(image, model.select_neuron(7))).activation == pytest.approx(expected)


def test_counts_are_taken_from_a_dictionary():
    assert qneuron.results({"0": 700, "1": np.int64(300)}, qneuron.neuron("-+++", "--++")).measured.tolist() == [0.3]
    assert "700" in qneuron.draw_counts({"0": 700, "1": 300})


def test_errors_name_the_argument_and_not_its_temporary_file():
    with pytest.raises(qneuron.QneuronError, match=r"^input\.npy"):
        qneuron.batch(np.full((2, 2), np.nan), "+-")
    with pytest.raises(TypeError, match="takes no output"):
        qneuron.run(BELL, output="result.json")


def test_shards_are_merged(tmp_path):
    paths = [tmp_path / f"{index}.jsonl" for index in range(2)]
    for index, path in enumerate(paths):
        qneuron.capacity.measure("sign", inputs=8, seed=1, shard=f"{index}/2", checkpoint=path)
    assert qneuron.capacity.merge(*paths).capacity == qneuron.capacity.measure("sign", inputs=8, seed=1).capacity


def test_batch_rejects_a_matrix_of_one_column():
    with pytest.raises(ValueError, match=r"input has the shape \(2, 1\)"):
        qneuron.batch([[1], [-1]], [[0.5], [2.0]], model="sine")


def test_compile_also_writes_its_output(tmp_path):
    for name in ("circuit.qasm", "circuit.json"):
        assert "cx" in qneuron.compile(BELL, output=tmp_path / name).qasm
        assert "cx" in (tmp_path / name).read_text()
