// Package sim simulates quantum circuits.
//
// [Run] computes what its [Options] request: counts, exact probabilities, a neuron's activation,
// amplitudes, Pauli expectation values or the full state. [Activation], [Probabilities] and
// [Statevector] are shorthands for it.
//
// Outcomes are keyed as Qiskit keys them: bit 0 is rightmost, and registers are
// joined by a space with the last declared leftmost. A circuit that measures
// nothing is read as if it ended by measuring every qubit.
//
// # Methods
//
// A costly circuit is first reduced to the light cones of its results, and split into independent
// groups of qubits. Each part then runs by the [Method] with the lowest estimated cost: a state
// vector, a density matrix, a stabilizer tableau or a matrix product state. None approximates unless
// [Options] allows truncation. If no method applies, Run returns a [MethodError].
//
// # Memory of a state vector
//
// Only entangled qubits need memory. Gates outside the light cone of the results are skipped, a
// separable qubit is stored as two amplitudes, and subsystems that no gate connects have separate
// state vectors. The slot of a qubit that is measured mid-circuit is reused. A subsystem of n qubits
// takes 16·2^n bytes, or half that in [Single] precision. Run returns a [MemoryError] before
// allocating more than is available.
//
// # Dynamic circuits
//
// A mid-circuit measurement or reset splits the shots between its outcomes, and each branch is
// simulated once (shot branching). Exact results cover every branch, up to [MaxBranches]. A narrow
// circuit with many branches is evolved as a density matrix instead. A pending branch keeps a copy of
// the state if memory allows, and is otherwise replayed from the start.
//
// # Noise
//
// A circuit with noise channels is evolved exactly, as a density matrix, if at most 12 qubits are live
// at once, no gate acts on more than two, and, if it is dynamic, it takes at most a few seconds.
// Otherwise each shot follows a random trajectory, and probabilities are averages: see
// [Result.Trajectories]. If only shots are requested, the faster of the two is used.
//
// The same seed gives the same result on any number of threads.
package sim
