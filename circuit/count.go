package circuit

import (
	"cmp"
	"slices"
)

// GateCounts counts unitary gates. A hypergraph counts as its C^kZ gates, and both
// branches of a condition count. The body of a while loop counts once.
type GateCounts struct {
	Gates           int `json:"gates"`
	TwoQubitGates   int `json:"two_qubit_gates"`
	MultiQubitGates int `json:"multi_qubit_gates"` // on three qubits or more
}

func (t *GateCounts) addGate(width int) {
	t.Gates++
	if width == 2 {
		t.TwoQubitGates++
	} else if width > 2 {
		t.MultiQubitGates++
	}
}

// KindCount is the number of gates of one kind, as [Gate.Kind] names it.
type KindCount struct {
	Kind     string `json:"kind"`
	Controls int    `json:"controls"`
	Count    int    `json:"count"`
}

// BlockCount holds the gate counts of all outermost blocks with one name.
type BlockCount struct {
	Name string `json:"name"`
	GateCounts
}

// Count holds the gate counts and depths of a circuit.
type Count struct {
	Qubits int `json:"qubits"` // those that a gate, reset or measurement acts on
	GateCounts
	Measurements int `json:"measurements"`
	// Depth is the length of the critical path of gates, resets and measurements. As in Qiskit, a
	// barrier synchronizes its qubits but adds no depth.
	Depth int `json:"depth"`
	// TwoQubitDepth is the depth when only gates on two or more qubits count.
	TwoQubitDepth int `json:"two_qubit_depth"`

	ByKind     []KindCount  `json:"by_kind"`     // by controls, then in the table's order
	ByControls []int        `json:"by_controls"` // indexed by the number of controls
	ByBlock    []BlockCount `json:"by_block"`    // in order of appearance
}

// Count returns the gate counts and depths of c, in one pass.
func (c *Circuit) Count() Count {
	count := Count{ByKind: []KindCount{}, ByControls: []int{}, ByBlock: []BlockCount{}}
	var kinds [GateCount][]int // by gate, then controls
	blocks := blockTracker{indices: map[string]int{}, current: -1}
	depths := depthTracker{qubits: make([]depth, c.qubitCount), clbits: make(clbitDepthTree, 2*c.clbitCount)}
	for op := range c.Expanded() {
		depths.addOp(&op)
		switch {
		case op.Gate.Unitary():
			kinds[op.Gate] = incrementAt(kinds[op.Gate], len(op.Controls))
			count.ByControls = incrementAt(count.ByControls, len(op.Controls))
			count.addGate(op.Width())
			if blocks.current >= 0 {
				count.ByBlock[blocks.current].addGate(op.Width())
			}
		case op.Gate == Measure:
			count.Measurements++
		default:
			blocks.trackMarker(&op, &count)
		}
	}
	for g, byControls := range kinds {
		for controls, n := range byControls {
			if n > 0 {
				count.ByKind = append(count.ByKind, KindCount{Gate(g).Kind(controls), controls, n})
			}
		}
	}
	slices.SortStableFunc(count.ByKind, func(a, b KindCount) int { return cmp.Compare(a.Controls, b.Controls) })
	for _, d := range depths.qubits {
		count.Depth, count.TwoQubitDepth = max(count.Depth, d.total), max(count.TwoQubitDepth, d.entangling)
		if d.used {
			count.Qubits++
		}
	}
	return count
}

func incrementAt(counts []int, i int) []int {
	if i >= len(counts) {
		counts = append(counts, make([]int, i+1-len(counts))...)
	}
	counts[i]++
	return counts
}

// blockTracker tracks the outermost block that encloses the current operation.
type blockTracker struct {
	indices      map[string]int // into Count.ByBlock
	current      int            // −1 outside any block
	nesting      int
	blockNesting int
}

func (t *blockTracker) trackMarker(op *Op, count *Count) {
	switch op.Gate {
	case Begin, If, While:
		if op.Gate == Begin && t.current < 0 {
			if _, known := t.indices[op.Name]; !known {
				t.indices[op.Name] = len(count.ByBlock)
				count.ByBlock = append(count.ByBlock, BlockCount{Name: op.Name})
			}
			t.current, t.blockNesting = t.indices[op.Name], t.nesting
		}
		t.nesting++
	case End:
		if t.nesting--; t.nesting == t.blockNesting {
			t.current = -1
		}
	}
}
