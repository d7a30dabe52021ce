package network

import (
	"math/bits"
	"slices"
)

// maxWindowSize is the most pending rotations that a search can look ahead to: each has one bit of a word.
const maxWindowSize = 64

// maskPair is a Pauli string on at most 64 qubits, without its sign.
type maskPair struct{ x, z uint64 }

func toMaskPair(p *pauli) maskPair { return maskPair{p.x[0], p.z[0]} }

// getParity returns 1 if p and q anticommute, and 0 otherwise.
func (p maskPair) getParity(q maskPair) uint64 {
	return uint64(bits.OnesCount64(p.x&q.z^p.z&q.x) & 1)
}

func (p maskPair) getAxis(qubit int32) Axis { return Axis(p.x>>(qubit&63)&1 | p.z>>(qubit&63)&1<<1) }

func (p maskPair) isSingleQubit() bool { return (p.x|p.z)&((p.x|p.z)-1) == 0 }

func newMaskPair(qubit int32, axis Axis) maskPair {
	return maskPair{uint64(axis&1) << qubit, uint64(axis>>1) << qubit}
}

// multiplyIf multiplies p by q if parity is 1.
func (p *maskPair) multiplyIf(parity uint64, q maskPair) {
	p.x, p.z = p.x^q.x&-parity, p.z^q.z&-parity
}

func (e entangler) getMasks() (a, b maskPair) {
	return newMaskPair(e.qubits[0], e.axes[0]), newMaskPair(e.qubits[1], e.axes[1])
}

// applyEntangler conjugates p by the entangler whose masks are a and b.
func (p *maskPair) applyEntangler(a, b maskPair) {
	p.multiplyIf(p.getParity(a), b)
	p.multiplyIf(p.getParity(b), a)
}

// row is a pending rotation, conjugated by the entanglers so far.
type row struct {
	maskPair
	blockers uint64 // the slots of the rotations that must run before it
	index    int32  // in the region
	slot     uint8

	// The results of Graph.measureSupport for measured, since most gates leave a support unchanged.
	gateCount           uint8
	measured, improving uint64
}

func (r *row) updateDistance(g *Graph) {
	if support := r.x | r.z; support != r.measured {
		gateCount, improving := g.measureSupport(support)
		r.gateCount, r.measured, r.improving = uint8(gateCount), support, improving
	}
}

// window is a state of the search: the rotations that are next to run, after some entanglers.
type window struct {
	rows      []row
	size      int           // the limit of len(rows)
	images    [][2]maskPair // the frame without its signs
	schedule  schedule
	usedSlots uint64
	loaded    int // the number of rotations that have entered the window
	gateCount int
	history   int32 // the last entangler, as an index into the search's history
}

func newWindow(f frame, start schedule, size int) *window {
	w := &window{size: size, schedule: slices.Clone(start), history: -1}
	for v := range f {
		w.images = append(w.images, [2]maskPair{toMaskPair(&f[v][0]), toMaskPair(&f[v][1])})
	}
	return w
}

func (w *window) copyFrom(other *window) {
	rows, images, schedule := append(w.rows[:0], other.rows...), append(w.images[:0], other.images...), append(w.schedule[:0], other.schedule...)
	*w = *other
	w.rows, w.images, w.schedule = rows, images, schedule
}

func (w *window) countFinished() int { return w.loaded - len(w.rows) }

// conjugateInput returns the input Pauli string p after the entanglers so far.
func (w *window) conjugateInput(p maskPair) (result maskPair) {
	for v := len(w.images) - 1; v >= 0; v-- {
		result.x, result.z = result.x<<1|p.getParity(w.images[v][1]), result.z<<1|p.getParity(w.images[v][0])
	}
	return result
}

func (w *window) applyEntangler(e entangler) {
	a, b := e.getMasks()
	for i := range w.rows {
		w.rows[i].applyEntangler(a, b)
	}
	var images [2]maskPair
	for side, q := range e.qubits {
		images[side].multiplyIf(uint64(e.axes[side]&1), w.images[q][0])
		images[side].multiplyIf(uint64(e.axes[side]>>1), w.images[q][1])
	}
	for side, q := range e.qubits {
		w.images[q][0].multiplyIf(uint64(e.axes[side]>>1), images[1-side])
		w.images[q][1].multiplyIf(uint64(e.axes[side]&1), images[1-side])
	}
	w.schedule.addGate(e.qubits)
	w.gateCount++
}

// runReady removes each unblocked rotation that acts on one qubit, and refills the window. It passes
// those rotations in order to emit, if that is not nil.
func (w *window) runReady(rotations []rotation, emit func(*row)) {
	kept, finished := 0, uint64(0)
	for i := range w.rows {
		r := &w.rows[i]
		if r.blockers &^= finished; r.blockers == 0 && r.isSingleQubit() {
			if finished |= 1 << r.slot; emit != nil {
				emit(r)
			}
			continue
		}
		if kept != i {
			w.rows[kept] = *r
		}
		kept++
	}
	w.rows, w.usedSlots = w.rows[:kept], w.usedSlots&^finished
	for ; len(w.rows) < w.size && w.loaded < len(rotations); w.loaded++ {
		added := row{maskPair: w.conjugateInput(toMaskPair(&rotations[w.loaded].pauli)), index: int32(w.loaded), slot: uint8(bits.TrailingZeros64(^w.usedSlots))}
		for i := range w.rows {
			r := &w.rows[i]
			added.blockers |= (r.blockers | 1<<(r.slot&63)) & -r.getParity(added.maskPair)
		}
		if w.rows = append(w.rows, added); added.blockers != 0 || !added.isSingleQubit() {
			w.usedSlots |= 1 << added.slot
			continue
		}
		if emit != nil {
			emit(&w.rows[len(w.rows)-1])
		}
		w.rows = w.rows[:len(w.rows)-1]
	}
}
