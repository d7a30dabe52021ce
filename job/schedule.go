package job

import (
	"errors"
	"fmt"
	"math"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
)

// Decoupling is a dynamical decoupling sequence, whose product is the identity.
type Decoupling string

// The sequences.
const (
	NoDecoupling Decoupling = ""
	XX           Decoupling = "xx"
	XY4          Decoupling = "xy4"
)

// applyTiming returns c with every delay aligned to the device's timing constraints, and
// with the target's decoupling sequence in idle windows and delays. If nothing changes, it returns c.
func (t *Target) applyTiming(c *circuit.Circuit) (*circuit.Circuit, error) {
	var windows []device.IdleWindow
	if t.Decoupling != NoDecoupling {
		if err := t.checkDecoupling(c); err != nil {
			return nil, err
		}
		windows = t.IdleWindows(c)
	}
	step := t.DT() * float64(t.Alignment())
	changed := t.Decoupling != NoDecoupling
	for i := 0; i < c.Len() && step > 0 && !changed; i++ {
		changed = c.GateAt(i) == circuit.Delay && math.Abs(math.Remainder(c.At(i).Params[0], step)) > 1e-6*step
	}
	if !changed {
		return c, nil
	}
	timed := c.CopyEmpty()
	for i, op := range c.All() {
		for ; len(windows) > 0 && windows[0].Before == i; windows = windows[1:] {
			t.appendDecoupling(timed, circuit.Qubit(windows[0].Qubit), math.Floor(windows[0].Duration/step+1e-6))
		}
		if op.Gate != circuit.Delay {
			timed.Add(op)
			continue
		}
		stepCount := math.Round(op.Params[0] / step)
		for _, q := range op.Targets {
			if !t.appendDecoupling(timed, q, stepCount) {
				timed.Apply(circuit.Delay, q, stepCount*step)
			}
		}
	}
	return timed, nil
}

func (t *Target) checkDecoupling(c *circuit.Circuit) error {
	switch {
	case t.Decoupling != XX && t.Decoupling != XY4:
		return fmt.Errorf("the decoupling sequence is %q, expected %s or %s", t.Decoupling, XX, XY4)
	case !t.Calibrated() || t.DT() == 0 || !t.Has(device.Delay) || !t.Has(device.X):
		return fmt.Errorf("dynamical decoupling needs a calibration, dt, and the instructions x and delay, which %s does not all have", t.Name())
	}
	for i := range c.Len() {
		if c.GateAt(i) == circuit.If {
			return errors.New("dynamical decoupling needs known idle times, but the circuit has a condition")
		}
	}
	return nil
}

// appendDecoupling fills stepCount alignment steps on q with the decoupling sequence. It appends
// nothing and returns false if there is no sequence, or if its pulses would fill over half the time.
func (t *Target) appendDecoupling(c *circuit.Circuit, q circuit.Qubit, stepCount float64) bool {
	pulseCount, step := map[Decoupling]float64{XX: 2, XY4: 4}[t.Decoupling], t.DT()*float64(t.Alignment())
	x, _ := t.Properties(device.X, q.Index())
	pulseSteps := math.Ceil(x.Duration/step - 1e-6)
	freeSteps := stepCount - pulseCount*pulseSteps
	if pulseCount == 0 || freeSteps < pulseCount*max(pulseSteps, 4) {
		return false
	}
	// Pulses are evenly spaced, with half an interval at each end.
	elapsed := 0.0
	for pulse := range int(pulseCount) {
		start := math.Round(freeSteps * (float64(pulse) + 0.5) / pulseCount)
		c.Apply(circuit.Delay, q, (start-elapsed)*step)
		if elapsed = start; t.Decoupling == XY4 && pulse%2 == 1 {
			c.RZ(-math.Pi/2, q).X(q).RZ(math.Pi/2, q)
		} else {
			c.X(q)
		}
	}
	c.Apply(circuit.Delay, q, (freeSteps-elapsed)*step)
	if t.Decoupling == XY4 {
		c.AddPhase(math.Pi) // (YX)² is −1
	}
	return true
}
