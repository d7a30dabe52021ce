package transpile

import "github.com/qneuron/qneuron/transpile/internal/kak"

// simplifyFinalBlocks saves the third CZ of a block whose wires are measured next, because such a
// block must be correct only up to a diagonal gate.
func simplifyFinalBlocks(p *program) {
	next := p.findSuccessors()
	old := p.beginRewrite()
	for i := range old {
		if g := &old[i]; g.opcode != opCanonical2Q || p.countNativeGates(g) < 3 || !p.simplifyFinalBlock(old, next, i) {
			p.appendGate(g)
		}
	}
}

func (p *program) simplifyFinalBlock(gates []gate, next [][2]int32, i int) bool {
	tails := [2]kak.SU2{kak.I, kak.I}
	for k, j := range next[i] {
		if j != none && gates[j].opcode == opUnitary1Q {
			tails[k], j = gates[j].getSU2(), next[j][0]
		}
		if j == none && p.AnyInput || j != none && gates[j].opcode != opMeasure && gates[j].opcode != opReset {
			return false
		}
	}
	g := &gates[i]
	u := kak.Pair(tails[0], tails[1]).Mul(g.computeMatrix())
	d := kak.Decompose(kak.ZZ(-kak.TwoCZDiagonal(u.Adjoint())).Mul(u), p.tolerance)
	if d.Cost() == 3 {
		return false
	}
	for k, tail := range tails {
		d.After[k] = d.After[k].Then(tail.Inverse())
	}
	p.emitKAK(d, g.pair[0], g.pair[1])
	return true
}
