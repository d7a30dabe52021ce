package transpile

import (
	"context"
	"fmt"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/timing"
)

// runWithDurations is [Run] for a circuit with stretches, durationof or boxes. They become barriers and
// delays, whose lengths follow from the calibrated durations of the compiled gates.
func runWithDurations(ctx context.Context, c *circuit.Circuit, dev *device.Device, options Options) (*Result, error) {
	for _, op := range c.All() {
		if op.Duration != nil && !dev.Calibrated() {
			return nil, fmt.Errorf("%s depends on gate durations, but %s %w", timing.Describe(op), dev.Name(), device.ErrNoCalibration)
		}
	}
	plan, marked, err := timing.NewPlan(c)
	if err != nil {
		return nil, err
	}
	result, err := compileCircuit(ctx, marked, dev, options)
	if err != nil {
		return nil, err
	}
	result.Circuit, err = plan.Resolve(result.Circuit, timing.Target{
		GateDuration: func(op *circuit.Op) float64 {
			properties, _ := dev.PropertiesOf(*op)
			return properties.Duration
		},
		Compile: func(body *circuit.Circuit, qubits []int) (*circuit.Circuit, error) {
			compiled, err := compileCircuit(ctx, body, dev, Options{Seed: options.Seed, Layout: qubits, NoOptimize: true})
			if err != nil {
				return nil, err
			}
			return compiled.Circuit, nil
		},
		Step: dev.DT() * float64(dev.Alignment()),
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// emitDelay emits a delay. Its ref is 0, or locates in classicalOps a placeholder of package timing.
func (r *converter) emitDelay(op *circuit.Op, wires []wire) {
	g := gate{opcode: opDelay, values: [4]float64{op.Params[0]}}
	if op.Duration != nil {
		r.classicalOps = append(r.classicalOps, *op)
		g.ref = int32(len(r.classicalOps))
	}
	r.emitGate(g, wires...)
}

// writeDelay writes a placeholder whole. A device has only one-qubit delays, so a delay on several
// qubits becomes a barrier, which starts them together, and a delay on each.
func (w *translator) writeDelay(g *gate, wires []wire) {
	if g.ref != 0 {
		op := w.classicalOps[g.ref-1]
		op.Targets = w.useOperands(wires...)
		w.writeOp(op)
		return
	}
	if len(wires) > 1 {
		w.writeOp(circuit.Op{Gate: circuit.Barrier, Targets: w.useOperands(wires...)})
	}
	for _, q := range wires {
		w.writeOp(device.Delay.Op(w.useOperands(q), g.values[0]))
	}
}
