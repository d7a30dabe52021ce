package mps

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// gateQueue fuses gates before they reach the tensors. Consecutive gates on one pair of
// qubits form a block, and each qubit has a one-qubit matrix that follows the block.
type gateQueue struct {
	hasBlock    bool
	blockQubits [2]int
	block       circuit.Matrix4

	pending       []pendingMatrix // by qubit; allocated on first use
	pendingQubits []int           // those that have been queued since the last flush
}

type pendingMatrix struct {
	matrix                        circuit.Matrix2
	isSet, isNonunitary, isListed bool
}

var identity = circuit.I.Matrix2()

// Apply1Q applies m to qubit. If isUnitary is false, m may be any operator, and the
// state is not renormalized.
func (s *State) Apply1Q(m circuit.Matrix2, qubit int, isUnitary bool) {
	if s.pending == nil {
		s.pending = make([]pendingMatrix, len(s.sites))
	}
	p := &s.pending[qubit]
	if p.isSet {
		m = m.Mul(p.matrix)
	}
	if !p.isListed {
		s.pendingQubits = append(s.pendingQubits, qubit)
	}
	*p = pendingMatrix{m, true, p.isNonunitary || !isUnitary, true}
}

// takePending removes and returns the pending matrix of qubit.
func (s *State) takePending(qubit int) (p pendingMatrix) {
	if s.pending == nil || !s.pending[qubit].isSet {
		return pendingMatrix{matrix: identity}
	}
	p, s.pending[qubit] = s.pending[qubit], pendingMatrix{isListed: true}
	return p
}

// Apply2Q applies m to two qubits, of which low is the low bit of m's indices.
func (s *State) Apply2Q(m circuit.Matrix4, low, high int) {
	if low > high {
		m, low, high = m.SwapQubits(), high, low
	}
	if s.blockQubits != [2]int{low, high} {
		s.flushBlock()
	}
	if a, b := s.takePending(low), s.takePending(high); a.isSet || b.isSet {
		m = m.Mul(circuit.Tensor(a.matrix, b.matrix))
	}
	if s.hasBlock {
		m = m.Mul(s.block)
	}
	s.hasBlock, s.blockQubits, s.block = true, [2]int{low, high}, m
}

// Swap exchanges two qubits by relabeling their sites.
func (s *State) Swap(a, b int) {
	s.flushBlock()
	s.flushQubit(a)
	s.flushQubit(b)
	s.relabel(a, b)
}

func (s *State) relabel(a, b int) {
	s.siteOf[a], s.siteOf[b] = s.siteOf[b], s.siteOf[a]
	s.qubitAt[s.siteOf[a]], s.qubitAt[s.siteOf[b]] = a, b
}

// ApplyControlled applies op, a gate with a matrix and any number of controls.
func (s *State) ApplyControlled(op *circuit.Op) {
	s.flushBlock()
	for qubit := range op.Qubits() {
		s.flushQubit(qubit)
	}
	var controls []circuit.Qubit
	for _, control := range op.Controls {
		t, satisfying := s.sites[s.siteOf[control.Index()]], 1
		if control.Negated() {
			satisfying = 0
		}
		isSeparable := t.left == 1 && t.right == 1
		if isSeparable && t.data[satisfying] == 0 {
			return
		}
		if !isSeparable || t.data[1-satisfying] != 0 {
			controls = append(controls, control)
		}
	}
	switch first := int(op.Targets[0]); {
	case len(op.Targets) == 2:
		s.applyTerms(controls, op.Targets, decomposeGate(op.Gate.Matrix4(op.Params...), len(controls) > 0))
	case len(controls) == 0:
		s.Apply1Q(op.Gate.Matrix2(op.Params...), first, true)
	default:
		m := op.Gate.Matrix2(op.Params...)
		m[0][0]--
		m[1][1]--
		s.applyTerms(controls, op.Targets, []productTerm{{m}})
	}
}

func (s *State) flushBlock() {
	if s.hasBlock {
		s.hasBlock = false
		s.applyBlock(s.block, s.blockQubits[0], s.blockQubits[1])
	}
}

// flushQubit applies the pending matrix of qubit. The block must have been flushed.
func (s *State) flushQubit(qubit int) {
	if p, site := s.takePending(qubit), s.siteOf[qubit]; p.isSet && (!p.isNonunitary || s.moveCenter(site, false)) {
		s.sites[site] = s.sites[site].transform(&p.matrix)
	}
}

// Flush applies all queued gates, and returns the first error that the state has met.
func (s *State) Flush() error {
	s.flushBlock()
	slices.SortFunc(s.pendingQubits, func(a, b int) int { return s.siteOf[a] - s.siteOf[b] })
	if 2*s.center > len(s.sites) { // sweep from the nearer end
		slices.Reverse(s.pendingQubits)
	}
	for _, qubit := range s.pendingQubits {
		s.flushQubit(qubit)
		s.pending[qubit].isListed = false
	}
	s.pendingQubits = s.pendingQubits[:0]
	return s.err
}

// Err returns the first error that the state has met.
func (s *State) Err() error { return s.err }
