package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
)

// maxGroupCount bounds the passes over the circuit. Further groups share a part, which splits again.
const maxGroupCount = 64

// groups partitions a program into parts that share no wire and no classical bit. Group 0
// holds whatever is not worth a simulation of its own, and may be empty.
type groups struct {
	count    int
	isMerged bool // whether a group may hold several independent ones
	ofStep   []int32
	ofNode   []int32 // by wire, then by classical bit
}

// appendNodes appends the wires and classical bits that op reads or writes.
func (p *program) appendNodes(nodes []int32, op *circuit.Op) []int32 {
	for qubit := range op.Qubits() {
		nodes = append(nodes, p.wireOf[qubit])
	}
	appendClbits := func(first, width int) {
		for clbit := range width {
			nodes = append(nodes, int32(p.wireCount+first+clbit))
		}
	}
	op.VisitClbits(appendClbits, appendClbits)
	return nodes
}

// connectNodes returns the connected sets of wires and classical bits, and one node of
// each live step. A conditional block connects everything within it.
func (p *program) connectNodes() (sets *disjointSets, nodeOfStep []int32) {
	idleNode := int32(p.wireCount + max(p.circuit.Clbits(), p.keyFormat.BitCount))
	sets, nodeOfStep = newDisjointSets(int(idleNode)+len(p.steps)+1), make([]int32, len(p.steps))
	var nodes []int32
	for i, block := 0, idleNode; i < len(p.steps); i++ {
		if !p.steps[i].live {
			continue
		}
		op := p.circuit.At(i)
		if !p.steps[i].conditional {
			block = idleNode + int32(i) + 1 // a node of the step's own, since a step may have no operand
		}
		nodes = p.appendNodes(append(nodes[:0], block), &op)
		sets.union(nodes)
		nodeOfStep[i] = block
	}
	for _, r := range p.readouts {
		for _, clbit := range append([]int{r.clbit}, r.copies...) {
			sets.union([]int32{r.wire, int32(p.wireCount + clbit)})
		}
	}
	return sets, nodeOfStep
}

// findIndependentGroups returns nil unless simulating the groups separately pays: each
// can then use its own method, and their branches add instead of multiplying.
func (s *simulation) findIndependentGroups() *groups {
	if s.isGroup || s.Shots > MaxTrajectories {
		return nil
	}
	sets, nodeOfStep := s.connectNodes()
	wireCounts, isSeparate := make([]int32, len(sets.parent)), make([]bool, len(sets.parent))
	for w := range int32(s.wireCount) {
		root := sets.find(w)
		wireCounts[root]++
		isSeparate[root] = wireCounts[root] > maxSerialQubits
	}
	for i, step := range s.steps {
		if gate := s.circuit.GateAt(i); step.live && !gate.Unitary() && gate.Class() != circuit.Marker {
			isSeparate[sets.find(nodeOfStep[i])] = true
		}
	}
	g, groupOfRoot, separateCount, hasRest := &groups{ofStep: nodeOfStep}, make([]int32, len(sets.parent)), 0, false
	for w := int32(1); int(w) < s.wireCount; w++ {
		if root := sets.find(w); !isSeparate[root] {
			hasRest = true
		} else if groupOfRoot[root] == 0 {
			groupOfRoot[root] = int32(1 + separateCount%maxGroupCount)
			separateCount++
		}
	}
	// One group is worth separating from the small ones only if it is costly.
	if separateCount == 0 || separateCount == 1 && (!hasRest || s.pathCost < largeCost) {
		return nil
	}
	g.isMerged = separateCount > maxGroupCount
	g.count, g.ofNode = 1+min(separateCount, maxGroupCount), make([]int32, s.wireCount+s.keyFormat.BitCount)
	for node := range g.ofNode {
		g.ofNode[node] = groupOfRoot[sets.find(int32(node))]
	}
	for i, node := range nodeOfStep {
		g.ofStep[i] = groupOfRoot[sets.find(node)]
	}
	return g
}

// newGroupPart returns the part of s for one group. Each of its terms is the group's
// factor of a term of s, and has its own output.
func (s *simulation) newGroupPart(g *groups, group int32) *simulation {
	part := s.newPart()
	part.isGroup, part.Seed, part.foreignBits = !g.isMerged, stats.DeriveSeed(s.Seed, uint64(group)), counts.NewBits(s.keyFormat.BitCount)
	for i := range part.steps {
		part.steps[i].live = part.steps[i].live && g.ofStep[i] == group
	}
	part.readouts = slices.DeleteFunc(part.readouts, func(r readout) bool { return g.ofNode[r.wire] != group })
	for bit := range s.keyFormat.BitCount {
		part.foreignBits.Set(bit, g.ofNode[s.wireCount+bit] != group || s.foreignBits != nil && s.foreignBits.IsSet(bit))
	}
	part.terms, part.outputCount = make([]observableTerm, len(s.terms)), len(s.terms)
	for i, term := range s.terms {
		var factor pauli.String
		for qubit, operator := range term.Factors() {
			if g.ofNode[s.wireOf[qubit]] == group {
				factor.Set(qubit, operator)
			}
		}
		part.terms[i] = observableTerm{factor, 1, i}
	}
	part.basisStates = nil
	for _, basisState := range s.basisStates {
		own := slices.Clone(basisState)
		for qubit, w := range s.wireOf {
			own.Set(qubit, own.IsSet(qubit) && g.ofNode[w] == group)
		}
		part.basisStates = append(part.basisStates, own)
	}
	if group > 0 {
		part.globalPhase = 0
	}
	part.renumberWires()
	return part
}

// runGroups simulates each group separately, and combines the results as those of
// independent random variables. A group's outcomes have 1 in the bits of other groups,
// so that outcomes combine by AND.
func (s *simulation) runGroups(g *groups) (*Result, error) {
	if err := s.checkTableMemory(float64(s.Shots), "the counts"); err != nil {
		return nil, err
	}
	result, allOnes := s.newResult(), counts.NewBits(s.keyFormat.BitCount)
	allOnes.SetRange(0, s.keyFormat.BitCount)
	result.Counts = counts.TableFromRows(s.keyFormat, repeatLarge([]uint64(allOnes), s.Shots), repeatLarge([]int{1}, s.Shots))
	if s.Probabilities {
		result.Probabilities.Append(allOnes, 1)
	}
	result.Activation, result.Amplitudes = 1, slices.Repeat([]complex128{1}, len(s.basisStates))
	products, rng := slices.Repeat([]float64{1}, len(s.terms)), stats.NewRand(s.Seed, uint64(g.count))
	for group := range int32(g.count) {
		part, method := s.newGroupPart(g, group), result.Method
		partResult, err := s.runPart(part, g.count, result)
		if err != nil {
			return nil, err
		}
		if part.wireCount == 1 { // an empty group used no method
			result.Method = method
		}
		result.Activation *= partResult.Activation
		result.DiscardedWeight += partResult.DiscardedWeight
		for i := range products {
			products[i] *= partResult.Expectations[i]
		}
		for i := range result.Amplitudes {
			result.Amplitudes[i] *= partResult.Amplitudes[i]
		}
		pairShots(rng, &result.Counts, &partResult.Counts)
		if result.Probabilities, err = s.multiplyDistributions(&result.Probabilities, &partResult.Probabilities); err != nil {
			return nil, err
		}
	}
	result.Method = cmp.Or(result.Method, MethodStatevector)
	for i, term := range s.terms {
		result.Expectations[term.output] += term.coefficient * products[i]
	}
	return result, nil
}

// pairShots combines each row of shots, which is one shot, with a different random shot of other.
func pairShots(rng *rand.Rand, shots, other *counts.Table[int]) {
	order := make([]int32, 0, shots.Len())
	for i, count := range other.Values() {
		for range count {
			order = append(order, int32(i))
		}
	}
	if other.Len() > 1 {
		rng.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	}
	for shot, i := range order {
		intersectBits(shots.Row(shot), other.Row(int(i)))
	}
}

func intersectBits(outcome, other counts.Bits) {
	for i, word := range other {
		outcome[i] &= word
	}
}

func (s *simulation) multiplyDistributions(a, b *counts.Table[float64]) (joint counts.Table[float64], err error) {
	if err := s.checkTableMemory(float64(a.Len())*float64(b.Len()), "the exact probabilities"); err != nil {
		return joint, err
	}
	joint = counts.NewTable[float64](s.keyFormat, a.Len()*b.Len())
	for i, p := range a.Values() {
		for k, q := range b.Values() {
			intersectBits(joint.Append(a.Row(i), p*q), b.Row(k))
		}
		if err := s.ctx.Err(); err != nil {
			return joint, err
		}
	}
	return joint, nil
}
