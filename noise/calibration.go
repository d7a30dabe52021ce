package noise

import (
	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
)

// calibration is the error source of a calibrated device.
type calibration struct{ device *device.Device }

func (c calibration) getQubit(q int) device.Qubit { return c.device.Qubit(q) }

func (c calibration) getDuration(op *circuit.Op) float64 {
	properties, _ := c.device.PropertiesOf(*op)
	return properties.Duration
}

// computeDepolarizing returns the strength that accounts for the part of a gate's error
// that relaxation does not explain.
func (c calibration) computeDepolarizing(t *task) float64 {
	if !t.op.Gate.Unitary() {
		return 0
	}
	dimension, processFidelity := 1.0, 1.0
	for _, q := range t.qubits {
		population, coherence := computeDecay(c.device.Qubit(q), t.duration)
		dimension, processFidelity = 2*dimension, processFidelity*(1+2*coherence+population)/4
	}
	fidelity := (dimension*processFidelity + 1) / (dimension + 1)
	properties, _ := c.device.PropertiesOf(t.op)
	excess := min(properties.Error, dimension/(dimension+1)) - (1 - fidelity)
	if excess <= 0 {
		return 0
	}
	return min(dimension*excess/max(dimension*fidelity-1, 0), dimension*dimension/(dimension*dimension-1))
}
