package capacity

import (
	"math"
	"testing"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

func runExperiment(t testing.TB, e Experiment, trials int) Measurement {
	t.Helper()
	return testkit.Must(Sweep{Experiments: []Experiment{e}, Trials: trials, Seed: 1}.Run(t.Context(), Options{}))[0]
}

func TestMeasuredStepFollowsCover(t *testing.T) {
	const n = 10
	m := runExperiment(t, Experiment{Model: Sign{}, Inputs: n, Gaussian: true}, 3000)
	for patterns := 1; patterns <= 4*n; patterns++ {
		if got, expected := m.solvedFraction(patterns), testkit.Must(CoverFraction(patterns, n)); math.Abs(got-expected) > 0.03 {
			t.Errorf("%d patterns: %g of the trials, expected %g", patterns, got, expected)
		}
	}
}

func TestMeasuredCapacities(t *testing.T) {
	for _, c := range []struct {
		Experiment
		trials    int
		low, high float64
	}{
		{Experiment{Model: Sign{0.5}, Inputs: 60}, 60, 0.92, 1.06},                            // Gardner: 0.961
		{Experiment{Model: Sign{}, Inputs: 19, Binary: true}, 300, 0.8, 0.92},                 // Krauth and Mézard: 0.833
		{Experiment{Model: Sine{0}, Inputs: 16, Sweeps: 200}, 30, 1.6, 2.15},                  // the sign perceptron, by annealing
		{Experiment{Model: Sine{2}, Inputs: 16, Sweeps: 200}, 20, 2.6, 3.915},                 // up to the bound
		{Experiment{Model: Quadratic{Kappa: 0.455}, Inputs: 16, Sweeps: 200}, 20, 2.7, 3.882}, // likewise
		{Experiment{Model: Hopfield{}, Inputs: 500}, 60, 0.16, 0.2},                           // above 0.138 at this size
		{Experiment{Model: Hopfield{0.5}, Inputs: 500}, 20, 0.04, 0.085},                      // mean field: 0.059
	} {
		if got := runExperiment(t, c.Experiment, c.trials).Capacity; got.Load < c.low || got.Load > c.high || got.Low > got.Load || got.High < got.Load {
			t.Errorf("%+v: got %+v, expected %g to %g", c.Experiment, got, c.low, c.high)
		}
	}
}

func TestExhaustiveSearchMatchesNaiveSearch(t *testing.T) {
	neurons := []Neuron{Sign{}, Sign{0.5}, Quadratic{Kappa: 0.5}, Sine{2}}
	for seed := range uint64(120) {
		n, neuron := 2+int(seed%11), neurons[seed%4]
		stored := func(w hsgs.Vector) (count int) {
			for stream := newTestStream(seed, n, false); ; count++ {
				if x, label := stream.drawSigns(); !neuron.storesPattern(float64(w.Dot(x)), n, label) {
					return count
				}
			}
		}
		expected := 0
		for w := range uint64(1) << n {
			expected = max(expected, stored(hsgs.FromWords(n, []uint64{w})))
		}
		if got := testkit.Must(searchBinary(t.Context(), neuron, newTestStream(seed, n, false))); len(got.patterns) != expected || stored(got.weights) != expected {
			t.Errorf("seed %d: %v stores %d patterns, expected %d", seed, got.weights, len(got.patterns), expected)
		}
	}
}

// With the same patterns, the exact answer for the sign perceptron caps what annealing may claim.
func TestAnnealingNeverExceedsExactCapacity(t *testing.T) {
	exact := runExperiment(t, Experiment{Model: Sign{}, Inputs: 10, Gaussian: true}, 40)
	annealed := runExperiment(t, Experiment{Model: Sine{0}, Inputs: 10, Gaussian: true, Sweeps: 200}, 40)
	equal := 0
	for trial, stored := range annealed.Stored {
		if stored > exact.Stored[trial] {
			t.Errorf("trial %d: annealing stored %d of a possible %d", trial, stored, exact.Stored[trial])
		} else if stored == exact.Stored[trial] {
			equal++
		}
	}
	if equal < 25 {
		t.Errorf("annealing was optimal in only %d of 40 trials", equal)
	}
}

func TestStridedAnnealingApproachesExactCapacity(t *testing.T) {
	exact := runExperiment(t, Experiment{Model: Sign{}, Inputs: 80}, 4)
	for trial, stored := range runExperiment(t, Experiment{Model: Sine{0}, Inputs: 80, Sweeps: 150}, 4).Stored {
		if most := exact.Stored[trial]; stored > most || stored < most*3/4 {
			t.Errorf("trial %d: annealing stored %d of a possible %d", trial, stored, most)
		}
	}
}

func TestIntervalCoversTheMedian(t *testing.T) {
	rng, covered := stats.NewRand(1, 0), 0
	for range 1000 {
		stored := make([]int, 40)
		for i := range stored {
			stored[i] = int(200 + 20*rng.NormFloat64())
		}
		if e := estimateMedianLoad(stored, 100); e.Low <= 2 && 2 <= e.High {
			covered++
		}
	}
	if covered < 940 || covered > 985 {
		t.Errorf("%d of 1000 intervals hold the median", covered)
	}
	if got, expected := estimateMedianLoad([]int{3, 1, 2, 9, 8}, 1), (Estimate{Load: 3.5}); got != expected {
		t.Errorf("five trials give %+v, expected %+v", got, expected)
	}
}

func BenchmarkTrial(b *testing.B) {
	for name, e := range map[string]Experiment{
		"sign-100":       {Model: Sign{}, Inputs: 100},
		"sign-1000":      {Model: Sign{}, Inputs: 1000},
		"hopfield-10000": {Model: Hopfield{}, Inputs: 10_000},
		"sine-128":       {Model: Sine{2}, Inputs: 128},
		"binary-28":      {Model: Quadratic{Kappa: 0.455}, Inputs: 28, Binary: true},
		"sine-32":        {Model: Sine{2}, Inputs: 32},
		"hopfield-1000":  {Model: Hopfield{}, Inputs: 1000},
	} {
		b.Run(name, func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				testkit.Must(e.runTrial(b.Context(), seed))
			}
		})
	}
}

func TestCircuitErrorRateDependsOnShots(t *testing.T) {
	for _, model := range []Model{Quadratic{Kappa: 0.455}, Sine{2}, Sign{}} {
		many := runExperiment(t, Experiment{Model: model, Inputs: 11, Binary: true, Shots: 20_000}, 10)
		if many.ErrorRate != 0 || many.CircuitCapacity != many.Capacity {
			t.Errorf("%#v with many shots: %+v", model, many)
		}
		one := runExperiment(t, Experiment{Model: model, Inputs: 11, Binary: true, Shots: 1}, 10)
		if certain := model == (Sign{}); (one.ErrorRate == 0) != certain || (one.CircuitCapacity.Load < one.Capacity.Load) == certain {
			t.Errorf("%#v with one shot: %+v", model, one)
		}
	}
}

// solvedFraction returns the fraction of the trials that stored the given number of patterns.
func (m Measurement) solvedFraction(patterns int) float64 {
	solved := 0
	for _, stored := range m.Stored {
		if stored >= patterns {
			solved++
		}
	}
	return float64(solved) / float64(len(m.Stored))
}
