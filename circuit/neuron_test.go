package circuit_test

import (
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/testkit"
)

// expectActivation returns a function that asserts the activation of a builder's result.
func expectActivation(t *testing.T, expected float64) func(*circuit.Circuit, error) {
	return func(c *circuit.Circuit, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if got := testkit.Probabilities(c)[strings.Repeat("1", c.Clbits())]; !(math.Abs(got-expected) < tolerance) {
			t.Fatalf("activation %v, expected %v", got, expected)
		}
	}
}

func TestThesisExamples(t *testing.T) {
	expectActivation(t, 1.0/4)(circuit.Neuron(hsgs.MustParse("-+++"), hsgs.MustParse("--++"), circuit.NeuronOptions{}))
	expectActivation(t, 1.0/16)(circuit.Neuron(hsgs.MustParse("+-+-++--"), hsgs.MustParse("++--+-++"), circuit.NeuronOptions{}))
}

func TestQuadraticNeuronOfAnyLength(t *testing.T) {
	rng := newRand(1)
	for n := 2; n <= 70; n++ {
		for variant := range 8 {
			input, weights := testkit.RandomVector(rng, n), testkit.RandomVector(rng, n)
			options := circuit.NeuronOptions{Merge: variant&1 != 0, Direct: variant&2 != 0, Signs: circuit.SignMethod(variant >> 2)}
			expectActivation(t, math.Pow(float64(input.Dot(weights))/float64(n), 2))(circuit.Neuron(input, weights, options))

			expected := make([]complex128, 1<<input.Qubits())
			for j := range n {
				expected[j] = complex(float64(input.At(j))/math.Sqrt(float64(n)), 0)
			}
			if c, err := circuit.State(input, options.Signs); err != nil || testkit.Distance(testkit.State(c), expected) > tolerance {
				t.Fatalf("U_ξ does not prepare %v with its sign: %v", input, err)
			}
		}
	}
}

func computeDot(input hsgs.Vector, weights []float64) (sum float64) {
	for j, w := range weights {
		sum += w * float64(input.At(j))
	}
	return sum
}

func newInput(k, n int) hsgs.Vector { return hsgs.FromWords(n, []uint64{uint64(k)}) }

func TestSineNeuron(t *testing.T) {
	weights, mean := []float64{0.3, -1.2, 0, 2.1}, 0.0
	for k := range 16 {
		input := newInput(k, 4)
		expected := (1 + math.Sin(2.5*computeDot(input, weights)/2)) / 2
		expectActivation(t, expected)(circuit.SineNeuron(input, weights, 2.5))
		expectActivation(t, expected)(circuit.TwoQubitSineNeuron(input, weights, 2.5))
		if k%2 == 1 {
			mean += expected / 8
		}
	}
	expectActivation(t, mean)(circuit.SineNeuronOn(circuit.New(4).X(0).H(1, 2, 3), weights, 2.5))
}

// simulateClassically runs a circuit of controlled X gates on the all-zero bit string.
func simulateClassically(c *circuit.Circuit) []bool {
	bits := make([]bool, c.Qubits())
	for _, op := range c.All() {
		flips := op.Gate == circuit.X
		for _, q := range op.Controls {
			flips = flips && bits[q.Index()] != q.Negated()
		}
		if flips {
			bits[op.Targets[0]] = !bits[op.Targets[0]]
		}
	}
	return bits
}

func TestSignNeuronIsExactAndUncomputesAncillas(t *testing.T) {
	rng := newRand(1)
	for trial := range 300 {
		// Integers give exact reference sums. The circuit's weights are the integers divided by 1000.
		n, size := 1+trial%5, []int{1, 4, 30, 1e4, 1e12}[trial/5%5]
		integers, weights := make([]float64, n), make([]float64, n)
		for j := range integers {
			integers[j] = float64(rng.IntN(2*size+1) - size)
			weights[j] = integers[j] / 1000
		}
		for k := range 1 << n {
			input := newInput(k, n)
			c, err := circuit.SignNeuron(input, weights)
			if err != nil {
				t.Fatal(err)
			}
			for q, bit := range simulateClassically(c) {
				if expected := q < n && input.At(q) < 0 || q == n && computeDot(input, integers) > 0; bit != expected {
					t.Fatalf("weights %v, input %v: qubit %d is %v", weights, input, q, bit)
				}
			}
		}
	}
	// Three of the eight inputs give a positive sum, and two give exactly 0.
	expectActivation(t, 3.0/8)(circuit.SignNeuronOn(circuit.New(3).H(0, 1, 2), []float64{0.1, 0.2, -0.3}))
}

func TestNeuronsRejectInvalidInput(t *testing.T) {
	two := hsgs.MustParse("+-")
	failure := func(_ *circuit.Circuit, err error) error { return err }
	for expected, err := range map[string]error{
		"has 2 entries but the weights have 3": failure(circuit.Neuron(two, hsgs.Ones(3), circuit.NeuronOptions{})),
		"length 2 or more":                     failure(circuit.State(hsgs.Ones(1), circuit.HSGS)),
		"not a finite angle":                   failure(circuit.SineNeuron(two, []float64{1, 1}, math.Inf(1))),
		"rounding error dominates":             failure(circuit.SineNeuron(two, []float64{1e308, 1e308}, 1)),
		"weight 2 is NaN":                      failure(circuit.SignNeuron(two, []float64{1, math.NaN()})),
		"must not use measure":                 failure(circuit.SignNeuronOn(circuit.New(1).MeasureAll(), []float64{1})),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected an error with %q", err, expected)
		}
	}
}

func BenchmarkNeuron(b *testing.B) {
	input, weights := testkit.RandomVector(newRand(1), 16), testkit.RandomVector(newRand(2), 16)
	b.ReportAllocs()
	for b.Loop() {
		_, _ = circuit.Neuron(input, weights, circuit.NeuronOptions{})
	}
}
