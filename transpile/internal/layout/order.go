package layout

import (
	"cmp"
	"slices"
)

// ordering is a topological order of the nodes.
type ordering struct {
	forward, backward []Node
	index             []int32 // of each forward node in the problem
}

// computeDepths returns the length of the longest chain that ends in each node.
func computeDepths(p *Problem) []int32 {
	depth, reached := make([]int32, len(p.Nodes)), make([]int32, p.Wires)
	var wires []int32
	for i, node := range p.Nodes {
		if wires = append(wires[:0], node.Fence...); node.A != None {
			wires = append(wires, node.A, node.B)
		}
		for _, wire := range wires {
			depth[i] = max(depth[i], reached[wire]+1)
		}
		for _, wire := range wires {
			reached[wire] = depth[i]
		}
	}
	return depth
}

// newOrdering sorts the nodes by depth, or keeps their order if depth is nil.
func newOrdering(nodes []Node, depth []int32) *ordering {
	o := &ordering{forward: make([]Node, len(nodes)), index: make([]int32, len(nodes))}
	for i := range o.index {
		o.index[i] = int32(i)
	}
	if depth != nil {
		slices.SortFunc(o.index, func(a, b int32) int { return int(cmp.Or(depth[a]-depth[b], a-b)) })
	}
	for i, from := range o.index {
		o.forward[i] = nodes[from]
	}
	o.backward = slices.Clone(o.forward)
	slices.Reverse(o.backward)
	return o
}
