package sim_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/sim"
)

func TestStoresMatchReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 8))
	for range 200 {
		c := circuit.New(3).Bits("m", 3).RY(1, 0)
		if _, err := c.AddScratchBits("scratch", 2); err != nil {
			t.Fatal(err)
		}
		for range 10 {
			q, e := circuit.Qubit(rng.IntN(3)), circuit.ReadBits(rng.IntN(4), 2).Apply("+", circuit.ReadBits(rng.IntN(5), 1))
			switch rng.IntN(5) {
			case 0:
				c.Store(rng.IntN(4), 2, e)
			case 1:
				c.IfExpr(e).RY(1, q).Store(rng.IntN(5), 1, e.Not()).End()
			case 2:
				c.RY(1, q)
			default:
				c.Measure(q, rng.IntN(5))
			}
		}
		expected := testkit.Probabilities(c.Measure(0, 0))
		for _, c := range []*circuit.Circuit{c, c.SimplifyStores()} {
			if got, err := sim.Probabilities(t.Context(), c); err != nil || testkit.TotalVariation(got, expected) > 1e-10 {
				t.Fatalf("got %v, %v, expected %v", got, err, expected)
			}
		}
	}
}

// Each shot of a Clifford circuit must flip its last qubit exactly if the condition holds on its outcome.
func TestExpressionsInPauliFrames(t *testing.T) {
	bit := func(i int) *circuit.ClassicalExpr { return circuit.ReadBits(i, 1) }
	for _, e := range []*circuit.ClassicalExpr{
		bit(0).Apply("^", bit(1)).Apply("^", bit(5)), bit(0).Apply("&&", bit(3)).Not().Apply("||", bit(2)),
		circuit.ReadBits(0, 3).Apply("+", circuit.ReadBits(3, 3)).Apply("<", circuit.Literal(6)),
	} {
		data := circuit.Range(12)
		c := circuit.New(13).H(data...).MeasureInto("m", data...).Bits("out", 1).If(11).IfExpr(e).X(12).End().End().Measure(12, 12)
		result, err := sim.Run(t.Context(), c, sim.Options{Shots: 3000, Seed: 1, Method: sim.MethodStabilizer})
		if err != nil {
			t.Fatal(err)
		}
		for i := range result.Counts.Len() {
			if row := result.Counts.Row(i); row.IsSet(12) != (row.IsSet(11) && e.Evaluate(row) != 0) {
				t.Fatalf("got the outcome %013b", row[0])
			}
		}
	}
}

func TestWhileLoop(t *testing.T) {
	// The loop flips qubit 1 on each failure, which has probability 1/2, so an even number of flips has probability 2/3.
	c := circuit.New(2).Bits("out", 1)
	flag, err := c.AddScratchBits("flag", 1)
	if err != nil {
		t.Fatal(err)
	}
	isSet := circuit.ReadBits(flag.First, 1)
	c.H(0).Measure(0, flag.First).While(isSet).X(1).Reset(0).H(0).Measure(0, flag.First).End().Measure(1, 0)
	result, err := sim.Run(t.Context(), c, sim.Options{Probabilities: true, Shots: 4000, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if p, n := result.Probabilities.Get("0"), result.Counts.Get("0"); math.Abs(p-2.0/3) > 1e-9 || n < 2500 || n > 2830 {
		t.Errorf("got the probability %v and the count %d, expected 2/3", p, n)
	}
	endless := circuit.New(1).X(0).MeasureAll().While(circuit.ReadBits(0, 1)).H(0).End()
	if _, err := sim.Run(t.Context(), endless, sim.Options{Shots: 10}); err == nil || !strings.Contains(err.Error(), "limit of 1000 iterations") {
		t.Errorf("got %v for an endless loop", err)
	}
}

// The loop continues with probability 0.99, so one shot in 23,000 exceeds the limit.
func TestRareLoopOverflowRejectsAnExactResult(t *testing.T) {
	c := circuit.New(1).Bits("c", 1).X(0).Measure(0, 0).While(circuit.ReadBits(0, 1)).RY(0.2, 0).Measure(0, 0).End()
	_, err := sim.Run(t.Context(), c, sim.Options{Shots: 10, Activation: true})
	if err == nil || !strings.Contains(err.Error(), "limit of 1000 iterations") {
		t.Errorf("got error %v, expected the limit on iterations", err)
	}
}
