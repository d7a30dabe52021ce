package transpile

import "github.com/qneuron/qneuron/transpile/internal/kak"

// segment is an interval of one wire in which every gate is diagonal, so that they all commute there.
type segment struct {
	opener   int32 // the one-qubit gate that starts it, or none
	previous int32 // the segment before that gate
	gates    int32
	symbolic int32 // 1 + the index of its symbolic RZ, or 0
	isZero   bool  // the wire holds |0⟩
}

type commuter struct {
	*program
	pending  []kak.SU2 // by wire: the one-qubit gates not yet emitted
	current  []int32   // by wire: its segment
	segments []segment
	shared   map[[2]int32]int32 // the phase gate that two segments share
}

// cancelCommuting fuses one-qubit gates, commutes diagonal and X gates forward through phase gates,
// and merges the phase gates that become adjacent. Every controlled gate is a phase gate between
// one-qubit gates, so this finds commutation in any basis. A cancellation exposes the preceding
// gates, so a circuit followed by its inverse vanishes in one traversal.
func cancelCommuting(p *program) {
	c := commuter{program: p, pending: newFilledSlice(p.wireCount, kak.I), current: make([]int32, p.wireCount), shared: map[[2]int32]int32{}}
	c.segments = append(make([]segment, 0, p.wireCount+len(p.gates)/2), segment{opener: none})
	for w := range wire(p.wireCount) {
		c.beginSegment(w, segment{opener: none, isZero: !p.AnyInput})
	}
	var depth nesting
	old := p.beginRewrite()
	for i := 0; i < len(old) && p.err == nil; i++ {
		g := &old[i]
		switch depth.trackGate(g); g.opcode {
		case opUnitary1Q:
			c.pending[g.pair[0]] = c.pending[g.pair[0]].Then(g.getSU2())
		case opMCPhase:
			c.addPhase(g.getAngle(), g.pair)
		case opSymbolicZZ:
			c.addSymbolicZZ(p.exprs[g.ref], g.pair)
		case opSymbolicRZ:
			c.addSymbolicRZ(p.exprs[g.ref], g.pair[0])
		default:
			for _, w := range p.getWires(g) {
				c.flushPending(w)
				c.beginSegment(w, segment{opener: none, isZero: g.opcode == opReset && !depth.isConditional()})
			}
			p.appendGate(g)
		}
	}
	for w := range wire(p.wireCount) {
		c.flushPending(w)
	}
	p.removeDeleted()
}

func (c *commuter) beginSegment(w wire, s segment) {
	c.current[w] = int32(len(c.segments))
	c.segments = append(c.segments, s)
}

func (c *commuter) flushPending(w wire) {
	c.emit1Q(w, c.pending[w].Normalized())
	c.pending[w] = kak.I
}

func (c *commuter) addPhase(angle float64, pair [2]wire) {
	for _, w := range pair {
		if c.segments[c.current[w]].isZero && c.pending[w].Diagonal(c.tolerance) {
			return
		}
	}
	flipped := [2]bool{c.flushNonCommuting(pair[0]), c.flushNonCommuting(pair[1])}
	// Commuting the gate through an X on one wire negates its angle and adds a phase on the other wire.
	for i, w := range pair {
		if flipped[1-i] {
			c.pending[w] = kak.RZ(negateIf(angle, flipped[i])).Then(c.pending[w])
		}
	}
	if flipped[0] != flipped[1] {
		c.addGlobalPhase(angle / 2)
		angle = -angle
	}

	a, b := c.current[pair[0]], c.current[pair[1]]
	key := [2]int32{min(a, b), max(a, b)}
	if c.segments[a].gates > 0 && c.segments[b].gates > 0 {
		if earlier, ok := c.shared[key]; ok {
			c.mergePhase(&c.gates[earlier], angle, key)
			return
		}
	}
	at := len(c.gates)
	if c.emitPhase(angle, pair[:]...); len(c.gates) > at {
		c.shared[key] = int32(at)
		c.segments[a].gates++
		c.segments[b].gates++
	}
}

func negateIf(angle float64, negative bool) float64 {
	if negative {
		return -angle
	}
	return angle
}

// flushNonCommuting emits the pending gate of w unless a phase gate commutes through it, and reports
// whether an X remains pending.
func (c *commuter) flushNonCommuting(w wire) (flipped bool) {
	u := &c.pending[w]
	switch {
	case u.Diagonal(c.tolerance):
		u.B = 0
		return false
	case u.Antidiagonal(c.tolerance) && !c.segments[c.current[w]].isZero:
		u.A = 0
		return true
	}
	c.flushPending(w)
	c.beginSegment(w, segment{opener: int32(len(c.gates) - 1), previous: c.current[w]})
	return false
}

func (c *commuter) mergePhase(earlier *gate, angle float64, key [2]int32) {
	if earlier.values[0] = c.reduceAngle(earlier.getAngle() + angle); earlier.getAngle() != 0 {
		return
	}
	earlier.opcode = opDeleted
	delete(c.shared, key)
	for _, w := range earlier.pair {
		s := &c.segments[c.current[w]]
		if s.gates--; s.gates == 0 && s.opener != none {
			opener := &c.gates[s.opener]
			c.pending[w], c.current[w], opener.opcode = opener.getSU2().Then(c.pending[w]), s.previous, opDeleted
		}
	}
}
