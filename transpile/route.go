package transpile

import (
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/layout"
)

// routingInput is a program as the router sees it. One-qubit gates are not nodes: they are queued
// until a node uses their wire.
type routingInput struct {
	gates      []gate
	nodes      []layout.Node
	first      []int32 // by node: its gate, or the first of its condition
	queued     []int32 // by wire: its first waiting gate, or none
	nextQueued []int32 // by gate: the next one waiting on the same wire
}

// insertSwaps routes the program, and returns the physical qubit of each wire of the result.
func (p *program) insertSwaps() (qubits []wire) {
	interactions := p.buildInteractionGraph()
	splitConditions(p)
	s := p.buildRoutingInput()
	plan, err := layout.Route(p.ctx, &layout.Problem{
		Coupling: p.coupling, Interactions: interactions, Nodes: s.nodes, Wires: p.wireCount + 1,
		Pinned: p.getFixedLayout(), ZeroStart: p.routesWithZeros(), Seed: p.Seed, Effort: p.Effort.Scale(),
	})
	if err != nil {
		p.err = fmt.Errorf("%s: %w", p.device.Name(), err)
		return nil
	}
	if !p.checkGateLimit(len(p.gates) + len(plan.Steps) - len(s.nodes)) {
		return nil
	}
	w := newRouteEmitter(p, s, plan, interactions)
	mapWires(p.start, w.vertexOf)
	w.applyRouting(plan.Steps)
	mapWires(p.end, w.vertexOf)
	p.wireCount = len(w.wireAt)
	return append(slices.Clone(plan.Qubits), newFilledSlice(p.wireCount-len(plan.Qubits), wire(none))...)
}

func (p *program) buildRoutingInput() *routingInput {
	s := &routingInput{gates: p.gates, queued: newFilledSlice(p.wireCount, int32(none)), nextQueued: make([]int32, len(p.gates))}
	isQueued := s.queueGates(p)
	classical := wire(p.wireCount) // keeps measurements and conditions in order
	group, groups := make([]int32, p.wireCount), int32(0)
	groupOn := func(w wire, commutes bool) int32 {
		if group[w] == 0 || !commutes {
			groups++
			group[w] = groups
		}
		return group[w]
	}
	for i := 0; i < len(p.gates); i++ {
		g := &p.gates[i]
		wires := p.getWires(g)
		if !isQueued[i] {
			node := layout.Node{A: none, B: none, Merge: layout.SwapCost}
			s.first = append(s.first, int32(i))
			body := p.gates[i : i+countBranchGates(p.gates[i:])]
			i += len(body) - 1
			if k := slices.IndexFunc(body, func(g gate) bool { return g.isEntangler() }); k >= 0 {
				node.A, node.B = body[k].pair[0], body[k].pair[1]
				node.GroupA, node.GroupB = groupOn(node.A, g.isPhaseEntangler()), groupOn(node.B, g.isPhaseEntangler())
			}
			if g.isEntangler() {
				node.Cost = int32(p.countNativeGates(g))
				node.Merge = max(int32(g.getCoordinates().MirrorCost())-node.Cost, 0)
			} else {
				node.Fence = slices.DeleteFunc(slices.Clone(wires), func(w wire) bool { return w == node.A || w == node.B })
			}
			if g.opcode == opMeasure || g.opcode == opIf {
				node.Fence = append(node.Fence, classical)
			}
			s.nodes = append(s.nodes, node)
		}
		if !g.isPhaseEntangler() && g.opcode != opSymbolicRZ {
			for _, w := range wires {
				group[w] = 0
			}
		}
	}
	return s
}

// queueGates fills the queues, and returns which gates are queued. A measurement is queued only if
// it is the last use of its wire and of its bit, so that final measurements follow every swap.
func (s *routingInput) queueGates(p *program) []bool {
	isQueued := make([]bool, len(p.gates))
	wireUsed, bitUsed := make([]bool, p.wireCount), make([]bool, p.source.Clbits())
	var depth nesting
	for i := range slices.Backward(p.gates) {
		g := &p.gates[i]
		depth.trackGate(g)
		w := g.pair[0]
		switch g.opcode {
		case opIf:
			cond := p.conditions[g.ref]
			copy(bitUsed[cond.First:], newFilledSlice(cond.Width, true))
		case opMeasure:
			isQueued[i], bitUsed[g.ref] = !wireUsed[w] && !bitUsed[g.ref], true
		default:
			isQueued[i] = g.width == 1 && !depth.isConditional()
		}
		if isQueued[i] {
			s.nextQueued[i], s.queued[w] = s.queued[w], int32(i)
		}
		for _, w := range p.getWires(g) {
			wireUsed[w] = true
		}
	}
	return isQueued
}

// finishRouted routes and completes p, with swaps or as a parity network, whichever takes fewer gates.
func (p *program) finishRouted() {
	// A dense circuit of minWires or more takes over minSwapRatio times its unrouted gates with swaps.
	const minWires, maxSwapRatio = 16, 4
	minSwapRatio := 1.4
	if p.computeMaxDegree() <= 3 {
		minSwapRatio = 1.7
	}
	unroutedCount := p.countTwoQubitGates()
	groupSymbolicZZ(p)
	network, qubits := p.buildParityNetwork(maxSwapRatio * unroutedCount)
	if network != nil {
		network.optimizeRouted()
	}
	if network == nil || p.wireCount < minWires || float64(network.countTwoQubitGates()) > minSwapRatio*float64(unroutedCount) {
		swapQubits := p.insertSwaps()
		if p.optimizeRouted(); network == nil || p.err == nil && p.countTwoQubitGates() < network.countTwoQubitGates() {
			network, qubits = p, swapQubits
		}
	}
	if *p = *network; p.err == nil {
		p.placeRouted(qubits)
	}
}

func (p *program) optimizeRouted() {
	expandSymbolicZZ(p)
	p.optimize()
	p.runPasses(postRouting)
}
