package sim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

func mustRun(t testing.TB, c *circuit.Circuit, options Options) *Result {
	t.Helper()
	result, err := Run(t.Context(), c, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func assertNear(t *testing.T, what string, got, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-expected) <= tolerance) {
		t.Errorf("%s is %v, expected %v", what, got, expected)
	}
}

// randomSparseCircuit has few enough gates to leave basis states, separable qubits and separate
// subsystems.
func randomSparseCircuit(rng *rand.Rand, qubits int) *circuit.Circuit {
	c := circuit.New(qubits).AddPhase(rng.Float64())
	for _, q := range circuit.Range(qubits) {
		c.Apply([]circuit.Gate{circuit.X, circuit.H, circuit.Z, circuit.SX}[rng.IntN(4)], q)
	}
	for range rng.IntN(5 * qubits) {
		c.Add(testkit.RandomGate(rng, qubits, rng.IntN(4)))
	}
	return c
}

func TestStateMatchesReference(t *testing.T) {
	for seed := range uint64(240) {
		rng := stats.NewRand(seed, 0)
		c := randomSparseCircuit(rng, []int{1, 2, 3, 4, 6, 9, 13, 13}[seed%8])
		got, err := Statevector(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		if d := testkit.Distance(got, testkit.State(c)); d > 1e-12 {
			t.Fatalf("seed %d: the state differs by %g", seed, d)
		}
	}
}

func TestNPYInBothPrecisions(t *testing.T) {
	c := testkit.RandomCircuit(stats.NewRand(1, 0), 13, 150, 2)
	expected := testkit.State(c)
	var file bytes.Buffer
	var doubles []complex128
	mustRun(t, c.MeasureAll(), Options{State: &file})
	if err := npy.Read(&file, &doubles); err != nil || testkit.Distance(doubles, expected) > 1e-12 {
		t.Errorf("64 bits: error %v, distance %g", err, testkit.Distance(doubles, expected))
	}
	var singles []complex64
	mustRun(t, c, Options{State: &file, Precision: Single})
	if err := npy.Read(&file, &singles); err != nil || len(singles) != len(expected) {
		t.Fatalf("32 bits: error %v, %d amplitudes", err, len(singles))
	}
	for i, z := range singles {
		assertNear(t, "a 32-bit amplitude's error", cmplx.Abs(complex128(z)-expected[i]), 0, 1e-5)
	}
}

func TestAmplitudesAndExpectations(t *testing.T) {
	for seed := range uint64(60) {
		rng, qubits := stats.NewRand(seed, 1), []int{2, 5, 13}[seed%3]
		c := randomSparseCircuit(rng, qubits)
		state, basis := testkit.State(c), rng.IntN(1<<qubits)
		observable, dense, sparse := circuit.New(qubits), "", ""
		for _, q := range circuit.Range(qubits) {
			pauli := rng.IntN(4) * rng.IntN(2)
			observable.Apply([]circuit.Gate{circuit.I, circuit.X, circuit.Y, circuit.Z}[pauli], q)
			dense, sparse = "IXYZ"[pauli:pauli+1]+dense, fmt.Sprintf("%s %c%d", sparse, "ixyz"[pauli], q)
		}
		var expected complex128
		for i, z := range testkit.Evolve(observable, state) {
			expected += cmplx.Conj(state[i]) * z
		}
		got := mustRun(t, c.MeasureAll(), Options{Amplitudes: []string{fmt.Sprintf("%0*b", qubits, basis)}, Paulis: []string{dense, sparse}})
		assertNear(t, "the amplitude's error", cmplx.Abs(got.Amplitudes[0]-state[basis]), 0, 1e-12)
		assertNear(t, dense, got.Expectations[0], real(expected), 1e-12)
		assertNear(t, sparse, got.Expectations[1], real(expected), 1e-12)
	}
}

func TestNeuronActivation(t *testing.T) {
	rng := stats.NewRand(1, 2)
	for _, n := range []int{2, 3, 4, 7, 16, 100, 4096, 5000} {
		for _, options := range []circuit.NeuronOptions{{}, {Direct: true}, {Merge: true}} {
			input, weights := testkit.RandomVector(rng, n), testkit.RandomVector(rng, n)
			c, _ := circuit.Neuron(input, weights, options)
			got := mustRun(t, c, Options{Activation: true, Probabilities: true, Shots: 1000})
			expected, ones := math.Pow(float64(input.Dot(weights))/float64(n), 2), strings.Repeat("1", c.Clbits())
			assertNear(t, "the activation", got.Activation, expected, 1e-12)
			assertNear(t, "the probability of all ones", got.Probabilities.Get(ones), expected, 1e-12)
			low, high := stats.Wilson(got.Counts.Get(ones), 1000)
			if expected := (counts.Estimate{Value: float64(got.Counts.Get(ones)) / 1000, Low: low, High: high}); got.SampledActivation != expected {
				t.Errorf("SampledActivation is %v, expected %v", got.SampledActivation, expected)
			}
			assertNear(t, "AllOnesCount", float64(got.AllOnesCount), float64(got.Counts.Get(ones)), 0)
		}
	}
}

func TestOnlyEntangledQubitsTakeMemory(t *testing.T) {
	rng := stats.NewRand(1, 3)
	input, weights, field := testkit.RandomVector(rng, 1000), make([]float64, 1000), 0.0
	for i := range weights {
		weights[i] = float64(rng.IntN(21) - 10)
		field += weights[i] * float64(input.At(i))
	}
	sine, _ := circuit.SineNeuron(input, weights, 0.3)
	sign, _ := circuit.SignNeuron(input, weights)
	vector := testkit.RandomVector(rng, 1<<14)
	quadratic, _ := circuit.Neuron(vector, vector, circuit.NeuronOptions{})
	pairs, kickback := circuit.New(200), circuit.New(101).X(100).H(circuit.Range(101)...)
	for q := range circuit.Qubit(100) {
		pairs.H(q).CX(q, 100+q).Z(q).CX(q, 100+q).H(q).X(100 + q)
		kickback.CX(q, 100).H(q)
	}
	for name, test := range map[string]struct {
		c        *circuit.Circuit
		expected float64
	}{
		"sine":               {sine, (1 + math.Sin(0.3*field/math.Sqrt(1000))) / 2},
		"sign":               {sign, float64(boolToInt(field > 0))},
		"quadratic":          {quadratic, 1},
		"separate pairs":     {pairs.MeasureInto("c", circuit.Range(200)...), 1},
		"Bernstein-Vazirani": {kickback.MeasureInto("c", circuit.Range(100)...), 1},
	} {
		assertNear(t, name, mustRun(t, test.c, Options{Activation: true, MaxMemory: 16 << 14}).Activation, test.expected, 1e-10)
	}
}

func newGHZ(qubits int) *circuit.Circuit {
	c := circuit.New(qubits).H(0)
	for q := range circuit.Qubit(qubits - 1) {
		c.CX(q, q+1)
	}
	return c
}

func TestRunRejectsInvalidRequests(t *testing.T) {
	uniform := circuit.New(100).H(circuit.Range(100)...).MeasureAll()
	for expected, test := range map[string]struct {
		c       *circuit.Circuit
		options Options
	}{
		"50 entangled qubits: 16 PiB needed": {newGHZ(50), Options{Shots: 1, Method: MethodStatevector}},
		"over 1,000 EiB needed":              {newGHZ(2000), Options{Shots: 1, Method: MethodStatevector}},
		"16 MiB needed, 1 MiB free under":    {newGHZ(20), Options{Shots: 1, MaxMemory: 1 << 20, Method: MethodStatevector}},
		"probabilities, with up to 1.27e+30": {uniform, Options{Probabilities: true}},
		"the counts, with up to 1e+14":       {uniform, Options{Shots: 1e14}},
		"shots must be from 0":               {uniform, Options{Shots: -1}},
		"64 or 32 bits, not 16":              {uniform, Options{Precision: 16}},
		"no register named c":                {uniform, Options{Activation: true}},
		"all 100 declared qubits":            {uniform, Options{State: new(bytes.Buffer)}},
		`"012" must have one 0 or 1`:         {newGHZ(3), Options{Amplitudes: []string{"012"}}},
		"has 2 letters for 3 qubits":         {newGHZ(3), Options{Paulis: []string{"XX"}}},
		"no single final state":              {newGHZ(3).Reset(0), Options{Amplitudes: []string{"000"}}},
	} {
		if _, err := Run(t.Context(), test.c, test.options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got the error %v, expected %q", err, expected)
		}
	}
}

func TestProgressRisesToOneAndCancellationStops(t *testing.T) {
	rng := stats.NewRand(1, 4)
	for _, c := range []*circuit.Circuit{testkit.RandomCircuit(rng, 18, 200, 1), testkit.RandomDynamicCircuit(rng, 6, 100, 1)} {
		last, sawPartial := 0.0, false
		mustRun(t, c, Options{Shots: 100, Progress: func(done float64) {
			if done < last {
				t.Errorf("progress decreased from %v to %v", last, done)
			}
			last, sawPartial = done, sawPartial || done > 0 && done < 0.99
		}})
		if last != 1 || !sawPartial {
			t.Errorf("progress ended at %v; intermediate value reported: %v", last, sawPartial)
		}
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := Run(ctx, c, Options{Shots: 100, Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
			t.Errorf("a canceled run returned %v", err)
		}
	}
}

// cancelingWriter cancels a context at the first write after the .npy header.
type cancelingWriter context.CancelFunc

func (cancel cancelingWriter) Write(p []byte) (int, error) {
	if !bytes.Contains(p, []byte("NUMPY")) {
		cancel()
	}
	return len(p), nil
}

func TestWritingTheStateShowsProgressAndCanBeStopped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	last := 0.0
	_, err := Run(ctx, newGHZ(14), Options{State: cancelingWriter(cancel), Progress: func(done float64) { last = done }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled run returned %v", err)
	}
	assertNear(t, "the progress after the gates and a quarter of the state", last, 0.625, 1e-9)
}

// Pairs of gates are factored only in wide states, which the other tests rarely reach.
func TestCompiledTwoQubitGatesMatchReference(t *testing.T) {
	const qubitCount = 14
	for seed := range uint64(4) {
		rng, c := stats.NewRand(seed, 24), newGHZ(qubitCount)
		cx := func(a, b circuit.Qubit) { c.H(b).CZ(a, b).H(b) }
		for range 60 {
			order := rng.Perm(qubitCount)
			a, b := circuit.Qubit(order[0]), circuit.Qubit(order[1])
			c.RX(float64(rng.IntN(2))*rng.Float64(), a)
			cx(a, b)
			c.RZ(float64(rng.IntN(3))*rng.Float64(), b)
			if rng.IntN(2) == 0 {
				cx(b, a)
			}
			if rng.IntN(4) > 0 {
				cx(a, b)
			}
		}
		got, err := Statevector(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		assertNear(t, "the distance", testkit.Distance(got, testkit.State(c)), 0, 1e-13)
	}
}
