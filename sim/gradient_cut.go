package sim

import (
	"cmp"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// A cut is a point of the backward pass at which the state is read. It collects the
// generators of the gates that can be differentiated there, given the later gates that are
// deferred until after it.
type cut struct {
	imageBit  uint64
	terms     []statevector.PauliTerm
	chainRule [][]circuit.Derivative // by output of terms

	dense, diagonal uint64 // the union of those masks over the deferred gates
	entangling      uint64 // the slots of the deferred gates that act on several
	// products holds, by slot, the product of the deferred one-qubit gates.
	products   [statevector.MaxQubits]circuit.Matrix2
	conjugated []conjugatedGate
}

// A conjugatedGate is a one-qubit rotation that only one-qubit gates separate from the cut.
type conjugatedGate struct {
	*tapeGate
	later circuit.Matrix2 // the product of those gates
}

// maxConjugatedGates is the most conjugated gates that a cut takes. Each needs one more pass
// than at a cut of its own, and together they save that cut's trips through memory.
const maxConjugatedGates = 6

func (c *cut) reset(imageBit uint64) {
	c.imageBit, c.dense, c.diagonal, c.entangling = imageBit, 0, 0, 0
	c.terms, c.chainRule, c.conjugated = c.terms[:0], c.chainRule[:0], c.conjugated[:0]
}

func (c *cut) commutesWith(g *tapeGate) bool {
	return g.dense&(c.dense|c.diagonal)|g.diagonal&c.dense == 0
}

// deferGate leaves g until after the cut, and differentiates it there if it commutes to the cut.
func (c *cut) deferGate(g *tapeGate) {
	slots, slot := g.dense|g.diagonal, g.targets[0]
	if slots != 1<<slot || g.gate == circuit.Hypergraph {
		c.entangling |= slots
	}
	isLocal := slots&c.entangling == 0
	switch {
	case g.derivatives == nil:
	case c.commutesWith(g):
		c.addGate(g, g.buildGenerator())
	case isLocal:
		c.conjugated = append(c.conjugated, conjugatedGate{g, c.products[slot]})
	}
	if isLocal && slots&(c.dense|c.diagonal) == 0 {
		c.products[slot] = g.gate.Matrix2(g.angles...)
	} else if isLocal {
		c.products[slot] = c.products[slot].Mul(g.gate.Matrix2(g.angles...))
	}
	c.dense, c.diagonal = c.dense|g.dense, c.diagonal|g.diagonal
}

// addGate adds Y⊗G, where G is the sum of generator, and marks g as differentiated.
func (c *cut) addGate(g *tapeGate, generator ...statevector.PauliTerm) {
	for _, term := range generator {
		term.X, term.Z, term.Output = term.X|c.imageBit, term.Z|c.imageBit, len(c.chainRule)
		if term.Coefficient != 0 {
			c.terms = append(c.terms, term)
		}
	}
	c.chainRule, g.derivatives = append(c.chainRule, g.derivatives), nil
}

// addConjugatedGates differentiates the conjugated gates, if they are few. Past later gates W,
// a generator -P/2 becomes -W·P·W†/2. An identity part of a generator contributes nothing.
func (c *cut) addConjugatedGates() {
	if len(c.conjugated) > maxConjugatedGates {
		return
	}
	for _, g := range c.conjugated {
		operator, bit := cmp.Or(generators[g.gate], pauli.Z), uint64(1)<<g.targets[0]
		m := g.later.Mul(pauliMatrices[operator]).Mul(g.later.Adjoint())
		c.addGate(g.tapeGate,
			statevector.PauliTerm{X: bit, Coefficient: -real(m[1][0]) / 2},
			statevector.PauliTerm{X: bit, Z: bit, Coefficient: -imag(m[1][0]) / 2},
			statevector.PauliTerm{Z: bit, Coefficient: -real(m[0][0]) / 2})
	}
}

// generators gives the operator P on each target of a rotation exp(-iθ·P⊗P…/2). The phase gate
// is exp(iθ|1⟩⟨1|) instead, which is marked by I.
var generators = map[circuit.Gate]pauli.Operator{
	circuit.RX: pauli.X, circuit.RY: pauli.Y, circuit.RZ: pauli.Z, circuit.RXX: pauli.X, circuit.RZZ: pauli.Z, circuit.P: pauli.I,
}

// buildGenerator returns G for the gate exp(iθG).
func (g *tapeGate) buildGenerator() statevector.PauliTerm {
	term := statevector.PauliTerm{When: g.controls, Coefficient: -0.5}
	operator := generators[g.gate]
	if operator == pauli.I {
		term.When, term.Coefficient = term.When.With(g.targets[0], true), 1
	}
	for _, slot := range g.targets {
		addFactor(&term, slot, operator)
	}
	return term
}
