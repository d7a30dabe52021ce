package statevector

import (
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
)

type nodeKind uint8

const (
	nodeTerm     nodeKind = iota // multiply by z where all bits of controlMask are 1
	nodeRotation                 // multiply by z where bit a is 1, then rotate bit a
	nodeMatrix                   // controlled matrix on the bits of targetMask
	nodeMCX                      // controlled X on bit a
	nodeSigns
)

// A node is an operation on index bits. Two nodes commute unless a target of one is a
// target or a control of the other.
type node struct {
	targetMask, controlMask, controlValue uint64
	z, gain                               complex128
	tangent                               float64
	data                                  int32 // index into fuser.numbers, or into fuser.signs
	kind                                  nodeKind
	a, b                                  uint8 // the bit indices in targetMask
	stage                                 uint8 // number of active bits when the node runs
}

// maxTermBits is the most controls of a phase that is merged into phase tables. A phase
// with more touches so few amplitudes that it is cheaper on its own.
const maxTermBits = 3

// A fuser converts operations to nodes. Each index bit has a pending one-qubit matrix,
// which accumulates one-qubit gates and is flushed to a node only when a multi-qubit gate
// requires it.
type fuser struct {
	frame      *frame
	pending    [MaxQubits]circuit.Matrix2
	flushed    uint64 // bits whose pending matrix is diag(1, phase) or X·diag(1, phase)
	active     uint64 // bits that a node has targeted; all others are 0
	paired     uint64 // bits in an open pair
	pairOf     [MaxQubits]uint8
	pairs      [MaxQubits]pair
	scaleRange float64 // bound on the factor by which global scaling changes the squared norm

	factorsPairs bool // whether to look for diagonals in other bases

	nodes   []node
	numbers []complex128
	signs   []signSource
}

func (l *fuser) startWindow(f *frame, qubits int) {
	l.frame, l.flushed, l.active = f, lowMask(qubits), lowMask(f.activeBits)
	l.scaleRange, l.factorsPairs = 1, qubits >= minFactoringQubits
	l.nodes, l.numbers, l.signs = l.nodes[:0], l.numbers[:0], l.signs[:0]
	for p := range qubits {
		l.setFlushed(p, f.flips&bit(p) != 0, 1)
	}
}

// finishWindow flushes every pending matrix to nodes and to the frame's flips.
func (l *fuser) finishWindow(qubits int) {
	l.frame.flips = l.flushBits(lowMask(qubits))
	for p := range qubits {
		l.flushPhase(p)
	}
}

func (l *fuser) addNode(n node) {
	l.nodes = append(l.nodes, n)
	l.active |= n.targetMask
}

func (l *fuser) addControlled(n node, when Pattern) {
	// Closing a pair can reveal that a control bit is still 0.
	if when.Value&^l.active == 0 {
		n.controlMask, n.controlValue = when.Mask&l.active, when.Value
		l.addNode(n)
	}
}

func (l *fuser) addMatrix(m []complex128, targetMask uint64, a, b int, when Pattern) {
	l.addControlled(node{kind: nodeMatrix, targetMask: targetMask, a: uint8(a), b: uint8(b), data: int32(len(l.numbers))}, when)
	l.numbers = append(l.numbers, m...)
}

// flushPhase emits the pending phase of the flushed bit p. A pending X stays pending.
func (l *fuser) flushPhase(p int) {
	u := &l.pending[p]
	if z := snapPhase(u[0][1] + u[1][1]); z != 1 && l.active&bit(p) != 0 {
		l.addNode(node{kind: nodeTerm, controlMask: bit(p), z: z})
	}
	l.setFlushed(p, u[0][0] == 0, 1)
}

// lowerMCX lowers a multi-controlled X.
func (l *fuser) lowerMCX(target int, when Pattern) {
	when.Value ^= l.flushBits(when.Mask|bit(target)) & when.Mask
	l.flushPhase(target)
	l.addControlled(node{kind: nodeMCX, targetMask: bit(target), a: uint8(target)}, when)
}

// lowerSwap lowers a controlled swap of bits a and b as three controlled X gates, which
// add no rounding error.
func (l *fuser) lowerSwap(a, b int, when Pattern) {
	for range 3 {
		l.lowerMCX(a, when.With(b, true))
		a, b = b, a
	}
}

// lowerOp lowers o, which may be of any kind except opSigns.
func (l *fuser) lowerOp(o *op, numbers []complex128) {
	f := l.frame
	when, possible := l.dropConstantControls(f.mapPattern(o.when))
	if !possible {
		return
	}
	a, b, numbers := int(f.bitIndex[o.a]), int(f.bitIndex[o.b]), numbers[o.data:]
	switch {
	case o.kind == opGate1:
		l.lowerGate1Q(asMatrix2(numbers), a, when)
	case o.kind == opGate2:
		l.lowerGate2Q(asMatrix4(numbers), a, b, when)
	case o.kind == opSwap && when.Mask == 0:
		f.bitIndex[o.a], f.bitIndex[o.b] = uint8(b), uint8(a)
	case o.kind == opSwap:
		l.lowerSwap(a, b, when)
	case popCount(when.Mask) == 2:
		m, target := phaseAsGate(numbers[0], when)
		l.lowerGate1Q(&m, target, when.without(bit(target)))
	default:
		l.lowerPhase(numbers[0], when)
	}
}

// phaseAsGate expresses the phase z as a diagonal gate on the lowest bit of when.
func phaseAsGate(z complex128, when Pattern) (m circuit.Matrix2, target int) {
	m, target = identity, trailingZeros(when.Mask)
	entries2(&m)[3*(when.Value>>target&1)] = z
	return m, target
}

// dropConstantControls removes from when the controls that are still in a basis state.
// possible is false if one of them is not satisfied.
func (l *fuser) dropConstantControls(when Pattern) (rest Pattern, possible bool) {
	for m := when.Mask &^ (l.active | l.paired); m != 0; m &= m - 1 {
		p := trailingZeros(m)
		if isDense(&l.pending[p]) {
			continue
		}
		if l.flushPending(p) != (when.Value&bit(p) != 0) {
			return when, false
		}
		when = when.without(bit(p))
	}
	return when, true
}

func (l *fuser) lowerGate1Q(m *circuit.Matrix2, target int, when Pattern) {
	switch popCount(when.Mask) {
	case 0:
		l.fuse1Q(m, target)
	case 1:
		l.fuseControlled(m, target, when)
	default:
		l.lowerControlled1Q(m, target, when)
	}
}

func (l *fuser) lowerGate2Q(m *circuit.Matrix4, a, b int, when Pattern) {
	if when.Mask == 0 {
		l.fuse2Q(m, a, b)
		return
	}
	when.Value ^= l.flushBits(when.Mask|bit(a)|bit(b)) & when.Mask
	inner := *m
	for k, p := range [2]int{a, b} {
		inverse := l.pending[p].Adjoint()
		rightMul(&inner, &l.pending[p], k)
		leftMul(&inner, &inverse, k)
	}
	l.addMatrix(entries4(&inner)[:], bit(a)|bit(b), a, b, when)
}

// fuse1Q left-multiplies the pending matrix of bit p by m.
func (l *fuser) fuse1Q(m *circuit.Matrix2, p int) {
	u := &l.pending[p]
	if l.flushed&bit(p) != 0 && u[1][1] == 1 {
		u[0][0], u[0][1], u[1][0], u[1][1] = m[0][0], m[0][1], m[1][0], m[1][1]
	} else {
		u[0][0], u[0][1], u[1][0], u[1][1] = m[0][0]*u[0][0]+m[0][1]*u[1][0], m[0][0]*u[0][1]+m[0][1]*u[1][1], m[1][0]*u[0][0]+m[1][1]*u[1][0], m[1][0]*u[0][1]+m[1][1]*u[1][1]
	}
	l.flushed &^= bit(p)
}

// lowerControlled1Q lowers a controlled one-qubit gate without fusing it.
func (l *fuser) lowerControlled1Q(m *circuit.Matrix2, target int, when Pattern) {
	switch {
	case *m == pauliX:
		l.lowerMCX(target, when)
	case m[0][1] != 0 || m[1][0] != 0:
		when.Value ^= l.flushBits(when.Mask|bit(target)) & when.Mask
		// Commute the gate past the target's pending matrix, which stays pending.
		inner := l.pending[target].Adjoint().Mul(m.Mul(l.pending[target]))
		l.addMatrix(entries2(&inner)[:], bit(target), target, 0, when)
	case isUnit(m[0][0]) && m[1][1] != 1:
		l.lowerPhase(m[0][0], when)
		l.lowerPhase(m[1][1]*cmplx.Conj(m[0][0]), when.With(target, true))
	default:
		l.lowerPhase(m[0][0], when.With(target, false))
		l.lowerPhase(m[1][1], when.With(target, true))
	}
}

// lowerPhase lowers a multiplication by z of the amplitudes that match when, without
// fusing it into a pair.
func (l *fuser) lowerPhase(z complex128, when Pattern) {
	if z = snapPhase(z); z == 1 {
		return
	}
	if popCount(when.Mask) > 1 {
		l.closePairs(when.Mask)
	}
	when, possible := l.dropConstantControls(when)
	switch controlCount := popCount(when.Mask); {
	case !possible:
	case controlCount == 0:
		l.scaleState(z)
	case controlCount == 1:
		m, target := phaseAsGate(z, when)
		l.fuse1Q(&m, target)
	default:
		when.Value ^= l.flushDense(when.Mask)
		if isUnit(z) && controlCount <= maxTermBits {
			l.addPhaseTerms(z, when)
		} else {
			l.addFactor(z, when)
		}
	}
}

// addPhaseTerms expands a phase into terms whose control states are all 1. No bit of when
// may have a dense pending matrix.
func (l *fuser) addPhaseTerms(z complex128, when Pattern) {
	switch zeros := when.Mask &^ when.Value; {
	case zeros != 0:
		p := trailingZeros(zeros)
		l.addPhaseTerms(z, when.without(bit(p)))
		l.addPhaseTerms(cmplx.Conj(z), when.With(p, true))
	case when.Mask == 0:
		l.frame.scale *= z
	case popCount(when.Mask) == 1:
		m := &l.pending[trailingZeros(when.Mask)]
		m[0][1], m[1][1] = m[0][1]*z, m[1][1]*z
	default:
		l.addNode(node{kind: nodeTerm, controlMask: when.Mask, z: z})
	}
}

func (l *fuser) addFactor(z complex128, when Pattern) {
	if z != 1 {
		l.addMatrix([]complex128{z}, 0, 0, 0, when)
	}
}

// scaleState multiplies every amplitude by z.
func (l *fuser) scaleState(z complex128) {
	if isUnit(z) {
		l.frame.scale *= z
		return
	}
	l.scaleRange *= max(absSquared(z), 1/absSquared(z))
	l.addFactor(z, Pattern{})
}

// flushBits closes the pairs on the bits of mask and flushes their pending matrices. It
// returns the bits that keep a pending X.
func (l *fuser) flushBits(mask uint64) (flips uint64) {
	l.closePairs(mask)
	for ; mask != 0; mask &= mask - 1 {
		if p := trailingZeros(mask); l.flushPending(p) {
			flips |= bit(p)
		}
	}
	return flips
}

// flushDense flushes the dense pending matrices on the bits of mask, which must be
// unpaired; a diagonal commutes past the others. It returns the bits that keep a pending
// X.
func (l *fuser) flushDense(mask uint64) (flips uint64) {
	for ; mask != 0; mask &= mask - 1 {
		p := trailingZeros(mask)
		if isDense(&l.pending[p]) {
			l.flushPending(p)
		}
		if isMostlyAntidiagonal(&l.pending[p]) {
			flips |= bit(p)
		}
	}
	return flips
}

// flushPending emits the pending matrix of bit p, except for a phase optionally followed
// by an X, and reports whether that X remains. Factoring out the X keeps every tangent in
// [-1, 1].
func (l *fuser) flushPending(p int) (flipped bool) {
	u := l.pending[p]
	if l.flushed&bit(p) != 0 {
		return u[0][0] == 0
	}
	if flipped = isMostlyAntidiagonal(&u); flipped {
		u = circuit.Matrix2{{u[1][0], u[1][1]}, {u[0][0], u[0][1]}}
	}
	residual := complex128(1)
	switch {
	case isDense(&u):
		residual = l.addDense(&u, p)
	case l.active&bit(p) == 0:
		l.scaleState(u[0][0])
	case isUnit(u[0][0]) && isUnit(u[1][1]):
		l.frame.scale *= u[0][0]
		residual = snapPhase(u[1][1] * cmplx.Conj(u[0][0]))
	default:
		l.addFactor(u[0][0], Pattern{bit(p), 0})
		l.addFactor(u[1][1], Pattern{bit(p), bit(p)})
	}
	l.setFlushed(p, flipped, residual)
	return flipped
}

// addDense emits the dense matrix u on bit p, except for a final phase that it returns.
func (l *fuser) addDense(u *circuit.Matrix2, p int) (residual complex128) {
	r, ok := factorRotation(u)
	if !ok {
		l.addMatrix(entries2(u)[:], bit(p), p, 0, Pattern{})
		return 1
	}
	if l.active&bit(p) == 0 {
		r.before = 1
	}
	l.addNode(node{kind: nodeRotation, targetMask: bit(p), a: uint8(p), z: r.before, gain: r.gain, tangent: r.tangent})
	if isUnit(r.after) {
		return r.after
	}
	l.addNode(node{kind: nodeTerm, controlMask: bit(p), z: r.after})
	return 1
}

func (l *fuser) setFlushed(p int, flipped bool, phase complex128) {
	if l.flushed |= bit(p); flipped {
		l.pending[p] = circuit.Matrix2{{0, phase}, {1, 0}}
	} else {
		l.pending[p] = circuit.Matrix2{{1, 0}, {0, phase}}
	}
}
