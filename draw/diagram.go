package draw

import (
	"fmt"
	"io"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/text"
)

// Size limits of a circuit diagram.
const (
	maxOpenGates = 300 // AutoBlocks folds the blocks of a larger circuit
	maxAllWires  = 32  // idle wires are hidden in a wider circuit
	maxWires     = 2048
	maxElements  = 20_000
	maxArea      = 1 << 20 // wires times columns
)

// Circuit draws c, wrapped at options.Width. A measurement is labeled with the bit that it
// writes, a condition is drawn as a frame around its branch, and assignments to classical bits are drawn
// on a double wire below the qubits.
func Circuit(w io.Writer, c *circuit.Circuit, options Options) error {
	d, err := newDiagram(c, options)
	if err != nil {
		return err
	}
	if options.Format == SVG {
		return d.writeSVG(w, options)
	}
	_, err = io.WriteString(w, d.formatText(options))
	return err
}

// diagram is a circuit laid out in rows and columns, independent of the format.
type diagram struct {
	wires   []wire
	columns [][]*element
	frames  []*frame // outermost first

	circuit    *circuit.Circuit
	rowOf      map[int]int // by qubit
	nextColumn []int       // for each row, the column after its last element
	// The columns after the last measurement and after the last condition. These must stay
	// in order although no wire connects them.
	afterWrites, afterReads int
}

type wire struct {
	register string // "$" on a device
	index    int
	// isClassical marks the last wire of a circuit that assigns to classical bits. The assignments are drawn on it.
	isClassical bool
}

// element is one operation, or one folded block.
type element struct {
	top, bottom int
	symbols     []symbol
	joined      bool          // by a vertical line
	class       circuit.Class // determines the color
	box         *frame        // set for a folded block, whose symbols are its ports
}

// frame is the outline of a block or of a branch.
type frame struct {
	title, subtitle string
	branch, folded  bool
	top, bottom     int
	first, last     int // the columns of its edges
	// above and below are the numbers of nested frames, including this one, whose edges
	// are stacked above its top row and below its bottom row.
	above, below int
}

func newDiagram(c *circuit.Circuit, options Options) (*diagram, error) {
	d := &diagram{circuit: c, rowOf: map[int]int{}}
	used, gates := findUsedQubits(c)
	hideIdle := !options.IdleWires && (c.Physical() || c.Qubits() > maxAllWires)
	for _, r := range c.QubitRegisters() {
		name := sanitizeText(r.Name, maxNameLength)
		if c.Physical() {
			name = "$"
		}
		for i := range r.Size {
			if used[r.First+i] || !hideIdle {
				d.rowOf[r.First+i] = len(d.wires)
				d.wires = append(d.wires, wire{register: name, index: i})
			}
		}
	}
	if c.Has(circuit.Store) {
		d.wires = append(d.wires, wire{register: "bits", isClassical: true})
	}
	if len(d.wires) > maxWires {
		return nil, fmt.Errorf("a circuit of %d wires is %w: the limit is %d", len(d.wires), ErrTooLarge, maxWires)
	}
	errTooLong := fmt.Errorf("a circuit of %s on %s is %w: the limits are %d gates outside folded blocks, and %d for wires times columns",
		text.Plural(gates, "gate"), text.Plural(len(d.wires), "wire"), ErrTooLarge, maxElements, maxArea)
	fold := options.Blocks == FoldedBlocks || options.Blocks == AutoBlocks && gates > maxOpenGates
	root, ok := d.buildTree(fold)
	if !ok {
		return nil, errTooLong
	}
	d.nextColumn = make([]int, len(d.wires))
	d.layoutNodes(root.children)
	if len(d.wires)*len(d.columns) > maxArea {
		return nil, errTooLong
	}
	return d, nil
}

// findUsedQubits returns which qubits an operation other than a barrier acts on, and the
// number of gates in c.
func findUsedQubits(c *circuit.Circuit) (used []bool, gates int) {
	used = make([]bool, c.Qubits())
	for _, op := range c.All() {
		if gates += countGates(op); op.Gate != circuit.Barrier {
			for q := range op.Qubits() {
				used[q] = true
			}
		}
	}
	return used, gates
}

func countGates(op circuit.Op) int {
	switch {
	case op.Gate == circuit.Hypergraph:
		return op.Graph.Len()
	case op.Gate.Unitary():
		return 1
	}
	return 0
}

// layoutNodes assigns each of nodes to its leftmost free column, and returns their frames,
// excluding nested ones.
func (d *diagram) layoutNodes(nodes []*node) (frames []*frame) {
	for _, n := range nodes {
		if len(n.rows) == 0 {
			continue
		}
		e := &element{top: n.rows[0], bottom: n.rows[len(n.rows)-1], class: n.op.Gate.Class()}
		if n.reads {
			d.nextColumn[e.top] = max(d.nextColumn[e.top], d.afterWrites)
		}
		if n.writes {
			d.nextColumn[e.top] = max(d.nextColumn[e.top], d.afterReads)
		}
		column := d.reserveColumn(e.top, e.bottom)
		if n.reads {
			d.afterReads = max(d.afterReads, column+1)
		}
		if n.writes {
			d.afterWrites = max(d.afterWrites, column+1)
		}
		if e.class != circuit.Marker && n.op.Gate != circuit.Hypergraph {
			e.symbols, e.joined = d.buildSymbols(n.op)
			d.columns[column] = append(d.columns[column], e)
		} else {
			frames = append(frames, d.layoutFrame(n, e, column))
		}
	}
	return frames
}

// layoutFrame adds the block or branch n, which starts with e in column.
func (d *diagram) layoutFrame(n *node, e *element, column int) *frame {
	f := &frame{title: n.title, top: e.top, bottom: e.bottom, first: column, last: column, above: 1, below: 1}
	f.branch, f.folded = n.op.Cond != nil || n.op.Gate == circuit.Else, len(n.children) == 0
	d.frames = append(d.frames, f)
	if f.folded {
		e.box, f.subtitle = f, text.Plural(n.gateCount, "gate")
		for _, row := range n.rows {
			e.symbols = append(e.symbols, symbol{row: row})
		}
		d.columns[column] = append(d.columns[column], e)
		return f
	}
	for _, inner := range d.layoutNodes(n.children) {
		if inner.top == f.top {
			f.above = max(f.above, inner.above+1)
		}
		if inner.bottom == f.bottom {
			f.below = max(f.below, inner.below+1)
		}
	}
	f.last = d.reserveColumn(f.top, f.bottom)
	return f
}

// reserveColumn reserves the first column in which rows top to bottom are free.
func (d *diagram) reserveColumn(top, bottom int) (column int) {
	rows := d.nextColumn[top : bottom+1]
	column = slices.Max(rows)
	for i := range rows {
		rows[i] = column + 1
	}
	if column == len(d.columns) {
		d.columns = append(d.columns, nil)
	}
	return column
}
