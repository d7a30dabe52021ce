package synth

import (
	"math"

	"github.com/qneuron/qneuron/synth/internal/fit"
)

// The number of iterations without progress after which a fit stops. Most templates
// that a search proposes have no solution, so a search stops early.
const (
	searchStallWindow = 3
	fullStallWindow   = 12
)

const (
	// maxComplex is the largest qubit count for which complex templates find shorter circuits.
	maxComplex = 4
	// temperature is the typical rise in the logarithm of the distance that a search accepts.
	temperature = 0.25
)

// A search runs simulated annealing over the templates that would improve on best.
type search struct {
	objective
	edges     []edge
	minBlocks int   // a lower bound on the block count
	ranks     []int // Schmidt ranks of the objective at each cut of the line, if known

	// The search stalls after this many consecutive fits without a solution, for each block of best.
	maxFailuresPerBlock, failureCount int

	best     *template // solved
	current  *template
	distance float64 // of current
}

func (f *fitter) newSearch(solved *template, g objective, edges []edge, minimum int) *search {
	s := &search{objective: g, edges: edges, minBlocks: minimum, best: solved, maxFailuresPerBlock: f.Effort.scaleWork(64)}
	s.restart(solved)
	return s
}

func (s *search) restart(from *template) { s.current, s.distance = from, math.Inf(1) }

// isStalled reports whether the search has probably tried every template near best.
func (s *search) isStalled() bool { return s.failureCount >= s.maxFailuresPerBlock*len(s.best.blocks) }

// isPromising reports whether a shorter template is likely to exist. From six qubits up, a
// search rarely finds one for a state whose ranks are nearly full.
func (s *search) isPromising() bool {
	n := s.best.qubits
	if n < 6 || n > maxFitted || len(s.best.blocks) != countGenericBlocks(n, s.best.fractional) {
		return true
	}
	for i, rank := range s.ranks {
		if lost := (2<<i - rank) * (1<<(n-i-1) - rank); rank < rankLimit && lost > 4 {
			return true
		}
	}
	return false
}

// estimateFitWork estimates the work of one fit. For a large template it exceeds the whole
// budget, so that no fit starts.
func (s *search) estimateFitWork() int64 {
	blockCount := int64(len(s.best.blocks))
	return 8 * int64(len(s.state)) * blockCount * blockCount
}

func (f *fitter) proposeTemplate(s *search, blockCount int) *template {
	f.solver.Work += int64(50 * (blockCount + 4))
	return s.current.randomMutation(f.rng, s.edges, blockCount)
}

// tryTemplate fits t, updates s by the Metropolis rule, and reports whether t is a
// solution.
func (f *fitter) tryTemplate(s *search, t *template) bool {
	if s.clearMask == 0 && s.best != nil && t.qubits <= maxComplex {
		t.complex = true
		for i := range t.blocks {
			t.blocks[i].flip = false
		}
	}
	if f.rng.IntN(10) < 3 {
		t.randomizeAngles(f.rng)
	}
	distance := f.fitAngles(t, s.objective, searchStallWindow)
	switch s.failureCount++; {
	case distance <= fit.Tolerance:
		s.best, s.failureCount = t, 0
		s.restart(t)
		return true
	case distance < s.distance*math.Exp(temperature*f.rng.ExpFloat64()):
		s.current, s.distance = t, distance
	}
	return false
}

func (f *fitter) reduceBlockCount(s *search, limit int64) {
	for limit -= s.estimateFitWork(); len(s.best.blocks) > s.minBlocks && !s.isStalled() && !f.isExhausted(limit); {
		if t := f.proposeTemplate(s, len(s.best.blocks)-1); t.canReachRanks(s.ranks) {
			f.tryTemplate(s, t)
		}
	}
}

// reduceDepth searches for shallower templates with the same block count until it stalls or
// the work reaches limit.
func (f *fitter) reduceDepth(s *search, limit int64) {
	const proposalsPerFailure = 16 // of those that are rejected without a fit
	blockCount := len(s.best.blocks)
	s.restart(s.best)
	s.failureCount, s.maxFailuresPerBlock = 0, f.Effort.scaleWork(24)
	for limit -= s.estimateFitWork(); blockCount > 1 && s.best.qubits > 3 && !s.isStalled() && !f.isExhausted(limit); {
		if t := f.proposeTemplate(s, blockCount); !t.canReachRanks(s.ranks) || t.depthScore() >= s.best.depthScore() {
			if f.rng.IntN(proposalsPerFailure) == 0 {
				s.failureCount++
			}
		} else if !f.tryTemplate(s, t) && f.rng.IntN(3) == 0 {
			s.restart(s.best) // otherwise the search drifts to shallow templates that have no solution
		}
	}
}

func (f *fitter) startSearch(state []float64, edges []edge) *search {
	t := f.disentangle(state)
	if t == nil {
		return nil
	}
	s := f.newSearch(t, objective{state: state}, edges, 0)
	if t.qubits <= f.Effort.maxFittedQubits() {
		s.ranks = computeCutRanks(state)
	}
	if len(edges) < t.qubits {
		s.minBlocks = minBlockCount(s.ranks)
	}
	return s
}
