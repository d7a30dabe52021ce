package perceptron

import (
	"fmt"
	"math"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
)

// Input is the input of a [Model]: an [hsgs.Vector] of signs, or real [Values].
type Input interface {
	Len() int
	// Floats returns the entries. The caller must not modify them.
	Floats() []float64
}

// Values is an [Input] of real numbers.
type Values []float64

// Len returns the number of entries.
func (v Values) Len() int { return len(v) }

// Floats returns the entries.
func (v Values) Floats() []float64 { return v }

// ToSigns returns the input of m as signs. It rejects an input whose length is not
// m.Inputs(), or that has an entry other than ±1.
func ToSigns(m Model, input Input) (hsgs.Vector, error) {
	if err := checkLength(m.Inputs(), input); err != nil {
		return hsgs.Vector{}, err
	}
	if signs, ok := input.(hsgs.Vector); ok {
		return signs, nil
	}
	return hsgs.FromSigns(input.Floats())
}

func checkLength(weightCount int, input Input) error {
	if input.Len() != weightCount || weightCount == 0 {
		return fmt.Errorf("the input has %d entries but the weights have %d", input.Len(), weightCount)
	}
	return nil
}

// toAngles returns the entries of input as angles: the sign +1 is 0, and −1 is π.
func toAngles(input Input) []float64 {
	signs, ok := input.(hsgs.Vector)
	if !ok {
		return input.Floats()
	}
	angles := make([]float64, signs.Len())
	for j := range angles {
		angles[j] = float64(1-signs.At(j)) * math.Pi / 2
	}
	return angles
}

// MaxQuadraticBias bounds the bias of a [Quadratic] neuron, which takes one input per unit.
const MaxQuadraticBias = 1 << 20

// AddBias returns m with additional weights that represent bias. The inputs of the result
// need the matching constant entries, which [Pad] appends.
//
// For the quadratic, sine, sign and amplitude neurons, w·ξ becomes w·ξ + bias. The quadratic
// neuron takes an integer, and N in its activation grows by |bias|. For the phase neuron, bias
// is the weight of a reference phase of 0.
func AddBias(m Model, bias float64) (Model, error) {
	if math.IsNaN(bias) || math.IsInf(bias, 0) {
		return nil, fmt.Errorf("the bias is %v, not a finite number", bias)
	}
	switch m := m.(type) {
	case Quadratic:
		if bias != math.Trunc(bias) || math.Abs(bias) > MaxQuadraticBias {
			return nil, fmt.Errorf("the bias is %v, but the quadratic neuron takes an integer up to ±%d; the amplitude neuron takes any", bias, MaxQuadraticBias)
		}
		weights, n := m.Weights, m.Weights.Len()
		m.Weights = hsgs.FromFunc(n+int(math.Abs(bias)), func(j int) bool { return j < n && weights.At(j) < 0 || j >= n && bias < 0 })
		return m, nil
	case Sine:
		m.Lambda *= math.Sqrt(1 + 1/float64(len(m.Weights))) // keeps λ/√N
		m.Weights = append(slices.Clip(m.Weights), bias)
		return m, nil
	case Sign:
		return Sign{append(slices.Clip(m.Weights), bias)}, nil
	case Phase:
		m.Weights = append(slices.Clip(m.Weights), bias)
		return m, nil
	case Amplitude:
		m.Weights = append(slices.Clip(m.Weights), bias)
		return m, nil
	}
	return nil, fmt.Errorf("a %T does not take a bias", m)
}

// Pad appends to input the constant entries that the bias weights of m need: the angle 0 for
// phases, and otherwise 1.
func Pad(m Model, input Input) Input {
	padding := m.Inputs() - input.Len()
	if padding <= 0 {
		return input
	}
	if signs, ok := input.(hsgs.Vector); ok {
		return hsgs.FromWords(m.Inputs(), slices.Concat(signs.Words(), make([]uint64, padding/64+1)))
	}
	constant := 1.0
	switch m.(type) {
	case Phase, Network:
		constant = 0
	}
	return Values(slices.Concat(input.Floats(), slices.Repeat([]float64{constant}, padding)))
}
