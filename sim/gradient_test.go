package sim_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim"
)

func ExampleGradient() {
	c := circuit.New(2).ApplyExpr(circuit.RY, 0, circuit.Param("theta")).CX(0, 1)
	hamiltonian, err := pauli.ReadSum(strings.NewReader("1 Z0\n2 X0 X1"), 2)
	if err != nil {
		log.Fatal(err)
	}
	energy, gradient, err := sim.Gradient(context.Background(), c, hamiltonian, []float64{math.Pi / 2}, sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f\n", energy, gradient)
	// Output: 2.000 [-1.000]
}

func ExampleSweep() {
	c := circuit.New(1).ApplyExpr(circuit.RX, 0, circuit.Param("theta"))
	results, err := sim.Sweep(context.Background(), c, [][]float64{{0}, {1}, {2}}, sim.SweepOptions{Paulis: []string{"Z"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Printf("%.4f\n", result.Expectations[0])
	}
	// Output:
	// 1.0000
	// 0.5403
	// -0.4161
}

func newRandomSum(rng *rand.Rand, qubitCount, termCount int) (sum pauli.Sum) {
	for range termCount {
		mask := func() uint64 { return rng.Uint64() & rng.Uint64() & (1<<qubitCount - 1) }
		sum = append(sum, pauli.Term{Coefficient: rng.NormFloat64(), String: pauli.FromMasks(mask(), mask())})
	}
	return sum
}

// computeReferenceEnergy evaluates sum on the reference simulator's state.
func computeReferenceEnergy(c *circuit.Circuit, sum pauli.Sum) (energy float64) {
	state := testkit.State(c)
	for _, term := range sum {
		for column, z := range state {
			row := column
			for q, operator := range term.String.Factors() {
				value := column >> q & 1
				z *= [...][2]complex128{pauli.X: {1, 1}, pauli.Y: {1i, -1i}, pauli.Z: {1, -1}}[operator][value]
				if operator != pauli.Z {
					row ^= 1 << q
				}
			}
			energy += term.Coefficient * real(cmplx.Conj(state[row])*z)
		}
	}
	return energy
}

// newRandomAnsatz replaces most angles of a random circuit by expressions of shared parameters.
func newRandomAnsatz(rng *rand.Rand, qubitCount, gateCount int) *circuit.Circuit {
	c := circuit.New(qubitCount)
	parameter := func() *circuit.Expr { return circuit.Param(fmt.Sprint("p", rng.IntN(4))) }
	for _, op := range testkit.RandomCircuit(rng, qubitCount, gateCount, min(qubitCount-1, 5)).All() {
		if len(op.Params) > 0 && rng.IntN(5) > 0 {
			op.Exprs = make([]*circuit.Expr, len(op.Params))
			for i := range op.Exprs {
				op.Exprs[i] = []*circuit.Expr{parameter(), parameter().Mul(parameter()), parameter().Apply("sin").Scale(2), nil}[rng.IntN(3+min(i, 1))]
			}
		}
		c.Add(op)
	}
	return c
}

func bindValues(t testing.TB, c *circuit.Circuit, values []float64) *circuit.Circuit {
	bound, err := c.Bind(values)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 100 {
		qubitCount := 2 + trial%8
		if trial%16 == 5 {
			qubitCount = 14 // wide enough that qubits are discarded
		}
		c, sum := newRandomAnsatz(rng, qubitCount, 40+rng.IntN(40)), newRandomSum(rng, qubitCount, 1+rng.IntN(3))
		values := make([]float64, len(c.Parameters()))
		for i := range values {
			values[i] = rng.NormFloat64() * float64(min(trial%10, 1)) // at 0, many gates are the identity
		}
		options, tolerance := sim.Options{}, 1e-6
		if trial%7 == 0 {
			options.Precision, tolerance = sim.Single, 1e-4
		}
		energy, gradient, err := sim.Gradient(t.Context(), c, sum, values, options)
		if expected := computeReferenceEnergy(bindValues(t, c, values), sum); err != nil || !(math.Abs(energy-expected) < tolerance) {
			t.Fatalf("trial %d: energy %g, expected %g; error %v", trial, energy, expected, err)
		}
		for i := range values {
			const step = 1e-5
			energyAt := func(offset float64) float64 {
				shifted := slices.Clone(values)
				shifted[i] += offset
				result, err := sim.Run(t.Context(), bindValues(t, c, shifted), sim.Options{Observables: []pauli.Sum{sum}})
				if err != nil {
					t.Fatal(err)
				}
				return result.Expectations[0]
			}
			if expected := (energyAt(step) - energyAt(-step)) / (2 * step); !(math.Abs(gradient[i]-expected) < tolerance) {
				t.Fatalf("trial %d: derivative %d is %g, expected %g", trial, i, gradient[i], expected)
			}
		}
	}
}

func TestGradientSimulatesOnlyTheLightCone(t *testing.T) {
	theta := circuit.Param("theta")
	c := circuit.New(200).H(circuit.Range(100)...).Reset(150).ApplyExpr(circuit.RY, 150, theta).CX(150, 170).MeasureInto("c", 170)
	sum, err := pauli.ReadSum(strings.NewReader("2 Z170 Z199 X5\n3 Z150 X198"), 200)
	if err != nil {
		t.Fatal(err)
	}
	energy, gradient, err := sim.Gradient(t.Context(), c, sum, []float64{0.7}, sim.Options{})
	if err != nil || math.Abs(energy-2*math.Cos(0.7)) > 1e-12 || math.Abs(gradient[0]+2*math.Sin(0.7)) > 1e-12 {
		t.Errorf("got %g, %v, %v", energy, gradient, err)
	}
}

func TestGradientRejectsInvalidInput(t *testing.T) {
	rotation := func() *circuit.Circuit { return circuit.New(2).ApplyExpr(circuit.RY, 0, circuit.Param("theta")) }
	z := func(qubit int) pauli.Sum { return pauli.Sum{{Coefficient: 1, String: pauli.FromMasks(0, 1<<qubit)}} }
	for _, test := range []struct {
		c        *circuit.Circuit
		sum      pauli.Sum
		expected string
	}{
		{rotation().Reset(0), z(0), "operation 1 is reset"},
		{rotation().MeasureInto("c", 0).H(0), z(0), "acts on qubit 0 after its measurement"},
		{rotation().Apply(circuit.Depolarize, 0, 0.1), z(0), "needs a unitary circuit"},
		{rotation(), z(2), "acts on qubit 2, but the circuit has 2 qubits"},
		{rotation(), pauli.Sum{{Coefficient: math.NaN()}}, "coefficient NaN"},
	} {
		if _, _, err := sim.Gradient(t.Context(), test.c, test.sum, []float64{1}, sim.Options{}); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("got %v, expected %q", err, test.expected)
		}
	}
}

func TestObservablesMatchTheReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 30 {
		qubitCount := 2 + trial%14 // the widest have several subsystems
		c := testkit.RandomCircuit(rng, qubitCount, 2*qubitCount, 1)
		sums := []pauli.Sum{newRandomSum(rng, qubitCount, 6), nil, newRandomSum(rng, qubitCount, 2)}
		result, err := sim.Run(t.Context(), c, sim.Options{Paulis: []string{"Z0"}, Observables: sums})
		if err != nil || len(result.Expectations) != 4 {
			t.Fatal(result, err)
		}
		for i, sum := range append([]pauli.Sum{{{Coefficient: 1, String: pauli.FromMasks(0, 1)}}}, sums...) {
			if expected := computeReferenceEnergy(c, sum); !(math.Abs(result.Expectations[i]-expected) < 1e-12) {
				t.Fatalf("trial %d: observable %d is %g, expected %g", trial, i, result.Expectations[i], expected)
			}
		}
	}
}

// A sum is read from one density matrix, and a single string from a network of its own.
func TestNoisySumEqualsItsSeparateTerms(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for trial := range 10 {
		c := circuit.New(6)
		for _, op := range testkit.RandomCircuit(rng, 5, 4+4*trial, 0).All() {
			c.Add(op).Apply(circuit.ThermalRelaxation, op.Targets[0], 0.95, 0.9)
		}
		if trial%2 == 1 {
			c.MeasureInto("m", 0).If(0).H(1).End()
		}
		evaluate := func(sum pauli.Sum) float64 {
			result, err := sim.Run(t.Context(), c, sim.Options{Observables: []pauli.Sum{sum}, Method: sim.MethodDensity})
			if err != nil {
				t.Fatal(err)
			}
			return result.Expectations[0]
		}
		sum, expected := newRandomSum(rng, 6, 200), 0.0
		for term := range slices.Chunk(sum, 1) {
			expected += evaluate(term)
		}
		if actual := evaluate(sum); !(math.Abs(actual-expected) < 1e-12) {
			t.Errorf("trial %d: got %g, expected %g", trial, actual, expected)
		}
	}
}

func TestSweepIsIndependentOfShardsAndThreads(t *testing.T) {
	c := circuit.New(3).H(0).ApplyExpr(circuit.RY, 1, circuit.Param("a")).CX(0, 2).MeasureAll()
	points := [][]float64{{0}, {1}, {1}, {2}, {3}}
	var progress []float64
	sweep := func(first, end, threads int) (counts []map[string]int) {
		progress = nil
		options := sim.SweepOptions{Shots: 1000, Seed: 5, Threads: threads, FirstPoint: first, Progress: func(done float64) { progress = append(progress, done) }}
		results, err := sim.Sweep(t.Context(), c, points[first:end], options)
		if err != nil {
			t.Fatal(err)
		}
		for _, result := range results {
			counts = append(counts, result.Counts.Map())
		}
		return counts
	}
	whole := sweep(0, 5, 0)
	if !slices.IsSorted(progress) || math.Abs(progress[len(progress)-1]-1) > 1e-9 {
		t.Errorf("progress was %v", progress)
	}
	if sharded := append(sweep(0, 2, 1), sweep(2, 5, 3)...); !reflect.DeepEqual(whole, sharded) || reflect.DeepEqual(whole[1], whole[2]) {
		t.Errorf("whole %v, sharded %v", whole, sharded)
	}
	if _, err := sim.Sweep(t.Context(), c, [][]float64{{1}, {1, 2}}, sim.SweepOptions{}); err == nil || !strings.HasPrefix(err.Error(), "point 1: ") {
		t.Errorf("got %v, expected an error at point 1", err)
	}
}

// newLayeredAnsatz returns RY and RZ layers between CX chains, with random values for its parameters.
func newLayeredAnsatz(qubitCount, layerCount int) (c *circuit.Circuit, values []float64) {
	c, rng := circuit.New(qubitCount), rand.New(rand.NewPCG(5, 6))
	for layer := range layerCount {
		for q := circuit.Qubit(qubitCount - 1); q > 0 && layer > 0; q-- {
			c.CX(q-1, q)
		}
		for _, gate := range []circuit.Gate{circuit.RY, circuit.RZ} {
			for _, q := range circuit.Range(qubitCount) {
				c.ApplyExpr(gate, q, circuit.Param(fmt.Sprint("p", len(values))))
				values = append(values, 6*rng.Float64())
			}
		}
	}
	return c, values
}

// BenchmarkGradient compares one energy of a Heisenberg chain with its gradient.
func BenchmarkGradient(b *testing.B) {
	for _, qubitCount := range []int{8, 18, 22} {
		c, values := newLayeredAnsatz(qubitCount, 4)
		var sum pauli.Sum
		for q := range qubitCount - 1 {
			for _, masks := range [][2]uint64{{3, 0}, {3, 3}, {0, 3}} {
				sum = append(sum, pauli.Term{Coefficient: 1, String: pauli.FromMasks(masks[0]<<q, masks[1]<<q)})
			}
		}
		b.Run(fmt.Sprint(qubitCount, "/energy"), func(b *testing.B) {
			for b.Loop() {
				if _, err := sim.Sweep(b.Context(), c, [][]float64{values}, sim.SweepOptions{Observables: []pauli.Sum{sum}}); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint(qubitCount, "/gradient"), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := sim.Gradient(b.Context(), c, sum, values, sim.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// newMolecularSum returns a sum with the structure of a molecule under the Jordan–Wigner
// transformation: all ZZ terms, and double excitations of four terms each.
func newMolecularSum(qubitCount, excitationCount int) (sum pauli.Sum) {
	rng := rand.New(rand.NewPCG(7, 8))
	for a := range qubitCount {
		for b := range a + 1 {
			sum = append(sum, pauli.Term{Coefficient: rng.NormFloat64(), String: pauli.FromMasks(0, 1<<a|1<<b)})
		}
	}
	for range excitationCount {
		q := slices.Sorted(slices.Values(rng.Perm(qubitCount)[:4]))
		a, b, c, d := uint64(1)<<q[0], uint64(1)<<q[1], uint64(1)<<q[2], uint64(1)<<q[3]
		zString, coefficient := (b-2*a)|(d-2*c), rng.NormFloat64()
		for i, ys := range []uint64{a | b, c | d, b | c, a | d} {
			sum = append(sum, pauli.Term{Coefficient: coefficient * float64(1-i&2), String: pauli.FromMasks(a|b|c|d, zString|ys)})
		}
	}
	return sum
}

func BenchmarkHamiltonian(b *testing.B) {
	for _, size := range [][2]int{{8, 37}, {14, 140}, {18, 430}, {22, 1080}} {
		c, values := newLayeredAnsatz(size[0], 3)
		sum := newMolecularSum(size[0], size[1])
		b.Run(fmt.Sprintf("%d/%d-terms", size[0], len(sum)), func(b *testing.B) {
			for b.Loop() {
				if _, err := sim.Sweep(b.Context(), c, [][]float64{values}, sim.SweepOptions{Observables: []pauli.Sum{sum}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
