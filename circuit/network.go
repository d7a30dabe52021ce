package circuit

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
)

// HiddenRegister is the classical register of the hidden neurons' outputs in a dynamic network.
const HiddenRegister = "hidden"

// NetworkOptions selects a variant of [Network]. All have the same activation.
type NetworkOptions struct {
	// Dynamic measures each hidden neuron, and resets its qubits for the next. Otherwise every
	// neuron has its own qubits, and the circuit is unitary until its final measurement.
	Dynamic bool
	// Direct measures the output neuron's data qubits instead of their AND.
	Direct bool
}

// Network returns a two-layer network after Tacchino, Barkoutsos, Macchiavello, Tavernelli,
// Gerace and Bajoni. Each of hidden is a neuron's circuit that is unitary until it measures one
// qubit. The output is a phase neuron with the given weights, whose input j is π if hidden
// neuron j fires, and otherwise 0.
func Network(hidden []*Circuit, weights []float64, options NetworkOptions) (*Circuit, error) {
	n := len(hidden)
	if err := checkReals(make([]float64, n), weights); err != nil {
		return nil, fmt.Errorf("the output neuron: %w", err)
	}
	q := bits.Len(uint(n - 1))
	direct := options.Direct || q == 1
	outputWidth := q + 1
	if direct {
		outputWidth = q
	}
	// Neuron j starts at qubit offsets[j], and the output neuron at offsets[n].
	offsets, qubitCount := make([]int, n+1), outputWidth
	for j, neuron := range hidden {
		if qubitCount = max(qubitCount, neuron.Qubits()); !options.Dynamic {
			offsets[j+1] = offsets[j] + neuron.Qubits()
			qubitCount = offsets[j+1] + outputWidth
		}
	}
	if qubitCount > MaxQubits {
		return nil, fmt.Errorf("the network needs %d qubits, over the limit of %d", qubitCount, MaxQubits)
	}
	c := New(qubitCount)
	if options.Dynamic {
		c.Bits(HiddenRegister, n)
	}
	outputs := make([]Qubit, n)
	for j, neuron := range hidden {
		var err error
		if outputs[j], err = c.appendHiddenNeuron(neuron, fmt.Sprint("hidden ", j), Qubit(offsets[j])); err != nil {
			return nil, err
		}
		if options.Dynamic {
			c.Measure(outputs[j], j).Reset(Range(neuron.Qubits())...)
		}
	}
	qubits := Range(qubitCount)[offsets[n]:]
	data := qubits[:q]
	c.Begin("output").Uniform(n, data...)
	for j, output := range outputs {
		controls := selectBasisState(make([]Qubit, q), data, j)
		if !options.Dynamic {
			c.Controlled(Z, controls, output)
			continue
		}
		// The phase gate acts on qubit 0 being 1, so an even j needs it flipped.
		flipped := data[:1-j%2]
		c.If(j).X(flipped...).Controlled(Z, controls[1:], data[0]).X(flipped...).End()
	}
	inverse := slices.Clone(weights)
	for j := range inverse {
		inverse[j] = -inverse[j]
	}
	c.ApplyPhases(hsgs.CompilePhases(inverse), data...).unprepareUniform(n, data).X(data...)
	if direct {
		return c.End().MeasureInto(Output, data...), nil
	}
	return c.Controlled(X, data, qubits[q]).End().MeasureInto(Output, qubits[q]), nil
}

// appendHiddenNeuron adds the gates of neuron as a block, with its qubits shifted by offset.
// It returns the qubit that neuron measures.
func (c *Circuit) appendHiddenNeuron(neuron *Circuit, name string, offset Qubit) (output Qubit, err error) {
	gates, measurementCount := New(neuron.Qubits()), 0
	for _, op := range neuron.All() {
		if op.Gate == Measure {
			output, measurementCount = op.Targets[0]+offset, measurementCount+1
		} else if err := gates.Append(op); err != nil {
			return 0, err
		}
	}
	if measurementCount != 1 {
		return 0, fmt.Errorf("the neuron %q has %d measurements, expected 1", name, measurementCount)
	}
	err = c.Begin(name).Compose(gates, Range(c.Qubits())[offset:][:neuron.Qubits()]...)
	c.End()
	return output, err
}
