package synth

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/synth/internal/fit"
)

// Overlap is [Neuron] for arbitrary states: input and weights are unit vectors of N complex
// amplitudes, padded with zeros. A real state takes as many gates as a generic ±1 vector, and
// a complex state on q qubits about 2^q/2.
func Overlap(ctx context.Context, input, weights []complex128, g Graph, opts Options) (*Result, error) {
	for _, state := range [][]complex128{input, weights} {
		if norm := cmplxs.Norm(state, 2); !(math.Abs(norm-1) < 1e-9) {
			return nil, fmt.Errorf("a state has the norm %v, expected 1", norm)
		}
	}
	return synthesizeNeuron(ctx, newStateVector(input), newStateVector(weights), g, opts)
}

// newStateVector classifies state, up to its global phase, as ±1, real or complex.
func newStateVector(state []complex128) *vector {
	const roundoff = 1e-14
	reference := state[cmplxs.MaxAbsIdx(state)]
	modulus := cmplx.Abs(reference)
	v := &vector{length: len(state), state: make([]complex128, 1<<bits.Len(uint(len(state)-1)))}
	isUniform := true
	for j, a := range state {
		v.state[j] = a * cmplx.Conj(reference) / complex(modulus, 0)
		v.isComplex = v.isComplex || math.Abs(imag(v.state[j])) > roundoff*modulus
		isUniform = isUniform && cmplx.Abs(a) > modulus*(1-roundoff)
	}
	if isUniform && !v.isComplex {
		return newVector(hsgs.FromFunc(len(state), func(j int) bool { return real(v.state[j]) < 0 }))
	}
	return v
}

// fitComplexState returns a preparation of state on a line, or nil if it finds none.
func (f *fitter) fitComplexState(state []complex128) sequence {
	qubits := bits.Len(uint(len(state) - 1))
	if qubits >= f.Effort.maxFittedQubits() { // it has the equations of a real state on one more qubit
		return nil
	}
	g := objective{state: make([]float64, len(state)), imaginary: make([]float64, len(state))}
	cmplxs.Real(g.state, state)
	cmplxs.Imag(g.imaginary, state)
	tryBlockCount := func(blockCount, parity, stallWindow int) sequence {
		b := newBrickworkBuilder(qubits)
		for ; len(b.blocks) < blockCount; parity ^= 1 { // with two qubits, parity 1 adds no block
			for a := parity; a+1 < qubits && len(b.blocks) < blockCount; a += 2 {
				b.addBlock(a, false)
			}
		}
		t := b.buildTemplate(f.Fractional)
		t.complex = true
		if t.randomizeAngles(f.rng); f.fitAngles(t, g, stallWindow) > fit.Tolerance {
			return nil
		}
		return t.buildSequence().inverse()
	}
	for range 2 {
		if product := tryBlockCount(0, 0, searchStallWindow); product != nil {
			return product
		}
	}
	// The first rotations give 2 parameters per qubit, and each block 4 more, or 5 with RZZ.
	// A block of the first layer acts on a product state, and gives only 2.
	perBlock := 4
	if f.Fractional {
		perBlock = 5
	}
	parameterCount := 2*len(state) - 2 - 2*qubits + (perBlock-2)*(qubits/2)
	minimum := (parameterCount + perBlock - 1) / perBlock
	// With no extra block a fit is slow, and often fails.
	extraBlocks := minimum / 50
	if f.Effort == Low {
		extraBlocks = minimum / 12
	}
	for tries := 1; extraBlocks <= 4+minimum/4 && f.ctx.Err() == nil; tries++ {
		if s := tryBlockCount(minimum+extraBlocks, 1-tries%2, fullStallWindow); s != nil {
			return s
		}
		if tries%6 == 0 || f.isExhausted(f.retryLimit) {
			extraBlocks += 1 + extraBlocks/2
		}
	}
	return nil
}

// prepareMultiplexed prepares any state, with its qubit i on layout[i]. It disentangles one
// qubit after another with a multiplexed RZ and a multiplexed RY, and returns the inverse.
func (r *region) prepareMultiplexed(state []complex128, isComplex bool, layout []int) (s sequence) {
	var index [regionSize]int // the bit of the state's index that each physical qubit holds
	for q, physicalQubit := range layout {
		index[physicalQubit] = 1 << q
	}
	state = slices.Clone(state)
	// Every prefix of a breadth-first order is connected.
	order := r.buildBFSTree(layout[0], setOf(layout...)).order
	stages := make([]sequence, len(order))
	for k, root := range slices.Backward(order) {
		t, bit := r.buildBFSTree(root, setOf(order[:k+1]...)), index[root]
		stages[k].addMultiplexer(t, index, func(j int) (zero, one float64) {
			if isComplex {
				return cmplx.Abs(state[j]), cmplx.Abs(state[j|bit])
			}
			return real(state[j]), real(state[j|bit])
		})
		if isComplex { // SX conjugates RY to RZ
			stages[k].addGate(circuit.SXdg, root)
			stages[k].addMultiplexedRY(t, index, func(j int, _ bool) float64 { return cmplx.Phase(state[j|bit]) - cmplx.Phase(state[j]) })
			if k > 0 {
				stages[k].addParityZ(t.pathToRoot(t.order[k]), root)
			}
			stages[k].addGate(circuit.SX, root)
		}
		for j := bit; j < len(state); j = (j + 1) | bit {
			zero, one := state[j^bit], state[j]
			if state[j^bit] = complex(math.Hypot(cmplx.Abs(zero), cmplx.Abs(one)), 0); isComplex {
				state[j^bit] *= cmplx.Rect(1, (cmplx.Phase(zero)+cmplx.Phase(one))/2)
			}
		}
	}
	return slices.Concat(stages...)
}
