package chart

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A plotterFunc draws on the data area of a plot.
type plotterFunc func(draw.Canvas, *plot.Plot)

func (l plotterFunc) Plot(c draw.Canvas, p *plot.Plot) { l(c, p) }

// newTransform returns the function that maps the data coordinates of s to canvas coordinates in c.
func (s Series) newTransform(c draw.Canvas, plt *plot.Plot) func(x, y float64) vg.Point {
	toX, toY := plt.Transforms(&c)
	return func(x, y float64) vg.Point {
		const limit = 1e6 // larger coordinates overflow the rasterizer before clipping
		return vg.Point{X: min(max(toX(x)+vg.Length(s.XOffset), -limit), limit), Y: min(max(toY(y), -limit), limit)}
	}
}

func (p Panel) shadeAbove(c draw.Canvas, plt *plot.Plot, s Series) {
	at := s.newTransform(c, plt)
	var outline []vg.Point
	for i, x := range s.X {
		if p.X.canDisplay(x) && p.Y.canDisplay(s.Y[i]) {
			outline = append(outline, at(x, min(s.Y[i], plt.Y.Max)))
		}
	}
	if len(outline) > 1 {
		outline = append(outline, vg.Point{X: outline[len(outline)-1].X, Y: c.Max.Y}, vg.Point{X: outline[0].X, Y: c.Max.Y})
		c.FillPolygon(lightenColor(s.Color), c.ClipPolygonXY(outline))
	}
}

// drawSeries draws s, clipped to the axes.
func (p Panel) drawSeries(c draw.Canvas, plt *plot.Plot, s Series) {
	if s.Style == ShadeAbove {
		return
	}
	at := s.newTransform(c, plt)
	runs := [][]vg.Point{nil}
	for i, x := range s.X {
		if !p.X.canDisplay(x) || !p.Y.canDisplay(s.Y[i]) {
			runs = append(runs, nil)
			continue
		}
		point := at(x, s.Y[i])
		runs[len(runs)-1] = append(runs[len(runs)-1], point)
		if s.Low != nil && s.Low[i] <= s.High[i] && p.Y.canDisplay(s.High[i]) {
			low, high := at(x, max(s.Low[i], plt.Y.Min)), at(x, s.High[i])
			half := vg.Point{X: 2.5}
			c.StrokeLines(newLineStyle(s.Color, 0.9), c.ClipLinesXY(
				[]vg.Point{low, high}, []vg.Point{low.Sub(half), low.Add(half)}, []vg.Point{high.Sub(half), high.Add(half)})...)
		}
	}
	for _, run := range runs {
		if len(run) > 1 {
			s.drawLines(c, c.ClipLinesXY(run)...)
		}
		for _, point := range run {
			if c.Contains(point) {
				s.drawMarker(c, point, len(run) == 1)
			}
		}
	}
}

func (s Series) drawLines(c draw.Canvas, lines ...[]vg.Point) {
	style := newLineStyle(s.Color, 1.6)
	switch s.Style {
	case Points, Crosses:
		return
	case ShadeAbove: // its sample in the legend
		style = draw.LineStyle{Color: lightenColor(s.Color), Width: smallSize}
	case Dashed:
		style.Dashes = []vg.Length{5, 3}
	case Dotted:
		style.Dashes = []vg.Length{1.5, 2}
	}
	c.StrokeLines(style, lines...)
}

// drawMarker draws the marker of one point. A line has no markers, except at an
// isolated point, which would otherwise be invisible.
func (s Series) drawMarker(c draw.Canvas, at vg.Point, isolated bool) {
	const radius = 2.6
	switch {
	case s.Style == Crosses:
		up, down := vg.Point{X: radius, Y: radius}, vg.Point{X: radius, Y: -radius}
		c.StrokeLines(newLineStyle(s.Color, 1.1), []vg.Point{at.Sub(up), at.Add(up)}, []vg.Point{at.Sub(down), at.Add(down)})
	case s.Style == Points || s.Style == LinePoints || isolated:
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: palette[s.Color], Radius: radius, Shape: draw.CircleGlyph{}}, at)
	}
}

const (
	legendRowHeight   = 13 // height of a row of the legend
	legendSampleWidth = 20 // length of the line in an entry
)

// A legendEntry is the position of a series in the legend, relative to its top left corner.
type legendEntry struct {
	Series
	x   vg.Length
	row int
}

// layoutLegend wraps the labeled series into rows no wider than width.
func layoutLegend(series []Series, width vg.Length) (entries []legendEntry, rows int) {
	var x vg.Length
	for _, s := range series {
		if s.Label == "" {
			continue
		}
		const fallbackFontScale = 1.15 // an SVG viewer may substitute a wider font, such as DejaVu Sans
		size := legendSampleWidth + 4 + fallbackFontScale*newTextStyle(smallSize, 0, 0).Width(s.Label)
		if rows == 0 || x+size > width {
			x, rows = 0, rows+1
		}
		entries = append(entries, legendEntry{s, x, rows - 1})
		x += size + 12
	}
	return entries, rows
}

func (e legendEntry) drawEntry(c draw.Canvas) {
	start := vg.Point{X: c.Min.X + e.x, Y: c.Max.Y - (vg.Length(e.row)+0.7)*legendRowHeight}
	e.drawLines(c, []vg.Point{start, start.Add(vg.Point{X: legendSampleWidth})})
	e.drawMarker(c, start.Add(vg.Point{X: legendSampleWidth / 2}), false)
	c.FillText(newTextStyle(smallSize, draw.XLeft, draw.YCenter), start.Add(vg.Point{X: legendSampleWidth + 4, Y: 1}), e.Label)
}
