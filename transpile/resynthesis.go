package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/layout"
	"github.com/qneuron/qneuron/transpile/internal/network"
)

// maxResynthesisGates is the size of the largest lowered program that is resynthesized at the normal effort.
const maxResynthesisGates = 1 << 18

// preparePauliForm returns the Pauli form of p, or nil if p is not to be resynthesized.
func (p *program) preparePauliForm() *pauliForm {
	if p.err != nil || p.NoOptimize || p.DisableDiagonalSynthesis || float64(len(p.gates)) > maxResynthesisGates*p.Effort.Scale() {
		return nil
	}
	f := extractPauliForm(p)
	// Two-qubit rotations written with few gates, as in QAOA or a Fourier transform, are better routed.
	if f != nil && !slices.ContainsFunc(f.regions, func(r *network.Region) bool { return !r.IsTwoLocal() }) && p.countTwoQubitGates() <= 2*f.countRotations() {
		return nil
	}
	return f
}

// countRotations returns the number of non-Clifford rotations in the regions.
func (f *pauliForm) countRotations() (count int) {
	for _, r := range f.regions {
		count += r.CountRotations()
	}
	return count
}

// mayBeatUnrouted reports whether a network could take fewer gates than p does without swaps: where
// most gates of p are Clifford, or p is finished and so small that the search is quick. f may be nil.
func (f *pauliForm) mayBeatUnrouted(p *program, isFinished bool) bool {
	if f == nil {
		return false
	}
	const maxQuickWires, maxQuickRotations, minGatesPerRotation = 8, 512, 2
	rotationCount := f.countRotations()
	isQuick := len(f.wires) <= maxQuickWires && float64(rotationCount) <= maxQuickRotations*p.Effort.Scale()
	return isFinished && isQuick || p.countTwoQubitGates() > minGatesPerRotation*rotationCount
}

// compete returns plain, or a finished resynthesis if that is better. f may be nil.
func (f *pauliForm) compete(plain *program) *program {
	if f == nil || plain.err != nil {
		return plain
	}
	count := plain.countTwoQubitGates()
	// A gate rarely serves more rotations than this, so generic one-qubit gates are left to the router.
	const maxRotationsPerGate = 1.5
	if count < len(f.wires) || float64(f.countRotations()) > maxRotationsPerGate*float64(count) {
		return plain
	}
	candidate := f.resynthesize(count)
	if candidate != nil && (candidate.err != nil || candidate.countTwoQubitGates() <= count && candidate.computeCost() < plain.computeCost()) {
		return candidate
	}
	return plain
}

// computeCost returns the [network.Cost] of a lowered program.
func (p *program) computeCost() float64 {
	depths := make([]int, p.wireCount)
	for i := range p.gates {
		if g := &p.gates[i]; g.isEntangler() {
			finish := max(depths[g.pair[0]], depths[g.pair[1]]) + p.countNativeGates(g)
			depths[g.pair[0]], depths[g.pair[1]] = finish, finish
		}
	}
	return network.Cost(p.countTwoQubitGates(), slices.Max(depths))
}

// resynthesize returns a finished program whose regions are Pauli networks on the device. It returns
// nil if it finds none with at most gateLimit two-qubit gates.
func (f *pauliForm) resynthesize(gateLimit int) *program {
	p := f.lowered.cloneWithoutGates()
	graphs, qubitSets := f.selectGraphs()
	found, err := network.Synthesize(p.ctx, &network.Problem{
		Regions: f.regions, Graphs: graphs, Pinned: p.Layout != nil, GateLimit: gateLimit, Seed: p.Seed, Effort: p.Effort.Scale(),
	})
	if p.err = err; err != nil {
		return p
	}
	if found == nil {
		return nil
	}
	known, wireAt := newFilledSlice(p.wireCount, wire(none)), make([]wire, len(f.wires))
	for q, vertex := range found.Layouts[0] {
		wireAt[vertex], known[f.wires[q]] = f.wires[q], qubitSets[found.Graph][vertex]
	}
	f.emitNetwork(p, found, wireAt)
	switch p.optimizeRouted(); {
	case p.err != nil:
	case p.Layout != nil:
		p.placeRouted(p.getFixedLayout())
	case p.device.AllToAll():
		p.applyPerfectLayout()
	default:
		p.placeRouted(known)
	}
	return p
}

// selectGraphs returns the subgraphs of the device to try, and the physical qubits of each.
func (f *pauliForm) selectGraphs() (graphs []*network.Graph, qubitSets [][]wire) {
	const graphsPerEffort, maxGraphs = 4, 64
	p := f.lowered
	candidates := [][]wire{slices.Clone(f.wires)}
	if p.Layout != nil {
		mapWires(candidates[0], p.getFixedLayout())
	} else if !p.device.AllToAll() {
		candidates = layout.FindConnectedSets(p.coupling, len(f.wires), min(int(math.Ceil(graphsPerEffort*p.Effort.Scale())), maxGraphs), p.Seed)
	}
	for _, qubits := range candidates {
		var graph *network.Graph
		if i := slices.IndexFunc(qubitSets, func(other []wire) bool { return slices.Equal(other, qubits) }); i >= 0 {
			graph = graphs[i]
		} else {
			graph = network.NewGraph(len(qubits), func(a, b int32) bool { return p.device.AllToAll() || p.coupling.Coupled(qubits[a], qubits[b]) })
		}
		if graph != nil {
			graphs, qubitSets = append(graphs, graph), append(qubitSets, qubits)
		}
	}
	return graphs, qubitSets
}

// emitNetwork emits the regions of found and the gates between them. wireAt gives the wire of each vertex.
func (f *pauliForm) emitNetwork(p *program, found *network.Network, wireAt []wire) {
	where := newIdentityMap(p.wireCount)
	for i, vertexOf := range found.Layouts {
		for q, vertex := range vertexOf {
			where[f.wires[q]] = wireAt[vertex]
		}
		for _, g := range f.between[i] {
			mapWires(p.getWires(&g), where)
			p.appendGate(&g)
		}
		if i == len(found.Gates) {
			break
		}
		if p.keepsPhase {
			p.addGlobalPhase(f.regions[i].ComputePhase(found.Gates[i], found.Layouts[i+1]))
		}
		for _, g := range found.Gates[i] {
			p.emitNetworkGate(g, wireAt[g.Vertices[0]], wireAt[g.Vertices[1]])
		}
	}
	mapWires(p.end, where)
}

func (p *program) emitNetworkGate(g network.Gate, a, b wire) {
	switch {
	case g.Symbol != 0:
		p.emit1Q(a, basisGates[g.Axes[0]])
		p.emitSymbolicMCRZ(p.exprs[g.Symbol-1].Scale(g.Angle), []wire{a})
		p.emit1Q(a, basisGates[g.Axes[0]].Inverse())
	case g.Axes[1] == network.I:
		p.emit1Q(a, axisRotation{g.Axes[0], g.Angle}.getSU2())
	default:
		p.emit1Q(a, basisGates[g.Axes[0]])
		p.emit1Q(b, basisGates[g.Axes[1]])
		p.emitPhase(math.Pi, a, b)
		p.emit1Q(a, basisGates[g.Axes[0]].Inverse())
		p.emit1Q(b, basisGates[g.Axes[1]].Inverse())
	}
}
