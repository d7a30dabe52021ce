package chart

import (
	"image"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// outlinePDF draws text as glyph outlines, because vgpdf's fonts have only the characters
// of code page 1252 and would garble Greek letters.
type outlinePDF struct{ *vgpdf.Canvas }

func (c outlinePDF) FillString(face font.Face, origin vg.Point, text string) {
	c.Fill(traceText(face, origin, text))
}

// DrawImage mirrors the canvas about rect, because vgpdf draws an image upside down.
func (c outlinePDF) DrawImage(rect vg.Rectangle, img image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: rect.Min.Y + rect.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(rect, img)
}

// traceText returns the outline of text, whose baseline starts at origin.
func traceText(face font.Face, origin vg.Point, text string) (path vg.Path) {
	unitsPerEm := int(face.Face.UnitsPerEm())
	scale := face.Font.Size / vg.Length(64*unitsPerEm)
	var pen vg.Point
	for i, r := range text {
		// A missing glyph has the index 0, which is a box.
		index, _ := face.Face.GlyphIndex(nil, r)
		segments, _ := face.Face.LoadGlyph(nil, index, fixed.I(unitsPerEm), nil)
		left := origin.X + face.Width(text[:i])
		for _, segment := range segments {
			var p [3]vg.Point
			for k, point := range segment.Args {
				p[k] = vg.Point{X: left + scale*vg.Length(point.X), Y: origin.Y - scale*vg.Length(point.Y)}
			}
			switch segment.Op {
			case sfnt.SegmentOpMoveTo:
				pen = p[0]
				path.Move(pen)
			case sfnt.SegmentOpLineTo:
				pen = p[0]
				path.Line(pen)
			case sfnt.SegmentOpQuadTo: // PDF has only cubic curves
				p = [3]vg.Point{pen.Add(p[0].Scale(2)).Scale(1.0 / 3), p[1].Add(p[0].Scale(2)).Scale(1.0 / 3), p[1]}
				fallthrough
			case sfnt.SegmentOpCubeTo:
				pen = p[2]
				path.CubeTo(p[0], p[1], pen)
			}
		}
	}
	return path
}
