package perceptron

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/sim"
)

// A cutLayer simulates neurons whose circuits are cut at their barrier, into a part A that
// depends only on the input and a part B that depends only on the weights. Such a neuron fires
// only in the state |1…1⟩, so its activation is |⟨1…1|BA|0…0⟩|². Simulating A forward for each
// input, and B backward for each neuron, takes I + M simulations in place of I × M.
type cutLayer struct {
	model Model // any of the neurons, for the part A
	// backwardStates holds B†|1…1⟩ for each neuron, where any output qubit is 0.
	backwardStates [][]complex128
}

// inputEncoding is equal for models whose circuits are equal up to the barrier.
type inputEncoding struct {
	kind       string
	inputCount int
	signs      circuit.SignMethod
}

// getInputEncoding returns the encoding of m, and whether a [cutLayer] can simulate m.
func getInputEncoding(m Model) (encoding inputEncoding, canCut bool) {
	switch m := m.(type) {
	case Quadratic:
		return inputEncoding{"quadratic", m.Inputs(), m.Signs}, !m.Merge
	case Phase:
		return inputEncoding{kind: "phase", inputCount: m.Inputs()}, !m.Merge
	case Amplitude:
		return inputEncoding{kind: "amplitude", inputCount: m.Inputs()}, true
	}
	return encoding, false
}

// canShareInput reports whether a [cutLayer] can simulate models, and saves work. It does not
// depend on the inputs or the free memory, so that all shards of a table take the same path.
func canShareInput(models []Model) bool {
	const maxWeightCount = 1 << 22 // whose backward states take up to 256 MiB
	first, _ := getInputEncoding(models[0])
	return len(models) > 1 && first.inputCount <= maxWeightCount/len(models) && !slices.ContainsFunc(models, func(m Model) bool {
		encoding, canCut := getInputEncoding(m)
		return !canCut || encoding != first
	})
}

// newCutLayer simulates the part B of each model's circuit for input, which may be any valid input.
func newCutLayer(ctx context.Context, models []Model, input Input) (*cutLayer, error) {
	if err := memory.Require(64 * float64(len(models)*models[0].Inputs())); err != nil {
		return nil, err
	}
	layer := &cutLayer{model: models[0], backwardStates: make([][]complex128, len(models))}
	return layer, parallel.For(ctx, len(models), func(k int) error {
		c, err := models[k].Circuit(input)
		if err != nil {
			return err
		}
		barrier := findBarrier(c)
		backward := circuit.New(c.Qubits()).X(circuit.Range(c.Qubits())...)
		for i := c.Len() - 1; i > barrier; i-- {
			if op := c.At(i); op.Gate.Unitary() {
				backward.Add(op.Inverse())
			}
		}
		layer.backwardStates[k], err = sim.Statevector(ctx, backward)
		return err
	})
}

// simulateForward returns A|0…0⟩ for input.
func (l *cutLayer) simulateForward(ctx context.Context, input Input) ([]complex128, error) {
	c, err := l.model.Circuit(input)
	if err != nil {
		return nil, err
	}
	barrier := findBarrier(c)
	forward := circuit.New(len(c.At(barrier).Targets))
	for i := range barrier {
		if op := c.At(i); op.Gate.Unitary() {
			forward.Add(op)
		}
	}
	return sim.Statevector(ctx, forward)
}

// computeRow sets row to the activation of each neuron on input.
func (l *cutLayer) computeRow(ctx context.Context, row []float64, input Input) error {
	state, err := l.simulateForward(ctx, input)
	if err != nil {
		return err
	}
	// As in package sim, a probability within round-off of 0 or 1 is exact.
	const zeroTolerance, oneTolerance = 1e-24, 1e-14
	for k, backward := range l.backwardStates {
		amplitude := cmplxs.Dot(backward[:len(state)], state)
		if row[k] = real(amplitude)*real(amplitude) + imag(amplitude)*imag(amplitude); row[k] < zeroTolerance {
			row[k] = 0
		} else if row[k] > 1-oneTolerance {
			row[k] = 1
		}
	}
	return nil
}

// findBarrier returns the index of the first barrier of c, which must have one.
func findBarrier(c *circuit.Circuit) (index int) {
	for c.GateAt(index) != circuit.Barrier {
		index++
	}
	return index
}
