package transpile_test

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

func addRandomClifford(rng *rand.Rand, c *circuit.Circuit, gateCount int) *circuit.Circuit {
	for range gateCount {
		qubits := chooseQubits(rng, c.Qubits(), 2)
		c.Controlled([]circuit.Gate{circuit.H, circuit.S, circuit.SX, circuit.Y}[rng.IntN(4)], nil, qubits[rng.IntN(2)]).CX(qubits[0], qubits[1])
	}
	return c
}

// addPauliRotations adds rotations about random Pauli strings, each as a CX ladder. Some strings
// repeat, and some angles sum to a Clifford.
func addPauliRotations(rng *rand.Rand, c *circuit.Circuit, count, maxWeight int) *circuit.Circuit {
	var ladders []*circuit.Circuit
	var targets []circuit.Qubit
	for range count {
		if len(ladders) == 0 || rng.IntN(4) > 0 {
			ladder, qubits := circuit.New(c.Qubits()), chooseQubits(rng, c.Qubits(), 1+rng.IntN(maxWeight))
			for i, q := range qubits {
				if ladder.Controlled([]circuit.Gate{circuit.H, circuit.SX, circuit.Z}[rng.IntN(3)], nil, q); i > 0 {
					ladder.CX(qubits[i-1], q)
				}
			}
			ladders, targets = append(ladders, ladder), append(targets, qubits[len(qubits)-1])
		}
		i := max(len(ladders)-1-rng.IntN(3), 0)
		_ = c.Compose(ladders[i])
		c.RZ([]float64{math.Pi / 4, -math.Pi / 4, rng.NormFloat64()}[rng.IntN(3)], targets[i])
		_ = c.Compose(testkit.Must(ladders[i].Inverse()))
	}
	return c
}

func TestResynthesisKeepsUnitary(t *testing.T) {
	shorterCount := 0
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 2))
		n := 3 + rng.IntN(5)
		dev, options := randomDevice(rng, n+rng.IntN(3)), transpile.Options{Seed: seed, Effort: synth.Low}
		if rng.IntN(4) == 0 {
			options.Layout = rng.Perm(n)
		}
		c := concatenate(randomCircuit(rng, n), addPauliRotations(rng, addRandomClifford(rng, circuit.New(n), 60), rng.IntN(50), n))
		result := mustCompile(t, c, dev, options)
		requireSameUnitary(t, rng, c, result)
		if options.DisableDiagonalSynthesis = true; countTwoQubitGates(result) < countTwoQubitGates(mustCompile(t, c, dev, options)) {
			shorterCount++
		}
	}
	if shorterCount < 30 {
		t.Errorf("resynthesis shortened %d of 40 circuits, expected at least 30", shorterCount)
	}
}

// A long region uses the largest window, in which every slot is taken.
func TestResynthesisOfLongRegion(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 8))
	c := addPauliRotations(rng, circuit.New(5), 800, 5)
	requireSameUnitary(t, rng, c, mustCompile(t, c, loadDevice("line:5"), transpile.Options{}))
}

func TestResynthesisAroundMeasurements(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 3))
		n := 3 + rng.IntN(3)
		c := circuit.New(n).Bits("m", 1)
		for range 3 {
			addPauliRotations(rng, addRandomClifford(rng, c, 40), 4, n)
			switch qubits := chooseQubits(rng, n, 2); rng.IntN(3) {
			case 0:
				c.Barrier(qubits...)
			case 1:
				c.Reset(qubits[0])
			default:
				c.Measure(qubits[0], 0).Add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{Width: 1, Value: big.NewInt(1)}})
				c.RY(1, qubits[1]).End()
			}
		}
		addRandomClifford(rng, c, 40).MeasureInto("c", circuit.Range(n)...)
		result := mustCompile(t, c, randomDevice(rng, n+1), transpile.Options{Effort: synth.Low})
		requireSameDistribution(t, c, result.Circuit)
		if count := countTwoQubitGates(result); count > 160 {
			t.Errorf("seed %d: %d two-qubit gates, expected fewer than the 160 of the source's Cliffords", seed, count)
		}
	}
}

// propagatePauli returns the Heisenberg evolution of a Pauli string under c, as coefficients by string.
// It conjugates by each gate's matrix, and so shares no code with the resynthesis.
func propagatePauli(t *testing.T, c *circuit.Circuit, start []byte) map[string]float64 {
	paulis := [4]circuit.Matrix2{{{1, 0}, {0, 1}}, circuit.X.Matrix2(), circuit.Z.Matrix2(), circuit.Y.Matrix2()}
	type term struct {
		factors     []byte // indices into paulis
		coefficient float64
	}
	terms := []term{{slices.Clone(start), 1}}
	applyMatrix := func(u circuit.Matrix2, q int) {
		count := len(terms)
		for i := range count {
			from, isFirst := terms[i], true
			if from.factors[q] == 0 {
				continue
			}
			image := u.Mul(paulis[from.factors[q]]).Mul(u.Adjoint())
			for axis := byte(1); axis < 4; axis++ {
				product := image.Mul(paulis[axis])
				if weight := real(product[0][0]+product[1][1]) / 2; math.Abs(weight) > 1e-9 && isFirst {
					from.factors[q], terms[i].coefficient, isFirst = axis, from.coefficient*weight, false
				} else if math.Abs(weight) > 1e-9 {
					terms = append(terms, term{slices.Clone(from.factors), from.coefficient * weight})
					terms[len(terms)-1].factors[q] = axis
				}
			}
		}
		if len(terms) > count {
			sums := map[string]float64{}
			for _, each := range terms {
				sums[string(each.factors)] += each.coefficient
			}
			terms = terms[:0]
			for factors, sum := range sums {
				if math.Abs(sum) > 1e-9 {
					terms = append(terms, term{[]byte(factors), sum})
				}
			}
		}
	}
	for _, op := range c.All() {
		target := op.Targets[0].Index()
		switch {
		case op.Width() == 1:
			applyMatrix(op.Gate.Matrix2(op.Params...), target)
			continue
		case op.Gate == circuit.X:
			applyMatrix(circuit.H.Matrix2(), target)
		case op.Gate != circuit.Z:
			t.Fatalf("propagatePauli does not support %v", op.Gate)
		}
		for i := range terms {
			a, b := &terms[i].factors[op.Controls[0].Index()], &terms[i].factors[target]
			if *a&*b&1 == 1 && *a != *b {
				terms[i].coefficient *= -1
			}
			*a, *b = *a^*b&1<<1, *b^*a&1<<1
		}
		if op.Gate == circuit.X {
			applyMatrix(circuit.H.Matrix2(), target)
		}
	}
	result := map[string]float64{}
	for _, each := range terms {
		result[string(each.factors)] = each.coefficient
	}
	return result
}

// requireSamePropagation compares the images of X and Z on every stride-th qubit, through the layouts.
func requireSamePropagation(t *testing.T, c *circuit.Circuit, result *transpile.Result, stride int) {
	t.Helper()
	toPhysical := func(factors []byte, layout []int) []byte {
		physical := make([]byte, result.Circuit.Qubits())
		for q, factor := range factors {
			physical[layout[q]] = factor
		}
		return physical
	}
	for i := 0; i < 2*c.Qubits(); i += stride {
		start := make([]byte, c.Qubits())
		start[i/2] = byte(1 + i%2)
		actual := propagatePauli(t, result.Circuit, toPhysical(start, result.InitialLayout))
		for factors, expected := range propagatePauli(t, c, start) {
			if coefficient := actual[string(toPhysical([]byte(factors), result.FinalLayout))]; math.Abs(coefficient-expected) > 1e-6 {
				t.Fatalf("the image of %v has the coefficient %v on %v, expected %v", start, coefficient, []byte(factors), expected)
			}
		}
	}
}

func TestWideResynthesis(t *testing.T) {
	for _, test := range []struct {
		device                                  string
		qubitCount, rotationCount, maxGateCount int
	}{
		{"heron", 20, 0, 330},
		{"nighthawk", 30, 0, 900},
		{"heron", 30, 6, 1100},
		{"heron", 66, 1, 9500},
		{"nighthawk", 16, 6, 330},
	} {
		t.Run(fmt.Sprint(test.device, test.qubitCount), func(t *testing.T) {
			rng, n := rand.New(rand.NewPCG(1, 4)), test.qubitCount
			c := addRandomClifford(rng, circuit.New(n), 20*n)
			addRandomClifford(rng, addPauliRotations(rng, c, test.rotationCount, n), 20*n)
			result := mustCompile(t, c, loadDevice(test.device), transpile.Options{})
			if count := countTwoQubitGates(result); count > test.maxGateCount {
				t.Errorf("%d two-qubit gates, expected at most %d", count, test.maxGateCount)
			}
			requireSamePropagation(t, c, result, 1+10*(n/32))
		})
	}
}

func TestCliffordOnAllToAllTarget(t *testing.T) {
	c := addRandomClifford(rand.New(rand.NewPCG(1, 7)), circuit.New(20), 1000)
	result := mustCompile(t, c, testkit.Must(device.FromBasisGates("cx,u", 20)), transpile.Options{})
	if counts := result.Circuit.Count(); counts.TwoQubitGates > 200 || counts.TwoQubitDepth > 75 {
		t.Errorf("%d two-qubit gates at depth %d, expected at most 200 at depth 75", counts.TwoQubitGates, counts.TwoQubitDepth)
	}
	requireSamePropagation(t, c, result, 1)
}

func BenchmarkResynthesis(b *testing.B) {
	rng, dev := rand.New(rand.NewPCG(1, 5)), loadDevice("heron")
	for name, c := range map[string]*circuit.Circuit{
		"clifford50":  addRandomClifford(rng, circuit.New(50), 2500),
		"rotations12": addPauliRotations(rng, circuit.New(12), 500, 8),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				testkit.Must(transpile.Run(context.Background(), c, dev, transpile.Options{}))
			}
		})
	}
}

func TestResynthesisOfSymbolicRotations(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 6))
		c := circuit.New(6).AddParameters("a", "b")
		for _, op := range addPauliRotations(rng, circuit.New(6), 40, 6).All() {
			if op.Gate == circuit.RZ && rng.IntN(4) > 0 {
				op.Exprs = []*circuit.Expr{circuit.Param([]string{"a", "b"}[rng.IntN(2)]).Scale(op.Params[0])}
			}
			c.Add(op)
		}
		result := mustCompile(t, c, loadDevice("line:6"), transpile.Options{})
		routed := mustCompile(t, c, loadDevice("line:6"), transpile.Options{DisableDiagonalSynthesis: true})
		if 3*countTwoQubitGates(result) > 2*countTwoQubitGates(routed) {
			t.Errorf("%d two-qubit gates, expected at most two thirds of the %d after routing", countTwoQubitGates(result), countTwoQubitGates(routed))
		}
		values := []float64{0.7, -1.9}
		result.Circuit = testkit.Must(result.Circuit.Bind(values))
		requireSameUnitary(t, rng, testkit.Must(c.Bind(values)), result)
	}
}
