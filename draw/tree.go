package draw

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// node is an operation, or a block or branch with its children.
type node struct {
	op        circuit.Op
	children  []*node
	title     string
	rows      []int // ascending
	gateCount int   // of a folded block
	// reads and writes report whether the node, including folded operations, tests or
	// measures classical bits.
	reads, writes bool
}

// buildTree returns the tree of visible operations. ok is false if it exceeds the size
// limits.
func (d *diagram) buildTree(fold bool) (root *node, ok bool) {
	ops := d.circuit.Expanded()
	if fold {
		ops = func(yield func(circuit.Op) bool) {
			for _, op := range d.circuit.All() {
				if !yield(op) {
					return
				}
			}
		}
	}
	t := treeBuilder{diagram: d, fold: fold, stack: []*node{{}}, measured: map[int]circuit.Qubit{}}
	for op := range ops {
		if t.addOp(op); t.nodeCount > maxElements || t.operandCount > maxArea {
			return nil, false
		}
	}
	for len(t.stack) > 1 {
		t.addOp(circuit.Op{Gate: circuit.End})
	}
	return t.stack[0], true
}

// treeBuilder holds the state of buildTree.
type treeBuilder struct {
	*diagram
	fold                    bool
	stack                   []*node
	foldDepth               int    // nesting depth inside a folded block, or 0 outside one
	foldedRows              []bool // the rows of that block
	measured                map[int]circuit.Qubit
	nodeCount, operandCount int
}

func (t *treeBuilder) addOp(op circuit.Op) {
	inner := t.stack[len(t.stack)-1]
	if t.foldDepth > 0 && t.foldOp(inner, op) {
		return
	}
	n := &node{op: op, reads: op.Cond != nil || op.Gate == circuit.Else, writes: op.Gate == circuit.Measure}
	switch op.Gate {
	case circuit.End:
		t.closeNode()
		return
	case circuit.Else:
		t.closeNode()
		inner, n.title = t.stack[len(t.stack)-1], "else"
		if previous := inner.children[len(inner.children)-1]; len(previous.rows) == 0 {
			n.title = "unless " + formatCondition(t.circuit, previous.op.Cond)
		}
	case circuit.Store:
		n.reads, n.writes, n.rows = true, true, []int{len(t.wires) - 1}
	case circuit.If, circuit.While:
		n.title = op.Gate.String() + " " + formatCondition(t.circuit, op.Cond)
	case circuit.Begin:
		if n.title = sanitizeText(op.Name, maxNameLength); op.Duration != nil && !op.Duration.IsImplicit() {
			n.title += " " + formatSymbolicDuration(op.Duration)
		}
		if t.fold {
			t.foldDepth, t.foldedRows = 1, make([]bool, len(t.wires))
		}
	case circuit.Measure:
		t.measured[op.Clbit] = op.Targets[0]
	case circuit.ReadoutError: // it has no qubit, so it is drawn on the wire of its measurement
		if q, ok := t.measured[op.Clbit]; ok {
			op.Targets = []circuit.Qubit{q}
		}
	case circuit.Hypergraph:
		n.title, n.gateCount = op.Gate.Label(), countGates(op)
	}
	n.op.Controls, n.op.Targets = slices.Clone(op.Controls), slices.Clone(op.Targets)
	for q := range op.Qubits() {
		if row, shown := t.rowOf[q]; shown {
			n.rows = append(n.rows, row)
		}
	}
	slices.Sort(n.rows)
	inner.children = append(inner.children, n)
	if op.Gate.Class() == circuit.Marker {
		t.stack = append(t.stack, n)
	}
	t.nodeCount++
	t.operandCount += op.Width()
}

// foldOp adds op to the folded block. It returns false for the End that closes the block.
func (t *treeBuilder) foldOp(block *node, op circuit.Op) bool {
	switch op.Gate {
	case circuit.Begin, circuit.If, circuit.While:
		t.foldDepth++
	case circuit.End:
		t.foldDepth--
	}
	block.reads, block.writes = block.reads || op.Cond != nil, block.writes || op.Gate == circuit.Measure
	block.gateCount += countGates(op)
	addRow := func(row int) {
		if !t.foldedRows[row] {
			t.foldedRows[row], block.rows = true, append(block.rows, row)
		}
	}
	if op.Gate == circuit.Store {
		block.reads, block.writes = true, true
		addRow(len(t.wires) - 1)
	}
	for q := range op.Qubits() {
		if row, shown := t.rowOf[q]; shown {
			addRow(row)
		}
	}
	return t.foldDepth > 0
}

func (t *treeBuilder) closeNode() {
	n := t.stack[len(t.stack)-1]
	t.stack = t.stack[:len(t.stack)-1]
	for _, child := range n.children {
		n.rows = append(n.rows, child.rows...)
	}
	// An else branch spans the same wires as its if branch.
	var first *node
	if siblings := t.stack[len(t.stack)-1].children; n.op.Gate == circuit.Else && len(n.rows) > 0 {
		first = siblings[len(siblings)-2]
		n.rows = append(n.rows, first.rows...)
	}
	slices.Sort(n.rows)
	if n.rows = slices.Compact(n.rows); first != nil && len(first.rows) > 0 {
		first.rows = n.rows
	}
	t.operandCount += len(n.rows)
}
