package perceptron_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

func drawSigns(rng *rand.Rand, n int) hsgs.Vector {
	return hsgs.FromFunc(n, func(int) bool { return rng.IntN(2) == 1 })
}

func listAllInputs(n int) []hsgs.Vector {
	inputs := make([]hsgs.Vector, 1<<n)
	for k := range inputs {
		inputs[k] = hsgs.FromWords(n, []uint64{uint64(k)})
	}
	return inputs
}

func TestCircuitsAgreeWithFormulas(t *testing.T) {
	rng := stats.NewRand(1, 0)
	for _, n := range []int{2, 3, 4, 7, 16, 25, 70} {
		w, reals := drawSigns(rng, n), make([]float64, n)
		for j := range reals {
			reals[j] = float64(rng.IntN(7)-3) / 10 // coarse, so that the sign neuron meets ties
		}
		models := []perceptron.Model{
			perceptron.Quadratic{Weights: w},
			perceptron.Quadratic{Weights: w, Merge: true, Direct: true},
			perceptron.Quadratic{Weights: w, Signs: circuit.SignFlips},
			perceptron.Sine{Weights: reals, Lambda: 7.5},
			perceptron.Sine{Weights: reals, Lambda: -2, Form: perceptron.TwoQubitForm},
			perceptron.Sign{Weights: reals},
		}
		inputs := make([]hsgs.Vector, 12)
		for i := range inputs {
			inputs[i] = drawSigns(rng, n)
		}
		expected, err := perceptron.Activations(t.Context(), perceptron.Formula{}, models, inputs, 0)
		if err != nil {
			t.Fatal(err)
		}
		for backend, tolerance := range map[perceptron.Backend]float64{perceptron.StateVector{}: 1e-12, perceptron.Shots(40_000): 0.0125} {
			got, err := perceptron.Activations(t.Context(), backend, models, inputs, 1)
			if err != nil {
				t.Fatal(err)
			}
			for i := range inputs {
				for k, m := range models {
					if math.Abs(got[i][k]-expected[i][k]) > tolerance {
						t.Errorf("%T of %+v on %v is %v, not %v", backend, m, inputs[i], got[i][k], expected[i][k])
					}
				}
			}
		}
	}
}

func TestFiresIgnoresRoundingErrorOnATie(t *testing.T) {
	for activation, expected := range map[float64]bool{0.2: false, 0.25: false, math.Nextafter(0.25, 1): false, 0.25 + 1e-9: true} {
		if got := perceptron.Fires(activation, 0.25); got != expected {
			t.Errorf("Fires(%v, 0.25) = %v, expected %v", activation, got, expected)
		}
	}
}

func TestKnownActivations(t *testing.T) {
	for _, c := range []struct {
		model    perceptron.Model
		input    string
		expected float64
	}{
		{perceptron.Quadratic{Weights: hsgs.MustParse("--++")}, "-+++", 1.0 / 4},
		{perceptron.Quadratic{Weights: hsgs.MustParse("++--+-++")}, "+-+-++--", 1.0 / 16},
		{perceptron.Sine{Weights: []float64{1, 2, 0, 0}, Lambda: math.Pi / 3}, "+-++", 1.0 / 4},
		{perceptron.Sign{Weights: []float64{0.1, 0.2, 0.3}}, "++-", 0},
		{perceptron.Sign{Weights: []float64{1e30, 1, 1e30}}, "++-", 1},
	} {
		if got, err := c.model.Activation(hsgs.MustParse(c.input)); err != nil || math.Abs(got-c.expected) > 1e-15 {
			t.Errorf("%+v on %s: got %v, %v; expected %v", c.model, c.input, got, err, c.expected)
		}
	}
}

func TestBadModelsAreErrors(t *testing.T) {
	for m, expected := range map[perceptron.Model]string{
		&perceptron.Quadratic{Weights: hsgs.Ones(3)}:                   "2 entries but the weights have 3",
		&perceptron.Sine{Weights: []float64{1}}:                        "2 entries but the weights have 1",
		&perceptron.Sine{Weights: []float64{1, 1}, Lambda: math.NaN()}: "finite",
		&perceptron.Sign{Weights: []float64{1, math.Inf(1)}}:           "finite",
	} {
		for _, backend := range []perceptron.Backend{perceptron.Formula{}, perceptron.StateVector{}} {
			if _, err := backend.Activation(t.Context(), m, hsgs.Ones(2), 0); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("%T of %+v: got %v, expected %q", backend, m, err, expected)
			}
		}
	}
}

func TestActivationsDependOnTheSeedAlone(t *testing.T) {
	models, inputs := []perceptron.Model{perceptron.Quadratic{Weights: hsgs.Ones(8)}}, listAllInputs(8)
	sample := func(threads int, seed uint64) [][]float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		table, err := perceptron.Activations(t.Context(), perceptron.Shots(100), models, inputs, seed)
		if err != nil {
			t.Fatal(err)
		}
		return table
	}
	if !reflect.DeepEqual(sample(1, 5), sample(4, 5)) || reflect.DeepEqual(sample(4, 5), sample(4, 6)) {
		t.Error("the table should change with the seed, and not with the threads")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := perceptron.Activations(ctx, perceptron.Formula{}, models, inputs, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled batch gave %v", err)
	}
}

func BenchmarkEvery16InputPattern(b *testing.B) {
	models := []perceptron.Model{perceptron.Quadratic{Weights: hsgs.MustParse("++++++-++---++-+")}}
	inputs := listAllInputs(16)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := perceptron.Activations(b.Context(), perceptron.StateVector{}, models, inputs, 0); err != nil {
			b.Fatal(err)
		}
	}
}
