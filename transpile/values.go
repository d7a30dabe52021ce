package transpile

import "github.com/qneuron/qneuron/internal/stats"

// value is a value number: a hash of the Boolean function that a wire holds in the computational
// basis. Wires with equal values agree in every term of the superposition. Exclusive or is exact,
// and two different functions collide with probability 2^−64.
type value uint64

const (
	zero value = 0
	one        = ^zero
)

// valueNumbering tracks the value of each wire. Only the initial |0⟩ and resets are constants: a
// qubit that the circuit sets, even by X, holds an unknown input. The compiler therefore compiles
// the algorithm, and never its answer for those inputs.
type valueNumbering struct {
	of       []value
	unknowns uint64
	depth    nesting
}

func newValueNumbering(p *program) *valueNumbering {
	v := &valueNumbering{of: make([]value, p.wireCount)}
	if p.AnyInput {
		v.assignUnknown(newIdentityMap(p.wireCount))
	}
	return v
}

func (v *valueNumbering) assignUnknown(wires []wire) {
	for _, w := range wires {
		v.unknowns++
		v.of[w] = value(stats.DeriveSeed(0, v.unknowns))
	}
}

// computeAnd returns the value of the conjunction of some wires.
func (v *valueNumbering) computeAnd(wires []wire) value {
	if len(wires) == 1 {
		return v.of[wires[0]]
	}
	var sum uint64
	for _, w := range wires {
		if v.of[w] == zero {
			return zero
		}
		sum += stats.DeriveSeed(1, uint64(v.of[w]))
	}
	return value(stats.DeriveSeed(2, sum))
}

// trackGate updates the values for a gate.
func (v *valueNumbering) trackGate(p *program, g *gate) {
	v.depth.trackGate(g)
	wires := p.getWires(g)
	changed := wires
	switch g.opcode {
	case opMCPhase, opMCRZ, opDiagonal, opSymbolicRZ, opMeasure:
		return
	case opUnitary1Q:
		if g.getSU2().Diagonal(p.tolerance) {
			return
		}
	case opMCX:
		changed = wires[len(wires)-1:]
	default:
	}
	switch {
	case v.depth.isConditional():
		v.assignUnknown(changed)
	case g.opcode == opReset:
		v.of[wires[0]] = zero
	case g.opcode == opMCX:
		v.of[changed[0]] ^= v.computeAnd(wires[:len(wires)-1])
	case g.opcode == opUnitary1Q && v.of[wires[0]] != zero && g.getSU2().Antidiagonal(p.tolerance):
		v.of[wires[0]] ^= one
	default:
		v.assignUnknown(changed)
	}
}
