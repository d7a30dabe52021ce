package statevector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/qneuron/qneuron/circuit"
)

func TestEveryKindAtEveryPosition(t *testing.T) {
	const qubits = 9
	r := newGenerator(1, qubits)
	start := r.activateAll()
	for a := range qubits {
		for b := range qubits {
			if a == b {
				continue
			}
			others := slices.DeleteFunc(r.Perm(qubits), func(q int) bool { return q == a || q == b })
			onB := r.randomPattern([]int{b})
			for name, add := range map[string]func(*Ops){
				"rotation":           func(o *Ops) { o.Phase(r.randomPhase(), onB.With(a, true)); o.Gate1(r.randomUnitary(), a, Pattern{}) },
				"non-unitary":        func(o *Ops) { o.Gate1(circuit.Matrix2{{1, 0.5i}, {0.2, 0.7}}, a, Pattern{}) },
				"controlled":         func(o *Ops) { o.Gate1(r.randomUnitary(), a, onB) },
				"toffoli":            func(o *Ops) { o.Gate1(pauliX, a, onB.With(others[0], true)) },
				"controlled swap":    func(o *Ops) { o.Phase(r.randomPhase(), onB); o.Swap(a, b, r.randomPattern(others[:1])) },
				"two-qubit":          func(o *Ops) { o.Gate2(r.randomMatrix4(), a, b, Pattern{}) },
				"controlled 2-qubit": func(o *Ops) { o.Gate2(r.randomMatrix4(), a, b, r.randomPattern(others[:2])) },
				"wide phase":         func(o *Ops) { o.Phase(r.randomPhase(), r.randomPattern(append(others[:2:2], a, b))) },
				"signs":              func(o *Ops) { r.appendSigns(o, []int{a, b, others[0]}) },
			} {
				ops := new(Ops)
				add(ops)
				checkAgainstReference(t, fmt.Sprintf("%s at %d, %d", name, a, b), qubits, start, ops)
			}
		}
	}
}

func TestRandomLists(t *testing.T) {
	for seed := range 1500 {
		r := newGenerator(seed, seed%12)
		checkAgainstReference(t, fmt.Sprint("seed ", seed), r.qubits, r.randomOps(r.IntN(60)), r.randomOps(r.IntN(20)))
	}
}

// These states span several blocks, in place and gathered.
func TestRandomListsOnManyBlocks(t *testing.T) {
	for seed, qubits := range []int{15, 16, 17, 17, 18} {
		r := newGenerator(seed, qubits)
		checkAgainstReference(t, "from zero", qubits, r.randomOps(150))
		checkAgainstReference(t, "all in use", qubits, r.activateAll(), r.randomOps(60))
	}
}

// The state is large enough for non-temporal stores.
func TestStreamedPasses(t *testing.T) {
	r := newGenerator(9, 21)
	if Bytes(r.qubits, Double) < uncachedSize {
		t.Fatal("the state is too small to be streamed")
	}
	lists := []*Ops{r.activateAll(), r.randomOps(12)}
	expected := newReferenceState(r.qubits)
	for _, ops := range lists {
		expected.applyOps(ops)
	}
	for _, set := range listCPUBackends(false) {
		if d := relativeError(readAmplitudes(simulateLists(t, set, r.qubits, lists...)), expected); !(d < tolerance(set)) {
			t.Errorf("%s: relative error %g", set.String(), d)
		}
	}
}

// A short list leaves bits inactive, which blocks and controls must skip.
func TestSparseListsOnManyBlocks(t *testing.T) {
	for seed := range 6 {
		r := newGenerator(seed, 17)
		start := newGenerator(seed, 13+seed%3).activateAll()
		checkAgainstReference(t, fmt.Sprint("seed ", seed), r.qubits, start, r.randomOps(12), r.randomOps(12))
	}
}

func TestRunsOfEdgesFold(t *testing.T) {
	for qubits := 3; qubits <= 13; qubits++ {
		r := newGenerator(2, qubits)
		ops := r.activateAll()
		for range 4 {
			ops.Swap(0, 1+r.IntN(qubits-1), Pattern{})
			r.appendEdges(ops, r.Perm(qubits)[r.IntN(2):], 200)
			ops.Gate1(r.randomMatrix2(), r.IntN(qubits), Pattern{})
		}
		checkAgainstReference(t, "edges", qubits, ops)
	}
}

// Each matrix leaves diagonals and a gain to later ones, which must stay in range in single precision.
func TestDeepTwoQubitMatricesStayAccurate(t *testing.T) {
	r := newGenerator(11, minFactoringQubits)
	ops := r.activateAll()
	for range 600 {
		q := r.Perm(r.qubits)
		ops.Gate2(r.randomMatrix4(), q[0], q[1], Pattern{})
		ops.Gate1(r.randomUnitary(), q[2], Pattern{})
	}
	checkAgainstReference(t, "matrices", r.qubits, ops)
}

func TestManyPendingPhases(t *testing.T) {
	r := newGenerator(3, 10)
	ops := r.activateAll()
	for range 3 * maxPendingTerms {
		ops.Phase(r.randomPhase(), r.randomPattern(r.Perm(r.qubits)[:2+r.IntN(2)]))
	}
	checkAgainstReference(t, "phases", r.qubits, ops)
}

// Without rescaling, these rotations would overflow even double precision.
func TestDeepCircuitsStayAccurate(t *testing.T) {
	r := newGenerator(4, 8)
	ops := new(Ops)
	for range 3 * windowNodes / 2 {
		q := r.Perm(r.qubits)
		ops.Gate1([]circuit.Matrix2{hadamard, r.randomUnitary()}[r.IntN(2)], q[0], Pattern{})
		ops.Phase(-1, r.randomPattern(q[:2]))
	}
	expected := newReferenceState(r.qubits)
	expected.applyOps(ops)
	for _, set := range listBackends() {
		if d := relativeError(readAmplitudes(simulateLists(t, set, r.qubits, ops)), expected); !(d < 5*tolerance(set)) {
			t.Errorf("%s: relative error %g", set.String(), d)
		}
	}
}

// Noise repeatedly reduces the norm and renormalizes.
func TestRenormalizingNeverUnderflows(t *testing.T) {
	r := newGenerator(5, 7)
	ops := r.activateAll()
	for i := range 400 {
		ops.Gate1(circuit.Matrix2{{0.125, 0}, {0, 0.125i}}, i%3, Pattern{})
		ops.Gate1(pauliX, 3, Pattern{7, 5})
		ops.Phase(8, Pattern{})
	}
	checkAgainstReference(t, "renormalizing", r.qubits, ops)
}

func TestInterferenceIsExact(t *testing.T) {
	const qubits = 10
	ops := new(Ops)
	layer := func() {
		for q := range qubits {
			ops.Gate1(hadamard, q, Pattern{})
		}
	}
	layer()
	ops.Signs([]int{2, 8}, []uint64{0b0110})
	layer()
	for _, set := range listBackends() {
		for i, z := range readAmplitudes(simulateLists(t, set, qubits, ops)) {
			if (z != 0) != (i == 1<<2|1<<8) {
				t.Fatalf("%s: amplitude %d is %v", set.String(), i, z)
			}
		}
	}
}

func TestResultIsIndependentOfThreadCount(t *testing.T) {
	r := newGenerator(6, 19)
	lists := []*Ops{r.activateAll(), r.randomOps(100)}
	results := func(threads int) (referenceState, []float64) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		s := simulateLists(t, listCPUBackends(true)[0], r.qubits, lists...)
		return readAmplitudes(s), append(s.Marginal([]int{18, 3}), s.Probability(Pattern{}), s.Expectation(5, 6))
	}
	expectedState, expectedSums := results(1)
	if state, sums := results(5); !slices.Equal(state, expectedState) || !slices.Equal(sums, expectedSums) {
		t.Error("the results on 5 threads and on 1 thread differ")
	}
}

func TestProgressAndCancellation(t *testing.T) {
	r := newGenerator(7, 18)
	ops := r.randomOps(200)
	s := simulateLists(t, listCPUBackends(true)[0], r.qubits, r.activateAll())
	var seen []float64
	if err := s.Apply(t.Context(), ops, func(done float64) { seen = append(seen, done) }); err != nil {
		t.Fatal(err)
	}
	if len(seen) < 4 || !slices.IsSorted(seen) || seen[0] < 0 || seen[len(seen)-1] != 1 {
		t.Errorf("progress was %v", seen)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	last := 0.0
	err := s.Apply(ctx, ops, func(done float64) { last = done; cancel() })
	if !errors.Is(err, context.Canceled) || last > 0.5 {
		t.Errorf("after cancellation: %v at %g", err, last)
	}
	s.Reset()
	if d := relativeError(readAmplitudes(s), newReferenceState(r.qubits)); d != 0 {
		t.Errorf("Reset after cancellation has relative error %g", d)
	}
}

func TestCopyAndReset(t *testing.T) {
	r := newGenerator(8, 11)
	few, many := r.randomOps(3), r.randomOps(100)
	for _, set := range listBackends() {
		small, large := simulateLists(t, set, r.qubits, few), simulateLists(t, set, r.qubits, r.activateAll(), many)
		clone := simulateLists(t, set, r.qubits)
		if clone.CopyFrom(large); !slices.Equal(readAmplitudes(clone), readAmplitudes(large)) {
			t.Fatalf("%s: the copy differs", set.String())
		}
		large.CopyFrom(small)
		clone.Reset()
		for s, expected := range map[*State]*State{large: simulateLists(t, set, r.qubits, few, many), clone: simulateLists(t, set, r.qubits, many)} {
			if err := s.Apply(t.Context(), many, nil); err != nil || !slices.Equal(readAmplitudes(s), readAmplitudes(expected)) {
				t.Errorf("%s: old amplitudes survive: %v", set.String(), err)
			}
		}
	}
}

func TestSizes(t *testing.T) {
	if Bytes(30, Double) != 16<<30 || Bytes(31, Single) != 16<<30 || Bytes(200, Single) != math.MaxUint64 {
		t.Error("wrong Bytes")
	}
	for _, qubits := range []int{-1, MaxQubits + 1} {
		if _, err := New(qubits, Double); err == nil || err.Error() != fmt.Sprintf("a state vector holds 0 to 40 qubits, not %d", qubits) {
			t.Errorf("New(%d): got error %v, expected the range of qubit counts", qubits, err)
		}
	}
}
