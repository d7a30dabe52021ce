package perceptron

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
)

// NetworkForm selects how the layers of a [Network] are connected.
type NetworkForm string

// The forms of a network. Coherent and Dynamic have the same activation, and Separate another.
const (
	// Separate runs one circuit per neuron. Input j of the output neuron is [Gain] times the
	// activation of hidden neuron j. It is the default.
	Separate NetworkForm = "separate"
	// Coherent is one unitary circuit, in which each hidden neuron's output qubit controls a
	// phase of π on its input of the output neuron.
	Coherent NetworkForm = "coherent"
	// Dynamic measures each hidden neuron, reuses its qubits, and applies that phase conditionally.
	Dynamic NetworkForm = "dynamic"
)

// Gain converts a hidden activation to an input angle in a [Separate] network.
const Gain = 2 * math.Pi

// Network is a hidden layer of [Phase] neurons, which all take the same input, and one output
// neuron with a weight for each of them. Merge applies to the hidden neurons, and Direct to
// every neuron whose output is measured at the end of a circuit.
type Network struct {
	Hidden        [][]float64
	Output        []float64
	Form          NetworkForm
	Merge, Direct bool
}

// Inputs returns the number of weights of a hidden neuron.
func (n Network) Inputs() int {
	if len(n.Hidden) == 0 {
		return 0
	}
	return len(n.Hidden[0])
}

// IsSeparate reports whether n runs one circuit per neuron.
func (n Network) IsSeparate() bool { return n.Form == Separate || n.Form == "" }

// HiddenNeurons returns the neurons of the hidden layer.
func (n Network) HiddenNeurons() []Model {
	neurons := make([]Model, len(n.Hidden))
	for j, weights := range n.Hidden {
		neurons[j] = Phase{Weights: weights, Merge: n.Merge, Direct: n.Direct && n.IsSeparate()}
	}
	return neurons
}

// OutputNeuron returns the neuron of the output layer. In a [Separate] network its input is
// the result of [EncodeActivations].
func (n Network) OutputNeuron() Phase { return Phase{Weights: n.Output, Direct: n.Direct} }

// EncodeActivations converts the hidden activations of a [Separate] network to the output neuron's input.
func EncodeActivations(activations []float64) Values {
	angles := make(Values, len(activations))
	for j, a := range activations {
		angles[j] = Gain * a
	}
	return angles
}

func (n Network) validate() error {
	switch {
	case !n.IsSeparate() && n.Form != Coherent && n.Form != Dynamic:
		return fmt.Errorf("the network form %q is not %s, %s or %s", n.Form, Separate, Coherent, Dynamic)
	case len(n.Hidden) < 2 || len(n.Output) != len(n.Hidden):
		return fmt.Errorf("the network has %d hidden neurons and %d output weights, but needs the same number of each, and at least 2", len(n.Hidden), len(n.Output))
	}
	return nil
}

// Circuit returns [circuit.Network]. For a [Separate] network it simulates the circuits of the
// hidden neurons, and returns the circuit of the output neuron on their exact activations.
func (n Network) Circuit(input Input) (*circuit.Circuit, error) {
	if n.IsSeparate() {
		activations, err := n.evaluateHidden(context.Background(), StateVector{}, input, 0)
		if err != nil {
			return nil, err
		}
		return n.OutputNeuron().Circuit(EncodeActivations(activations))
	}
	return n.Assemble(func(neuron Model) (*circuit.Circuit, error) { return neuron.Circuit(input) })
}

// Assemble returns the [Coherent] or [Dynamic] circuit of n, with the circuit that
// buildNeuron returns for each hidden neuron.
func (n Network) Assemble(buildNeuron func(Model) (*circuit.Circuit, error)) (*circuit.Circuit, error) {
	if err := n.validate(); err != nil {
		return nil, err
	}
	hidden := make([]*circuit.Circuit, len(n.Hidden))
	for j, neuron := range n.HiddenNeurons() {
		var err error
		if hidden[j], err = buildNeuron(neuron); err != nil {
			return nil, err
		}
	}
	return circuit.Network(hidden, n.Output, circuit.NetworkOptions{Dynamic: n.Form == Dynamic, Direct: n.Direct})
}

// Activation returns the activation of the output neuron. In a [Coherent] or [Dynamic] network
// of H hidden neurons with activations a, it is (|Σ m exp(−iψ)|² + Σ (1 − m²))/H² for m = 1 − 2a.
func (n Network) Activation(input Input) (float64, error) {
	activations, err := n.evaluateHidden(context.Background(), Formula{}, input, 0)
	if err != nil {
		return 0, err
	}
	if n.IsSeparate() {
		return n.OutputNeuron().Activation(EncodeActivations(activations))
	}
	terms := make([]complex128, len(activations))
	for j, weight := range n.Output {
		terms[j] = cmplx.Rect(1/float64(len(terms)), -weight)
	}
	return averageOverSigns(terms, activations), nil
}

// averageOverSigns returns the mean of |Σ ±terms[j]|², where sign j is independently negative
// with probability activations[j].
func averageOverSigns(terms []complex128, activations []float64) float64 {
	var mean complex128
	variance := 0.0
	for j, a := range activations {
		mean += complex(1-2*a, 0) * terms[j]
		variance += 4 * a * (1 - a) * real(terms[j]*cmplx.Conj(terms[j]))
	}
	return real(mean*cmplx.Conj(mean)) + variance
}

// maxWholeHiddenCount is the largest hidden layer of a [Coherent] or [Dynamic] network that is
// simulated as one circuit, which takes time in proportion to 2^H.
const maxWholeHiddenCount = 5

// simulateNeurons returns the activation of a [Coherent] or [Dynamic] network from a simulation of
// each neuron's circuit. The hidden neurons are independent, and each one that fires negates one
// amplitude of the output neuron's state at its barrier.
func (n Network) simulateNeurons(ctx context.Context, input Input) (float64, error) {
	activations, err := n.evaluateHidden(ctx, StateVector{}, input, 0)
	if err != nil {
		return 0, err
	}
	zeroAngles := make(Values, len(activations))
	output, err := newCutLayer(ctx, []Model{n.OutputNeuron()}, zeroAngles)
	if err != nil {
		return 0, err
	}
	terms, err := output.simulateForward(ctx, zeroAngles)
	if err != nil {
		return 0, err
	}
	cmplxs.MulConj(terms, output.backwardStates[0][:len(terms)])
	return min(averageOverSigns(terms, activations), 1), nil
}

func (n Network) evaluateHidden(ctx context.Context, b Backend, input Input, seed uint64) (activations []float64, err error) {
	if err := n.validate(); err != nil {
		return nil, err
	}
	activations = make([]float64, len(n.Hidden))
	for j, neuron := range n.HiddenNeurons() {
		if activations[j], err = b.Activation(ctx, neuron, input, stats.DeriveSeed(seed, uint64(j))); err != nil {
			return nil, err
		}
	}
	return activations, nil
}

// evaluateLayers returns the activation of a [Separate] network, with every neuron on b.
func (n Network) evaluateLayers(ctx context.Context, b Backend, input Input, seed uint64) (float64, error) {
	activations, err := n.evaluateHidden(ctx, b, input, seed)
	if err != nil {
		return 0, err
	}
	return b.Activation(ctx, n.OutputNeuron(), EncodeActivations(activations), stats.DeriveSeed(seed, uint64(len(n.Hidden))))
}

// splitLayers returns the layers of models if they are [Separate] networks with the same
// hidden layer, which then needs evaluating only once per input. Otherwise it returns nil.
func splitLayers(models []Model) (hidden, outputs []Model) {
	var first Network
	for k, m := range models {
		n, ok := m.(Network)
		if k == 0 {
			first = n
		}
		if !ok || !n.IsSeparate() || n.validate() != nil || n.Merge != first.Merge || n.Direct != first.Direct || !slices.EqualFunc(n.Hidden, first.Hidden, slices.Equal) {
			return nil, nil
		}
		outputs = append(outputs, n.OutputNeuron())
	}
	if outputs == nil {
		return nil, nil
	}
	return first.HiddenNeurons(), outputs
}
