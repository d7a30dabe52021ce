package transpile_test

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

func loadDevice(name string) *device.Device {
	return testkit.Must(device.Named(name, device.Options{}))
}

func countTwoQubitGates(r *transpile.Result) int { return r.Circuit.Count().TwoQubitGates }

func addControlledPhase(c *circuit.Circuit, angle float64, a, b circuit.Qubit) *circuit.Circuit {
	return c.Controlled(circuit.P, []circuit.Qubit{a}, b, angle)
}

func newQFT(n int) *circuit.Circuit {
	c := circuit.New(n)
	for a := range circuit.Qubit(n) {
		c.H(a)
		for b := a + 1; int(b) < n; b++ {
			addControlledPhase(c, math.Pi/math.Exp2(float64(b-a)), b, a)
		}
	}
	return c
}

func addGenericBlock(pair ...circuit.Qubit) func(*circuit.Circuit) *circuit.Circuit {
	return func(c *circuit.Circuit) *circuit.Circuit {
		for i := range 5 {
			c.U(float64(i)+0.3, 1, 2, pair[0]).U(0.7, float64(i), 1, pair[1]).CX(pair[0], pair[1])
		}
		return c.RY(1, pair[0]).RY(2, pair[1])
	}
}

// Each case needs one optimization to reach its gate count.
func TestKnownCounts(t *testing.T) {
	n := circuit.New
	spread := func(qubits int) *circuit.Circuit { return n(qubits).H(circuit.Range(qubits)...).Barrier() }
	mirror := testkit.RandomCircuit(rand.New(rand.NewPCG(1, 1)), 5, 60, 1)
	_ = mirror.Compose(testkit.Must(mirror.Inverse()))
	for _, test := range []struct {
		name, device string
		c            *circuit.Circuit
		expected     int
	}{
		{"empty", "line:2", n(0), 0},
		{"any block", "line:2", addGenericBlock(0, 1)(n(2)), 3},
		{"block before measurement", "line:2", addGenericBlock(0, 1)(spread(2)).MeasureAll(), 2},
		{"block on known states", "line:2", addGenericBlock(0, 1)(n(2)).MeasureAll(), 1},
		{"phase on a known state", "line:2", addControlledPhase(n(2).H(0).Barrier(0).H(1), 1, 0, 1).H(0, 1).MeasureAll(), 1},
		{"swap", "line:3", n(3).Swap(0, 2).CX(0, 1).CX(1, 0).CX(0, 1), 0},
		{"through a control", "all:3", n(3).CX(0, 1).T(0).CX(0, 2).CX(0, 1), 1},
		{"through a target", "all:3", n(3).CX(0, 2).RX(1, 2).CX(1, 2).X(0).CX(0, 2), 1},
		{"mirror", "line:5", mirror, 0},
		{"Toffolis that meet", "all:4", n(4).CCX(0, 1, 2).CX(2, 3).T(0).CX(2, 3).CCX(1, 0, 2), 0},
		{"barrier", "line:2", n(2).CX(0, 1).Barrier().CX(0, 1).MeasureAll(), 1},
		{"idle control", "line:2", n(2).CX(0, 1).MeasureAll(), 0},
		{"a set control is an input", "line:2", n(2).X(0).CX(0, 1).MeasureAll(), 1},
		{"dead gates", "line:3", spread(3).CZ(0, 1).CX(1, 2).MeasureInto("c", 0, 1), 0},
		{"Toffoli", "all:3", n(3).CCX(0, 1, 2), 6},
		{"Toffoli on a line", "line:3", n(3).CCX(0, 1, 2), 7},
		{"Toffoli before measurement", "line:3", spread(3).CCX(0, 1, 2).MeasureAll(), 3},
		{"uncomputed Toffoli", "heron", n(4).CCX(0, 1, 2).CX(2, 3).CCX(1, 0, 2), 7},
		{"Toffolis on equal controls", "all:4", n(4).CCX(0, 1, 2).CCX(0, 1, 3), 8},
		{"triangle", "line:3", n(3).CZ(0, 1).CZ(1, 2).CZ(0, 2), 3},
		{"Fourier transform on a line", "line:6", newQFT(6), 40},
	} {
		if got := countTwoQubitGates(mustCompile(t, test.c, loadDevice(test.device), transpile.Options{})); got > test.expected || got < test.expected && test.expected < 7 {
			t.Errorf("%s: %d two-qubit gates, expected %d", test.name, got, test.expected)
		}
	}
}

func TestFewestPulses(t *testing.T) {
	for expected, c := range []*circuit.Circuit{circuit.New(1).T(0).H(0, 0), circuit.New(1).T(0).H(0).S(0), circuit.New(1).RY(1, 0).RX(1, 0)} {
		got := 0
		for _, op := range testkit.Must(transpile.Translate(c, loadDevice("line:1"))).All() {
			if op.Gate != circuit.RZ {
				got++
			}
		}
		if got != expected {
			t.Errorf("%d pulses, expected %d", got, expected)
		}
	}
}

func TestTranslateOmitsUnobservableGates(t *testing.T) {
	c := circuit.New(2).Begin("block").T(0).H(0).CZ(0, 1).H(1).T(1).End().MeasureInto("c", 1).H(0, 1)
	var got []string
	for _, op := range testkit.Must(transpile.Translate(c, loadDevice("line:2"))).All() {
		got = append(got, op.Gate.Kind(len(op.Controls)))
	}
	if expected := "begin sx cz rz sx end measure"; strings.Join(got, " ") != expected {
		t.Errorf("got %v, expected %s", got, expected)
	}
}

func TestPlacementPrefersEdgesWithRZZ(t *testing.T) {
	const conf = `{"n_qubits": 3, "basis_gates": ["rz", "sx", "cz", "rzz"], "coupling_map": [[0, 1], [1, 2]],
		"gates": [{"name": "rzz", "coupling_map": [[1, 2]]}]}`
	dev := testkit.Must(device.Read(strings.NewReader(conf), nil, device.Options{Fractional: true}))
	if got := countTwoQubitGates(mustCompile(t, addControlledPhase(circuit.New(2), 1, 0, 1), dev, transpile.Options{})); got != 1 {
		t.Errorf("%d gates, expected one rzz", got)
	}
}

// Every construction for many controls: with a clean ancilla, a dirty one, and none.
func TestWideGates(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for controls := 3; controls <= 7; controls++ {
		for _, g := range []circuit.Gate{circuit.X, circuit.Z, circuit.P, circuit.RY} {
			for _, extraQubits := range [][2]int{{0, 1}, {1, 1}, {0, 0}} {
				c := circuit.New(controls + 1 + extraQubits[0])
				c.H(circuit.Qubit(c.Qubits()-1)).Controlled(g, circuit.Range(controls), circuit.Qubit(controls), []float64{0.7}[:g.Params()]...)
				dev := testkit.Must(device.FromBasisGates("cz", controls+1+extraQubits[1]))
				requireSameUnitary(t, rng, c, mustCompile(t, c, dev, transpile.Options{}))
			}
		}
		c := circuit.New(controls + 1).H(circuit.Range(controls)...)
		c.Controlled(circuit.X, circuit.Range(controls), circuit.Qubit(controls)).H(0, circuit.Qubit(controls)).MeasureAll()
		requireSameDistribution(t, c, mustCompile(t, c, testkit.Must(device.FromBasisGates("cz", controls+1)), transpile.Options{}).Circuit)
	}
}

func TestWideGatesGrowLinearly(t *testing.T) {
	const controls = 300
	c := circuit.New(controls+1).Controlled(circuit.X, circuit.Range(controls), controls)
	program := concatenate(circuit.New(controls+1).H(circuit.Range(controls)...), c).Barrier().MeasureAll()
	for _, test := range []struct {
		ancilla                  string
		c                        *circuit.Circuit
		ancillaCount, perControl int
	}{{"no", c, 0, 500}, {"a dirty", c, 1, 12}, {"a clean", program, 1, 6}} {
		dev := testkit.Must(device.FromBasisGates("cx", controls+1+test.ancillaCount))
		if got := countTwoQubitGates(mustCompile(t, test.c, dev, transpile.Options{})); got > test.perControl*controls {
			t.Errorf("%d gates with %s ancilla", got, test.ancilla)
		}
	}
}

func TestTextbookNeuronIsResynthesized(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	neuron := testkit.Must(circuit.Neuron(testkit.RandomVector(rng, 32), testkit.RandomVector(rng, 32), circuit.NeuronOptions{}))
	listed := neuron.CopyEmpty()
	for op := range neuron.Expanded() {
		listed.Add(op)
	}
	dev := loadDevice("grid:2x4")
	literal := countTwoQubitGates(mustCompile(t, neuron, dev, transpile.Options{DisableDiagonalSynthesis: true}))
	for _, c := range []*circuit.Circuit{neuron, listed} {
		result := mustCompile(t, c, dev, transpile.Options{})
		requireSameDistribution(t, c, result.Circuit)
		if countTwoQubitGates(result) > literal/2 {
			t.Errorf("%d gates, against %d for the literal list", countTwoQubitGates(result), literal)
		}
	}
}

// A run is summed by entries or by products, according to the X gates around each gate.
func TestLongRunIsOneDiagonal(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 13))
	c := circuit.New(6)
	for i := range 200 {
		q := chooseQubits(rng, 6, 3+rng.IntN(4))
		if c.X(chooseQubits(rng, 6, rng.IntN(4))...).T(q[0]); i%2 == 0 {
			c.Controlled(circuit.P, q[1:], q[0], rng.Float64())
		} else {
			c.Begin("table").Controlled(circuit.P, q[1:], q[0], 1).Controlled(circuit.S, q[1:2], q[2]).End()
		}
	}
	result := mustCompile(t, c, loadDevice("all:6"), transpile.Options{})
	if requireSameUnitary(t, rng, c, result); countTwoQubitGates(result) > 2*62 {
		t.Errorf("%d gates, though any diagonal on six qubits takes 62", countTwoQubitGates(result))
	}
}

func TestExpandedGateIsRecognized(t *testing.T) {
	wide := circuit.New(6).Controlled(circuit.X, []circuit.Qubit{0, circuit.Not(1), 2, 4, 5}, 3)
	expanded := mustCompile(t, wide, testkit.Must(device.FromBasisGates("cx", 6)), transpile.Options{})
	if !slices.Equal(expanded.InitialLayout, expanded.FinalLayout) {
		t.Fatal("the expansion permutes its qubits")
	}
	c := circuit.New(6).Begin("mystery")
	_ = c.Compose(expanded.Circuit)
	result := mustCompile(t, c.End(), loadDevice("all:7"), transpile.Options{})
	requireSameUnitary(t, rand.New(rand.NewPCG(5, 5)), wide, result)
	if countTwoQubitGates(result) > 44 { // which takes a seventh qubit, in any state
		t.Errorf("%d gates, from %d", countTwoQubitGates(result), countTwoQubitGates(expanded))
	}
}

func TestSmallRotationsAreRemoved(t *testing.T) {
	count := func(tolerance float64) int {
		return countTwoQubitGates(mustCompile(t, newQFT(40), loadDevice("all:40"), transpile.Options{Tolerance: tolerance}))
	}
	// π/2^4 is the last angle over 0.1, so each qubit keeps four partners.
	if all, exact, coarse := 40*39, count(0), count(0.1); exact >= all || exact < all*9/10 || coarse != 2*(39+38+37+36) {
		t.Errorf("of %d gates, %d stay by default and %d at a tolerance", all, exact, coarse)
	}
}

func TestExistingRoutingIsKept(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	routed := mustCompile(t, testkit.RandomCircuit(rng, 12, 400, 1), loadDevice("line:12"), transpile.Options{Effort: synth.High})
	again := mustCompile(t, routed.Circuit, loadDevice("line:12"), transpile.Options{Effort: synth.Low})
	if countTwoQubitGates(again) > countTwoQubitGates(routed) {
		t.Errorf("compiling again took %d gates to %d", countTwoQubitGates(routed), countTwoQubitGates(again))
	}
}

func TestSeparateRegions(t *testing.T) {
	dev := newCalibratedDevice(rand.New(rand.NewPCG(7, 7)), 7, [][2]int{{0, 1}, {1, 2}, {4, 5}, {5, 6}}, "ecr")
	c := circuit.New(7).CCX(0, 2, 4).CCX(1, 3, 6).H(5)
	requireSameUnitary(t, rand.New(rand.NewPCG(8, 8)), c, mustCompile(t, c, dev, transpile.Options{}))
}

func TestRunRejectsInvalidInput(t *testing.T) {
	split := newCalibratedDevice(rand.New(rand.NewPCG(9, 9)), 4, [][2]int{{0, 1}, {2, 3}}, "cz")
	static := testkit.Must(device.Read(strings.NewReader(`{"n_qubits": 1, "basis_gates": ["rz", "sx"]}`), nil, device.Options{}))
	chain := circuit.New(3).CX(0, 1).CX(1, 2)
	for _, test := range []struct {
		c        *circuit.Circuit
		dev      *device.Device
		options  transpile.Options
		expected string
	}{
		{circuit.New(5), split, transpile.Options{}, "has 5 qubits"},
		{chain, split, transpile.Options{}, "is left for 3 interacting qubits"},
		{chain, split, transpile.Options{Layout: []int{0, 1, 2}}, "qubits 1 and 2 must interact"},
		{chain, split, transpile.Options{Layout: []int{0, 1}}, "names 2 qubits"},
		{chain, split, transpile.Options{Layout: []int{0, 1, 1}}, "twice"},
		{chain, split, transpile.Options{Layout: []int{0, 1, -1}}, "names qubit -1"},
		{chain, split, transpile.Options{Effort: 9}, "unknown effort 9"},
		{chain, split, transpile.Options{Tolerance: 1}, "tolerance"},
		{circuit.New(1).Reset(0), static, transpile.Options{}, "reset"},
		{circuit.New(1).Bits("c", 1).If(0).X(0).End(), static, transpile.Options{}, "uses if"},
	} {
		if _, err := transpile.Run(context.Background(), test.c, test.dev, test.options); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("got %v, expected %q", err, test.expected)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := transpile.Run(ctx, newQFT(30), loadDevice("heron"), transpile.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestVerify(t *testing.T) {
	for _, c := range []*circuit.Circuit{newQFT(4).T(1).CX(1, 2), newQFT(4).CX(0, 3).T(0).H(0).MeasureAll(), newQFT(4).Reset(1).CX(0, 1).T(2).H(2)} {
		result := mustCompile(t, c, loadDevice("heron"), transpile.Options{})
		if _, err := transpile.Verify(context.Background(), c, result); err != nil {
			t.Error(err)
		}
		corrupted := result.Circuit.CopyEmpty().RY(0.5, circuit.Qubit(result.InitialLayout[0])).RY(0.5, circuit.Qubit(result.InitialLayout[2]))
		_ = corrupted.Compose(result.Circuit)
		result.Circuit = corrupted
		if _, err := transpile.Verify(context.Background(), c, result); !errors.Is(err, transpile.ErrDiffers) {
			t.Errorf("a wrong circuit gave %v", err)
		}
	}
}

func TestVerifyAcceptsBitsThatNothingMeasures(t *testing.T) {
	c := circuit.New(2).Bits("c", 2).Barrier()
	if _, err := transpile.Verify(context.Background(), c, mustCompile(t, c, loadDevice("heron"), transpile.Options{})); err != nil {
		t.Error(err)
	}
}

// An error that |0…0⟩ hides must show in a subroutine, and so must a small one.
func TestVerifySubroutine(t *testing.T) {
	c := circuit.New(2).CX(0, 1)
	for _, wrong := range []*circuit.Circuit{circuit.New(2).CZ(0, 1), circuit.New(2).CX(0, 1).RZ(1e-4, 1)} {
		result := mustCompile(t, wrong, loadDevice("line:2"), transpile.Options{})
		if _, err := transpile.Verify(context.Background(), c, result); !errors.Is(err, transpile.ErrDiffers) {
			t.Errorf("a wrong circuit gave %v", err)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]*circuit.Circuit{
		"fourier18": newQFT(18), "fourier100": newQFT(100), "random20": testkit.RandomCircuit(rng, 20, 10_000, 2),
	} {
		b.Run(name, func(b *testing.B) {
			dev := loadDevice("heron")
			for b.Loop() {
				result := testkit.Must(transpile.Run(context.Background(), c, dev, transpile.Options{}))
				b.ReportMetric(float64(countTwoQubitGates(result)), "cz")
			}
		})
	}
}

// A multi-controlled gate decomposes into many rotations, each far smaller than its own angle.
func TestSmallAngleOfAWideGateIsKept(t *testing.T) {
	rng := rand.New(rand.NewPCG(10, 10))
	for _, controls := range []int{3, 5, 8} {
		for _, g := range []circuit.Gate{circuit.P, circuit.RY} {
			for _, angle := range []float64{1e-6, 1e-5} {
				c := circuit.New(controls+1).Controlled(g, circuit.Range(controls), circuit.Qubit(controls), angle)
				result := mustCompile(t, c, testkit.Must(device.FromBasisGates("cz", controls+1)), transpile.Options{})
				if requireSameUnitary(t, rng, c, result); countTwoQubitGates(result) == 0 {
					t.Errorf("%v(%g) under %d controls is gone", g, angle, controls)
				}
			}
		}
	}
}

// Between amplitudes of equal phase, a small RX would change magnitudes only by its square.
func TestSmallExcitationIsNotTakenForDiagonal(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 11))
	for pattern := range 8 {
		controls, ladder := []circuit.Qubit{1, 2, 3}, circuit.New(4).CX(0, 1).CX(0, 2).CX(0, 3)
		for i, q := range controls {
			if pattern>>i&1 == 1 {
				controls[i] = circuit.Not(q)
			}
		}
		c := concatenate(concatenate(circuit.New(4).Begin("excitation"), ladder).Controlled(circuit.RX, controls, 0, 2e-5), ladder).End()
		requireSameUnitary(t, rng, c, mustCompile(t, c, loadDevice("all:4"), transpile.Options{}))
	}
}

// OpenQASM 2 tests its condition before each gate, so none may follow a measurement in a body.
func TestConditionalMeasurementStaysAlone(t *testing.T) {
	c := circuit.New(2).Bits("c", 1).H(1).Measure(1, 0).H(1).If(0).X(0).End().If(0).Measure(1, 0).End().MeasureInto("d", 0)
	compiled := mustCompile(t, c, testkit.Must(device.FromBasisGates("cx", 2)), transpile.Options{}).Circuit
	requireSameDistribution(t, c, compiled)
	if err := qasm.Write(io.Discard, compiled, 2); err != nil {
		t.Error(err)
	}
}

func TestAncillaIsConnectedToFixedLayout(t *testing.T) {
	rng := rand.New(rand.NewPCG(12, 12))
	dev := newCalibratedDevice(rng, 6, [][2]int{{1, 2}, {2, 3}, {3, 4}, {4, 5}}, "cz")
	c := circuit.NewPhysical(6).H(0).Controlled(circuit.X, []circuit.Qubit{1, 2, 3, 4}, 5)
	requireSameUnitary(t, rng, c, mustCompile(t, c, dev, transpile.Options{}))
}

// Decomposing these gates until the limit is reached would allocate gigabytes.
func TestGateLimitIsCheckedBeforeAllocation(t *testing.T) {
	c := circuit.New(1000)
	for range 5000 {
		c.Controlled(circuit.X, circuit.Range(999), 999).H(0)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := transpile.Run(context.Background(), c, loadDevice("all:1001"), transpile.Options{})
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), "the limit") || used > 1024 {
		t.Errorf("got %v, after %d MiB", err, used)
	}
}
