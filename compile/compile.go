// Package compile compiles a perceptron and an input to a short circuit that a
// device accepts unchanged, and verifies that circuit by simulation.
//
// A compiled quadratic neuron has one barrier, whose operands are the data qubits
// in order. There they hold |ξ⟩, or |ξ∘w⟩ when merged, up to a global phase and
// entangled with nothing. The rest measures all ones into the register
// [circuit.Output] with probability |⟨w|ψ⟩|² for any state |ψ⟩ at the barrier, with
// w all ones when merged. The device, not the compiler, computes the overlap.
// The same holds for the phase and amplitude neurons, with their states of input and weights.
// Likewise a sine neuron keeps one interaction for each input.
//
// The same arguments always give the same circuit.
package compile

import (
	"cmp"
	"context"
	"fmt"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/transpile"
)

// Result is a compiled circuit.
type Result struct {
	// Circuit is on the device's qubits, and passes its Check.
	Circuit *circuit.Circuit
	// Method names the synthesis method, such as "fitted".
	Method string
	// DataQubits[i] is the qubit that holds bit i of a vector's index at the barrier. It
	// is nil for the sine and sign neurons, and for networks.
	DataQubits []int
	// Verified is false only for a circuit that is too large to simulate in a second
	// or two. One that fails the simulation is never returned.
	Verified bool
}

// SelectForm returns the form of model that [Neuron] compiles: a sine neuron with
// [perceptron.AutoForm] takes two qubits, which need no routing.
func SelectForm(model perceptron.Model) perceptron.Model {
	switch m := model.(type) {
	case *perceptron.Quadratic:
		return *m
	case *perceptron.Phase:
		return *m
	case *perceptron.Amplitude:
		return *m
	case *perceptron.Network:
		return *m
	case *perceptron.Sine:
		return SelectForm(*m)
	case perceptron.Sine:
		m.Form = cmp.Or(m.Form, perceptron.TwoQubitForm)
		return m
	}
	return model
}

// Neuron compiles the circuit of model on input for dev.
func Neuron(ctx context.Context, model perceptron.Model, input perceptron.Input, dev *device.Device, opts Options) (*Result, error) {
	c := compilation{Options: opts, dev: dev, buildLogical: func() (*circuit.Circuit, error) { return model.Circuit(input) }}
	var err error
	switch m := SelectForm(model).(type) {
	case perceptron.Quadratic:
		return compileQuadratic(ctx, m, input, dev, opts)
	case perceptron.Network:
		return compileNetwork(ctx, m, input, dev, opts)
	case perceptron.Phase:
		c.direct = m.Direct
		c.inputState, c.weightState, err = m.States(input)
	case perceptron.Amplitude:
		c.direct = m.Direct
		c.inputState, c.weightState, err = m.States(input)
	default:
		return compileBasisStateNeuron(ctx, m, input, dev, opts)
	}
	if err == nil && opts.Synthesis == SignFlips {
		err = fmt.Errorf("the synthesis %v is for the quadratic neuron only", opts.Synthesis)
	}
	if err != nil {
		return nil, err
	}
	return c.compileCircuit(ctx)
}

func compileQuadratic(ctx context.Context, m perceptron.Quadratic, anyInput perceptron.Input, dev *device.Device, opts Options) (*Result, error) {
	input, err := perceptron.ToSigns(m, anyInput)
	if err != nil {
		return nil, err
	}
	if m.Signs == circuit.SignFlips && opts.Synthesis == Auto {
		opts.Synthesis = SignFlips
	}
	j := compilation{Options: opts, dev: dev, input: input, weights: m.Weights, direct: m.Direct}
	if m.Merge {
		j.input, j.weights = input.Product(m.Weights), hsgs.Ones(input.Len())
	}
	return j.compileCircuit(ctx)
}

// State compiles U_ξ alone: the state of input, a barrier, and a measurement of the data
// qubits.
func State(ctx context.Context, input hsgs.Vector, dev *device.Device, opts Options) (*Result, error) {
	return compilation{Options: opts, dev: dev, input: input}.compileCircuit(ctx)
}

// compileBasisStateNeuron compiles a model that encodes its input in basis states.
func compileBasisStateNeuron(ctx context.Context, model perceptron.Model, input perceptron.Input, dev *device.Device, opts Options) (*Result, error) {
	if opts.Synthesis != Auto {
		return nil, fmt.Errorf("the synthesis %v is for the quadratic neuron only", opts.Synthesis)
	}
	logical, err := model.Circuit(input)
	if err != nil {
		return nil, err
	}
	result := &Result{Method: "routed"}
	if logical.Qubits() == 2 && !opts.NoOptimize {
		// The optimizer would merge all gates on the pair, and so compute the sum classically.
		result.Method = "one interaction an input"
		result.Circuit, _, err = placeAndTranslate(ctx, logical, dev)
	} else {
		var routed *transpile.Result
		if routed, err = transpile.Run(ctx, logical, dev, opts.Transpile()); err == nil {
			result.Circuit = routed.Circuit
		}
	}
	if err != nil {
		return nil, err
	}
	expected, err := model.Activation(input)
	if err != nil {
		return nil, err
	}
	if result.Verified, err = verifyActivation(ctx, result.Circuit, expected); err != nil {
		return nil, err
	}
	return result, nil
}

// placeAndTranslate maps c, which must need no routing, to the best qubits of dev, and
// translates it to the basis gates. It also returns the layout.
func placeAndTranslate(ctx context.Context, c *circuit.Circuit, dev *device.Device) (*circuit.Circuit, []int, error) {
	layout := make([]int, c.Qubits())
	for q := range layout {
		layout[q] = q
	}
	if dev.Calibrated() || !c.Physical() {
		compacted, used, err := compactQubits(c)
		if err != nil {
			return nil, nil, err
		}
		best, err := transpile.Place(ctx, compacted, dev)
		if err != nil {
			return nil, nil, err
		}
		if best == nil && !c.Physical() {
			return nil, nil, fmt.Errorf("%s has no %d operational coupled qubits", dev.Name(), len(used))
		}
		for i, q := range best {
			layout[used[i]] = q
		}
		placed := c.CopyEmptyPhysical(dev.NumQubits())
		if err := placed.AppendRemapped(c, layout); err != nil {
			return nil, nil, err
		}
		c = placed
	}
	native, err := transpile.Translate(c, dev)
	return native, layout, err
}

// compactQubits returns c restricted to the qubits that it uses, starting with those in
// first, and the index in c of each.
func compactQubits(c *circuit.Circuit, first ...int) (*circuit.Circuit, []int, error) {
	var used []int
	seen, index := make([]bool, c.Qubits()), make([]int, c.Qubits())
	use := func(q int) {
		if !seen[q] {
			seen[q], index[q], used = true, len(used), append(used, q)
		}
	}
	for _, q := range first {
		use(q)
	}
	for _, op := range c.All() {
		for q := range op.Qubits() {
			use(q)
		}
	}
	compacted := circuit.New(len(used))
	for _, r := range c.ClbitRegisters() {
		compacted.Bits(r.Name, r.Size)
	}
	return compacted, used, compacted.AppendRemapped(c, index)
}
