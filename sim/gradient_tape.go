package sim

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// A tape is the part of a unitary circuit in the backward light cone of an observable, on
// consecutive slots.
type tape struct {
	gates     []*tapeGate // in reverse order
	slotOf    []int       // by qubit; −1 for a qubit that stays |0⟩ or does not matter
	slotCount int
}

// A tapeGate is a gate on slots, with at most one angle that depends on parameters.
type tapeGate struct {
	gate     circuit.Gate
	angles   []float64
	targets  []int
	controls statevector.Pattern
	signs    []uint64 // of a Hypergraph
	// dense and diagonal are the slots on which the gate does not, and does, commute with Z.
	dense, diagonal uint64
	lightCones      uint64               // the slots whose forward light cone contains the gate
	derivatives     []circuit.Derivative // of the angle; nil for a constant gate
}

// recordTape binds c to values, and records the gates that can affect observable.
func recordTape(c *circuit.Circuit, observable pauli.Sum, values []float64) (*tape, error) {
	bound, err := c.Bind(values)
	if err != nil {
		return nil, err
	}
	derivatives, err := c.Derivatives(values)
	if err != nil {
		return nil, err
	}
	used, err := checkUnitary(bound)
	if err != nil {
		return nil, err
	}
	live := make([]bool, c.Qubits())
	for _, term := range observable {
		for q := range term.String.Factors() {
			live[q] = used[q]
		}
	}
	var indices []int // of the live operations
	for i := c.Len() - 1; i >= 0; i-- {
		if op := bound.At(i); op.Gate.Unitary() && slices.ContainsFunc(slices.Collect(op.Qubits()), func(q int) bool { return live[q] }) {
			indices = append(indices, i)
			for q := range op.Qubits() {
				live[q] = true
			}
		}
	}
	t := &tape{slotOf: slices.Repeat([]int{-1}, c.Qubits())}
	for q := range live {
		if live[q] {
			t.slotOf[q] = t.slotCount
			t.slotCount++
		}
	}
	if t.slotCount >= statevector.MaxQubits {
		return nil, fmt.Errorf("the light cone of the observable has %d qubits, and the limit for a gradient is %d", t.slotCount, statevector.MaxQubits-1)
	}
	for _, i := range indices {
		end := len(derivatives)
		for end > 0 && derivatives[end-1].Op > i {
			end--
		}
		start := end
		for start > 0 && derivatives[start-1].Op == i {
			start--
		}
		if err := t.addOp(bound.At(i), derivatives[start:end]); err != nil {
			return nil, err
		}
		derivatives = derivatives[:start]
	}
	return t, nil
}

// checkUnitary rejects c unless it is unitary between initial resets and final measurements.
// It returns which qubits its gates act on.
func checkUnitary(c *circuit.Circuit) (used []bool, err error) {
	used, measured := make([]bool, c.Qubits()), make([]bool, c.Qubits())
	for i, op := range c.All() {
		valid := op.Gate.Unitary()
		switch op.Gate {
		case circuit.Barrier, circuit.Delay, circuit.Begin, circuit.End:
			continue
		case circuit.Measure:
			measured[op.Targets[0]] = true
			continue
		case circuit.Reset:
			valid = !used[op.Targets[0]]
		}
		if !valid {
			return nil, fmt.Errorf("a gradient needs a unitary circuit, but operation %d is %v", i, op.Gate)
		}
		for q := range op.Qubits() {
			if measured[q] {
				return nil, fmt.Errorf("a gradient needs a unitary circuit, but operation %d (%v) acts on qubit %d after its measurement", i, op.Gate, q)
			}
			used[q] = used[q] || op.Gate != circuit.Reset
		}
	}
	return used, nil
}

func (t *tape) addOp(op circuit.Op, derivatives []circuit.Derivative) error {
	g := tapeGate{gate: op.Gate, angles: op.Params}
	for _, q := range op.Controls {
		g.controls = g.controls.With(t.slotOf[q.Index()], !q.Negated())
	}
	for _, q := range op.Targets {
		g.targets = append(g.targets, t.slotOf[q])
	}
	switch _, isRotation := generators[op.Gate]; {
	case op.Gate == circuit.Hypergraph:
		g.signs = op.Graph.Signs().Words()
	case len(derivatives) == 0:
	case isRotation:
		g.derivatives = derivatives
	case op.Gate == circuit.U:
		// U(θ, φ, λ) = P(φ)·RY(θ)·P(λ)
		for _, index := range [...]int{1, 0, 2} {
			g.gate, g.angles, g.derivatives = [...]circuit.Gate{circuit.RY, circuit.P, circuit.P}[index], op.Params[index:index+1], nil
			for _, d := range derivatives {
				if d.Index == index {
					g.derivatives = append(g.derivatives, d)
				}
			}
			t.addGate(g)
		}
		return nil
	default:
		return fmt.Errorf("the gate %v cannot be differentiated", op.Gate)
	}
	t.addGate(g)
	return nil
}

func (t *tape) addGate(g tapeGate) {
	g.diagonal = g.controls.Mask
	if g.gate.Class() == circuit.Diagonal {
		g.diagonal |= g.targetMask()
	} else {
		g.dense = g.targetMask()
	}
	t.gates = append(t.gates, &g)
}

// findLightCones sets the lightCones of every gate.
func (t *tape) findLightCones() {
	var dense, diagonal [statevector.MaxQubits]uint64 // by slot, the cones of the earlier gates on it
	for _, g := range slices.Backward(t.gates) {
		g.lightCones = g.dense | g.diagonal
		for slot := range iterateBits(g.dense | g.diagonal) {
			g.lightCones |= dense[slot] | diagonal[slot]*(g.dense>>slot&1)
		}
		for slot := range iterateBits(g.dense) {
			dense[slot] = g.lightCones
		}
		for slot := range iterateBits(g.diagonal) {
			diagonal[slot] |= g.lightCones
		}
	}
}

// findSmallestLightCone returns the one of slots whose forward light cone has the fewest gates
// outside the cones of excluded.
func findSmallestLightCone(gates []*tapeGate, slots, excluded uint64) (best int) {
	var sizes [statevector.MaxQubits]int
	for _, g := range gates {
		if g.lightCones&excluded == 0 {
			for slot := range iterateBits(g.lightCones) {
				sizes[slot]++
			}
		}
	}
	best = bits.TrailingZeros64(slots)
	for slot := range iterateBits(slots) {
		if sizes[slot] <= sizes[best] {
			best = slot
		}
	}
	return best
}

func iterateBits(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask != 0 && yield(bits.TrailingZeros64(mask)) {
			mask &= mask - 1
		}
	}
}

func (g *tapeGate) targetMask() (mask uint64) {
	for _, slot := range g.targets {
		mask |= 1 << slot
	}
	return mask
}

// appendTo appends g, or its inverse, to ops.
func (g *tapeGate) appendTo(ops *statevector.Ops, inverse bool) {
	switch {
	case g.gate == circuit.Hypergraph:
		ops.Signs(g.targets, g.signs)
	case g.gate == circuit.Swap:
		ops.Swap(g.targets[0], g.targets[1], g.controls)
	case len(g.targets) == 1:
		m := g.gate.Matrix2(g.angles...)
		if inverse {
			m = m.Adjoint()
		}
		ops.Gate1(m, g.targets[0], g.controls)
	default:
		m := g.gate.Matrix4(g.angles...)
		if inverse {
			m = m.Adjoint()
		}
		ops.Gate2(&m, g.targets[0], g.targets[1], g.controls)
	}
}

// addFactor multiplies term by operator on a slot where it is the identity.
func addFactor(term *statevector.PauliTerm, slot int, operator pauli.Operator) {
	term.X |= uint64(boolToInt(operator == pauli.X || operator == pauli.Y)) << slot
	term.Z |= uint64(boolToInt(operator == pauli.Z || operator == pauli.Y)) << slot
}

// mapTerms returns observable on the slots. A qubit without a slot is in |0⟩.
func (t *tape) mapTerms(observable pauli.Sum) []statevector.PauliTerm {
	terms := make([]statevector.PauliTerm, len(observable))
	for i, term := range observable {
		terms[i].Coefficient = term.Coefficient
		for q, operator := range term.String.Factors() {
			if slot := t.slotOf[q]; slot >= 0 {
				addFactor(&terms[i], slot, operator)
			} else if operator != pauli.Z {
				terms[i].Coefficient = 0
			}
		}
	}
	return terms
}
