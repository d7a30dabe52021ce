package chart

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"regexp"
	"strconv"
	"strings"

	"git.sr.ht/~sbinet/gg"
	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

const (
	rasterScale     = 2       // image pixels per SVG unit
	maxRasterPixels = 1 << 26 // take 256 MiB
)

// svgElement is an element of an SVG document, or without a name a run of its text.
type svgElement struct {
	name, text string
	attributes map[string]string
	children   []*svgElement
}

// UnmarshalXML keeps the order of text and child elements, which struct tags would lose.
func (e *svgElement) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	e.name, e.attributes = start.Name.Local, map[string]string{}
	for _, a := range start.Attr {
		e.attributes[a.Name.Local] = a.Value
	}
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			e.children = append(e.children, new(svgElement))
			err = decoder.DecodeElement(e.children[len(e.children)-1], &token)
		case xml.CharData:
			e.children, e.text = append(e.children, &svgElement{text: string(token)}), e.text+string(token)
		case xml.EndElement:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

var (
	numberPattern      = regexp.MustCompile(`-?[\d.]+`)
	pathCommandPattern = regexp.MustCompile(`[A-Za-z][^A-Za-z]*`)
)

func parseNumbers(text string) (numbers []float64) {
	for _, field := range numberPattern.FindAllString(text, -1) {
		number, _ := strconv.ParseFloat(field, 64) // package draw writes only valid numbers
		numbers = append(numbers, number)
	}
	return numbers
}

// getLength returns an attribute in pixels, or 0 if it is absent.
func (e *svgElement) getLength(name string) float64 {
	return rasterScale * append(parseNumbers(e.attributes[name]), 0)[0]
}

// RasterizeSVG converts a drawing of package draw to PNG. It supports only the elements
// and attributes that those drawings use.
func RasterizeSVG(w io.Writer, svg []byte) error {
	var root svgElement
	// The font has no glyph for the ket bracket.
	if err := xml.Unmarshal(bytes.ReplaceAll(svg, []byte("⟩"), []byte("›")), &root); err != nil {
		return err
	}
	width, height := root.getLength("width"), root.getLength("height")
	if width*height > maxRasterPixels {
		return fmt.Errorf("the drawing has %.0fx%.0f pixels, over the limit of %d for PNG: write SVG instead", width, height, maxRasterPixels)
	}
	r := rasterizer{gg.NewContext(int(width), int(height)), map[float64]xfont.Face{}}
	if err := r.drawChildren(&root); err != nil {
		return err
	}
	return r.EncodePNG(w)
}

type rasterizer struct {
	*gg.Context
	faces map[float64]xfont.Face // by size
}

func (r rasterizer) drawChildren(parent *svgElement) (err error) {
	for _, e := range parent.children {
		x, y, width, height := e.getLength("x"), e.getLength("y"), e.getLength("width"), e.getLength("height")
		switch e.name {
		case "":
		case "g": // translate(x y), and optionally rotate(degrees)
			transform := append(parseNumbers(e.attributes["transform"]), 0, 0, 0)
			r.Push()
			r.Translate(rasterScale*transform[0], rasterScale*transform[1])
			r.Rotate(gg.Radians(transform[2]))
			err = r.drawChildren(e)
			r.Pop()
		case "svg": // a nested viewport only clips
			r.DrawRectangle(x, y, width, height)
			r.Clip()
			err = r.drawChildren(e)
			r.ResetClip()
		case "rect":
			r.DrawRoundedRectangle(x, y, width, height, min(e.getLength("rx"), width/2, height/2))
			r.paintPath(e)
		case "circle":
			r.DrawCircle(e.getLength("cx"), e.getLength("cy"), e.getLength("r"))
			r.paintPath(e)
		case "path":
			err = r.tracePath(e.attributes["d"])
			r.paintPath(e)
		case "text":
			r.drawText(e, x, y)
		default:
			err = fmt.Errorf("cannot rasterize the SVG element %q", e.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setPaint selects the color of e's fill or stroke, and reports whether it has one.
func (r rasterizer) setPaint(e *svgElement, name string) bool {
	color, ok := strings.CutPrefix(e.attributes[name], "#")
	if len(color) == 3 {
		color = string([]byte{color[0], color[0], color[1], color[1], color[2], color[2]})
	}
	opacity := append(parseNumbers(e.attributes[name+"-opacity"]), 1)[0]
	r.SetHexColor(fmt.Sprintf("%s%02x", color, int(255*opacity)))
	return ok
}

func (r rasterizer) paintPath(e *svgElement) {
	if r.setPaint(e, "fill") {
		r.FillPreserve()
	}
	if r.setPaint(e, "stroke") {
		dashes := parseNumbers(e.attributes["stroke-dasharray"])
		for i := range dashes {
			dashes[i] *= rasterScale
		}
		r.SetDash(dashes...)
		r.SetLineCapButt()
		r.SetLineWidth(cmp.Or(e.getLength("stroke-width"), rasterScale))
		r.StrokePreserve()
	}
	r.ClearPath()
}

// tracePath follows the commands M, L, H, V and Z, and A for a short clockwise circular arc.
func (r rasterizer) tracePath(data string) error {
	var pen complex128
	for _, command := range pathCommandPattern.FindAllString(data, -1) {
		numbers, kind, origin := parseNumbers(command), command[0]&^('a'-'A'), pen
		if kind == command[0] {
			origin = 0
		}
		var next complex128
		switch n := len(numbers); {
		case kind == 'Z':
			r.ClosePath()
			continue
		case kind == 'H' && n == 1:
			next = complex(real(origin)+rasterScale*numbers[0], imag(pen))
		case kind == 'V' && n == 1:
			next = complex(real(pen), imag(origin)+rasterScale*numbers[0])
		case (kind == 'M' || kind == 'L') && n == 2, kind == 'A' && n == 7:
			next = origin + rasterScale*complex(numbers[n-2], numbers[n-1])
		default:
			return errors.New("cannot rasterize the SVG path command " + command)
		}
		if chord := next - pen; kind == 'A' && chord != 0 {
			radius := max(rasterScale*numbers[0], cmplx.Abs(chord)/2)
			halfAngle := math.Asin(cmplx.Abs(chord) / 2 / radius)
			center := pen + chord*complex(0.5, radius*math.Cos(halfAngle)/cmplx.Abs(chord))
			start := cmplx.Phase(pen - center)
			r.DrawArc(real(center), imag(center), radius, start, start+2*halfAngle)
		}
		if pen = next; kind == 'M' {
			r.MoveTo(real(pen), imag(pen))
		} else {
			r.LineTo(real(pen), imag(pen))
		}
	}
	return nil
}

// drawText draws the runs of e, of which a tspan may shift the baseline and scale the font.
func (r rasterizer) drawText(e *svgElement, x, y float64) {
	selectFont := func(run *svgElement) (width float64) {
		size := e.getLength("font-size") * append(parseNumbers(run.attributes["font-size"]), 100)[0] / 100
		if r.faces[size] == nil {
			face := font.DefaultCache.Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, vg.Length(size))
			r.faces[size] = face.FontFace(72)
		}
		r.SetFontFace(r.faces[size])
		width, _ = r.MeasureString(run.text)
		return width
	}
	for _, run := range e.children {
		x -= selectFont(run) * map[string]float64{"middle": 0.5, "end": 1}[e.attributes["text-anchor"]]
	}
	r.setPaint(e, "fill")
	for _, run := range e.children {
		width := selectFont(run)
		y += run.getLength("dy")
		r.DrawString(run.text, x, y)
		x += width
	}
}
