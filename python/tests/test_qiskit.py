import pickle
import sys

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister
from qiskit import transpile as qiskit_transpile
from qiskit.circuit import Clbit, Gate, Parameter, ParameterVector, library
from qiskit.circuit.classical import expr
from qiskit.circuit.random import random_circuit
from qiskit.primitives import StatevectorEstimator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Operator, SparsePauliOp, Statevector, random_clifford, random_pauli_list, random_unitary
from qiskit.transpiler import CouplingMap

import qneuron
from qneuron.qiskit import Backend, Estimator, Sampler, transpile, value_and_gradient

COMPOSITE_GATES = [
    library.UnitaryGate(random_unitary(8, seed=1)),
    library.UnitaryGate(random_unitary(2, seed=2)).control(2, ctrl_state=1, annotated=False),
    library.MCXGate(4, ctrl_state=5),
    library.MCPhaseGate(0.7, 3),
    library.UGate(0.1, 0.2, 0.3).control(2, annotated=False),
    library.CUGate(0.1, 0.2, 0.3, 0.4, ctrl_state=0),
    library.RYYGate(0.4).control(1, annotated=True),
    library.QFTGate(4).inverse(),
    library.DiagonalGate(np.exp(1j * np.arange(8))),
    library.PauliEvolutionGate(SparsePauliOp(["XYZ"], [0.3]), 0.5),
    random_clifford(3, seed=3),
]


def build_ansatz():
    """Its parameters have names that are not identifiers, and it uses each function."""
    a, b, c = Parameter("a + b"), *ParameterVector("θ", 2)
    circuit = QuantumCircuit(4, global_phase=a)
    circuit.h(range(4))
    for qubit, angle in enumerate([a * b - 1 / (3 + c), -(a**2) / 7 + b.sin().exp(), (c / 4).arcsin() - (2 + a).log()]):
        circuit.rzz(angle, qubit, qubit + 1)
        circuit.cry(b.cos() * 1e-3 + c.arctan(), qubit + 1, 0)
    circuit.append(library.XXPlusYYGate(a, c), [3, 1])
    circuit.u(a, b, c, 2)
    return circuit


def build_observable(qubit_count, seed=0):
    return SparsePauliOp(random_pauli_list(qubit_count, 12, seed=seed, phase=False), np.random.default_rng(seed).normal(size=12))


def sample_counts(circuit):
    return Sampler(seed=1).run([circuit], shots=200).result()[0].join_data().get_counts()


@pytest.mark.parametrize(
    "gate", [*COMPOSITE_GATES, *library.get_standard_gate_name_mapping().values()], ids=lambda gate: gate.name
)
def test_every_gate_gives_the_state_of_qiskit(gate):
    circuit = random_circuit(5, 2, seed=4)
    if gate.name not in ("measure", "reset", "delay"):
        circuit.append(gate, [3, 0, 4, 1, 2][: gate.num_qubits])
    circuit.assign_parameters(np.linspace(0.3, 2, circuit.num_parameters), inplace=True)
    assert qneuron.statevector(circuit) == pytest.approx(Statevector(circuit).data, abs=1e-9)


def test_gate_without_definition_is_rejected():
    circuit = QuantumCircuit(1)
    circuit.append(Gate("opaque", 1, []), [0])
    with pytest.raises(qneuron.QneuronError, match="'opaque' has neither a definition nor a matrix"):
        Sampler().run([circuit])


@pytest.mark.parametrize(
    ("observable_shape", "point_shape"), [((), ()), ((), (5,)), ((3,), (3,)), ((2, 1), (4,)), ((3,), (2, 1))]
)
def test_estimator_broadcasts_as_qiskit_does(observable_shape, point_shape):
    observables = np.empty(observable_shape, object)
    for seed, index in enumerate(np.ndindex(observable_shape)):
        observables[index] = build_observable(4, seed)
    pub = (build_ansatz(), observables.tolist(), np.random.default_rng(1).uniform(-1, 1, (*point_shape, 3)))
    actual, expected = (estimator.run([pub]).result()[0].data for estimator in (Estimator(), StatevectorEstimator()))
    assert actual.shape == expected.shape
    assert actual.evs == pytest.approx(expected.evs, abs=1e-10)


def test_estimator_precision_is_the_standard_deviation():
    circuit = QuantumCircuit(1)
    circuit.ry(Parameter("angle"), 0)
    data = Estimator(seed=1).run([(circuit, "Z", np.zeros((2000, 1)))], precision=0.1).result()[0].data
    assert (data.evs.mean(), data.evs.std(), data.stds[0]) == pytest.approx((1, 0.1, 0.1), abs=0.01)


def test_gradient_matches_finite_differences():
    circuit, observable, values = build_ansatz(), build_observable(4), np.array([0.3, -0.8, 0.5])

    def compute_energy(point):
        return Statevector(circuit.assign_parameters(point)).expectation_value(observable).real

    energy, gradient = value_and_gradient(circuit, observable, values)
    assert energy == pytest.approx(compute_energy(values))
    assert gradient == pytest.approx(
        [(compute_energy(values + h) - compute_energy(values - h)) / 2e-6 for h in 1e-6 * np.eye(3)], abs=1e-6
    )


def test_sampler_keeps_registers_consistent_shot_by_shot():
    qubits, first, second = QuantumRegister(12), ClassicalRegister(1, "first"), ClassicalRegister(11, "second")
    circuit = QuantumCircuit(qubits, [Clbit()], first, second)
    circuit.h(0)
    circuit.cx(0, 11)
    circuit.measure(qubits, [*first, *second])
    sampler = pickle.loads(pickle.dumps(Sampler(seed=1)))
    data = sampler.run([circuit], shots=400).result()[0].data
    assert data.second.get_bitstrings() == [bit + "0" * 10 for bit in data.first.get_bitstrings()]
    assert 70 < data.first.array[:200].sum() < 130
    assert sampler.run([circuit], shots=400).result()[0].data.first == data.first


def test_control_flow():
    register = ClassicalRegister(3)
    circuit = QuantumCircuit(QuantumRegister(3), register)
    with circuit.while_loop((register[0], 0)):
        circuit.h(0)
        circuit.measure(0, 0)
    with circuit.for_loop(range(1, 4)) as index:
        circuit.rx(index / 6 * np.pi, 1)
    circuit.measure(1, 1)
    with circuit.switch(register) as case:
        with case(0, 3):
            circuit.h(2)
        with case(case.DEFAULT):
            circuit.x(0)
    with circuit.if_test(expr.bit_xor(register[0], register[1])) as otherwise:
        circuit.x(1)
    with otherwise:
        circuit.ry(np.pi / 2, 2)
    circuit.measure(range(3), register)
    assert sample_counts(circuit) == {"111": 200}


@pytest.mark.parametrize("two_qubit_gate", ["cz", "ecr", "cx"])
def test_transpiled_circuit_is_native_and_equivalent(two_qubit_gate):
    backend = GenericBackendV2(7, ["rz", "sx", "x", two_qubit_gate], coupling_map=CouplingMap.from_line(7), seed=1)
    circuit, observable, values = build_ansatz(), build_observable(4), [0.3, -0.8, 0.5]
    compiled = transpile(circuit, backend)
    for instruction in compiled.data:
        assert backend.target.instruction_supported(
            instruction.name, tuple(compiled.find_bit(q).index for q in instruction.qubits)
        )
    pubs = [(circuit, observable, values), (compiled, observable.apply_layout(compiled.layout), values)]
    expected, actual = StatevectorEstimator().run(pubs).result()
    assert actual.data.evs == pytest.approx(expected.data.evs, abs=1e-6)


@pytest.mark.parametrize("basis_gates", [["rz", "sx", "x", "ecr"], ["u", "cx"]])
def test_transpile_keeps_the_global_phase(basis_gates):
    circuit, values = build_ansatz(), [0.3, -0.8, 0.5]
    circuit.append(library.QFTGate(4), range(4))
    compiled = transpile(circuit, basis_gates=basis_gates)
    actual = Operator.from_circuit(compiled.assign_parameters(values))
    np.testing.assert_allclose(actual.data, Operator(circuit.assign_parameters(values)).data, atol=1e-7)


def test_transpile_keeps_conditions_and_unused_parameters():
    register = ClassicalRegister(2, "flags")
    circuit = QuantumCircuit(QuantumRegister(3), register)
    circuit.rx(Parameter("unobserved"), 2)
    circuit.x(0)
    circuit.measure(0, 0)
    with circuit.if_test((register, 2)) as otherwise:
        circuit.h(1)
    with otherwise:
        circuit.x(1)
    circuit.measure(1, 1)
    assert sample_counts((transpile(circuit, "heron"), [1.0])) == {"11": 200}


def test_backend_is_ideal_or_noisy(data_directory):
    circuit = QuantumCircuit(2)
    circuit.x(0)
    circuit.cx(0, 1)
    circuit.measure_all()
    ideal = Backend()
    assert ideal.run(qiskit_transpile(circuit, ideal), shots=5, memory=True).result().get_memory() == ["11"] * 5
    for noisy in (
        Backend(data_directory / "conf_demo.json", calibration=data_directory / "props_demo.json"),
        Backend(GenericBackendV2(3, seed=1)),
    ):
        noisy = pickle.loads(pickle.dumps(noisy))
        counts = noisy.run(qiskit_transpile(circuit, noisy), shots=20000, seed_simulator=1).result().get_counts()
        assert 17000 < counts["11"] < 20000


def test_noisy_estimator_follows_the_layout():
    circuit = QuantumCircuit(3)
    circuit.h(0)
    circuit.cx(0, [1, 2])
    circuit.x(2)
    estimator = Estimator(device=GenericBackendV2(6, coupling_map=CouplingMap.from_line(6), seed=1))
    same, opposite = estimator.run([(circuit, ["IZZ", "ZIZ"])]).result()[0].data.evs
    assert 0.9 < same < 1 and -1 < opposite < -0.9


def test_noise_without_a_calibration_follows_its_formulas():
    circuit = QuantumCircuit(1)
    circuit.x(0)
    noise = {"depolarizing": {"x": 0.1}, "t1": 1e-6, "gate_time": "100ns"}
    excited = 0.95 * np.exp(-0.1)
    value = Estimator(**noise).run([(circuit, SparsePauliOp("Z"))]).result()[0].data.evs
    assert value == pytest.approx(1 - 2 * excited)

    circuit.measure_all()
    shots = Sampler(seed=1, readout_error=(0, 0.25)).run([circuit], shots=10000).result()[0].data.meas
    assert shots.get_counts()["0"] == pytest.approx(2500, abs=200)
    assert qneuron.run(circuit, probabilities=True, **noise).probabilities["1"] == pytest.approx(excited)

    for invalid, message in [({"depolarizing": {"x": 2}}, "depolarizing"), ({"readout_errors": 0.1}, "--readout-errors")]:
        with pytest.raises(qneuron.QneuronError, match=message):
            Sampler(**invalid).run([circuit])


def test_transpile_lowers_a_condition_on_a_parity():
    circuit = QuantumCircuit(4, 4)
    circuit.h(range(3))
    circuit.measure(range(3), range(3))
    with circuit.if_test(expr.bit_xor(expr.bit_xor(circuit.clbits[0], circuit.clbits[1]), circuit.clbits[2])):
        circuit.x(3)
    circuit.measure(3, 3)
    assert set(sample_counts(transpile(circuit, "heron"))) == {f"{i:04b}" for i in range(16) if i.bit_count() % 2 == 0}


def test_transpile_takes_the_arguments_of_qiskit():
    circuit = QuantumCircuit(3)
    circuit.h(0)
    circuit.ccx(0, 1, 2)
    circuit.cx(0, 2)
    assert transpile(circuit, Backend()) == circuit
    assert set(transpile(circuit, basis_gates=["u", "cz"], seed_transpiler=1).count_ops()) <= {"u", "rz", "cz"}
    layout = dict(zip(circuit.qubits, [3, 2, 1], strict=True))
    for level in range(4):
        compiled = transpile(circuit, coupling_map=CouplingMap.from_line(4), initial_layout=layout, optimization_level=level)
        assert compiled.layout.initial_index_layout(filter_ancillas=True) == [3, 2, 1]
        assert Statevector(compiled).expectation_value(SparsePauliOp("XIX").apply_layout(compiled.layout)) == pytest.approx(1)


def test_a_qiskit_backend_is_a_device_everywhere():
    backend, neuron = GenericBackendV2(4, seed=1), qneuron.neuron("-+++", "-+++")
    assert 0.8 < qneuron.run(neuron, device=backend, noise=True).activation < 1
    circuit = QuantumCircuit(1)
    circuit.x(0)
    values = [estimator.run([(circuit, "Z")]).result()[0].data.evs for estimator in (Estimator(backend), Estimator(mode=backend))]
    assert -1 < values[0] == values[1] < -0.9
    assert qneuron.run(circuit, hamiltonian=SparsePauliOp(["Z", "I"], [2, 0.5])).expectations == {"hamiltonian": -1.5}


def test_parameters_keep_names_that_openqasm_reserves():
    circuit = QuantumCircuit(QuantumRegister(1), ClassicalRegister(1, "theta"))
    circuit.ry(Parameter("angle") + Parameter("tau") + Parameter("theta"), 0)
    result = qneuron.sweep(circuit, [[0.1, 0.2, 0.3]], pauli="Z")
    assert (result.parameters, result.expectations.Z) == (["angle", "tau", "theta"], pytest.approx([np.cos(0.6)]))


def test_commands_take_qiskit_circuits_and_parameters():
    circuit, (theta,) = QuantumCircuit(1), ParameterVector("θ", 1)
    circuit.ry(theta, 0)
    assert qneuron.run(circuit, set={theta: 1}, pauli="Z").expectations["Z"] == pytest.approx(np.cos(1))
    assert qneuron.sweep(circuit, vary={"θ[0]": [0, 1]}).parameters == ["θ[0]"]
    neuron = qneuron.neuron(None, [1], model="sign", input_state=circuit.assign_parameters([1]))
    assert qneuron.run(neuron).activation == pytest.approx(np.cos(0.5) ** 2)


def test_backend_options_include_the_flags(tmp_path, monkeypatch):
    backend, circuit = Backend(shots=5), QuantumCircuit(1)
    circuit.measure_all()
    backend.set_options(readout_error=1)
    monkeypatch.chdir(tmp_path)
    if sys.platform != "win32":
        tmp_path.rmdir()  # a primitive needs no working directory
    assert backend.run(circuit).result().get_counts() == {"1": 5}
