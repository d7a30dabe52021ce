package transpile_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/transpile"
)

func TestLoopsAndStoresCompileToABasis(t *testing.T) {
	dev := testkit.Must(device.FromBasisGates("cz", 6))
	for seed := range uint64(25) {
		rng := rand.New(rand.NewPCG(seed, 6))
		counter := circuit.ReadBits(0, 2)
		c := circuit.New(5).Bits("n", 2).H(0).Measure(0, 0).While(counter.Apply("<", circuit.Literal(3))).Swap(1, 4)
		addPattern(rng, c)
		addPattern(rng, c)
		c.Store(0, 2, counter.Apply("+", circuit.Literal(1))).End().MeasureAll()
		if _, err := transpile.Verify(t.Context(), c, mustCompile(t, c, dev, transpile.Options{})); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if _, err := transpile.Run(t.Context(), c, loadDevice("heron"), transpile.Options{}); err == nil || !strings.Contains(err.Error(), "while loop") {
			t.Fatalf("got %v for a device without loops", err)
		}
	}
}
