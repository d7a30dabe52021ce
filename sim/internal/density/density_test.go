package density

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

// With eight qubits, a step has several chunks and blocks occur at every bit position.
func TestUnitaryNetworkMatchesTheStateVector(t *testing.T) {
	const qubits = 8
	rng := stats.NewRand(1, 0)
	c, network, terminals := circuit.New(qubits), NewNetwork(qubits), make([]Terminal, qubits)
	for range 60 {
		order, angles := rng.Perm(qubits), []float64{6 * rng.Float64(), 6 * rng.Float64(), 6 * rng.Float64()}
		pair := []circuit.Qubit{circuit.Qubit(order[0]), circuit.Qubit(order[1])}
		c.Apply(circuit.U, pair[0], angles...).Add(circuit.Op{Gate: circuit.ECR, Targets: pair})
		network.Apply1(Unitary1(circuit.U.Matrix2(angles...)), order[0])
		network.Apply2(Unitary2(circuit.ECR.Matrix4()), order[0], order[1])
	}
	for q := 1; q < qubits; q++ {
		terminals[q] = Measurement(0, 0)
	}
	plan, done := network.Plan(terminals), 0.0
	got, err := plan.Run(t.Context(), func(fraction float64) { done += fraction })
	if err != nil || plan.IndexBits != 2*qubits || math.Abs(done-1) > 1e-12 {
		t.Fatalf("error %v, %d bits, progress %v", err, plan.IndexBits, done)
	}
	expected := make([]float64, 1<<(qubits-1))
	for i, z := range testkit.State(c) {
		outcome := 0
		for bit, q := range plan.MeasuredQubits {
			outcome |= i >> q & 1 << bit
		}
		expected[outcome] += real(z)*real(z) + imag(z)*imag(z)
	}
	if !floats.EqualApprox(got, expected, 1e-12) {
		t.Errorf("the probabilities differ by %g", floats.Distance(got, expected, math.Inf(1)))
	}
}

func TestVectorMixersMatchTheGoLoop(t *testing.T) {
	rng := stats.NewRand(1, 0)
	state, matrix := make([]float64, 1<<10), new([256]float64)
	for _, numbers := range [][]float64{state, matrix[:]} {
		for i := range numbers {
			numbers[i] = rng.NormFloat64()
		}
	}
	for _, positions := range [][]int{{}, {4}, {0, 2}, {7, 1}} {
		s := step{offsets: []int{0}, columns: []int{0}}
		for side, position := range positions {
			s.addInput(side, position)
		}
		expected, base := make([]float64, 12*16), depositBits(4, s.inputMask)
		mixGeneric(expected, state, matrix, 16, s.offsets, s.inputMask, base)
		for i, vector := range mixers {
			got := make([]float64, len(expected)+1)
			vector(got[:len(expected)], state, matrix, s.offsets, s.inputMask, base)
			if !floats.EqualApprox(got[:len(expected)], expected, 1e-12) || got[len(expected)] != 0 {
				t.Errorf("mixer %d differs with qubits at %v", i, positions)
			}
		}
	}
}
