package figures

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/internal/parallel"
)

// SaveFigures draws the computed figures of the thesis and the paper into a
// directory, as "svg" or "png", and returns their paths.
func SaveFigures(ctx context.Context, directory, format string) ([]string, error) {
	figures := []struct {
		name string
		draw func(context.Context) ([]chart.Panel, error)
	}{
		{"cover", buildCoverFigure}, {"gardner", buildGardnerFigure}, {"quadratic", buildQuadraticFigure}, {"sine", buildSineFigure},
		{"hopfield-error", buildBitErrorFigure}, {"hopfield-wells", buildFreeEnergyFigure}, {"hopfield-overlap", buildOverlapFigure}, {"hopfield-phases", buildPhasesFigure},
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return nil, err
	}
	paths := make([]string, len(figures))
	return paths, parallel.For(ctx, len(figures), func(i int) error {
		panels, err := figures[i].draw(ctx)
		if err != nil {
			return err
		}
		paths[i] = filepath.Join(directory, figures[i].name+"."+format)
		return chart.Figure{Panels: panels}.Save(paths[i])
	})
}

func toPanels(t *Table, err error) ([]chart.Panel, error) {
	if err != nil {
		return nil, err
	}
	return []chart.Panel{t.buildPanel()}, nil
}

func buildCoverFigure(ctx context.Context) ([]chart.Panel, error) {
	var panel chart.Panel
	for _, n := range []int{5, 20, 100, 1000} {
		t, err := Theory{Inputs: []int{n}, Patterns: listPatternCounts(n, 100)}.Cover(ctx)
		if err != nil {
			return nil, err
		}
		panel.Title, panel.X, panel.Y = t.title, chart.Axis{Label: "load α = p/N"}, t.y
		panel.Series = append(panel.Series, chart.Series{
			Label: fmt.Sprintf("%s, N = %d", capacity.KindPublished, n), X: extractColumn(t.rows, "load"), Y: extractColumn(t.rows, "fraction"),
		})
	}
	return []chart.Panel{panel}, nil
}

func buildGardnerFigure(ctx context.Context) ([]chart.Panel, error) {
	t, err := Theory{Kappa: Steps(0, 3, 0.02)}.Neuron(ctx, "sign")
	if err == nil {
		t.y.Max = 2.25
	}
	return toPanels(t, err)
}

func buildQuadraticFigure(ctx context.Context) ([]chart.Panel, error) {
	return toPanels(Theory{Kappa: spaceQuadratically(0, 3, 200)}.Neuron(ctx, "quadratic"))
}

func buildSineFigure(ctx context.Context) ([]chart.Panel, error) {
	t, err := Theory{Lambda: Steps(0, 10, 0.05)}.Neuron(ctx, "sine")
	if err != nil {
		return nil, err
	}
	loads := t.buildPanel()
	t.title, t.y = "Growth with the frequency", chart.Axis{Label: "dα/dλ", Log: true, Min: 0.001, Max: 200}
	t.lines = []line{newLine(capacity.KindReconstructed, "reconstructed_slope"), newLine(capacity.KindReplica, "replica_slope")}
	return []chart.Panel{loads, t.buildPanel()}, nil
}

func buildBitErrorFigure(ctx context.Context) ([]chart.Panel, error) {
	return toPanels(Theory{Load: Steps(0, 2, 0.01)}.HopfieldError(ctx))
}

func buildFreeEnergyFigure(ctx context.Context) ([]chart.Panel, error) {
	t := &Table{title: "Free energy of the Hopfield network at load 0", y: chart.Axis{Label: "f(m) − f(0)"}, lines: []line{newLine(capacity.KindPublished, "f")}}
	return toPanels(t.computeRows(ctx, func(r row) error {
		h := capacity.Hopfield{Temperature: r.getNumber("temperature")}
		f, err := h.Landscape(r.getNumber(overlapAxis.Label))
		middle, middleErr := h.Landscape(0)
		r["f"] = f - middle
		return cmp.Or(err, middleErr)
	}, newParameter("temperature", Steps(0.25, 1.25, 0.25)), newParameter(overlapAxis.Label, Steps(-1.4, 1.4, 0.02))))
}

// buildOverlapFigure plots each retrieval state up to its critical temperature, and its discontinuity as a dotted line.
func buildOverlapFigure(ctx context.Context) ([]chart.Panel, error) {
	panel := chart.Panel{Title: "Overlap of the Hopfield network's retrieval state", X: newAxis("temperature"), Y: overlapAxis}
	for i, load := range []float64{0, 0.01, 0.03, 0.06, 0.09, 0.12} {
		end, err := capacity.RetrievalTemperature(load)
		if err != nil {
			return nil, err
		}
		t, err := Theory{Load: []float64{load}, Temperature: spaceQuadratically(end-1e-7, 0, 40)}.HopfieldStates(ctx)
		if err != nil {
			return nil, err
		}
		x, y, color := extractColumn(t.rows, "temperature"), extractColumn(t.rows, "retrieval_m"), chart.SeriesColor(i)
		panel.Series = append(panel.Series,
			chart.Series{Label: fmt.Sprintf("%s, α = %g", capacity.KindReplica, load), X: x, Y: y, Color: color},
			chart.Series{X: []float64{end, end}, Y: []float64{y[0], 0}, Style: chart.Dotted, Color: color})
	}
	return []chart.Panel{panel}, nil
}

func buildPhasesFigure(ctx context.Context) ([]chart.Panel, error) {
	p := Theory{Load: Steps(0.0005, 0.15, 0.001), Temperature: Steps(0.0025, 1.5, 0.005)}
	diagram, err := capacity.PhaseDiagram(ctx, p.Load, p.Temperature)
	if err != nil {
		return nil, err
	}
	panels, err := p.buildPhasePanels(ctx, diagram)
	if err != nil {
		return nil, err
	}
	panels[0].Notes = []chart.Note{
		{X: 0.019, Y: 0.17, Text: "retrieval", Color: chart.White},
		{X: 0.08, Y: 0.17, Text: "metastable retrieval", Color: chart.White},
		{X: 0.09, Y: 0.8, Text: "spin glass"},
		{X: 0.03, Y: 1.37, Text: "paramagnet"},
	}
	return panels, nil
}
