package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// consolidateBlocks replaces each run of gates on one pair of wires by its KAK decomposition, which
// needs at most three CZ gates. If the run followed by a swap needs fewer, and p.mayElide is set, it
// adds that swap and permutes the wires.
func consolidateBlocks(p *program) {
	next := p.findSuccessors()
	where := newIdentityMap(p.wireCount)
	var depth nesting
	old := p.beginRewrite()
	for i := range old {
		g := &old[i]
		if depth.trackGate(g); g.opcode == opDeleted {
			continue
		}
		mayRename := p.mayElide && !depth.isConditional()
		if !g.isEntangler() || findNextEntangler(old, next, int32(i)) == none && (!mayRename || g.getCoordinates().MirrorCost() >= p.countNativeGates(g)) {
			mapWires(p.getWires(g), where)
			p.appendGate(g)
			continue
		}
		if p.consolidateParityRotation(old, next, int32(i), where) {
			continue
		}
		a, b := g.pair[0], g.pair[1]
		d := kak.Decompose(consumeBlock(old, next, int32(i)), p.tolerance)
		if mayRename && d.MirrorCost() < d.Cost() {
			p.emitKAK(d.Mirror(p.tolerance), where[a], where[b])
			where[a], where[b], p.elided = where[b], where[a], true
		} else {
			p.emitKAK(d, where[a], where[b])
		}
	}
	mapWires(p.end, where)
}

// consolidateParityRotation replaces the run that starts at entangler i by a phase gate if it has the
// form of CX·RZ·CX, and reports whether it does. KAK finds the axis of a rotation by θ only to about
// 10⁻¹⁶/θ, which would hide that the small rotations of a wide Fourier transform commute.
func (p *program) consolidateParityRotation(gates []gate, next [][2]int32, i int32, where []wire) bool {
	j := findNextEntangler(gates, next, i)
	if j == none || findNextEntangler(gates, next, j) != none || !gates[i].isCZ() || !gates[j].isCZ() {
		return false
	}
	between := multiplyBetween(gates, next, i, j)
	control := slices.IndexFunc(between[:], func(u kak.SU2) bool { return u.Diagonal(p.tolerance) })
	if control < 0 || between[1-control].Diagonal(p.tolerance) {
		return false
	}
	deleteThrough(gates, next, i, j)
	// Z rotations commute with CZ, and CZ·RX(θ)·CZ is a ZX rotation.
	a, b := where[gates[i].pair[control]], where[gates[i].pair[1-control]]
	before, theta, after := between[1-control].Euler()
	p.emit1Q(b, kak.RZ(before-math.Pi/2).Then(kak.H))
	p.emitPhase(-2*theta, a, b)
	p.addGlobalPhase(theta/2 + math.Pi)
	p.emit1Q(a, between[control].Then(kak.RZ(theta)))
	p.emit1Q(b, kak.RZ(theta).Then(kak.H).Then(kak.RZ(after+math.Pi/2)))
	return true
}

// findSuccessors returns, for each gate on one or two wires, the next gate on each.
func (p *program) findSuccessors() [][2]int32 {
	next, upcoming := make([][2]int32, len(p.gates)), newFilledSlice(p.wireCount, int32(none))
	for i := len(p.gates) - 1; i >= 0; i-- {
		for k, w := range p.getWires(&p.gates[i]) {
			next[i][k&1], upcoming[w] = upcoming[w], int32(i)
		}
	}
	return next
}

// findNextEntangler returns the entangler that comes next on both wires of entangler i, or none.
func findNextEntangler(gates []gate, next [][2]int32, i int32) int32 {
	ends := next[i]
	for k := range ends {
		for ends[k] != none && gates[ends[k]].opcode == opUnitary1Q {
			ends[k] = next[ends[k]][0]
		}
	}
	if ends[0] != ends[1] || ends[0] == none || !gates[ends[0]].isEntangler() {
		return none
	}
	return ends[0]
}

// consumeBlock deletes the run that starts at entangler i, and returns its unitary.
func consumeBlock(gates []gate, next [][2]int32, i int32) circuit.Matrix4 {
	first, product := gates[i].pair[0], gates[i].computeMatrix()
	for j := findNextEntangler(gates, next, i); j != none; i, j = j, findNextEntangler(gates, next, j) {
		between := multiplyBetween(gates, next, i, j)
		if gates[i].pair[0] != first {
			between[0], between[1] = between[1], between[0]
		}
		// Entanglers are symmetric in their wires, so their order does not matter.
		product = gates[j].computeMatrix().Mul(kak.Pair(between[0], between[1]).Mul(product))
		deleteThrough(gates, next, i, j)
	}
	return product
}

// multiplyBetween returns the product of the gates between entanglers i and j, on each wire of i.
func multiplyBetween(gates []gate, next [][2]int32, i, j int32) [2]kak.SU2 {
	between := [2]kak.SU2{kak.I, kak.I}
	for side, k := range next[i] {
		for ; k != j; k = next[k][0] {
			between[side] = between[side].Then(gates[k].getSU2())
		}
	}
	return between
}

// deleteThrough deletes entangler j, and the one-qubit gates between it and entangler i.
func deleteThrough(gates []gate, next [][2]int32, i, j int32) {
	for _, k := range next[i] {
		for ; k != j; k = next[k][0] {
			gates[k].opcode = opDeleted
		}
	}
	gates[j].opcode = opDeleted
}

// hasBlocks reports whether two consecutive entanglers share both wires.
func (p *program) hasBlocks() bool {
	latest := newFilledSlice(p.wireCount, none) // the last gate on each wire, excluding one-qubit unitaries
	for i := range p.gates {
		g := &p.gates[i]
		if g.opcode == opUnitary1Q {
			continue
		}
		if g.isEntangler() {
			if before := latest[g.pair[0]]; before != none && before == latest[g.pair[1]] && p.gates[before].isEntangler() {
				return true
			}
		}
		for _, w := range p.getWires(g) {
			latest[w] = i
		}
	}
	return false
}
