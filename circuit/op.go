package circuit

import (
	"iter"

	"github.com/qneuron/qneuron/hsgs"
)

// Qubit is the index of a qubit. As a control it may be wrapped in [Not].
type Qubit uint32

const negatedBit Qubit = 1 << 31

// Not toggles the polarity of a control: Not(3) is satisfied when qubit 3 is |0⟩.
func Not(q Qubit) Qubit { return q ^ negatedBit }

// Negated reports whether q is an open control, which is satisfied by |0⟩.
func (q Qubit) Negated() bool { return q&negatedBit != 0 }

// Index returns the index of the qubit, without its polarity.
func (q Qubit) Index() int { return int(q &^ negatedBit) }

// Range returns the qubits 0 to n−1.
func Range(n int) []Qubit {
	qubits := make([]Qubit, n)
	for i := range qubits {
		qubits[i] = Qubit(i)
	}
	return qubits
}

// Op is one operation. In an Op that a [Circuit] yields, the slices are views of
// the circuit's storage and must not be changed.
type Op struct {
	Gate     Gate
	Controls []Qubit
	Targets  []Qubit
	Params   []float64
	// Exprs is nil for a numeric operation. Otherwise parameter i is Exprs[i] if that is
	// not nil, and Params[i] is then NaN. To add an operation, Params may be nil.
	Exprs []*Expr

	Clbit      int              // of Measure and ReadoutError
	Name       string           // of Begin
	Cond       *Condition       // of If and While
	Assignment *Assignment      // of Store
	Graph      *hsgs.Hypergraph // of Hypergraph
	// Duration, if not nil, makes a Begin a box, or is the length of a Delay, whose parameter is then 0.
	Duration *Duration
}

// Width returns the number of qubits that op acts on, with its controls.
func (op Op) Width() int { return len(op.Controls) + len(op.Targets) }

// Qubits yields the indices of the controls, then those of the targets.
func (op Op) Qubits() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range op.Width() {
			if !yield(op.Operand(i).Index()) {
				return
			}
		}
	}
}

// Operand returns the i-th of the controls followed by the targets.
func (op Op) Operand(i int) Qubit {
	if i < len(op.Controls) {
		return op.Controls[i]
	}
	return op.Targets[i-len(op.Controls)]
}

// Inverse returns the adjoint of op. It preserves the global phase, so it is also exact under
// controls. It panics if op is not unitary.
func (op Op) Inverse() Op {
	if !op.Gate.Unitary() {
		panic("circuit: " + op.Gate.String() + " has no inverse")
	}
	info := &gateTable[op.Gate]
	op.Gate = info.inverse
	op.Params = invertParams(op.Params, info.inverseParams, func(x float64) float64 { return -x })
	op.Exprs = invertParams(op.Exprs, info.inverseParams, func(e *Expr) *Expr {
		if e == nil {
			return nil
		}
		return e.Scale(-1)
	})
	return op
}

func invertParams[T any](params []T, order []int, negate func(T) T) (inverse []T) {
	for i := range params {
		inverse = append(inverse, negate(params[order[i]]))
	}
	return inverse
}

// ParamExpr returns parameter i as an expression, whether it is symbolic or numeric.
func (op Op) ParamExpr(i int) *Expr {
	if op.Exprs != nil && op.Exprs[i] != nil {
		return op.Exprs[i]
	}
	return Const(op.Params[i])
}

// Remap returns op with each qubit q replaced by mapQubit(q); negated controls stay
// negated. The new operands overwrite *buffer, which grows as needed.
func (op Op) Remap(mapQubit func(q int) int, buffer *[]Qubit) Op {
	operands := (*buffer)[:0]
	for i := range op.Width() {
		q := op.Operand(i)
		operands = append(operands, Qubit(mapQubit(q.Index()))|q&negatedBit)
	}
	if *buffer = operands; op.Duration != nil {
		op.Duration = op.Duration.remap(mapQubit)
	}
	op.Controls, op.Targets = operands[:len(op.Controls)], operands[len(op.Controls):]
	return op
}
