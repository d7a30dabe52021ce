package layout

import (
	"math"
	"math/rand/v2"
	"slices"
)

// maxExtraQubits bounds the qubits of a subgraph beyond those that the circuit needs. They close
// cycles, which shorten routes, but a wider circuit is harder to simulate.
const maxExtraQubits = 3

// subgraphSelector chooses subgraphs that suit a circuit, and an initial layout on each.
type subgraphSelector struct {
	*Problem
	coupled       []int32
	region        *subgraph // contains every candidate subgraph
	relativeError []float32 // by qubit: its error relative to the median
	maxSize       int       // the maximum size of a subgraph
}

func newSubgraphSelector(p *Problem, coupled, component []int32) *subgraphSelector {
	const candidates = 16 // candidate centers of the region
	relativeErrors := computeRelativeErrors(p.Coupling, component)
	size := min(3*len(coupled)+8, len(component), MaxRouted)
	var best []int32
	bestScore := float32(infiniteCost)
	seen := make([]bool, len(p.Coupling))
	for i := 0; i < len(component); i += 1 + len(component)/candidates {
		clear(seen)
		qubits, total := p.Coupling.extendBreadthFirst([]int32{component[i]}, seen, size), float32(0)
		for _, q := range qubits {
			total += relativeErrors[q]/4 - float32(len(p.Coupling[q].Arcs))
		}
		if total < bestScore {
			best, bestScore = qubits, total
		}
	}
	s := &subgraphSelector{Problem: p, coupled: coupled, region: newSubgraph(p.Coupling, best), relativeError: relativeErrors}
	s.maxSize = min(size, p.Coupling.Used()-p.Interactions.Used()+len(coupled))
	return s
}

// computeRelativeErrors rates each qubit of a component by its errors, with 1 for the median.
func computeRelativeErrors(coupling Graph, component []int32) []float32 {
	const gatesPerReadout = 20
	relativeErrors, sorted := make([]float32, len(coupling)), make([]float32, len(component))
	for i, q := range component {
		for _, arc := range coupling[q].Arcs {
			relativeErrors[q] += float32(arc.Weight) / float32(len(coupling[q].Arcs))
		}
		relativeErrors[q] += float32(coupling[q].Readout) / gatesPerReadout
		sorted[i] = relativeErrors[q]
	}
	slices.Sort(sorted)
	if median := sorted[len(sorted)/2]; median > 0 {
		for _, q := range component {
			relativeErrors[q] /= median
		}
	}
	return relativeErrors
}

// isDense reports whether the wires have more partners than any layout can keep adjacent.
func (s *subgraphSelector) isDense() bool { return s.countArcs() > 6*len(s.coupled) }

func (s *subgraphSelector) countArcs() (count int) {
	for _, wire := range s.coupled {
		count += len(s.Interactions[wire].Arcs)
	}
	return count
}

// selectSubgraph returns a subgraph, and writes to start a layout that keeps frequently interacting
// wires close. If compact is true, the subgraph minimizes the mean distance; otherwise its shape
// follows the circuit.
func (s *subgraphSelector) selectSubgraph(start []int32, compact bool, rng *rand.Rand) *subgraph {
	n := len(s.coupled)
	limit := min(s.maxSize, n+maxExtraQubits)
	chosen := make([]bool, len(s.region.qubits))
	if !compact {
		s.annealLayout(s.region, start, rng)
		for _, wire := range s.coupled {
			chosen[start[wire]] = true
		}
		if size := n + s.connectWires(chosen, start); size <= s.maxSize {
			s.addCycles(chosen, start[s.coupled[0]], limit-size, rng)
			p, vertexOf := s.induceSubgraph(chosen)
			for _, wire := range s.coupled {
				start[wire] = vertexOf[start[wire]]
			}
			return p
		}
	}
	p := s.findCompactSubgraph(limit, rng)
	s.annealLayout(p, start, rng)
	return p
}

// findCompactSubgraph returns the subgraph with the least mean distance, among a few of at most
// limit vertices.
func (s *subgraphSelector) findCompactSubgraph(limit int, rng *rand.Rand) (best *subgraph) {
	n, least := len(s.coupled), math.Inf(1)
	for try := range min(2+n/8, 8, 1+MaxRouted/4/n) {
		chosen, center, size := make([]bool, len(s.region.qubits)), rng.Int32N(int32(1+n/2)), 1
		chosen[center] = true
		if try%2 == 0 {
			size += s.addCycles(chosen, center, min(n+rng.IntN(maxExtraQubits+1), limit)-1, rng)
		}
		s.growSubgraph(chosen, n-size, rng)
		s.addCycles(chosen, center, limit-max(size, n), rng)
		p, _ := s.induceSubgraph(chosen)
		if mean := p.meanDistance(); mean < least {
			best, least = p, mean
		}
	}
	return best
}

// induceSubgraph returns the subgraph of the chosen vertices, and the index of each in it.
func (s *subgraphSelector) induceSubgraph(chosen []bool) (p *subgraph, vertexOf []int32) {
	var qubits []int32
	for vertex, q := range s.region.qubits {
		if vertexOf = append(vertexOf, int32(len(qubits))); chosen[vertex] {
			qubits = append(qubits, q)
		}
	}
	return newSubgraph(s.Coupling, qubits), vertexOf
}

// connectWires chooses further vertices until the wires that interact are joined, and returns how many.
func (s *subgraphSelector) connectWires(chosen []bool, vertexOf []int32) (added int) {
	parent := make([]int32, len(chosen))
	for vertex := range parent {
		parent[vertex] = int32(vertex)
	}
	find := func(vertex int32) int32 {
		for parent[vertex] != vertex {
			vertex, parent[vertex] = parent[vertex], parent[parent[vertex]]
		}
		return vertex
	}
	join := func(vertex int32) {
		for _, e := range s.region.exits[vertex] {
			if chosen[vertex] && chosen[e.to] {
				parent[find(e.to)] = find(vertex)
			}
		}
	}
	for vertex := range int32(len(chosen)) {
		join(vertex)
	}
	for _, wire := range s.coupled {
		for _, arc := range s.Interactions[wire].Arcs {
			goal := vertexOf[arc.To]
			for at, distances := vertexOf[wire], s.region.distance[goal]; find(at) != find(goal); {
				at = slices.MinFunc(s.region.exits[at], func(a, b exit) int { return int(distances[a.to]) - int(distances[b.to]) }).to
				if !chosen[at] {
					chosen[at] = true
					added++
					join(at)
				}
			}
		}
	}
	return added
}

// computePenalty returns the error-dependent and random term that is added to the distance of vertex.
func (s *subgraphSelector) computePenalty(vertex int32, rng *rand.Rand) float32 {
	return s.relativeError[s.region.qubits[vertex]]/4 + rng.Float32()/2
}

// growSubgraph chooses more vertices, each time the adjacent one that is closest to all chosen ones.
func (s *subgraphSelector) growSubgraph(chosen []bool, more int, rng *rand.Rand) {
	sums, beside, count := make([]int32, len(chosen)), make([]bool, len(chosen)), float32(0)
	choose := func(vertex int) {
		chosen[vertex] = true
		count++
		for other, distance := range s.region.distance[vertex] {
			sums[other] += int32(distance)
			beside[other] = beside[other] || distance == 1
		}
	}
	for vertex := range chosen {
		if chosen[vertex] {
			choose(vertex)
		}
	}
	for range more {
		best, least := None, float32(infiniteCost)
		for vertex, sum := range sums {
			if chosen[vertex] || !beside[vertex] {
				continue
			}
			if score := float32(sum)/count + s.computePenalty(int32(vertex), rng)/2; score < least {
				best, least = vertex, score
			}
		}
		choose(best)
	}
}

// addCycles chooses up to limit more vertices, each time the fewest that close a cycle, and returns
// their number.
func (s *subgraphSelector) addCycles(chosen []bool, center int32, limit int, rng *rand.Rand) (added int) {
	type reach struct {
		parent, root int32 // root is the first unchosen vertex of the path
		length       int
		score        float32
	}
	reached, queue, remoteness := make([]reach, len(chosen)), []int32(nil), s.region.distance[center]
	for added < limit {
		queue = queue[:0]
		for vertex := range int32(len(chosen)) {
			if reached[vertex] = (reach{parent: None, root: None}); chosen[vertex] {
				reached[vertex], queue = reach{parent: vertex, root: None}, append(queue, vertex)
			}
		}
		ends, least := [2]int32{None, None}, float32(infiniteCost)
		for i := 0; i < len(queue); i++ {
			vertex, here := queue[i], reached[queue[i]]
			for _, e := range s.region.exits[vertex] {
				there := &reached[e.to]
				if there.parent == None {
					*there = reach{vertex, here.root, here.length + 1, here.score + 1 + s.computePenalty(e.to, rng)}
					if queue = append(queue, e.to); here.root == None {
						there.root = e.to
					}
					continue
				}
				isCycle := here.root != there.root && here.parent != e.to && there.parent != vertex
				if score := here.score + there.score + float32(remoteness[vertex]); isCycle && here.length+there.length <= limit-added && score < least {
					ends, least = [2]int32{vertex, e.to}, score
				}
			}
		}
		if ends[0] == None {
			break
		}
		for _, vertex := range ends {
			for ; !chosen[vertex]; vertex = reached[vertex].parent {
				chosen[vertex] = true
				added++
			}
		}
	}
	return added
}
