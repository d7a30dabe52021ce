package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin       = 10 // around each panel
	legendIndent = 24
)

// A grid is a figure with its computed dimensions.
type grid struct {
	Figure
	rowCount      int
	cell          vg.Point  // a panel with its margins and legend
	legendHeight  vg.Length // height of the tallest legend
	headingHeight vg.Length
}

func (f Figure) computeGrid() grid {
	g := grid{Figure: f, cell: vg.Point{X: 350, Y: 270}}
	if g.Columns <= 0 || g.Columns > len(f.Panels) {
		g.Columns = len(f.Panels)
	}
	g.rowCount = (len(f.Panels) + g.Columns - 1) / g.Columns
	switch {
	case !slices.ContainsFunc(f.Panels, func(p Panel) bool { return !p.isImage() }):
		g.cell = vg.Point{X: 150, Y: 165}
	case len(f.Panels) == 1:
		g.cell = vg.Point{X: 480, Y: 320}
	}
	if f.Title != "" {
		style := newTextStyle(headingSize, 0, 0)
		g.headingHeight = margin + style.Height(f.Title)
		g.cell.X = max(g.cell.X, (style.Width(f.Title)+2*margin)/vg.Length(g.Columns))
	}
	for _, p := range f.Panels {
		_, rows := layoutLegend(p.Series, g.legendWidth())
		g.legendHeight = max(g.legendHeight, vg.Length(rows)*legendRowHeight)
	}
	g.cell.Y += g.legendHeight
	return g
}

func (g grid) width() vg.Length       { return vg.Length(g.Columns) * g.cell.X }
func (g grid) height() vg.Length      { return vg.Length(g.rowCount)*g.cell.Y + g.headingHeight }
func (g grid) legendWidth() vg.Length { return g.cell.X - 2*margin - legendIndent }

func (g grid) drawPanels(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c.FillText(newTextStyle(headingSize, draw.XCenter, draw.YTop), vg.Point{X: c.Center().X, Y: c.Max.Y - margin/2}, g.Title)
	tiles := draw.Tiles{Cols: g.Columns, Rows: g.rowCount, PadTop: g.headingHeight}
	for i, p := range g.Panels {
		p.Series = slices.Clone(p.Series)
		for k := range p.Series {
			if p.Series[k].Color == Auto {
				p.Series[k].Color = SeriesColor(k)
			}
		}
		cell := draw.Crop(tiles.At(c, i%g.Columns, i/g.Columns), margin, -margin, margin, -margin)
		p.drawPlot(draw.Crop(cell, 0, 0, g.legendHeight, 0))
		entries, _ := layoutLegend(p.Series, g.legendWidth())
		for _, e := range entries {
			e.drawEntry(draw.Crop(cell, legendIndent, 0, 0, g.legendHeight-cell.Size().Y))
		}
	}
}

func (p Panel) isImage() bool { return p.Heat != nil && p.Heat.Image }

func (p Panel) drawPlot(c draw.Canvas) {
	plt := plot.New()
	plt.BackgroundColor = nil
	plt.Title.Text = p.Title
	plt.Title.TextStyle = newTextStyle(titleSize, draw.XCenter, draw.YTop)
	plt.Title.Padding = 4
	if p.isImage() {
		plt.HideAxes()
		plt.X.Padding, plt.Y.Padding = 0, 0
		plt.Add(plotterFunc(p.Heat.drawImage))
		plt.Draw(c)
		return
	}
	p.fitAxes(plt)
	plt.Add(plotterFunc(p.drawData))
	if p.Heat != nil {
		c.Max.X -= colorBarSpace
	}
	plt.Draw(c)
}

func (p Panel) fitAxes(plt *plot.Plot) {
	var xs, ys []float64
	pad := 0.04
	if h := p.Heat; h != nil {
		xs, ys, pad = computeOuterEdges(h.X, len(h.Values[0])), computeOuterEdges(h.Y, len(h.Values)), 0
	} else {
		for _, s := range p.Series {
			xs, ys = append(xs, s.X...), slices.Concat(ys, s.Y, s.Low, s.High)
		}
	}
	lo, hi := p.X.computeRange(xs, pad)
	p.X.configurePlotAxis(&plt.X, lo, hi)
	lo, hi = p.Y.computeRange(ys, pad)
	p.Y.configurePlotAxis(&plt.Y, lo, hi)
}

func (p Panel) drawData(c draw.Canvas, plt *plot.Plot) {
	for _, s := range p.Series {
		if s.Style == ShadeAbove {
			p.shadeAbove(c, plt, s)
		}
	}
	if p.Heat != nil {
		p.Heat.drawCells(c, plt)
		p.Heat.drawColorBar(c)
	} else {
		gridStyle := draw.LineStyle{Color: color.Gray{Y: 0xe6}, Width: 0.5}
		(&plotter.Grid{Vertical: gridStyle, Horizontal: gridStyle}).Plot(c, plt)
	}
	drawFrame(c, Black)
	for _, s := range p.Series {
		p.drawSeries(c, plt, s)
	}
	toX, toY := plt.Transforms(&c)
	for _, n := range p.Notes {
		if p.X.canDisplay(n.X) && p.Y.canDisplay(n.Y) {
			style := newTextStyle(smallSize, draw.XCenter, draw.YCenter)
			style.Color = palette[n.Color]
			c.FillText(style, vg.Point{X: toX(n.X), Y: toY(n.Y)}, n.Text)
		}
	}
}

func drawFrame(c draw.Canvas, lineColor Color) {
	c.SetLineStyle(newLineStyle(lineColor, 0.6))
	c.Stroke(c.Path())
}
