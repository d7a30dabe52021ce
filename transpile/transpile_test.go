package transpile_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

var trials = flag.Uint64("trials", 150, "the number of random circuits in each property test")

func mustCompile(t *testing.T, c *circuit.Circuit, dev *device.Device, options transpile.Options) *transpile.Result {
	t.Helper()
	result, err := transpile.Run(context.Background(), c, dev, options)
	if err != nil {
		t.Fatal(err)
	}
	if err := dev.Check(result.Circuit); err != nil {
		t.Fatal(err)
	}
	if options.Layout != nil && !slices.Equal(result.InitialLayout, options.Layout) {
		t.Fatalf("the layout is %v, not %v", result.InitialLayout, options.Layout)
	}
	return result
}

// forRandomCases calls check with a device and options for a circuit of n qubits.
func forRandomCases(t *testing.T, check func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options)) {
	for seed := range *trials {
		ok := t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			n := 1 + rng.IntN(6)
			dev := randomDevice(rng, n+rng.IntN(3))
			options := transpile.Options{Seed: seed, Effort: synth.Low, AnyInput: rng.IntN(4) == 0, DisableDiagonalSynthesis: rng.IntN(8) == 0}
			if rng.IntN(4) == 0 {
				options.Layout = rng.Perm(dev.NumQubits())[:n]
			}
			check(t, rng, n, dev, options)
		})
		if !ok {
			return
		}
	}
}

func TestUnitaryIsKept(t *testing.T) {
	forRandomCases(t, func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options) {
		c := randomCircuit(rng, n)
		options.AnyInput = false // which a circuit that measures nothing implies
		result := mustCompile(t, c, dev, options)
		requireSameUnitary(t, rng, c, result)
		if _, err := transpile.Verify(context.Background(), c, result); err != nil {
			t.Fatal(err)
		}
	})
}

func TestSubroutineThatMeasures(t *testing.T) {
	forRandomCases(t, func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options) {
		if dev.NumQubits() > 5 {
			t.Skip("the reference simulation follows every branch, and would be slow")
		}
		c := concatenate(randomDynamicCircuit(rng, n), randomCircuit(rng, n))
		options.AnyInput = true
		result := mustCompile(t, c, dev, options)
		source, compiled := c.CopyEmpty(), result.Circuit.CopyEmpty()
		for q := range dev.NumQubits() {
			angle := 3 * rng.Float64()
			compiled.RY(angle, circuit.Qubit(q))
			if i := slices.Index(result.InitialLayout, q); i >= 0 {
				source.RY(angle, circuit.Qubit(i))
			}
		}
		first, other := rng.IntN(n), rng.IntN(n)
		readOut := func(c *circuit.Circuit, a, b int) *circuit.Circuit {
			return c.Barrier().RX(1, circuit.Qubit(a)).RY(2, circuit.Qubit(b)).MeasureInto("end", circuit.Qubit(a)).Measure(circuit.Qubit(b), 0)
		}
		requireSameDistribution(t, readOut(concatenate(source, c), first, other), readOut(concatenate(compiled, result.Circuit), result.FinalLayout[first], result.FinalLayout[other]))
		if _, err := transpile.Verify(context.Background(), c, result); err != nil {
			t.Fatal(err)
		}
	})
}

// A barrier keeps a circuit from canceling its inverse, and its qubits hold the state between them.
func TestBarriersHold(t *testing.T) {
	forRandomCases(t, func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options) {
		first := randomCircuit(rng, n)
		c := concatenate(first.Clone().Barrier(), testkit.Must(first.Inverse())).MeasureAll()
		barriers, head := 1, circuit.New(dev.NumQubits())
		for _, op := range first.All() {
			if op.Gate == circuit.Barrier {
				barriers++
			}
		}
		for _, op := range mustCompile(t, c, dev, options).Circuit.All() {
			if head.Add(op); op.Gate != circuit.Barrier {
				continue
			}
			if barriers--; barriers == 0 {
				undone := testkit.Must(head, head.Compose(testkit.Must(first.Inverse()), op.Targets...)).MeasureInto("c", op.Targets...)
				if p := testkit.Probabilities(undone)[strings.Repeat("0", n)]; p < 1-1e-9 {
					t.Fatalf("the state at the barrier has a fidelity of %v", p)
				}
				return
			}
		}
		t.Fatal("a barrier is missing")
	})
}

// Rotations of every size, each too small to matter alone, must not add up to an error.
func TestSmallAnglesDoNotAddUp(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	for angle := 1e-12; angle < 1e-4; angle *= 4 {
		c := circuit.New(3)
		for range 300 {
			addControlledPhase(c, angle, 0, 1).CZ(1, 2).RX(angle, 2).RZ(angle, 0)
			addControlledPhase(c, math.Pi+angle, 0, 2).CZ(1, 2).RY(math.Pi/2+angle, 1).CZ(0, 2).RY(-math.Pi/2, 1)
			c.Begin("nearly diagonal").CCX(0, 1, 2).RX(angle, 2).CCX(0, 1, 2).End()
		}
		requireSameUnitary(t, rng, c, mustCompile(t, c, loadDevice("line:3"), transpile.Options{}))
	}
}

func TestOutputDoesNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	c := testkit.RandomDynamicCircuit(rand.New(rand.NewPCG(2, 3)), 12, 150, 3)
	var results [2]*transpile.Result
	for i, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		results[i] = mustCompile(t, c, loadDevice("heron"), transpile.Options{})
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Error("the results differ")
	}
}

func concatenate(first, second *circuit.Circuit) *circuit.Circuit {
	return testkit.Must(first, first.Compose(second))
}

func TestDistributionIsKept(t *testing.T) {
	forRandomCases(t, func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options) {
		c := randomCircuit(rng, n).MeasureInto("c", chooseQubits(rng, n, 1+rng.IntN(n))...)
		requireSameDistribution(t, c, mustCompile(t, c, dev, options).Circuit)
	})
}

func TestDynamicCircuits(t *testing.T) {
	forRandomCases(t, func(t *testing.T, rng *rand.Rand, n int, dev *device.Device, options transpile.Options) {
		c := randomDynamicCircuit(rng, n)
		requireSameDistribution(t, c, mustCompile(t, c, dev, options).Circuit)
	})
}

func requireSameDistribution(t *testing.T, source, compiled *circuit.Circuit) {
	t.Helper()
	if distance := testkit.TotalVariation(testkit.Probabilities(source), testkit.Probabilities(compiled)); distance > 1e-7 {
		t.Fatalf("the distributions are %g apart", distance)
	}
}

// requireSameUnitary compares what becomes of a random state, through the layouts.
// The device's other qubits are not |0⟩, but all alike, since routing may move them.
func requireSameUnitary(t *testing.T, rng *rand.Rand, source *circuit.Circuit, result *transpile.Result) {
	t.Helper()
	input := make([]complex128, 1<<source.Qubits())
	for i := range input {
		input[i] = cmplx.Rect(math.Sqrt(2*rng.Float64()/float64(len(input))), 2*math.Pi*rng.Float64())
	}
	spread := func(state []complex128, layout []int) []complex128 {
		wide := make([]complex128, 1<<result.Circuit.Qubits())
		for index := range wide {
			x, others := 0, complex(1, 0)
			for physical := range result.Circuit.Qubits() {
				if q := slices.Index(layout, physical); q >= 0 {
					x |= index >> physical & 1 << q
				} else {
					others *= [...]complex128{0.8, 0.6i}[index>>physical&1]
				}
			}
			wide[index] = state[x] * others
		}
		return wide
	}
	expected, got := spread(testkit.Evolve(source, input), result.FinalLayout), testkit.Evolve(result.Circuit, spread(input, result.InitialLayout))
	if distance := testkit.Distance(expected, got); !(distance <= 1e-7) {
		t.Fatalf("the states are %g apart, and %g up to a global phase", distance, testkit.DistanceUpToPhase(expected, got))
	}
}

func TestTranslateKeepsTheUnitary(t *testing.T) {
	for seed := range *trials {
		rng := rand.New(rand.NewPCG(seed, 2))
		dev, c := randomDevice(rng, 2), circuit.New(2)
		for range 1 + rng.IntN(8) {
			op := testkit.RandomGate(rng, 2, 1)
			if rng.IntN(2) == 0 {
				op = circuit.Op{Gate: []circuit.Gate{circuit.X, circuit.H, circuit.Y}[rng.IntN(3)], Targets: chooseQubits(rng, 2, 1)}
			}
			if op.Gate != circuit.Hypergraph {
				c.Add(op)
			}
		}
		native := testkit.Must(transpile.Translate(c, dev))
		if err := dev.Check(native); err != nil {
			t.Fatal(err)
		}
		if distance := testkit.Distance(testkit.Unitary(c), testkit.Unitary(native)); !(distance <= 1e-10) {
			t.Fatalf("seed %d, %v: the unitaries are %g apart", seed, dev.Gates(), distance)
		}
	}
}
