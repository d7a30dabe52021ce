// Package circuit defines the intermediate representation of a quantum circuit that the
// rest of qneuron reads and writes, its gate table, and builders for the neurons.
//
// A [Circuit] is an append-only list of operations. Controls are a modifier, so
// CX, CCX and C^qX are all the gate [X]. Named blocks and conditions are marker
// operations, which nest. A whole hypergraph of C^kZ gates can stay one
// operation: [Circuit.All] yields it as such, and [Circuit.Expanded] gate by gate.
//
// An angle may be an [Expr] of named parameters. [Circuit.Bind] gives them values.
//
// Qubit 0 is the lowest bit of a state's index and is printed rightmost, as in
// Qiskit. Gate matrices are Qiskit's too.
//
// The chained builders panic on invalid operands. Operations that come from outside the
// program should go through [Circuit.Append], which returns an error.
package circuit
