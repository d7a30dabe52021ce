package transpile

import (
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/layout"
)

// routeEmitter emits the gates and swaps of a routing plan.
type routeEmitter struct {
	*program
	*routingInput
	vertexOf, wireAt []wire
	written          []int32 // by node: the index of its entangler in the output
}

func newRouteEmitter(p *program, s *routingInput, plan *layout.Plan, interactions layout.Graph) *routeEmitter {
	w := &routeEmitter{p, s, slices.Clone(plan.Start[:p.wireCount]), newFilledSlice(len(plan.Qubits), wire(none)), make([]int32, len(s.nodes))}
	for logical, vertex := range w.vertexOf {
		if vertex != none {
			w.wireAt[vertex] = wire(logical)
		}
	}
	// An unused wire takes an empty vertex if there is one, so that a circuit as wide as the device
	// still has a qubit for each wire. Other isolated wires get new vertices.
	empty := 0
	for logical, vertex := range w.vertexOf {
		if vertex != none {
			continue
		}
		for empty < len(w.wireAt) && w.wireAt[empty] != none {
			empty++
		}
		if vertex = wire(empty); !interactions[logical].Unused || empty == len(w.wireAt) {
			vertex, w.wireAt = wire(len(w.wireAt)), append(w.wireAt, none)
		}
		w.vertexOf[logical], w.wireAt[vertex] = vertex, wire(logical)
	}
	return w
}

func (w *routeEmitter) applyRouting(steps []layout.Step) {
	w.beginRewrite()
	for _, step := range steps {
		if step.Kind == layout.Run {
			w.emitNode(step.Node)
		} else {
			w.emitExchange(step)
		}
	}
	var final []int32
	for logical := range w.queued {
		for i := w.queued[logical]; i != none; i = w.nextQueued[i] {
			final = append(final, i)
		}
	}
	slices.Sort(final)
	for _, i := range final {
		w.emitMapped(i)
	}
	w.removeDeleted()
}

func (w *routeEmitter) emitMapped(i int32) {
	g := &w.routingInput.gates[i]
	mapWires(w.getWires(g), w.vertexOf)
	w.appendGate(g)
}

func (w *routeEmitter) emitNode(node int32) {
	first := w.first[node]
	for _, logical := range w.getWires(&w.routingInput.gates[first]) {
		for i := w.queued[logical]; i != none && i < first; i = w.queued[logical] {
			w.emitMapped(i)
			w.queued[logical] = w.nextQueued[i]
		}
	}
	w.written[node] = int32(len(w.program.gates))
	for i := range countBranchGates(w.routingInput.gates[first:]) {
		w.emitMapped(first + int32(i))
	}
}

func (w *routeEmitter) emitExchange(step layout.Step) {
	switch {
	case w.err != nil || step.Kind == layout.Rename:
	case step.Kind == layout.Move:
		w.emitCX(step.A, step.B)
		w.emitCX(step.B, step.A)
	default:
		if step.Node != none {
			merged := &w.program.gates[w.written[step.Node]]
			moved := *merged
			merged.opcode = opDeleted
			w.appendGate(&moved)
		}
		w.emitSwap(step.A, step.B)
	}
	w.wireAt[step.A], w.wireAt[step.B] = w.wireAt[step.B], w.wireAt[step.A]
	for _, vertex := range [...]wire{step.A, step.B} {
		if logical := w.wireAt[vertex]; logical != none {
			w.vertexOf[logical] = vertex
		}
	}
}
