package compile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/sim"
)

const (
	// tolerance is the largest error in an amplitude.
	tolerance = 1e-10
	// maxSimulatedQubits and maxUpdates limit verification to 256 MiB and about a second.
	// The latter is the number of amplitudes in use, summed over the two-qubit gates.
	maxSimulatedQubits = 24
	maxUpdates         = 1 << 32
)

var errVerification = errors.New("internal error, please report it: the compiled circuit is wrong")

// canSimulate reports whether the compacted circuit c is within maxSimulatedQubits and
// maxUpdates.
func canSimulate(c *circuit.Circuit) bool {
	if c.Qubits() > maxSimulatedQubits {
		return false
	}
	updates, width := 0.0, 0
	for _, op := range c.All() {
		if op.Gate.Unitary() && op.Width() > 1 {
			width = max(width, op.Operand(0).Index()+1, op.Operand(1).Index()+1)
			updates += math.Ldexp(1, width)
		}
	}
	return updates <= maxUpdates
}

// verifyActivation reports whether c could be simulated. It returns an error if the
// activation differs from expected.
func verifyActivation(ctx context.Context, c *circuit.Circuit, expected float64) (bool, error) {
	compacted, _, err := compactQubits(c)
	if err != nil || !canSimulate(compacted) {
		return false, err
	}
	got, err := sim.Activation(ctx, compacted)
	// Rounding error grows with the number of gates, of which a sine neuron may have millions.
	if err == nil && !(math.Abs(got-expected) <= tolerance+1e-15*float64(c.Len())) {
		err = fmt.Errorf("%w: its activation is %v, expected %v", errVerification, got, expected)
	}
	return err == nil, err
}

// verifyResult reports whether result could be simulated. It returns an error if result
// violates the contract in the package documentation. It checks the state at the barrier,
// and the output for the weight vector and for a random vector.
func (c compilation) verifyResult(ctx context.Context, result *Result) (bool, error) {
	compacted, _, err := compactQubits(result.Circuit, result.DataQubits...)
	if err != nil || !canSimulate(compacted) {
		return false, err
	}
	h := splitAtBarrier(compacted, len(result.DataQubits))
	if c.inputState != nil {
		err = h.checkContinuous(ctx, c.inputState, c.weightState)
	} else {
		err = h.checkSigns(ctx, c.input, c.weights)
	}
	return err == nil, err
}

// checkSigns checks a quadratic neuron or, if weights is empty, a state.
func (h *splitCircuit) checkSigns(ctx context.Context, input, weights hsgs.Vector) error {
	state, data := make([]complex128, input.Len()), circuit.Range(len(h.data))
	for i := range state {
		state[i] = complex(float64(input.At(i))/math.Sqrt(float64(input.Len())), 0)
	}
	if err := h.checkState(ctx, state); err != nil || weights.Len() == 0 {
		return err
	}
	rng := stats.NewRand(0, 0)
	for _, probe := range []hsgs.Vector{weights, hsgs.FromFunc(input.Len(), func(int) bool { return rng.IntN(2) == 0 })} {
		c := h.after.CopyEmpty()
		if h.usesAncillas { // the ancillas must be in the state that the first half leaves
			c = h.before.Clone().Hypergraph(hsgs.Compile(input.Product(probe)), data...)
		} else {
			c.Encode(probe, circuit.HSGS, data...)
		}
		if err := h.checkOverlap(ctx, c, math.Abs(float64(probe.Dot(weights)))/float64(probe.Len())); err != nil {
			return err
		}
	}
	return nil
}

// checkContinuous checks a neuron for the unit vectors input and weights.
func (h *splitCircuit) checkContinuous(ctx context.Context, input, weights []complex128) error {
	if err := h.checkState(ctx, input); err != nil {
		return err
	}
	rng, random, data := stats.NewRand(0, 0), make([]complex128, len(input)), circuit.Range(len(h.data))
	for i := range random {
		random[i] = complex(rng.NormFloat64(), rng.NormFloat64())
	}
	cmplxs.ScaleReal(1/cmplxs.Norm(random, 2), random)
	// toPolar returns the moduli of state, and the gates for sign times its phases.
	toPolar := func(state []complex128, sign float64) ([]float64, hsgs.Phases) {
		moduli, angles := make([]float64, len(state)), make([]float64, len(state))
		for i, a := range state {
			moduli[i], angles[i] = cmplx.Abs(a), sign*cmplx.Phase(a)
		}
		return moduli, hsgs.CompilePhases(angles)
	}
	for _, probe := range [][]complex128{weights, random} {
		c := h.after.CopyEmpty()
		if h.usesAncillas {
			moduli, inversePhases := toPolar(input, -1)
			c = h.before.Clone().ApplyPhases(inversePhases, data...).UnprepareAmplitudes(moduli, data...)
		}
		moduli, phases := toPolar(probe, 1)
		c.PrepareAmplitudes(moduli, data...).ApplyPhases(phases, data...)
		overlap := 1.0 // exactly, since checkOverlap takes the square root of its complement
		if &probe[0] != &weights[0] {
			overlap = cmplx.Abs(cmplxs.Dot(weights, probe))
		}
		if err := h.checkOverlap(ctx, c, overlap); err != nil {
			return err
		}
	}
	return nil
}

// A splitCircuit holds the gates on each side of the barrier. The data qubits come first.
type splitCircuit struct {
	before, after *circuit.Circuit
	data          []int
	usesAncillas  bool // gates before the barrier act on non-data qubits
	measured      int  // mask of the measured qubits
}

func splitAtBarrier(c *circuit.Circuit, data int) *splitCircuit {
	h := &splitCircuit{before: circuit.New(c.Qubits()), after: circuit.New(c.Qubits())}
	for q := range data {
		h.data = append(h.data, q)
	}
	half := h.before
	for _, op := range c.All() {
		switch {
		case op.Gate == circuit.Barrier:
			half = h.after
		case op.Gate == circuit.Measure:
			h.measured |= 1 << op.Targets[0]
		case op.Gate.Unitary():
			half.Add(op)
			for q := range op.Qubits() {
				h.usesAncillas = h.usesAncillas || half == h.before && q >= data
			}
		}
	}
	return h
}

// checkState checks that the state at the barrier is the product of amplitudes and any
// state of the other qubits.
func (h *splitCircuit) checkState(ctx context.Context, amplitudes []complex128) error {
	before, _, err := compactQubits(h.before, h.data...)
	if err != nil {
		return err
	}
	state, err := sim.Statevector(ctx, before)
	if err != nil {
		return err
	}
	expected := make([]complex128, 1<<len(h.data))
	copy(expected, amplitudes)
	for ; len(state) > 0; state = state[len(expected):] {
		var factor complex128
		for i, w := range expected {
			factor += cmplx.Conj(w) * state[i]
		}
		for i, w := range expected {
			if deviation := cmplx.Abs(state[i] - factor*w); !(deviation <= tolerance) {
				return fmt.Errorf("%w: amplitude %d at the barrier is off by %.3g", errVerification, i, deviation)
			}
		}
	}
	return nil
}

// checkOverlap checks the amplitudes of the outputs 1 and 0 when the second half follows c,
// which prepares a state whose overlap with the weights has the given modulus.
func (h *splitCircuit) checkOverlap(ctx context.Context, c *circuit.Circuit, overlap float64) error {
	if err := c.Compose(h.after); err != nil {
		return err
	}
	state, err := sim.Statevector(ctx, c)
	if err != nil {
		return err
	}
	var oneProbability, zeroProbability float64
	for i, a := range state {
		if p := real(a)*real(a) + imag(a)*imag(a); i&h.measured == h.measured {
			oneProbability += p
		} else {
			zeroProbability += p
		}
	}
	deviation := max(math.Abs(math.Sqrt(oneProbability)-overlap), math.Abs(math.Sqrt(zeroProbability)-math.Sqrt(1-overlap*overlap)))
	if !(deviation <= tolerance) {
		return fmt.Errorf("%w: the amplitude of its output is off by %.3g", errVerification, deviation)
	}
	return nil
}
