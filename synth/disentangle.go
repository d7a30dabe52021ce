package synth

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/synth/internal/fit"
)

// maxWindow is the largest number of qubits that act to disentangle the one at the end of
// the line.
const maxWindow = 5

// disentangle returns a real template on a line that maps state to |0…0⟩, or nil if it
// finds none. If the Schmidt ranks are low, it factors the state or disentangles one qubit
// at a time, which avoids fitting the full state.
func (f *fitter) disentangle(state []float64) *template {
	n := countQubits(state)
	if n == 1 {
		t := f.newEmptyTemplate(1)
		t.initialAngles[0][1] = -2 * math.Atan2(state[1], state[0])
		return t
	}
	ranks := computeCutRanks(state)
	if cut := slices.Index(ranks, 1) + 1; cut > 0 {
		return f.disentangleProduct(state, cut)
	}
	layout := identityOrder(n)
	width, load := findWindow(ranks)
	if w, l := findWindow(reverseCopy(ranks)); l < load {
		layout, width, load = reverseCopy(layout), w, l
	}
	// The remaining qubits can need half the gates of the full state, so disentangling
	// one qubit must cost well under the other half.
	if load <= len(state)/4 {
		if t := f.disentangleQubit(permuteQubits(state, layout), width, layout); t != nil {
			return t
		}
	}
	if n > f.Effort.maxFittedQubits() {
		return nil
	}
	return f.fitFullState(state, ranks)
}

// findWindow returns the number of qubits at the start of the line that can disentangle
// the first, and the number of equations of that fit. If there is no such window, load is
// 1<<62.
func findWindow(ranks []int) (width, load int) {
	for i, rank := range ranks[:min(len(ranks), maxWindow)] {
		if rank <= 1<<i {
			return i + 1, rank << i
		}
	}
	return 0, 1 << 62
}

func (f *fitter) newEmptyTemplate(qubits int) *template {
	return &template{qubits: qubits, fractional: f.Fractional, initialAngles: make([][3]float64, qubits)}
}

func (f *fitter) disentangleProduct(state []float64, cut int) *template {
	layout, low := identityOrder(countQubits(state)), uint64(1)<<cut-1
	t := f.newEmptyTemplate(len(layout))
	for side, mask := range []uint64{low, uint64(len(state)-1) &^ low} {
		part := f.disentangle(factorDensityMatrix(state, mask, 1)[0])
		if part == nil {
			return nil
		}
		t.appendTemplate(part, [][]int{layout[:cut], layout[cut:]}[side])
	}
	return t
}

// disentangleQubit maps qubit 0 to |0⟩ with gates on the lowest width qubits, and then
// disentangles the others. The result has qubit q on layout[q].
func (f *fitter) disentangleQubit(state []float64, width int, layout []int) *template {
	factors := factorDensityMatrix(state, 1<<width-1, rankLimit)
	stage := f.fitClearingTemplate(factors)
	if stage == nil {
		// Only their span matters, and a fit stalls if their norms differ widely.
		for _, factor := range factors {
			floats.Scale(0.25/floats.Norm(factor, 2), factor)
		}
		if stage = f.fitClearingTemplate(factors); stage == nil {
			return nil
		}
	}
	after, rest, leak := f.applyTemplate(stage, state), make([]float64, len(state)/2), 0.0
	for i := range rest {
		rest[i], leak = after[2*i], leak+after[2*i+1]*after[2*i+1]
	}
	if leak > 10*fit.Tolerance {
		return nil
	}
	remainder := f.disentangle(rest)
	if remainder == nil {
		return nil
	}
	t := f.newEmptyTemplate(len(layout))
	t.appendTemplate(stage, layout[:width])
	t.appendTemplate(remainder, layout[1:])
	return t
}

// fitClearingTemplate returns a short template that maps qubit 0 of each of factors to
// |0⟩, or nil.
func (f *fitter) fitClearingTemplate(factors [][]float64) *template {
	width := countQubits(factors[0])
	g := objective{state: make([]float64, 1<<(width+bits.Len(uint(len(factors)-1)))), clearMask: 1}
	copy(g.state, slices.Concat(factors...))
	first := f.findShortestTemplate(g, width, width-1, len(g.state)/2+width)
	if first == nil {
		return nil
	}
	s := f.newSearch(first, g, lineEdges(width), width-1)
	f.reduceBlockCount(s, f.solver.Work+f.Effort.workBudget(countQubits(g.state))/250)
	return s.best
}

// fitFullState fits all qubits of state at once. It tries short templates first if some
// cut has at most half its full rank.
func (f *fitter) fitFullState(state []float64, ranks []int) *template {
	n, g := countQubits(state), objective{state: state}
	generic := countGenericBlocks(n, f.Fractional)
	for i, rank := range ranks {
		if full := 1 << min(i+1, n-i-1); rank < rankLimit && 2*rank <= full {
			if t := f.findShortestTemplate(g, n, minBlockCount(ranks), generic/2); t != nil {
				return t
			}
			break
		}
	}
	for _, p := range shortPatterns[n] {
		for _, mirrored := range []bool{false, true} {
			t := p.buildTemplate(n, mirrored, f.Fractional)
			if t.randomizeAngles(f.rng); f.fitAngles(t, g, searchStallWindow) <= fit.Tolerance {
				return t
			}
		}
	}
	// With no extra block a fit is slow, and often fails.
	extraBlocks := generic / 100
	if f.Effort == Low || f.Fractional && n > 8 {
		extraBlocks = max((n-4)/2, generic/45)
	}
	for tries := 1; extraBlocks <= 4+generic/4 && f.ctx.Err() == nil; tries++ {
		t := newBrickwork(n, generic+extraBlocks, f.Fractional)
		if p := minimalPatterns[n]; p != "" && extraBlocks == 0 && !f.Fractional {
			t = p.buildTemplate(n, tries%2 == 0, false)
		}
		if t.randomizeAngles(f.rng); f.fitAngles(t, g, fullStallWindow) <= fit.Tolerance {
			return t
		}
		if tries >= 12 || f.isExhausted(f.retryLimit) {
			extraBlocks += 1 + extraBlocks/2
		}
	}
	return nil
}

// findShortestTemplate tries templates on a line with increasing block counts from minimum
// to maximum, and returns the first that meets g, or nil.
func (f *fitter) findShortestTemplate(g objective, qubits, minimum, maximum int) *template {
	for blockCount := minimum; blockCount <= maximum && f.ctx.Err() == nil; blockCount += 1 + blockCount/5 {
		s := &search{objective: g, edges: lineEdges(qubits)}
		t := newBrickwork(qubits, blockCount, f.Fractional)
		t.randomizeAngles(f.rng)
		s.restart(t)
		for range max(1, 9-countQubits(g.state)) {
			if f.tryTemplate(s, t) {
				return t
			}
			t = s.current.randomMutation(f.rng, s.edges, blockCount)
		}
	}
	return nil
}

func lineEdges(qubits int) (edges []edge) {
	for a := range qubits - 1 {
		edges = append(edges, edge{a, a + 1})
	}
	return edges
}
