package statevector

import "slices"

// A scheduler orders the activation of the index bits that a window targets for the first
// time. Each activation doubles the cost of all later nodes, so the bit in the fewest
// nodes' light cones is activated last, and so on backward.
type scheduler struct {
	lightCones []uint64 // for each node, the inactive bits in its backward light cone
	sorted     []*node
}

// scheduleNodes renumbers the newly targeted bits so that they are activated in ascending
// order, and returns the nodes of l sorted by stage.
func (o *scheduler) scheduleNodes(l *fuser, qubits int) []*node {
	o.sorted = slices.Grow(o.sorted[:0], len(l.nodes))[:len(l.nodes)]
	activeBits := l.frame.activeBits
	newBits := l.active &^ lowMask(activeBits)
	if newBits == 0 {
		for i := range l.nodes {
			l.nodes[i].stage, o.sorted[i] = uint8(activeBits), &l.nodes[i]
		}
		return o.sorted
	}
	o.findLightCones(l.nodes, newBits)
	var to [MaxQubits]uint8
	for p := range activeBits {
		to[p] = uint8(p)
	}
	for m, next := lowMask(qubits)&^l.active, popCount(l.active); m != 0; m, next = m&(m-1), next+1 {
		to[trailingZeros(m)] = uint8(next)
	}
	o.assignStages(l.nodes, newBits, activeBits, &to)
	l.renumberBits(&to, qubits)
	o.sortByStage(l.nodes)
	return o.sorted
}

func (o *scheduler) findLightCones(nodes []node, newBits uint64) {
	var targetCones, controlCones [MaxQubits]uint64 // by bit index, the light cones of earlier nodes with it as target or control
	o.lightCones = o.lightCones[:0]
	for i := range nodes {
		n := &nodes[i]
		cone := n.targetMask & newBits
		for m := n.targetMask; m != 0; m &= m - 1 {
			cone |= targetCones[trailingZeros(m)] | controlCones[trailingZeros(m)]
		}
		for m := n.controlMask; m != 0; m &= m - 1 {
			cone |= targetCones[trailingZeros(m)]
		}
		for m := n.targetMask; m != 0; m &= m - 1 {
			targetCones[trailingZeros(m)] = cone
		}
		for m := n.controlMask; m != 0; m &= m - 1 {
			controlCones[trailingZeros(m)] |= cone
		}
		o.lightCones = append(o.lightCones, cone)
	}
}

func (o *scheduler) assignStages(nodes []node, newBits uint64, activeBits int, to *[MaxQubits]uint8) {
	var dependentCounts [MaxQubits]int
	countDependents := func(i, change int) {
		// A light cone that contains every new bit does not affect their ranking.
		if cone := o.lightCones[i]; cone != newBits && nodes[i].kind != nodeTerm {
			for ; cone != 0; cone &= cone - 1 {
				dependentCounts[trailingZeros(cone)] += change
			}
		}
	}
	for i := range nodes {
		nodes[i].stage = uint8(activeBits)
		countDependents(i, 1)
	}
	for remaining := newBits; remaining != 0; {
		last, stage := trailingZeros(remaining), activeBits+popCount(remaining)
		for m := remaining; m != 0; m &= m - 1 {
			if dependentCounts[trailingZeros(m)] <= dependentCounts[last] {
				last = trailingZeros(m)
			}
		}
		to[last], remaining = uint8(stage-1), remaining&^bit(last)
		for i, cone := range o.lightCones {
			if cone&bit(last) != 0 {
				countDependents(i, -1)
				nodes[i].stage, o.lightCones[i] = uint8(stage), 0
			}
		}
	}
}

// sortByStage is a stable counting sort. No node depends on a node of a later stage, so
// the result is a topological order.
func (o *scheduler) sortByStage(nodes []node) {
	var next [MaxQubits + 2]int
	for i := range nodes {
		next[nodes[i].stage+1]++
	}
	for stage := range MaxQubits {
		next[stage+1] += next[stage]
	}
	for i := range nodes {
		o.sorted[next[nodes[i].stage]] = &nodes[i]
		next[nodes[i].stage]++
	}
}

// renumberBits maps each bit index p to to[p]. Only inactive bits may change, so no
// amplitude moves.
func (l *fuser) renumberBits(to *[MaxQubits]uint8, qubits int) {
	for i := range l.nodes {
		n := &l.nodes[i]
		n.targetMask, n.controlMask, n.controlValue = permuteBits(n.targetMask, to), permuteBits(n.controlMask, to), permuteBits(n.controlValue, to)
		n.a, n.b = to[n.a], to[n.b]
	}
	for _, source := range l.signs {
		for k, p := range source.bitIndices {
			source.bitIndices[k] = to[p]
		}
	}
	f := l.frame
	f.flips = permuteBits(f.flips, to)
	for q := range qubits {
		f.bitIndex[q] = to[f.bitIndex[q]]
	}
}
