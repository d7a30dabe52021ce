package layout

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// maxEmbedSteps bounds the search for an embedding to about a tenth of a second.
const maxEmbedSteps = 4 << 20

// Embed searches for a perfect layout, like Qiskit's VF2Layout: a qubit of coupling for each wire of
// interactions, such that interacting wires are adjacent. It returns the cheapest one that a bounded
// search finds, or nil. If known is not nil, it is an embedding of the interacting wires, and the
// result is no worse.
//
// Embed stops early when ctx is done. interactions must not have more vertices than coupling.
func Embed(ctx context.Context, interactions, coupling Graph, known []int32, effort float64) []int32 {
	if interactions.Used() > coupling.Used() || known == nil && !mayEmbed(interactions, coupling) {
		return nil
	}
	e := newEmbedder(interactions, coupling)
	e.ctx = ctx
	n := float64(len(e.order))
	budget := int(min(effort*(1500+n*n*n), max(effort, 1)*maxEmbedSteps, math.MaxInt32))
	if known == nil {
		known = embedAlongPath(interactions, coupling)
	}
	if known != nil {
		e.setIncumbent(known)
	}
	if exhausted := e.searchRoots(budget, known != nil); e.best != nil && !exhausted && known == nil {
		e.searchRoots(budget, true)
	}
	if e.best != nil {
		e.placeIsolated()
	}
	return e.best
}

// mayEmbed checks necessary conditions on degrees and on the sides of a bipartite graph.
func mayEmbed(interactions, coupling Graph) bool {
	offered := coupling.descendingDegrees()
	for i, needed := range interactions.descendingDegrees() {
		if needed > offered[i] {
			return false
		}
	}
	available, isCouplingBipartite := coupling.countSmallerSides()
	required, isBipartite := interactions.countSmallerSides()
	return !isCouplingBipartite || isBipartite && required <= available
}

// embedder is a depth-first search with branch and bound.
type embedder struct {
	ctx                    context.Context
	interactions, coupling Graph
	order                  []int32   // the interacting wires, each after a neighbor where possible
	earlier                [][]Arc   // by position in order: the arcs to wires placed before
	remainingCost          []float64 // by position: an optimistic cost of the wires from there on
	roots                  []int32   // the qubits that have an edge, best first

	qubit        []int32
	taken        []bool
	freeDegree   []int32 // by qubit: the number of free neighbors
	options      []option
	steps        int
	minimizeCost bool // order candidates by cost, instead of by the free space that they leave
	best         []int32
	bestCost     float64
}

type option struct {
	qubit      int32
	cost, rank float64
}

func newEmbedder(interactions, coupling Graph) *embedder {
	e := &embedder{
		interactions: interactions, coupling: coupling, bestCost: math.Inf(1),
		qubit: newFilledSlice(len(interactions), None), taken: make([]bool, len(coupling)), freeDegree: make([]int32, len(coupling)),
	}
	for q := range coupling {
		if e.freeDegree[q] = int32(len(coupling[q].Arcs)); e.freeDegree[q] > 0 {
			e.roots = append(e.roots, int32(q))
		}
	}
	slices.SortStableFunc(e.roots, func(a, b int32) int { return cmp.Compare(coupling[a].Readout, coupling[b].Readout) })
	links := make([]int, len(interactions)) // to wires already in order; None once in order itself
	for _, component := range interactions.Components() {
		e.orderWires(component, links)
	}
	e.estimateRemainingCosts()
	return e
}

// orderWires starts at the most constrained wire, and closes each cycle as early as possible.
func (e *embedder) orderWires(component []int32, links []int) {
	degree := func(a, b int32) int { return len(e.interactions[a].Arcs) - len(e.interactions[b].Arcs) }
	first := slices.MaxFunc(component, degree)
	if len(e.interactions[first].Arcs) <= 2 {
		first = slices.MinFunc(component, degree)
	}
	queue, urgent := []int32{first}, []int32(nil)
	for len(queue) > 0 {
		w := queue[0]
		if len(urgent) > 0 {
			w, urgent = urgent[0], urgent[1:]
		} else {
			queue = queue[1:]
		}
		if links[w] == None {
			continue
		}
		links[w] = None
		var earlier []Arc
		for _, arc := range e.interactions[w].Arcs {
			if links[arc.To] == None {
				earlier = append(earlier, arc)
			} else if links[arc.To]++; links[arc.To] == 1 {
				queue = append(queue, arc.To)
			} else {
				urgent = append(urgent, arc.To)
			}
		}
		e.order, e.earlier = append(e.order, w), append(e.earlier, earlier)
	}
}

// estimateRemainingCosts assumes that the last few wires get the best qubits, which keeps the search
// exact for small graphs, and that the others get qubits of the best sixth.
func (e *embedder) estimateRemainingCosts() {
	const exactWires, quantile = 5, 6
	e.remainingCost = make([]float64, len(e.order)+1)
	if len(e.roots) == 0 {
		return
	}
	var arcs, pulses, readouts, idles []float64
	for _, q := range e.roots {
		pulses, readouts = append(pulses, e.coupling[q].Pulse), append(readouts, e.coupling[q].Readout)
		idles = append(idles, e.coupling[q].Idle)
		for _, arc := range e.coupling[q].Arcs {
			if arc.To > q {
				arcs = append(arcs, arc.Weight)
			}
		}
	}
	slices.Sort(arcs)
	slices.Sort(pulses)
	slices.Sort(idles)
	for k, w := range slices.Backward(e.order) {
		estimate := func(sorted []float64) float64 {
			if k >= len(e.order)-exactWires {
				return sorted[0]
			}
			return sorted[len(sorted)/quantile]
		}
		e.remainingCost[k] = e.remainingCost[k+1] + e.interactions[w].Pulse*estimate(pulses) + e.interactions[w].Readout*estimate(readouts) + e.interactions[w].Idle*estimate(idles)
		for _, arc := range e.earlier[k] {
			e.remainingCost[k] += arc.Weight * estimate(arcs)
		}
	}
}

func (e *embedder) setIncumbent(known []int32) {
	e.bestCost = 0
	for k, w := range e.order {
		cost, _ := e.computeCost(k, known[w])
		e.qubit[w] = known[w]
		e.bestCost += cost
	}
	e.best, e.qubit = e.qubit, newFilledSlice(len(e.interactions), None)
}

// searchRoots divides budget among the candidate qubits of the first wire, so that one infeasible
// root cannot exhaust it. Unless minimizeCost is true, it stops at the first embedding. It reports
// whether the search was exhaustive.
func (e *embedder) searchRoots(budget int, minimizeCost bool) (exhausted bool) {
	if len(e.order) == 0 {
		e.best = e.qubit
		return true
	}
	e.minimizeCost = minimizeCost
	for open := slices.Clone(e.roots); len(open) > 0; {
		allocation := max(budget/len(open)/2, 4*len(e.order))
		unfinished := open[:0]
		for _, root := range open {
			if budget <= 0 || e.ctx.Err() != nil || !minimizeCost && e.best != nil {
				return false
			}
			e.steps = allocation
			if cost, ok := e.computeCost(0, root); ok {
				e.extendEmbedding(0, root, cost)
			}
			if budget -= allocation - e.steps; e.steps <= 0 {
				unfinished = append(unfinished, root)
			}
		}
		open = unfinished
	}
	return true
}

// computeCost returns what wire k of the order adds on qubit q, and whether it fits there.
func (e *embedder) computeCost(k int, q int32) (float64, bool) {
	wire := &e.interactions[e.order[k]]
	if e.taken[q] || int(e.freeDegree[q]) < len(wire.Arcs)-len(e.earlier[k]) {
		return 0, false
	}
	cost := wire.costOn(&e.coupling[q])
	for _, needed := range e.earlier[k] {
		arc, ok := e.coupling.findArc(q, e.qubit[needed.To])
		if !ok {
			return 0, false
		}
		cost += needed.Weight * arc.Weight
	}
	return cost, true
}

func (v *Vertex) costOn(qubit *Vertex) float64 {
	return v.Pulse*qubit.Pulse + v.Readout*qubit.Readout + v.Idle*qubit.Idle
}

// extendEmbedding places wire k of the order on q, for a total of cost, and recurses.
func (e *embedder) extendEmbedding(k int, q int32, cost float64) {
	if e.steps--; e.steps%(1<<16) == 0 && e.ctx.Err() != nil {
		e.steps = 0
	}
	if cost+e.remainingCost[k+1] >= e.bestCost {
		return
	}
	e.qubit[e.order[k]] = q
	if k++; k == len(e.order) {
		e.best, e.bestCost = append(e.best[:0], e.qubit...), cost
		return
	}
	e.setOccupied(q, true, -1)
	base := len(e.options)
	e.listOptions(k)
	for i, end := base, len(e.options); i < end && e.steps > 0; i++ {
		e.extendEmbedding(k, e.options[i].qubit, cost+e.options[i].cost)
	}
	e.options = e.options[:base]
	e.setOccupied(q, false, 1)
}

func (e *embedder) setOccupied(q int32, taken bool, change int32) {
	e.taken[q] = taken
	for _, arc := range e.coupling[q].Arcs {
		e.freeDegree[arc.To] += change
	}
}

// listOptions pushes the qubits that wire k of the order could take, likeliest first.
func (e *embedder) listOptions(k int) {
	const maxStarts = 24 // qubits tried for the first wire of a later component
	base := len(e.options)
	offer := func(q int32) {
		cost, ok := e.computeCost(k, q)
		if !ok {
			return
		}
		o := option{q, cost, cost}
		if !e.minimizeCost {
			o.rank = float64(e.freeDegree[q]) // packing tightly keeps the free qubits connected
		}
		i := len(e.options)
		for e.options = append(e.options, o); i > base && e.options[i-1].rank > o.rank; i-- {
			e.options[i] = e.options[i-1]
		}
		e.options[i] = o
	}
	if len(e.earlier[k]) > 0 {
		for _, arc := range e.coupling[e.qubit[e.earlier[k][0].To]].Arcs {
			offer(arc.To)
		}
		return
	}
	for i := 0; i < len(e.roots) && len(e.options) < base+maxStarts; i++ {
		offer(e.roots[i])
	}
}

// placeIsolated assigns the best free qubits to the busiest isolated wires, and the rest to the unused wires.
func (e *embedder) placeIsolated() {
	var isolated []int32
	var mean Vertex
	for w, q := range e.best {
		if q != None {
			e.taken[q] = true
		} else {
			isolated = append(isolated, int32(w))
			mean.Pulse, mean.Readout = mean.Pulse+e.interactions[w].Pulse, mean.Readout+e.interactions[w].Readout
			mean.Idle += e.interactions[w].Idle
		}
	}
	if len(isolated) == 0 {
		return
	}
	var free []int32
	for q, taken := range e.taken {
		if !taken {
			free = append(free, int32(q))
		}
	}
	sortBy(isolated, e.interactions, func(v *Vertex) float64 { return -v.Readout - v.Pulse/100 })
	sortBy(free, e.coupling, mean.costOn)
	for i, w := range isolated {
		e.best[w] = free[i]
	}
}

// sortBy orders vertices by a key, with the unused ones last.
func sortBy(vertices []int32, g Graph, key func(*Vertex) float64) {
	rank := func(v int32) float64 {
		if g[v].Unused {
			return math.Inf(1)
		}
		return key(&g[v])
	}
	slices.SortStableFunc(vertices, func(a, b int32) int { return cmp.Compare(rank(a), rank(b)) })
}
