package synth

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// A template is an ansatz that disentangles a real state: the positions of its two-qubit
// gates, and the rotations between them that have a free angle.
//
// With only RY between the gates the state stays real, and each gate adds two angles. A
// state may instead be kept invariant under complex conjugation followed by Y on an even
// number of qubits. Such states have as many degrees of freedom as real ones, but those
// qubits, called quaternionic, may take any rotation. A gate between one of them and a
// real qubit adds three angles, so a third fewer gates reach every state. Every qubit
// starts and ends real.
type template struct {
	qubits int
	// complex drops the invariance: any rotation on any qubit, and twice the
	// equations. It is used for the smallest states, where it finds shorter circuits.
	complex bool
	// fractional makes each non-flipping block on a quaternionic qubit an RZZ, with a fourth angle.
	fractional    bool
	initialAngles [][3]float64 // the angles on each qubit before its first block
	blocks        []entanglingBlock
}

// An entanglingBlock is a two-qubit gate with the rotations that follow it.
type entanglingBlock struct {
	edge
	// flip makes each real qubit quaternionic, and each quaternionic qubit real. A block
	// between two quaternionic qubits must flip.
	flip   bool
	angles [5]float64 // the gate's, then RY and RZ on a, then on b
}

// An edge is a coupled pair of qubits, with a < b.
type edge struct{ a, b int }

func (e edge) mask() uint64 { return 1<<e.a | 1<<e.b }

func (t *template) clone() *template {
	c := *t
	c.initialAngles, c.blocks = slices.Clone(t.initialAngles), slices.Clone(t.blocks)
	return &c
}

// isValid reports whether the flips keep the invariance and leave every qubit real.
func (t *template) isValid() bool {
	var quaternionic uint64
	for _, l := range t.blocks {
		if l.flip {
			quaternionic ^= l.mask()
		} else if quaternionic&l.mask() == l.mask() {
			return false
		}
	}
	return quaternionic == 0
}

// depthScore returns the depth of t plus the mean final depth of its qubits, multiplied by
// the qubit count.
func (t *template) depthScore() (score int32) {
	var c qubitDepths
	for _, l := range t.blocks {
		c.addGate(l.a, l.b)
	}
	for _, depth := range c[:t.qubits] {
		score += depth
	}
	return score + int32(t.qubits)*c.maxDepth()
}

// canReachRanks reports whether t could prepare a state with the given Schmidt ranks along
// the line. A block at most doubles the rank across it, and a rank is at most twice an
// adjacent one.
func (t *template) canReachRanks(ranks []int) bool {
	var logs [maxFitted + 1]int // of the rank below each qubit
	for _, l := range slices.Backward(t.blocks) {
		for q := l.a + 1; q <= l.b; q++ {
			logs[q]++
		}
		for q := l.a + 1; q <= l.b; q++ {
			logs[q] = min(logs[q], logs[q-1]+1, logs[q+1]+1)
		}
	}
	for i, rank := range ranks {
		if rank > 1<<logs[i+1] {
			return false
		}
	}
	return true
}

func (t *template) randomizeAngles(rng *rand.Rand) {
	t.initialAngles = make([][3]float64, t.qubits)
	for q := range t.initialAngles {
		randomAngles(rng, t.initialAngles[q][:])
	}
	for i := range t.blocks {
		randomAngles(rng, t.blocks[i].angles[:])
		t.blocks[i].angles[0] = math.Pi/2 + t.blocks[i].angles[0]/8 // weakly entangling gates slow down a fit
	}
}

func randomAngles(rng *rand.Rand, angles []float64) {
	for i := range angles {
		angles[i] = (2*rng.Float64() - 1) * math.Pi
	}
}

func (t *template) buildSequence() sequence {
	var e expansion
	t.expandInto(&e)
	return e.gates
}

// appendTemplate appends the real template next to t, with its qubit q on layout[q].
func (t *template) appendTemplate(next *template, layout []int) {
	var e expansion
	t.expandInto(&e)
	for q, physicalQubit := range layout {
		// A qubit's initial RY merges into the last rotation on it. If that is an RZ,
		// a flip lies between them, which turns Z into −Y.
		k := len(e.slots)
		for _, g := range slices.Backward(e.gates) {
			k -= g.kind.Params()
			if g.a == physicalQubit && g.kind == circuit.RY {
				*e.slots[k] += next.initialAngles[q][1]
				break
			}
			if g.a == physicalQubit && g.kind == circuit.RZ {
				*e.slots[k] -= next.initialAngles[q][1]
				break
			}
		}
	}
	for _, l := range next.blocks {
		if l.edge = (edge{layout[l.a], layout[l.b]}); l.a > l.b {
			l.a, l.b, l.angles = l.b, l.a, [5]float64{l.angles[0], l.angles[3], l.angles[4], l.angles[1], l.angles[2]}
		}
		t.blocks = append(t.blocks, l)
	}
}

// expansion is a template as gates. Its k-th rotation takes its angle from slots[k].
type expansion struct {
	gates sequence
	slots []*float64
}

func (e *expansion) addRotation(kind circuit.Gate, a, b int, angle *float64) {
	e.gates, e.slots = append(e.gates, gate{kind, a, b, *angle}), append(e.slots, angle)
}

// expandInto writes the gates of t to e. It omits each rotation that commutes with the
// preceding block, since that would duplicate an earlier rotation.
func (t *template) expandInto(e *expansion) {
	e.gates, e.slots = e.gates[:0], e.slots[:0]
	var quaternionic uint64
	if t.complex {
		quaternionic = 1<<t.qubits - 1
	}
	for q := range t.initialAngles {
		if t.complex {
			e.addRotation(circuit.RZ, q, noQubit, &t.initialAngles[q][0])
		}
		e.addFreeRotations(q, t.complex, t.initialAngles[q][1:])
	}
	for i := range t.blocks {
		l := &t.blocks[i]
		ends, wasQuaternionic := [2]int{l.a, l.b}, [2]bool{quaternionic>>l.a&1 == 1, quaternionic>>l.b&1 == 1}
		if l.flip {
			e.addFlipGate(l, wasQuaternionic)
			quaternionic ^= l.mask()
			continue
		}
		e.addPreservingGate(l, wasQuaternionic, t.fractional)
		for k, q := range ends {
			e.addFreeRotations(q, wasQuaternionic[k], l.angles[1+2*k:])
		}
	}
}

func (e *expansion) addFreeRotations(q int, quaternionic bool, angles []float64) {
	e.addRotation(circuit.RY, q, noQubit, &angles[0])
	if quaternionic {
		e.addRotation(circuit.RZ, q, noQubit, &angles[1])
	}
}

// addPreservingGate adds a two-qubit gate that leaves each qubit real or quaternionic, as
// it was.
func (e *expansion) addPreservingGate(l *entanglingBlock, quaternionic [2]bool, fractional bool) {
	switch {
	case fractional && quaternionic != [2]bool{}:
		e.addRotation(circuit.RZZ, l.a, l.b, &l.angles[0])
	case quaternionic[0] == quaternionic[1]:
		e.gates.cz(l.a, l.b)
	case quaternionic[0]:
		e.gates.cz(l.a, l.b)
		e.gates.addGate(circuit.S, l.b)
	default:
		e.gates.cz(l.a, l.b)
		e.gates.addGate(circuit.S, l.a)
	}
}

// addFlipGate adds a CZ that acts on each real qubit in the eigenbasis of Y.
func (e *expansion) addFlipGate(l *entanglingBlock, quaternionic [2]bool) {
	ends := [2]int{l.a, l.b}
	for k, q := range ends {
		if !quaternionic[k] {
			e.gates.addGate(circuit.SX, q)
		}
	}
	e.gates.cz(l.a, l.b)
	for k, q := range ends {
		if quaternionic[k] {
			e.gates.addGate(circuit.SX, q)
		} else {
			e.addFreeRotations(q, true, l.angles[1+2*k:])
		}
	}
}

// randomMutation returns a valid template with blockCount blocks on edges that differs
// little from t.
func (t *template) randomMutation(rng *rand.Rand, edges []edge, blockCount int) *template {
	for {
		n := t.clone()
		if len(n.blocks) == blockCount && blockCount > 0 && !t.complex && rng.IntN(4) == 0 {
			n.toggleFlip(rng, n.blocks[rng.IntN(blockCount)].edge)
		} else {
			for range 1 + rng.IntN(4)/3 {
				n.replaceBlock(rng, edges, blockCount)
			}
		}
		if n.balanceFlips(rng); n.isValid() {
			return n
		}
	}
}

// replaceBlock removes a random block, and inserts random ones until there are blockCount.
func (t *template) replaceBlock(rng *rand.Rand, edges []edge, blockCount int) {
	if len(t.blocks) > 0 {
		i := rng.IntN(len(t.blocks))
		t.blocks = slices.Delete(t.blocks, i, i+1)
	}
	for len(t.blocks) < blockCount {
		l := entanglingBlock{edge: edges[rng.IntN(len(edges))], flip: !t.complex && rng.IntN(4) == 0}
		randomAngles(rng, l.angles[:])
		t.blocks = slices.Insert(t.blocks, rng.IntN(len(t.blocks)+1), l)
	}
}

func (t *template) balanceFlips(rng *rand.Rand) {
	for _, l := range t.blocks {
		odd := false
		for _, other := range t.blocks {
			odd = odd != (other.flip && other.edge == l.edge)
		}
		if odd {
			t.toggleFlip(rng, l.edge)
		}
	}
}

func (t *template) toggleFlip(rng *rand.Rand, e edge) {
	for {
		if l := &t.blocks[rng.IntN(len(t.blocks))]; l.edge == e {
			l.flip = !l.flip
			return
		}
	}
}
