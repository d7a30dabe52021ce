package synth

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/synth/internal/fit"
)

// The real problem that is fitted must be the complex circuit that is written.
func TestRealProblemMatchesTheGates(t *testing.T) {
	f := &fitter{ctx: t.Context(), rng: stats.NewRand(1, 0)}
	state := newVector(testkit.RandomVector(f.rng, 27)).amplitudes()
	complexOf := func(state []float64) (amplitudes []complex128) {
		for _, a := range state {
			amplitudes = append(amplitudes, complex(a, 0))
		}
		return amplitudes
	}
	for _, fractional := range []bool{false, true} {
		shape := newBrickwork(5, 12, fractional)
		for range 100 {
			shape = shape.randomMutation(f.rng, append(lineEdges(5), edge{0, 2}), 12)
			shape.randomizeAngles(f.rng)
			expected := testkit.Evolve(shape.buildSequence().appendTo(circuit.New(5)), complexOf(state))
			if d := testkit.DistanceUpToPhase(complexOf(f.applyTemplate(shape, state)), expected); d > 1e-12 {
				t.Fatalf("off by %g for %v", d, shape.blocks)
			}
		}
	}
}

// computeJacobianRank returns the rank of the Jacobian of the state that a template prepares.
func computeJacobianRank(f *fitter, shape *template) int {
	shape.randomizeAngles(f.rng)
	shape.expandInto(&f.expansion)
	rotations, angles := slices.Clone(f.conjugateRotations(shape.qubits, 0)), make([]float64, len(f.slots))
	slices.Reverse(rotations)
	randomAngles(f.rng, angles)
	var basis [][]float64
	for k := range angles {
		derivative := make([]float64, 1<<shape.qubits)
		derivative[0] = 1
		angles[k] += math.Pi
		fit.Apply(derivative, rotations, angles)
		angles[k] -= math.Pi
		for _, b := range slices.Concat(basis, basis) {
			floats.AddScaled(derivative, -floats.Dot(b, derivative), b)
		}
		if norm := floats.Norm(derivative, 2); norm > 1e-8 {
			floats.Scale(1/norm, derivative)
			basis = append(basis, derivative)
		}
	}
	return len(basis)
}

func TestPrefixRankDeficits(t *testing.T) {
	f := &fitter{rng: stats.NewRand(2, 0)}
	for qubits := 5; qubits <= maxFitted; qubits++ {
		blockCount := min(countGenericBlocks(qubits, false)-1, 40)
		shape := newBrickwork(qubits, blockCount, false)
		if got, expected := computeJacobianRank(f, shape), 3*blockCount+qubits-brickworkPrefixes[qubits].rankDeficit; got < expected || !shape.isValid() {
			t.Errorf("%d qubits: %d dimensions, expected at least %d; valid %v", qubits, got, expected, shape.isValid())
		}
	}
}

func TestPatternsKeepTheInvariance(t *testing.T) {
	for qubits, p := range minimalPatterns {
		if p == "" {
			continue
		}
		if got := p.buildTemplate(qubits, false, false); !got.isValid() || len(got.blocks) != countGenericBlocks(qubits, false) {
			t.Errorf("%q: valid %v, with %d links", p, got.isValid(), len(got.blocks))
		}
	}
	for qubits, patterns := range shortPatterns {
		for _, p := range patterns {
			if got := p.buildTemplate(qubits, true, false); !got.isValid() || len(got.blocks) >= countGenericBlocks(qubits, false) {
				t.Errorf("%q: valid %v, with %d links", p, got.isValid(), len(got.blocks))
			}
		}
	}
}
