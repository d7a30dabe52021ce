package draw

import (
	"fmt"
	"strconv"
	"strings"
)

func (m *deviceMap) formatText() string {
	text := m.formatAdjacencyList()
	if m.lattice {
		text = m.formatLattice()
	}
	var legend []string
	if m.countQubits(used, measured) > 0 {
		legend = append(legend, "(n) in use", "[n] measured", "═ two-qubit gates")
	}
	if m.hasFaults() {
		legend = append(legend, "× faulty")
	}
	if len(legend) > 0 && text != "" {
		text += "\n" + strings.Join(legend, "   ") + "\n"
	}
	return text
}

func (m *deviceMap) formatQubit(q int) string {
	return fmt.Sprintf([...]string{idle: "%d", faulty: "×%d", used: "(%d)", measured: "[%d]"}[m.roles[q]], q)
}

// glyphs returns the horizontal and the vertical character of c.
func (c *coupling) glyphs() [2]rune {
	switch {
	case c.used:
		return [2]rune{'═', '║'}
	case c.faulty:
		return [2]rune{'×', '×'}
	}
	return [2]rune{'─', '│'}
}

func (m *deviceMap) formatLattice() string {
	pitch := len(strconv.Itoa(m.NumQubits()-1)) + 3
	cell := func(q int) (x, y int) {
		return pitch*int(real(m.positions[q])) + (pitch-2)/2, 2 * int(imag(m.positions[q]))
	}
	var c canvas
	for p, coupling := range m.couplings {
		x1, y1 := cell(p[0])
		x2, y2 := cell(p[1])
		if y1 != y2 {
			c.setCell(x1, (y1+y2)/2, coupling.glyphs()[1])
		} else {
			c.fillRow(min(x1, x2), max(x1, x2), y1, coupling.glyphs()[0])
		}
	}
	for q := range m.positions {
		x, y := cell(q)
		c.writeCentered(x, y, m.formatQubit(q))
	}
	return c.String()
}

// formatAdjacencyList returns one line per qubit, listing its neighbors.
func (m *deviceMap) formatAdjacencyList() string {
	lines := make([]string, m.NumQubits())
	for _, p := range m.sortedPairs() {
		for i, q := range p {
			lines[q] += fmt.Sprintf(" %c%d", m.couplings[p].glyphs()[0], p[1-i])
		}
	}
	var text strings.Builder
	for q, line := range lines {
		if line != "" || m.roles[q] != idle || !m.AllToAll() {
			fmt.Fprintf(&text, "%*s:%s\n", len(strconv.Itoa(m.NumQubits()-1))+2, m.formatQubit(q), line)
		}
	}
	return text.String()
}
