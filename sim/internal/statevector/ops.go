package statevector

import "github.com/qneuron/qneuron/circuit"

// A Pattern selects the basis states i with i&Mask == Value. The zero Pattern selects all
// states. As the condition of a gate, each bit of Mask is a control qubit, and the same
// bit of Value is its control state.
type Pattern struct{ Mask, Value uint64 }

// With returns p narrowed to the states in which qubit has the given value.
func (p Pattern) With(qubit int, one bool) Pattern {
	p.Mask |= 1 << qubit
	if one {
		p.Value |= 1 << qubit
	}
	return p
}

func (p Pattern) without(mask uint64) Pattern { return Pattern{p.Mask &^ mask, p.Value &^ mask} }

type opKind uint8

const (
	opGate1 opKind = iota
	opGate2
	opSwap
	opPhase
	opSigns
)

// op is one entry of an Ops list. It has no pointers, so the garbage collector does not
// scan the list.
type op struct {
	when Pattern
	data uint32 // index into Ops.numbers, or into Ops.signs
	kind opKind
	a, b uint8
}

type signTable struct {
	qubits []int
	bits   []uint64
}

// Ops is a list of operations for State.Apply. The zero value is an empty list. Matrices
// need not be unitary. The qubits of an operation must be distinct, which is not checked.
type Ops struct {
	list    []op
	numbers []complex128
	signs   []signTable
}

// Len returns the number of operations.
func (o *Ops) Len() int { return len(o.list) }

// Reset empties the list and keeps its capacity.
func (o *Ops) Reset() {
	clear(o.signs)
	o.list, o.numbers, o.signs = o.list[:0], o.numbers[:0], o.signs[:0]
}

func (o *Ops) appendOp(kind opKind, a, b int, when Pattern) {
	o.list = append(o.list, op{when, uint32(len(o.numbers)), kind, uint8(a), uint8(b)})
}

// Gate1 appends m on target, applied where the controls match.
func (o *Ops) Gate1(m circuit.Matrix2, target int, when Pattern) {
	if m[0][0] == 1 && m[0][1] == 0 && m[1][0] == 0 {
		o.Phase(m[1][1], when.With(target, true))
		return
	}
	o.appendOp(opGate1, target, 0, when)
	o.numbers = append(o.numbers, m[0][0], m[0][1], m[1][0], m[1][1])
}

// Gate2 appends m on two targets, applied where the controls match.
func (o *Ops) Gate2(m *circuit.Matrix4, low, high int, when Pattern) {
	o.appendOp(opGate2, low, high, when)
	o.numbers = append(o.numbers, entries4(m)[:]...)
}

// Swap appends a swap of qubits a and b, applied where the controls match. Without
// controls it only relabels the qubits.
func (o *Ops) Swap(a, b int, when Pattern) { o.appendOp(opSwap, a, b, when) }

// Phase appends a multiplication by z of the amplitudes that match. With the
// zero Pattern it is a global phase or scale; with z = -1 it is a C^kZ.
func (o *Ops) Phase(z complex128, when Pattern) {
	o.appendOp(opPhase, 0, 0, when)
	o.numbers = append(o.numbers, z)
}

// Signs appends a diagonal of signs. An amplitude is negated if bit j of the
// table is set (bit j%64 of word j/64), where bit k of j is the value of
// qubits[k]. The list keeps both slices, and never writes to them.
func (o *Ops) Signs(qubits []int, table []uint64) {
	o.list = append(o.list, op{kind: opSigns, data: uint32(len(o.signs))})
	o.signs = append(o.signs, signTable{qubits, table})
}
