package transpile_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

// Other tools export each controlled phase as CX·RZ·CX. Its smallest angles must still commute.
func TestWideFourierTransformTakesTwoGatesPerPair(t *testing.T) {
	const n = 30
	c := circuit.New(n)
	for i := range circuit.Qubit(n) {
		c.H(i)
		for j := i + 1; j < n; j++ {
			angle := math.Ldexp(math.Pi, int(i)-int(j)-1)
			c.RZ(angle, i).CX(i, j).RZ(-angle, j).CX(i, j).RZ(angle, j)
		}
	}
	result := mustCompile(t, c, loadDevice("heron"), transpile.Options{Effort: synth.Low})
	if count := countTwoQubitGates(result); count > n*n-1 {
		t.Errorf("got %d two-qubit gates, expected at most %d", count, n*n-1)
	}
}

func newQAOA(rng *rand.Rand, n, layerCount int, hasBarriers bool) *circuit.Circuit {
	var edges [][]circuit.Qubit
	for range 2 * n {
		edges = append(edges, chooseQubits(rng, n, 2))
	}
	c := circuit.New(n)
	for range layerCount {
		for _, edge := range edges {
			addControlledPhase(c, 0.1+rng.Float64()/2, edge[0], edge[1])
		}
		for q := range circuit.Qubit(n) {
			c.RX(0.3+rng.Float64(), q)
		}
		if hasBarriers {
			c.Barrier()
		}
	}
	return c
}

func TestRepeatedLayersKeepTheUnitary(t *testing.T) {
	forRandomCases(t, func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options) {
		if n > 2 {
			c := newQAOA(rng, n, 2+rng.IntN(3), rng.IntN(2) == 0)
			requireSameUnitary(t, rng, c, mustCompile(t, c, dev, options))
		}
	})
}

// A symbolic ZZ rotation is routed as one commuting gate, like a numeric one.
func TestSymbolicLayersAreRoutedAsPhaseGates(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 8))
		// A T gate after the rotation prevents the grouping, so the complete graphs have none.
		n, isComplete, extraGateCount := 5+rng.IntN(3), seed%2 == 0, 3+int(seed%2)
		c := circuit.New(n).AddParameters("a", "b")
		var edges [][2]circuit.Qubit
		for a := range circuit.Qubit(n) {
			for b := range a {
				if isComplete || rng.IntN(2) == 0 {
					edges = append(edges, [2]circuit.Qubit{a, b})
				}
			}
		}
		for range 2 {
			for _, edge := range edges {
				c.CX(edge[0], edge[1]).ApplyExpr(circuit.RZ, edge[1], circuit.Param("a").Scale(0.5+rng.Float64()))
				c.Apply([]circuit.Gate{circuit.X, circuit.Y, circuit.Z, circuit.T}[rng.IntN(extraGateCount)], edge[1]).CX(edge[0], edge[1])
			}
			for q := range circuit.Qubit(n) {
				c.ApplyExpr(circuit.RX, q, circuit.Param("b"))
			}
		}
		values, dev := []float64{0.3, 0.7}, loadDevice("line:7")
		result := mustCompile(t, c, dev, transpile.Options{})
		if count, limit := countTwoQubitGates(result), 2*(n*n-1); isComplete && count > limit {
			t.Errorf("seed %d: got %d two-qubit gates, expected at most %d", seed, count, limit)
		}
		result.Circuit = testkit.Must(result.Circuit.Bind(values))
		requireSameUnitary(t, rng, testkit.Must(c.Bind(values)), result)
	}
}

func TestDefaultModeIsNoWorseThanAnyInput(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 7))
		c := concatenate(circuit.New(9).H(circuit.Range(9)...), newQAOA(rng, 9, 1+rng.IntN(3), false)).MeasureAll()
		program := mustCompile(t, c, loadDevice("heron"), transpile.Options{Effort: synth.Low})
		subroutine := mustCompile(t, c, loadDevice("heron"), transpile.Options{Effort: synth.Low, AnyInput: true})
		if count, limit := countTwoQubitGates(program), countTwoQubitGates(subroutine); count > limit {
			t.Errorf("seed %d: got %d two-qubit gates, and %d with AnyInput", seed, count, limit)
		}
		if _, err := transpile.Verify(t.Context(), c, program); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// Heron has no path of over 129 qubits, and only cycles whose length is a multiple of 4.
func TestLongChainsAndRingsTakeFewSwaps(t *testing.T) {
	for _, test := range []struct{ qubitCount, gateCount, maxAdded int }{{150, 149, 75}, {89, 89, 12}} {
		c, labels := circuit.New(test.qubitCount), rand.New(rand.NewPCG(1, 1)).Perm(test.qubitCount)
		for i := range test.gateCount {
			a, b := circuit.Qubit(labels[i]), circuit.Qubit(labels[(i+1)%test.qubitCount])
			c.RY(1, a).RX(2, b).CX(a, b)
		}
		result := mustCompile(t, c, loadDevice("heron"), transpile.Options{})
		if added := countTwoQubitGates(result) - test.gateCount; added > test.maxAdded {
			t.Errorf("%d qubits: routing adds %d gates, expected at most %d", test.qubitCount, added, test.maxAdded)
		}
	}
}
