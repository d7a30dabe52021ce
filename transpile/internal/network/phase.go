package network

import (
	"math"
	"math/bits"
	"slices"
)

// cliffordRotation is a rotation by quarterTurns·π/2 about the product of axes on qubits.
type cliffordRotation struct {
	qubits       [2]int32
	axes         [2]Axis
	quarterTurns int
}

// ComputePhase returns the global phase of r relative to gates, the network that implements it and
// leaves qubit q on layout[q]. The rotations of both are equal, so it applies the Clifford of r and then
// the inverse of the network's to |0…0⟩, which restores that state with the phase.
func (r *Region) ComputePhase(gates []Gate, layout []int32) float64 {
	s := newStabilizerState(len(layout))
	for _, factor := range r.factors {
		s.applyRotation(cliffordRotation{[2]int32{layout[factor.qubits[0]], layout[factor.qubits[1]]}, factor.axes, factor.quarterTurns})
	}
	for _, g := range slices.Backward(gates) {
		if g.Axes[1] != I {
			s.applyRotation(cliffordRotation{g.Vertices, g.Axes, -1})
			s.applyRotation(cliffordRotation{g.Vertices, [2]Axis{g.Axes[0], I}, 1})
			s.applyRotation(cliffordRotation{g.Vertices, [2]Axis{I, g.Axes[1]}, 1})
			s.phase++
		} else if turns, isClifford := CountQuarterTurns(g.Angle, 0); isClifford {
			s.applyRotation(cliffordRotation{g.Vertices, g.Axes, -turns})
		}
	}
	return float64(s.phase&7) * math.Pi / 4
}

// stabilizerState is a stabilizer state with its global phase.
type stabilizerState struct {
	// generators are in echelon form: pivots[q] is 1 + the index of the one whose lowest X factor is on
	// qubit q, or 0. The others have no X factor.
	generators []pauli
	pivots     []int
	// The amplitude of basisState is not 0, and its phase is phase·π/4.
	basisState [wordCount]uint64
	phase      int
}

func newStabilizerState(qubitCount int) *stabilizerState {
	s := &stabilizerState{pivots: make([]int, qubitCount)}
	for _, images := range newFrame(newIdentityLayout(qubitCount)) {
		s.generators = append(s.generators, images[1])
	}
	return s
}

func (s *stabilizerState) applyRotation(r cliffordRotation) {
	var generator pauli
	for k, axis := range r.axes {
		q := r.qubits[k]
		generator.x[q/64] |= uint64(axis&1) << (q % 64)
		generator.z[q/64] |= uint64(axis>>1) << (q % 64)
		generator.phase += uint8(axis & (axis >> 1)) // Y = iXZ
	}
	turns := r.quarterTurns & 7
	if s.phase += turns & 4; turns&3 == 3 { // which is −1 times a quarter turn about −generator
		s.phase, generator.phase, turns = s.phase+4, generator.phase^2, 1
	}
	for range turns & 3 {
		s.updateAmplitude(&generator)
		s.updateGenerators(&generator)
	}
}

// updateAmplitude updates basisState and phase for the gate (1 − i·p)/√2.
func (s *stabilizerState) updateAmplitude(p *pauli) {
	reduced := *p // acts on the state as p does
	if s.reduce(&reduced) != MaxQubits {
		return // p takes the state to one with a disjoint support
	}
	switch s.computePower(&reduced) { // the amplitude is multiplied by 1 − i·i^power
	case 0:
		s.phase--
	case 2:
		s.phase++
	case 3:
		s.phase += 2*s.computePower(p) - 2
		for i := range s.basisState {
			s.basisState[i] ^= p.x[i]
		}
	}
}

// computePower returns the power of i that p gives to basisState.
func (s *stabilizerState) computePower(p *pauli) int {
	power := int(p.phase)
	for i, word := range s.basisState {
		power += 2 * bits.OnesCount64(word&p.z[i])
	}
	return power & 3
}

// updateGenerators conjugates the generators by (1 − i·p)/√2. It first leaves only one that
// anticommutes with p, by row operations that keep every pivot.
func (s *stabilizerState) updateGenerators(p *pauli) {
	var buffer [MaxQubits]uint8
	anticommuting, last := buffer[:0], -1
	for i := range s.generators {
		if g := &s.generators[i]; g.anticommutes(&p.pauliBits) {
			if anticommuting = append(anticommuting, uint8(i)); last < 0 || g.findLowestX() > s.generators[last].findLowestX() {
				last = i
			}
		}
	}
	if last < 0 {
		return
	}
	g := &s.generators[last]
	for _, i := range anticommuting {
		if int(i) != last {
			s.generators[i].multiply(g, 0)
		}
	}
	if q := g.findLowestX(); q != MaxQubits {
		s.pivots[q] = 0
	}
	g.multiply(p, 1)
	if q := s.reduce(g); q != MaxQubits {
		s.pivots[q] = 1 + last
	}
}

// reduce multiplies p by generators until its lowest X factor is not on a pivot, and returns that qubit.
func (s *stabilizerState) reduce(p *pauli) int {
	for {
		q := p.findLowestX()
		if q == MaxQubits || s.pivots[q] == 0 {
			return q
		}
		p.multiply(&s.generators[s.pivots[q]-1], 0)
	}
}

// findLowestX returns the lowest qubit on which p has an X or a Y, or MaxQubits if there is none.
func (p *pauliBits) findLowestX() int {
	for i, word := range p.x {
		if word != 0 {
			return 64*i + bits.TrailingZeros64(word)
		}
	}
	return MaxQubits
}
