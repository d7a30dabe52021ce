package layout

import (
	"context"
	"math"
	"slices"
)

// The weights of the router's heuristic, in units of two-qubit gates.
const (
	distanceWeight     = SwapCost // per unit of distance between the wires of a ready node
	criticalPathWeight = 0.2      // per unit of depth, on a path within criticalPathSlack of the longest
	criticalPathSlack  = 6
	// depthWeight is the cost per unit of final depth. Up to this value it adds no gates on average.
	depthWeight = 0.3
	// minNodeWeight is the weight below which a node is excluded from the look-ahead.
	minNodeWeight = 0.03
	// maxStalledSwaps is the number of consecutive swaps that may fail to lower the look-ahead cost.
	maxStalledSwaps = 3

	infiniteCost = math.MaxFloat32
)

// heuristicParams holds the settings that vary between trials.
type heuristicParams struct {
	decay     float32 // of a node's weight, for each node that it waits for
	commuting float32 // the same, for a preceding node that commutes
	reward    float32 // the assumed cost in gates of a node that has not run
	window    int     // the number of pending nodes in the look-ahead
	salt      uint32  // breaks ties
}

// router is a beam search over sequences of swaps. Each round extends every state by every promising
// swap, and keeps the states with the lowest gate count plus look-ahead cost: the weighted distances
// of the pending nodes. With a width of 1 it is a greedy look-ahead router like SABRE.
type router struct {
	*subgraph
	heuristicParams
	nodes     []Node
	wires     int
	zeroStart bool
	pinned    bool

	views      []wireView
	effects    []swapEffect
	candidates []candidate // sorted, best first
	trail      []trailEntry
	pool       []*state
	plan       *Plan // the output of buildPlan; nil during the search
	work       int
}

// wireView summarizes the pending nodes on one wire during a scan.
type wireView struct {
	first, latest int32 // groups; 0 before any node
	weight        float32
}

// swapEffect is the effect of a swap on one edge.
type swapEffect struct {
	lookaheadCost float32
	shortensReady int32 // negative if it brings the wires of a ready node closer
}

// candidate is a state extended by one swap that has not been applied yet.
type candidate struct {
	score               float64
	parent, edge, gates int32
}

type trailEntry struct{ previous, edge int32 }

// routing is a finished routing.
type routing struct {
	cost       float64
	start, end []int32 // by wire
	swaps      []int32 // edges
}

// runBeamSearch returns the cheapest routing from start that a beam of that width finds.
func (r *router) runBeamSearch(ctx context.Context, start []int32, width int) (routing, error) {
	best, bestTrail := routing{cost: math.Inf(1), start: start}, int32(None)
	r.trail, r.candidates = r.trail[:0], make([]candidate, 0, 2*width-1) // with room for duplicates
	beam, parents := []*state{r.newInitialState(start)}, []*state(nil)
	var chosen []uint64
	for round := 1; len(beam) > 0; round++ {
		if round%256 == 0 && ctx.Err() != nil {
			return best, ctx.Err()
		}
		r.candidates = r.candidates[:0]
		for i, s := range beam {
			if lookaheadCost := r.runReadyNodes(s); len(s.pending) > 0 {
				r.proposeSwaps(s, int32(i), lookaheadCost)
			} else if cost := s.cost + depthWeight*float64(s.depth); cost < best.cost {
				best.cost, best.end, bestTrail = cost, append(best.end[:0], s.vertexOf...), s.trail
			}
		}
		beam, parents, chosen = parents[:0], beam, chosen[:0]
		for _, c := range r.candidates {
			parent := parents[c.parent]
			key := r.hashAfter(parent, c.edge) + uint64(parent.next) - uint64(len(parent.pending))
			if len(beam) < width && parent.cost+float64(c.gates) < best.cost && !slices.Contains(chosen, key) {
				child := r.cloneState(parent)
				r.applySwap(child, c.edge, c.gates)
				child.trail, r.trail = int32(len(r.trail)), append(r.trail, trailEntry{parent.trail, c.edge})
				beam, chosen = append(beam, child), append(chosen, key)
			}
		}
		r.pool = append(r.pool, parents...)
	}
	for at := bestTrail; at != None; at = r.trail[at].previous {
		best.swaps = append(best.swaps, r.trail[at].edge)
	}
	slices.Reverse(best.swaps)
	return best, nil
}

// runReadyNodes runs every pending node that can run. It returns the look-ahead cost of the rest,
// and stores the effect of each swap in r.effects.
func (r *router) runReadyNodes(s *state) (lookaheadCost float32) {
	views, nodes, vertexOf := r.views, r.nodes, s.vertexOf
	clear(views)
	clear(r.effects)
	pending, kept := s.pending[:r.window], 0
	for read := 0; kept < len(pending); read++ {
		index := s.next
		if read < len(s.pending) {
			index = pending[read]
		} else if int(index) == len(nodes) {
			break
		} else {
			s.next++
		}
		node := &nodes[index]
		ready, weight := true, float32(1)
		for _, wire := range node.Fence {
			if v := &views[wire]; v.first != 0 {
				ready, weight = false, min(weight, v.weight)
			}
		}
		if node.A != None {
			ready, weight = r.applyDependency(&views[node.A], node.GroupA, ready, weight)
			ready, weight = r.applyDependency(&views[node.B], node.GroupB, ready, weight)
		}
		if ready && (node.A == None || r.distance[vertexOf[node.A]][vertexOf[node.B]] == 1) {
			r.runNode(s, index)
			continue
		}
		pending[kept] = index
		kept++
		for _, wire := range node.Fence {
			views[wire].markPending(None, weight)
		}
		if node.A != None {
			views[node.A].markPending(node.GroupA, weight)
			views[node.B].markPending(node.GroupB, weight)
			if weight > minNodeWeight {
				lookaheadCost += r.scoreNode(vertexOf[node.A], vertexOf[node.B], weight, ready)
			}
		}
	}
	s.pending = pending[:kept]
	r.work += kept + len(r.effects)/4 + 4
	return lookaheadCost
}

// applyDependency updates the readiness and weight of a node for the pending nodes on one of its wires.
func (r *router) applyDependency(v *wireView, group int32, ready bool, weight float32) (bool, float32) {
	if v.first == 0 {
		return ready, weight
	}
	decay := r.decay
	if v.latest == group {
		decay = r.commuting
	}
	if lower := v.weight * decay; lower < weight {
		weight = lower
	}
	return ready && v.first == group, weight
}

// markPending records that a node stays pending on the wire.
func (v *wireView) markPending(group int32, weight float32) {
	if v.first == 0 {
		v.first = group
	}
	v.latest, v.weight = group, weight
}

// scoreNode returns the look-ahead cost of a node on vertices a and b, and adds to the effects of
// the swaps that move either.
func (r *router) scoreNode(a, b int32, weight float32, ready bool) float32 {
	effects, fromA, fromB := r.effects, r.distance[a], r.distance[b]
	now, mask := int32(fromA[b]), int32(0)
	if ready {
		mask = math.MinInt32
	}
	// A swap of a and b themselves leaves them one step apart, not none.
	for _, e := range r.exits[a] {
		change, effect := max(int32(fromB[e.to]), 1)-now, &effects[e.edge]
		effect.lookaheadCost, effect.shortensReady = effect.lookaheadCost+weight*float32(change), effect.shortensReady|change&mask
	}
	for _, e := range r.exits[b] {
		change, effect := max(int32(fromA[e.to]), 1)-now, &effects[e.edge]
		effect.lookaheadCost, effect.shortensReady = effect.lookaheadCost+weight*float32(change), effect.shortensReady|change&mask
	}
	return weight * float32(now-1)
}

// proposeSwaps offers the promising swaps. A stalled state may only shorten its first pending node,
// which guarantees termination.
func (r *router) proposeSwaps(s *state, parent int32, lookaheadCost float32) {
	undo := int32(None)
	if s.stalled < maxStalledSwaps && lookaheadCost < s.minLookaheadCost {
		s.minLookaheadCost, s.stalled = lookaheadCost, 0
	} else if s.stalled++; s.stalled < maxStalledSwaps {
		undo = r.trail[s.trail].edge
	}
	base := s.cost + float64(distanceWeight*lookaheadCost) + float64(r.reward)*float64(len(s.pending)-int(s.next))
	if s.stalled < maxStalledSwaps && r.offerSwaps(s, parent, base, undo, true) {
		return
	}
	s.stalled = maxStalledSwaps
	for edge := range r.effects {
		r.effects[edge].shortensReady = 0
	}
	first := &r.nodes[s.pending[0]]
	r.scoreNode(s.vertexOf[first.A], s.vertexOf[first.B], 0, true)
	r.offerSwaps(s, parent, base, None, false)
}

// offerSwaps offers each swap other than except that shortens a ready node and, if includeCheap is
// true, each cheap swap that lowers the look-ahead cost. It reports whether it offered any.
func (r *router) offerSwaps(s *state, parent int32, base float64, except int32, includeCheap bool) (offered bool) {
	for i, effect := range r.effects {
		edge := int32(i)
		if effect.shortensReady == 0 && (effect.lookaheadCost >= 0 || !includeCheap) || edge == except {
			continue
		}
		if _, _, gates := r.computeSwapCost(s, edge); effect.shortensReady != 0 || gates < SwapCost {
			end := max(s.clock[r.edges[edge][0]], s.clock[r.edges[edge][1]]) + gates
			r.salt = r.salt*1664525 + 1013904223
			added := float32(gates)*(1+r.edgePenalty[edge]) + distanceWeight*effect.lookaheadCost + float32(r.salt>>24)/4096
			r.offerCandidate(candidate{base + float64(added) + criticalPathWeight*float64(max(end, s.depth-criticalPathSlack)), parent, edge, gates})
			offered = true
		}
	}
	return offered
}

// offerCandidate inserts c among the best candidates.
func (r *router) offerCandidate(c candidate) {
	i := len(r.candidates)
	if i < cap(r.candidates) {
		r.candidates = append(r.candidates, c)
	} else if i--; c.score >= r.candidates[i].score {
		return
	}
	for ; i > 0 && r.candidates[i-1].score > c.score; i-- {
		r.candidates[i] = r.candidates[i-1]
	}
	r.candidates[i] = c
}
