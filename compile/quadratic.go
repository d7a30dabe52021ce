package compile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

// A compilation is a quadratic, phase or amplitude neuron to compile or, without weights, a state.
type compilation struct {
	Options
	dev            *device.Device
	input, weights hsgs.Vector // prepared before the barrier, and applied after it
	direct         bool

	// A phase or amplitude neuron has these instead of input and weights.
	inputState, weightState []complex128
	buildLogical            func() (*circuit.Circuit, error)
}

func (c compilation) isNeuron() bool { return c.weights.Len() > 0 || c.weightState != nil }

func (c compilation) compileCircuit(ctx context.Context) (*Result, error) {
	if c.Synthesis > SignFlips {
		return nil, fmt.Errorf("unknown synthesis %v", c.Synthesis)
	}
	if err := c.dev.CheckCouplers(); err != nil && c.input.Len()+len(c.inputState) > 2 {
		return nil, err
	}
	result, err := c.compileShortest(ctx)
	if err != nil {
		return nil, err
	}
	return c.verifyOrFallBack(ctx, result)
}

// verifyOrFallBack verifies result and returns it. If a search produced a wrong circuit,
// it compiles the closed form instead.
func (c compilation) verifyOrFallBack(ctx context.Context, result *Result) (_ *Result, err error) {
	result.Verified, err = c.verifyResult(ctx, result)
	if errors.Is(err, errVerification) && c.Synthesis == Auto && !c.NoOptimize {
		c.Synthesis = ClosedForm
		return c.compileCircuit(ctx)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// compileShortest synthesizes the circuit, also routes the textbook circuit if that might
// be shorter, and returns the shorter one.
func (c compilation) compileShortest(ctx context.Context) (*Result, error) {
	if c.Synthesis.isTextbook() || c.NoOptimize {
		return c.routeLogical(ctx)
	}
	result, err := c.synthesizeCircuit(ctx, c.dev)
	if err != nil || c.Synthesis != Auto {
		return result, err
	}
	if candidate := c.synthesizeOnLine(ctx, result.Circuit); candidate != nil {
		return candidate, nil
	}
	gates := result.Circuit.Count().TwoQubitGates
	if c.inputState != nil || c.estimateRoutedGates() >= gates {
		return result, nil
	}
	candidate, err := c.routeLogical(ctx)
	if err == nil && candidate.Circuit.Count().TwoQubitGates < gates {
		return candidate, nil
	}
	return result, ctx.Err() // a routing failure only removes that candidate
}

func (c compilation) synthesizeCircuit(ctx context.Context, graph synth.Graph) (*Result, error) {
	opts := synth.Options{Effort: c.Effort, Fractional: hasRZZ(c.dev), ClosedForm: c.Synthesis == ClosedForm, Direct: c.direct, Cache: c.Cache}
	var synthesized *synth.Result
	var err error
	if c.inputState != nil {
		synthesized, err = synth.Overlap(ctx, c.inputState, c.weightState, graph, opts)
	} else if c.isNeuron() {
		synthesized, err = synth.Neuron(ctx, c.input, c.weights, graph, opts)
	} else if synthesized, err = synth.State(ctx, c.input, graph, opts); err == nil {
		synthesized.Circuit = addMeasurements(synthesized)
	}
	if err != nil {
		return nil, err
	}
	native, layout, err := placeAndTranslate(ctx, synthesized.Circuit, c.dev)
	if err != nil {
		return nil, err
	}
	result := &Result{Circuit: native}
	for _, q := range synthesized.DataQubits {
		result.DataQubits = append(result.DataQubits, layout[q])
	}
	var methods []string
	for _, method := range slices.Compact(synthesized.Methods) {
		methods = append(methods, string(method))
	}
	result.Method = strings.Join(methods, " and ")
	return result, nil
}

// addMeasurements returns a prepared state as the block U_ξ, a barrier and measurements.
func addMeasurements(state *synth.Result) *circuit.Circuit {
	c := state.Circuit.CopyEmpty().Begin(circuit.InputBlock)
	for _, op := range state.Circuit.All() {
		c.Add(op)
	}
	var data []circuit.Qubit
	for _, q := range state.DataQubits {
		data = append(data, circuit.Qubit(q))
	}
	return c.End().Barrier(data...).MeasureInto(circuit.Output, data...)
}

// hasRZZ reports whether rzz is operational on at least half of the edges that offer it.
// On the others it costs two other gates.
func hasRZZ(dev *device.Device) bool {
	if !dev.Has(device.RZZ) {
		return false
	}
	edgeCount, faultyCount := 0, 0
	for _, edge := range dev.Edges() {
		if edge.Gate == device.RZZ {
			if edgeCount++; edge.Faulty() {
				faultyCount++
			}
		}
	}
	return 2*faultyCount <= edgeCount
}

// routeLogical compiles the textbook circuit, gate for gate.
func (c compilation) routeLogical(ctx context.Context) (*Result, error) {
	var logical *circuit.Circuit
	var err error
	if c.inputState != nil {
		logical, err = c.buildLogical()
	} else if c.isNeuron() {
		logical, err = circuit.Neuron(c.input, c.weights, circuit.NeuronOptions{Direct: c.direct, Signs: c.Synthesis.Signs()})
	} else {
		logical, err = circuit.State(c.input, c.Synthesis.Signs())
	}
	if err != nil {
		return nil, err
	}
	options := c.Transpile()
	options.DisableDiagonalSynthesis = true
	routed, err := transpile.Run(ctx, logical, c.dev, options)
	if err != nil {
		return nil, err
	}
	result := &Result{Circuit: routed.Circuit, Method: "C^kZ list"}
	if c.Synthesis == SignFlips {
		result.Method = "sign flips"
	} else if c.inputState != nil {
		result.Method = "routed"
	}
	for _, op := range routed.Circuit.All() {
		if op.Gate == circuit.Barrier {
			result.DataQubits = slices.Collect(op.Qubits())
		}
	}
	return result, nil
}

// estimateRoutedGates returns a low estimate of the textbook circuit's two-qubit gate
// count: 2k−1 for each C^kZ, and 3 for each input of the AND. It avoids routing a circuit
// that cannot be shorter.
func (c compilation) estimateRoutedGates() (gates int) {
	for _, v := range []hsgs.Vector{c.input, c.weights} {
		if v.Len() > 0 {
			for edge := range hsgs.Compile(v).Edges() {
				gates += max(2*edge.Size()-3, 0)
			}
		}
	}
	if c.isNeuron() && !c.direct {
		gates += 3 * (c.input.Qubits() - 1)
	}
	return gates
}
