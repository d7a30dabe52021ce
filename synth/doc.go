// Package synth prepares the state of a ±1 vector, and tests a state against one,
// in few two-qubit gates that all lie on the edges of a given graph. Nothing is
// routed.
//
// A state is fitted: the angles of a fixed template (an ansatz) are optimized until
// every amplitude is correct to about 1e-12, and a search then removes gates for as
// long as a solution exists. A generic state on q qubits takes a little over
// 2^q/3 gates on a line. Structured states take fewer, and states too large
// to fit get a closed form. The AND that ends a neuron is built from gadgets that
// do not uncompute their ancillas, because only the result is measured.
//
// The circuits hold CZ, CX, one-qubit gates and, on request, RZZ. They are correct
// up to a global phase. The same arguments always give the same circuit: searches
// are seeded, and their budgets count operations, not time.
package synth
