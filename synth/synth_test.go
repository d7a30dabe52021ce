package synth_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/synth"
)

var quick = synth.Options{Effort: synth.Low}

func openDevice(t testing.TB, name string) *device.Device {
	t.Helper()
	d, err := device.Named(name, device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// splitAtBarrier returns the gates before and after the barrier on the used qubits, data
// qubits first, and the mask of the measured qubits. It fails if a gate is not on an edge
// of g.
func splitAtBarrier(t *testing.T, r *synth.Result, g synth.Graph) (parts [2]*circuit.Circuit, measured int) {
	t.Helper()
	used := slices.Clone(r.DataQubits)
	for _, op := range r.Circuit.All() {
		qubits := slices.Collect(op.Qubits())
		if op.Gate.Unitary() && len(qubits) > 1 && (len(qubits) > 2 || !slices.Contains(g.Neighbours(qubits[0]), qubits[1])) {
			t.Fatalf("%v on %v is off the graph", op.Gate, qubits)
		}
		for _, q := range qubits {
			if !slices.Contains(used, q) {
				used = append(used, q)
			}
		}
	}
	parts, half := [2]*circuit.Circuit{circuit.New(len(used)), circuit.New(len(used))}, 0
	for _, op := range r.Circuit.All() {
		op = op.Remap(func(q int) int { return slices.Index(used, q) }, new([]circuit.Qubit))
		switch {
		case op.Gate == circuit.Barrier:
			half++
		case op.Gate == circuit.Measure:
			measured |= 1 << op.Targets[0]
		case op.Gate.Unitary():
			parts[half].Add(op)
		}
	}
	return parts, measured
}

func buildState(entries []float64, qubits int) []complex128 {
	state, norm := make([]complex128, 1<<qubits), 0.0
	for _, x := range entries {
		norm += x * x
	}
	for j, x := range entries {
		state[j] = complex(x/math.Sqrt(norm), 0)
	}
	return state
}

func checkPreparation(t *testing.T, c *circuit.Circuit, v hsgs.Vector) {
	t.Helper()
	if d := testkit.DistanceUpToPhase(testkit.State(c), buildState(v.Floats(), c.Qubits())); !(d < 1e-10) {
		t.Fatalf("the state of %d entries is off by %g", v.Len(), d)
	}
}

// checkState checks the state of v on g, and returns its number of two-qubit gates.
func checkState(t *testing.T, v hsgs.Vector, g synth.Graph, opts synth.Options) int {
	t.Helper()
	r, err := synth.State(t.Context(), v, g, opts)
	if err != nil {
		t.Fatal(err)
	}
	parts, _ := splitAtBarrier(t, r, g)
	checkPreparation(t, parts[0], v)
	return r.Circuit.Count().TwoQubitGates
}

// checkNeuron checks the contract of a neuron on g, and returns its two-qubit gate count.
func checkNeuron(t *testing.T, input, weights hsgs.Vector, g synth.Graph, opts synth.Options) int {
	t.Helper()
	r, err := synth.Neuron(t.Context(), input, weights, g, opts)
	if err != nil {
		t.Fatal(err)
	}
	parts, measured := splitAtBarrier(t, r, g)
	checkPreparation(t, parts[0], input)
	if expected := map[bool]int{false: 1, true: input.Qubits()}[opts.Direct]; bits.OnesCount(uint(measured)) != expected {
		t.Fatalf("measured the qubits %b, expected %d of them", measured, expected)
	}
	other, rng := make([]float64, 1<<input.Qubits()), stats.NewRand(3, 0)
	for j := range other {
		other[j] = rng.NormFloat64()
	}
	w := buildState(weights.Floats(), parts[1].Qubits())
	for _, entries := range [][]float64{weights.Floats(), other} {
		start := buildState(entries, parts[1].Qubits())
		var overlap, got float64
		for j := range start {
			overlap += real(start[j] * w[j])
		}
		for j, a := range testkit.Evolve(parts[1], start) {
			if j&measured == measured {
				got += real(a * cmplx.Conj(a))
			}
		}
		if !(math.Abs(got-overlap*overlap) < 1e-10) {
			t.Fatalf("%d entries read 1 with probability %v, expected %v", input.Len(), got, overlap*overlap)
		}
	}
	return r.Circuit.Count().TwoQubitGates
}

func TestNeuronSatisfiesItsContract(t *testing.T) {
	graphs := map[string]synth.Graph{"three arms": tree{0, 0, 1, 0, 3, 0, 5}}
	for _, name := range []string{"heron", "nighthawk", "all:12", "all:7", "line:12", "line:7", "grid:2x4"} {
		graphs[name] = openDevice(t, name)
	}
	for name, g := range graphs {
		t.Run(name, func(t *testing.T) {
			rng := stats.NewRand(1, 0)
			for _, n := range []int{2, 3, 4, 5, 7, 8, 12, 16, 25, 33} {
				for _, opts := range []synth.Options{quick, {ClosedForm: true}, {Effort: synth.Low, Direct: true, Fractional: true}} {
					checkNeuron(t, testkit.RandomVector(rng, n), testkit.RandomVector(rng, n), g, opts)
				}
				checkNeuron(t, hsgs.Ones(n), hsgs.Ones(n), g, quick)
			}
		})
	}
}

func TestEveryVectorOfUpToEightEntries(t *testing.T) {
	for n := 2; n <= 8; n++ {
		for signs := range uint64(1) << n {
			if gates := checkState(t, hsgs.FromWords(n, []uint64{signs}), synth.Line(3), synth.Options{}); gates > 3 {
				t.Errorf("%d gates for the signs %0*b", gates, n, signs)
			}
		}
	}
}

func TestClosedFormForAnyLength(t *testing.T) {
	rng, heron := stats.NewRand(2, 0), openDevice(t, "heron")
	for _, n := range []int{6, 9, 31, 64, 100, 127, 129, 784, 1024} {
		for _, g := range []synth.Graph{heron, synth.Line(10)} {
			checkState(t, testkit.RandomVector(rng, n), g, synth.Options{ClosedForm: true})
			checkState(t, hsgs.Ones(n), g, synth.Options{ClosedForm: true})
		}
	}
	v := testkit.RandomVector(rng, 1024)
	for name, maximum := range map[string]int{"all:10": 511, "heron": 660} {
		if gates := checkState(t, v, openDevice(t, name), synth.Options{ClosedForm: true}); gates > maximum {
			t.Errorf("%s: %d gates, expected at most %d", name, gates, maximum)
		}
	}
}

func TestGenericStatesBeatTheBoundForRealGates(t *testing.T) {
	rng := stats.NewRand(4, 0)
	// With RY and CZ alone these would need 29 and 60.
	for q, maximum := range map[int][2]int{6: {24, 22}, 7: {48, 42}} {
		v := testkit.RandomVector(rng, 1<<q)
		for i, fractional := range []bool{false, true} {
			if gates := checkState(t, v, synth.Line(q), synth.Options{Effort: synth.Low, Fractional: fractional}); gates > maximum[i] {
				t.Errorf("q=%d, fractional %v: %d gates, expected at most %d", q, fractional, gates, maximum[i])
			}
		}
	}
}

func TestSignsCostLessThanGenericAmplitudes(t *testing.T) {
	rng, gates := stats.NewRand(9, 0), 0
	for range 10 {
		gates += checkState(t, testkit.RandomVector(rng, 32), synth.Line(5), quick)
	}
	if gates > 110 { // a generic state takes 12
		t.Errorf("%d gates for 10 vectors of 32 entries, expected at most 110", gates)
	}
}

func vectorFromEdges(t *testing.T, qubits int, edges ...hsgs.Edge) hsgs.Vector {
	t.Helper()
	g, err := hsgs.FromEdges(1<<qubits, 1, edges)
	if err != nil {
		t.Fatal(err)
	}
	return g.Vector()
}

// shuffleQubits returns v with its qubits in a random order.
func shuffleQubits(rng *rand.Rand, v hsgs.Vector) hsgs.Vector {
	order := rng.Perm(v.Qubits())
	return hsgs.FromFunc(v.Len(), func(j int) bool {
		from := 0
		for i, q := range order {
			from |= j >> i & 1 << q
		}
		return v.At(from) < 0
	})
}

func TestStructuredStatesUseFewerGates(t *testing.T) {
	rng := stats.NewRand(5, 0)
	minusAt := func(n int, at ...int) hsgs.Vector {
		return hsgs.FromFunc(n, func(j int) bool { return slices.Contains(at, j) })
	}
	a, b := testkit.RandomVector(rng, 16), testkit.RandomVector(rng, 16)
	for _, c := range []struct {
		name, graph string
		v           hsgs.Vector
		most        int
	}{
		{"product", "heron", vectorFromEdges(t, 12, 1, 8, 64), 0},
		{"star", "heron", vectorFromEdges(t, 7, 0b11, 0b101, 0b1001, 0b10010, 0b100100, 0b1001000), 6},
		{"ring", "nighthawk", vectorFromEdges(t, 4, 0b0011, 0b0110, 0b1100, 0b1001), 4},
		{"one minus", "heron", minusAt(256, 77), 13},
		{"one minus, too long to fit whole", "heron", minusAt(1<<12, 1234), 24},
		{"one minus, of almost no weight", "heron", minusAt(1<<19, 54321), 50},
		{"two minuses", "heron", minusAt(256, 3, 200), 40},
		{"chain of CCZ", "heron", vectorFromEdges(t, 9, 0b111, 0b11100, 0b1110000, 0b111000000), 20},
		{"image with margins", "heron", hsgs.MustParse(
			"+++--+++" + "++-+--++" + "++-++-++" + "++++-+++" + "+++-++++" + "++--++++" + "++----++" + "+++++-++"), 20},
		{"two halves", "heron", hsgs.FromFunc(256, func(j int) bool { return a.At(j&15) != b.At(j>>4) }), 14},
	} {
		if gates := checkState(t, shuffleQubits(rng, c.v), openDevice(t, c.graph), quick); gates > c.most {
			t.Errorf("%s: %d gates, expected at most %d", c.name, gates, c.most)
		}
	}
}

func TestANDGateCounts(t *testing.T) {
	for name, expected := range map[string][]int{
		"heron":     {0, 3, 6, 11, 13, 18, 20, 25, 27, 32},
		"nighthawk": {0, 3, 6, 9, 12, 15, 18, 21, 24, 27},
		"line:30":   {0, 3, 9, 18, 23, 28, 33, 38, 43, 48},
		"all:20":    {0, 3, 6, 9, 12, 15, 18, 21, 24, 27},
	} {
		for i, maximum := range expected {
			ones := hsgs.Ones(2 << i)
			r, err := synth.Neuron(t.Context(), ones, ones, openDevice(t, name), quick)
			if err != nil {
				t.Fatal(err)
			}
			if gates := r.Circuit.Count().TwoQubitGates; gates > maximum {
				t.Errorf("%s, q=%d: %d gates, expected at most %d", name, i+1, gates, maximum)
			}
		}
	}
}

func TestANDWithFewAncillas(t *testing.T) {
	for _, c := range []struct {
		kind                        string
		ancillaCount, gatesPerInput int
	}{{"line", 1, 15}, {"line", 2, 5}, {"all", 1, 9}, {"all", 2, 3}} {
		for q := 2; q <= 10; q++ {
			ones, name := hsgs.Ones(1<<q), fmt.Sprint(c.kind, ":", q+c.ancillaCount)
			if gates := checkNeuron(t, ones, ones, openDevice(t, name), quick); gates > c.gatesPerInput*q+1 {
				t.Errorf("%s, q=%d: %d gates, expected at most %d an input", name, q, gates, c.gatesPerInput)
			}
		}
	}
}

// tree is a graph in which each qubit but the first is coupled to one before it.
type tree []int

func (t tree) NumQubits() int { return len(t) }
func (t tree) Neighbours(q int) (next []int) {
	for other, parent := range t {
		if other != q && (parent == q || other == t[q]) {
			next = append(next, other)
		}
	}
	return next
}

func TestNeuronOnAnyTree(t *testing.T) {
	rng := stats.NewRand(8, 0)
	for range 100 {
		q := 2 + rng.IntN(6)
		g := tree{0}
		for len(g) <= q || rng.IntN(2) == 0 && len(g) < 11 {
			g = append(g, len(g)-1-rng.IntN(min(len(g), 3)))
		}
		n := 1<<q - rng.IntN(2)*rng.IntN(1<<q/2)
		checkNeuron(t, testkit.RandomVector(rng, n), testkit.RandomVector(rng, n), g, synth.Options{ClosedForm: true})
	}
}

func TestSameCircuitOnAnyNumberOfThreads(t *testing.T) {
	rng := stats.NewRand(6, 0)
	input, weights := testkit.RandomVector(rng, 32), testkit.RandomVector(rng, 32)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var texts [2]strings.Builder
	for i, threads := range []int{1, 4} {
		runtime.GOMAXPROCS(threads)
		r, err := synth.Neuron(t.Context(), input, weights, openDevice(t, "heron"), quick)
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range r.Circuit.All() {
			fmt.Fprintln(&texts[i], op.Gate, op.Controls, op.Targets, op.Params)
		}
	}
	if texts[0].String() != texts[1].String() {
		t.Error("the circuits differ")
	}
}

func TestInvalidArgumentsAreRejected(t *testing.T) {
	for expected, c := range map[string]struct {
		input, weights, qubits int
		effort                 synth.Effort
	}{
		"the weights have 8":      {4, 8, 5, synth.Low},
		"has 1 entries":           {1, 1, 5, synth.Low},
		"takes 2 to 4194304":      {synth.MaxEntries + 1, synth.MaxEntries + 1, 50, synth.Low},
		"need 4 connected qubits": {8, 8, 3, synth.Low},
		"unknown effort 9":        {4, 4, 3, 9},
	} {
		_, err := synth.Neuron(t.Context(), hsgs.Ones(c.input), hsgs.Ones(c.weights), synth.Line(c.qubits), synth.Options{Effort: c.effort})
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := synth.State(ctx, testkit.RandomVector(stats.NewRand(7, 0), 1024), synth.Line(10), synth.Options{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, expected the context's error", err)
	}
}

func BenchmarkNeuron(b *testing.B) {
	heron := openDevice(b, "heron")
	for _, q := range []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 16} {
		rng := stats.NewRand(1, 0)
		input, weights := testkit.RandomVector(rng, 1<<q), testkit.RandomVector(rng, 1<<q)
		b.Run(fmt.Sprint("q=", q), func(b *testing.B) {
			var r *synth.Result
			for b.Loop() {
				var err error
				if r, err = synth.Neuron(b.Context(), input, weights, heron, synth.Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(r.Circuit.Count().TwoQubitGates), "gates")
		})
	}
}
