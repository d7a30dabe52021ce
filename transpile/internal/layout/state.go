package layout

// SwapCost is the number of two-qubit gates in a swap.
const SwapCost = 3

// moveCost is that of a swap with a qubit known to hold |0⟩.
const moveCost = 2

// Node is an operation that routing must order.
type Node struct {
	// A and B are wires that must be coupled when it runs, or both None.
	A, B int32
	// Nodes that have the same group on a wire commute there. Groups are positive,
	// and those on one wire do not interleave.
	GroupA, GroupB int32
	// Cost is the node's number of two-qubit gates, and Merge is the number that a swap of A and B adds
	// directly after it.
	Cost, Merge int32
	// Fence lists further wires on which the node is ordered.
	Fence []int32
}

// Flags of a vertex.
const (
	touched = 1 << iota // something has run there
	loaded              // it may hold something other than |0⟩
)

// state is a partial routing. Its slices share one array, so that one copy clones it.
type state struct {
	cells    []int32
	vertexOf []int32 // by wire; None off the subgraph
	wireAt   []int32 // by vertex
	flags    []int32 // by vertex
	group    []int32 // by vertex: the group of the last node that ran there
	clock    []int32 // by vertex: the two-qubit depth reached there
	last     []int32 // by edge: the last node that ran there, since any swap at its ends
	pending  []int32 // the first nodes that have not run
	progress
}

type progress struct {
	next             int32   // the first node beyond pending
	cost             float64 // the added gates plus the edge penalties
	depth            int32
	trail            int32   // the last swap, in router.trail
	hash             uint64  // of the layout
	minLookaheadCost float32 // the lowest look-ahead cost since a node last ran
	stalled          int32   // swaps in a row that have not lowered it
}

func (r *router) newState() *state {
	if n := len(r.pool); n > 0 {
		s := r.pool[n-1]
		r.pool = r.pool[:n-1]
		return s
	}
	vertices := len(r.qubits)
	s := &state{cells: make([]int32, r.wires+4*vertices+len(r.edges)+r.window)}
	rest := s.cells
	take := func(n int) (part []int32) {
		part, rest = rest[:n:n], rest[n:]
		return part
	}
	s.vertexOf, s.wireAt, s.flags, s.group = take(r.wires), take(vertices), take(vertices), take(vertices)
	s.clock, s.last, s.pending = take(vertices), take(len(r.edges)), take(r.window)
	return s
}

func (r *router) newInitialState(start []int32) *state {
	s := r.newState()
	for i := range s.cells {
		s.cells[i] = None
	}
	copy(s.vertexOf, start)
	clear(s.flags)
	clear(s.clock)
	for wire, vertex := range start {
		if vertex != None {
			s.wireAt[vertex] = int32(wire)
		}
	}
	for vertex, wire := range s.wireAt {
		if r.pinned {
			s.flags[vertex] = touched
		}
		if !r.zeroStart || r.pinned && wire != None {
			s.flags[vertex] |= loaded
		}
	}
	s.pending, s.progress = s.pending[:0], progress{trail: None, minLookaheadCost: infiniteCost}
	return s
}

func (r *router) cloneState(s *state) *state {
	c := r.newState()
	copy(c.cells, s.cells)
	c.pending, c.progress = c.pending[:len(s.pending)], s.progress
	return c
}

// chargeGates adds the depth and the penalty of gates on edge.
func (r *router) chargeGates(s *state, edge, gates int32) {
	a, b := r.edges[edge][0], r.edges[edge][1]
	end := max(s.clock[a], s.clock[b]) + gates
	s.clock[a], s.clock[b], s.depth = end, end, max(s.depth, end)
	s.cost += float64(float32(gates) * r.edgePenalty[edge])
}

func (r *router) runNode(s *state, index int32) {
	node := &r.nodes[index]
	if node.A != None {
		a, b := s.vertexOf[node.A], s.vertexOf[node.B]
		s.flags[a], s.flags[b] = touched|loaded, touched|loaded
		s.group[a], s.group[b] = node.GroupA, node.GroupB
		for _, e := range r.exits[a] {
			if e.to == b {
				s.last[e.edge] = index
				r.chargeGates(s, e.edge, node.Cost)
			}
		}
	}
	for _, wire := range node.Fence {
		if vertex := s.vertexOf[wire]; vertex != None {
			s.flags[vertex], s.group[vertex] = touched|loaded, None
		}
	}
	s.minLookaheadCost, s.stalled = infiniteCost, 0
	if r.plan != nil {
		r.plan.Steps = append(r.plan.Steps, Step{Kind: Run, Node: index})
	}
}

// computeSwapCost returns the cheapest way to exchange the ends of edge.
func (r *router) computeSwapCost(s *state, edge int32) (kind StepKind, merged, gates int32) {
	a, b := r.edges[edge][0], r.edges[edge][1]
	switch either, both := s.flags[a]|s.flags[b], s.flags[a]&s.flags[b]; {
	case either&touched == 0:
		return restart, None, 0
	case either&loaded == 0:
		return Rename, None, 0
	case both&loaded == 0:
		return Move, None, moveCost
	}
	if index := s.last[edge]; index != None {
		node := &r.nodes[index]
		if node.Merge < SwapCost && s.group[s.vertexOf[node.A]] == node.GroupA && s.group[s.vertexOf[node.B]] == node.GroupB {
			return Swap, index, node.Merge
		}
	}
	return Swap, None, SwapCost
}

// hashAfter returns the hash that the layout would have after a swap.
func (r *router) hashAfter(s *state, edge int32) uint64 {
	mix := func(x int32) uint64 {
		h := uint64(x+2) * 0x9e3779b97f4a7c15
		return (h ^ h>>29) * 0xbf58476d1ce4e5b9
	}
	a, b := r.edges[edge][0], r.edges[edge][1]
	return s.hash + (mix(s.wireAt[a])-mix(s.wireAt[b]))*(mix(^b)-mix(^a))
}

func (r *router) applySwap(s *state, edge, gates int32) {
	s.hash = r.hashAfter(s, edge)
	s.cost += float64(gates)
	r.chargeGates(s, edge, gates)
	a, b := r.edges[edge][0], r.edges[edge][1]
	s.wireAt[a], s.wireAt[b] = s.wireAt[b], s.wireAt[a]
	either := (s.flags[a] | s.flags[b]) & touched
	s.flags[a], s.flags[b] = s.flags[b]|either, s.flags[a]|either
	for _, vertex := range r.edges[edge] {
		if wire := s.wireAt[vertex]; wire != None {
			s.vertexOf[wire] = vertex
		}
		for _, e := range r.exits[vertex] {
			s.last[e.edge] = None
		}
	}
}
