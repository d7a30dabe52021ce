package job

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
)

func TestMitigationReducesTheErrorOfEveryModel(t *testing.T) {
	target := &Target{Device: loadDemoDevice()}
	weights, input := hsgs.MustParse("-++-+---++-+-+++"), hsgs.MustParse("+++-+---++-+-+-+")
	for name, program := range map[string]Program{
		"quadratic": {Input: input, Model: perceptron.Quadratic{Weights: weights}},
		"merged":    {Input: input, Model: perceptron.Quadratic{Weights: weights, Merge: true}},
		"direct":    {Input: input, Model: perceptron.Quadratic{Weights: weights, Direct: true}},
		"sine":      {Input: input, Model: perceptron.Sine{Weights: weights.Floats(), Lambda: 0.3}},
		"sign":      {Input: hsgs.MustParse("+-+"), Model: perceptron.Sign{Weights: []float64{1, 1, 1}}},
		"phase":     {Input: perceptron.Values{0, 1, 2.5, 1, 0, 2, 1, 0}, Model: perceptron.Phase{Weights: []float64{0.3, 1, 2, 0.5, 0, 2, 1.5, 1}}},
		"amplitude": {Input: perceptron.Values{1, 1, 2, -1, 0, 2, 1, 0}, Model: perceptron.Amplitude{Weights: []float64{0.3, 1, 2, -0.5, 0, 2, 1.5, 1}}},
		"network":   {Input: perceptron.Values{0, 0.6}, Model: perceptron.Network{Hidden: [][]float64{{0, 0.2}, {0, 1.2}}, Output: []float64{0, 0.3}, Form: perceptron.Coherent}},
		"circuit":   {Circuit: circuit.New(4).RY(2, 0).CX(0, 1).CCX(0, 1, 2).CCX(1, 2, 3).MeasureInto(circuit.Output, 2, 3)},
	} {
		ideal := testkit.Must(sim.Activation(t.Context(), testkit.Must(program.buildLogical())))
		compiled := testkit.Must(target.Compile(t.Context(), program))
		noisy := testkit.Must(compiled.Simulate(t.Context(), &noise.Options{}, sim.Options{Activation: true})).Activation
		mitigated := testkit.Must(target.SimulateMitigated(t.Context(), program, compiled, noise.Options{}))
		if math.Abs(mitigated-ideal) > math.Abs(noisy-ideal)/4 {
			t.Errorf("%s: ideal %v, noisy %v, mitigated %v", name, ideal, noisy, mitigated)
		}
		if program.isNeuron() {
			if viaBackend := testkit.Must(target.NewMitigatedBackend(0).Activation(t.Context(), program.Model, program.Input, 0)); math.Abs(viaBackend-mitigated) > 1e-12 {
				t.Errorf("%s: the backend gives %v, expected %v", name, viaBackend, mitigated)
			}
		}
	}
}

func TestMitigatedIntervalCoversTheTrueValue(t *testing.T) {
	const trialCount, trueValue, offset, contrast = 2000, 0.6, 0.1, 0.5
	source := rand.NewPCG(1, 1)
	observe := func(ideal float64, shotCount int) Observation {
		hitCount := distuv.Binomial{N: float64(shotCount), P: offset + contrast*ideal, Src: source}.Rand()
		return Observation{Activation: hitCount / float64(shotCount), ShotCount: shotCount, Ideal: ideal}
	}
	coveredCount := 0
	for range trialCount { // the references' shots dominate the uncertainty
		if e := testkit.Must(Mitigate(observe(trueValue, 10000), [2]Observation{observe(0.1, 1000), observe(0.9, 1000)})); e.Low <= trueValue && trueValue <= e.High {
			coveredCount++
		}
	}
	if coveredCount < 0.93*trialCount || coveredCount > 0.97*trialCount {
		t.Errorf("%d of %d intervals cover the true value", coveredCount, trialCount)
	}
	if _, err := Mitigate(observe(1, 100), [2]Observation{{Activation: 0.48, ShotCount: 100}, {Activation: 0.52, ShotCount: 100, Ideal: 1}}); !errors.Is(err, ErrNoContrast) {
		t.Errorf("got %v", err)
	}
}

func TestAddedGatesKeepTheIdealOutcomes(t *testing.T) {
	d := testkit.Must(device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{Fractional: true}))
	c := circuit.New(3).SX(0, 1).RX(0.7, 2).Barrier().Apply(circuit.Delay, 0, 1e-6).RZZ(0.4, 1, 2).RZ(0.3, 1).SX(1).CZ(0, 1).SX(0, 2).MeasureAll()
	expected := testkit.Must(sim.Probabilities(t.Context(), c))
	for name, changed := range map[string]*circuit.Circuit{
		"folded": foldGates(c, 5), "mirrored": prependMirror(c, c, 3),
		"xx": testkit.Must((&Target{Device: d, Decoupling: XX}).applyTiming(c)), "xy4": testkit.Must((&Target{Device: d, Decoupling: XY4}).applyTiming(c)),
	} {
		if err := d.Check(changed); err != nil || changed.Count().Gates < c.Count().Gates+6 {
			t.Errorf("%s: %d gates, error %v", name, changed.Count().Gates, err)
		}
		for outcome, probability := range testkit.Must(sim.Probabilities(t.Context(), changed)) {
			if math.Abs(probability-expected[outcome]) > 1e-12 {
				t.Errorf("%s: outcome %s has the probability %v, expected %v", name, outcome, probability, expected[outcome])
			}
		}
		if strings.HasPrefix(name, "x") && math.Abs(testkit.Must(d.Estimate(changed)).Duration-testkit.Must(d.Estimate(c)).Duration) > 100e-9 {
			t.Errorf("%s changes the duration", name)
		}
	}
}

func TestDelaysAreAlignedAndWrittenInDT(t *testing.T) {
	conf := `{"n_qubits": 1, "basis_gates": ["rz", "sx", "x", "delay"], "dt": 0.5, "timing_constraints": {"granularity": 4, "acquire_alignment": 6}}`
	target := &Target{Device: testkit.Must(device.Read(strings.NewReader(conf), nil, device.Options{}))}
	var program strings.Builder
	compiled := testkit.Must(target.Compile(t.Context(), Program{Circuit: circuit.New(1).X(0).Apply(circuit.Delay, 0, 100e-9).MeasureAll()}))
	if err := compiled.WriteQASM(&program, qasm.V3); err != nil || !strings.Contains(program.String(), "delay[204dt]") {
		t.Errorf("got %v:\n%s", err, program.String())
	}
}

func TestImplausibleCountsGetAWarning(t *testing.T) {
	c := circuit.New(1).X(0).MeasureInto(circuit.Output, 0)
	for _, d := range []*device.Device{nil, loadDemoDevice()} {
		for file, isImplausible := range map[string]bool{`{"0": 70, "1": 930}`: false, `{"0": 740, "1": 260}`: true, `{"0": 2, "1": 2}`: false} {
			if result := testkit.Must(Compare(t.Context(), c, testkit.Must(counts.Read("f", strings.NewReader(file)))[0], d)); strings.HasPrefix(result.Warning, "implausible") != isImplausible {
				t.Errorf("%s: got the warning %q", file, result.Warning)
			}
		}
	}
}
