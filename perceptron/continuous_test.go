package perceptron_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

func ExamplePhase() {
	neuron := perceptron.Phase{Weights: []float64{0.3, 0.2, 1.4, 0.4}}
	activation, err := perceptron.StateVector{}.Activation(context.Background(), neuron, perceptron.Values{0.1, 0.7, 1.2, 1.5}, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", activation)
	// Output: 0.736252
}

// The network fires on the horizontal and vertical lines of a 2x2 image.
func ExampleNetwork() {
	network := perceptron.Network{
		Hidden: [][]float64{{math.Pi, math.Pi, 0, 0}, {math.Pi, 0, math.Pi, 0}},
		Output: []float64{0, math.Pi},
		Form:   perceptron.Coherent,
	}
	for _, pixels := range []string{"--++", "+-+-", "-+++", "-++-"} {
		activation, err := perceptron.StateVector{}.Activation(context.Background(), network, hsgs.MustParse(pixels), 0)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %.3f\n", pixels, activation)
	}
	// Output:
	// --++ 1.000
	// +-+- 1.000
	// -+++ 0.375
	// -++- 0.000
}

func ExampleAddBias() {
	nand, err := perceptron.AddBias(perceptron.Sign{Weights: []float64{-1, -1}}, 1)
	if err != nil {
		log.Fatal(err)
	}
	inputs, _ := dataset.Vectors("all/2")
	for _, input := range inputs.Vectors {
		activation, _ := nand.Activation(perceptron.Pad(nand, input))
		fmt.Println(input, activation)
	}
	// Output:
	// ++ 0
	// +- 1
	// -+ 1
	// -- 1
}

func drawValues(rng *rand.Rand, n int) perceptron.Values {
	values := make([]float64, n)
	for j := range values {
		values[j] = 4 * rng.NormFloat64()
	}
	return values
}

func computePhaseOverlap(input, weights []float64) float64 {
	var sum complex128
	for j := range input {
		sum += cmplx.Rect(1/float64(len(input)), input[j]-weights[j])
	}
	return real(sum * cmplx.Conj(sum))
}

func expectActivation(t *testing.T, m perceptron.Model, input perceptron.Input, expected float64) {
	t.Helper()
	for _, backend := range []perceptron.Backend{perceptron.Formula{}, perceptron.StateVector{}} {
		if got, err := backend.Activation(t.Context(), m, input, 0); err != nil || !(math.Abs(got-expected) < 1e-11) {
			t.Errorf("%T of %+v on %v: got %v, %v; expected %v", backend, m, input, got, err, expected)
		}
	}
}

func TestContinuousNeuronsMatchTheirDefinitions(t *testing.T) {
	rng := stats.NewRand(1, 0)
	for n := 2; n <= 35; n++ {
		input, weights := drawValues(rng, n), drawValues(rng, n)
		expectActivation(t, perceptron.Phase{Weights: weights, Merge: n%3 == 0, Direct: n%2 == 0}, input, computePhaseOverlap(input, weights))
		input[rng.IntN(n)] = 0
		var dot, inputSquare, weightSquare float64
		for j, x := range input {
			dot, inputSquare, weightSquare = dot+x*weights[j], inputSquare+x*x, weightSquare+weights[j]*weights[j]
		}
		expectActivation(t, perceptron.Amplitude{Weights: weights, Direct: n%2 == 0}, input, dot*dot/inputSquare/weightSquare)
	}
	expectActivation(t, perceptron.Amplitude{Weights: []float64{1e308, 1e308}}, perceptron.Values{-1e-320, 0}, 0.5)
}

// The reference enumerates the outputs of the hidden layer.
func TestNetworksMatchTheirDefinitions(t *testing.T) {
	rng := stats.NewRand(2, 0)
	for hiddenCount := 2; hiddenCount <= 5; hiddenCount++ {
		input := drawValues(rng, 2+hiddenCount%3)
		network := perceptron.Network{Output: drawValues(rng, hiddenCount), Merge: hiddenCount == 3, Direct: hiddenCount == 4}
		var activations, angles []float64
		for j := range hiddenCount {
			network.Hidden = append(network.Hidden, drawValues(rng, len(input)))
			activations = append(activations, computePhaseOverlap(input, network.Hidden[j]))
			angles = append(angles, 2*math.Pi*activations[j])
		}
		expectActivation(t, network, input, computePhaseOverlap(angles, network.Output))
		expected := 0.0
		for fired := range 1 << hiddenCount {
			probability := 1.0
			for j, a := range activations {
				bit := float64(fired >> j & 1)
				probability, angles[j] = probability*(bit*a+(1-bit)*(1-a)), math.Pi*bit
			}
			expected += probability * computePhaseOverlap(angles, network.Output)
		}
		for _, network.Form = range []perceptron.NetworkForm{perceptron.Coherent, perceptron.Dynamic} {
			expectActivation(t, network, input, expected)
		}
	}
}

// Branching at each reset would create 64^5 branches.
func TestWideDynamicNetworkIsSimulatedExactly(t *testing.T) {
	rng := stats.NewRand(4, 0)
	network, input := perceptron.Network{Output: drawValues(rng, 5), Form: perceptron.Dynamic}, drawValues(rng, 64)
	for range network.Output {
		network.Hidden = append(network.Hidden, drawValues(rng, 64))
	}
	expected, _ := network.Activation(input)
	expectActivation(t, network, input, expected)
	const shots = 4000
	if got, err := perceptron.Shots(shots).Activation(t.Context(), network, input, 1); err != nil || math.Abs(got-expected) > 2/math.Sqrt(shots) {
		t.Errorf("the shots give %v, %v; expected about %v", got, err, expected)
	}
}

func TestSeparateNetworksShareTheirHiddenLayer(t *testing.T) {
	rng := stats.NewRand(3, 0)
	hidden := [][]float64{drawValues(rng, 4), drawValues(rng, 4), drawValues(rng, 4)}
	models := []perceptron.Model{perceptron.Network{Hidden: hidden, Output: drawValues(rng, 3)}, perceptron.Network{Hidden: hidden, Output: drawValues(rng, 3)}}
	var circuitCount atomic.Int64
	backend := perceptron.BackendFunc(func(ctx context.Context, m perceptron.Model, input perceptron.Input, seed uint64) (float64, error) {
		circuitCount.Add(1)
		return perceptron.StateVector{}.Activation(ctx, m.(perceptron.Phase), input, seed)
	})
	input := drawValues(rng, 4)
	table, err := perceptron.Activations(t.Context(), backend, models, []perceptron.Values{input}, 0)
	if err != nil || circuitCount.Load() != 5 {
		t.Fatalf("ran %d circuits, expected 5; error %v", circuitCount.Load(), err)
	}
	expectActivation(t, models[1], input, table[0][1])
}

func TestBias(t *testing.T) {
	signs, weights := hsgs.MustParse("++-"), []float64{0.5, 2, -1} // w·ξ is 3.5
	for _, test := range []struct {
		model          perceptron.Model
		input          perceptron.Input
		bias, expected float64
	}{
		{perceptron.Quadratic{Weights: signs}, signs, -2, 1.0 / 25},
		{perceptron.Sine{Weights: weights, Lambda: 0.7}, signs, 1, (1 + math.Sin(0.7*4.5/math.Sqrt(3))) / 2},
		{perceptron.Sign{Weights: weights}, perceptron.Values{1, 1, -1}, -3.5, 0},
		{perceptron.Amplitude{Weights: weights}, perceptron.Values{2, 0, 2}, 3, 4 / (9 * 14.25)},
		{perceptron.Phase{Weights: weights}, perceptron.Values{1, 2, 3}, 3, computePhaseOverlap([]float64{1, 2, 3, 0}, append(weights, 3))},
	} {
		m, err := perceptron.AddBias(test.model, test.bias)
		if err != nil {
			t.Fatal(err)
		}
		expectActivation(t, m, perceptron.Pad(m, test.input), test.expected)
	}
}

func TestInvalidContinuousNeurons(t *testing.T) {
	pair := []float64{1, 2}
	for _, test := range []struct {
		model    perceptron.Model
		input    perceptron.Values
		expected string
	}{
		{perceptron.Phase{Weights: pair}, []float64{1}, "has 1 entries but the weights have 2"},
		{perceptron.Phase{Weights: pair}, []float64{1, math.Inf(1)}, "not a finite number"},
		{perceptron.Amplitude{Weights: pair}, []float64{0, 0}, "cannot be normalized"},
		{perceptron.Sign{Weights: pair}, []float64{1, 0.5}, "0.5"},
		{perceptron.Network{Hidden: [][]float64{pair}, Output: pair}, pair, "1 hidden neurons and 2 output weights"},
		{perceptron.Network{Form: "deep"}, pair, `the network form "deep"`},
	} {
		for _, backend := range []perceptron.Backend{perceptron.Formula{}, perceptron.StateVector{}} {
			if _, err := backend.Activation(t.Context(), test.model, test.input, 0); err == nil || !strings.Contains(err.Error(), test.expected) {
				t.Errorf("%T of %+v: got %v, expected %q", backend, test.model, err, test.expected)
			}
		}
	}
}
