package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
	"github.com/qneuron/qneuron/transpile/internal/layout"
)

// A parity network on a line brings every pair of n wires together with n² − 1 CX gates at depth 4n,
// where a swap network needs 3n²/2. It suits Fourier transforms and dense layers of phase gates.
//
// Each vertex holds the parity of up to two wires. In one round, each wire in turn is the carrier,
// and crosses the wires that remain. Two CX gates per crossing leave the parity of the carrier and
// the crossed wire on a vertex, where one RZ applies their phase gate. Until it starts to cross, the
// next carrier occurs in one parity only, so an RX on that vertex acts on it alone.

// phaseSegment is an interval of one wire that has only phase gates, which all commute.
type phaseSegment struct {
	wire           wire
	phaseGates     []int32 // indices into parityNetwork.source
	remainingCount int     // of phaseGates
	rz             float64 // the one-qubit phase not yet applied
	closer, next   int32   // the gate and the segment after it, or none
}

// parityNetwork emits a lowered program as rounds of crossings on a line.
type parityNetwork struct {
	*program
	source   []gate
	segments []phaseSegment
	// segmentsOf gives the two segments of each phase gate, or none once it is applied.
	segmentsOf     [][2]int32
	remainingCount int
	current        []int32 // by wire: its segment
	readyGate      []int32 // by wire: its phase gate with the carrier, or none
	// A vertex has the index of the wire that starts on it.
	vertexOf, wireAt []wire
	cxCount          int
}

// buildParityNetwork returns p routed as a parity network of at most maxGates gates, and the physical
// qubit of each wire. It returns nil if there is none.
func (p *program) buildParityNetwork(maxGates int) (routed *program, qubits []wire) {
	var coupled []wire
	for w, v := range p.buildInteractionGraph() {
		if len(v.Arcs) > 0 {
			coupled = append(coupled, wire(w))
		}
	}
	if p.Layout != nil || p.DisableDiagonalSynthesis || len(coupled)*len(coupled) > 2*maxGates || !p.hasOnlyPhaseEntanglers() {
		return nil, nil
	}
	order, split, carrierCount := newParityNetwork(p).planFirstRound(coupled)
	// The line holds the wires after the split in reverse, and then those before it.
	line := slices.Concat(order[split:], order[:split])
	slices.Reverse(line[:len(line)-split])
	n := newParityNetwork(p)
	n.emitRound(line[len(line)-split:], 0)
	if split < len(line) {
		n.emitRound(reverseClone(line[:len(line)-split+carrierCount]), carrierCount)
	}
	for previousCount := math.MaxInt; n.remainingCount > 0; {
		if n.cxCount+len(line)*len(line) > maxGates || n.remainingCount == previousCount || n.err != nil {
			return nil, nil
		}
		n.emitClosers(false)
		// A round that starts where the previous one ended overlaps with it.
		if first, last := n.wireAt[line[0]], n.wireAt[line[len(line)-1]]; n.countReadyGates(last) >= n.countReadyGates(first) {
			slices.Reverse(line)
		}
		previousCount = n.remainingCount
		n.emitRound(line, 0)
	}
	path := layout.FindLongPath(p.coupling, len(line))
	if n.emitClosers(true); path == nil || n.cxCount > maxGates || n.err != nil {
		return nil, nil
	}
	qubits = newFilledSlice(p.wireCount, wire(none))
	for i, vertex := range line {
		qubits[vertex] = path[i]
	}
	mapWires(n.end, n.vertexOf)
	return n.program, qubits
}

func reverseClone[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// hasOnlyPhaseEntanglers reports whether every entangler is a phase gate, and the only order among
// the gates is that on their wires: there is no condition or classical operation, and no bit is measured twice.
func (p *program) hasOnlyPhaseEntanglers() bool {
	isMeasured := make([]bool, p.source.Clbits())
	for i := range p.gates {
		switch g := &p.gates[i]; {
		case g.width == 0, g.opcode == opCanonical2Q, g.opcode.isControlFlow(), g.opcode == opBarrier && g.ref != 0, g.opcode == opMeasure && isMeasured[g.ref]:
			return false
		case g.opcode == opMeasure:
			isMeasured[g.ref] = true
		}
	}
	return true
}

// newParityNetwork divides the wires of p into segments. Every Z rotation moves into a segment, so
// that a one-qubit gate between two of them is an RX.
func newParityNetwork(p *program) *parityNetwork {
	n := &parityNetwork{
		program: p.cloneWithoutGates(), source: p.gates, segmentsOf: make([][2]int32, len(p.gates)), current: newIdentityMap(p.wireCount),
		readyGate: make([]int32, p.wireCount), vertexOf: newIdentityMap(p.wireCount), wireAt: newIdentityMap(p.wireCount),
	}
	for w := range wire(p.wireCount) {
		n.segments = append(n.segments, phaseSegment{wire: w, closer: none})
	}
	latest := newIdentityMap(p.wireCount)
	for i := range p.gates {
		g := &p.gates[i]
		if g.isPhaseEntangler() {
			n.remainingCount++
		}
		if g.opcode == opMCPhase {
			n.addGlobalPhase(g.getAngle() / 4)
		}
		for k, w := range p.getWires(g) {
			s := &n.segments[latest[w]]
			if g.opcode == opMCPhase {
				s.rz += g.getAngle() / 2
			}
			if g.isPhaseEntangler() {
				s.phaseGates, s.remainingCount = append(s.phaseGates, int32(i)), s.remainingCount+1
				n.segmentsOf[i][k] = latest[w]
				continue
			}
			next := phaseSegment{wire: w, closer: none}
			if g.opcode == opUnitary1Q {
				before, _, after := g.getSU2().Euler()
				s.rz, next.rz = s.rz+before-math.Pi/2, after+math.Pi/2
			}
			latest[w] = int32(len(n.segments))
			s.closer, s.next = int32(i), latest[w]
			n.segments = append(n.segments, next)
		}
	}
	n.emitClosers(false)
	return n
}

// planFirstRound orders the carriers greedily, and consumes n. If the gates form a band, as in a wide
// Fourier transform, two rounds need fewer crossings: one on order[:split], and one in which its last
// carrierCount wires cross the others.
func (n *parityNetwork) planFirstRound(coupled []wire) (order []wire, split, carrierCount int) {
	order = slices.Clone(coupled)
	crossed := make([][]wire, n.wireCount) // by carrier: the wires with which it has a gate
	for i := range order {
		best, most := i, 0
		for j := i; j < len(order); j++ {
			if count := n.countReadyGates(order[j]); count > most {
				best, most = j, count
			}
		}
		order[i], order[best] = order[best], order[i]
		n.beginCarrier(order[i], true)
		for _, w := range order[i+1:] {
			if n.takePhase(w) != nil {
				crossed[order[i]] = append(crossed[order[i]], w)
			}
		}
	}
	index := make([]int, n.wireCount)
	for i, w := range order {
		index[w] = i
	}
	split, leastCost, first := len(order), len(order)*len(order), 0
	for size := 1; size < len(order); size++ {
		for first < size && !slices.ContainsFunc(crossed[order[first]], func(w wire) bool { return index[w] >= size }) {
			first++
		}
		// The second round adds depth, so it must save more than its own two ladders of CX gates.
		rest, carriers := len(order)-size, size-first
		if cost := size*size + rest*rest + 2*carriers*rest + 4*len(order); cost < leastCost {
			split, carrierCount, leastCost = size, carriers, cost
		}
	}
	return order, split, carrierCount
}

// findCarrierSegment returns the segment of w after the RX that it may apply as it becomes the carrier.
func (n *parityNetwork) findCarrierSegment(w wire) int32 {
	if s := &n.segments[n.current[w]]; s.remainingCount == 0 && s.closer != none && n.source[s.closer].opcode == opUnitary1Q {
		return s.next
	}
	return n.current[w]
}

// findReadyPartner returns the other wire of a phase gate of segment, or none if the gate is applied
// or that wire has not reached it.
func (n *parityNetwork) findReadyPartner(segment, phaseGate int32) wire {
	pair := n.segmentsOf[phaseGate]
	if other := pair[0] + pair[1] - segment; pair[0] != none && n.current[n.segments[other].wire] == other {
		return n.segments[other].wire
	}
	return none
}

// countReadyGates returns the number of phase gates that w could apply as the next carrier.
func (n *parityNetwork) countReadyGates(w wire) (count int) {
	segment := n.findCarrierSegment(w)
	for _, i := range n.segments[segment].phaseGates {
		if n.findReadyPartner(segment, i) != none {
			count++
		}
	}
	return count
}

// beginCarrier fills n.readyGate for w. If mayRotate is true, w may first advance to its next segment.
func (n *parityNetwork) beginCarrier(w wire, mayRotate bool) {
	if mayRotate && n.findCarrierSegment(w) != n.current[w] {
		n.emitRX(w)
	}
	for other := range n.readyGate {
		n.readyGate[other] = none
	}
	for _, i := range n.segments[n.current[w]].phaseGates {
		if other := n.findReadyPartner(n.current[w], i); other != none {
			n.readyGate[other] = i
		}
	}
}

func (n *parityNetwork) emitRX(w wire) {
	s := &n.segments[n.current[w]]
	_, angle, _ := n.source[s.closer].getSU2().Euler()
	n.emit1Q(n.vertexOf[w], kak.RX(angle))
	n.current[w] = s.next
}

// takePhase marks the ready phase gate of the carrier and w as applied, and returns it or nil.
func (n *parityNetwork) takePhase(w wire) *gate {
	i := n.readyGate[w]
	if i == none {
		return nil
	}
	for _, segment := range n.segmentsOf[i] {
		n.segments[segment].remainingCount--
	}
	n.segmentsOf[i], n.remainingCount = [2]int32{none, none}, n.remainingCount-1
	return &n.source[i]
}

// emitRound emits one round on a path of vertices. The wires on the first outsideCount vertices cross
// the others, but not each other.
func (n *parityNetwork) emitRound(path []wire, outsideCount int) {
	for i := 1; i < outsideCount; i++ {
		n.emitCX(path[i], path[i-1])
	}
	for carrier := range path {
		first, last := max(outsideCount-1-carrier, 0), len(path)-1-carrier
		n.beginCarrier(n.wireAt[path[first]], carrier >= outsideCount)
		for i := first; i < last; i++ {
			a, b := path[i], path[i+1]
			n.emitCX(b, a)
			if g := n.takePhase(n.wireAt[b]); g != nil && g.opcode == opSymbolicZZ {
				n.emitGate(gate{opcode: opSymbolicRZ, ref: g.ref}, a)
			} else if g != nil {
				n.emit1Q(a, kak.RZ(-g.getAngle()/2))
			}
			n.emitCX(a, b)
			n.wireAt[a], n.wireAt[b] = n.wireAt[b], n.wireAt[a]
			n.vertexOf[n.wireAt[a]], n.vertexOf[n.wireAt[b]] = a, b
		}
		n.cxCount += 2 * (last - first)
	}
	// Each vertex now holds the parity of its wire and the next one.
	for i := len(path) - 1; i > 0; i-- {
		n.emitCX(path[i], path[i-1])
	}
	n.cxCount += max(outsideCount-1, 0) + len(path) - 1
	n.emitClosers(false)
}

// emitClosers applies, between rounds, every gate that no phase gate precedes. Measurements wait until
// isFinal is true, so that no round crosses a measured qubit.
func (n *parityNetwork) emitClosers(isFinal bool) {
	for isChanged := true; isChanged; {
		isChanged = false
		for w := range wire(n.wireCount) {
			for n.emitCloser(w, isFinal) {
				isChanged = true
			}
		}
	}
}

// emitCloser emits the gate after the current segment of w if it is ready, and reports whether it was.
func (n *parityNetwork) emitCloser(w wire, isFinal bool) bool {
	s := &n.segments[n.current[w]]
	n.emit1Q(n.vertexOf[w], kak.RZ(s.rz))
	if s.rz = 0; s.remainingCount > 0 || s.closer == none {
		return false
	}
	g := n.source[s.closer]
	if g.opcode == opUnitary1Q {
		n.emitRX(w)
		return true
	}
	isBlocked := func(other wire) bool {
		t := &n.segments[n.current[other]]
		return t.closer != s.closer || t.remainingCount > 0 || t.rz != 0
	}
	wires := slices.Clone(n.getWires(&g))
	if g.opcode == opMeasure && !isFinal || slices.ContainsFunc(wires, isBlocked) {
		return false
	}
	for _, other := range wires {
		n.current[other] = n.segments[n.current[other]].next
	}
	mapWires(wires, n.vertexOf)
	n.emitGate(g, wires...)
	return true
}
