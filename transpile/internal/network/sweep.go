package network

import "sync"

// A cell holds the factors on one qubit of two anticommuting Pauli strings: the first in its low two
// bits, and the second in the next two.
type cell = uint8

// A class is a cell up to one-qubit Cliffords: empty, one of three of rank 1, or of rank 2.
const (
	classCount = 5
	fullRank   = 4
	// maxChain is the number of consecutive qubits over which a sweep is optimal.
	maxChain = 5
)

var (
	classOf         = [16]uint8{0, 1, 1, 1, 2, 3, fullRank, fullRank, 2, fullRank, 3, fullRank, 2, fullRank, fullRank, 3}
	representatives = [classCount]cell{0, 1, 4, 5, 9}
	classPowers     = [maxChain + 1]int{1, 5, 25, 125, 625, 3125}
)

// cellsAfter gives, for each form of entangler, two adjacent cells after it. The first is in the low four bits.
var cellsAfter = func() (table [entanglerFormCount][256]uint8) {
	for form := range table {
		for cells := range Axis(255) {
			cells++
			a1, b1 := conjugate(getAxes(form), cells&3, cells>>4&3)
			a2, b2 := conjugate(getAxes(form), cells>>2&3, cells>>6)
			table[form][cells] = uint8(a1 | a2<<2 | b1<<4 | b2<<6)
		}
	}
	return table
}()

// sweepPolicy gives the optimal way to empty the first qubits of a chain. Its index is the classes
// of the chain in base classCount, with the first qubit lowest.
type sweepPolicy []struct {
	distance uint8  // the number of gates that empty those qubits
	cost     uint8  // the number of these gates until the first qubit is empty
	next     uint16 // the classes at that point
}

// sweepPolicies is indexed by the length of a chain, and by the number of qubits to empty.
var sweepPolicies = func() (policies [maxChain + 1][maxChain]func() sweepPolicy) {
	for length := range policies {
		for emptied := range length {
			policies[length][emptied] = sync.OnceValue(func() sweepPolicy { return buildSweepPolicy(length, emptied) })
		}
	}
	return policies
}()

// buildSweepPolicy searches breadth first from the goal states. An entangler is its own inverse.
func buildSweepPolicy(length, emptied int) sweepPolicy {
	policy, seen := make(sweepPolicy, classPowers[length]), make([]bool, classPowers[length])
	var queue []int
	for state := 0; state < len(policy); state += classPowers[emptied] {
		policy[state].next, seen[state], queue = uint16(state), true, append(queue, state)
	}
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		for position := range length - 1 {
			pair := from / classPowers[position] % (classCount * classCount)
			cells := representatives[pair%classCount] | representatives[pair/classCount]<<4
			for form := range entanglerFormCount {
				state := from + (classifyCells(cellsAfter[form][cells])-pair)*classPowers[position]
				if seen[state] {
					continue
				}
				seen[state], queue = true, append(queue, state)
				entry := &policy[state]
				if entry.distance, entry.next = policy[from].distance+1, uint16(state); state%classCount != 0 {
					entry.cost, entry.next = policy[from].cost+1, policy[from].next
				}
			}
		}
	}
	return policy
}

func classifyCells(cells uint8) int { return int(classOf[cells&15] + classCount*classOf[cells>>4]) }

// chain is a path toward the root of a sweep, whose first vertex is the next to be emptied.
type chain struct {
	vertices [maxChain]int32
	length   int
	policy   sweepPolicy
}

// planSweep returns the chains that move a pair of Pauli strings to root, through the vertices that
// are not in removed. It returns nil if the removal of root would disconnect them.
func (g *Graph) planSweep(root int32, removed vertexSet, remaining int) []chain {
	var parent, childCount, buffer [MaxQubits]int32
	var order []int32
	removed.add(root)
	for _, first := range g.neighbors[root] {
		if !removed.contains(first) {
			order, parent[first] = g.traverse(first, removed, parent[:], buffer[:0]), root
			break
		}
	}
	if len(order) < remaining-1 {
		return nil
	}
	chains := make([]chain, len(order))
	for _, v := range order {
		childCount[parent[v]]++
	}
	for i := range chains {
		c, v := &chains[i], order[len(order)-1-i]
		childCount[parent[v]]--
		c.vertices[0], c.length = v, 1
		emptied := 1
		for ; v != root && c.length < maxChain; c.length++ {
			v = parent[v]
			// A vertex is emptied along with this branch only if no other branch remains below it.
			if emptied == c.length && v != root && int(childCount[v]) == min(c.length-1, 1) {
				emptied++
			}
			c.vertices[c.length] = v
		}
		if v != root {
			emptied = min(emptied, c.length-2)
		}
		c.policy = sweepPolicies[c.length][emptied]()
	}
	return chains
}

// estimateSweep returns the number of gates that chains take on the given classes, which it overwrites.
func estimateSweep(chains []chain, classes []uint8) (gateCount int) {
	for i := range chains {
		c := &chains[i]
		if classes[c.vertices[0]] == 0 {
			continue
		}
		state := 0
		for k, v := range c.vertices[:c.length] {
			state += int(classes[v]) * classPowers[k]
		}
		gateCount += int(c.policy[state].cost)
		next := c.policy[state].next
		for _, v := range c.vertices[:c.length] {
			classes[v], next = uint8(next%classCount), next/classCount
		}
	}
	return gateCount
}
