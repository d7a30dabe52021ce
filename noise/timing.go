package noise

import (
	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/timing"
)

// resolveDurations replaces the stretches, durationof and boxes of c by delays, using the gate times of m.
func (m *Model) resolveDurations(c *circuit.Circuit) (*circuit.Circuit, error) {
	if m.T1+m.T2 == 0 { // time has no effect
		return c, nil
	}
	plan, marked, err := timing.NewPlan(c)
	if err != nil {
		return nil, err
	}
	return plan.Resolve(marked, timing.Target{
		GateDuration: m.getDuration,
		Compile:      func(body *circuit.Circuit, _ []int) (*circuit.Circuit, error) { return body, nil },
	})
}
