package perceptron_test

import (
	"math"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

func TestSharedInputAgreesWithWholeCircuits(t *testing.T) {
	rng := stats.NewRand(2, 0)
	for _, length := range []int{2, 3, 8, 21, 70} {
		drawReals := func() []float64 {
			values := make([]float64, length)
			for j := range values {
				values[j] = 3 * rng.NormFloat64()
			}
			return values
		}
		vectors := drawVectors(rng, 4, length)
		signInputs := []perceptron.Input{vectors[0], vectors[1], vectors[3]}
		realInputs := []perceptron.Input{perceptron.Values(drawReals()), perceptron.Values(drawReals()), vectors[0]}
		for name, test := range map[string]struct {
			newModel func(k int) perceptron.Model
			inputs   []perceptron.Input
		}{
			"quadratic": {func(k int) perceptron.Model { return perceptron.Quadratic{Weights: vectors[k], Direct: k == 1} }, signInputs},
			"sign flips": {func(k int) perceptron.Model {
				return perceptron.Quadratic{Weights: vectors[k], Signs: circuit.SignFlips}
			}, signInputs},
			"merged":    {func(k int) perceptron.Model { return perceptron.Quadratic{Weights: vectors[k], Merge: true} }, signInputs},
			"phase":     {func(k int) perceptron.Model { return perceptron.Phase{Weights: drawReals(), Direct: k == 0} }, realInputs},
			"amplitude": {func(k int) perceptron.Model { return perceptron.Amplitude{Weights: drawReals(), Direct: k == 2} }, realInputs},
		} {
			models := []perceptron.Model{test.newModel(0), test.newModel(1), test.newModel(2)}
			table, err := perceptron.Activations(t.Context(), perceptron.StateVector{}, models, test.inputs, 0)
			if err != nil {
				t.Fatal(err)
			}
			for i, input := range test.inputs {
				for k, m := range models {
					expected, err := perceptron.StateVector{}.Activation(t.Context(), m, input, 0)
					if actual := table[i][k]; err != nil || math.Abs(actual-expected) > 1e-12 || (actual == 0) != (expected == 0) {
						t.Errorf("%s, length %d, input %d, model %d: activation %v, expected %v (%v)", name, length, i, k, actual, expected, err)
					}
				}
			}
		}
	}
}

func TestSampledShardsEqualTheWholeTable(t *testing.T) {
	const shotCount = 40_000
	vectors := drawVectors(stats.NewRand(3, 0), 9, 6)
	models := []perceptron.Model{perceptron.Quadratic{Weights: vectors[0]}, perceptron.Quadratic{Weights: vectors[1]}}
	whole, err := perceptron.Activations(t.Context(), perceptron.Shots(shotCount), models, vectors, 7)
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range whole {
		for k, actual := range row {
			if expected, _ := models[k].Activation(vectors[i]); math.Abs(actual-expected) > 0.0125 {
				t.Errorf("input %d, model %d: sampled %v, expected about %v", i, k, actual, expected)
			}
		}
	}
	var isComplete atomic.Bool
	shard := perceptron.Shard{Backend: perceptron.Shots(shotCount), FirstInput: 4, Progress: func(done, total int) {
		isComplete.CompareAndSwap(false, done == 10 && total == 10)
	}}
	part, err := perceptron.Activations(t.Context(), shard, models, vectors[4:], 7)
	if err != nil || !reflect.DeepEqual(part, whole[4:]) || !isComplete.Load() {
		t.Errorf("the shard gave %v (%v), expected %v; its progress completed: %v", part, err, whole[4:], isComplete.Load())
	}
}

func TestLargeNetworksAgreeWithTheirWholeCircuits(t *testing.T) {
	rng := stats.NewRand(5, 0)
	for _, hiddenCount := range []int{6, 8, 40} {
		network, input := perceptron.Network{Output: drawValues(rng, hiddenCount), Form: perceptron.Dynamic, Direct: hiddenCount == 8}, drawValues(rng, 3)
		for range hiddenCount {
			network.Hidden = append(network.Hidden, drawValues(rng, len(input)))
		}
		expected, err := network.Activation(input)
		if c, _ := network.Circuit(input); hiddenCount <= 8 {
			expected, err = perceptron.Shots(0).Run(t.Context(), c, 0)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, network.Form = range []perceptron.NetworkForm{perceptron.Coherent, perceptron.Dynamic} {
			for shots, tolerance := range map[perceptron.Shots]float64{0: 1e-12, 40_000: 0.0125} {
				if actual, err := shots.Activation(t.Context(), network, input, 1); err != nil || math.Abs(actual-expected) > tolerance {
					t.Errorf("%d hidden neurons, %s, %d shots: activation %v (%v), expected %v", hiddenCount, network.Form, shots, actual, err, expected)
				}
			}
		}
	}
}
