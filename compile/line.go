package compile

import (
	"context"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/synth"
)

// synthesizeOnLine returns a circuit on a line of qubits if it is likelier to succeed than
// shortest, and otherwise nil. A line takes more gates than a shape with a junction, but has many
// more placements, and the best qubits of a device may include no junction.
func (c compilation) synthesizeOnLine(ctx context.Context, shortest *circuit.Circuit) *Result {
	const (
		maxQubitCount = 7    // a wider line has too many extra gates to win
		minGateRatio  = 1.25 // of a line's two-qubit gates to those of shortest
	)
	count := shortest.Count()
	if !c.dev.Calibrated() || !c.isNeuron() || count.Qubits < 4 || count.Qubits > maxQubitCount {
		return nil
	}
	// Placing a stand-in is much faster than synthesis, and rules out most devices.
	standIn := circuit.New(count.Qubits)
	for i := range int(minGateRatio * float64(count.TwoQubitGates)) {
		q := circuit.Qubit(i % (count.Qubits - 1))
		standIn.SX(q, q+1).CZ(q, q+1)
	}
	standIn.MeasureInto(circuit.Output, circuit.Range(count.Qubits)[count.Qubits-count.Measurements:]...)
	success := c.estimateSuccess(shortest)
	if placed, _, err := placeAndTranslate(ctx, standIn, c.dev); err != nil || c.estimateSuccess(placed) <= success {
		return nil
	}
	if candidate, err := c.synthesizeCircuit(ctx, synth.Line(2*count.Qubits)); err == nil && c.estimateSuccess(candidate.Circuit) > success {
		return candidate
	}
	return nil
}

// estimateSuccess includes idle decoherence. It returns 0 for a circuit that the device rejects.
func (c compilation) estimateSuccess(compiled *circuit.Circuit) float64 {
	estimate, _ := c.dev.Estimate(compiled)
	return estimate.Success * c.dev.IdleSuccess(compiled)
}
