package circuit

import (
	"fmt"
	"math"

	"github.com/qneuron/qneuron/hsgs"
)

// The names of the blocks of the sine and sign neurons.
const (
	BitsBlock      = "input"
	RotationBlock  = "rotation"
	SumBlock       = "sum"
	UncomputeBlock = "sum†"
)

// maxSineAngle bounds the sum of the rotation angles, so that their rounding error stays below 1e-8.
const maxSineAngle = 1e7

// SineNeuron returns the λ-rotation neuron, whose activation is
// (1 + sin(λ w·ξ/√N))/2, with input j on qubit j and the output on qubit N.
// An entry +1 is |0⟩ and −1 is |1⟩.
func SineNeuron(input hsgs.Vector, weights []float64, lambda float64) (*Circuit, error) {
	if err := checkBitInput(input, weights); err != nil {
		return nil, err
	}
	return SineNeuronOn(prepareBasisState(input), weights, lambda)
}

// SineNeuronOn is [SineNeuron] on the state that a circuit on N qubits prepares,
// which may be a superposition of inputs.
func SineNeuronOn(preparation *Circuit, weights []float64, lambda float64) (*Circuit, error) {
	c, err := newNeuronCircuit(preparation, len(weights), 1)
	if err != nil {
		return nil, err
	}
	return c.addSineRotations(weights, lambda, Qubit(len(weights)), func(j int) Qubit { return Qubit(j) })
}

// TwoQubitSineNeuron is [SineNeuron] on two qubits for any N. Qubit 0 holds each
// entry of the input in turn, and qubit 1 is the output.
func TwoQubitSineNeuron(input hsgs.Vector, weights []float64, lambda float64) (*Circuit, error) {
	if err := checkLengths(input.Len(), len(weights), 1); err != nil {
		return nil, err
	}
	c, loadedSign := New(2), 1
	return c.addSineRotations(weights, lambda, 1, func(j int) Qubit {
		if input.At(j) != loadedSign {
			c.X(0)
			loadedSign = -loadedSign
		}
		return 0
	})
}

// addSineRotations adds exp(iλ w·σz σy / 2√N) on an output that starts in |1⟩, and reads
// it in the X basis. Input j is on the qubit that load(j) returns.
func (c *Circuit) addSineRotations(weights []float64, lambda float64, output Qubit, load func(j int) Qubit) (*Circuit, error) {
	scale := -lambda / math.Sqrt(float64(len(weights)))
	c.Begin(RotationBlock).X(output).SX(output) // between √X and its inverse, σz acts as σy
	totalAngle := 0.0
	for j, w := range weights {
		angle := scale * w
		if math.IsNaN(angle) || math.IsInf(angle, 0) {
			return nil, fmt.Errorf("lambda %v times weight %d, %v, is not a finite angle", lambda, j+1, w)
		}
		if totalAngle += math.Abs(angle); totalAngle > maxSineAngle {
			return nil, fmt.Errorf("lambda %v times the weights rotates the output by more than %g radians, where rounding error dominates", lambda, maxSineAngle)
		}
		if angle != 0 {
			c.RZZ(angle, load(j), output)
		}
	}
	return c.Apply(SXdg, output).End().H(output).X(output).MeasureInto(Output, output), nil
}

func checkBitInput(input hsgs.Vector, weights []float64) error {
	if input.Len() > MaxQubits/2 {
		return fmt.Errorf("%d inputs exceed the limit of %d for a neuron with one qubit per input", input.Len(), MaxQubits/2)
	}
	return checkLengths(input.Len(), len(weights), 1)
}

// prepareBasisState prepares entry j of the input on qubit j.
func prepareBasisState(input hsgs.Vector) *Circuit {
	c := New(input.Len())
	for j := range input.Len() {
		if input.At(j) < 0 {
			c.X(Qubit(j))
		}
	}
	return c
}

// newNeuronCircuit returns a circuit that runs preparation on the first qubits, and has ancillaCount
// more qubits.
func newNeuronCircuit(preparation *Circuit, inputs, ancillaCount int) (*Circuit, error) {
	if preparation.qubitCount != inputs || inputs == 0 {
		return nil, fmt.Errorf("the input state has %d qubits but there are %d weights", preparation.qubitCount, inputs)
	}
	for _, op := range preparation.All() {
		if op.Gate == Measure || op.Gate == Store || op.Cond != nil {
			return nil, fmt.Errorf("the circuit of the input state must not use %v", op.Gate)
		}
	}
	c := New(0)
	if _, err := c.AddQubits("q", inputs+ancillaCount); err != nil {
		return nil, err
	}
	if err := c.Begin(BitsBlock).Compose(preparation); err != nil {
		return nil, err
	}
	return c.End().Barrier(Range(inputs)...), nil
}
