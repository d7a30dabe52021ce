package chart

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const colorBarSpace = 58

func (h *HeatMap) checkShape() error {
	if len(h.Values) == 0 || len(h.Values[0]) == 0 {
		return errors.New("the heat map is empty")
	}
	columns := len(h.Values[0])
	ragged := slices.ContainsFunc(h.Values, func(row []float64) bool { return len(row) != columns })
	if ragged || h.X != nil && len(h.X) != columns || h.Y != nil && len(h.Y) != len(h.Values) {
		return errors.New("the heat map's rows and coordinates differ in length")
	}
	return nil
}

// computeOuterEdges returns the outer edges of n cells with the given centers.
func computeOuterEdges(centers []float64, n int) []float64 {
	if centers == nil {
		return []float64{-0.5, float64(n) - 0.5}
	}
	half := 0.5
	if n > 1 {
		half = (centers[n-1] - centers[0]) / float64(2*(n-1))
	}
	return []float64{centers[0] - half, centers[n-1] + half}
}

func (h *HeatMap) computeColorRange() (lo, hi float64) {
	return Axis{Min: h.Min, Max: h.Max}.computeRange(slices.Concat(h.Values...), 0)
}

// interpolateColor maps t in [0, 1] to a color ramp of monotonic luminance, which also works in grayscale.
func (h *HeatMap) interpolateColor(t float64) color.Color {
	if math.IsNaN(t) {
		return color.White
	}
	t = min(max(t, 0), 1)
	if h.Image {
		return color.Gray{Y: uint8(math.Round(255 * t))}
	}
	ramp := [...][3]float64{{250, 250, 240}, {190, 228, 200}, {90, 180, 195}, {40, 110, 175}, {20, 40, 100}}
	i := min(int(t*float64(len(ramp)-1)), len(ramp)-2)
	t = t*float64(len(ramp)-1) - float64(i)
	interpolate := func(k int) uint8 { return uint8(math.Round(ramp[i][k] + t*(ramp[i+1][k]-ramp[i][k]))) }
	return color.RGBA{interpolate(0), interpolate(1), interpolate(2), 0xff}
}

// rasterizeCells scales the map to the rectangle extent, and draws the part that intersects c.
func (h *HeatMap) rasterizeCells(c draw.Canvas, extent vg.Rectangle) {
	lo, hi := h.computeColorRange()
	cells := image.NewRGBA(image.Rect(0, 0, len(h.Values[0]), len(h.Values)))
	for y, row := range h.Values {
		if !h.Image {
			y = len(h.Values) - 1 - y
		}
		for x, v := range row {
			cells.Set(x, y, h.interpolateColor((v-lo)/(hi-lo)))
		}
	}
	// Scale by nearest neighbor, because a viewer's interpolation would blur the cell edges.
	toPixels := func(l vg.Length) int { return int(math.Round(l.Dots(pngDPI))) }
	scaled := image.NewRGBA(image.Rect(0, 0, max(1, toPixels(c.Size().X)), max(1, toPixels(c.Size().Y))))
	target := image.Rect(toPixels(extent.Min.X-c.Min.X), toPixels(c.Max.Y-extent.Max.Y), toPixels(extent.Max.X-c.Min.X), toPixels(c.Max.Y-extent.Min.Y))
	xdraw.NearestNeighbor.Scale(scaled, target, cells, cells.Bounds(), xdraw.Src, nil)
	c.DrawImage(c.Rectangle, scaled)
}

func (h *HeatMap) drawCells(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	x, y := computeOuterEdges(h.X, len(h.Values[0])), computeOuterEdges(h.Y, len(h.Values))
	h.rasterizeCells(c, vg.Rectangle{Min: vg.Point{X: toX(x[0]), Y: toY(y[0])}, Max: vg.Point{X: toX(x[1]), Y: toY(y[1])}})
}

// drawImage draws the map with square cells in the middle of c.
func (h *HeatMap) drawImage(c draw.Canvas, _ *plot.Plot) {
	cells := vg.Point{X: vg.Length(len(h.Values[0])), Y: vg.Length(len(h.Values))}
	padding := c.Size().Sub(cells.Scale(min(c.Size().X/cells.X, c.Size().Y/cells.Y))).Scale(0.5)
	c = draw.Crop(c, padding.X, -padding.X, padding.Y, -padding.Y)
	h.rasterizeCells(c, c.Rectangle)
	drawFrame(c, Gray)
}

// drawColorBar draws the scale to the right of the data area c.
func (h *HeatMap) drawColorBar(c draw.Canvas) {
	const steps = 128
	ramp := HeatMap{Values: make([][]float64, steps)}
	for i := range ramp.Values {
		ramp.Values[i] = []float64{float64(i)}
	}
	right := c.Max.X + colorBarSpace
	c.Min.X, c.Max.X = c.Max.X+8, c.Max.X+18
	ramp.rasterizeCells(c, c.Rectangle)
	drawFrame(c, Black)
	lo, hi := h.computeColorRange()
	for _, tick := range computeLinearTicks(lo, hi) {
		at := vg.Point{X: c.Max.X + 3, Y: c.Y((tick.Value - lo) / (hi - lo))}
		c.FillText(newTextStyle(smallSize, draw.XLeft, draw.YCenter), at, tick.Label)
	}
	label := newTextStyle(labelSize, draw.XCenter, draw.YBottom)
	label.Rotation = math.Pi / 2
	c.FillText(label, vg.Point{X: right + 2, Y: c.Center().Y}, h.Label)
}
