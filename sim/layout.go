package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// layout assigns a subsystem and a slot (a qubit index in its state vector) to each wire that may
// become entangled. Slots are in wire order unless the simulation reuses slots.
type layout struct {
	locations []slotLocation // by wire; undefined for a wire that is never entangled
	sizes     []int          // qubit count by subsystem
}

type slotLocation struct{ subsystem, slot int32 }

// Up to maxUnanalyzedWires, one state vector for all wires is cheaper than entanglement analysis.
const maxUnanalyzedWires = 12

// reusesSlots reports whether a wire may take the slot of a measured or reset wire.
func (s *simulation) reusesSlots() bool { return s.canBranch && s.State == nil }

func (s *simulation) computeLayout() (layout, error) {
	l := layout{locations: make([]slotLocation, s.wireCount)}
	if s.wireCount-1 <= maxUnanalyzedWires {
		l.sizes = []int{0}
		for w := int32(1); int(w) < s.wireCount; w++ {
			if s.finalMCX < 0 || w != s.readouts[0].wire {
				l.locations[w].slot = int32(l.sizes[0])
				l.sizes[0]++
			}
		}
		return l, nil
	}
	sets, intervals, err := s.analyzeEntanglement()
	if err != nil {
		return l, err
	}
	intervals = slices.DeleteFunc(intervals, func(interval liveInterval) bool { return interval.until == 0 })
	if s.reusesSlots() {
		slices.SortStableFunc(intervals, func(a, b liveInterval) int { return cmp.Compare(a.from, b.from) })
	}
	subsystemOf := map[int32]int{}
	var busyUntil [][]int // by subsystem and slot
	for _, interval := range intervals {
		g, known := subsystemOf[sets.find(interval.wire)]
		if !known {
			g = len(busyUntil)
			subsystemOf[sets.find(interval.wire)], busyUntil = g, append(busyUntil, nil)
		}
		slots := busyUntil[g]
		// A subsystem with more than statevector.MaxQubits slots is rejected later, so search no
		// further.
		slot := slices.IndexFunc(slots[:min(len(slots), statevector.MaxQubits)], func(until int) bool { return until < interval.from })
		if slot < 0 {
			slot, busyUntil[g] = len(slots), append(slots, 0)
		}
		l.locations[interval.wire], busyUntil[g][slot] = slotLocation{int32(g), int32(slot)}, interval.until
	}
	for _, slots := range busyUntil {
		l.sizes = append(l.sizes, len(slots))
	}
	return l, nil
}

func (l *layout) countAmplitudes() (sum float64) {
	for _, size := range l.sizes {
		sum += math.Ldexp(1, size)
	}
	return sum
}

// latticeValue is what entanglement analysis knows about a wire in every branch.
type latticeValue uint8

const (
	exactState     latticeValue = iota // the analysis holds the wire's state
	classicalState                     // some basis state
	unknownState
)

// entanglementAnalysis finds the wires that become entangled by abstract interpretation: it runs the
// circuit on a factoredState without state vectors, and is conservative where branches differ.
type entanglementAnalysis struct {
	factoredState
	lattice []latticeValue
}

// liveInterval is the range of steps in which a wire may be entangled, or 0 to 0 if it never is.
type liveInterval struct {
	wire        int32
	from, until int
}

const endOfCircuit = math.MaxInt

// analyzeEntanglement returns the sets of wires that gates entangle, and each wire's live interval.
func (s *simulation) analyzeEntanglement() (*disjointSets, []liveInterval, error) {
	intervals := make([]liveInterval, s.wireCount)
	a := entanglementAnalysis{lattice: make([]latticeValue, s.wireCount)}
	a.init(s, &layout{locations: make([]slotLocation, s.wireCount), sizes: []int{0}})
	sets, fullSize := newDisjointSets(s.wireCount), int32(s.wireCount-1)
	if s.finalMCX >= 0 {
		fullSize--
	}
	for i, step := range s.steps {
		if err := s.pollContext(i); err != nil {
			return nil, nil, err
		}
		if !step.live || i == s.finalMCX {
			continue
		}
		op := s.circuit.At(i)
		if s.reusesSlots() && alwaysCollapses(&op, step.conditional) {
			if interval := &intervals[s.wireOf[op.Targets[0]]]; interval.until == endOfCircuit {
				interval.until = i
			}
		}
		if a.visitOp(&op, step.conditional); len(a.operands) < 2 {
			continue
		}
		for _, w := range a.operands {
			if intervals[w].until == 0 {
				intervals[w] = liveInterval{wire: w, from: i}
			}
			intervals[w].until = endOfCircuit
		}
		if sets.union(a.operands) == fullSize && !s.reusesSlots() {
			break
		}
	}
	return sets, intervals, nil
}

// alwaysCollapses reports whether op leaves its target in a basis state in every branch.
func alwaysCollapses(op *circuit.Op, conditional bool) bool {
	return !conditional && (op.Gate == circuit.Measure || op.Gate == circuit.Reset)
}

// visitOp updates the lattice for op, and sets a.operands to the wires that op may entangle.
func (a *entanglementAnalysis) visitOp(op *circuit.Op, conditional bool) {
	a.operands = a.operands[:0]
	isUnknown := func(q circuit.Qubit) bool { return a.lattice[a.wireOf[q.Index()]] != exactState }
	switch {
	case !op.Gate.Unitary():
		for _, q := range op.Targets {
			a.markUnknown(q, alwaysCollapses(op, conditional) || a.isClassical(q))
		}
	case conditional || op.Gate == circuit.Hypergraph || slices.ContainsFunc(op.Controls, isUnknown) || slices.ContainsFunc(op.Targets, isUnknown):
		a.visitConservatively(op)
	default:
		a.applyGate(op)
		a.clearQueues()
	}
}

func (a *entanglementAnalysis) visitConservatively(op *circuit.Op) {
	isQuantum := func(q circuit.Qubit) bool { return !a.isClassical(q) }
	keepsBits := op.Gate.Class() == circuit.Diagonal && op.Gate != circuit.Hypergraph ||
		op.Gate.Class() == circuit.Permutation && !slices.ContainsFunc(op.Controls, isQuantum) && !slices.ContainsFunc(op.Targets, isQuantum)
	for i := range op.Width() {
		q, isTarget := op.Operand(i), i >= len(op.Controls)
		if isQuantum(q) || isTarget && !keepsBits {
			a.operands = append(a.operands, a.wireOf[q.Index()])
			a.markUnknown(q, false)
		} else if isTarget {
			a.markUnknown(q, true)
		}
	}
}

func (a *entanglementAnalysis) isClassical(q circuit.Qubit) bool {
	w := a.wireOf[q.Index()]
	return a.lattice[w] == classicalState || a.lattice[w] == exactState && a.wires[w].isClassical()
}

func (a *entanglementAnalysis) markUnknown(q circuit.Qubit, isClassical bool) {
	a.lattice[a.wireOf[q.Index()]] = unknownState
	if isClassical {
		a.lattice[a.wireOf[q.Index()]] = classicalState
	}
}
