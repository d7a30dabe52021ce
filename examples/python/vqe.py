"""Finds the ground state of a transverse-field Ising chain by VQE, with adjoint gradients."""

import numpy as np
from qiskit.circuit.library import real_amplitudes
from qiskit.quantum_info import SparsePauliOp
from scipy.optimize import minimize

from qneuron.qiskit import value_and_gradient

QUBIT_COUNT = 8
couplings = [("ZZ", [qubit, qubit + 1], -1.0) for qubit in range(QUBIT_COUNT - 1)]
fields = [("X", [qubit], -1.0) for qubit in range(QUBIT_COUNT)]
hamiltonian = SparsePauliOp.from_sparse_list(couplings + fields, QUBIT_COUNT)
ansatz = real_amplitudes(QUBIT_COUNT, reps=4)

start = np.random.default_rng(1).uniform(0, 0.5, ansatz.num_parameters)
result = minimize(lambda values: value_and_gradient(ansatz, hamiltonian, values), start, jac=True, method="L-BFGS-B")
exact = np.linalg.eigvalsh(hamiltonian.to_matrix())[0]
print(f"VQE energy {result.fun:.4f} after {result.nfev} evaluations; exact energy {exact:.4f}")
assert abs(result.fun - exact) < 0.05
