package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

func saveFigure(t *testing.T, f Figure, name string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func renderPanel(t *testing.T, p Panel) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(saveFigure(t, Figure{Panels: []Panel{p}}, "a.PNG")))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// computeMeanRow returns the mean height, from 0 at the top to 1, of the pixels of one color.
func computeMeanRow(img image.Image, lineColor color.Color) float64 {
	var sum, n float64
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(x, y)) == color.RGBAModel.Convert(lineColor) {
				sum, n = sum+float64(y), n+1
			}
		}
	}
	return sum / n / float64(img.Bounds().Dy())
}

func TestLargerValuesAreHigher(t *testing.T) {
	x := []float64{1, 2}
	img := renderPanel(t, Panel{Y: Axis{Log: true}, Series: []Series{{X: x, Y: []float64{1, 1}}, {X: x, Y: []float64{90, 90}, Style: Points}}})
	if low, high := computeMeanRow(img, palette[Blue]), computeMeanRow(img, palette[Orange]); !(low > 0.8 && high < 0.2) {
		t.Errorf("the series lie at heights %.2f and %.2f from the top", low, high)
	}
}

func TestFirstRowIsAtTheBottomExceptInImages(t *testing.T) {
	for _, isImage := range []bool{false, true} {
		heat := &HeatMap{Values: [][]float64{{0.25}, {1}}, Max: 1, Image: isImage}
		if row := computeMeanRow(renderPanel(t, Panel{Heat: heat}), heat.interpolateColor(0.25)); math.IsNaN(row) || row < 0.5 != isImage {
			t.Errorf("image %v: row 0 lies at %.2f from the top", isImage, row)
		}
	}
}

func TestExtremeValuesGiveValidSVG(t *testing.T) {
	const label = `<script>&"α"`
	nan, inf := math.NaN(), math.Inf(1)
	extremes := []float64{0, -1, nan, inf, 1e-300, 1e-100, 1e100, 1e300}
	data := saveFigure(t, Figure{Title: label, Columns: 2, Panels: []Panel{
		{},
		{Series: []Series{{X: []float64{3}, Y: []float64{3}}}},
		{X: Axis{Log: true}, Y: Axis{Log: true}, Series: []Series{{Label: label, X: extremes, Y: extremes, Low: extremes, High: extremes}}},
		{X: Axis{Names: []string{label}}, Heat: &HeatMap{Values: [][]float64{{nan}}}, Notes: []Note{{Text: label}}},
	}}, "a.svg")
	if !bytes.Contains(data, []byte(`"data:image/png;base64,iVBORw0KGgo`)) {
		t.Error("the heat map is not embedded as a PNG with its media type")
	}
	found := 0
	for decoder := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && string(text) == label {
			found++
		}
	}
	if found != 4 {
		t.Errorf("the label appears as text %d times, expected 4", found)
	}
}

func TestShadeLiesAboveItsCurve(t *testing.T) {
	img := renderPanel(t, Panel{Y: Axis{Max: 1}, Series: []Series{{X: []float64{0, 1}, Y: []float64{0.6, 0.6}, Style: ShadeAbove, Color: Red}}})
	if row := computeMeanRow(img, lightenColor(Red)); !(0.15 < row && row < 0.25) {
		t.Errorf("the shade is centered %.2f from the top", row)
	}
}

func TestTickLabels(t *testing.T) {
	for expected, ticks := range map[string][]plot.Tick{
		"0 0.05 0.1 0.15 0.2 0.25 0.3": computeLinearTicks(0, 0.3),
		"−1 −0.5 0 0.5 1":              computeLinearTicks(-1.08, 1.08),
		"0.5 1 2 5 10 20":              computeLogTicks(0.4, 30),
		"0.001 0.01 0.1 1 10":          computeLogTicks(0.001, 10),
	} {
		var labels []string
		for _, tick := range slices.DeleteFunc(ticks, plot.Tick.IsMinor) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != expected {
			t.Errorf("got ticks %s, expected %s", got, expected)
		}
	}
}

func TestInvalidFiguresAreRejected(t *testing.T) {
	for _, test := range []struct {
		name, message string
		panel         Panel
	}{
		{"a.txt", "must end in .svg", Panel{}},
		{"a.svg", "invalid range 0 to 1", Panel{X: Axis{Log: true, Max: 1}}},
		{"a.svg", "columns of different lengths", Panel{Series: []Series{{X: []float64{1}}}}},
		{"a.svg", "rows and coordinates differ", Panel{Heat: &HeatMap{Values: [][]float64{{1}, {1, 2}}}}},
	} {
		err := Figure{Panels: []Panel{test.panel}}.Save(filepath.Join(t.TempDir(), test.name))
		if err == nil || !strings.Contains(err.Error(), test.message) {
			t.Errorf("got error %v, expected %q", err, test.message)
		}
	}
}
