package transpile_test

import (
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/transpile"
)

func TestCompileOnceAndBindLater(t *testing.T) {
	forRandomCases(t, func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options) {
		c := circuit.New(n).AddParameters("a", "b")
		for _, op := range concatenate(randomCircuit(rng, n), randomCircuit(rng, n)).All() {
			if op.Gate == circuit.T || op.Gate == circuit.S {
				op.Gate, op.Params = circuit.RZ, []float64{1}
			}
			for range op.Params {
				op.Exprs = append(op.Exprs, []*circuit.Expr{nil, circuit.Param("a"), circuit.Param("b").Scale(-3)}[rng.IntN(3)])
			}
			c.Add(op)
		}
		measures, values := rng.IntN(2) == 0, []float64{7 * rng.Float64(), rng.NormFloat64()}
		if measures {
			c.MeasureAll()
		}
		result := mustCompile(t, c, dev, options)
		if _, err := transpile.Verify(t.Context(), c, result); err != nil {
			t.Fatal(err)
		}
		if result.Circuit = testkit.Must(result.Circuit.Bind(values)); measures {
			requireSameDistribution(t, testkit.Must(c.Bind(values)), result.Circuit)
		} else {
			requireSameUnitary(t, rng, testkit.Must(c.Bind(values)), result)
		}
	})
}

func TestSymbolicRotationsCommuteAndMerge(t *testing.T) {
	a := circuit.Param("a")
	c := circuit.New(2).ApplyExpr(circuit.RZ, 0, a).CX(0, 1).ApplyExpr(circuit.P, 0, a).CX(0, 1)
	if compiled := mustCompile(t, c, loadDevice("line:2"), transpile.Options{}).Circuit; compiled.Len() != 1 || compiled.At(0).Exprs[0].String() != "a + a" {
		t.Errorf("got %d operations, expected one RZ(a + a)", compiled.Len())
	}
}

func TestSymbolicRZZIsOneGateWhereAnyAngleIsNative(t *testing.T) {
	c := circuit.New(4).AddParameters("a")
	for q := range circuit.Qubit(4) {
		c.X(q).Add(circuit.Op{Gate: circuit.RZZ, Targets: []circuit.Qubit{q, (q + 1) % 4}, Exprs: []*circuit.Expr{circuit.Param("a")}})
	}
	for dev, expected := range map[*device.Device]int{
		testkit.Must(device.FromBasisGates("cz,rzz", 4)):                      4,
		testkit.Must(device.Named("all:4", device.Options{Fractional: true})): 8, // which accepts only 0 to π/2
	} {
		result := mustCompile(t, c, dev, transpile.Options{})
		if count := countTwoQubitGates(result); count != expected {
			t.Errorf("%s: %d two-qubit gates, expected %d", dev.Name(), count, expected)
		}
		result.Circuit = testkit.Must(result.Circuit.Bind([]float64{-2.5}))
		requireSameUnitary(t, rand.New(rand.NewPCG(1, 1)), testkit.Must(c.Bind([]float64{-2.5})), result)
	}
}
