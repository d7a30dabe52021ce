package transpile_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/transpile"
)

func TestStretchExtendsPastADelayOnSeveralQubits(t *testing.T) {
	dev := loadDemoDevice(t)
	gap := &circuit.Duration{Terms: []circuit.DurationTerm{{Factor: 1, Stretch: &circuit.Stretch{Name: "gap"}}}}
	source := circuit.New(2).Box(&circuit.Duration{Seconds: 4e-6}).DelayFor(gap, 0).
		Add(circuit.Op{Gate: circuit.Delay, Targets: circuit.Range(2), Params: []float64{1e-6}}).End()
	if op := mustCompile(t, source, dev, transpile.Options{}).Circuit.At(1); op.Gate != circuit.Delay || math.Abs(op.Params[0]-3e-6) > 1e-7 {
		t.Errorf("the box starts with %v%v, expected a delay of 3e-6 s", op.Gate, op.Params)
	}
}

func loadDemoDevice(t *testing.T) *device.Device {
	dev, err := device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return dev
}

func TestDurationsFollowTheCalibration(t *testing.T) {
	dev := loadDemoDevice(t)
	const boxSeconds = 4e-6
	gap := &circuit.Duration{Terms: []circuit.DurationTerm{{Factor: 1, Stretch: &circuit.Stretch{Name: "gap"}}}}
	readout := &circuit.Duration{Terms: []circuit.DurationTerm{{Factor: 1, Body: circuit.New(1).MeasureAll(), Qubits: []int{2}}}}
	source := circuit.New(4).Box(&circuit.Duration{Seconds: boxSeconds}).
		DelayFor(gap, 0).X(0).DelayFor(gap, 0).X(0).H(1).CX(1, 2).CX(2, 3).CX(3, 1).End().DelayFor(readout, 0)
	result := mustCompile(t, source, dev, transpile.Options{})
	if _, err := transpile.Verify(t.Context(), source, result); err != nil {
		t.Error(err)
	}
	estimate, err := dev.Estimate(result.Circuit)
	if err != nil {
		t.Fatal(err)
	}
	measure, _ := dev.Properties(device.Measure, result.FinalLayout[2])
	if step := dev.DT() * float64(dev.Alignment()); math.Abs(estimate.Duration-boxSeconds-measure.Duration) > step {
		t.Errorf("the circuit takes %g s, expected %g s for the box and %g s for a measurement", estimate.Duration, boxSeconds, measure.Duration)
	}
	if dev.Check(circuit.NewPhysical(1).DelayFor(gap, 0)) == nil {
		t.Error("Check accepts an unresolved stretch")
	}
	uncalibrated, err := device.Named("heron", device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := transpile.Run(t.Context(), source, uncalibrated, transpile.Options{}); !errors.Is(err, device.ErrNoCalibration) {
		t.Errorf("got the error %v without a calibration", err)
	}
}

func TestRoutedBoxesKeepTheirDuration(t *testing.T) {
	dev, rng := loadDemoDevice(t), rand.New(rand.NewPCG(3, 4))
	const boxSeconds = 100e-6
	for range 20 {
		source := circuit.New(5)
		for range 2 {
			gap := &circuit.Duration{Terms: []circuit.DurationTerm{{Factor: 1, Stretch: &circuit.Stretch{Name: "gap"}}}}
			source.Box(&circuit.Duration{Seconds: boxSeconds}).H(circuit.Range(5)...)
			for range 8 {
				source.Add(testkit.RandomGate(rng, 5, 2)).DelayFor(gap, circuit.Qubit(rng.IntN(5)))
			}
			source.End()
		}
		result := mustCompile(t, source, dev, transpile.Options{})
		if _, err := transpile.Verify(t.Context(), source, result); err != nil {
			t.Fatal(err)
		}
		if estimate, err := dev.Estimate(result.Circuit); err != nil || math.Abs(estimate.Duration-2*boxSeconds) > 1e-7 {
			t.Fatalf("got the duration %g s and the error %v, expected %g s", estimate.Duration, err, 2*boxSeconds)
		}
	}
}
