// Package noise adds noise channels to a circuit, for package sim to simulate. They come from a
// [Model], or from the calibration of a device.
//
// With a calibration, each gate is followed by depolarizing noise and by thermal relaxation for its duration, which
// together have the gate's calibrated error, as in Qiskit Aer's NoiseModel.from_backend. Beyond that
// model, idle qubits relax, and readout errors are asymmetric. Crosstalk, leakage, coherent errors and
// drift are not modeled, so real hardware usually has more error.
package noise

import (
	"fmt"
	"math"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
)

// Schedule is the policy that assigns start times to instructions, and so determines idle times.
type Schedule uint8

const (
	// ALAP starts each instruction as late as possible. Qubits idle in |0⟩, where they do not decay,
	// and the final measurements start together.
	ALAP Schedule = iota
	// ASAP starts each instruction as soon as possible.
	ASAP
	// Unscheduled adds idle noise only for explicit delays, as Aer does.
	Unscheduled
)

// Options configures [Apply].
type Options struct {
	Schedule Schedule
	// Model, if not nil, takes the place of the device's calibration.
	Model *Model
}

// Apply returns a copy of c with the noise channels of d, which must have a calibration. c must
// already be compiled for d: see [device.Device.Check]. With options.Model, d is ignored.
func Apply(c *circuit.Circuit, d *device.Device, options Options) (*circuit.Circuit, error) {
	if options.Model != nil {
		return options.Model.Apply(c, options.Schedule)
	}
	if !d.Calibrated() {
		return nil, fmt.Errorf("%s %w to predict its noise from", d.Name(), device.ErrNoCalibration)
	}
	if err := d.Check(c); err != nil {
		return nil, err
	}
	return addNoise(c, calibration{d}, options.Schedule), nil
}

// errorSource provides the error rates and durations of a [Model] or a calibration.
type errorSource interface {
	getQubit(q int) device.Qubit
	getDuration(op *circuit.Op) float64
	computeDepolarizing(t *task) (strength float64)
}

func addNoise(c *circuit.Circuit, errors errorSource, schedule Schedule) *circuit.Circuit {
	m := noiseBuilder{errorSource: errors, Schedule: schedule, source: c, noisy: c.CopyEmpty(), used: make([]bool, c.Qubits())}
	tasks, _ := m.readTasks(0)
	m.emitTasks(tasks, m.scheduleTasks(tasks, true), nil)
	return m.noisy
}

type noiseBuilder struct {
	errorSource
	Schedule
	source, noisy *circuit.Circuit
	used          []bool // by qubit: whether it may have left |0⟩
}

// emitTasks appends scheduled tasks with their noise. The qubits in padded then idle until duration
// seconds have elapsed.
func (m *noiseBuilder) emitTasks(tasks []task, duration float64, padded []int) {
	endTimes := map[int]float64{}
	for _, t := range tasks {
		for _, q := range t.qubits {
			m.emitIdleNoise(q, t.start-endTimes[q])
			endTimes[q] = t.start + t.duration
		}
		if t.op.Cond == nil {
			m.emitInstruction(&t)
			continue
		}
		m.noisy.Add(t.op)
		m.emitTasks(t.branches[0], t.duration, t.qubits)
		if t.op.Gate == circuit.If {
			m.noisy.Else()
			m.emitTasks(t.branches[1], t.duration, t.qubits)
		}
		m.noisy.End()
	}
	for _, q := range padded {
		m.emitIdleNoise(q, duration-endTimes[q])
	}
}

func (m *noiseBuilder) emitIdleNoise(q int, seconds float64) {
	const roundingError = 1e-13 // in seconds; far below any device's sample period
	if m.Schedule != Unscheduled && seconds > roundingError {
		m.emitRelaxation(q, seconds)
	}
}

func (m *noiseBuilder) emitInstruction(t *task) {
	if t.op.Gate == circuit.Measure {
		m.emitDepolarizing(t)
		m.noisy.Add(t.op)
		// The readout error rates include the decay during the measurement.
		if q := m.getQubit(t.qubits[0]); q.Read1Given0+q.Read0Given1 > 0 {
			m.noisy.Add(circuit.Op{Gate: circuit.ReadoutError, Clbit: t.op.Clbit, Params: []float64{q.Read1Given0, q.Read0Given1}})
		}
		return
	}
	m.noisy.Add(t.op)
	m.emitDepolarizing(t)
	if t.op.Gate.Unitary() || t.op.Gate == circuit.Delay {
		for _, q := range t.qubits {
			m.used[q] = m.used[q] || t.op.Gate.Unitary()
			m.emitRelaxation(q, t.duration)
		}
	}
}

func (m *noiseBuilder) emitDepolarizing(t *task) {
	if strength := m.computeDepolarizing(t); strength > 0 {
		targets := make([]circuit.Qubit, len(t.qubits))
		for i, q := range t.qubits {
			targets[i], m.used[q] = circuit.Qubit(q), true
		}
		m.noisy.Add(circuit.Op{Gate: circuit.Depolarize, Targets: targets, Params: []float64{strength}})
	}
}

func (m *noiseBuilder) emitRelaxation(q int, seconds float64) {
	if population, coherence := computeDecay(m.getQubit(q), seconds); m.used[q] && coherence < 1 {
		m.noisy.Apply(circuit.ThermalRelaxation, circuit.Qubit(q), population, coherence)
	}
}

// computeDecay returns the fractions of q's excited population and coherence that remain after
// seconds. T2 is clamped to its physical maximum, 2·T1.
func computeDecay(q device.Qubit, seconds float64) (population, coherence float64) {
	remainingFraction := func(lifetime float64) float64 {
		if lifetime == 0 { // unknown
			return 1
		}
		return math.Exp(-seconds / lifetime)
	}
	population = remainingFraction(q.T1)
	return population, min(remainingFraction(q.T2), math.Sqrt(population))
}
