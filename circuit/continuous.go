package circuit

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
)

// PhaseNeuron returns the continuous neuron of Mangini, Tacchino, Gerace, Macchiavello and
// Bajoni. Its input θ and weights φ are N ≥ 2 angles, and its activation is
// |Σ exp(i(θ−φ))|²/N². It has the structure of [Neuron], with multi-controlled phase gates
// for C^kZ gates. options.Merge encodes θ−φ, and options.Signs has no effect.
func PhaseNeuron(input, weights []float64, options NeuronOptions) (*Circuit, error) {
	if err := checkReals(input, weights); err != nil {
		return nil, err
	}
	n := len(input)
	inputPhases, inverseWeights := hsgs.CompilePhases(input), hsgs.CompilePhases(weights)
	for e := range inverseWeights {
		if inverseWeights[e] = -inverseWeights[e]; options.Merge {
			inputPhases[e], inverseWeights[e] = inputPhases[e]+inverseWeights[e], 0
		}
	}
	return buildOverlapNeuron(n, options.Direct,
		func(c *Circuit, data []Qubit) { c.Uniform(n, data...).ApplyPhases(inputPhases, data...) },
		func(c *Circuit, data []Qubit) { c.ApplyPhases(inverseWeights, data...).unprepareUniform(n, data) }), nil
}

// AmplitudeNeuron returns the neuron whose input x and weights w are N ≥ 2 real numbers, each
// encoded as the amplitudes of a state. Its activation is (w·x)²/(|w|²|x|²). If direct is
// set, it measures the data qubits instead of their AND.
func AmplitudeNeuron(input, weights []float64, direct bool) (*Circuit, error) {
	if err := checkReals(input, weights); err != nil {
		return nil, err
	}
	isNonzero := func(v float64) bool { return v != 0 }
	if !slices.ContainsFunc(input, isNonzero) || !slices.ContainsFunc(weights, isNonzero) {
		return nil, errors.New("the input or the weights are all zero, and cannot be normalized to a state")
	}
	return buildOverlapNeuron(len(input), direct,
		func(c *Circuit, data []Qubit) { c.PrepareAmplitudes(input, data...) },
		func(c *Circuit, data []Qubit) { c.UnprepareAmplitudes(weights, data...) }), nil
}

func checkReals(input, weights []float64) error {
	for _, values := range [][]float64{input, weights} {
		if j := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); j >= 0 {
			return fmt.Errorf("entry %d is %v, not a finite number", j+1, values[j])
		}
	}
	return checkLengths(len(input), len(weights), 2)
}

// buildOverlapNeuron returns the neuron for vectors of n entries in which prepare maps |0…0⟩
// to the input state, and unprepare maps the weight state to |0…0⟩.
func buildOverlapNeuron(n int, direct bool, prepare, unprepare func(c *Circuit, data []Qubit)) *Circuit {
	q := bits.Len(uint(n - 1))
	qubits := Range(q + 1)
	data, output := qubits[:q], qubits[q:]
	if direct {
		qubits, output = data, data
	}
	c := New(len(qubits))
	c.Reserve(2*n+4*q+12, (n+8)*q+2, 2*n)
	prepare(c.Begin(InputBlock), data)
	unprepare(c.End().Barrier(data...).Begin(WeightBlock), data)
	if c.X(data...).End(); !direct {
		c.Begin(AndBlock).Controlled(X, data, output[0]).End()
	}
	return c.MeasureInto(Output, output...)
}

// ApplyPhases adds the multi-controlled phase gates of phases, with vertex i on qubits[i].
func (c *Circuit) ApplyPhases(phases hsgs.Phases, qubits ...Qubit) *Circuit {
	operands := make([]Qubit, 0, len(qubits))
	for edge, angle := range phases.Gates() {
		operands = operands[:0]
		for i := range edge.Qubits() {
			operands = append(operands, qubits[i])
		}
		c.Controlled(P, operands[:len(operands)-1], operands[len(operands)-1], angle)
	}
	return c.AddPhase(phases[0])
}

// PrepareAmplitudes takes qubits from |0…0⟩ to the state whose amplitudes are proportional
// to values, with one multiplexed RY per qubit. values is padded with zeros.
func (c *Circuit) PrepareAmplitudes(values []float64, qubits ...Qubit) *Circuit {
	for target, angles := range slices.Backward(computeRotationTree(values, len(qubits))) {
		c.addMultiplexedRY(angles, 1, qubits[target:])
	}
	return c
}

// UnprepareAmplitudes adds the inverse of [Circuit.PrepareAmplitudes].
func (c *Circuit) UnprepareAmplitudes(values []float64, qubits ...Qubit) *Circuit {
	for target, angles := range computeRotationTree(values, len(qubits)) {
		c.addMultiplexedRY(angles, -1, qubits[target:])
	}
	return c
}

// computeRotationTree returns the RY angle of each qubit, for each basis state of the higher qubits.
func computeRotationTree(values []float64, qubitCount int) [][]float64 {
	norms, tree := make([]float64, 1<<qubitCount), make([][]float64, qubitCount)
	largest := max(slices.Max(values), -slices.Min(values))
	for j, v := range values {
		norms[j] = v/largest + 0 // without negative zeros
	}
	for q := range tree {
		tree[q] = make([]float64, len(norms)>>(q+1))
		for j := range tree[q] {
			tree[q][j], norms[j] = 2*math.Atan2(norms[2*j+1], norms[2*j]), math.Hypot(norms[2*j], norms[2*j+1])
		}
	}
	return tree
}

// addMultiplexedRY rotates qubits[0] by sign·angles[j] where the other qubits are in basis state j.
func (c *Circuit) addMultiplexedRY(angles []float64, sign float64, qubits []Qubit) {
	controls := make([]Qubit, len(qubits)-1)
	for j, angle := range angles {
		if angle != 0 {
			c.Controlled(RY, selectBasisState(controls, qubits[1:], j), qubits[0], sign*angle)
		}
	}
}

// selectBasisState fills controls with the controls on qubits that basis state j satisfies.
func selectBasisState(controls, qubits []Qubit, j int) []Qubit {
	for i, q := range qubits {
		if controls[i] = q; j>>i&1 == 0 {
			controls[i] = Not(q)
		}
	}
	return controls
}
