package noise

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
)

// Model is noise that is the same on every qubit, and needs no calibration.
type Model struct {
	// Depolarizing is the strength p of the channel ρ → (1−p)ρ + p·I/d that follows a gate
	// on all of its qubits, as in Qiskit Aer's depolarizing_error.
	Depolarizing PerGate
	// Duration is the time that a gate takes, in seconds. Qubits relax during gates,
	// delays and idle times.
	Duration PerGate
	// T1 and T2 are the relaxation and coherence times in seconds, or 0 for no decay.
	T1, T2 float64
	// Read1Given0 and Read0Given1 are the readout error probabilities.
	Read1Given0, Read0Given1 float64
}

// PerGate assigns a value to each gate. A key is a gate's name, such as "h", "cx" or
// "ccz"; "1q" for the other gates on one qubit; "2q" for those on two or more; or "all"
// for every other gate. "measure" and "reset" have a value only if they are named.
type PerGate map[string]float64

func (p PerGate) getValue(op *circuit.Op) float64 {
	if value, ok := p[op.Gate.Kind(len(op.Controls))]; ok || !op.Gate.Unitary() {
		return value
	}
	if value, ok := p[[]string{"1q", "2q"}[min(op.Width(), 2)-1]]; ok {
		return value
	}
	return p["all"]
}

var controlPrefix = regexp.MustCompile(`^(c|cc|c([3-9]|[1-9][0-9]+))?$`)

func isGateKey(key string) bool {
	for gate := range circuit.Gates() {
		if n := len(key) - len(gate.String()); n >= 0 && gate.HasMatrix() && key[n:] == gate.String() && controlPrefix.MatchString(key[:n]) {
			return true
		}
	}
	return slices.Contains([]string{"all", "1q", "2q", "measure", "reset"}, key)
}

// Validate returns an error that names the first invalid field of m.
func (m *Model) Validate() error {
	for _, field := range []struct {
		name   string
		values PerGate
		limit  float64
	}{{"depolarizing strength", m.Depolarizing, 1}, {"gate time", m.Duration, 1e6}} {
		for _, key := range slices.Sorted(maps.Keys(field.values)) {
			if !isGateKey(key) {
				return fmt.Errorf("%s: unknown gate %q; expected all, 1q, 2q, measure, reset or a gate's name, such as cx", field.name, key)
			}
			if value := field.values[key]; !(value >= 0 && value <= field.limit) {
				return fmt.Errorf("%s of %s must be from 0 to %g, not %g", field.name, key, field.limit, value)
			}
		}
	}
	switch {
	case !(min(m.T1, m.T2) >= 0) || math.IsInf(m.T1+m.T2, 0):
		return fmt.Errorf("T1 and T2 must be finite and not negative, but are %g s and %g s", m.T1, m.T2)
	case m.T1 > 0 && m.T2 > 2*m.T1:
		return fmt.Errorf("T2 of %g s exceeds its physical limit, twice T1 of %g s", m.T2, m.T1)
	case !(min(m.Read1Given0, m.Read0Given1) >= 0 && max(m.Read1Given0, m.Read0Given1) <= 1):
		return fmt.Errorf("readout error probabilities must be from 0 to 1, not %g and %g", m.Read1Given0, m.Read0Given1)
	}
	return nil
}

// Apply returns a copy of c, which may be any circuit, with the noise of m. If m has
// readout errors and c has no classical bits, every qubit is measured at the end.
func (m *Model) Apply(c *circuit.Circuit, schedule Schedule) (*circuit.Circuit, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	c, err := m.resolveDurations(c)
	if err != nil {
		return nil, err
	}
	// A hypergraph stands for many gates, each of which is noisy.
	expanded, hasMeasurement, hasDuration := c.CopyEmpty(), false, len(m.Duration) > 0
	for op := range c.Expanded() {
		expanded.Add(op)
		hasMeasurement, hasDuration = hasMeasurement || op.Gate == circuit.Measure, hasDuration || op.Gate == circuit.Delay
	}
	if m.T1+m.T2 > 0 && !hasDuration {
		return nil, fmt.Errorf("T1 of %g s and T2 of %g s have no effect without gate times or a delay", m.T1, m.T2)
	}
	if !hasMeasurement && m.Read1Given0+m.Read0Given1 > 0 {
		if c.Clbits() > 0 {
			return nil, fmt.Errorf("readout errors have no effect, since the circuit measures into none of its %d classical bits", c.Clbits())
		}
		expanded.MeasureAll()
	}
	return addNoise(expanded, m, schedule), nil
}

func (m *Model) getQubit(int) device.Qubit {
	return device.Qubit{T1: m.T1, T2: m.T2, Read1Given0: m.Read1Given0, Read0Given1: m.Read0Given1}
}

func (m *Model) getDuration(op *circuit.Op) float64 { return m.Duration.getValue(op) }

func (m *Model) computeDepolarizing(t *task) float64 { return m.Depolarizing.getValue(&t.op) }
