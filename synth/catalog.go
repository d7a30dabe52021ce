package synth

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/synth/internal/fit"
)

// The catalog holds the template that a search found for each class of ±1 vectors of 16 entries.
// The vectors of a class differ by X and Z gates, so one template prepares them all, and only its
// angles are fitted. To search again, run: go test ./synth -run TestCatalog -update
const (
	catalogQubits  = 4
	catalogEntries = 1 << catalogQubits
)

// catalogText has a line for each class: the class in hexadecimal, and its blocks on each of
// catalogGraphs as indices of edges. The fields are separated by commas.
//
//go:embed catalog.csv
var catalogText string

// catalogGraphs are a line and a ring, in the order of [region.edgesAmong].
var catalogGraphs = [...][]edge{{{0, 1}, {1, 2}, {2, 3}}, {{0, 1}, {1, 2}, {0, 3}, {2, 3}}}

var getCatalog = sync.OnceValue(func() map[uint16][]string {
	catalog := map[uint16][]string{}
	for line := range strings.FieldsSeq(catalogText) {
		fields := strings.Split(line, ",")
		class, _ := strconv.ParseUint(fields[0], 16, 16) // TestCatalog checks every line
		catalog[uint16(class)] = fields[1:]
	}
	return catalog
})

// computeClass returns the least mask of minus signs among the vectors that differ from state by X
// and Z gates and a global sign.
func computeClass(state []float64) uint16 {
	// Z on each qubit, and the global sign, as the masks that they negate.
	negated := [...]uint16{0: 0xffff, 1: 0xaaaa, 2: 0xcccc, 4: 0xf0f0, 8: 0xff00}
	class := ^uint16(0)
	for flips := range catalogEntries {
		var signs uint16
		for j := range catalogEntries {
			if state[j^flips] < 0 {
				signs |= 1 << j
			}
		}
		for j, mask := range negated {
			signs ^= mask * (signs >> j & 1)
		}
		class = min(class, signs)
	}
	return class
}

// lookupTemplate returns the catalog's template for state on catalogGraphs[graph].
func lookupTemplate(state []float64, graph int) *template {
	t := &template{qubits: catalogQubits, complex: true}
	for _, digit := range getCatalog()[computeClass(state)][graph] {
		t.blocks = append(t.blocks, entanglingBlock{edge: catalogGraphs[graph][digit-'0']})
	}
	return t
}

// fitFromCatalog is [planner.fitVectors] without a search. The order is nil if the catalog does not
// apply, or if a fit fails.
func (p *planner) fitFromCatalog(ctx context.Context, vectors []*vector, edges []edge) (order []int, preparations []sequence) {
	graph := slices.IndexFunc(catalogGraphs[:], func(other []edge) bool { return slices.Equal(other, edges) })
	if graph < 0 || p.Fractional || slices.ContainsFunc(vectors, func(v *vector) bool { return v.signs.Len() != catalogEntries }) {
		return nil, nil
	}
	type choice struct {
		order                  []int
		blockCount, depthScore int
	}
	var choices []choice
	orders := []partialOrder{{}}
	for range catalogQubits {
		orders = extendOrders(orders, catalogQubits)
	}
	for _, o := range orders {
		c := choice{order: o.order}
		for _, v := range vectors {
			t := lookupTemplate(permuteQubits(v.amplitudes(), o.order), graph)
			c.blockCount, c.depthScore = c.blockCount+len(t.blocks), c.depthScore+int(t.depthScore())
		}
		choices = append(choices, c)
	}
	order = slices.MinFunc(choices, func(a, b choice) int { return cmp.Or(a.blockCount-b.blockCount, a.depthScore-b.depthScore) }).order
	f := &fitter{ctx: ctx, rng: stats.NewRand(0, 0)}
	for _, v := range vectors {
		state := permuteQubits(v.amplitudes(), order)
		t := lookupTemplate(state, graph)
		if !f.fitWithRestarts(t, objective{state: state}) {
			return nil, nil
		}
		preparations = append(preparations, t.buildSequence().inverse())
	}
	return order, preparations
}

// fitWithRestarts fits a template that is known to have a solution, and reports whether it converged.
func (f *fitter) fitWithRestarts(t *template, g objective) bool {
	const maxRestarts = 200
	for range maxRestarts {
		if t.randomizeAngles(f.rng); f.fitAngles(t, g, searchStallWindow) <= fit.Tolerance {
			return true
		}
	}
	return false
}
