package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// groupSymbolicZZ replaces each CX·RZ·CX with a symbolic angle by one diagonal gate, so that routing can
// commute it and merge it with a swap. Only cancelCommuting, routing and translation accept that gate.
func groupSymbolicZZ(p *program) {
	if len(p.exprs) == 0 || p.NoOptimize {
		return
	}
	next, isChanged := p.findSuccessors(), false
	var depth nesting
	for i := range p.gates {
		if depth.trackGate(&p.gates[i]); p.gates[i].isCZ() && !depth.isConditional() {
			isChanged = p.replaceSymbolicZZ(next, i, 0) || p.replaceSymbolicZZ(next, i, 1) || isChanged
		}
	}
	if isChanged {
		p.removeDeleted()
		cancelCommuting(p)
	}
}

// replaceSymbolicZZ replaces the gates from the CZ at index first, if the wire on the given side then has
// a one-qubit gate, a symbolic RZ, another one-qubit gate and the same CZ. It reports whether it did.
func (p *program) replaceSymbolicZZ(next [][2]int32, first, side int) bool {
	var matched [4]*gate
	i := next[first][side]
	for k, expected := range [...]opcode{opUnitary1Q, opSymbolicRZ, opUnitary1Q, opMCPhase} {
		if k > 0 {
			i = next[i][0]
		}
		if i == none || p.gates[i].opcode != expected {
			return false
		}
		matched[k] = &p.gates[i]
	}
	before, rotation, after, last := matched[0].getSU2(), matched[1], matched[2].getSU2(), matched[3]
	// The first gate must map Z to the equator, and the second must map it back to ±Z.
	isFlipped := before.Then(after).Antidiagonal(p.tolerance)
	if i != next[first][1-side] || !last.isCZ() || !before.Balanced(p.tolerance) || !isFlipped && !before.Then(after).Diagonal(p.tolerance) {
		return false
	}
	pair := p.gates[first].pair
	*rotation = newSymbolicZZ(rotation.ref, pair)
	if p.gates[first].opcode, last.opcode = opDeleted, opDeleted; isFlipped {
		*last = newUnitary1Q(pair[1-side], kak.Z)
		p.addGlobalPhase(-math.Pi / 2)
	}
	return true
}

// newSymbolicZZ returns RZZ(exprs[ref]). Its Weyl coordinates are those of a generic angle, for costs.
func newSymbolicZZ(ref int32, pair [2]wire) gate {
	return gate{opcode: opSymbolicZZ, width: 2, pair: pair, ref: ref, values: [4]float64{math.Pi / 8}}
}

// addSymbolicZZ commutes the pending diagonal and X gates of both wires through RZZ(angle).
func (c *commuter) addSymbolicZZ(angle *circuit.Expr, pair [2]wire) {
	if c.flushNonCommuting(pair[0]) != c.flushNonCommuting(pair[1]) {
		angle = angle.Scale(-1)
	}
	for _, w := range pair {
		c.segments[c.current[w]].gates++
	}
	c.appendGate(new(newSymbolicZZ(int32(len(c.exprs)), pair)))
	c.exprs = append(c.exprs, angle)
}

func (w *translator) writeSymbolicZZ(angle *circuit.Expr, a, b wire) {
	if w.flushBeforeDiagonal(a) != w.flushBeforeDiagonal(b) {
		angle = angle.Scale(-1)
	}
	w.writeOp(circuit.Op{Gate: circuit.RZZ, Targets: w.useOperands(a, b), Exprs: []*circuit.Expr{angle}})
}

// expandSymbolicZZ undoes groupSymbolicZZ.
func expandSymbolicZZ(p *program) {
	if len(p.exprs) == 0 || !slices.ContainsFunc(p.gates, func(g gate) bool { return g.opcode == opSymbolicZZ }) {
		return
	}
	for _, g := range p.beginRewrite() {
		if g.opcode != opSymbolicZZ {
			p.appendGate(&g)
			continue
		}
		p.emitCX(g.pair[0], g.pair[1])
		p.emitGate(gate{opcode: opSymbolicRZ, ref: g.ref}, g.pair[1])
		p.emitCX(g.pair[0], g.pair[1])
	}
}
