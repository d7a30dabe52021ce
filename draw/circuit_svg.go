package draw

import (
	"html"
	"io"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/text"
)

const (
	gateSide       = 28
	tallGateHeight = 32 // height of a gate with parameters below its name
	gateGap        = 8
	detailFont     = 9.5
	pageGap        = 28
	wireLead       = 8 // the length of wire before the first column and after the last
)

var svgMetrics = metrics{
	elementWidth: func(e *element) int {
		if e.box != nil {
			return int(boxWidth(e.box)) + 2*gateGap
		}
		maxWidth := 0.0
		for _, sym := range e.symbols {
			maxWidth = max(maxWidth, sym.svgWidth())
		}
		return int(maxWidth) + gateGap
	},
	titleWidth: func(f *frame) int { return int(textWidth(f.title, fontSize)) + 4 },
	edgeWidth:  13, pitch: 42, frameOffset: 16, above: 25, below: 7, boxed: 2,
}

func (sym symbol) svgWidth() float64 {
	switch sym.shape {
	case labeledBox, assignment:
		return max(gateSide, textWidth(sym.label, fontSize)+10, textWidth(sym.detail, detailFont)+8)
	case meter:
		return max(tallGateHeight, textWidth(sym.detail, detailFont)+8)
	case plus:
		return 22
	}
	return 14
}

func boxWidth(f *frame) float64 {
	return max(textWidth(f.title, titleFont), textWidth(f.subtitle, smallFont)) + 20
}

func classColor(class circuit.Class) string {
	return [...]string{
		circuit.Diagonal: teal, circuit.Permutation: darkGray, circuit.Dense: indigo,
		circuit.Instruction: gray, circuit.Channel: rose,
	}[class]
}

func (d *diagram) writeSVG(w io.Writer, options Options) error {
	s := svgPage{svgDocument: new(svgDocument), blockColors: map[string]string{}}
	y, width := s.drawHeading(options.Title, ""), 0.0
	for _, wire := range d.wires {
		s.indent = max(s.indent, textWidth(wire.register+strconv.Itoa(wire.index), fontSize))
	}
	s.indent += margin + 10 + wireLead
	for _, s.page = range d.paginate(svgMetrics, options.wrapWidth()-int(s.indent)-wireLead-margin) {
		s.printf("<g transform=\"translate(%v %v)\">\n", s.indent, y)
		s.drawPage(d.wires)
		s.printf("</g>\n")
		y, width = y+float64(s.height)+pageGap, max(width, float64(s.page.width()))
	}
	return s.writeDocument(w, s.indent+width+wireLead+margin, y-pageGap+margin, "A quantum circuit on "+text.Plural(len(d.rowOf), "qubit"))
}

type svgPage struct {
	*svgDocument
	*page
	indent      float64           // x coordinate of the first column
	blockColors map[string]string // color of each block name
}

func (s *svgPage) wireY(row int) float64 { return float64(s.y[row]) }

func (s *svgPage) frameColor(f *frame) string {
	if f.branch {
		return gray
	}
	if s.blockColors[f.title] == "" {
		s.blockColors[f.title] = palette[len(s.blockColors)%len(palette)]
	}
	return s.blockColors[f.title]
}

func (s *svgPage) drawPage(wires []wire) {
	for _, f := range s.frames {
		if !f.folded {
			s.drawFrame(f)
		}
	}
	right := float64(s.page.width()) + wireLead
	for row, wire := range wires {
		y, name := s.wireY(row), formatScript(wire.register, strconv.Itoa(wire.index), "", 1)
		if wire.register == "$" || wire.isClassical {
			name = html.EscapeString(wire.label())
		}
		s.drawMarkup(-wireLead-8, y, fontSize, darkGray, anchorEnd, name)
		if wire.isClassical {
			s.drawLine(-wireLead, y-1.5, right, y-1.5, strokeStyle(gray, 1))
			s.drawLine(-wireLead, y+1.5, right, y+1.5, strokeStyle(gray, 1))
		} else {
			s.drawLine(-wireLead, y, right, y, strokeStyle(gray, 1))
		}
		if s.hasNext {
			s.printf("<path d=\"M%v %vl5 4l-5 4\" %s/>\n", right-5, y-4, outlineStyle("none", gray, 1))
		}
	}
	for i, column := range s.columns {
		for _, e := range column {
			if x := float64(s.columnCenter(i)); e.box != nil {
				s.drawBox(e, x)
			} else {
				s.drawElement(e, x)
			}
		}
	}
}

func (s *svgPage) drawFrame(f placedFrame) {
	const radius = 8
	color, left, right, upper, lower := s.frameColor(f.frame), float64(f.left), float64(f.right), float64(f.upper), float64(f.lower)
	style := tintStyle(color, 0.06, 1) + ` stroke-opacity="0.6"`
	if f.branch {
		style += dashed
	}
	if f.opens && f.closes {
		s.drawRect(left, upper, right-left, lower-upper, radius, style)
	} else {
		// Extend a frame that continues on another page, and clip it at the page edge.
		from, to := left-1, right+1
		if !f.opens {
			left -= 2 * radius
		}
		if !f.closes {
			right += 2 * radius
		}
		s.printf("<svg x=\"%[1]v\" y=\"%[2]v\" width=\"%[3]v\" height=\"%[4]v\" viewBox=\"%[1]v %[2]v %[3]v %[4]v\">\n", from, upper-1, to-from, lower-upper+2)
		s.drawRect(left, upper, right-left, lower-upper, radius, style)
		s.printf("</svg>\n")
	}
	if textWidth(f.title, fontSize)+10 <= float64(f.right-f.left) {
		s.drawMarkup(float64(f.left)+8, upper+11, fontSize, color, anchorStart, formatMathName(f.title))
	}
}

func (s *svgPage) drawBox(e *element, x float64) {
	f := e.box
	color, width, reach := s.frameColor(f), boxWidth(f), float64(svgMetrics.frameOffset+svgMetrics.boxed)
	left, upper, height := x-width/2, s.wireY(e.top)-reach, s.wireY(e.bottom)-s.wireY(e.top)+2*reach
	s.drawRect(left, upper, width, height, 8, fillStyle(white))
	s.drawRect(left, upper, width, height, 8, tintStyle(color, 0.12, 1.5))
	for _, port := range e.symbols {
		s.drawCircle(left, s.wireY(port.row), 2.5, fillStyle(color))
		s.drawCircle(left+width, s.wireY(port.row), 2.5, fillStyle(color))
	}
	offset := min(9, height/5)
	s.drawMarkup(x, upper+height/2-offset, titleFont, color, anchorMiddle, formatMathName(f.title))
	s.drawText(x, upper+height/2+offset+3, smallFont, gray, anchorMiddle, f.subtitle)
}

func (s *svgPage) drawElement(e *element, x float64) {
	color := classColor(e.class)
	if e.joined {
		s.drawLine(x, s.wireY(e.top), x, s.wireY(e.bottom), strokeStyle(color, 2))
	}
	for i, sym := range e.symbols {
		y := s.wireY(sym.row)
		switch sym.shape {
		case dot:
			s.drawCircle(x, y, 5, fillStyle(color))
		case openDot:
			s.drawCircle(x, y, 4.5, outlineStyle(white, color, 2))
		case plus:
			s.drawCircle(x, y, 11, fillStyle(color))
			s.printf("<path d=\"M%v %vh12m-6 -6v12\" %s/>\n", x-6, y, strokeStyle(white, 2))
		case cross:
			s.printf("<path d=\"M%v %vl12 12m0 -12l-12 12\" %s/>\n", x-6, y-6, strokeStyle(color, 2))
		case barrier:
			upper := y - gateSide/2
			if i > 0 && e.symbols[i-1].row == sym.row-1 {
				upper = s.wireY(sym.row-1) + gateSide/2
			}
			s.drawLine(x, upper, x, y+gateSide/2, strokeStyle(gray, 1.5)+` stroke-dasharray="4 3"`)
		default:
			s.drawGate(sym, x, y, color)
		}
	}
}

func (s *svgPage) drawGate(sym symbol, x, y float64, color string) {
	width, height := sym.svgWidth(), float64(gateSide)
	if sym.detail != "" {
		height = tallGateHeight
	}
	s.drawRect(x-width/2, y-height/2, width, height, 5, fillStyle(color))
	switch {
	case sym.shape == meter:
		s.printf("<path d=\"M%v %va9 9 0 0 1 18 0m-9 0l7 -11\" %s/>\n", x-9, y+1, outlineStyle("none", white, 1.5))
	case sym.detail == "":
		s.drawText(x, y, fontSize, white, anchorMiddle, sym.label)
		return
	default:
		s.drawText(x, y-6, fontSize, white, anchorMiddle, sym.label)
	}
	s.drawText(x, y+8.5, detailFont, white, anchorMiddle, strings.ReplaceAll(sym.detail, "-", "−"))
}
