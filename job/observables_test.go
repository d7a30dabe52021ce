package job_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim"
)

func TestObservablesFollowTheLayout(t *testing.T) {
	line, err := device.Named("line:9", device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	target, rng := &job.Target{Device: line}, rand.New(rand.NewPCG(1, 2))
	points := [][]float64{{0.3, 1}, {2, -1}}
	options := sim.SweepOptions{Probabilities: true, Paulis: []string{"XIYIZ"}, Observables: []pauli.Sum{
		{{Coefficient: 2, String: pauli.FromMasks(1, 0)}, {Coefficient: -1, String: pauli.FromMasks(0b110, 0b1100)}},
	}}
	for trial := range 8 {
		c := testkit.RandomCircuit(rng, 5, 30, 1).ApplyExpr(circuit.RY, 3, circuit.Param("b")).ApplyExpr(circuit.RZ, 0, circuit.Param("a"))
		if trial > 0 {
			c.MeasureInto("c", 0, 1).H(4).CX(4, 2)
		}
		expected, err := sim.Sweep(t.Context(), c, points, options)
		if err != nil {
			t.Fatal(err)
		}
		compiled, err := target.Compile(t.Context(), job.Program{Circuit: c, KeepState: true})
		if err != nil {
			t.Fatal(err)
		}
		actual, err := compiled.Sweep(t.Context(), nil, points, options)
		if err != nil {
			t.Fatal(err)
		}
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }
		for i := range points {
			if !slices.EqualFunc(actual[i].Expectations, expected[i].Expectations, near) || trial > 0 && !near(actual[i].Probabilities.Get("01"), expected[i].Probabilities.Get("01")) {
				t.Fatalf("trial %d, point %d: got %v, expected %v", trial, i, actual[i], expected[i])
			}
		}
	}
	compiled, err := target.Compile(t.Context(), job.Program{Circuit: circuit.New(5).H(0).MeasureAll()})
	if err == nil {
		_, err = compiled.Simulate(t.Context(), nil, options.Options)
	}
	if err == nil || !strings.Contains(err.Error(), "Program.KeepState") {
		t.Errorf("got %v, expected a request for Program.KeepState", err)
	}
}
