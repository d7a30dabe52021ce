package device

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// IdleWindow is a time during which a qubit that has left |0⟩ waits for its next operation.
type IdleWindow struct {
	Qubit    int
	Before   int // the index of that operation in the circuit
	Duration float64
}

// IdleWindows schedules c ALAP, with its final measurements starting together, and returns
// the idle windows in circuit order. It ignores conditions. c must pass [Device.Check].
func (d *Device) IdleWindows(c *circuit.Circuit) (windows []IdleWindow) {
	// ALAP is ASAP in reverse: times count back from the end of the circuit.
	qubitTimes, clbitTimes := make([]float64, c.Qubits()), make([]float64, c.Clbits())
	nextOps, firstGates := slices.Repeat([]int{-1}, c.Qubits()), make([]int, c.Qubits())
	lastUses := make([]int, c.Qubits())
	for i := c.Len() - 1; i >= 0; i-- {
		op := c.At(i)
		properties, _ := d.PropertiesOf(op)
		end := 0.0
		for q := range op.Qubits() {
			end = max(end, qubitTimes[q])
		}
		switch op.Gate {
		case circuit.Delay:
			properties.Duration = op.Params[0]
		case circuit.Measure:
			if end = max(end, clbitTimes[op.Clbit]); end == 0 {
				properties.Duration = 0
			}
			clbitTimes[op.Clbit] = end + properties.Duration
		}
		for q := range op.Qubits() {
			if nextOps[q] >= 0 && end-qubitTimes[q] > 1e-13 {
				windows = append(windows, IdleWindow{q, nextOps[q], end - qubitTimes[q]})
			}
			qubitTimes[q], nextOps[q] = end+properties.Duration, i
			if op.Gate != circuit.Barrier {
				firstGates[q], lastUses[q] = i, max(lastUses[q], i)
			}
		}
	}
	windows = slices.DeleteFunc(windows, func(w IdleWindow) bool { return w.Before <= firstGates[w.Qubit] || w.Before > lastUses[w.Qubit] })
	slices.SortStableFunc(windows, func(a, b IdleWindow) int { return a.Before - b.Before })
	return windows
}

// IdleSuccess returns the probability that no qubit errs during the [Device.IdleWindows] of c.
func (d *Device) IdleSuccess(c *circuit.Circuit) float64 {
	exponent := 0.0
	for _, window := range d.IdleWindows(c) {
		exponent += window.Duration * d.Qubit(window.Qubit).IdleErrorRate()
	}
	return math.Exp(-exponent)
}

// IdleErrorRate returns the average gate error that the qubit accumulates per idle second,
// to first order. An unknown T1 or T2 adds nothing.
func (q Qubit) IdleErrorRate() float64 {
	var decayRate, dephasingRate float64
	if q.T1 > 0 {
		decayRate = 1 / q.T1
	}
	if q.T2 > 0 {
		dephasingRate = 1 / q.T2
	}
	return (decayRate + 2*max(dephasingRate, decayRate/2)) / 6
}

// TypicalDurations returns the mean durations of sx, of the two-qubit gates and of a measurement.
func (d *Device) TypicalDurations() (oneQubit, twoQubit, readout float64) {
	var qubitCount, edgeCount float64
	for index := range d.qubits {
		if q := &d.qubits[index]; d.Operational(index) {
			qubitCount, oneQubit, readout = qubitCount+1, oneQubit+q.oneQubit[SX].Duration, readout+q.oneQubit[Measure].Duration
			for _, edge := range q.edges {
				if !edge.Faulty() {
					edgeCount, twoQubit = edgeCount+1, twoQubit+edge.Duration
				}
			}
		}
	}
	return oneQubit / max(qubitCount, 1), twoQubit / max(edgeCount, 1), readout / max(qubitCount, 1)
}
