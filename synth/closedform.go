package synth

import (
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
)

// prepareExactly returns the shorter of the preparations that need no fit, with qubit i of
// v on layout[i]. With closedOnly it uses the closed form, unless v has no edges.
func (r *region) prepareExactly(v *vector, layout []int, closedOnly bool) preparation {
	if v.state != nil {
		return preparation{r.prepareMultiplexed(v.state, v.isComplex, layout), ClosedForm}
	}
	if !v.quadratic || closedOnly && len(v.edges) > 0 {
		return preparation{r.prepareClosedForm(v.signs, layout), ClosedForm}
	}
	p := preparation{r.prepareGraphState(v, layout), GraphState}
	if p.countTwoQubitGates() > v.length/2 {
		if closed := r.prepareClosedForm(v.signs, layout); closed.countTwoQubitGates() < p.countTwoQubitGates() {
			return preparation{closed, ClosedForm}
		}
	}
	return p
}

// prepareGraphState prepares v, whose hypergraph has only Z and CZ gates.
func (r *region) prepareGraphState(v *vector, layout []int) sequence {
	s := r.prepareUniform(v.length, layout, noQubit)
	var busy uint64 // the qubits of the current layer
	for left := slices.Clone(v.edges); len(left) > 0; busy = 0 {
		left = slices.DeleteFunc(left, func(e hsgs.Edge) bool {
			if busy&uint64(e) != 0 {
				return false
			}
			a, b := bits.TrailingZeros64(uint64(e)), bits.Len64(uint64(e))-1
			if a == b {
				s.addGate(circuit.Z, layout[a])
			} else {
				busy |= uint64(e)
				r.addLongRangeCZ(&s, layout[a], layout[b], setOf(layout...))
			}
			return true
		})
	}
	return s
}

// prepareClosedForm puts all qubits except one in superposition, and applies a multiplexed
// RY (a uniformly controlled rotation) that gives the last qubit its two signs.
func (r *region) prepareClosedForm(v hsgs.Vector, layout []int) sequence {
	target, allowed := 0, setOf(layout...)
	if v.Len() == 1<<len(layout) { // otherwise only the lowest qubit's entries come in pairs
		for q := range layout {
			if r.buildBFSTree(layout[q], allowed).estimateMultiplexerCost(len(layout)) < r.buildBFSTree(layout[target], allowed).estimateMultiplexerCost(len(layout)) {
				target = q
			}
		}
	}
	t := r.buildBFSTree(layout[target], allowed)
	var index [regionSize]int // the bit of the vector's index that each physical qubit holds
	for q, physicalQubit := range layout {
		index[physicalQubit] = 1 << q
	}
	s := r.prepareUniform(v.Len(), layout, target)
	s.addMultiplexer(t, index, func(j int) (zero, one float64) {
		if j >= v.Len() {
			return 1, 1 // a basis state with amplitude 0
		}
		if k := j | 1<<target; k < v.Len() {
			return float64(v.At(j)), float64(v.At(k))
		}
		return float64(v.At(j)), 0
	})
	return s
}

// estimateMultiplexerCost is proportional to the gate count of a multiplexer on the first
// n qubits of the tree. Each control acts half as often as the previous one.
func (t *tree) estimateMultiplexerCost(n int) (gates float64) {
	for k, q := range t.order[1:n] {
		gates += math.Ldexp(float64(2*len(t.pathToRoot(q))-1), -k)
	}
	return gates
}

// addMultiplexer maps the root of t from |0⟩ to targetState(j) for each basis state j of
// the other qubits, where j is the sum of index[q] over the qubits q that are 1.
func (s *sequence) addMultiplexer(t *tree, index [regionSize]int, targetState func(j int) (zero, one float64)) {
	s.addMultiplexedRY(t, index, func(j int, endsWithZ bool) float64 {
		zero, one := targetState(j)
		if endsWithZ {
			one = -one
		}
		return 2 * math.Atan2(one, zero)
	})
}

// addMultiplexedRY rotates the root of t by getAngle(j) for each basis state j of the other
// qubits. It then leaves a Z applied where the path from the last qubit of t has odd parity,
// which endsWithZ reports.
//
// A Z on the root negates the rotations after it. Iterating over the parities of the other
// qubits in Gray code order therefore sums the Walsh series of the angle.
func (s *sequence) addMultiplexedRY(t *tree, index [regionSize]int, getAngle func(j int, endsWithZ bool) float64) {
	root, controls := t.order[0], t.order[1:]
	// The root depends on each control only through the parity of its path to the root.
	// Toggling a control and its children toggles only that parity.
	paths, changes := make([][]int, len(controls)), index
	for k, q := range controls {
		paths[k] = t.pathToRoot(q)
		changes[t.parent[q]] |= index[q]
	}
	angles := make([]float64, 1<<len(controls))
	for i, j := 0, 0; i < len(angles); i++ {
		if i > 0 {
			j ^= changes[controls[bits.TrailingZeros(uint(i))]]
		}
		angles[grayCode(i)] = getAngle(j, 2*grayCode(i) >= len(angles) && len(controls) > 0) / math.Pi
	}
	transformWalshHadamard(angles)
	*s = slices.Grow(*s, 3*len(angles))
	applied := 0
	for i := range angles {
		angle := angles[grayCode(i)] * math.Pi / float64(len(angles))
		if angle == 0 && i < len(angles)-1 {
			continue
		}
		for k := range qubitsIn(uint64(applied ^ grayCode(i))) {
			s.addParityZ(paths[k], root)
		}
		applied = grayCode(i)
		s.ry(angle, root)
	}
}

func grayCode(i int) int { return i ^ i>>1 }

func transformWalshHadamard(x []float64) {
	for bit := 1; bit < len(x); bit <<= 1 {
		for i := bit; i < len(x); i = (i + 1) | bit {
			x[i^bit], x[i] = x[i^bit]+x[i], x[i^bit]-x[i]
		}
	}
}

// addParityZ applies Z to target if the qubits on path, which ends next to it, have odd
// parity.
func (s *sequence) addParityZ(path []int, target int) {
	last := len(path) - 1
	for i := range last {
		s.cx(path[i], path[i+1])
	}
	s.cz(path[last], target)
	for i := last; i > 0; i-- {
		s.cx(path[i-1], path[i])
	}
}

// addLongRangeCZ applies CZ to a and b through the qubits in allowed, and restores those
// qubits.
func (r *region) addLongRangeCZ(s *sequence, a, b int, allowed uint64) {
	path := r.buildBFSTree(b, allowed).pathToRoot(a)
	s.addParityZ(path, b)
	if len(path) > 1 {
		s.addParityZ(path[1:], b)
	}
}

// prepareUniform prepares the uniform superposition of the first n basis states, omitting
// the Hadamard on qubit skip. skip must be 0 or noQubit unless n is a power of two.
//
// Those states form one aligned group for each set bit of n. The qubits at the set bits
// select the group, and each lower qubit is then put in superposition in the groups that
// span it.
func (r *region) prepareUniform(n int, layout []int, skip int) (s sequence) {
	rotateQubit := func(angle float64, q, control int) {
		if control == noQubit {
			s.ry(angle, layout[q])
			return
		}
		s.ry(-angle/2, layout[q])
		r.addLongRangeCZ(&s, layout[control], layout[q], setOf(layout...))
		s.ry(angle/2, layout[q])
	}
	for left, control := n, noQubit; left&(left-1) != 0; {
		q := bits.Len(uint(left)) - 1
		rotateQubit(2*math.Acos(math.Sqrt(float64(int(1)<<q)/float64(left))), q, control)
		left, control = left-1<<q, q
	}
	for q := range bits.Len(uint(n)) - 1 {
		switch above := q + 1 + bits.TrailingZeros(uint(n>>(q+1))); {
		case q == skip:
		case above == bits.TrailingZeros(uint(n)):
			rotateQubit(math.Pi/2, q, noQubit)
		default:
			s.addGate(circuit.X, layout[above])
			rotateQubit(math.Pi/2, q, above)
			s.addGate(circuit.X, layout[above])
		}
	}
	return s
}
