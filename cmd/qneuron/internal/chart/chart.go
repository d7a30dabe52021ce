// Package chart draws line plots and heat maps as SVG, PNG or PDF.
//
// A [Figure] is plain data: fill it in, then call [Figure.Save]. Text may use
// Latin and Greek letters and common signs such as ± × √ ≤ ² ∞; the font has
// no ⟨ ⟩ or ⊕.
package chart

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/qneuron/qneuron/internal/atomicfile"
)

// A Figure is one or more panels in a grid.
type Figure struct {
	Title   string
	Panels  []Panel
	Columns int // panels in a row; 0 puts them all side by side
}

// A Panel is one pair of axes. Its legend goes underneath, clear of the data.
type Panel struct {
	Title  string
	X, Y   Axis
	Heat   *HeatMap // drawn first, with a color bar
	Series []Series
	Notes  []Note
}

// An Axis shows Min to Max, or fits the data when the two are equal.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64
	Names    []string // if set, labels the positions 0, 1, 2, ... in place of numbers
}

// A Series is a curve or a set of points. A point that is not finite, or not
// positive on a logarithmic axis, leaves a gap.
type Series struct {
	Label     string // empty for no legend entry
	X, Y      []float64
	Low, High []float64 // ends of vertical error bars, or nil
	Style     Style
	Color     Color
	XOffset   float64 // moves the series right by this many points, so that error bars do not hide each other
}

// A Style selects how the points of a series are drawn.
type Style uint8

// The styles of a series.
const (
	Line Style = iota
	Dashed
	Dotted
	Points
	LinePoints
	Crosses
	ShadeAbove // tints the area above the curve, behind all lines
)

// A HeatMap colors a grid of cells. Values[row][column] is centered on
// (X[column], Y[row]); a NaN cell stays blank.
type HeatMap struct {
	Label    string // of the color bar
	Values   [][]float64
	X, Y     []float64 // evenly spaced and ascending, or nil for 0, 1, 2, ...
	Min, Max float64   // limits of the color scale; fitted to the values when equal
	// Image shows the values as an image: gray from black at Min to white
	// at Max, row 0 on top, square cells, and no axes or color bar.
	Image bool
}

// A Note is text centered on a point of the data area.
type Note struct {
	X, Y  float64
	Text  string
	Color Color
}

// CheckPath reports whether a figure can be saved under the name path, so
// that a command can reject it before any computation.
func CheckPath(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".svg" && ext != ".png" && ext != ".pdf" {
		return fmt.Errorf("%s: the file name of a plot must end in .svg, .png or .pdf", path)
	}
	return nil
}

// Save writes the figure to path, as SVG, PNG or PDF according to its extension.
func (f Figure) Save(path string) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	if err := f.checkPanels(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	grid := f.computeGrid()
	var canvas vg.CanvasWriterTo
	switch strings.ToLower(filepath.Ext(path)) {
	case ".pdf":
		canvas = outlinePDF{vgpdf.New(grid.width(), grid.height())}
	case ".svg":
		canvas = portableSVG{vgsvg.New(grid.width(), grid.height())}
	default:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(grid.width(), grid.height()), vgimg.UseDPI(pngDPI))}
	}
	grid.drawPanels(draw.New(canvas))
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := canvas.WriteTo(w)
		return err
	})
}

// portableSVG adds metric-compatible fallback fonts, for viewers that lack Liberation Sans. It also
// corrects the media type of embedded images: vgsvg labels PNG data as JPEG, which librsvg leaves blank.
type portableSVG struct{ *vgsvg.Canvas }

func (c portableSVG) WriteTo(w io.Writer) (int64, error) {
	const family = `style="font-family:Liberation Sans`
	var svg strings.Builder
	_, _ = c.Canvas.WriteTo(&svg) // a Builder cannot fail
	n, err := strings.NewReplacer(family, family+",Arial,Helvetica,sans-serif", `href="data:image/jpg;`, `href="data:image/png;`).WriteString(w, svg.String())
	return int64(n), err
}

func (f Figure) checkPanels() error {
	if len(f.Panels) == 0 {
		return errors.New("the figure has no panels")
	}
	for _, p := range f.Panels {
		for _, a := range []Axis{p.X, p.Y} {
			if a.Min != a.Max && (!a.canDisplay(a.Min) || !a.canDisplay(a.Max) || a.Max-a.Min < 1/maxMagnitude) {
				return fmt.Errorf("axis %q has the invalid range %g to %g", a.Label, a.Min, a.Max)
			}
		}
		for _, s := range p.Series {
			if n := len(s.X); len(s.Y) != n || len(s.Low) != len(s.High) || s.Low != nil && len(s.Low) != n {
				return fmt.Errorf("series %q has columns of different lengths", s.Label)
			}
		}
		if p.Heat != nil {
			if p.X.Log || p.Y.Log {
				return errors.New("a heat map needs linear axes")
			}
			if err := p.Heat.checkShape(); err != nil {
				return err
			}
		}
	}
	return nil
}
