package layout

import (
	"math"
	"slices"
)

// MaxRouted is the most qubits that are routed together. Routing keeps the
// distance between every two, which takes 32 MiB at this size.
const MaxRouted = 4096

const unreachable = math.MaxUint16

// subgraph is the part of the coupling graph that one routing may use. Its vertices are numbered from 0.
type subgraph struct {
	qubits      []int32 // the physical qubit of each vertex
	edges       [][2]int32
	edgePenalty []float32 // by edge: the extra cost of a gate there, relative to a typical edge
	exits       [][]exit
	distance    [][]uint16
}

type exit struct{ to, edge int32 }

func newSubgraph(coupling Graph, qubits []int32) *subgraph {
	p := &subgraph{qubits: qubits, exits: make([][]exit, len(qubits)), distance: make([][]uint16, len(qubits))}
	vertexOf := make(map[int32]int32, len(qubits))
	for i, q := range qubits {
		vertex := int32(i)
		vertexOf[q], p.exits[vertex] = vertex, make([]exit, 0, len(coupling[q].Arcs))
		for _, arc := range coupling[q].Arcs {
			if other, ok := vertexOf[arc.To]; ok {
				edge := int32(len(p.edges))
				p.edges, p.edgePenalty = append(p.edges, [2]int32{other, vertex}), append(p.edgePenalty, float32(arc.Weight))
				p.exits[vertex], p.exits[other] = append(p.exits[vertex], exit{other, edge}), append(p.exits[other], exit{vertex, edge})
			}
		}
	}
	p.setPenalties()
	p.computeDistances()
	return p
}

// setPenalties converts errors to penalties. Only an edge far worse than the median has one, because
// the routed circuit is placed again afterward and may move to other qubits.
func (p *subgraph) setPenalties() {
	const tolerated, slope, highest = 5, 0.05, 0.5
	if len(p.edgePenalty) == 0 {
		return
	}
	median := slices.Sorted(slices.Values(p.edgePenalty))[len(p.edgePenalty)/2]
	for edge, weight := range p.edgePenalty {
		if p.edgePenalty[edge] = 0; median > 0 {
			p.edgePenalty[edge] = min(slope*max(weight/median-tolerated, 0), highest)
		}
	}
}

func (p *subgraph) computeDistances() {
	n := len(p.qubits)
	all, queue := slices.Repeat([]uint16{unreachable}, n*n), make([]int32, 0, n)
	for vertex := range p.distance {
		row := all[vertex*n:][:n]
		p.distance[vertex], row[vertex], queue = row, 0, append(queue[:0], int32(vertex))
		for i := 0; i < len(queue); i++ {
			for _, e := range p.exits[queue[i]] {
				if row[e.to] == unreachable {
					row[e.to], queue = row[queue[i]]+1, append(queue, e.to)
				}
			}
		}
	}
}

// meanDistance returns how far apart the vertices of a connected subgraph are.
func (p *subgraph) meanDistance() float64 {
	sum := 0
	for _, row := range p.distance {
		for _, distance := range row {
			sum += int(distance)
		}
	}
	return float64(sum) / float64(len(p.qubits)*len(p.qubits))
}
