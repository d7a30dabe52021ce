package statevector

import (
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// A pair is a run of gates on the same two index bits. When it closes, its lowering is
// chosen by cost, in multiply-adds per real number of the state:
//
//	a diagonal                 0, since it merges into the tables of later rotations
//	a rotation with its table  2
//	a controlled 2×2 matrix    2, or less for a CX, which only moves amplitudes
//	a 4×4 matrix               6.5, and it absorbs up to four rotations
//
// A single controlled gate, or a run whose product is diagonal in some basis, is therefore lowered
// directly, and any other run becomes a 4×4 matrix.
type pair struct {
	bitIndices [2]int
	before     [2]circuit.Matrix2 // the pending matrices when the pair opened

	// Until fused is set, the run is one gate on bitIndices[0], controlled by
	// bitIndices[1].
	fused   bool
	gate    circuit.Matrix2
	control Pattern
	product circuit.Matrix4
}

// openPair returns the open pair on bits a and b, after multiplying their pending matrices
// into it, or else opens a new pair.
func (l *fuser) openPair(a, b int) (p *pair, isNew bool) {
	both := bit(a) | bit(b)
	if l.paired&both == both && l.pairOf[a] == l.pairOf[b] {
		p = &l.pairs[l.pairOf[a]]
		if !p.fused {
			p.fused, p.product = true, identity4
			leftMulControlled(&p.product, &p.gate, 0, popCount(p.control.Value))
		}
		for k, bitIndex := range p.bitIndices {
			leftMul(&p.product, &l.pending[bitIndex], k)
			l.setFlushed(bitIndex, false, 1)
		}
		return p, false
	}
	l.closePairs(both)
	l.paired |= both
	l.pairOf[a], l.pairOf[b] = uint8(a), uint8(a)
	p = &l.pairs[a]
	p.bitIndices, p.fused = [2]int{a, b}, false
	for k, bitIndex := range p.bitIndices {
		p.before[k] = l.pending[bitIndex]
		l.setFlushed(bitIndex, false, 1)
	}
	return p, true
}

func (l *fuser) fuseControlled(m *circuit.Matrix2, target int, control Pattern) {
	p, isNew := l.openPair(target, trailingZeros(control.Mask))
	if isNew {
		p.gate, p.control = *m, control
		return
	}
	leftMulControlled(&p.product, m, slices.Index(p.bitIndices[:], target), popCount(control.Value))
	l.extractSwap(p)
}

func (l *fuser) fuse2Q(m *circuit.Matrix4, a, b int) {
	switch p, isNew := l.openPair(a, b); {
	case isNew:
		p.fused, p.product = true, *m
	case p.bitIndices[0] == a:
		p.product = m.Mul(p.product)
	default:
		p.product = m.SwapQubits().Mul(p.product)
	}
	l.extractSwap(&l.pairs[l.pairOf[a]])
}

// extractSwap relabels the qubits of p if its product is a swap times a diagonal, as for
// three CX gates or an iSWAP.
func (l *fuser) extractSwap(p *pair) {
	if !l.isSwapTimesDiagonal(&p.product) {
		return
	}
	p.product[1], p.product[2] = p.product[2], p.product[1]
	l.frame.swapQubitsAt(p.bitIndices[0], p.bitIndices[1])
}

func (l *fuser) closePairs(mask uint64) {
	for mask&l.paired != 0 {
		l.closePair(&l.pairs[l.pairOf[trailingZeros(mask&l.paired)]])
	}
}

func (l *fuser) closePair(p *pair) {
	a, b := p.bitIndices[0], p.bitIndices[1]
	both := bit(a) | bit(b)
	l.paired &^= both
	if p.fused && !hasSupportWithin(&p.product, &identity4) && !l.factorPair(p) {
		for k, bitIndex := range p.bitIndices {
			rightMul(&p.product, &p.before[k], k)
			leftMul(&p.product, &l.pending[bitIndex], k)
			l.setFlushed(bitIndex, false, 1)
		}
		l.addMatrix(entries4(&p.product)[:], both, a, b, Pattern{})
		return
	}
	after := [2]circuit.Matrix2{l.pending[a], l.pending[b]}
	l.pending[a], l.pending[b] = p.before[0], p.before[1]
	l.flushed &^= both
	if p.fused {
		l.lowerDiagonal2Q(&p.product, a, b)
	} else {
		l.lowerSingleGate(p, isDense(&p.before[0]) || isDense(&after[0]))
	}
	for k, bitIndex := range p.bitIndices {
		if after[k] != identity {
			l.fuse1Q(&after[k], bitIndex)
		}
	}
}

// lowerSingleGate lowers a pair of one controlled gate. Next to a rotation of its target,
// a CX is cheaper as H·CZ·H.
func (l *fuser) lowerSingleGate(p *pair, adjacentRotation bool) {
	target := p.bitIndices[0]
	switch control, possible := l.dropConstantControls(p.control); {
	case !possible:
	case control.Mask == 0:
		l.fuse1Q(&p.gate, target)
	case p.gate == pauliX && adjacentRotation:
		l.fuse1Q(&hadamard, target)
		l.lowerPhase(-1, control.With(target, true))
		l.fuse1Q(&hadamard, target)
	default:
		l.lowerControlled1Q(&p.gate, target, control)
	}
}

func (l *fuser) lowerDiagonal2Q(m *circuit.Matrix4, a, b int) {
	onA, onB := circuit.Matrix2{{m[0][0], 0}, {0, m[1][1]}}, circuit.Matrix2{{m[2][2], 0}, {0, m[3][3]}}
	if !isUnitary(&onA) {
		l.lowerControlled1Q(&onA, a, Pattern{bit(b), 0})
		l.lowerControlled1Q(&onB, a, Pattern{bit(b), bit(b)})
		return
	}
	inverse := circuit.Matrix2{{cmplx.Conj(m[0][0]), 0}, {0, cmplx.Conj(m[1][1])}}
	rest := onB.Mul(inverse)
	l.lowerControlled1Q(&rest, a, Pattern{bit(b), bit(b)})
	l.fuse1Q(&onA, a)
}
