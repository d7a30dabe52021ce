package perceptron_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

func drawVectors(rng *rand.Rand, count, length int) []hsgs.Vector {
	vectors := make([]hsgs.Vector, count)
	for i := range vectors {
		vectors[i] = drawSigns(rng, length)
	}
	return vectors
}

// BenchmarkActivations simulates 1,000 inputs on ten quadratic neurons.
func BenchmarkActivations(b *testing.B) {
	for _, length := range []int{16, 64, 512} {
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			var models []perceptron.Model
			for _, weights := range drawVectors(rng, 10, length) {
				models = append(models, perceptron.Quadratic{Weights: weights})
			}
			inputs := drawVectors(rng, 1000, length)
			for b.Loop() {
				if _, err := perceptron.Activations(b.Context(), perceptron.StateVector{}, models, inputs, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkSignNeuron(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	weights := make([]float64, 10_000)
	for j := range weights {
		weights[j] = math.Round(100*rng.NormFloat64()) / 100
	}
	input := drawVectors(rng, 1, len(weights))[0]
	for b.Loop() {
		if _, err := (perceptron.StateVector{}).Activation(b.Context(), perceptron.Sign{Weights: weights}, input, 1); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRecall(b *testing.B) {
	for _, size := range []struct{ unitCount, patternCount int }{{1e5, 2}, {1e6, 2}, {10_000, 1600}} {
		b.Run(fmt.Sprint(size.unitCount, "x", size.patternCount), func(b *testing.B) {
			patterns := drawVectors(rand.New(rand.NewPCG(1, 1)), size.patternCount, size.unitCount)
			for b.Loop() {
				network, err := perceptron.NewHopfield(patterns...)
				if err == nil {
					_, err = network.Recall(b.Context(), patterns[0], perceptron.RecallOptions{Flip: 0.2})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
