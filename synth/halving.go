package synth

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// successiveHalving finds one order of the qubits along a line, and a preparation of each
// state in that order. Each round discards the worse half of the candidate orders.
type successiveHalving struct {
	Options
	states     [][]float64
	fixedOrder []int  // if not nil, the only candidate
	edges      []edge // between positions on the line
}

// A candidate is an order of the qubits, with one search per state.
type candidate struct {
	order   []int
	entries []stateSearch
}

// A stateSearch is a search with its own random stream and work counter, which makes it
// independent of the thread count.
type stateSearch struct {
	*fitter
	search *search // nil if the state could not be fitted
}

// findBestOrder returns the best order and one preparation per state, which is nil if the
// state could not be fitted.
func (c *successiveHalving) findBestOrder(ctx context.Context) (order []int, preparations []sequence, err error) {
	qubits := countQubits(c.states[0])
	budget := c.Effort.workBudget(qubits) / int64(len(c.states))
	orders := [][]int{c.fixedOrder}
	if c.fixedOrder == nil {
		orders = findLineOrders(ctx, c.states, c.Effort.orderCount(qubits))
	}
	candidates := c.startCandidates(ctx, orders, budget)
	if !slices.ContainsFunc(candidates[0].entries, func(e stateSearch) bool { return e.search == nil || e.search.isPromising() }) {
		budget /= 8
	}
	if qubits <= c.Effort.maxFittedQubits() {
		rounds, limit := bits.Len(uint(len(candidates))), int64(0)
		for left := len(candidates); left > 0; left /= 2 {
			limit += budget / int64(rounds*left)
			runSearches(ctx, candidates[:left], func(e stateSearch) { e.reduceBlockCount(e.search, limit) })
			sortCandidates(candidates[:left], func(s *search) float64 { return min(s.distance, 0.25) })
		}
		sortCandidates(candidates, func(s *search) float64 { return float64(s.best.depthScore()) * 1e-6 })
		runSearches(ctx, candidates[:1], func(e stateSearch) { e.reduceDepth(e.search, e.solver.Work+budget/4) })
	}
	preparations = make([]sequence, len(c.states))
	for k, e := range candidates[0].entries {
		if e.search != nil {
			preparations[k] = e.search.best.buildSequence().inverse()
		}
	}
	return candidates[0].order, preparations, ctx.Err()
}

// startCandidates returns a candidate with initial solutions for each of orders.
func (c *successiveHalving) startCandidates(ctx context.Context, orders [][]int, budget int64) (candidates []candidate) {
	states := len(c.states)
	for _, order := range orders {
		candidates = append(candidates, candidate{order, make([]stateSearch, states)})
	}
	_ = parallel.For(ctx, len(candidates)*states, func(i int) error { // findBestOrder reports the context's error
		in, k := candidates[i/states], i%states
		f := &fitter{Options: c.Options, ctx: ctx, rng: stats.NewRand(0, uint64(i)), retryLimit: budget / int64(len(candidates))}
		in.entries[k] = stateSearch{f, f.startSearch(permuteQubits(c.states[k], in.order), c.edges)}
		return nil
	})
	return candidates
}

// runSearches calls work on every search of candidates, in parallel.
func runSearches(ctx context.Context, candidates []candidate, work func(stateSearch)) {
	states := len(candidates[0].entries)
	_ = parallel.For(ctx, len(candidates)*states, func(i int) error { // findBestOrder reports the context's error
		if e := candidates[i/states].entries[i%states]; e.search != nil {
			work(e)
		}
		return nil
	})
}

// sortCandidates sorts candidates by block count plus tiebreak, which is a fraction of a
// block.
func sortCandidates(candidates []candidate, tiebreak func(*search) float64) {
	score := func(c candidate) (sum float64) {
		for _, e := range c.entries {
			if e.search == nil {
				return math.Inf(1)
			}
			sum += float64(len(e.search.best.blocks)) + tiebreak(e.search)
		}
		return sum
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(score(a), score(b)) })
}
