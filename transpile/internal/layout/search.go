package layout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// The budget of a search at an effort of 1. A unit of work is one visit of one pending node, and
// takes about 20 ns.
const (
	workPerNode        = 1500
	workPerNodeAndWire = 120
	maxWork            = 100e6
	// greedyFraction of the work goes to greedy trials, and the rest to beam searches.
	greedyFraction = 0.6
	// A circuit on few wires has few layouts, and needs no more trials than this.
	trialsPerWire = 1.5
	maxTrials     = 32
	// maxAnnealingMoves bounds the moves of all trials, at about 50 ns each. On a wide, shallow circuit
	// they take longer than routing.
	maxAnnealingMoves = 14e6
	maxWidth          = 256 // of a beam
	maxWindow         = 512
)

var errTooWide = fmt.Errorf("the circuit needs swaps, and is wider than the %d qubits that can be routed", MaxRouted)

// Problem is a circuit to be routed.
type Problem struct {
	Coupling     Graph
	Interactions Graph
	Nodes        []Node // in an order in which they can run
	// Wires is the number of wires of Interactions, plus any that only fences use.
	Wires int
	// Pinned is the initial qubit of each wire of Interactions, or nil.
	Pinned []int32
	// ZeroStart says that every qubit starts in |0⟩.
	ZeroStart bool
	Seed      uint64
	// Effort scales the work, which is counted and not timed, so that results do not depend on the machine.
	Effort float64
}

type search struct {
	*Problem
	orders       [2]*ordering // by depth, and as written
	coupled      []int32      // the wires that need coupling, in order of first use
	breadth      float64      // the mean number of nodes that can run side by side
	selector     *subgraphSelector
	fixed        *subgraph // for pinned wires, which start on its first vertices
	pathSubgraph *subgraph // a path, which suits wires that interact in sequence, as in a Fourier transform
	// If the wires form chains or a ring, chain holds them in order, and branchedPath has a vertex for each.
	chain        []int32
	branchedPath *subgraph
}

// isLongChain reports whether every trial starts on branchedPath. Annealing a long chain takes far more
// time than routing it, and gives a worse layout.
func (s *search) isLongChain() bool {
	const maxAnnealedChain = 32
	return len(s.chain) > maxAnnealedChain
}

// trial is one independent search: a subgraph, heuristic parameters, and the best routing so far.
type trial struct {
	router
	order *ordering
	best  routing
}

func byCost(a, b *trial) int { return cmp.Compare(a.best.cost, b.best.cost) }

// Route returns a plan that runs every node on coupled qubits, with few gates.
func Route(ctx context.Context, p *Problem) (*Plan, error) {
	// The swaps that rely on |0⟩ are valid in the first layer only.
	if layers := findLayering(p); layers != nil && !p.ZeroStart {
		return layers.routeLayers(ctx, p)
	}
	return searchPlan(ctx, p)
}

// searchPlan runs the search of [Route]. Many trials route greedily, each from its own subgraph and
// layout, forward and backward, so that the final layout of one pass is the initial layout of the next.
// The best trials are then routed again with wider beams.
func searchPlan(ctx context.Context, p *Problem) (*Plan, error) {
	s, err := newSearch(p)
	if err != nil {
		return nil, err
	}
	first, err := s.newTrial(ctx, 0)
	if err != nil {
		return nil, err
	}
	const passesPerTrial, minTrials, stages, passOverhead = 3, 4, 2, 100
	budget := float64(workPerNode+workPerNodeAndWire*len(s.coupled)) * float64(len(p.Nodes))
	passes := p.Effort * min(budget, maxWork) / float64(first.work+passOverhead)
	count := min(int(passes*greedyFraction/passesPerTrial), int(math.Ceil(p.Effort*min(trialsPerWire*float64(len(s.coupled)), maxTrials))))
	if s.selector != nil {
		count = min(count, int(p.Effort*maxAnnealingMoves/float64(s.selector.countMoves())))
	}
	if float64(first.work*passesPerTrial*minTrials) <= p.Effort*maxWork {
		count = max(count, minTrials)
	}
	trials, err := s.runGreedyTrials(ctx, first, count)
	allocation := (passes - float64(passesPerTrial*count)) / stages
	for stage := 0; stage < stages && err == nil; stage++ {
		slices.SortStableFunc(trials, byCost)
		trials = trials[:min(len(trials), max(2, len(trials)/4))]
		width := int(min(allocation/float64(2*len(trials)), p.Effort*float64(len(s.coupled)*len(s.coupled))/4, maxWidth))
		if width < 2 {
			break
		}
		err = parallel.For(ctx, len(trials), func(i int) error { return trials[i].refineRouting(ctx, width) })
	}
	if err != nil {
		return nil, err
	}
	return slices.MinFunc(trials, byCost).buildBestPlan(), nil
}

// runGreedyTrials runs count greedy trials, including first.
func (s *search) runGreedyTrials(ctx context.Context, first *trial, count int) ([]*trial, error) {
	trials := append(make([]*trial, 0, count+1), first)[:max(count, 1)]
	if s.fixed == nil && !s.isLongChain() && count > 0 {
		qubits := FindLongPath(s.Coupling, len(s.coupled))
		if qubits == nil {
			qubits = findBranchedPath(s.Coupling, len(s.coupled), false)
		}
		if qubits != nil {
			s.pathSubgraph = newSubgraph(s.Coupling, qubits)
		}
	}
	return trials, parallel.For(ctx, count, func(i int) (err error) {
		if i > 0 {
			if trials[i], err = s.newTrial(ctx, i); err != nil {
				return err
			}
		}
		if trials[i].pinned {
			return nil
		}
		return trials[i].refineRouting(ctx, 1)
	})
}

// newTrial routes once, greedily, with settings chosen by number.
func (s *search) newTrial(ctx context.Context, number int) (*trial, error) {
	const pathEvery, orderEvery, chainEvery = 8, 4, 3
	rng := stats.NewRand(s.Seed, uint64(number))
	t := &trial{order: s.orders[number/orderEvery%2], best: routing{cost: math.Inf(1)}}
	t.router = router{wires: s.Wires, zeroStart: s.ZeroStart, pinned: s.fixed != nil, subgraph: s.fixed}
	t.window, t.salt = min(12+3*len(s.coupled)/2, len(s.Nodes), maxWindow), rng.Uint32()
	// The more nodes are ready at once, the less weight their successors get.
	t.decay = float32(max(0.7-0.09*math.Log2(s.breadth), 0.15))
	t.commuting = t.decay
	if number > 0 {
		t.decay = min(t.decay*(0.6+0.8*rng.Float32()), 0.85)
		t.commuting = min(t.decay+0.3*rng.Float32(), 0.95)
	}
	start := newFilledSlice(s.Wires, None)
	switch {
	case t.pinned:
		for wire := range s.Pinned {
			if !s.Interactions[wire].Unused {
				start[wire] = int32(wire)
			}
		}
	case s.isLongChain() || s.branchedPath != nil && number%chainEvery == 0:
		t.subgraph = s.branchedPath
		for vertex, wire := range s.chain {
			start[wire] = int32(vertex)
		}
	case number%pathEvery == 2 && s.pathSubgraph != nil:
		t.subgraph = s.pathSubgraph
		for vertex, wire := range s.coupled {
			start[wire] = int32(vertex)
		}
	default:
		t.subgraph = s.selector.selectSubgraph(start, (number%2 == 0) == s.selector.isDense(), rng)
	}
	t.views, t.effects = make([]wireView, t.wires), make([]swapEffect, len(t.edges))
	return t, t.routeForward(ctx, start, 1)
}

func (t *trial) routeForward(ctx context.Context, start []int32, width int) error {
	t.nodes = t.order.forward
	found, err := t.runBeamSearch(ctx, start, width)
	if found.cost <= t.best.cost {
		t.best = found
	}
	t.reward = float32(1 + t.best.cost/float64(len(t.nodes)))
	return err
}

// refineRouting routes backward from the best final layout, and then forward from the result.
func (t *trial) refineRouting(ctx context.Context, width int) error {
	if t.pinned {
		return t.routeForward(ctx, t.best.start, 2*width)
	}
	t.nodes = t.order.backward
	back, err := t.runBeamSearch(ctx, t.best.end, width)
	if err != nil {
		return err
	}
	return t.routeForward(ctx, back.end, width)
}

func (t *trial) buildBestPlan() *Plan {
	plan := t.buildPlan(t.best)
	for i, step := range plan.Steps {
		if step.Node != None {
			plan.Steps[i].Node = t.order.index[step.Node]
		}
	}
	return plan
}

func newSearch(p *Problem) (*search, error) {
	s := &search{Problem: new(*p)}
	listed := make([]bool, p.Wires)
	for _, node := range p.Nodes {
		for _, wire := range [...]int32{node.A, node.B} {
			if wire != None && !listed[wire] {
				listed[wire], s.coupled = true, append(s.coupled, wire)
			}
		}
	}
	if len(s.coupled) > MaxRouted {
		return nil, errTooWide
	}
	depth := computeDepths(p)
	s.breadth = float64(len(p.Nodes)) / float64(slices.Max(depth))
	s.orders = [2]*ordering{newOrdering(p.Nodes, depth), newOrdering(p.Nodes, nil)}
	regions := p.Coupling.Components()
	if p.Pinned == nil && len(regions) > 0 && len(regions[0]) >= len(s.coupled) {
		if chain, isClosed := orderChains(p.Interactions); chain != nil {
			if qubits := findBranchedPath(p.Coupling, len(chain), isClosed); qubits != nil {
				s.chain, s.branchedPath = chain, newSubgraph(p.Coupling, qubits)
			}
		}
		if !s.isLongChain() {
			s.selector = newSubgraphSelector(p, s.coupled, regions[0])
		}
		return s, nil
	}
	if p.Pinned == nil {
		var err error
		if s.Pinned, err = packComponents(p.Interactions, p.Coupling, regions); err != nil {
			return nil, err
		}
	}
	return s, s.pinWires()
}

// pinWires selects the subgraph around the pinned wires.
func (s *search) pinWires() error {
	if len(s.Pinned) > MaxRouted {
		return errTooWide
	}
	s.fixed = newSubgraph(s.Coupling, s.Coupling.extendBreadthFirst(slices.Clone(s.Pinned), make([]bool, len(s.Coupling)), MaxRouted))
	for _, node := range s.Nodes {
		if node.A != None && s.fixed.distance[node.A][node.B] == unreachable {
			return fmt.Errorf("qubits %d and %d must interact, but no short enough path of operational gates joins them", s.Pinned[node.A], s.Pinned[node.B])
		}
	}
	return nil
}

// packComponents distributes the components of interactions among the components of coupling, for a
// circuit that does not fit in the largest.
func packComponents(interactions, coupling Graph, regions [][]int32) ([]int32, error) {
	if len(regions) == 0 {
		return nil, errors.New("the circuit has two-qubit gates, but the device has no operational two-qubit gate")
	}
	e := &embedder{interactions: interactions, coupling: coupling, best: newFilledSlice(len(interactions), None), taken: make([]bool, len(coupling))}
	largest := len(regions[0])
	for _, group := range interactions.Components() {
		i := slices.IndexFunc(regions, func(region []int32) bool { return len(region) >= len(group) })
		if i < 0 {
			return nil, fmt.Errorf("no connected set of operational qubits is left for %d interacting qubits: the largest has %d", len(group), largest)
		}
		for j, wire := range group {
			e.best[wire] = regions[i][j]
		}
		regions[i] = regions[i][len(group):]
	}
	e.placeIsolated()
	return e.best, nil
}
