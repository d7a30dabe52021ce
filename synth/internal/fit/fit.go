// Package fit finds the angles for which a fixed sequence of real rotations maps one
// vector to another, by the Levenberg–Marquardt method.
package fit

import (
	"context"
	"math"
	"slices"
)

// Tolerance is the squared distance below which a fit has converged. It bounds the error of
// every amplitude by 1e-12.
const Tolerance = 1e-24

// A fit stops when stallWindow iterations fail to reduce the squared distance to
// minProgressRatio of its value: it is in a local minimum, or is underparameterized.
const (
	minProgressRatio = 0.85
	maxIterations    = 1000
	maxRejections    = 10
)

// A step gets up to maxCorrections corrections, while each reduces the squared distance
// to minCorrectionRatio of its value.
const (
	maxCorrections     = 12
	minCorrectionRatio = 0.95
)

// Problem asks for the angles for which Rotations, applied in order, map the unit vector
// Start to Target. If Target is nil, they need only zero the entries whose index has the
// bit Clear set. The length of Start is a power of two.
type Problem struct {
	Rotations     []Rotation
	Start, Target []float64
	Clear         uint64
}

// Solver holds the buffers that successive fits reuse. The zero value is ready to use.
// Results do not depend on the processor's instruction set.
type Solver struct {
	// Work estimates the arithmetic performed so far, in units of about a nanosecond.
	Work int64

	normalEquations
	problem   Problem
	rotations []boundRotation // the first middle in order, then the inverses of the rest in reverse
	middle    int
	jacobian  []panel
	arena     []row

	forwardState, backwardState                []float64 // Start and Target, propagated to the middle
	residual, trialResidual, correctedResidual []float64
	current, trial, step                       []float64 // angles, in the order of rotations
}

// Solve optimizes angles in place and returns the remaining squared distance. It stops
// when stallWindow iterations make too little progress, or when ctx is canceled.
func (s *Solver) Solve(ctx context.Context, p Problem, angles []float64, stallWindow int) float64 {
	s.loadProblem(p)
	copy(s.current, angles)
	slices.Reverse(s.current[s.middle:len(angles)])
	distance := s.evaluateResidual(s.current, s.residual)
	history := make([]float64, 0, 64)
	for dampingScale := 0.25; distance > Tolerance && ctx.Err() == nil; {
		if n := len(history); n == maxIterations || n >= stallWindow && distance > minProgressRatio*history[n-stallWindow] {
			break
		}
		history = append(history, distance)
		s.buildNormalEquations()
		improved := false
		for rejections := 0; !improved && rejections < maxRejections; rejections++ {
			next := s.tryStep(dampingScale*math.Sqrt(distance) + 1e-13)
			if improved = next < distance; !improved {
				dampingScale *= 3
				continue
			}
			distance, s.current, s.trial = next, s.trial, s.current
			s.residual, s.trialResidual = s.trialResidual, s.residual
			if rejections == 0 {
				dampingScale /= 2
			}
		}
		if !improved {
			break
		}
	}
	copy(angles, s.current)
	slices.Reverse(angles[s.middle:])
	return distance
}

// loadProblem sizes the buffers for p. With a target, both ends are propagated to the
// middle, which halves the number of rotations applied to each derivative.
func (s *Solver) loadProblem(p Problem) {
	if s.products == nil {
		sets := listSupportedKernels()
		s.kernelSet = sets[len(sets)-1]
	}
	s.problem, s.middle = p, len(p.Rotations)
	if p.Target != nil {
		s.middle = len(p.Rotations) / (2 * laneCount) * laneCount
	}
	s.rotations = s.rotations[:0]
	for k, r := range p.Rotations {
		r.Negative = r.Negative != (k >= s.middle)
		s.rotations = append(s.rotations, newBoundRotation(r))
	}
	slices.Reverse(s.rotations[s.middle:])

	size, panelCount := len(p.Start), (len(p.Rotations)+laneCount-1)/laneCount
	for _, v := range []*[]float64{&s.forwardState, &s.backwardState, &s.residual, &s.trialResidual, &s.correctedResidual} {
		resizeZeroed(v, size)
	}
	for _, v := range []*[]float64{&s.current, &s.trial, &s.step} {
		resizeZeroed(v, panelCount*laneCount)
	}
	resizeZeroed(&s.inverses, panelCount)
	for _, m := range []*[]panel{&s.jacobian, &s.gram, &s.factor} {
		resizeZeroed(m, panelCount)
	}
	resizeZeroed(&s.arena, panelCount*(size+(panelCount+1)*laneCount))
	unallocated := s.arena
	for j := range panelCount {
		height := (j + 1) * laneCount
		s.jacobian[j], s.gram[j], s.factor[j] = unallocated[:size], unallocated[size:][:height], unallocated[size+height:][:height]
		unallocated = unallocated[size+2*height:]
	}
}

func resizeZeroed[T any](s *[]T, n int) {
	*s = slices.Grow((*s)[:0], n)[:n]
	clear(*s)
}

// evaluateResidual binds the rotations to angles, fills residual and returns its squared
// norm.
func (s *Solver) evaluateResidual(angles, residual []float64) (distance float64) {
	copy(s.forwardState, s.problem.Start)
	copy(s.backwardState, s.problem.Target)
	for k := range s.rotations {
		s.rotations[k].setAngle(angles[k])
		if k < s.middle {
			s.rotations[k].applyTo(s.forwardState)
		} else {
			s.rotations[k].applyTo(s.backwardState)
		}
	}
	for i, a := range s.forwardState {
		residual[i] = s.backwardState[i] - a
		if s.problem.Target == nil && uint64(i)&s.problem.Clear == 0 {
			residual[i] = 0
		}
		distance += residual[i] * residual[i]
	}
	s.Work += int64(len(s.rotations) * (len(residual) + 30))
	return distance
}

// buildNormalEquations computes the Jacobian J and JᵀJ at the current angles.
func (s *Solver) buildNormalEquations() {
	for k := range s.rotations {
		if r := &s.rotations[k]; r.angle != s.current[k] { // only after a rejected correction
			r.setAngle(s.current[k])
		}
	}
	front := (s.middle + laneCount - 1) / laneCount
	copy(s.forwardState, s.problem.Start)
	copy(s.backwardState, s.problem.Target)
	s.computeJacobian(s.forwardState, s.rotations[:s.middle], s.jacobian[:front], 0.5)
	s.computeJacobian(s.backwardState, s.rotations[s.middle:], s.jacobian[front:], -0.5)
	if s.problem.Target == nil {
		for _, columns := range s.jacobian {
			zeroFreeRows(columns, s.problem.Clear)
		}
	}
	s.computeGram(s.jacobian)
	size, panelCount := len(s.residual), len(s.jacobian)
	s.Work += int64(size * (2*len(s.rotations) + 3*panelCount*panelCount))
}

func zeroFreeRows(columns panel, bit uint64) {
	for i := range columns {
		if uint64(i)&bit == 0 {
			columns[i] = row{}
		}
	}
}

// computeJacobian applies rotations to state, and fills panels with the derivatives of the
// result by each angle, multiplied by 2·scale.
func (s *Solver) computeJacobian(state []float64, rotations []boundRotation, panels []panel, scale float64) {
	for j, columns := range panels {
		clear(columns)
		for k := j * laneCount; k < len(rotations); k++ {
			t := &rotations[k]
			s.rotate(columns, t.x, t.z, t.top, t.cos, &t.sin)
			if k < (j+1)*laneCount {
				t.applyAndDifferentiate(state, columns, k, scale)
			}
		}
	}
}

// tryStep computes a Levenberg–Marquardt step with the given damping into s.trial, and
// returns its squared distance.
//
// The objective is ill-conditioned and curved, so a linear step soon loses accuracy.
// Solving again for the residual at the step's end corrects it, and reuses the
// factorization.
func (s *Solver) tryStep(damping float64) float64 {
	panelCount := len(s.jacobian)
	s.Work += int64(panelCount * (200 + panelCount*(80+3*panelCount)))
	if !s.computeCholesky(damping) {
		return math.Inf(1)
	}
	copy(s.trial, s.current)
	copy(s.trialResidual, s.residual)
	best := math.Inf(1)
	for range min(max(panelCount/4, 1), maxCorrections) {
		for j, columns := range s.jacobian {
			*(*row)(s.step[j*laneCount:]) = combineRows(columns, s.trialResidual)
		}
		for k := range s.step {
			s.step[k] -= damping * (s.trial[k] - s.current[k])
		}
		s.solveInPlace(s.step)
		for k := range s.step {
			s.step[k] += s.trial[k]
		}
		s.Work += int64(len(s.step) * (len(s.step) + len(s.residual)) / 2)
		distance := s.evaluateResidual(s.step, s.correctedResidual)
		if !(distance < best) {
			break
		}
		s.trial, s.step = s.step, s.trial
		s.trialResidual, s.correctedResidual = s.correctedResidual, s.trialResidual
		if distance > minCorrectionRatio*best {
			return distance
		}
		best = distance
	}
	return best
}
