package perceptron

import (
	"fmt"
	"math"
	"math/big"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/exact"
)

// Model is a quantum neuron with its weights. Its activation on an input is the
// probability that every bit of its circuit's register "c" reads 1.
type Model interface {
	// Inputs returns N, the number of entries in an input.
	Inputs() int
	// Circuit returns the neuron's circuit for one input.
	Circuit(input Input) (*circuit.Circuit, error)
	// Activation returns the activation in closed form, without any circuit.
	Activation(input Input) (float64, error)
}

// DefaultThreshold is the firing threshold of a neuron that was not given one.
const DefaultThreshold = 0.5

// Fires reports whether activation exceeds threshold by more than rounding error, so
// that a simulated activation and its closed form give the same output on a tie.
func Fires(activation, threshold float64) bool { return activation > threshold*(1+1e-12) }

// Quadratic is the neuron of Tacchino, Macchiavello, Gerace and Bajoni. It holds
// N inputs in the amplitudes of ⌈log₂N⌉ qubits, and its activation is (w·ξ/N)².
// The fields besides Weights are those of [circuit.NeuronOptions], and change
// the circuit but not the activation.
type Quadratic struct {
	Weights hsgs.Vector
	Merge   bool
	Direct  bool
	Signs   circuit.SignMethod
}

// Inputs returns the number of weights.
func (m Quadratic) Inputs() int { return m.Weights.Len() }

// Circuit returns [circuit.Neuron].
func (m Quadratic) Circuit(input Input) (*circuit.Circuit, error) {
	signs, err := ToSigns(m, input)
	if err != nil {
		return nil, err
	}
	return circuit.Neuron(signs, m.Weights, circuit.NeuronOptions{Merge: m.Merge, Direct: m.Direct, Signs: m.Signs})
}

// Activation returns (w·ξ/N)².
func (m Quadratic) Activation(input Input) (float64, error) {
	signs, err := ToSigns(m, input)
	if err != nil {
		return 0, err
	}
	overlap := float64(m.Weights.Dot(signs)) / float64(signs.Len())
	return overlap * overlap, nil
}

// Sine is the λ-rotation neuron, whose activation is (1 + sin(λ w·ξ/√N))/2.
type Sine struct {
	Weights []float64
	Lambda  float64
	Form    SineForm // changes the circuit but not the activation
}

// SineForm selects the circuit of a [Sine] neuron.
type SineForm uint8

// The forms of the sine neuron.
const (
	AutoForm     SineForm = iota // WideForm as a logical circuit, and TwoQubitForm on a device
	WideForm                     // one qubit per input
	TwoQubitForm                 // one qubit holds each input in turn
)

// Inputs returns the number of weights.
func (m Sine) Inputs() int { return len(m.Weights) }

// Circuit returns [circuit.SineNeuron] or [circuit.TwoQubitSineNeuron].
func (m Sine) Circuit(input Input) (*circuit.Circuit, error) {
	signs, err := ToSigns(m, input)
	if err != nil {
		return nil, err
	}
	if m.Form == TwoQubitForm {
		return circuit.TwoQubitSineNeuron(signs, m.Weights, m.Lambda)
	}
	return circuit.SineNeuron(signs, m.Weights, m.Lambda)
}

// Activation returns (1 + sin(λ w·ξ/√N))/2.
func (m Sine) Activation(input Input) (float64, error) {
	signs, err := ToSigns(m, input)
	if err != nil {
		return 0, err
	}
	angle := m.Lambda * computeField(m.Weights, signs) / math.Sqrt(float64(signs.Len()))
	if math.IsNaN(angle) || math.IsInf(angle, 0) {
		return 0, fmt.Errorf("lambda %v and the weights do not give a finite angle", m.Lambda)
	}
	return (1 + math.Sin(angle)) / 2, nil
}

// Sign is the Heaviside neuron, whose activation is 1 if w·ξ > 0 and otherwise 0.
type Sign struct {
	Weights []float64
}

// Inputs returns the number of weights.
func (m Sign) Inputs() int { return len(m.Weights) }

// Circuit returns [circuit.SignNeuron].
func (m Sign) Circuit(input Input) (*circuit.Circuit, error) {
	signs, err := ToSigns(m, input)
	if err != nil {
		return nil, err
	}
	return circuit.SignNeuron(signs, m.Weights)
}

// Activation returns 1 if w·ξ > 0 and otherwise 0. As in the circuit, nothing is
// rounded: each weight counts as its shortest round-trip decimal.
func (m Sign) Activation(input Input) (float64, error) {
	signs, err := ToSigns(m, input)
	if err != nil {
		return 0, err
	}
	sum, size := computeField(m.Weights, signs), 0.0
	for _, w := range m.Weights {
		size += math.Abs(w)
	}
	const epsilon, tiny = 0x1p-51, 0x1p-1000
	if certain := math.Abs(sum) > (size*epsilon+tiny)*float64(signs.Len()); !certain {
		integers, err := exact.Integers(m.Weights)
		if err != nil {
			return 0, err
		}
		total := new(big.Int)
		for j, w := range integers {
			total.Add(total, w.Mul(w, big.NewInt(int64(signs.At(j)))))
		}
		sum = float64(total.Sign())
	}
	if sum > 0 {
		return 1, nil
	}
	return 0, nil
}

// computeField returns w·ξ.
func computeField(weights []float64, input hsgs.Vector) float64 {
	words, sum := input.Words(), 0.0
	for j, w := range weights {
		sum += math.Float64frombits(math.Float64bits(w) ^ words[j/64]>>(j%64)<<63)
	}
	return sum
}
