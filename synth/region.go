package synth

import (
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Graph is a coupling graph: it gives the pairs of qubits that support a two-qubit gate. A
// *device.Device implements it.
type Graph interface {
	NumQubits() int
	Neighbours(q int) []int
}

// Line is the graph of that many qubits in a row.
type Line int

// NumQubits returns the length of the line.
func (l Line) NumQubits() int { return int(l) }

// Neighbours returns the qubits next to q.
func (l Line) Neighbours(q int) []int {
	return slices.DeleteFunc([]int{q - 1, q + 1}, func(n int) bool { return n < 0 || n >= int(l) })
}

const (
	// regionSize lets a set of a region's qubits be one uint64. It is enough for the data
	// qubits and ancillas of the largest neuron.
	regionSize = 64
	// maxScannedQubits limits the search for a graph's center.
	maxScannedQubits = 512
)

// A region is a connected subgraph, numbered in breadth-first order from its center.
type region struct {
	graphQubits []int    // each qubit's index in the graph
	neighbors   []uint64 // of each qubit, as a bit set
}

// qubitsIn yields the qubits of a set in ascending order.
func qubitsIn(set uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0 && yield(bits.TrailingZeros64(set)); set &= set - 1 {
		}
	}
}

func setOf(qubits ...int) (set uint64) {
	for _, q := range qubits {
		set |= 1 << q
	}
	return set
}

// newRegion returns the region around the center of the largest connected component of g.
func newRegion(g Graph) *region {
	var largest []int
	seen := make([]bool, g.NumQubits())
	for q := 0; q < len(seen) && len(largest) < maxScannedQubits; q++ {
		if seen[q] {
			continue
		}
		part, _ := breadthFirstOrder(g, q, maxScannedQubits)
		for _, member := range part {
			seen[member] = true
		}
		if len(part) > len(largest) {
			largest = part
		}
	}
	r := &region{}
	if len(largest) == 0 {
		return r
	}
	across, parent := breadthFirstOrder(g, largest[len(largest)-1], maxScannedQubits)
	diameter := across[len(across)-1:]
	for q := diameter[0]; q != across[0]; q = parent[q] {
		diameter = append(diameter, parent[q])
	}
	r.graphQubits, _ = breadthFirstOrder(g, diameter[len(diameter)/2], regionSize)
	for _, name := range r.graphQubits {
		var set uint64
		for _, other := range g.Neighbours(name) {
			if i := slices.Index(r.graphQubits, other); i >= 0 {
				set |= 1 << i
			}
		}
		r.neighbors = append(r.neighbors, set)
	}
	return r
}

// breadthFirstOrder returns up to limit qubits in breadth-first order from start, and the
// parent of each.
func breadthFirstOrder(g Graph, start, limit int) (order []int, parent map[int]int) {
	order, parent = []int{start}, map[int]int{start: start}
	for i := 0; i < len(order); i++ {
		for _, q := range g.Neighbours(order[i]) {
			if len(order) == limit {
				return order, parent
			}
			if _, ok := parent[q]; !ok {
				order, parent[q] = append(order, q), order[i]
			}
		}
	}
	return order, parent
}

func (r *region) allQubits() uint64 { return ^uint64(0) >> (64 - len(r.graphQubits)) }

func (r *region) neighborsOf(set uint64) (next uint64) {
	for q := range qubitsIn(set) {
		next |= r.neighbors[q]
	}
	return next
}

// sharedNeighborsOf returns the qubits that are adjacent to two or more qubits of set.
func (r *region) sharedNeighborsOf(set uint64) (twice uint64) {
	var once uint64
	for q := range qubitsIn(set) {
		once, twice = once|r.neighbors[q], twice|once&r.neighbors[q]
	}
	return twice
}

func (r *region) isConnected(set uint64) bool {
	reached := set & -set
	for front := reached; front != 0; reached |= front {
		front = r.neighborsOf(front) & set &^ reached
	}
	return reached == set
}

// A tree is a breadth-first tree of shortest paths from a root.
type tree struct {
	order  []int // by distance, the root first
	parent [regionSize]int
}

// buildBFSTree returns the breadth-first tree from root through the qubits in allowed.
func (r *region) buildBFSTree(root int, allowed uint64) *tree {
	t := &tree{order: []int{root}}
	allowed &^= 1 << root
	for i := 0; i < len(t.order); i++ {
		for q := range qubitsIn(r.neighbors[t.order[i]] & allowed) {
			t.order, t.parent[q] = append(t.order, q), t.order[i]
		}
		allowed &^= r.neighbors[t.order[i]]
	}
	return t
}

// pathToRoot returns the qubits from q to the root, excluding the root.
func (t *tree) pathToRoot(q int) (path []int) {
	for ; q != t.order[0]; q = t.parent[q] {
		path = append(path, q)
	}
	return path
}

// edgesAmong returns the coupled pairs of qubits in layout, as indices into it.
func (r *region) edgesAmong(layout []int) (edges []edge) {
	for b := range layout {
		for a := range b {
			if r.neighbors[layout[a]]>>layout[b]&1 == 1 {
				edges = append(edges, edge{a, b})
			}
		}
	}
	return edges
}

// An embedding is a randomized backtracking search for a connected layout in which every
// edge of pattern is a coupled pair.
type embedding struct {
	*region
	rng            *rand.Rand
	pattern        []uint64 // the neighbors of each vertex
	layout         []int
	remainingSteps int
}

// sampleEmbeddings returns a random sample of the embeddings of pattern, with some
// starting at each qubit.
func (r *region) sampleEmbeddings(pattern []uint64, rng *rand.Rand) (found [][]int) {
	for start := range r.graphQubits {
		for range 1 + len(pattern)/3 {
			e := embedding{r, rng, pattern, make([]int, len(pattern)), 16 * len(pattern)}
			if e.layout[0] = start; e.extendLayout(1, 1<<start) {
				found = append(found, e.layout)
			}
		}
	}
	return found
}

// extendLayout assigns the vertices outside placed to qubits outside taken, and reports
// whether it succeeded.
func (e *embedding) extendLayout(placed, taken uint64) bool {
	left := (1<<len(e.pattern) - 1) &^ placed
	if left == 0 {
		return true
	}
	next := bits.TrailingZeros64(left)
	for v := range qubitsIn(left) {
		if e.pattern[v]&placed != 0 {
			next = v
			break
		}
	}
	free := e.neighborsOf(taken) &^ taken
	for v := range qubitsIn(e.pattern[next] & placed) {
		free &= e.neighbors[e.layout[v]]
	}
	for free != 0 && e.remainingSteps > 0 {
		e.remainingSteps--
		pick := free
		for range e.rng.IntN(bits.OnesCount64(free)) {
			pick &= pick - 1
		}
		pick &= -pick
		if e.layout[next] = bits.TrailingZeros64(pick); e.extendLayout(placed|1<<next, taken|pick) {
			return true
		}
		free &^= pick
	}
	return false
}
