package synth

import (
	"cmp"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// gate is a one-qubit gate on a, or a two-qubit gate on a and b: CZ for the kind Z, CX
// with target b for X, or RZZ.
type gate struct {
	kind  circuit.Gate
	a, b  int
	angle float64
}

// noQubit is the second qubit of a one-qubit gate.
const noQubit = -1

// sequence is a circuit in a form that is cheap to reverse and renumber.
type sequence []gate

func (s *sequence) addGate(kind circuit.Gate, q int) { *s = append(*s, gate{kind, q, noQubit, 0}) }
func (s *sequence) ry(angle float64, q int)          { *s = append(*s, gate{circuit.RY, q, noQubit, angle}) }
func (s *sequence) cz(a, b int)                      { *s = append(*s, gate{circuit.Z, a, b, 0}) }
func (s *sequence) cx(control, target int)           { *s = append(*s, gate{circuit.X, control, target, 0}) }

var adjoints = map[circuit.Gate]circuit.Gate{circuit.S: circuit.Sdg, circuit.Sdg: circuit.S, circuit.SX: circuit.SXdg, circuit.SXdg: circuit.SX}

func (s sequence) inverse() sequence {
	undone := slices.Clone(s)
	slices.Reverse(undone)
	for i := range undone {
		g := &undone[i]
		g.kind, g.angle = cmp.Or(adjoints[g.kind], g.kind), -g.angle
	}
	return undone
}

func (s sequence) remapQubits(qubits []int) sequence {
	moved := slices.Clone(s)
	for i := range moved {
		g := &moved[i]
		if g.a = qubits[g.a]; g.b != noQubit {
			g.b = qubits[g.b]
		}
	}
	return moved
}

func (s sequence) countTwoQubitGates() (n int) {
	for _, g := range s {
		if g.b != noQubit {
			n++
		}
	}
	return n
}

func (s sequence) appendTo(c *circuit.Circuit) *circuit.Circuit {
	c.Reserve(len(s), 2*len(s), len(s))
	for _, g := range s {
		a, b := circuit.Qubit(g.a), circuit.Qubit(g.b)
		switch {
		case g.b == noQubit:
			c.Apply(g.kind, a, []float64{g.angle}[:g.kind.Params()]...)
		case g.kind == circuit.RZZ:
			c.RZZ(g.angle, a, b)
		default:
			c.Controlled(g.kind, []circuit.Qubit{a}, b)
		}
	}
	return c
}
