package compile_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/sim"
	"github.com/qneuron/qneuron/synth"
)

func drawValues(rng *rand.Rand, n int) perceptron.Values {
	values := make([]float64, n)
	for j := range values {
		values[j] = rng.NormFloat64()
	}
	return values
}

// compileAndSimulate compiles for a built-in device, and compares the simulated activation with the closed form.
func compileAndSimulate(t *testing.T, m perceptron.Model, input perceptron.Input, name string, opts compile.Options) *compile.Result {
	t.Helper()
	dev, err := device.Named(name, device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := compile.Neuron(t.Context(), m, input, dev, opts)
	if err != nil {
		t.Fatalf("%T of %d inputs, %v: %v", m, input.Len(), opts.Synthesis, err)
	}
	got, err := sim.Activation(t.Context(), r.Circuit)
	if expected, _ := m.Activation(input); err != nil || dev.Check(r.Circuit) != nil || !(math.Abs(got-expected) < 1e-10) {
		t.Fatalf("%T of %d inputs, %v: got %v, %v; expected %v", m, input.Len(), opts.Synthesis, got, err, expected)
	}
	return r
}

func TestContinuousNeurons(t *testing.T) {
	rng := stats.NewRand(1, 0)
	for _, n := range []int{2, 3, 4, 7, 8, 13, 20} {
		input, weights := drawValues(rng, n), drawValues(rng, n)
		for _, m := range []perceptron.Model{perceptron.Phase{Weights: weights, Merge: n%3 == 1}, perceptron.Amplitude{Weights: weights, Direct: n%2 == 0}} {
			for _, synthesis := range []compile.Synthesis{compile.Auto, compile.ClosedForm, compile.HSGS} {
				r := compileAndSimulate(t, m, input, []string{"heron", "nighthawk"}[n%2], compile.Options{Synthesis: synthesis, Effort: synth.Low})
				if !r.Verified || synthesis == compile.Auto && n > 8 && r.Method[:6] != "fitted" {
					t.Errorf("%T of %d inputs: the method is %q, verified: %v", m, n, r.Method, r.Verified)
				}
			}
		}
	}
}

func TestPhaseNeuronGateCounts(t *testing.T) {
	rng := stats.NewRand(2, 0)
	for n, maxGates := range map[int]int{4: 2, 16: 14, 64: 62} {
		r := compileAndSimulate(t, perceptron.Phase{Weights: drawValues(rng, n), Direct: true}, drawValues(rng, n), "heron", compile.Options{})
		if got := r.Circuit.Count().TwoQubitGates; got > maxGates {
			t.Errorf("%d inputs take %d two-qubit gates, expected at most %d", n, got, maxGates)
		}
	}
	// Angles that are linear in the index give a product state, and signs a hypergraph state.
	linear := perceptron.Phase{Weights: []float64{0, 1, 2, 3, 4, 5, 6, 7}, Direct: true}
	if r := compileAndSimulate(t, linear, hsgs.MustParse("+++-+++-"), "heron", compile.Options{}); r.Circuit.Count().TwoQubitGates != 1 {
		t.Errorf("a product state and one CZ take %d two-qubit gates", r.Circuit.Count().TwoQubitGates)
	}
}

func TestNetworks(t *testing.T) {
	rng := stats.NewRand(3, 0)
	for _, form := range []perceptron.NetworkForm{perceptron.Coherent, perceptron.Dynamic} {
		network := perceptron.Network{Hidden: [][]float64{drawValues(rng, 4), drawValues(rng, 4)}, Output: drawValues(rng, 2), Form: form}
		if r := compileAndSimulate(t, network, drawValues(rng, 4), "heron", compile.Options{Effort: synth.Low}); !r.Verified {
			t.Errorf("the %s network was not verified", form)
		}
	}
}

func TestCachedWeightsDoNotDependOnEarlierInputs(t *testing.T) {
	rng := stats.NewRand(4, 0)
	drawSigns := func() hsgs.Vector { return hsgs.FromFunc(64, func(int) bool { return rng.IntN(2) == 0 }) }
	for _, m := range []perceptron.Model{perceptron.Quadratic{Weights: drawSigns(), Direct: true}, perceptron.Phase{Weights: drawValues(rng, 64), Direct: true}} {
		shared, input := compile.Options{Effort: synth.Low, Cache: new(synth.Cache)}, drawSigns()
		compileAndSimulate(t, m, drawSigns(), "line:6", shared)
		second := compileAndSimulate(t, m, input, "line:6", shared)
		if fresh := compileAndSimulate(t, m, input, "line:6", compile.Options{Effort: synth.Low, Cache: new(synth.Cache)}); !reflect.DeepEqual(second, fresh) {
			t.Errorf("%T: the circuit depends on the content of the cache", m)
		}
	}
}
