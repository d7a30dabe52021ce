package network

import "math/bits"

// Steiner trees are tabulated for graphs of up to these sizes. A tree needs no table, but a small one is faster.
const maxTableVertices, maxTreeTableVertices = 16, 12

// Graph is a connected coupling graph, with one vertex for each qubit of a region.
type Graph struct {
	neighbors  [][]int32
	isComplete bool

	// The other fields are set only for a graph of at most MaxRotationQubits vertices.
	edges     [][2]int32 // those on which rotations are reduced
	adjacency []uint64   // by vertex: its neighbors through edges
	rootPath  []uint64   // by vertex: itself and its ancestors in a spanning tree
	parent    []int32
	table     []reduction // by support, for a small graph
}

// reduction describes how far a Pauli string is from acting on one qubit.
type reduction struct {
	gateCount uint8
	improving uint16 // the vertices whose addition to or removal from the support saves a gate
}

// NewGraph returns the graph on n vertices with the given edges, or nil if it is not connected.
func NewGraph(n int, isCoupled func(a, b int32) bool) *Graph {
	neighbors := make([][]int32, n)
	for a := range int32(n) {
		for b := range a {
			if isCoupled(a, b) {
				neighbors[a], neighbors[b] = append(neighbors[a], b), append(neighbors[b], a)
			}
		}
	}
	g := &Graph{neighbors: neighbors, isComplete: true, parent: make([]int32, n)}
	order := g.traverse(0, vertexSet{}, g.parent, nil)
	if len(order) < n {
		return nil
	}
	for _, list := range neighbors {
		g.isComplete = g.isComplete && len(list) == n-1
	}
	if n > MaxRotationQubits {
		return g
	}
	// A spanning tree rooted at the center has the shortest paths.
	center := g.findCenter(order[n-1])
	g.adjacency, g.rootPath = make([]uint64, n), make([]uint64, n)
	for _, v := range g.traverse(center, vertexSet{}, g.parent, nil) {
		g.rootPath[v] = g.rootPath[g.parent[v]] | 1<<v
		for _, other := range neighbors[v] {
			if g.isComplete || n <= maxTableVertices || g.parent[v] == other || g.parent[other] == v {
				if g.adjacency[v] |= 1 << other; v < other {
					g.edges = append(g.edges, [2]int32{v, other})
				}
			}
		}
	}
	if n <= maxTableVertices && !g.isComplete && (len(g.edges) >= n || n <= maxTreeTableVertices) {
		g.buildTable()
	}
	return g
}

// vertexSet is a set of vertices, as bits.
type vertexSet [wordCount]uint64

func (s *vertexSet) add(v int32)           { s[uint8(v)/64] |= 1 << (v & 63) }
func (s *vertexSet) contains(v int32) bool { return s[uint8(v)/64]>>(v&63)&1 != 0 }

// traverse appends to order the vertices that root reaches, breadth first, and sets their parents. It
// skips the vertices in seen. The root is its own parent.
func (g *Graph) traverse(root int32, seen vertexSet, parent, order []int32) []int32 {
	seen.add(root)
	parent[root], order = root, append(order, root)
	for i := 0; i < len(order); i++ {
		for _, other := range g.neighbors[order[i]] {
			if !seen.contains(other) {
				seen.add(other)
				parent[other], order = order[i], append(order, other)
			}
		}
	}
	return order
}

// findCenter returns the midpoint of a longest shortest path from end.
func (g *Graph) findCenter(end int32) int32 {
	order := g.traverse(end, vertexSet{}, g.parent, nil)
	middle := order[len(order)-1]
	for fast := middle; fast != end; fast = g.parent[g.parent[fast]] {
		middle = g.parent[middle]
	}
	return middle
}

// buildTable computes the size of the minimum Steiner tree of every support.
func (g *Graph) buildTable() {
	count := uint64(1) << len(g.neighbors)
	isConnected, treeSize := make([]bool, count), make([]uint8, count)
	for set := uint64(1); set < count; set++ {
		isConnected[set] = set&(set-1) == 0
		for rest := set; rest != 0 && !isConnected[set]; rest &= rest - 1 {
			v := bits.TrailingZeros64(rest)
			isConnected[set] = isConnected[set^1<<v] && g.adjacency[v]&set != 0
		}
	}
	g.table = make([]reduction, count)
	for set := count - 1; set > 0; set-- {
		size := uint8(bits.OnesCount64(set))
		if treeSize[set] = size; !isConnected[set] {
			treeSize[set] = maxTableVertices
			for rest := ^set & (count - 1); rest != 0; rest &= rest - 1 {
				treeSize[set] = min(treeSize[set], treeSize[set|rest&-rest])
			}
		}
		g.table[set].gateCount = 2*treeSize[set] - size - 1
		for rest := ^set & (count - 1); rest != 0; rest &= rest - 1 {
			if bit := rest & -rest; treeSize[set|bit] == treeSize[set] {
				g.table[set].improving |= uint16(bit)
			} else {
				g.table[set|bit].improving |= uint16(bit)
			}
		}
	}
}

// measureSupport returns the number of gates that reduce a Pauli string to one qubit: one for each
// edge of the Steiner tree of its support, and one more for each vertex of the tree outside the
// support. A gate that toggles a vertex of improving saves one, and any other toggle adds one.
func (g *Graph) measureSupport(support uint64) (gateCount int, improving uint64) {
	if g.table != nil {
		entry := g.table[support]
		return int(entry.gateCount), uint64(entry.improving)
	}
	return g.measureOnTree(support)
}

func (g *Graph) measureOnTree(support uint64) (gateCount int, improving uint64) {
	if g.isComplete {
		return bits.OnesCount64(support) - 1, support
	}
	union, common := uint64(0), ^uint64(0)
	for rest := support; rest != 0; rest &= rest - 1 {
		path := g.rootPath[bits.TrailingZeros64(rest)]
		union, common = union|path, common&path
	}
	ancestor := int32(bits.TrailingZeros64(support))
	for common>>ancestor&1 == 0 {
		ancestor = g.parent[ancestor]
	}
	tree := union&^common | 1<<ancestor
	improving = tree &^ support
	for rest := support; rest != 0; rest &= rest - 1 {
		if adjacent := g.adjacency[bits.TrailingZeros64(rest)] & tree; adjacent&(adjacent-1) == 0 {
			improving |= rest & -rest
		}
	}
	return 2*bits.OnesCount64(tree) - bits.OnesCount64(support) - 1, improving
}
