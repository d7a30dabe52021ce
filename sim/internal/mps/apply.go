package mps

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

var swapMatrix = circuit.Swap.Matrix4()

// applyBlock applies m to the qubits low and high, at any distance.
func (s *State) applyBlock(m circuit.Matrix4, low, high int) {
	targets := []circuit.Qubit{circuit.Qubit(low), circuit.Qubit(high)}
	s.moveHub(targets)
	switch a, b := s.siteOf[low], s.siteOf[high]; b - a {
	case 1:
		s.applyAdjacent(&m, a)
	case -1:
		m = m.SwapQubits()
		s.applyAdjacent(&m, b)
	default:
		s.applyTerms(nil, targets, decomposeGate(m, false))
	}
}

// applyAdjacent applies m to the sites site and site+1, and moves the center across them.
func (s *State) applyAdjacent(m *circuit.Matrix4, site int) {
	isRightward := s.center <= site
	if !s.moveCenter(min(max(s.center, site), site+1), false) || !s.chargeDecomposition(2*s.sites[site].left, 2*s.sites[site+1].right) {
		return
	}
	left, right := s.sites[site].left, s.sites[site+1].right
	pair := multiplyMatrices(s.sites[site].groupLeft(), s.sites[site+1].groupRight())
	for l := range left {
		zero, one := pair.row(2*l), pair.row(2*l+1)
		for r := range right {
			a, b, c, d := zero[r], one[r], zero[right+r], one[right+r]
			zero[r] = m[0][0]*a + m[0][1]*b + m[0][2]*c + m[0][3]*d
			one[r] = m[1][0]*a + m[1][1]*b + m[1][2]*c + m[1][3]*d
			zero[right+r] = m[2][0]*a + m[2][1]*b + m[2][2]*c + m[2][3]*d
			one[right+r] = m[3][0]*a + m[3][1]*b + m[3][2]*c + m[3][3]*d
		}
	}
	if isRightward {
		remainder := s.splitLeft(pair, site, true)
		s.sites[site+1], s.center = tensor{remainder.rows, right, remainder.data}, site+1
	} else {
		remainder := s.splitRight(pair, site+1, true)
		s.sites[site], s.center = tensor{left, remainder.columns, remainder.data}, site
	}
}

// moveHub moves a hub among operands along the chain, until it is next to another
// operand. A hub's next gate is usually nearby, which makes all of its gates short.
func (s *State) moveHub(operands []circuit.Qubit) {
	i := slices.IndexFunc(operands, func(q circuit.Qubit) bool { return s.isHub[q.Index()] })
	if i < 0 {
		return
	}
	hub, offset := operands[i].Index(), len(s.sites)
	for k, q := range operands {
		if d := s.siteOf[q.Index()] - s.siteOf[hub]; k != i && max(d, -d) < max(offset, -offset) {
			offset = d
		}
	}
	for step := min(max(offset, -1), 1); offset != step; offset -= step {
		site := s.siteOf[hub]
		s.applyAdjacent(&swapMatrix, min(site, site+step))
		s.relabel(hub, s.qubitAt[site+step])
	}
}

// productTerm is a tensor product of one matrix for each target of a gate.
type productTerm [2]circuit.Matrix2

// decomposeGate returns the fewest terms that sum to m, or to m − I if subtractIdentity is set.
func decomposeGate(m circuit.Matrix4, subtractIdentity bool) []productTerm {
	reshuffled := newMatrix(4, 4)
	for i := range 4 {
		if subtractIdentity {
			m[i][i]--
		}
		for j, entry := range m[i] {
			reshuffled.row(i&1<<1 | j&1)[i&2|j>>1] = entry
		}
	}
	if computeSquaredNorm(reshuffled.data) < roundoffWeight {
		return nil
	}
	f := decomposeQR(reshuffled)
	terms := make([]productTerm, f.basis.rows)
	for k := range terms {
		for side, v := range [2][]complex128{f.coefficients.row(k), f.basis.row(k)} {
			terms[k][side] = circuit.Matrix2{{v[0], v[1]}, {v[2], v[3]}}
		}
	}
	return terms
}

// transition is one entry of a matrix product operator (MPO): the matrix that acts on a
// site between the channel from of its left bond and the channel to of its right bond.
type transition struct {
	from, to int
	matrix   circuit.Matrix2
}

// applyTerms applies the sum of terms to targets as an MPO. With controls, it applies the
// identity plus that sum times the projector on the satisfied controls.
func (s *State) applyTerms(controls, targets []circuit.Qubit, terms []productTerm) {
	if len(terms) == 0 {
		return
	}
	operands := slices.Concat(controls, targets)
	s.moveHub(operands)
	slices.SortFunc(operands, func(a, b circuit.Qubit) int { return s.siteOf[a.Index()] - s.siteOf[b.Index()] })
	first, last := s.siteOf[operands[0].Index()], s.siteOf[operands[len(operands)-1].Index()]
	cost, channelCount := 0.0, max(len(terms), 2)
	for _, t := range s.sites[first:last] {
		cost += estimateDecomposition(2*channelCount*t.left, channelCount*t.right)
	}
	if s.err == nil && cost > s.options.MaxGateCost {
		s.err = ErrCostlyGate
	}
	if !s.moveCenter(min(max(s.center, first), last), false) {
		return
	}
	// The gate's part has one channel per term between two targets, and otherwise one. With
	// controls, the identity has a further channel after those.
	width, extra, carry := 1, min(len(controls), 1), matrix{}
	var transitions []transition
	for site := first; site <= last; site++ {
		operand, nextWidth := operands[0], width
		isOperand, side := s.siteOf[operand.Index()] == site, slices.Index(targets, operand)
		if transitions = transitions[:0]; isOperand {
			operands = operands[1:]
		}
		if isOperand && side >= 0 {
			if nextWidth = 1; width == 1 {
				nextWidth = len(terms)
			}
			for k := range terms {
				transitions = append(transitions, transition{min(k, width-1), min(k, nextWidth-1), terms[k][side]})
			}
		} else {
			m := identity
			if isOperand && operand.Negated() {
				m[1][1] = 0
			} else if isOperand {
				m[0][0] = 0
			}
			for k := range width {
				transitions = append(transitions, transition{k, k, m})
			}
		}
		if extra > 0 {
			transitions = append(transitions, transition{width, nextWidth, identity})
		}
		leftChannels, rightChannels := width+extra, nextWidth+extra
		if site == first {
			leftChannels = 1
		}
		if site == last {
			rightChannels = 1
		}
		if width = nextWidth; !s.chargeDecomposition(2*leftChannels*s.sites[site].left, rightChannels*s.sites[site].right) {
			return
		}
		t := s.sites[site].expand(transitions, leftChannels, rightChannels)
		if site > first {
			t = tensor{carry.rows, t.right, multiplyMatrices(carry, t.groupRight()).data}
		}
		if s.sites[site] = t; site < last {
			carry = s.splitLeft(t.groupLeft(), site, false)
		}
	}
	s.center = last
	s.moveCenter(first, true)
}

// expand returns the product of t and one site of an MPO. Channels beyond the given
// counts merge into the last one, which closes the MPO at its ends.
func (t tensor) expand(transitions []transition, leftChannels, rightChannels int) tensor {
	e := tensor{leftChannels * t.left, rightChannels * t.right, make([]complex128, leftChannels*rightChannels*len(t.data))}
	source, result := t.groupLeft(), e.groupLeft()
	for _, tr := range transitions {
		firstRow, firstColumn := 2*t.left*min(tr.from, leftChannels-1), t.right*min(tr.to, rightChannels-1)
		for i := range source.rows {
			for value, factor := range tr.matrix[i&1] {
				if factor != 0 {
					addScaled(result.row(firstRow + i)[firstColumn:][:t.right], factor, source.row(i&^1|value))
				}
			}
		}
	}
	return e
}
