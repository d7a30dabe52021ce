package transpile

import (
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// layer is a gate on a wire, and the product of the one-qubit gates that follow it there.
type layer struct {
	gate  int
	after kak.SU2
}

// wireStacks holds the layers of each wire.
type wireStacks [][]layer

// cancelInverses removes adjacent pairs of inverse controlled gates. It runs before they are
// decomposed, because the decompositions need not be mirror images. A cancellation exposes the
// surrounding gates.
func cancelInverses(p *program) {
	if !slices.ContainsFunc(p.gates, func(g gate) bool { return g.opcode.isUnitary() && g.width > 2 }) {
		return
	}
	s := make(wireStacks, p.wireCount)
	for w := range s {
		s[w] = []layer{{none, kak.I}}
	}
	since := 0 // pairs do not cross the markers of a condition
	for i := range p.gates {
		g := &p.gates[i]
		wires := p.getWires(g)
		if g.opcode.isControlFlow() {
			since = i
		}
		if previous := s.findCommonTop(wires); previous >= since && len(wires) > 1 {
			if rest, ok := s.tryCancel(p, &p.gates[previous], g); ok {
				s.pop(wires)
				p.gates[previous].opcode, *g = opDeleted, rest
			}
		}
		s.push(p, i)
	}
	p.removeDeleted()
}

func (s wireStacks) top(w wire) *layer { return &s[w][len(s[w])-1] }

func (s wireStacks) push(p *program, i int) {
	g := &p.gates[i]
	for _, w := range p.getWires(g) {
		if g.opcode == opUnitary1Q {
			s.top(w).after = s.top(w).after.Then(g.getSU2())
		} else {
			s[w] = append(s[w], layer{i, kak.I})
		}
	}
}

func (s wireStacks) pop(wires []wire) {
	for _, w := range wires {
		after := s.top(w).after
		s[w] = s[w][:len(s[w])-1]
		s.top(w).after = s.top(w).after.Then(after)
	}
}

// findCommonTop returns the gate that is on top of the stack of every wire, or none.
func (s wireStacks) findCommonTop(wires []wire) int {
	if len(wires) == 0 || slices.ContainsFunc(wires, func(w wire) bool { return s.top(w).gate != s.top(wires[0]).gate }) {
		return none
	}
	return s.top(wires[0]).gate
}

// tryCancel reports whether g cancels previous, leaving at most the one-qubit gate rest.
func (s wireStacks) tryCancel(p *program, previous, g *gate) (rest gate, ok bool) {
	if previous.opcode != g.opcode || previous.width != g.width {
		return rest, false
	}
	wires := p.getWires(g)
	target := wires[len(wires)-1]
	commutes := func(w wire) bool { return s.top(w).after.Diagonal(p.tolerance) }
	if g.opcode == opMCPhase && g.width == 2 && p.reduceAngle(previous.getAngle()-g.getAngle()) == 0 {
		// With an X on one wire between two equal gates, exactly one of them applies.
		for k, w := range wires {
			if commutes(w) && s.top(wires[1-k]).after.Antidiagonal(p.tolerance) {
				p.addGlobalPhase(g.getAngle() / 2)
				return newUnitary1Q(w, kak.RZ(g.getAngle())), true
			}
		}
	}
	switch sameTarget := p.getWires(previous)[g.width-1] == target; g.opcode {
	case opMCPhase:
		ok = p.reduceAngle(previous.getAngle()+g.getAngle()) == 0
	case opMCRZ:
		ok = sameTarget && p.reduceAngle((previous.getAngle()+g.getAngle())/2) == 0
	default:
		ok = g.opcode == opMCX && sameTarget && s.top(target).after.Identity(p.tolerance)
	}
	return rest, ok && !slices.ContainsFunc(wires, func(w wire) bool { return !commutes(w) })
}
