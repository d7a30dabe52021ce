package job

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/sim"
)

// Comparison holds the measured and the simulated activations of one circuit.
type Comparison struct {
	ShotCount int
	Ideal     float64         // simulated without noise
	Measured  counts.Estimate // the fraction of shots in which the output register read all ones

	// Predicted and Corrected require a calibration, and are zero without one.
	Predicted float64         // Measured, as simulated with the device's noise
	Corrected counts.Estimate // Measured, with readout errors mitigated

	// Mitigated is set by [Record.Compare] for an experiment with mitigation.
	Mitigated *counts.Estimate
	// Warning is empty unless Measured is implausible for the circuit, or a value is missing.
	Warning string
}

func (c *Comparison) addWarning(message string) {
	c.Warning = strings.TrimPrefix(c.Warning+"; "+message, "; ")
}

// Compare compares the counts that c returned with its simulation. The device d may be nil or
// uncalibrated. If c is too large to simulate, Ideal or Predicted is NaN, with a Warning.
func Compare(ctx context.Context, c *circuit.Circuit, returned counts.Counts, d *device.Device) (Comparison, error) {
	if d != nil && !d.Calibrated() {
		d = nil
	}
	result, err := estimateActivation(c, returned, d)
	if err != nil {
		return result, err
	}
	simulateActivation := func(noiseOptions *noise.Options) float64 {
		simulated, err := (&Compiled{Circuit: c, Device: d}).Simulate(ctx, noiseOptions, sim.Options{Activation: true})
		if err != nil {
			result.addWarning("not simulated: " + err.Error())
			return math.NaN()
		}
		return simulated.Activation
	}
	if result.Ideal = simulateActivation(nil); d != nil {
		if result.Predicted = math.NaN(); !math.IsNaN(result.Ideal) {
			result.Predicted = simulateActivation(new(noise.Options))
		}
	}
	if low, high := result.findPlausibleRange(c, d); result.Measured.Value < low || result.Measured.Value > high {
		result.addWarning(fmt.Sprintf("implausible for this circuit: expected %.2f to %.2f", max(low, 0), min(high, 1)))
	}
	return result, ctx.Err()
}

// estimateActivation fills the fields of a Comparison that need no simulation. d is calibrated or nil.
func estimateActivation(c *circuit.Circuit, returned counts.Counts, d *device.Device) (Comparison, error) {
	output, err := returned.Register(c, circuit.Output)
	if err != nil {
		return Comparison{}, err
	}
	result := Comparison{ShotCount: output.Shots(), Measured: output.Activation()}
	if d == nil {
		return result, nil
	}
	if err := d.Check(c); err != nil {
		return result, fmt.Errorf("%s: the circuit cannot have run on %s: %w", returned.Position, d.Name(), err)
	}
	_, readouts, _ := findOutputReadouts(c, d)
	if result.Corrected, err = output.CorrectedActivation(readouts); err != nil {
		return result, fmt.Errorf("%s: %w", returned.Position, err)
	}
	return result, nil
}

// findPlausibleRange returns bounds on the measured activation of circuit c, given the
// simulated ones. The bounds are NaN if those are unknown.
func (c *Comparison) findPlausibleRange(compiled *circuit.Circuit, d *device.Device) (low, high float64) {
	const (
		errorFactor = 4    // a real device may err this many times as often as its calibration says
		margin      = 0.05 // for readout errors and drift
		sigmaCount  = 4    // of shot noise
	)
	// Noise moves the activation toward that of uniformly random bits.
	output, _ := findOutputRegister(compiled)
	uniform := math.Ldexp(1, -output.Size)
	low, high = min(c.Ideal, uniform), max(c.Ideal, uniform)
	if d != nil {
		// Only the shots with an error can differ from the ideal ones.
		estimate, _ := d.Estimate(compiled)
		success := math.Pow(estimate.Success, errorFactor)
		low, high = min(c.Ideal*success, c.Predicted), max(c.Ideal*success+1-success, c.Predicted)
	}
	radius := margin + sigmaCount*0.5/math.Sqrt(float64(c.ShotCount))
	return low - radius, high + radius
}

// Compare calls [Compare] in parallel for each circuit of the manifest, after pairing
// the counts with [Manifest.Match]. It calls loadCircuit concurrently.
func (m *Manifest) Compare(ctx context.Context, returned []counts.Counts, d *device.Device, loadCircuit func(Entry) (*circuit.Circuit, error)) ([]Comparison, error) {
	returned, err := m.Match(returned)
	if err != nil {
		return nil, err
	}
	comparisons := make([]Comparison, len(returned))
	return comparisons, parallel.For(ctx, len(returned), func(k int) error {
		c, err := loadCircuit(m.Circuits[k])
		if err == nil {
			comparisons[k], err = Compare(ctx, c, returned[k], d)
		}
		return err
	})
}

// findOutputReadouts returns the output register of c and, for each of its bits, the
// readout errors of the qubit last measured into it.
func findOutputReadouts(c *circuit.Circuit, d *device.Device) (circuit.Register, []counts.Readout, error) {
	output, ok := findOutputRegister(c)
	if !ok {
		return output, nil, fmt.Errorf("the circuit has no register %s", circuit.Output)
	}
	readouts := make([]counts.Readout, c.Clbits())
	for _, op := range c.All() {
		if op.Gate == circuit.Measure {
			q := d.Qubit(op.Targets[0].Index())
			readouts[op.Clbit] = counts.Readout{Read1Given0: q.Read1Given0, Read0Given1: q.Read0Given1}
		}
	}
	return output, readouts[output.First:][:output.Size], nil
}

func findOutputRegister(c *circuit.Circuit) (circuit.Register, bool) {
	for _, register := range c.ClbitRegisters() {
		if register.Name == circuit.Output {
			return register, true
		}
	}
	return circuit.Register{}, false
}
