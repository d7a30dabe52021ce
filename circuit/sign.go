package circuit

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/exact"
)

const (
	// maxSumBits bounds inputs × accumulator bits, and with it the number of gates.
	maxSumBits = 1 << 21
	// maxIncrementBits is the largest width at which incrementers need fewer qubits and gates than a
	// ripple-carry adder. Their gate count is quadratic in the width.
	maxIncrementBits = 8
)

// SignNeuron returns the Heaviside neuron as a reversible circuit: the output, qubit N, flips where
// w·ξ > 0. Input j is on qubit j, with +1 as |0⟩.
//
// Each input adds its weight to an accumulator on ancillas. The sign bit is copied to the output,
// and the sum is uncomputed. Nothing is rounded: each weight is taken as its shortest decimal
// representation, so fewer digits give a smaller circuit.
func SignNeuron(input hsgs.Vector, weights []float64) (*Circuit, error) {
	if err := checkBitInput(input, weights); err != nil {
		return nil, err
	}
	return SignNeuronOn(prepareBasisState(input), weights)
}

// SignNeuronOn is [SignNeuron] on the state that a circuit on N qubits prepares,
// which may be a superposition of inputs.
func SignNeuronOn(preparation *Circuit, weights []float64) (*Circuit, error) {
	terms, err := exact.Integers(weights)
	if err != nil {
		return nil, err
	}
	n := len(terms)
	start, width := sizeAccumulator(terms)
	if n*width > maxSumBits {
		return nil, fmt.Errorf("adding these %d weights exactly takes %d bits each, over the limit of %d in all: round them to fewer digits", n, width, maxSumBits)
	}
	ancillaCount := 1 + width
	if width > maxIncrementBits {
		ancillaCount += width + 1
	}
	c, err := newNeuronCircuit(preparation, n, ancillaCount)
	if err != nil {
		return nil, err
	}
	qubits := Range(n + ancillaCount)
	output := qubits[n]
	sum := accumulator{c.Begin(SumBlock), qubits[n+1:][:width], qubits[n+1+width:]}
	if width > maxIncrementBits {
		// For each bit of a term, summing and uncomputing take up to 8 gates and 18 operands each.
		c.Reserve(2*8*(n+1)*width, 2*18*(n+1)*width, 0)
	}
	first := c.Len()
	c.xorConstant(nil, sum.bits, start)
	for j, term := range terms {
		sum.addTerm(qubits[j], term)
	}
	last := c.Len() - 1
	c.End().CX(sum.bits[width-1], output).Begin(UncomputeBlock)
	for i := last; i >= first; i-- { // each gate is its own inverse
		op := c.At(i)
		c.appendRecord(X, op.Controls, op.Targets, nil, 0)
	}
	return c.End().MeasureInto(Output, output), nil
}

// sizeAccumulator returns the initial value of the accumulator and its two's complement width. If T
// is the sum of the terms whose input is −1, then w·ξ = Σw − 2T, which is positive if and only if T
// − ⌈Σw/2⌉ is negative.
func sizeAccumulator(terms []*big.Int) (start *big.Int, width int) {
	lowest, highest := new(big.Int), new(big.Int)
	for _, term := range terms {
		if term.Sign() < 0 {
			lowest.Add(lowest, term)
		} else {
			highest.Add(highest, term)
		}
	}
	start = new(big.Int).Add(lowest, highest)
	start.Rsh(start.Neg(start), 1)
	for _, extreme := range []*big.Int{lowest, highest} {
		if extreme.Add(extreme, start).Sign() < 0 {
			extreme.Not(extreme)
		}
		width = max(width, extreme.BitLen()+1)
	}
	return start, width
}

// accumulator adds constants to bits, modulo 2^len(bits).
type accumulator struct {
	*Circuit
	bits     []Qubit
	ancillas []Qubit // clean ancillas for a carry and the term; empty when incrementers are used
}

// xorConstant flips the qubits at which value has a 1, in two's complement.
func (c *Circuit) xorConstant(controls, qubits []Qubit, value *big.Int) {
	for i, q := range qubits {
		if value.Bit(i) == 1 {
			c.Controlled(X, controls, q)
		}
	}
}

func (a accumulator) addTerm(control Qubit, term *big.Int) {
	if term.Sign() == 0 {
		return
	}
	if len(a.ancillas) > 0 {
		a.addRippleCarry(control, term)
		return
	}
	size := new(big.Int).Abs(term)
	for i := range a.bits {
		if size.Bit(i) == 1 {
			a.addIncrement(control, a.bits[i:], term.Sign() < 0)
		}
	}
}

// addIncrement adds or subtracts 1: a bit flips if all lower bits propagate the carry or borrow.
func (a accumulator) addIncrement(control Qubit, bits []Qubit, decrement bool) {
	controls := []Qubit{control}
	for _, q := range bits {
		if decrement {
			q = Not(q)
		}
		controls = append(controls, q)
	}
	for i, bit := range slices.Backward(bits) {
		a.Controlled(X, controls[:i+1], bit)
	}
}

// addRippleCarry loads term into the ancillas and runs the adder of Cuccaro, Draper, Kutin and
// Moulton, which stores each carry in the preceding bit of the term.
func (a accumulator) addRippleCarry(control Qubit, term *big.Int) {
	carries, loaded := a.ancillas, a.ancillas[1:]
	a.xorConstant([]Qubit{control}, loaded, term)
	for i, bit := range a.bits {
		a.CX(loaded[i], bit).CX(loaded[i], carries[i]).CCX(carries[i], bit, loaded[i])
	}
	for i, v := range slices.Backward(a.bits) {
		a.CCX(carries[i], v, loaded[i]).CX(loaded[i], carries[i]).CX(carries[i], v)
	}
	a.xorConstant([]Qubit{control}, loaded, term)
}
