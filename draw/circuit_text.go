package draw

import (
	"fmt"
	"strings"
)

var textMetrics = metrics{
	elementWidth: func(e *element) int {
		if e.box != nil {
			return boxCells(e.box) + 2
		}
		maxWidth := 0
		for _, sym := range e.symbols {
			maxWidth = max(maxWidth, displayWidth(sym.formatText()))
		}
		return maxWidth + 2
	},
	titleWidth: func(f *frame) int { return displayWidth(f.title) + 2 },
	edgeWidth:  3, pitch: 2, above: 1, below: 1, boxed: 1,
}

func (sym symbol) formatText() string {
	switch {
	case sym.shape == meter:
		return "M→" + sym.detail
	case sym.shape == assignment:
		return "╡ " + sym.label + " ╞"
	case sym.shape != labeledBox:
		return [...]string{dot: "●", openDot: "○", plus: "⊕", cross: "×", barrier: "░"}[sym.shape]
	case sym.detail != "":
		return sym.label + "(" + strings.ReplaceAll(sym.detail, ", ", ",") + ")"
	}
	return sym.label
}

func (w wire) label() string {
	switch {
	case w.isClassical:
		return w.register
	case w.register == "$":
		return fmt.Sprint("$", w.index)
	}
	return fmt.Sprintf("%s[%d]", w.register, w.index)
}

// boxCells returns the width of a folded block, with its sides.
func boxCells(f *frame) int {
	if f.top == f.bottom {
		return displayWidth(f.title) + 4
	}
	return max(displayWidth(f.title), displayWidth(f.subtitle)) + 4
}

func (d *diagram) formatText(options Options) string {
	var pages []string
	indent := 0
	for _, wire := range d.wires {
		indent = max(indent, displayWidth(wire.label())+2)
	}
	for _, p := range d.paginate(textMetrics, options.wrapWidth()-indent-1) {
		t := textPage{page: p, indent: indent}
		t.drawPage(d.wires)
		pages = append(pages, t.String())
	}
	return formatHeading(options.Title, "") + strings.Join(pages, "\n")
}

type textPage struct {
	*page
	canvas
	indent int // width of the wire labels, in cells
}

func (t *textPage) drawPage(wires []wire) {
	for row, y := range t.y {
		t.writeString(t.indent-2-displayWidth(wires[row].label()), y, wires[row].label())
		line := '─'
		if wires[row].isClassical {
			line = '═'
		}
		t.fillRow(t.indent-1, t.indent+t.width()+1, y, line)
		if t.hasPrevious {
			t.setCell(t.indent-1, y, '«')
		}
		if t.hasNext {
			t.setCell(t.indent+t.width(), y, '»')
		}
	}
	for _, f := range t.frames {
		if !f.folded {
			t.drawFrame(f)
		}
	}
	for i, column := range t.columns {
		for _, e := range column {
			if x := t.indent + t.columnCenter(i); e.box != nil {
				t.drawBox(e, x)
			} else {
				t.drawElement(e, x)
			}
		}
	}
}

func (t *textPage) drawFrame(f placedFrame) {
	// The corners clockwise from the top left, then horizontal, vertical and wire
	// crossing.
	glyphs := []rune("╭╮╯╰┄┆┆")
	if f.branch {
		glyphs = []rune("╔╗╝╚═║╫")
	}
	left, right := t.indent+f.left, t.indent+f.right
	t.fillRow(left, right+1, f.upper, glyphs[4])
	t.fillRow(left, right+1, f.lower, glyphs[4])
	drawSide := func(x int, upper, lower rune) {
		for y := f.upper; y < f.lower; y++ {
			t.drawVertical(x, y, glyphs[5], glyphs[6])
		}
		t.setCell(x, f.upper, upper)
		t.setCell(x, f.lower, lower)
	}
	if f.opens {
		drawSide(left, glyphs[0], glyphs[3])
	}
	if f.closes {
		drawSide(right, glyphs[1], glyphs[2])
	}
	if title := " " + f.title + " "; f.title != "" && displayWidth(title) < right-left {
		t.writeString(left+1, f.upper, title)
	}
}

func (t *textPage) drawBox(e *element, x int) {
	f := e.box
	left := x - (boxCells(f)-1)/2
	right, upper, lower := left+boxCells(f)-1, t.y[e.top]-1, t.y[e.bottom]+1
	row := func(y int, first, inside, last rune) {
		t.fillRow(left, right, y, inside)
		t.setCell(left, y, first)
		t.setCell(right, y, last)
	}
	row(upper, '┌', '─', '┐')
	for y := upper + 1; y < lower; y++ {
		row(y, '│', ' ', '│')
	}
	row(lower, '└', '─', '┘')
	for _, port := range e.symbols {
		row(t.y[port.row], '┤', ' ', '├')
	}
	t.writeCentered(x, (upper+lower)/2, f.title)
	if e.top != e.bottom {
		t.writeCentered(x, (upper+lower)/2+1, f.subtitle)
	}
}

func (t *textPage) drawElement(e *element, x int) {
	for y := t.y[e.top]; y < t.y[e.bottom] && e.joined; y++ {
		t.drawVertical(x, y, '│', '┼')
	}
	for i, sym := range e.symbols {
		t.writeCentered(x, t.y[sym.row], sym.formatText())
		if sym.shape == barrier && i > 0 && e.symbols[i-1].row == sym.row-1 {
			for y := t.y[sym.row-1]; y < t.y[sym.row]; y++ {
				t.writeString(x, y, sym.formatText())
			}
		}
	}
}
