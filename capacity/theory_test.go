package capacity

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/testkit"
)

func getError[T any](_ T, err error) error { return err }

func TestOutOfRangeIsAnError(t *testing.T) {
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1), 1e9} {
		var errs []error
		for _, n := range []Neuron{Sign{bad}, Quadratic{Kappa: bad}, Sine{bad}} {
			errs = append(errs, getError(Replica(n)), getError(Bound(n)), getError(BinaryReplica(n)),
				getError(SaddleAt(n, 0.5)), getError(SaddleAtLoad(n, 0.5)), getError(SymmetryBreaking(n)))
		}
		errs = append(errs, getError(SaddleAt(Sign{}, bad)), getError(SaddleAtLoad(Sign{}, bad)), getError(MarginAt(bad)),
			getError(Hopfield{bad}.RetrievalLoad()), getError(Hopfield{bad}.FirstOrderLoad()), getError(Hopfield{}.Retrieval(bad)),
			getError(Hopfield{}.Glass(bad)), getError(BitError(bad)), getError(LoadAtBitError(bad)), getError(RetrievalTemperature(bad)),
			getError(PhaseDiagram(t.Context(), []float64{bad}, []float64{0})), getError(PhaseDiagram(t.Context(), []float64{0}, []float64{bad})))
		for _, err := range errs {
			requireError(t, err, " must be ", fmt.Sprint(", not ", bad))
		}
	}
}

func TestNonexistentStatesReturnErrNoSolution(t *testing.T) {
	for i, err := range []error{
		getError(Hopfield{0.5}.Retrieval(0.09)), // where an unchecked solver reports m = 0.8
		getError(Hopfield{1}.Retrieval(0)),
		getError(Hopfield{1.5}.Glass(0.2)),
		getError(RetrievalTemperature(0.139)),
		getError(SaddleAtLoad(Sign{}, 2.01)),
		getError(SymmetryBreaking(Sign{0.5})),
		getError(BinaryReplica(Sign{50})),
	} {
		if !errors.Is(err, ErrNoSolution) {
			t.Errorf("call %d: got error %v", i, err)
		}
	}
}

func TestSolverLimitIsNotErrNoSolution(t *testing.T) {
	if _, err := SaddleAtLoad(Sign{}, 1.99999); err == nil || errors.Is(err, ErrNoSolution) || !strings.Contains(err.Error(), "overlap is above 0.9999") {
		t.Errorf("got error %v", err)
	}
}

func TestCoverFractionAtAMillionPatterns(t *testing.T) {
	const n = 500_000
	// The step is a normal curve of width √(2N) patterns.
	if half, above := testkit.Must(CoverFraction(2*n, n)), testkit.Must(CoverFraction(2*n+1000, n)); half != 0.5 || math.Abs(above-0.1587) > 1e-3 {
		t.Errorf("got %v at load 2, and %v one width above", half, above)
	}
	if got := testkit.Must(CoverFraction(n+1, n)); got != 1 {
		t.Errorf("got %v just above load 1", got)
	}
}

func TestWholeRangeOfEachNeuron(t *testing.T) {
	for _, p := range append(floats.LogSpan(make([]float64, 12), 1e-9, 8), 0, 1e-300) {
		for _, n := range []Neuron{Sign{p}, Quadratic{Kappa: p}, Sine{100 * p}} {
			replica, bound := testkit.Must(Replica(n)), testkit.Must(Bound(n))
			binary, annealed := testkit.Must(BinaryReplica(n)).Load, testkit.Must(BinaryBound(n))
			if !(replica > 0 && bound > 0 && 0 <= binary && binary <= annealed*(1+1e-9) && annealed <= 1+1e-12) {
				t.Errorf("%#v: replica %g, bound %g, binary %g of at most %g", n, replica, bound, binary, annealed)
			}
			if p < 2e-9 && (math.Abs(replica-2) > 1e-3 || math.Abs(bound-2) > 1e-3) {
				t.Errorf("%#v: replica %g and bound %g, expected the classical 2", n, replica, bound)
			}
		}
	}
}

func TestQuadraticOverlapLeavesZeroUnstably(t *testing.T) {
	n := Quadratic{Kappa: 0.455}
	onset := testkit.Must(SymmetryBreaking(n))
	below, above := testkit.Must(SaddleAtLoad(n, 0.99*onset.Load)), testkit.Must(SaddleAtLoad(n, 1.01*onset.Load))
	if below.Overlap != 0 || math.Abs(below.Instability-0.99) > 1e-6 || !(above.Overlap > 0 && above.Instability > 1) {
		t.Errorf("around %+v: %+v and %+v", onset, below, above)
	}
}

func TestHopfieldLinesAtEveryTemperature(t *testing.T) {
	for _, temperature := range append(floats.Span(make([]float64, 38), 0, 0.999), 1e-300, 1e-9) {
		h := Hopfield{temperature}
		retrieval, firstOrder := testkit.Must(h.RetrievalLoad()), testkit.Must(h.FirstOrderLoad())
		gap := testkit.Must(h.Retrieval(firstOrder)).FreeEnergy - testkit.Must(h.Glass(firstOrder)).FreeEnergy
		if !(0 < firstOrder && firstOrder < retrieval && retrieval < 0.1382 && math.Abs(gap) < 1e-12) {
			t.Errorf("T = %g: lines at %g and %g, free energies %g apart", temperature, firstOrder, retrieval, gap)
		}
	}
	// Amit, Gutfreund and Sompolinsky give T = 1 − 1.95√α near T = 1.
	if got := 1e-6 / math.Sqrt(computeRetrievalLoad(1-1e-6)); math.Abs(got-1.95) > 0.01 {
		t.Errorf("the retrieval line starts as 1 − %g√α", got)
	}
}

func TestPhaseDiagram(t *testing.T) {
	loads, temperatures := []float64{0, 0.05, 0.1, 0.2}, []float64{0, 0.2, 1, 1.3}
	expected := [][]Phase{
		{Retrieval, Retrieval, Metastable, SpinGlass},
		{Retrieval, Retrieval, Metastable, SpinGlass},
		{Paramagnet, SpinGlass, SpinGlass, SpinGlass},
		{Paramagnet, Paramagnet, SpinGlass, SpinGlass},
	}
	for i, row := range testkit.Must(PhaseDiagram(t.Context(), loads, temperatures)) {
		for j, got := range row {
			state, _ := Hopfield{temperatures[i]}.Retrieval(loads[j])
			if got.Phase != expected[i][j] || math.Abs(got.Overlap-state.Overlap) > 1e-12 {
				t.Errorf("T = %g, load %g: got %+v, expected %s with overlap %g", temperatures[i], loads[j], got, expected[i][j], state.Overlap)
			}
		}
	}
}

func BenchmarkPhaseDiagram(b *testing.B) {
	loads, temperatures := floats.Span(make([]float64, 50), 0.003, 0.15), floats.Span(make([]float64, 90), 0.01, 0.9)
	for b.Loop() {
		testkit.Must(PhaseDiagram(b.Context(), loads, temperatures))
	}
}

func TestHighFrequencyVolumeMatchesIntervalSum(t *testing.T) {
	short := Sine{Lambda: 40}.listLabelClasses()[0]
	summed := labelClass{allowed: short.allowed}
	for _, sigma := range []float64{0.05, 0.34, 0.36, 1} {
		got, slope, _ := short.computeLogVolume(0.3, sigma)
		expected, expectedSlope, _ := summed.computeLogVolume(0.3, sigma)
		if math.Abs(got-expected) > 1e-13 || math.Abs(slope-expectedSlope) > 1e-12 {
			t.Errorf("at spread %g, ln Ψ is %v with slope %v, expected %v and %v", sigma, got, slope, expected, expectedSlope)
		}
	}
}
