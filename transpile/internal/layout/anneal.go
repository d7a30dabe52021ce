package layout

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// countMoves returns the number of moves of one annealing.
func (s *subgraphSelector) countMoves() int {
	const maxVisits = 1 << 25
	n := len(s.coupled)
	// Slow cooling helps only a large, sparse interaction graph, which has structure to find.
	visitsPerPair := 8
	if !s.isDense() {
		visitsPerPair = min(max(n*n/28, visitsPerPair), 120)
	}
	// A move visits every arc of two wires.
	visits := min(float64(visitsPerPair)*float64(n)*float64(n+8), maxVisits)
	return int(visits / max(float64(s.countArcs())/float64(n), 3))
}

// annealLayout places the wires on a subgraph by simulated annealing of their weighted distances.
func (s *subgraphSelector) annealLayout(on *subgraph, vertexOf []int32, rng *rand.Rand) {
	const (
		temperaturePerLoad = 0.7  // the initial temperature, relative to the gate count of a typical wire
		finalRatio         = 0.12 // the final temperature, relative to the initial one
		maxIncrease        = 8    // in units of the temperature; such a move is accepted with probability under 0.001
	)
	wireAt := newFilledSlice(len(on.qubits), None)
	n, moves, gates := len(s.coupled), s.countMoves(), 0.0
	for vertex, wire := range s.coupled {
		vertexOf[wire], wireAt[vertex] = int32(vertex), wire
		for _, arc := range s.Interactions[wire].Arcs {
			gates += arc.Weight
		}
	}
	temperature, cooling := temperaturePerLoad*gates/float64(n), math.Pow(finalRatio, 1/float64(moves))
	for range moves {
		choices := randomBits(rng.Uint64())
		wire := s.coupled[choices.drawInt(n)]
		partners := s.Interactions[wire].Arcs
		from, to := vertexOf[wire], vertexOf[partners[choices.drawInt(len(partners))].To]
		for range 1 + choices.drawInt(2) {
			to = on.exits[to][choices.drawInt(len(on.exits[to]))].to
		}
		other := wireAt[to]
		if temperature *= cooling; to == from {
			continue
		}
		added := s.computeMoveCost(on, vertexOf, wire, other, to) + s.computeMoveCost(on, vertexOf, other, wire, from)
		if added <= 0 || added < maxIncrease*temperature && added <= temperature*rng.ExpFloat64() {
			vertexOf[wire], wireAt[to], wireAt[from] = to, wire, other
			if other != None {
				vertexOf[other] = from
			}
		}
	}
}

// randomBits is one random word from which several small choices are drawn.
type randomBits uint64

func (d *randomBits) drawInt(n int) int {
	choice, rest := bits.Mul64(uint64(*d), uint64(n))
	*d = randomBits(rest)
	return int(choice)
}

// computeMoveCost returns the cost change of moving wire, which may be None, to the vertex of other.
func (s *subgraphSelector) computeMoveCost(on *subgraph, vertexOf []int32, wire, other, to int32) (sum float64) {
	const errorWeight = 0.05 // relative to one unit of distance
	if wire == None {
		return 0
	}
	from := vertexOf[wire]
	before, after, load := on.distance[from], on.distance[to], 0.0
	for _, arc := range s.Interactions[wire].Arcs {
		if load += arc.Weight; arc.To != other {
			partner := vertexOf[arc.To]
			sum += arc.Weight * float64(int32(after[partner])-int32(before[partner]))
		}
	}
	return sum + errorWeight*load*float64(s.relativeError[on.qubits[to]]-s.relativeError[on.qubits[from]])
}
