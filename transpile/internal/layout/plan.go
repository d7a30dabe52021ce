package layout

// StepKind says what a step of a plan does.
type StepKind uint8

// The kinds of step. All but Run exchange the wires on two vertices.
const (
	Run     StepKind = iota // runs a node
	Swap                    // needs a swap gate
	Move                    // vertex B holds |0⟩, so two CX gates suffice
	Rename                  // both vertices hold |0⟩, so no gate is needed
	restart                 // nothing has run on either vertex, so the wires can start exchanged
)

// Step is one step of a plan.
type Step struct {
	Kind StepKind
	// Node is the node to run. For a Swap it is None, or a node that has run on the same vertices and
	// can be deferred to merge with the swap.
	Node int32
	A, B int32 // vertices
}

// Plan is a routed circuit on the vertices of a subgraph.
type Plan struct {
	Qubits []int32 // the physical qubit of each vertex
	Start  []int32 // the vertex of each wire; None for one that needs no coupling
	Steps  []Step
}

// buildPlan turns a routing into a plan.
func (r *router) buildPlan(found routing) *Plan {
	plan := &Plan{Qubits: r.qubits, Start: newFilledSlice(r.wires, None), Steps: make([]Step, 0, len(r.nodes)+len(found.swaps))}
	r.plan = plan
	s := r.newInitialState(found.start)
	starter := append([]int32(nil), s.wireAt...)
	r.runReadyNodes(s)
	for _, edge := range found.swaps {
		kind, merged, gates := r.computeSwapCost(s, edge)
		a, b := r.edges[edge][0], r.edges[edge][1]
		if s.flags[a]&loaded == 0 {
			a, b = b, a
		}
		if kind == restart {
			starter[a], starter[b] = starter[b], starter[a]
		} else {
			plan.Steps = append(plan.Steps, Step{kind, merged, a, b})
		}
		r.applySwap(s, edge, gates)
		r.runReadyNodes(s)
	}
	for vertex, wire := range starter {
		if wire != None {
			plan.Start[wire] = int32(vertex)
		}
	}
	return plan
}
