package layout

import (
	"slices"

	"github.com/qneuron/qneuron/internal/stats"
)

// FindLongPath returns a simple path of size qubits, or nil if it finds none.
func FindLongPath(coupling Graph, size int) []int32 {
	const stepsPerQubit, maxSteps = 8000, 1 << 20
	if smaller, isBipartite := coupling.countSmallerSides(); isBipartite && size/2 > smaller {
		return nil
	}
	if path := searchPath(coupling, size, min(stepsPerQubit*size, maxSteps), false); len(path) == size {
		return path
	}
	return nil
}

// searchPath returns the longest simple path of at most size qubits that it finds in stepCount steps.
// If isClosed is true, the ends of the path must be adjacent. It returns nil if no component has size qubits.
//
// Backtracking rarely finds a path through most of a device, because it cannot undo early choices.
// This search uses Pósa rotations: when an end is adjacent to the path, the segment after that
// vertex is reversed, so every part of the path is eventually rearranged.
func searchPath(coupling Graph, size, stepCount int, isClosed bool) (longest []int32) {
	const retreatOneIn, reverseOneIn = 3, 8
	regions := coupling.Components()
	if len(regions) == 0 || len(regions[0]) < size {
		return nil
	}
	rng := stats.NewRand(0, 0)
	path, on := []int32{regions[0][0]}, make([]bool, len(coupling))
	on[path[0]] = true
	offer := func(found []int32) {
		if len(found) > len(longest) && len(found) <= size {
			longest = append(longest[:0], found...)
		}
	}
	for range stepCount {
		if !isClosed {
			offer(path)
		}
		if len(longest) == size {
			break
		}
		last := len(path) - 1
		arcs := coupling[path[last]].Arcs
		switch next := arcs[rng.IntN(len(arcs))].To; {
		case !on[next]:
			path, on[next] = append(path, next), true
		case next != path[last-1]:
			cycle := path[slices.Index(path, next):]
			offer(cycle)
			slices.Reverse(cycle[1:])
		case rng.IntN(retreatOneIn) == 0:
			path, on[path[last]] = path[:last], false
		case rng.IntN(reverseOneIn) == 0:
			slices.Reverse(path)
		}
	}
	return longest
}

// findBranchedPath returns size connected qubits along a long path or, if isClosed is true, a cycle.
// Each of its qubits is followed by the branches attached to it. It returns nil
// if over a third of the qubits would be on branches.
func findBranchedPath(coupling Graph, size int, isClosed bool) (qubits []int32) {
	const stepsPerQubit = 1000
	path := searchPath(coupling, size, stepsPerQubit*size, isClosed)
	if 3*len(path) < 2*size {
		return nil
	}
	isBranch := make([]bool, len(coupling))
	for _, q := range coupling.extendBreadthFirst(slices.Clone(path), make([]bool, len(coupling)), size)[len(path):] {
		isBranch[q] = true
	}
	var visit func(q int32)
	visit = func(q int32) {
		qubits, isBranch[q] = append(qubits, q), false
		for _, arc := range coupling[q].Arcs {
			if isBranch[arc.To] {
				visit(arc.To)
			}
		}
	}
	for _, q := range path {
		visit(q)
	}
	return qubits
}

// orderChains returns the interacting wires in order along each chain, or around their only ring. It
// returns nil if they form any other graph.
func orderChains(interactions Graph) (order []int32, isClosed bool) {
	components, seen := interactions.Components(), make([]bool, len(interactions))
	for _, component := range components {
		end := slices.IndexFunc(component, func(w int32) bool { return len(interactions[w].Arcs) == 1 })
		if isClosed = end < 0; isClosed && len(components) > 1 || slices.ContainsFunc(component, func(w int32) bool { return len(interactions[w].Arcs) > 2 }) {
			return nil, false
		}
		start := []int32{component[max(end, 0)]}
		if isClosed { // the traversal may leave in one direction only
			order = append(order, interactions[start[0]].Arcs[0].To)
			seen[order[0]] = true
		}
		order = append(order, interactions.extendBreadthFirst(start, seen, len(component))...)
	}
	return order, isClosed
}

// embedAlongPath embeds interacting wires that form chains. It returns nil if they do not, or if no
// long enough path is found.
func embedAlongPath(interactions, coupling Graph) []int32 {
	order, isClosed := orderChains(interactions)
	if order == nil || isClosed {
		return nil
	}
	path := FindLongPath(coupling, len(order))
	if path == nil {
		return nil
	}
	qubits := newFilledSlice(len(interactions), None)
	for i, wire := range order {
		qubits[wire] = path[i]
	}
	return qubits
}
