package synth

import (
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// A ladder computes an AND of any size with one or two clean ancillas on any graph, by
// using inputs as conditionally clean ancillas.
//
// If the AND of two inputs is 1, their values are known, and if it is 0, the other inputs
// are irrelevant. Those two can therefore serve as clean ancillas for the AND of all other
// inputs. On a line this takes 5 gates per input.
//
// Logical qubits are swapped as needed, and are identified by their initial physical
// qubit.
type ladder struct {
	*region
	*sequence
	physical, logical [regionSize]int // the current layout and its inverse
}

// andByLadder writes the AND of the inputs, and returns the qubit that holds it.
func (r *region) andByLadder(s *sequence, inputs, clean uint64) int {
	l := ladder{region: r, sequence: s}
	for q := range l.physical {
		l.physical[q], l.logical[q] = q, q
	}
	// Start from an end of the inputs, and from the side with more clean ancillas.
	freeNeighborScore := func(q int) int {
		near := r.neighbors[q] & clean
		return bits.OnesCount64(near|r.neighborsOf(near)&clean) - 2*bits.OnesCount64(r.neighbors[q]&inputs)
	}
	end := slices.MaxFunc(slices.Collect(qubitsIn(inputs)), func(a, b int) int { return freeNeighborScore(a) - freeNeighborScore(b) })
	inner := l.findNearest(end, clean)
	if clean &^= 1 << inner; clean == 0 && bits.OnesCount64(inputs) > 2 {
		return l.physical[l.emitOneAncillaLadder(inner, inputs)]
	}
	return l.physical[l.emitLadder(inner, l.findNearest(inner, clean), inputs)]
}

// emitLadder emits the AND of inputs with the clean ancillas inner and outer, and returns
// the logical qubit that holds it. It uses outer only for more than two inputs.
func (l *ladder) emitLadder(inner, outer int, inputs uint64) int {
	a := l.findNearest(inner, inputs)
	if inputs &^= 1 << a; inputs == 0 {
		return a
	}
	b := l.findNearest(a, inputs)
	l.emitAND(inner, a, b)
	if inputs &^= 1 << b; inputs == 0 {
		return inner
	}
	l.emitAND(outer, inner, l.emitLadder(b, a, inputs))
	return outer
}

// emitOneAncillaLadder is emitLadder with one clean ancilla. It rotates the ancilla about
// Z if two of the inputs are 1, between two reflections controlled by the AND of the other
// inputs. The reflections are correct if those two inputs are 1, and otherwise cancel.
func (l *ladder) emitOneAncillaLadder(clean int, inputs uint64) int {
	a := l.findNearest(clean, inputs)
	b := l.findNearest(a, inputs&^(1<<a))

	computed := *l
	computed.sequence = new(sequence)
	computed.addGate(circuit.X, l.physical[a])
	computed.addGate(circuit.X, l.physical[b])
	others := computed.emitLadder(b, a, inputs&^setOf(a, b))
	computed.routeNextTo(others, clean)
	reflected := slices.Clone(*computed.sequence)
	reflected.addControlledReflection(computed.physical[others], computed.physical[clean], axisXZ)

	*l.sequence = slices.Concat(*l.sequence, reflected, computed.inverse())
	for range 2 {
		for k, about := range []axis{axisX, axisXY} {
			l.conjugateByAxis(about, l.physical[clean], func() { l.addLongRangeCZ(l.sequence, l.physical[[]int{a, b}[k]], l.physical[clean], l.allQubits()) })
		}
	}
	*l.sequence = append(*l.sequence, reflected...)
	l.physical, l.logical = computed.physical, computed.logical
	return clean
}

// emitAND computes a AND b into the logical qubit clean. If the result is 1, it leaves a
// and b at 0.
func (l *ladder) emitAND(clean, a, b int) {
	l.routeNextTo(a, clean)
	l.routeNextTo(b, clean, a)
	clean, a, b = l.physical[clean], l.physical[a], l.physical[b]
	if l.neighbors[clean]>>b&1 == 1 {
		l.andToAncilla(clean, a, b)
		l.addGate(circuit.X, a)
		l.addGate(circuit.X, b)
		return
	}
	l.addGate(circuit.X, b)
	l.andInPlace(a, clean, b)
	l.cx(a, clean)
}

// routeNextTo swaps the logical qubit value along a shortest path until it is adjacent to
// one of others.
func (l *ladder) routeNextTo(value int, others ...int) {
	t := l.buildBFSTree(l.physical[value], l.allQubits())
	path := t.pathToRoot(l.physical[l.findNearest(value, setOf(others...))])
	for _, to := range slices.Backward(path[1:]) {
		from, displaced := l.physical[value], l.logical[to]
		l.cx(from, to)
		l.cx(to, from)
		l.cx(from, to)
		l.physical[value], l.logical[to], l.physical[displaced], l.logical[from] = to, value, from, displaced
	}
}

// findNearest returns the logical qubit in set that is closest to value, or noQubit if set
// is empty.
func (l *ladder) findNearest(value int, set uint64) int {
	for _, q := range l.buildBFSTree(l.physical[value], l.allQubits()).order {
		if set>>l.logical[q]&1 == 1 {
			return l.logical[q]
		}
	}
	return noQubit
}
