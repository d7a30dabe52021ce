package synth

import (
	"context"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/synth/internal/fit"
)

// An objective is what a template must do: map the real unit vector state to |0…0⟩ or, if
// clearMask has a bit set, map only that qubit to |0⟩. In the second case state may have
// more qubits than the template.
type objective struct {
	state     []float64
	imaginary []float64 // if not nil, the imaginary part of state, for a complex template
	clearMask uint64
}

// A fitter fits the angles of templates and counts the work.
type fitter struct {
	Options
	ctx    context.Context
	rng    *rand.Rand
	solver fit.Solver
	// retryLimit is the work up to which a generic state is retried with the same block count.
	retryLimit int64

	// Buffers that successive fits reuse.
	expansion
	problem       fit.Problem
	angles        []float64
	start, target []float64
	amplitudes    []complex128
}

// isExhausted reports whether the work has reached limit or the context is canceled.
func (f *fitter) isExhausted(limit int64) bool { return f.solver.Work >= limit || f.ctx.Err() != nil }

// fitAngles optimizes the angles of t and returns the squared distance from the objective
// g.
func (f *fitter) fitAngles(t *template, g objective, stallWindow int) float64 {
	f.buildProblem(t, g)
	distance := f.solver.Solve(f.ctx, f.problem, f.angles, stallWindow)
	for k, slot := range f.slots {
		*slot = f.angles[k]
	}
	f.solver.Work += int64(2000 + 2*len(f.gates)*len(g.state))
	return distance
}

// applyTemplate returns the result of the real template t on state, up to a global sign.
func (f *fitter) applyTemplate(t *template, state []float64) []float64 {
	f.buildProblem(t, objective{state: state})
	fit.Apply(f.start, f.problem.Rotations, f.angles)
	return slices.Clone(f.start)
}

// buildProblem converts t and g to a real fitting problem. The fixed gates are Clifford
// gates, so they can be commuted to the front. They then act once on the start vector, and
// each rotation that they pass becomes a Pauli-product rotation.
func (f *fitter) buildProblem(t *template, g objective) {
	t.expandInto(&f.expansion)
	f.angles = f.angles[:0]
	for _, slot := range f.slots {
		f.angles = append(f.angles, *slot)
	}
	imaginary := uint64(len(g.state)) // in a complex template, this index bit selects the imaginary part
	f.problem = fit.Problem{Rotations: f.conjugateRotations(t.qubits, imaginary), Clear: g.clearMask}
	f.amplitudes, f.start = f.amplitudes[:0], f.start[:0]
	for _, a := range g.state {
		f.amplitudes = append(f.amplitudes, complex(a, 0))
	}
	for i, a := range g.imaginary {
		f.amplitudes[i] += complex(0, a)
	}
	for _, step := range f.gates {
		applyClifford(f.amplitudes, step)
	}
	var square complex128 // of the global phase
	for _, a := range f.amplitudes {
		square += a * a
	}
	phase := complex(1, 0)
	if g.imaginary == nil {
		phase = cmplx.Conj(cmplx.Sqrt(square / complex(cmplx.Abs(square), 0)))
	}
	for _, a := range f.amplitudes {
		f.start = append(f.start, real(a*phase))
	}
	if t.complex {
		f.start = append(f.start, make([]float64, len(g.state))...)
	}
	for i := range g.imaginary {
		f.start[len(g.state)+i] = imag(f.amplitudes[i])
	}
	f.problem.Start = f.start
	if g.clearMask == 0 {
		f.target = append(append(f.target[:0], 1), make([]float64, len(f.start)-1)...)
		f.problem.Target = f.target
	}
}

// conjugateRotations returns the free rotations conjugated by the fixed gates that follow
// them.
func (f *fitter) conjugateRotations(qubits int, imaginary uint64) []fit.Rotation {
	var x, z [maxFitted]pauli // each qubit's X and Z, conjugated by the later fixed gates
	for q := range qubits {
		x[q], z[q] = pauli{x: 1 << q}, pauli{z: 1 << q}
	}
	k := len(f.slots)
	rotations := append(f.problem.Rotations[:0], make([]fit.Rotation, k)...)
	for _, g := range slices.Backward(f.gates) {
		axis := x[g.a].multiply(z[g.a]).addPhase(1) // Y = iXZ
		switch g.kind {
		case circuit.Z:
			x[g.a], x[g.b] = x[g.a].multiply(z[g.b]), x[g.b].multiply(z[g.a])
			continue
		case circuit.S:
			x[g.a] = axis
			continue
		case circuit.SX:
			z[g.a] = axis.addPhase(2)
			continue
		case circuit.RZ:
			axis = z[g.a]
		case circuit.RZZ:
			axis = z[g.a].multiply(z[g.b])
		}
		k--
		rotations[k] = axis.toRealRotation(imaginary)
	}
	return rotations
}

// applyClifford applies g to state if it is a fixed gate of a template, and ignores a free
// rotation.
func applyClifford(state []complex128, g gate) {
	a := 1 << g.a
	switch g.kind {
	case circuit.Z:
		both := a | 1<<g.b
		for i := both; i < len(state); i = (i + 1) | both {
			state[i] = -state[i]
		}
	case circuit.S:
		for i := a; i < len(state); i = (i + 1) | a {
			state[i] *= 1i
		}
	case circuit.SX:
		for i := a; i < len(state); i = (i + 1) | a {
			mean, turned := (state[i^a]+state[i])*0.5, (state[i^a]-state[i])*0.5i
			state[i^a], state[i] = mean+turned, mean-turned
		}
	}
}

// pauli is the operator i^phase XˣZᶻ.
type pauli struct {
	x, z  uint64
	phase int
}

func (p pauli) multiply(q pauli) pauli {
	return pauli{p.x ^ q.x, p.z ^ q.z, p.phase + q.phase + 2*bits.OnesCount64(p.z&q.x)}.addPhase(0)
}

// addPhase returns i^k times p.
func (p pauli) addPhase(k int) pauli { return pauli{p.x, p.z, (p.phase + k) & 3} }

// toRealRotation returns exp(−iθp/2) as a real rotation. If −ip is not real, XZ on the
// index bit imaginary represents the factor i.
func (p pauli) toRealRotation(imaginary uint64) fit.Rotation {
	p = p.addPhase(3)
	if p.phase&1 == 1 {
		p.x, p.z = p.x|imaginary, p.z|imaginary
	}
	return fit.Rotation{X: p.x, Z: p.z, Negative: p.phase >= 2}
}
