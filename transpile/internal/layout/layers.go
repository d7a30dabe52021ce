package layout

import (
	"context"
	"slices"
)

// layering describes a problem whose gates form layers on the same pairs of wires, such that the gates
// of a layer commute. QAOA and Trotter steps of an Ising model have this form.
type layering struct {
	nodes  [][]int32 // by layer: its nodes, in the order of the first layer's pairs
	fences [][]int32 // by layer: the nodes without a gate that run before it; one more entry ends the list
}

// findLayering returns the layers of p, or nil if it does not consist of two or more.
func findLayering(p *Problem) *layering {
	l := &layering{fences: make([][]int32, 1)}
	// By wire: its last group, the number of its groups so far, and the layer that its last fence precedes.
	group, groupCount, fenced := make([]int32, p.Wires), make([]int, p.Wires), make([]int, p.Wires)
	var layers []map[[2]int32]int32
	var pairs [][2]int32
	for i, node := range p.Nodes {
		if node.A == None {
			layer := 0
			for _, wire := range node.Fence {
				layer = max(layer, groupCount[wire], fenced[wire])
			}
			for _, wire := range node.Fence {
				fenced[wire] = layer
			}
			l.fences[layer] = append(l.fences[layer], int32(i))
			continue
		}
		for _, end := range [...][2]int32{{node.A, node.GroupA}, {node.B, node.GroupB}} {
			if wire := end[0]; group[wire] != end[1] {
				group[wire], groupCount[wire] = end[1], groupCount[wire]+1
			}
		}
		layer, pair := groupCount[node.A]-1, [2]int32{min(node.A, node.B), max(node.A, node.B)}
		if layer == len(layers) {
			layers, l.fences = append(layers, map[[2]int32]int32{}), append(l.fences, nil)
		}
		if _, isRepeated := layers[layer][pair]; isRepeated || len(node.Fence) > 0 || groupCount[node.B]-1 != layer || layer < max(fenced[node.A], fenced[node.B]) {
			return nil
		}
		if layers[layer][pair] = int32(i); layer == 0 {
			pairs = append(pairs, pair)
		}
	}
	for _, layer := range layers {
		var nodes []int32
		for _, pair := range pairs {
			if node, ok := layer[pair]; ok {
				nodes = append(nodes, node)
			}
		}
		if l.nodes = append(l.nodes, nodes); len(layers) < 2 || len(nodes) != len(pairs) || len(layer) != len(pairs) {
			return nil
		}
	}
	return l
}

// routeLayers routes the first layer alone, and repeats that routing backward
// and forward in turn. Every layer then starts from a layout that was chosen for it.
func (l *layering) routeLayers(ctx context.Context, p *Problem) (*Plan, error) {
	single := new(*p)
	single.Nodes = nil
	for _, node := range l.nodes[0] {
		single.Nodes = append(single.Nodes, p.Nodes[node])
	}
	plan, err := searchPlan(ctx, single)
	if err != nil {
		return nil, err
	}
	isMerged := make([]bool, len(single.Nodes))
	for _, step := range plan.Steps {
		if step.Kind == Swap && step.Node != None {
			isMerged[step.Node] = true
		}
	}
	// A node that merges with a swap runs directly before it, in either direction.
	steps := slices.DeleteFunc(plan.Steps, func(step Step) bool { return step.Kind == Run && isMerged[step.Node] })
	plan.Steps = nil
	for layer, fences := range l.fences {
		for _, node := range fences {
			plan.Steps = append(plan.Steps, Step{Kind: Run, Node: node})
		}
		if layer == len(l.nodes) {
			break
		}
		for _, step := range steps {
			if step.Node != None {
				step.Node = l.nodes[layer][step.Node]
				plan.Steps = append(plan.Steps, Step{Kind: Run, Node: step.Node})
			}
			if step.Kind != Run {
				plan.Steps = append(plan.Steps, step)
			}
		}
		slices.Reverse(steps)
	}
	return plan, nil
}
