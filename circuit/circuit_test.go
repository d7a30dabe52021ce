package circuit_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/testkit"
)

func TestAppendRejectsInvalidOps(t *testing.T) {
	type qubits = []circuit.Qubit
	for expected, op := range map[string]circuit.Op{
		"takes 1 target qubits, not 2":  {Gate: circuit.H, Targets: qubits{0, 1}},
		"takes 1 parameters, not 0":     {Gate: circuit.RZ, Targets: qubits{0}},
		"not a finite number":           {Gate: circuit.RZ, Targets: qubits{0}, Params: []float64{math.NaN()}},
		"qubit 200, but the circuit":    {Gate: circuit.X, Targets: qubits{200}},
		"uses qubit 70 twice":           {Gate: circuit.X, Controls: qubits{6, circuit.Not(70)}, Targets: qubits{70}},
		"only a control can be negated": {Gate: circuit.X, Targets: qubits{circuit.Not(0)}},
		"reset cannot be controlled":    {Gate: circuit.Reset, Controls: qubits{1}, Targets: qubits{0}},
		"classical bit 1, but":          {Gate: circuit.Measure, Targets: qubits{0}, Clbit: 1},
		"as many vertices":              {Gate: circuit.Hypergraph, Targets: qubits{0}, Graph: hsgs.Complete(4)},
		"not a physical channel":        {Gate: circuit.ThermalRelaxation, Targets: qubits{0}, Params: []float64{0.5, 0.9}},
		"if needs a condition":          {Gate: circuit.If, Cond: &circuit.Condition{Width: 2, Value: big.NewInt(1)}},
		"else has no matching if":       {Gate: circuit.Else},
		"end has no block":              {Gate: circuit.End},
	} {
		c := circuit.New(100).Bits("c", 1)
		if err := c.Append(op); err == nil || !strings.Contains(err.Error(), expected) || c.Len() != 0 {
			t.Errorf("got %v, expected an error with %q", err, expected)
		}
	}
	if err := circuit.New(100).Append(circuit.Op{Gate: circuit.X, Controls: qubits{6}, Targets: qubits{70}}); err != nil {
		t.Errorf("qubits 64 apart are distinct: %v", err)
	}
}

func TestInverseComposesToIdentity(t *testing.T) {
	for seed := range uint64(50) {
		c := circuit.New(4).Begin("outer").Begin("inner")
		if err := c.Compose(testkit.RandomCircuit(newRand(seed), 4, 20, 3).AddPhase(1), 2, 0, 3, 1); err != nil {
			t.Fatal(err)
		}
		inverse, err := c.End().Barrier().End().Inverse()
		if err != nil || inverse.At(0).Name != "outer†" || inverse.At(2).Name != "inner†" || c.Compose(inverse) != nil {
			t.Fatalf("the blocks are not mirrored: %v", err)
		}
		if testkit.Distance(testkit.Unitary(c), testkit.Unitary(circuit.New(4))) > tolerance {
			t.Fatalf("seed %d: not the identity", seed)
		}
	}
	if _, err := circuit.New(1).H(0).MeasureAll().Inverse(); err == nil || !strings.Contains(err.Error(), "operation 1, measure") {
		t.Errorf("got %v for a measurement", err)
	}
}

func TestComposeRemapsQubits(t *testing.T) {
	c := circuit.New(3)
	if err := c.Compose(circuit.New(2).Controlled(circuit.X, []circuit.Qubit{circuit.Not(0)}, 1), 0, 2); err != nil {
		t.Fatal(err)
	}
	if state := testkit.State(c); state[0b100] != 1 {
		t.Errorf("got %v", state)
	}
}

func TestConditionsCompareAsNumbers(t *testing.T) {
	for bits := range 8 {
		for value := range 10 {
			for relation, expected := range []bool{bits == value, bits != value, bits < value, bits <= value, bits > value, bits >= value} {
				cond := circuit.Condition{First: 2, Width: 3, Relation: circuit.Relation(relation), Value: big.NewInt(int64(value))}
				if cond.HoldsIn([]uint64{uint64(bits<<2 | 0b100011)}) != expected || cond.Accepts(big.NewInt(int64(bits))) != expected {
					t.Errorf("%d %v %d should be %v", bits, cond.Relation, value, expected)
				}
			}
		}
	}
}

func TestWideConditions(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		words := testkit.RandomVector(rng, 256).Words()
		cond := circuit.Condition{First: rng.IntN(100), Width: 1 + rng.IntN(156), Relation: circuit.Relation(rng.IntN(6)), Value: new(big.Int)}
		number := new(big.Int)
		for i := range cond.Width {
			number.SetBit(number, i, uint(words[(cond.First+i)/64]>>((cond.First+i)%64)&1))
		}
		if cond.Value.Set(number); rng.IntN(2) == 0 {
			odd := rng.IntN(cond.Width + 1)
			cond.Value.SetBit(number, odd, 1-number.Bit(odd))
		}
		if cond.HoldsIn(words) != cond.Accepts(number) {
			t.Fatalf("%+v on %x", cond, words)
		}
	}
}

func TestConditionDepthDependsOnlyOnItsBits(t *testing.T) {
	const bits = 11
	for written := range bits {
		for first := range bits {
			for width := 1; first+width <= bits; width++ {
				cond := &circuit.Condition{First: first, Width: width, Value: new(big.Int)}
				c := circuit.New(2).Bits("c", bits).H(0).Measure(0, written).Add(circuit.Op{Gate: circuit.If, Cond: cond}).X(1).End()
				if depends := first <= written && written < first+width; depends != (c.Count().Depth == 3) {
					t.Fatalf("bit %d and %+v: depth %d", written, cond, c.Count().Depth)
				}
			}
		}
	}
}

func TestCount(t *testing.T) {
	c := circuit.New(5).Bits("c", 1).
		Begin("state").H(0, 1).Hypergraph(hsgs.Complete(4), 0, 1).End().
		Barrier().Measure(0, 0).
		If(0).Begin("fix").CCX(1, 2, 3).End().End()
	expected := circuit.Count{
		Qubits: 4, Gates: 6, TwoQubitGates: 1, MultiQubitGates: 1,
		Measurements: 1, Depth: 5, TwoQubitDepth: 2,
		ByKind:     []circuit.KindCount{{Kind: "z", Count: 2}, {Kind: "h", Count: 2}, {Kind: "cz", Controls: 1, Count: 1}, {Kind: "ccx", Controls: 2, Count: 1}},
		ByControls: []int{4, 1, 1},
		ByBlock: []circuit.BlockCount{
			{Name: "state", Gates: 5, TwoQubitGates: 1},
			{Name: "fix", Gates: 1, MultiQubitGates: 1},
		},
	}
	if diff := cmp.Diff(expected, c.Count()); diff != "" {
		t.Error(diff)
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	c, width := testkit.RandomCircuit(newRand(1), 6, 100, 3), 0
	if allocations := testing.AllocsPerRun(3, func() {
		for _, op := range c.All() {
			width += op.Width()
		}
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkAppend(b *testing.B) {
	for b.Loop() {
		c := circuit.New(100)
		for i := range circuit.Qubit(500_000) {
			c.RZ(1, i%100).CZ(i%100, (i+1)%100)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	c, _ := circuit.State(testkit.RandomVector(newRand(1), 1<<20), circuit.HSGS)
	for b.Loop() {
		c.Count()
	}
}
