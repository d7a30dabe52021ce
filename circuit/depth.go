package circuit

// depth holds the lengths of the critical paths that end on a qubit or classical bit.
type depth struct {
	total, entangling int
	used              bool
}

func (d depth) maxWith(other depth) depth {
	return depth{total: max(d.total, other.total), entangling: max(d.entangling, other.entangling)}
}

// clbitDepthTree is a segment tree, so that a condition costs time logarithmic in its width. The
// leaves are the second half, and node i is the maximum of nodes 2i and 2i+1.
type clbitDepthTree []depth

func (tree clbitDepthTree) updateMax(clbit int, d depth) {
	for i := len(tree)/2 + clbit; i > 0; i /= 2 {
		tree[i] = tree[i].maxWith(d)
	}
}

// queryMax returns the maximum depth of the width bits that start at first.
func (tree clbitDepthTree) queryMax(first, width int) (d depth) {
	for low, high := len(tree)/2+first, len(tree)/2+first+width; low < high; low, high = (low+1)/2, high/2 {
		if low%2 == 1 {
			d = d.maxWith(tree[low])
		}
		if high%2 == 1 {
			d = d.maxWith(tree[high-1])
		}
	}
	return d
}

type depthTracker struct {
	qubits          []depth
	clbits          clbitDepthTree
	conditionDepths []depth // for each open marker, the depth at which its enclosing conditions are known
}

func (t *depthTracker) addOp(op *Op) {
	var d depth
	if len(t.conditionDepths) > 0 {
		d = t.conditionDepths[len(t.conditionDepths)-1]
	}
	switch op.Gate {
	case Store:
		op.VisitClbits(func(first, width int) { d = d.maxWith(t.clbits.queryMax(first, width)) }, func(first, width int) {
			for clbit := first; clbit < first+width; clbit++ {
				t.clbits.updateMax(clbit, d)
			}
		})
	case If, While:
		op.VisitClbits(func(first, width int) { d = d.maxWith(t.clbits.queryMax(first, width)) }, ignoreBits)
		fallthrough
	case Begin:
		t.conditionDepths = append(t.conditionDepths, d)
	case End:
		t.conditionDepths = t.conditionDepths[:len(t.conditionDepths)-1]
	case Measure:
		d = d.maxWith(t.clbits.queryMax(op.Clbit, 1))
	}
	operands := [2][]Qubit{op.Controls, op.Targets}
	for _, qubits := range operands {
		for _, q := range qubits {
			d = d.maxWith(t.qubits[q.Index()])
		}
	}
	addsDepth := op.Gate.Unitary() || op.Gate == Measure || op.Gate == Reset
	if addsDepth {
		d.total++
		if op.Width() > 1 {
			d.entangling++
		}
	}
	for _, qubits := range operands {
		for _, q := range qubits {
			wire := &t.qubits[q.Index()]
			*wire = depth{d.total, d.entangling, wire.used || addsDepth}
		}
	}
	if op.Gate == Measure {
		t.clbits.updateMax(op.Clbit, d)
	}
}
