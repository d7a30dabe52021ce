package sim

import (
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim/internal/statevector"
)

// applyGate applies a unitary op, and keeps every wire separable that can remain so.
func (fs *factoredState) applyGate(op *circuit.Op) {
	fs.operands, fs.controlValues = fs.operands[:0], fs.controlValues[:0]
	for _, control := range op.Controls {
		w, controlValue := fs.wireOf[control.Index()], !control.Negated()
		if !fs.wires[w].isClassical() {
			fs.operands, fs.controlValues = append(fs.operands, w), append(fs.controlValues, controlValue)
		} else if fs.wires[w].ket[boolToInt(controlValue)] == 0 {
			fs.operands = fs.operands[:0]
			return
		}
	}
	first := fs.wireOf[op.Targets[0]]
	switch {
	case op.Gate == circuit.Hypergraph:
		fs.applyHypergraph(op)
	case len(op.Targets) == 1:
		m := op.Gate.Matrix2(op.Params...)
		fs.applyControlled(&m, first)
	default:
		fs.apply2Q(op, first, fs.wireOf[op.Targets[1]])
	}
}

// entangleOperands moves the pending controls and targets into their subsystem. It returns that
// subsystem's gate queue and the pattern that satisfies the controls.
func (fs *factoredState) entangleOperands(targets ...int32) (ops *statevector.Ops, controls statevector.Pattern) {
	fs.operands = append(fs.operands, targets...)
	for i, w := range fs.operands {
		fs.entangleWire(w)
		if i < len(fs.controlValues) {
			controls = controls.With(fs.getSlot(w), fs.controlValues[i])
		}
	}
	return fs.getQueue(fs.operands[0]), controls
}

// apply1Q applies m, which need not be unitary, to one wire without controls.
func (fs *factoredState) apply1Q(m *circuit.Matrix2, w int32) {
	if wire := &fs.wires[w]; !wire.entangled {
		wire.ket = wire.ket.multiplyBy(m).dropRoundoff()
		return
	}
	fs.getQueue(w).Gate1(*m, fs.getSlot(w), statevector.Pattern{})
}

func (fs *factoredState) applyControlled(m *circuit.Matrix2, target int32) {
	if len(fs.operands) == 0 {
		fs.apply1Q(m, target)
		return
	}
	if wire := &fs.wires[target]; !wire.entangled {
		if eigenvalue, ok := wire.ket.findEigenvalue(m); ok {
			fs.applyPhaseKickback(eigenvalue)
			return
		}
	}
	ops, controls := fs.entangleOperands(target)
	ops.Gate1(*m, fs.getSlot(target), controls)
}

// applyPhaseKickback multiplies by phase the basis states that satisfy the pending controls.
func (fs *factoredState) applyPhaseKickback(phase complex128) {
	switch {
	case absSquared(phase-1) < roundoffSquared:
		fs.operands = fs.operands[:0]
	case len(fs.operands) == 1:
		m, i := pauliMatrices[pauli.I], boolToInt(fs.controlValues[0])
		m[i][i] = phase
		fs.apply1Q(&m, fs.operands[0])
	default:
		ops, controls := fs.entangleOperands()
		ops.Phase(phase, controls)
	}
}

func (fs *factoredState) apply2Q(op *circuit.Op, low, high int32) {
	m := op.Gate.Matrix4(op.Params...)
	if fs.applyWithClassicalTarget(&m, low, high, 0) || fs.applyWithClassicalTarget(&m, high, low, 1) || fs.applyToSeparablePair(&m, low, high) {
		return
	}
	ops, controls := fs.entangleOperands(low, high)
	if op.Gate == circuit.Swap {
		ops.Swap(fs.getSlot(low), fs.getSlot(high), controls)
		return
	}
	ops.Gate2(&m, fs.getSlot(low), fs.getSlot(high), controls)
}

// applyWithClassicalTarget handles a gate that maps the basis state of wire bit to a basis state, as
// rzz and ecr do, and so acts on wire other as a one-qubit gate. position is the bit of m's indices
// that belongs to wire bit. It reports whether it applied m.
func (fs *factoredState) applyWithClassicalTarget(m *circuit.Matrix4, bit, other int32, position int) bool {
	wire := &fs.wires[bit]
	if !wire.isClassical() {
		return false
	}
	from := boolToInt(wire.ket[1] != 0)
	block := func(to int) circuit.Matrix2 {
		row, column, step := to<<position, from<<position, 2>>position
		return circuit.Matrix2{{m[row][column], m[row][column+step]}, {m[row+step][column], m[row+step][column+step]}}
	}
	switch keeping, flipping := block(from), block(1-from); {
	case flipping == circuit.Matrix2{}:
		fs.applyControlled(&keeping, other)
	case keeping == circuit.Matrix2{} && len(fs.operands) == 0:
		fs.apply1Q(&pauliMatrices[pauli.X], bit)
		fs.apply1Q(&flipping, other)
	default:
		return false
	}
	return true
}

// applyToSeparablePair handles an uncontrolled gate that maps two separable wires to a product state.
// It reports whether it applied m.
func (fs *factoredState) applyToSeparablePair(m *circuit.Matrix4, low, high int32) bool {
	a, b := &fs.wires[low], &fs.wires[high]
	if len(fs.operands) > 0 || a.entangled || b.entangled {
		return false
	}
	var image [2]ket // by the value of the high wire
	for i, row := range m {
		for k, entry := range row {
			image[i>>1][i&1] += entry * a.ket[k&1] * b.ket[k>>1]
		}
	}
	if !image[0].isParallel(image[1]) {
		return false
	}
	weight := func(k ket) float64 { return absSquared(k[0]) + absSquared(k[1]) }
	larger := image[boolToInt(weight(image[1]) > weight(image[0]))]
	scale := complex(1/math.Sqrt(weight(larger)), 0)
	a.ket = ket{larger[0] * scale, larger[1] * scale}.dropRoundoff()
	for i, part := range image {
		b.ket[i] = a.ket.dot(part)
	}
	b.ket = b.ket.dropRoundoff()
	return true
}

func (fs *factoredState) applyHypergraph(op *circuit.Op) {
	signs := op.Graph.Signs()
	if len(op.Targets) == 1 {
		fs.apply1Q(&circuit.Matrix2{{1, 0}, {0, complex(float64(signs.At(1)), 0)}}, fs.wireOf[op.Targets[0]])
		return
	}
	slots := make([]int, len(op.Targets))
	for i, q := range op.Targets {
		fs.operands = append(fs.operands, fs.wireOf[q])
		slots[i] = fs.getSlot(fs.wireOf[q])
	}
	ops, _ := fs.entangleOperands()
	ops.Signs(slots, signs.Words())
}

// applyFinalMCX applies the gate program.finalMCX to a flushed state. It sets only the target's
// probability of reading 1, since no other qubit is read afterwards.
func (fs *factoredState) applyFinalMCX(op *circuit.Op) {
	values := make([]wireValue, 0, 8)
	for _, control := range op.Controls {
		values = append(values, wireValue{fs.wireOf[control.Index()], !control.Negated()})
	}
	probability := fs.computeProbability(values)
	if 1-probability < fs.simulation.roundToOne {
		probability = 1
	}
	fs.wires[fs.wireOf[op.Targets[0]]].ket = ket{complex(math.Sqrt(1-probability), 0), complex(math.Sqrt(probability), 0)}
}

// ket is the state of a separable qubit.
type ket [2]complex128

// An amplitude whose square is below roundoffSquared is the round-off of gates that cancel. Dropping
// it returns the qubit to a basis state.
const roundoffSquared = 1e-28

func basisKet(one bool) ket {
	if one {
		return ket{0, 1}
	}
	return ket{1, 0}
}

func absSquared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func (k ket) multiplyBy(m *circuit.Matrix2) ket {
	return ket{m[0][0]*k[0] + m[0][1]*k[1], m[1][0]*k[0] + m[1][1]*k[1]}
}

// dot returns ⟨k|other⟩.
func (k ket) dot(other ket) complex128 { return cmplx.Conj(k[0])*other[0] + cmplx.Conj(k[1])*other[1] }

// isParallel reports whether k and other differ only by a scalar factor, up to round-off.
func (k ket) isParallel(other ket) bool {
	return absSquared(k[0]*other[1]-k[1]*other[0]) < roundoffSquared
}

func (k ket) dropRoundoff() ket {
	for i, z := range k {
		if absSquared(z) < roundoffSquared {
			k[i] = 0
		}
	}
	return k
}

// probabilities returns the probabilities of 0 and 1.
func (k ket) probabilities() [2]float64 {
	zero, one := absSquared(k[0]), absSquared(k[1])
	return [2]float64{zero / (zero + one), one / (zero + one)}
}

// findEigenvalue returns the eigenvalue of m for k, and whether k is an eigenvector.
func (k ket) findEigenvalue(m *circuit.Matrix2) (complex128, bool) {
	image := k.multiplyBy(m)
	if !image.isParallel(k) {
		return 0, false
	}
	overlap := k.dot(image)
	size := math.Sqrt(absSquared(overlap))
	return complex(real(overlap)/size, imag(overlap)/size), true
}
