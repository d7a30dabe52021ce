// Package hsgs compiles ±1 vectors into hypergraph states.
//
// A vector v of length N stands for the state Σ v[j] |j⟩ / √N. The hypergraph
// state generation subroutine (HSGS) prepares it from the uniform superposition
// with one multi-controlled Z for each edge of a hypergraph on the qubits.
// [Compile] finds those edges in N log N bit operations.
//
// Qubit 0 is the lowest bit of the index j.
package hsgs
