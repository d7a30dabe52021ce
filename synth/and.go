package synth

import (
	"cmp"
	"math/bits"
	"slices"
)

const (
	// beamWidth is the number of partial ANDs kept for each number of live qubits.
	beamWidth = 8
	// maxChoices limits the neighbors that a gadget considers on a dense graph.
	maxChoices = 3
	// maxMultiplexed is the largest input count for which a multiplexer can be the shortest AND.
	maxMultiplexed = 4
)

// A partialAND is an intermediate state of the AND search. Qubits that are neither live
// nor clean hold garbage.
type partialAND struct {
	live      uint64 // the result is the AND of these, which stay connected, possibly through clean ancillas
	clean     uint64 // ancillas that are still |0⟩
	gateCount int
	depths    qubitDepths

	parent   *partialAND
	emitStep func(*sequence) // emits the gates between parent and this state
}

type qubitDepths [regionSize]int32

func (c *qubitDepths) addGate(a, b int) {
	c[a] = max(c[a], c[b]) + 1
	c[b] = c[a]
}

func (c *qubitDepths) maxDepth() int32 { return slices.Max(c[:]) }

// addSequence advances the depths by the gates of s, and returns their two-qubit gate
// count.
func (c *qubitDepths) addSequence(s sequence) (gates int) {
	for _, g := range s {
		if g.b != noQubit {
			c.addGate(g.a, g.b)
			gates++
		}
	}
	return gates
}

// depthScore breaks ties in gate count: it is the sum of the squared depths of the live
// qubits.
func (c *partialAND) depthScore() (sum int64) {
	for q := range qubitsIn(c.live) {
		sum += int64(c.depths[q]) * int64(c.depths[q])
	}
	return sum
}

func (c *partialAND) buildSequence() (s sequence) {
	if c.parent != nil {
		s = c.parent.buildSequence()
		c.emitStep(&s)
	}
	return s
}

// andSearch is a beam search over the order and choice of gadgets.
type andSearch struct {
	*region
	beams   [][]*partialAND // by the number of live qubits, the best first
	scratch sequence
}

// searchAND returns a short circuit for the AND of the qubits in data, which start at the
// depths in start. If data has more than one qubit, the region must have an ancilla.
func (r *region) searchAND(data uint64, start qubitDepths) *partialAND {
	s := andSearch{region: r, beams: make([][]*partialAND, bits.OnesCount64(data)+1)}
	s.beams[len(s.beams)-1] = []*partialAND{{live: data, clean: r.allQubits() &^ data, depths: start}}
	for live := len(s.beams) - 1; live > 1; live-- {
		for rank, c := range s.beams[live] {
			if s.expandCandidate(c); rank == 0 {
				s.proposeFinalSteps(c)
			}
		}
	}
	return s.beams[1][0]
}

func (s *andSearch) expandCandidate(c *partialAND) {
	for clean := range qubitsIn(s.neighborsOf(c.live) & c.clean) {
		inputs := c.selectEarliest(s.neighbors[clean] & c.live)
		for a, b := range orderedPairs(inputs) {
			s.proposeStep(c, c.live&^setOf(a, b)|1<<clean, clean, func(s *sequence) { s.andToAncilla(clean, a, b) })
		}
		if len(inputs) == maxChoices && s.neighbors[clean]|1<<clean == s.allQubits() {
			break // on a complete graph all clean ancillas are equivalent
		}
	}
	for center := range qubitsIn(c.live) {
		for _, path := range s.findAncillaPaths(c, center) {
			s.expandAtCenter(c, center, path)
		}
	}
}

// proposeFinalSteps proposes circuits that complete c in one step, for cases in which
// gadgets would run out of clean ancillas or move them far.
func (s *andSearch) proposeFinalSteps(c *partialAND) {
	var ladderGates sequence
	result := s.andByLadder(&ladderGates, c.live, c.clean)
	s.proposeStep(c, 1<<result, result, func(s *sequence) { *s = append(*s, ladderGates...) })
	if inputs := bits.OnesCount64(c.live); inputs <= maxMultiplexed && bits.OnesCount64(c.clean) == 1 {
		root := bits.TrailingZeros64(c.clean)
		if t := s.buildBFSTree(root, c.live); len(t.order) > inputs {
			s.proposeStep(c, 1<<root, root, func(s *sequence) { s.andByMultiplexer(t) })
		}
	}
}

// expandAtCenter proposes the gadgets around center, whose clean ancilla arrives along
// path.
func (s *andSearch) expandAtCenter(c *partialAND, center int, path []int) {
	clean := path[len(path)-1]
	offer := func(spent uint64, gadget func(*sequence)) {
		s.proposeStep(c, c.live&^spent, path[0], func(s *sequence) {
			s.moveAncilla(path)
			gadget(s)
		})
	}
	others := c.selectEarliest(s.neighbors[center] & c.live)
	for _, a := range others {
		offer(setOf(a), func(s *sequence) { s.andInPlace(center, clean, a) })
		offer(setOf(center), func(s *sequence) { s.andToNeighbor(center, clean, a) })
	}
	for a, b := range orderedPairs(others) {
		offer(setOf(a, b), func(s *sequence) { s.andThreeInPlace(center, clean, a, b) })
		offer(setOf(center, a), func(s *sequence) { s.andToNeighbor(center, clean, b, a) })
	}
}

// findAncillaPaths returns the shortest paths through garbage qubits from a clean ancilla
// to a neighbor of center.
func (s *andSearch) findAncillaPaths(c *partialAND, center int) (paths [][]int) {
	for clean := range qubitsIn(s.neighbors[center] & c.clean) {
		if paths = append(paths, []int{clean}); len(paths) == 2 {
			break
		}
	}
	if paths != nil {
		return paths
	}
	t := s.buildBFSTree(center, s.allQubits()&^c.live)
	for _, q := range t.order {
		if c.clean>>q&1 == 1 {
			return [][]int{t.pathToRoot(q)}
		}
	}
	return nil
}

// proposeStep inserts the step write from c into the beam, if it ranks among the best. The
// step consumes the clean ancilla used and leaves the qubits in live.
func (s *andSearch) proposeStep(c *partialAND, live uint64, used int, write func(*sequence)) {
	next := partialAND{live, c.clean &^ (1 << used), c.gateCount, c.depths, c, write}
	size := bits.OnesCount64(live)
	if size > 1 && next.clean == 0 || !s.isConnected(live|s.sharedNeighborsOf(live)&next.clean) {
		return
	}
	s.scratch = s.scratch[:0]
	write(&s.scratch)
	next.gateCount += next.depths.addSequence(s.scratch)

	beam := s.beams[size]
	at, _ := slices.BinarySearchFunc(beam, &next, func(a, b *partialAND) int {
		return cmp.Or(cmp.Compare(a.gateCount, b.gateCount), cmp.Compare(a.depthScore(), b.depthScore()), -1)
	})
	duplicates := func(other *partialAND) bool { return other.live == live }
	if at == beamWidth || slices.ContainsFunc(beam[:at], duplicates) {
		return
	}
	kept := next
	beam = slices.Insert(slices.DeleteFunc(beam, duplicates), at, &kept)
	s.beams[size] = beam[:min(len(beam), beamWidth)]
}

// selectEarliest returns up to maxChoices qubits of set, in ascending order of depth.
func (c *partialAND) selectEarliest(set uint64) []int {
	qubits := slices.Collect(qubitsIn(set))
	slices.SortStableFunc(qubits, func(a, b int) int { return cmp.Compare(c.depths[a], c.depths[b]) })
	return qubits[:min(len(qubits), maxChoices)]
}

func orderedPairs(qubits []int) func(func(a, b int) bool) {
	return func(yield func(a, b int) bool) {
		for _, a := range qubits {
			for _, b := range qubits {
				if a != b && !yield(a, b) {
					return
				}
			}
		}
	}
}

// andByMultiplexer computes the AND of the qubits of t into its clean root. Its gate count
// doubles with each input.
func (s *sequence) andByMultiplexer(t *tree) {
	var index [regionSize]int
	for k, q := range t.order[1:] {
		index[q] = 1 << k
	}
	s.addMultiplexer(t, index, func(j int) (zero, one float64) {
		if j == 1<<(len(t.order)-1)-1 {
			return 0, 1
		}
		return 1, 0
	})
}
