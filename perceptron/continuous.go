package perceptron

import (
	"errors"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/circuit"
)

// Phase is the continuous neuron of Mangini, Tacchino, Gerace, Macchiavello and Bajoni. Its
// input θ and weights φ are N angles in radians, held in the phases of ⌈log₂N⌉ qubits, and its
// activation is |Σ exp(i(θ−φ))|²/N². As an input, the sign +1 is the angle 0 and −1 is π.
// Merge and Direct are those of [circuit.NeuronOptions].
type Phase struct {
	Weights       []float64
	Merge, Direct bool
}

// Inputs returns the number of weights.
func (m Phase) Inputs() int { return len(m.Weights) }

// Circuit returns [circuit.PhaseNeuron].
func (m Phase) Circuit(input Input) (*circuit.Circuit, error) {
	return circuit.PhaseNeuron(toAngles(input), m.Weights, circuit.NeuronOptions{Merge: m.Merge, Direct: m.Direct})
}

// Activation returns |Σ exp(i(θ−φ))|²/N².
func (m Phase) Activation(input Input) (float64, error) { return computeOverlap(m.States(input)) }

// States returns the unit vectors of N amplitudes that the circuit prepares and tests for.
// With Merge they encode θ−φ and all zeros.
func (m Phase) States(input Input) (inputState, weightState []complex128, err error) {
	if err := checkLength(m.Inputs(), input); err != nil {
		return nil, nil, err
	}
	n := len(m.Weights)
	inputState, weightState = make([]complex128, n), make([]complex128, n)
	modulus := 1 / math.Sqrt(float64(n))
	for j, angle := range toAngles(input) {
		inputState[j], weightState[j] = cmplx.Rect(modulus, angle), cmplx.Rect(modulus, m.Weights[j])
		if cmplx.IsNaN(inputState[j]) || cmplx.IsNaN(weightState[j]) {
			return nil, nil, errors.New("an angle of the input or the weights is not a finite number")
		}
		if m.Merge {
			inputState[j], weightState[j] = inputState[j]*cmplx.Rect(1, -m.Weights[j]), complex(modulus, 0)
		}
	}
	return inputState, weightState, nil
}

// Amplitude is the neuron whose input x and weights w are N real numbers, held in the
// amplitudes of ⌈log₂N⌉ qubits. Its activation is (w·x)²/(|w|²|x|²). Direct measures the data
// qubits instead of their AND.
type Amplitude struct {
	Weights []float64
	Direct  bool
}

// Inputs returns the number of weights.
func (m Amplitude) Inputs() int { return len(m.Weights) }

// Circuit returns [circuit.AmplitudeNeuron].
func (m Amplitude) Circuit(input Input) (*circuit.Circuit, error) {
	return circuit.AmplitudeNeuron(input.Floats(), m.Weights, m.Direct)
}

// Activation returns (w·x)²/(|w|²|x|²).
func (m Amplitude) Activation(input Input) (float64, error) { return computeOverlap(m.States(input)) }

// States returns the unit vectors of N amplitudes that the circuit prepares and tests for.
func (m Amplitude) States(input Input) (inputState, weightState []complex128, err error) {
	if err := checkLength(m.Inputs(), input); err != nil {
		return nil, nil, err
	}
	if inputState, err = normalizeState(input.Floats()); err == nil {
		weightState, err = normalizeState(m.Weights)
	}
	return inputState, weightState, err
}

func normalizeState(values []float64) ([]complex128, error) {
	largest := floats.Norm(values, math.Inf(1))
	if !(largest > 0) || math.IsInf(largest, 0) || floats.HasNaN(values) {
		return nil, errors.New("the input or the weights are all zero or not finite, and cannot be normalized to a state")
	}
	state := make([]complex128, len(values))
	for j, v := range values {
		state[j] = complex(v/largest, 0) // so that the norm cannot overflow
	}
	cmplxs.ScaleReal(1/cmplxs.Norm(state, 2), state)
	return state, nil
}

// computeOverlap returns |⟨a|b⟩|², or err if it is not nil.
func computeOverlap(a, b []complex128, err error) (float64, error) {
	if err != nil {
		return 0, err
	}
	z := cmplxs.Dot(a, b)
	return min(real(z)*real(z)+imag(z)*imag(z), 1), nil
}
