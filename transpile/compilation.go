package transpile

import (
	"context"
	"fmt"
	"math"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/transpile/internal/layout"
)

const (
	// errorBudget bounds the operator-norm distance between the result and the source. Half is for
	// removeSmallRotations, and the source's gates share the other half for rounding.
	errorBudget = 1e-7
	// roundoff is the minimum tolerance, however long the circuit is.
	roundoff = 1e-13
)

// compilation holds the inputs of one call, which no pass changes.
type compilation struct {
	Options
	ctx        context.Context
	source     *circuit.Circuit
	device     *device.Device
	coupling   layout.Graph
	recognizer recognizer
	fractional bool
	keepsPhase bool // the source is unitary, and the result has its global phase
	gateLimit  int  // at most MaxGates
	// afterPass, if not nil, is called after each pass. Tests use it to check invariants.
	afterPass func(name string, p *program)
}

func newCompilation(ctx context.Context, c *circuit.Circuit, dev *device.Device, options Options) (*compilation, error) {
	if c.Qubits() > dev.NumQubits() {
		return nil, fmt.Errorf("the circuit has %d qubits, but %s has %d", c.Qubits(), dev.Name(), dev.NumQubits())
	}
	if err := dev.CheckProgram(c); err != nil {
		return nil, err
	}
	c, err := dev.LowerConditions(c)
	if err != nil {
		return nil, err
	}
	if err := options.Effort.Validate(); err != nil {
		return nil, err
	}
	if !(options.Tolerance >= 0 && options.Tolerance <= MaxTolerance) {
		return nil, fmt.Errorf("tolerance %v is outside the range 0 to %v", options.Tolerance, MaxTolerance)
	}
	if options.Layout == nil && c.Physical() {
		options.Layout = toInts(newIdentityMap(c.Qubits()))
	}
	if err := checkLayout(options.Layout, c, dev); err != nil {
		return nil, err
	}
	j := &compilation{Options: options, ctx: ctx, source: c, device: dev, coupling: newCouplingGraph(dev, false), fractional: dev.Has(device.RZZ), keepsPhase: isUnitary(c), gateLimit: MaxGates}
	j.recognizer.known = map[string]*recognizedGate{}
	j.AnyInput, j.DisableDiagonalSynthesis = j.AnyInput || j.NoOptimize || !hasMeasurement(c), j.DisableDiagonalSynthesis || j.NoOptimize
	return j, nil
}

// computeTolerance divides half of errorBudget among the rotations that c can decompose into. A
// multi-controlled gate has many, each much smaller than its own angle.
func computeTolerance(c *circuit.Circuit) float64 {
	rotations := c.Len() + 1
	for _, op := range c.All() {
		if op.Width() > 2 && op.Gate.Unitary() {
			rotations += entriesPerGate * estimatePhaseCost(op.Width(), math.Pi)
		}
	}
	return max(errorBudget/2/float64(rotations), roundoff)
}

func hasMeasurement(c *circuit.Circuit) bool {
	for _, op := range c.All() {
		if op.Gate == circuit.Measure {
			return true
		}
	}
	return false
}

func checkLayout(qubits []int, c *circuit.Circuit, dev *device.Device) error {
	if qubits != nil && len(qubits) != c.Qubits() {
		return fmt.Errorf("the layout names %d qubits, but the circuit has %d", len(qubits), c.Qubits())
	}
	taken := make(map[int]bool, len(qubits))
	for _, q := range qubits {
		if q < 0 || q >= dev.NumQubits() {
			return fmt.Errorf("the layout names qubit %d, but %s has qubits 0 to %d", q, dev.Name(), dev.NumQubits()-1)
		}
		if taken[q] {
			return fmt.Errorf("the layout names qubit %d twice", q)
		}
		taken[q] = true
	}
	return nil
}
