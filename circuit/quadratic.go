package circuit

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
)

// Output is the classical register that a neuron is measured into. Its
// activation is the probability that every bit of it reads 1.
const Output = "c"

// The names of the quadratic neuron's blocks.
const (
	InputBlock  = "U_ξ"
	WeightBlock = "Ũ_w"
	AndBlock    = "C^qX"
)

// SignMethod selects how the signs of a vector are applied to a uniform superposition.
type SignMethod uint8

const (
	// HSGS takes one C^kZ for each edge of the vector's hypergraph.
	HSGS SignMethod = iota
	// SignFlips uses one Z controlled by all other qubits for each entry of the less frequent sign.
	SignFlips
)

// NeuronOptions selects a variant of the quadratic neuron. All have the same activation.
type NeuronOptions struct {
	// Merge encodes the elementwise product ξ∘w and uses all +1 as the weights. This halves the gate
	// count, but computes the product classically.
	Merge bool
	// Direct measures the data qubits instead of computing their AND into an output qubit.
	Direct bool
	Signs  SignMethod
}

// Neuron returns the quadratic neuron of Tacchino, Macchiavello, Gerace and
// Bajoni, whose activation is (w·ξ/N)² for any N ≥ 2: U_ξ on q = ⌈log₂N⌉ qubits,
// a barrier, Ũ_w, and C^qX on to qubit q, which is measured.
func Neuron(input, weights hsgs.Vector, options NeuronOptions) (*Circuit, error) {
	if err := checkLengths(input.Len(), weights.Len(), 2); err != nil {
		return nil, err
	}
	if options.Merge {
		input, weights = input.Product(weights), hsgs.Ones(input.Len())
	}
	q := input.Qubits()
	qubits := Range(q + 1)
	data, output := qubits[:q], qubits[q:]
	if options.Direct {
		qubits, output = data, data
	}
	c := New(len(qubits))
	c.Reserve(4*q+12, 8*q+2, 0)
	c.payloads = make([]payload, 0, 5)
	c.Encode(input, options.Signs, data...).Barrier(data...).ApplyWeights(weights, options.Signs, data...)
	if !options.Direct {
		c.Begin(AndBlock).Controlled(X, data, output[0]).End()
	}
	return c.MeasureInto(Output, output...), nil
}

// State returns U_ξ alone: the hypergraph state of input, a barrier, and a
// measurement of every qubit.
func State(input hsgs.Vector, method SignMethod) (*Circuit, error) {
	if err := checkLengths(input.Len(), input.Len(), 2); err != nil {
		return nil, err
	}
	data := Range(input.Qubits())
	return New(len(data)).Encode(input, method, data...).Barrier().MeasureInto(Output, data...), nil
}

func checkLengths(inputs, weights, minLength int) error {
	if inputs != weights {
		return fmt.Errorf("the input has %d entries but the weights have %d", inputs, weights)
	}
	if inputs < minLength {
		return fmt.Errorf("this circuit needs a vector of length %d or more, not %d", minLength, inputs)
	}
	return nil
}

// Encode adds the block U_ξ, which takes v.Qubits() qubits from |0…0⟩ to Σ v[j] |j⟩ / √N.
func (c *Circuit) Encode(v hsgs.Vector, method SignMethod, qubits ...Qubit) *Circuit {
	return c.Begin(InputBlock).Uniform(v.Len(), qubits...).applySigns(v, method, qubits).End()
}

// ApplyWeights adds the block Ũ_w, which maps the state that [Circuit.Encode] prepares for v to |1…1⟩.
func (c *Circuit) ApplyWeights(v hsgs.Vector, method SignMethod, qubits ...Qubit) *Circuit {
	return c.Begin(WeightBlock).applySigns(v, method, qubits).unprepareUniform(v.Len(), qubits).X(qubits...).End()
}

// unprepareUniform adds the inverse of [Circuit.Uniform].
func (c *Circuit) unprepareUniform(n int, qubits []Qubit) *Circuit {
	for _, step := range slices.Backward(appendUniformSteps(make([]uniformStep, 0, 32), n)) {
		step.angle = -step.angle
		step.addTo(c, qubits)
	}
	return c
}

// applySigns multiplies amplitude j by v[j].
func (c *Circuit) applySigns(v hsgs.Vector, method SignMethod, qubits []Qubit) *Circuit {
	common := v.At(0)
	if method == SignFlips {
		if excess := v.Len() - 2*v.Negatives(); excess*common < 0 {
			common = -common
		}
		c.flipSigns(v, -common, qubits)
	} else if graph := hsgs.Compile(v); graph.Len() > 0 {
		c.Hypergraph(graph, qubits...)
	}
	if common < 0 {
		c.AddPhase(math.Pi)
	}
	return c
}

// flipSigns negates the amplitudes where v has the given sign.
func (c *Circuit) flipSigns(v hsgs.Vector, sign int, qubits []Qubit) {
	controls := make([]Qubit, 0, len(qubits))
	for j := range v.Len() {
		if v.At(j) != sign {
			continue
		}
		// Z negates where its target is 1, so the target is a qubit that is 1 in j.
		target := max(bits.Len(uint(j))-1, 0)
		controls = controls[:0]
		for i, q := range qubits {
			if j>>i&1 == 0 {
				q = Not(q)
			}
			if i != target {
				controls = append(controls, q)
			}
		}
		if j == 0 {
			c.X(qubits[0]).Controlled(Z, controls, qubits[0]).X(qubits[0])
		} else {
			c.Controlled(Z, controls, qubits[target])
		}
	}
}

// Uniform takes ⌈log₂n⌉ qubits from |0…0⟩ to the equal superposition of the
// first n basis states, in O(log n) gates. For a power of two they are Hadamards.
func (c *Circuit) Uniform(n int, qubits ...Qubit) *Circuit {
	for _, step := range appendUniformSteps(make([]uniformStep, 0, 32), n) {
		step.addTo(c, qubits)
	}
	return c
}

// uniformStep is a gate with an open control on qubit openControl, or with no control if that is negative.
type uniformStep struct {
	gate                Gate
	target, openControl int
	angle               float64
}

func (s uniformStep) addTo(c *Circuit, qubits []Qubit) {
	var controls []Qubit
	if s.openControl >= 0 {
		controls = []Qubit{Not(qubits[s.openControl])}
	}
	c.Controlled(s.gate, controls, qubits[s.target], []float64{s.angle}[:s.gate.Params()]...)
}

// appendUniformSteps splits the n states into one aligned group for each set bit of n. Starting at
// the smallest group, an RY leaves that group its fraction of the amplitude, and Hadamards spread
// the remainder over the next group.
func appendUniformSteps(steps []uniformStep, n int) []uniformStep {
	low := bits.TrailingZeros(uint(n))
	for q := range low {
		steps = append(steps, uniformStep{gate: H, target: q, openControl: -1})
	}
	for q := low + 1; n>>q != 0; q++ {
		if n>>q&1 == 1 {
			steps = append(steps, uniformStep{gate: X, target: q, openControl: -1})
		}
	}
	for remaining, previous := n, -1; remaining != 1<<low; {
		fraction := float64(int(1)<<low) / float64(remaining)
		remaining -= 1 << low
		next := bits.TrailingZeros(uint(remaining))
		steps = append(steps, uniformStep{RY, next, previous, -2 * math.Acos(math.Sqrt(fraction))})
		for q := low; q < next; q++ {
			steps = append(steps, uniformStep{gate: H, target: q, openControl: next})
		}
		low, previous = next, next
	}
	return steps
}
