package draw

import (
	"fmt"
	"io"
	"math"
	"strconv"
)

const (
	qubitPitch  = 46
	qubitRadius = 13
	// The error rates at the ends of the color scale, which is the same for every device
	// so that drawings are comparable.
	lowError, highError = 1e-3, 1e-1
)

func (m *deviceMap) writeSVG(w io.Writer, options Options) error {
	const inset = qubitRadius + 6
	var s svgDocument
	origin := complex(margin+inset, s.drawHeading(options.Title, m.formatCaption())+inset)
	qubitCenter := func(q int) (x, y float64) {
		p := origin + qubitPitch*m.positions[q]
		return real(p), imag(p)
	}
	for _, p := range m.sortedPairs() {
		x1, y1 := qubitCenter(p[0])
		x2, y2 := qubitCenter(p[1])
		m.drawCoupling(&s, x1, y1, x2, y2, m.couplings[p])
	}
	var right, bottom float64
	for q, role := range m.roles {
		x, y := qubitCenter(q)
		s.drawQubit(x, y, qubitRadius, role, strconv.Itoa(q))
		right, bottom = max(right, x+inset), max(bottom, y+inset)
	}
	if end := m.drawLegend(&s, bottom+24); end > margin {
		right, bottom = max(right, end), bottom+36
	}
	return s.writeDocument(w, right+margin, bottom+margin, "A map of "+m.formatCaption())
}

func (m *deviceMap) drawCoupling(s *svgDocument, x1, y1, x2, y2 float64, c *coupling) {
	if c.used && m.Calibrated() {
		s.drawLine(x1, y1, x2, y2, strokeStyle(indigo, 11))
	}
	switch {
	case c.faulty:
		s.drawLine(x1, y1, x2, y2, strokeStyle(rose, 1.5)+` stroke-dasharray="2 3"`)
	case m.Calibrated():
		s.drawLine(x1, y1, x2, y2, strokeStyle(errorColor(math.Log(c.errorRate/lowError)/math.Log(highError/lowError)), 5))
	case c.used:
		s.drawLine(x1, y1, x2, y2, strokeStyle(indigo, 4))
	default:
		s.drawLine(x1, y1, x2, y2, strokeStyle(lightGray, 4))
	}
}

func (s *svgDocument) drawQubit(x, y, radius float64, r role, label string) {
	style, color := outlineStyle(white, lightGray, 1.5), gray
	switch r {
	case faulty:
		style, color = outlineStyle(white, rose, 1.5)+` stroke-dasharray="2 3"`, rose
	case measured:
		s.drawCircle(x, y, 1.3*radius, outlineStyle(white, indigo, 2))
		fallthrough
	case used:
		style, color = fillStyle(indigo), white
	}
	s.drawCircle(x, y, radius, style)
	if label != "" {
		s.drawText(x, y, min(smallFont, 32/float64(len(label))), color, anchorMiddle, label)
	}
}

// errorColor maps level from pale green at 0 through yellow to dark red at 1. Luminance
// decreases monotonically, so the scale is readable in grayscale.
func errorColor(level float64) string {
	stops := [][3]float64{{167, 232, 205}, {245, 200, 90}, {153, 27, 27}}
	level = 2 * min(max(level, 0), 1)
	i := min(int(level), 1)
	channel := func(k int) int { return int(math.Round(stops[i][k] + (stops[i+1][k]-stops[i][k])*(level-float64(i)))) }
	return fmt.Sprintf("#%02x%02x%02x", channel(0), channel(1), channel(2))
}

// drawLegend draws the legend at height y, and returns its right edge.
func (m *deviceMap) drawLegend(s *svgDocument, y float64) (x float64) {
	x = margin
	label := func(text string, gap float64) {
		s.drawText(x, y, smallFont, gray, anchorStart, text)
		x += 0.9*textWidth(text, smallFont) + gap
	}
	addEntry := func(shown bool, r role, text string) {
		if shown {
			s.drawQubit(x+8, y, 6, r, "")
			x += 22
			label(text, 18)
		}
	}
	addEntry(m.countQubits(used) > 0, used, "in use")
	addEntry(m.countQubits(measured) > 0, measured, "measured")
	addEntry(m.hasFaults(), faulty, "faulty")
	if m.Calibrated() {
		const steps, step = 24, 4.0
		label(fmt.Sprintf("two-qubit error, log scale: %g%%", 100*lowError), 4)
		for i := range steps {
			s.drawRect(x, y-4, step+0.5, 8, 0, fillStyle(errorColor(float64(i)/(steps-1))))
			x += step
		}
		x += 6
		label(fmt.Sprintf("%g%%", 100*highError), 4)
	}
	return x
}
