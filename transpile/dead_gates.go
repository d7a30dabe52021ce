package transpile

import "slices"

// liveness is how much of a wire's state the rest of the circuit observes.
type liveness uint8

const (
	dead      liveness = iota // nothing
	liveValue                 // only its value in the computational basis
	liveState                 // its whole state
)

// eliminateDeadGates computes liveness backward, removes the gates outside the light cone of every
// measurement and the diagonal gates before measurements, and sets phaseIsDead. A barrier observes
// the whole state, and so does the end of a subroutine.
func eliminateDeadGates(p *program) {
	live := make([]liveness, p.wireCount)
	if p.AnyInput {
		live = newFilledSlice(p.wireCount, liveState)
	}
	var depth nesting
	for i := range slices.Backward(p.gates) {
		g := &p.gates[i]
		depth.trackGate(g)
		wires, most := p.getWires(g), dead
		for _, w := range wires {
			most = max(most, live[w])
		}
		g.phaseIsDead = most < liveState
		if g.opcode.isUnitary() && (most == dead || g.phaseIsDead && p.isUnobservable(g, live)) {
			g.opcode = opDeleted
		} else {
			p.propagateLiveness(g, live, depth.isConditional())
		}
	}
	p.removeDeleted()
}

// isUnobservable reports whether g has no effect, given that its wires are at most liveValue.
func (p *program) isUnobservable(g *gate, live []liveness) bool {
	switch g.opcode {
	case opUnitary1Q:
		return g.getSU2().Diagonal(p.tolerance)
	case opMCX:
		return live[p.getWires(g)[g.width-1]] == dead
	default:
		return g.opcode != opCanonical2Q
	}
}

// propagateLiveness updates live from after g to before g.
func (p *program) propagateLiveness(g *gate, live []liveness, conditional bool) {
	wires, least := p.getWires(g), liveValue
	switch g.opcode {
	case opUnitary1Q:
		if u := g.getSU2(); !u.Diagonal(p.tolerance) && !u.Antidiagonal(p.tolerance) {
			least = liveState
		}
	case opMCX:
		if !g.phaseIsDead {
			live[wires[len(wires)-1]] = liveState
		}
	case opMeasure, opReset:
		if !conditional {
			live[wires[0]] = dead
		}
		if g.opcode == opReset {
			return
		}
	case opCanonical2Q, opBarrier, opDelay:
		least = liveState
	case opIf, opElse, opEndIf:
		return
	default:
	}
	for _, w := range wires {
		live[w] = max(live[w], least)
	}
}
