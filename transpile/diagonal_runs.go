package transpile

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// diagonalRun is a sequence of diagonal gates and X gates, which is one diagonal gate
// followed by X on some wires.
type diagonalRun struct {
	gates []*gate
	wires []wire
}

// synthesizeDiagonals resynthesizes each run of diagonal gates as one gate if that is cheaper, and
// as a state preparation if it follows Hadamards on qubits of known state.
func synthesizeDiagonals(p *program) {
	if p.DisableDiagonalSynthesis || !slices.ContainsFunc(p.gates, func(g gate) bool { return g.opcode == opDiagonal || g.opcode == opMCPhase && g.width > 2 }) {
		return
	}
	var current diagonalRun
	states := newKnownStates(p)
	old := p.beginRewrite()
	for i := range old {
		g := &old[i]
		wires := p.getWires(g)
		inside := 0
		for _, w := range wires[:min(len(wires), maxTableWires+1)] {
			if slices.Contains(current.wires, w) {
				inside++
			}
		}
		joins := (g.opcode == opMCPhase || g.opcode == opDiagonal) && len(wires) <= maxTableWires
		if g.opcode == opUnitary1Q {
			joins = inside > 0 && (g.getSU2().Diagonal(p.tolerance) || g.getSU2().Antidiagonal(p.tolerance))
		}
		disjoint := inside == 0 && g.opcode.isUnitary() && len(wires) <= maxTableWires // commutes with the run, and is emitted before it
		if joins && len(current.wires)+len(wires)-inside > maxTableWires || !joins && !disjoint {
			current.flushRun(p, states)
		}
		if joins {
			current.addGate(p, g)
		} else {
			p.appendGate(g)
			states.trackGate(p, g)
		}
	}
	current.flushRun(p, states)
	p.tables = nil
}

func (r *diagonalRun) addGate(p *program, g *gate) {
	r.gates = append(r.gates, g)
	for _, w := range p.getWires(g) {
		if !slices.Contains(r.wires, w) {
			r.wires = append(r.wires, w)
		}
	}
}

// computeMask returns the wires of a gate as bits, in the run's order.
func (r *diagonalRun) computeMask(wires []wire) (mask int) {
	for _, w := range wires {
		mask |= 1 << slices.Index(r.wires, w)
	}
	return mask
}

// flushRun emits and empties the run. Components that share no wire are emitted separately, because
// their joint table would be the tensor product of theirs.
func (r *diagonalRun) flushRun(p *program, states *knownStates) {
	var parts []int
	for _, g := range r.gates {
		joined := r.computeMask(p.getWires(g))
		parts = slices.DeleteFunc(parts, func(part int) bool {
			if part&joined != 0 {
				joined |= part
			}
			return part&joined != 0
		})
		parts = append(parts, joined)
	}
	for _, mask := range parts {
		part := diagonalRun{wires: selectWires(r.wires, mask)}
		for _, g := range r.gates {
			if r.computeMask(p.getWires(g))&mask != 0 {
				part.gates = append(part.gates, g)
			}
		}
		p.emitRun(&part, states)
	}
	states.invalidateWires(r.wires)
	r.gates, r.wires = r.gates[:0], r.wires[:0]
}

func (p *program) emitRun(r *diagonalRun, states *knownStates) {
	cost, wide := 0, false
	for _, g := range r.gates {
		if wide = wide || g.width > 2 || g.opcode == opDiagonal; g.opcode == opDiagonal {
			cost += p.findCheapestForm(p.tables[g.ref]).cost
		} else {
			cost += estimatePhaseCost(int(g.width), g.getAngle())
		}
	}
	if wide && isWorthTabulating(len(r.wires), cost) && p.resynthesizeRun(r, states, cost) {
		return
	}
	for _, g := range r.gates {
		if g.opcode == opDiagonal {
			p.emitForm(p.findCheapestForm(p.tables[g.ref]), p.getWires(g))
		} else {
			p.appendGate(g)
		}
	}
}

// resynthesizeRun emits r in a form that costs less than originalCost, and reports whether one exists.
func (p *program) resynthesizeRun(r *diagonalRun, states *knownStates, originalCost int) bool {
	angles, flips, phase := p.tabulateRun(r)
	best := p.findCheapestForm(angles)
	if !p.prepareState(angles, r.wires, states, min(best.cost, originalCost)) {
		if best.cost >= originalCost {
			return false
		}
		p.emitForm(best, r.wires)
	}
	p.emitX(selectWires(r.wires, flips)...)
	p.addGlobalPhase(phase)
	return true
}

// tabulateRun returns the angles of a run's diagonal, the wires flipped after it, and its global phase.
// The phase is separate because it would wrap some angles, which adds terms to the parity basis.
func (p *program) tabulateRun(r *diagonalRun) (angles []float64, flips int, phase float64) {
	sum := p.newDiagonalSum(len(r.wires))
	addRZ := func(u kak.SU2, mask int) {
		half := cmplx.Phase(u.A)
		sum.addPhase(-2*half, mask, ^flips)
		phase = snapAngle(phase+half, 0)
	}
	for _, g := range r.gates {
		if p.checkCanceled(0); p.err != nil {
			break
		}
		wires := p.getWires(g)
		mask := r.computeMask(wires)
		switch u := g.getSU2(); {
		case g.opcode == opDiagonal:
			indices := []int{0} // the index in the run's table of each entry of g's table
			for k := range wires {
				bit := r.computeMask(wires[k : k+1])
				for _, index := range indices {
					indices = append(indices, index|bit)
				}
			}
			for x, angle := range p.tables[g.ref] {
				sum.addPhase(angle, mask, indices[x]^flips)
			}
		case g.opcode == opMCPhase:
			sum.addPhase(g.getAngle(), mask, ^flips)
		case u.Diagonal(p.tolerance):
			addRZ(u, mask)
		default:
			addRZ(u.Then(kak.X), mask)
			flips, phase = flips^mask, phase-math.Pi/2
		}
	}
	return sum.computeAngles(), flips, phase
}
