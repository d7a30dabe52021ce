package draw

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"strconv"
	"strings"
)

// The colors. A drawing has an opaque white background, so it is readable on dark pages.
const (
	white     = "#fff"
	darkGray  = "#1e293b"
	gray      = "#64748b"
	lightGray = "#cbd5e1"
	paleGray  = "#f1f5f9"
	indigo    = "#4f46e5"
	teal      = "#0d9488"
	amber     = "#d97706"
	rose      = "#e11d48"
)

// palette holds the categorical colors.
var palette = []string{indigo, teal, amber, rose, "#0284c7", "#65a30d", "#c026d3", "#92400e"}

const (
	margin    = 20
	fontSize  = 13
	smallFont = 11
	titleFont = 16
)

// svgDocument accumulates the elements of an SVG drawing.
type svgDocument struct {
	shapes bytes.Buffer
	width  float64 // minimum width, set by the heading
}

// coordinate prints with one decimal, so that output is short and independent of the
// platform.
type coordinate float64

func (n coordinate) String() string {
	return strconv.FormatFloat(math.Round(float64(n)*10)/10+0, 'f', -1, 64)
}

// printf adds markup, in which each %v of a float64 is a coordinate.
func (s *svgDocument) printf(format string, args ...any) {
	for i, arg := range args {
		if x, ok := arg.(float64); ok {
			args[i] = coordinate(x)
		}
	}
	fmt.Fprintf(&s.shapes, format, args...)
}

func (s *svgDocument) drawLine(x1, y1, x2, y2 float64, style string) {
	s.printf("<path d=\"M%v %vL%v %v\" %s/>\n", x1, y1, x2, y2, style)
}

func (s *svgDocument) drawCircle(x, y, radius float64, style string) {
	s.printf("<circle cx=\"%v\" cy=\"%v\" r=\"%v\" %s/>\n", x, y, radius, style)
}

func (s *svgDocument) drawRect(x, y, width, height, radius float64, style string) {
	s.printf("<rect x=\"%v\" y=\"%v\" width=\"%v\" height=\"%v\" rx=\"%v\" %s/>\n", x, y, width, height, radius, style)
}

func fillStyle(color string) string { return `fill="` + color + `"` }

func strokeStyle(color string, width float64) string {
	return fmt.Sprintf(`stroke="%s" stroke-width="%v"`, color, coordinate(width))
}

// outlineStyle returns the attributes of a filled shape with a border.
func outlineStyle(inside, edge string, width float64) string {
	return fillStyle(inside) + " " + strokeStyle(edge, width)
}

// tintStyle returns the attributes of a shape with a translucent fill of its border color.
func tintStyle(color string, opacity, width float64) string {
	return fmt.Sprintf(`%s fill-opacity="%v"`, outlineStyle(color, color, width), opacity)
}

const dashed = ` stroke-dasharray="4 4"`

type anchor string

const (
	anchorStart  anchor = "start"
	anchorMiddle anchor = "middle"
	anchorEnd    anchor = "end"
)

// drawText draws one line of escaped text, vertically centered on y.
func (s *svgDocument) drawText(x, y, size float64, color string, alignment anchor, text string) {
	s.drawMarkup(x, y, size, color, alignment, html.EscapeString(text))
}

// drawVerticalText draws one line of text, rotated 90° counterclockwise.
func (s *svgDocument) drawVerticalText(x, y, size float64, alignment anchor, text string) {
	s.printf("<g transform=\"translate(%v %v) rotate(-90)\">", x, y)
	s.drawText(0, 0, size, darkGray, alignment, text)
	s.printf("</g>\n")
}

func (s *svgDocument) drawMarkup(x, y, size float64, color string, alignment anchor, markup string) {
	// Offset the baseline, because some viewers lack dominant-baseline.
	s.printf("<text x=\"%v\" y=\"%v\" font-size=\"%v\" fill=\"%s\" text-anchor=\"%s\">%s</text>\n", x, y+0.35*size, size, color, alignment, markup)
}

// formatScript returns the markup of base with a subscript (direction 1) or a
// superscript (−1), and then rest.
func formatScript(base, small, rest string, direction int) string {
	markup := fmt.Sprintf(`%s<tspan dy="%d" font-size="75%%">%s</tspan>`, html.EscapeString(base), 4*direction, html.EscapeString(small))
	if rest != "" {
		markup += fmt.Sprintf(`<tspan dy="%d">%s</tspan>`, -4*direction, html.EscapeString(rest))
	}
	return markup
}

// formatMathName returns the markup of name, with a subscript or superscript in forms such
// as U_ξ and C^qX. A name such as my_gate is only escaped.
func formatMathName(name string) string {
	switch r := []rune(name); {
	case len(r) >= 3 && r[1] == '^':
		return formatScript(string(r[0]), string(r[2]), string(r[3:]), -1)
	case len(r) >= 3 && r[1] == '_' && strings.Trim(string(r[3:]), "†") == "":
		return formatScript(string(r[0]), string(r[2]), string(r[3:]), 1)
	}
	return html.EscapeString(name)
}

// textWidth returns an upper estimate of the width of text in common sans-serif fonts.
func textWidth(text string, size float64) float64 { return 0.62 * size * float64(displayWidth(text)) }

// drawHeading writes the title and the caption, and returns the height below them.
func (s *svgDocument) drawHeading(title, caption string) (y float64) {
	y = margin
	write := func(text string, size float64, color string) {
		if text != "" {
			s.drawText(margin, y+size/2, size, color, anchorStart, text)
			s.width = max(s.width, 2*margin+0.92*textWidth(text, size))
			y += size + 10
		}
	}
	write(sanitizeText(title, maxTitleLength), titleFont, darkGray)
	write(caption, fontSize, gray)
	return y
}

// writeDocument writes the complete SVG to w, with description as its aria-label.
func (s *svgDocument) writeDocument(w io.Writer, width, height float64, description string) error {
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]v" height="%[2]v" viewBox="0 0 %[1]v %[2]v" role="img" aria-label="%[3]s" `+
		`font-family="Inter, 'Segoe UI', 'Helvetica Neue', Arial, sans-serif">
<rect width="%[1]v" height="%[2]v" fill="#fff"/>
%[4]s</svg>
`, coordinate(math.Ceil(max(width, s.width))), coordinate(math.Ceil(height)), html.EscapeString(description), s.shapes.Bytes())
	return err
}
