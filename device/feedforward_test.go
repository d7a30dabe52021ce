package device

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

// selectBranches returns the gates of c that run when its classical bits are clbits.
func selectBranches(c *circuit.Circuit, clbits uint64) *circuit.Circuit {
	selected, skipped := circuit.New(c.Qubits()), uint64(0) // a stack of bits, one for each open branch
	for _, op := range c.All() {
		switch {
		case op.Gate == circuit.If:
			if skipped <<= 1; !op.Cond.HoldsIn([]uint64{clbits}) {
				skipped |= 1
			}
		case op.Gate == circuit.Else:
			skipped ^= 1
		case op.Gate == circuit.End:
			skipped >>= 1
		case skipped == 0:
			selected.Add(op)
		}
	}
	return selected
}

func TestExpressionsAndNestedBranchesAreLowered(t *testing.T) {
	d, _ := Named("heron", Options{})
	rng := rand.New(rand.NewPCG(1, 5))
	var generate func(depth int) *circuit.ClassicalExpr
	generate = func(depth int) *circuit.ClassicalExpr {
		if depth == 0 {
			return []*circuit.ClassicalExpr{
				circuit.ReadBits(rng.IntN(5), 1), circuit.ReadBits(rng.IntN(5), 1).Not(),
				circuit.CompareBits(0, 3, circuit.Relation(rng.IntN(6)), big.NewInt(rng.Int64N(9))),
				circuit.ReadBits(0, 3).Apply("&", circuit.Literal(6)).Apply("==", circuit.Literal(rng.Int64N(8))),
			}[rng.IntN(4)]
		}
		return generate(depth-1).Apply([]circuit.Operator{"^", "&&", "||", "==", "+", "<"}[rng.IntN(6)], generate(rng.IntN(depth)))
	}
	loweredCount := 0
	for range 150 {
		c := circuit.New(3).Bits("a", 3).Bits("b", 2)
		c.IfExpr(generate(rng.IntN(3))).Add(testkit.RandomGate(rng, 3, 1)).IfExpr(generate(0)).X(0).Y(1).End().Else().Add(testkit.RandomGate(rng, 3, 1)).End()
		lowered, err := d.LowerConditions(c)
		if err != nil {
			continue
		}
		if loweredCount++; d.findUnloadable(lowered) != "" {
			t.Fatal("the result has " + d.findUnloadable(lowered))
		}
		for clbits := range uint64(32) {
			if distance := testkit.DistanceUpToPhase(testkit.Unitary(selectBranches(c, clbits)), testkit.Unitary(selectBranches(lowered, clbits))); distance > 1e-9 {
				t.Fatalf("distance %g on the bits %05b", distance, clbits)
			}
		}
	}
	if loweredCount < 130 {
		t.Errorf("only %d of 150 circuits were lowered", loweredCount)
	}
}

func TestParityIsLinearInItsBits(t *testing.T) {
	d, _ := Named("heron", Options{})
	parity := circuit.Literal(0)
	for i := range 40 {
		parity = parity.Apply("^", circuit.ReadBits(i, 1))
	}
	for expected, c := range map[int]*circuit.Circuit{
		40: circuit.New(2).Bits("m", 40).IfExpr(parity).X(0).Z(1).End(),
		80: circuit.New(2).Bits("m", 40).IfExpr(parity).RY(0.3, 0).End(),
	} {
		lowered, err := d.LowerConditions(c)
		if err != nil {
			t.Fatal(err)
		}
		got := 0
		for _, op := range lowered.All() {
			if op.Gate == circuit.If {
				got++
			}
		}
		if got != expected {
			t.Errorf("got %d conditions, expected %d", got, expected)
		}
	}
}
