package compile

import (
	"cmp"
	"context"
	"errors"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

// compileNetwork routes the circuit of a coherent or dynamic network. It tries the logical
// hidden neurons and fitted ones, and keeps the result with fewer two-qubit gates.
func compileNetwork(ctx context.Context, network perceptron.Network, input perceptron.Input, dev *device.Device, opts Options) (*Result, error) {
	if network.IsSeparate() {
		return nil, errors.New("a separate network is one circuit per neuron: compile its hidden layer (--layer hidden), then its output layer on the measured activations (--layer output)")
	}
	var best *Result
	var firstErr error
	try := func(method string, buildNeuron func(perceptron.Model) (*circuit.Circuit, error)) {
		logical, err := network.Assemble(buildNeuron)
		var routed *transpile.Result
		if err == nil {
			routed, err = transpile.Run(ctx, logical, dev, opts.Transpile())
		}
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
		} else if best == nil || routed.Circuit.Count().TwoQubitGates < best.Circuit.Count().TwoQubitGates {
			best = &Result{Circuit: routed.Circuit, Method: method}
		}
	}
	try("routed", func(neuron perceptron.Model) (*circuit.Circuit, error) { return neuron.Circuit(input) })
	if opts.Synthesis == Auto && !opts.NoOptimize {
		try("fitted and routed", func(neuron perceptron.Model) (*circuit.Circuit, error) {
			inputState, weightState, err := neuron.(perceptron.Phase).States(input)
			if err != nil {
				return nil, err
			}
			fitted, err := synth.Overlap(ctx, inputState, weightState, dev, synth.Options{Effort: opts.Effort, Fractional: hasRZZ(dev), Cache: opts.Cache})
			if err != nil {
				return nil, err
			}
			compacted, _, err := compactQubits(fitted.Circuit, fitted.DataQubits...)
			return compacted, err
		})
	}
	if best == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), firstErr)
	}
	expected, err := network.Activation(input)
	// A dynamic circuit branches at each measurement and reset.
	const maxBranchPoints = 14
	branchPointCount := 0
	for _, op := range best.Circuit.All() {
		if op.Gate == circuit.Measure || op.Gate == circuit.Reset {
			branchPointCount++
		}
	}
	if err == nil && branchPointCount <= maxBranchPoints {
		best.Verified, err = verifyActivation(ctx, best.Circuit, expected)
	}
	if err != nil {
		return nil, err
	}
	return best, nil
}
