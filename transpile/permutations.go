package transpile

import "github.com/qneuron/qneuron/transpile/internal/kak"

// elidePermutations removes each unconditional swap, and permutes the wires of the gates after it.
func elidePermutations(p *program) {
	if !p.mayElide {
		return
	}
	var depth nesting
	where := newIdentityMap(p.wireCount)
	for i := range p.gates {
		g := &p.gates[i]
		if depth.trackGate(g); g.opcode == opCanonical2Q && g.getCoordinates() == kak.Swap && !depth.isConditional() {
			a, b := g.pair[0], g.pair[1]
			where[a], where[b] = where[b], where[a]
			g.opcode, p.elided = opDeleted, true
			p.addGlobalPhase(swapPhase)
		} else if p.elided {
			mapWires(p.getWires(g), where)
		}
	}
	mapWires(p.end, where)
	p.removeDeleted()
}
