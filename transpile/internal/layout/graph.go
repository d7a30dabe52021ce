// Package layout maps the wires of a circuit to physical qubits: by subgraph isomorphism where a
// perfect layout exists, and otherwise by routing with swaps. It is independent of what the gates
// do.
package layout

import "slices"

// None stands for a missing wire, vertex or node.
const None = -1

// Arc is one direction of an edge.
type Arc struct {
	To     int32
	Weight float64
}

// Vertex is a physical qubit or a wire of a circuit. In a coupling graph, each weight is the cost of
// one operation, −log(1 − error). In an interaction graph, it is the number of operations.
type Vertex struct {
	Arcs    []Arc // two-qubit gates
	Pulse   float64
	Readout float64
	Idle    float64 // the cost of one idle second, or the wire's idle time in seconds
	Unused  bool    // a faulty qubit, or a wire that nothing acts on
}

// Graph is a device's coupling graph or a circuit's interaction graph. Each edge is listed at both ends.
type Graph []Vertex

func (g Graph) findArc(from, to int32) (Arc, bool) {
	for _, arc := range g[from].Arcs {
		if arc.To == to {
			return arc, true
		}
	}
	return Arc{}, false
}

// Coupled reports whether an edge joins a and b.
func (g Graph) Coupled(a, b int32) bool {
	_, ok := g.findArc(a, b)
	return ok
}

// Used returns the number of vertices that are not Unused.
func (g Graph) Used() (n int) {
	for i := range g {
		if !g[i].Unused {
			n++
		}
	}
	return n
}

// Components returns the connected sets of two or more vertices, largest first,
// each in breadth-first order.
func (g Graph) Components() [][]int32 {
	var components [][]int32
	seen := make([]bool, len(g))
	for v := range g {
		if !seen[v] && len(g[v].Arcs) > 0 {
			components = append(components, g.extendBreadthFirst([]int32{int32(v)}, seen, len(g)))
		}
	}
	slices.SortStableFunc(components, func(a, b []int32) int { return len(b) - len(a) })
	return components
}

// extendBreadthFirst extends queue breadth first to at most limit vertices, and marks them seen.
func (g Graph) extendBreadthFirst(queue []int32, seen []bool, limit int) []int32 {
	for _, v := range queue {
		seen[v] = true
	}
	for i := 0; i < len(queue); i++ {
		for _, arc := range g[queue[i]].Arcs {
			if !seen[arc.To] && len(queue) < limit {
				seen[arc.To], queue = true, append(queue, arc.To)
			}
		}
	}
	return queue
}

// countSmallerSides reports whether g has no cycle of odd length and, if so, returns the sum over its
// components of the size of the smaller side. That sum is never larger for a subgraph.
func (g Graph) countSmallerSides() (total int, isBipartite bool) {
	side := make([]int8, len(g))
	for _, component := range g.Components() {
		side[component[0]] = 1
		excess := 0
		for _, v := range component {
			excess += int(side[v])
			for _, arc := range g[v].Arcs {
				if side[arc.To] == side[v] {
					return 0, false
				}
				side[arc.To] = -side[v]
			}
		}
		total += (len(component) - max(excess, -excess)) / 2
	}
	return total, true
}

func (g Graph) descendingDegrees() []int {
	degrees := make([]int, len(g))
	for v := range g {
		degrees[v] = len(g[v].Arcs)
	}
	slices.Sort(degrees)
	slices.Reverse(degrees)
	return degrees
}

func newFilledSlice(n int, value int32) []int32 { return slices.Repeat([]int32{value}, n) }
