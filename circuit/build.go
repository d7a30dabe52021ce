package circuit

import (
	"math/big"

	"github.com/qneuron/qneuron/hsgs"
)

func panicOnError(err error) {
	if err != nil {
		panic("circuit: " + err.Error())
	}
}

// Add is [Circuit.Append] for chained calls: it panics on an error.
func (c *Circuit) Add(op Op) *Circuit {
	panicOnError(c.Append(op))
	return c
}

// Apply adds a gate with one target, on q.
func (c *Circuit) Apply(g Gate, q Qubit, params ...float64) *Circuit {
	return c.Controlled(g, nil, q, params...)
}

// Controlled adds a one-target gate that applies when every control is satisfied.
func (c *Circuit) Controlled(g Gate, controls []Qubit, target Qubit, params ...float64) *Circuit {
	return c.addGate(g, controls, []Qubit{target}, params)
}

func (c *Circuit) applyToEach(g Gate, qubits []Qubit) *Circuit {
	for _, q := range qubits {
		c.Apply(g, q)
	}
	return c
}

// H adds a Hadamard gate on each of the qubits.
func (c *Circuit) H(qubits ...Qubit) *Circuit { return c.applyToEach(H, qubits) }

// X adds a bit flip on each of the qubits.
func (c *Circuit) X(qubits ...Qubit) *Circuit { return c.applyToEach(X, qubits) }

// Y adds a Pauli Y on each of the qubits.
func (c *Circuit) Y(qubits ...Qubit) *Circuit { return c.applyToEach(Y, qubits) }

// Z adds a phase flip on each of the qubits.
func (c *Circuit) Z(qubits ...Qubit) *Circuit { return c.applyToEach(Z, qubits) }

// S adds the square root of Z on each of the qubits.
func (c *Circuit) S(qubits ...Qubit) *Circuit { return c.applyToEach(S, qubits) }

// T adds the square root of S on each of the qubits.
func (c *Circuit) T(qubits ...Qubit) *Circuit { return c.applyToEach(T, qubits) }

// SX adds the square root of X on each of the qubits.
func (c *Circuit) SX(qubits ...Qubit) *Circuit { return c.applyToEach(SX, qubits) }

// Reset returns each of the qubits to |0⟩.
func (c *Circuit) Reset(qubits ...Qubit) *Circuit { return c.applyToEach(Reset, qubits) }

// RX adds exp(−iθX/2). As in Qiskit, the angle comes first.
func (c *Circuit) RX(theta float64, q Qubit) *Circuit { return c.Apply(RX, q, theta) }

// RY adds exp(−iθY/2).
func (c *Circuit) RY(theta float64, q Qubit) *Circuit { return c.Apply(RY, q, theta) }

// RZ adds exp(−iθZ/2).
func (c *Circuit) RZ(theta float64, q Qubit) *Circuit { return c.Apply(RZ, q, theta) }

// P adds diag(1, e^iλ).
func (c *Circuit) P(lambda float64, q Qubit) *Circuit { return c.Apply(P, q, lambda) }

// U adds the general one-qubit gate.
func (c *Circuit) U(theta, phi, lambda float64, q Qubit) *Circuit {
	return c.Apply(U, q, theta, phi, lambda)
}

// CX adds a controlled X.
func (c *Circuit) CX(control, target Qubit) *Circuit {
	return c.Controlled(X, []Qubit{control}, target)
}

// CZ adds a controlled Z.
func (c *Circuit) CZ(control, target Qubit) *Circuit {
	return c.Controlled(Z, []Qubit{control}, target)
}

// CCX adds a Toffoli gate.
func (c *Circuit) CCX(a, b, target Qubit) *Circuit { return c.Controlled(X, []Qubit{a, b}, target) }

// Swap exchanges two qubits.
func (c *Circuit) Swap(a, b Qubit) *Circuit { return c.addGate(Swap, nil, []Qubit{a, b}, nil) }

// RZZ adds exp(−iθ Z⊗Z/2).
func (c *Circuit) RZZ(theta float64, a, b Qubit) *Circuit {
	return c.addGate(RZZ, nil, []Qubit{a, b}, []float64{theta})
}

// Hypergraph adds the C^kZ gates of g as one operation, with vertex i on qubits[i].
func (c *Circuit) Hypergraph(g *hsgs.Hypergraph, qubits ...Qubit) *Circuit {
	return c.Add(Op{Gate: Hypergraph, Targets: qubits, Graph: g})
}

// Barrier adds a barrier on qubits, or on all qubits if there are none. A compiler does not move
// gates across it.
func (c *Circuit) Barrier(qubits ...Qubit) *Circuit {
	if len(qubits) == 0 {
		qubits = Range(c.qubitCount)
	}
	return c.addGate(Barrier, nil, qubits, nil)
}

// Bits declares a classical register, like [Circuit.AddClbits].
func (c *Circuit) Bits(name string, size int) *Circuit {
	_, err := c.AddClbits(name, size)
	panicOnError(err)
	return c
}

// Measure measures q into clbit.
func (c *Circuit) Measure(q Qubit, clbit int) *Circuit {
	return c.Add(Op{Gate: Measure, Targets: []Qubit{q}, Clbit: clbit})
}

// MeasureInto declares the classical register name and measures qubits into it, in order.
func (c *Circuit) MeasureInto(name string, qubits ...Qubit) *Circuit {
	first := c.clbitCount
	c.Bits(name, len(qubits))
	for i, q := range qubits {
		c.Measure(q, first+i)
	}
	return c
}

// MeasureAll measures every qubit into a new register "meas".
func (c *Circuit) MeasureAll() *Circuit { return c.MeasureInto("meas", Range(c.qubitCount)...) }

// Begin opens a named block, which counts and drawings show as a unit.
func (c *Circuit) Begin(name string) *Circuit { return c.Add(Op{Gate: Begin, Name: name}) }

// If opens a branch that runs when the classical bit is 1.
func (c *Circuit) If(clbit int) *Circuit {
	return c.Add(Op{Gate: If, Cond: &Condition{First: clbit, Width: 1, Value: big.NewInt(1)}})
}

// Else starts the other branch of the innermost If.
func (c *Circuit) Else() *Circuit { return c.Add(Op{Gate: Else}) }

// End closes the innermost Begin, If or While.
func (c *Circuit) End() *Circuit { return c.Add(Op{Gate: End}) }
