package compile

import (
	"errors"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/synth"
)

var quick = Options{Effort: synth.Low}

// openDevice returns a built-in device, or for "demo" a calibrated one.
func openDevice(t testing.TB, name string, fractional bool) *device.Device {
	t.Helper()
	props := ""
	if name == "demo" {
		name, props = "../examples/data/conf_demo.json", "../examples/data/props_demo.json"
	}
	d, err := device.Open(name, props, device.Options{Fractional: fractional})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// compileAndCheck compiles a neuron, and checks it on the device and on the reference simulator.
func compileAndCheck(t *testing.T, model perceptron.Model, input hsgs.Vector, dev *device.Device, opts Options) *Result {
	t.Helper()
	r, err := Neuron(t.Context(), model, input, dev, opts)
	if err != nil {
		t.Fatalf("%v on %s: %v", input, dev.Name(), err)
	}
	if err := dev.Check(r.Circuit); err != nil || !r.Verified {
		t.Fatalf("%v on %s: verified %v, %v", input, dev.Name(), r.Verified, err)
	}
	expected, err := model.Activation(input)
	if err != nil {
		t.Fatal(err)
	}
	if compacted, _, _ := compactQubits(r.Circuit); compacted.Qubits() <= 10 {
		if got := testkit.Probabilities(compacted)[strings.Repeat("1", compacted.Clbits())]; math.Abs(got-expected) > 1e-9 {
			t.Fatalf("%v on %s: activation %v, expected %v", input, dev.Name(), got, expected)
		}
	}
	return r
}

func countTwoQubitGates(r *Result) int { return r.Circuit.Count().TwoQubitGates }

func TestQuadraticOnEachKindOfDevice(t *testing.T) {
	ecr, err := device.FromBasisGates("ecr", 9)
	if err != nil {
		t.Fatal(err)
	}
	rng := stats.NewRand(1, 0)
	for _, dev := range []*device.Device{
		openDevice(t, "heron", false), openDevice(t, "heron", true), openDevice(t, "nighthawk", false), openDevice(t, "line:6", false), openDevice(t, "demo", false), ecr,
	} {
		for _, n := range []int{2, 3, 4, 6, 8, 16, 25} {
			for _, m := range []perceptron.Quadratic{{}, {Merge: true}, {Direct: true}} {
				m.Weights = testkit.RandomVector(rng, n)
				r := compileAndCheck(t, m, testkit.RandomVector(rng, n), dev, quick)
				if r.Method == string(synth.ClosedForm) && n > 8 {
					t.Errorf("%d entries on %s fell back to the closed form", n, dev.Name())
				}
				var barriers [][]int
				for _, op := range r.Circuit.All() {
					if op.Gate == circuit.Barrier {
						barriers = append(barriers, slices.Collect(op.Qubits()))
					}
				}
				if len(barriers) != 1 || !slices.Equal(barriers[0], r.DataQubits) || len(r.DataQubits) != m.Weights.Qubits() {
					t.Errorf("barriers on %v, and data on %v", barriers, r.DataQubits)
				}
			}
		}
	}
}

func TestNoMethodBeatsAuto(t *testing.T) {
	rng, heron := stats.NewRand(2, 0), openDevice(t, "heron", false)
	ofDegree := func(q, degree, edges int) hsgs.Vector {
		var list []hsgs.Edge
		for len(list) < edges {
			if e := rng.Uint64N(1 << q); bits.OnesCount64(e) == degree {
				list = append(list, hsgs.Edge(e))
			}
		}
		g, err := hsgs.FromEdges(1<<q, 1, list)
		if err != nil {
			t.Fatal(err)
		}
		return g.Vector()
	}
	for _, v := range []hsgs.Vector{
		testkit.RandomVector(rng, 7), testkit.RandomVector(rng, 16), ofDegree(6, 2, 8), ofDegree(6, 3, 2), ofDegree(7, 2, 12),
	} {
		model := perceptron.Quadratic{Weights: hsgs.Ones(v.Len())}
		auto := countTwoQubitGates(compileAndCheck(t, model, v, heron, quick))
		for _, synthesis := range []Synthesis{ClosedForm, HSGS, SignFlips} {
			if synthesis == SignFlips && v.Len() > 16 {
				continue
			}
			if other := countTwoQubitGates(compileAndCheck(t, model, v, heron, Options{Effort: synth.Low, Synthesis: synthesis})); other < auto {
				t.Errorf("%v: %d gates by %v, and %d by auto", v, other, synthesis, auto)
			}
		}
	}
}

func TestPlacementBeatsTheMiddleOfTheDevice(t *testing.T) {
	demo, v := openDevice(t, "demo", false), hsgs.MustParse("-+++")
	unplaced, err := synth.Neuron(t.Context(), v, v, demo, synth.Options{})
	if err != nil {
		t.Fatal(err)
	}
	middle := 1.0
	for _, op := range unplaced.Circuit.All() {
		if op.Gate.Unitary() && op.Width() == 2 {
			edge, _ := demo.BestEdge(op.Operand(0).Index(), op.Operand(1).Index())
			middle *= 1 - edge.Error
		} else if op.Gate == circuit.Measure {
			middle *= 1 - demo.Qubit(op.Targets[0].Index()).ReadoutError
		}
	}
	placed := 1.0
	for _, op := range compileAndCheck(t, perceptron.Quadratic{Weights: v}, v, demo, quick).Circuit.All() {
		if properties, ok := demo.PropertiesOf(op); ok && (op.Width() == 2 || op.Gate == circuit.Measure) {
			placed *= 1 - properties.Error
		}
	}
	if placed <= middle {
		t.Errorf("success %v as placed, and %v in the middle", placed, middle)
	}
}

func TestSineKeepsOneInteractionPerInput(t *testing.T) {
	rng := stats.NewRand(3, 0)
	for _, n := range []int{1, 2, 9, 200} {
		model := perceptron.Sine{Weights: make([]float64, n), Lambda: 2.5}
		for j := range model.Weights {
			model.Weights[j] = rng.NormFloat64()
		}
		input := testkit.RandomVector(rng, n)
		for dev, expected := range map[*device.Device]int{openDevice(t, "demo", false): 2 * n, openDevice(t, "heron", false): 2 * n, openDevice(t, "heron", true): n} {
			if got := countTwoQubitGates(compileAndCheck(t, model, input, dev, quick)); got != expected {
				t.Errorf("%d inputs on %s: %d gates, expected %d", n, dev.Name(), got, expected)
			}
		}
	}
}

func TestNeuronsWithOneQubitPerInput(t *testing.T) {
	heron := openDevice(t, "heron", false)
	for _, signs := range []string{"+-+", "--+", "-++"} {
		compileAndCheck(t, perceptron.Sign{Weights: []float64{1, -2, 2}}, hsgs.MustParse(signs), heron, quick)
		compileAndCheck(t, perceptron.Sine{Weights: []float64{0.3, -2, 1}, Lambda: 1, Form: perceptron.WideForm}, hsgs.MustParse(signs), heron, quick)
	}
}

func TestState(t *testing.T) {
	v := testkit.RandomVector(stats.NewRand(4, 0), 12)
	for _, synthesis := range []Synthesis{Auto, ClosedForm, HSGS, SignFlips} {
		r, err := State(t.Context(), v, openDevice(t, "demo", false), Options{Effort: synth.Low, Synthesis: synthesis})
		if err != nil || !r.Verified {
			t.Fatalf("%v: %+v, %v", synthesis, r, err)
		}
		compacted, _, _ := compactQubits(r.Circuit)
		for key, p := range testkit.Probabilities(compacted) {
			if expected := map[bool]float64{true: 1.0 / 12}[key < "1100"]; math.Abs(p-expected) > 1e-10 {
				t.Errorf("%v: %s has probability %v, expected %v", synthesis, key, p, expected)
			}
		}
	}
}

// Verification must detect a small rotation of any data qubit, on either side of the barrier.
func TestVerifyDetectsSmallRotations(t *testing.T) {
	rng := stats.NewRand(5, 0)
	j := compilation{Options: quick, dev: openDevice(t, "heron", false), input: testkit.RandomVector(rng, 16), weights: testkit.RandomVector(rng, 16)}
	r, err := j.compileCircuit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, q := range r.DataQubits {
		for _, after := range []bool{false, true} {
			faulty := r.Circuit.CopyEmpty()
			for _, op := range r.Circuit.All() {
				if op.Gate == circuit.Barrier && !after {
					faulty.RY(1e-8, circuit.Qubit(q))
				}
				if faulty.Add(op); op.Gate == circuit.Barrier && after {
					faulty.RY(1e-8, circuit.Qubit(q))
				}
			}
			if _, err := j.verifyResult(t.Context(), &Result{Circuit: faulty, DataQubits: r.DataQubits}); !errors.Is(err, errVerification) {
				t.Errorf("qubit %d, after the barrier %v: got %v", q, after, err)
			}
		}
	}
	if _, err := verifyActivation(t.Context(), circuit.New(1).H(0).MeasureInto(circuit.Output, 0), 0.5+1e-8); !errors.Is(err, errVerification) {
		t.Errorf("a wrong activation gave %v", err)
	}
}

func TestFailedVerificationFallsBackToClosedForm(t *testing.T) {
	rng := stats.NewRand(7, 0)
	j := compilation{Options: quick, dev: openDevice(t, "heron", false), input: testkit.RandomVector(rng, 32)}
	another, err := State(t.Context(), testkit.RandomVector(rng, 32), j.dev, quick)
	if err != nil {
		t.Fatal(err)
	}
	if r, err := j.verifyOrFallBack(t.Context(), another); err != nil || !r.Verified || r.Method != string(synth.ClosedForm) {
		t.Errorf("got %+v, %v", r, err)
	}
	j.Synthesis = ClosedForm
	if _, err := j.verifyOrFallBack(t.Context(), another); !errors.Is(err, errVerification) {
		t.Errorf("with nothing to fall back on, got %v", err)
	}
}

func TestImagesWithRepeatedRowsCostLittle(t *testing.T) {
	// A random vector of this length takes 88.
	cross := hsgs.FromFunc(256, func(j int) bool { return j%16 >= 6 && j%16 < 9 || j/16 >= 4 && j/16 < 7 })
	r, err := State(t.Context(), cross, openDevice(t, "heron", false), quick)
	if err != nil || !r.Verified || countTwoQubitGates(r) > 22 {
		t.Errorf("got %d gates, %+v, %v", countTwoQubitGates(r), r, err)
	}
}

func TestLargeCircuitIsReportedUnverified(t *testing.T) {
	r, err := State(t.Context(), testkit.RandomVector(stats.NewRand(6, 0), 1<<17), openDevice(t, "heron", false), quick)
	if err != nil || r.Verified || r.Method != string(synth.ClosedForm) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestInvalidArgumentsAreRejected(t *testing.T) {
	four, line := hsgs.Ones(4), openDevice(t, "line:2", false)
	for expected, c := range map[string]struct {
		model perceptron.Model
		dev   *device.Device
		opts  Options
	}{
		"the weights have 8":      {perceptron.Quadratic{Weights: hsgs.Ones(8), Merge: true}, line, quick},
		"need 3 connected qubits": {perceptron.Quadratic{Weights: hsgs.MustParse("+++-")}, line, quick},
		"quadratic neuron only":   {perceptron.Sign{Weights: four.Floats()}, line, Options{Synthesis: HSGS}},
		"unknown synthesis 7":     {perceptron.Quadratic{Weights: four}, line, Options{Synthesis: 7}},
		"line:1":                  {perceptron.Sine{Weights: four.Floats(), Lambda: 1}, openDevice(t, "line:1", false), quick},
	} {
		if _, err := Neuron(t.Context(), c.model, four, c.dev, c.opts); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestSynthesisNames(t *testing.T) {
	for expected := range SignFlips + 1 {
		var got Synthesis
		if err := got.Set(expected.String()); err != nil || got != expected {
			t.Errorf("%v read back as %v, %v", expected, got, err)
		}
	}
	if err := new(Synthesis).Set("best"); err == nil || !strings.Contains(err.Error(), "choose one of auto, ") {
		t.Errorf("an unknown name gave the error %v", err)
	}
}
