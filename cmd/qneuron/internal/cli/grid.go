package cli

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
)

// activationGrid holds the activations of every input with every weight vector, in several series.
type activationGrid struct {
	inputs, weights []string
	series          []activationSeries
}

// activationSeries holds the activations from one method, ordered by input, then by weight vector.
type activationSeries struct {
	name      string
	values    []float64
	low, high []float64 // the 95% intervals, or nil
}

// buildTable returns a table with a row for each pair.
func (g *activationGrid) buildTable() *table {
	t := &table{columns: []string{"input", "weights"}, rows: make([][]any, len(g.inputs)*len(g.weights))}
	for _, s := range g.series {
		t.columns = append(t.columns, s.name)
		if s.low != nil {
			t.columns = append(t.columns, s.name+"_low", s.name+"_high")
		}
	}
	for k := range t.rows {
		row := append(make([]any, 0, len(t.columns)), g.inputs[k/len(g.weights)], g.weights[k%len(g.weights)])
		for _, s := range g.series {
			row = append(row, newProbabilityCell(s.values[k]))
			if s.low != nil {
				row = append(row, newProbabilityCell(s.low[k]), newProbabilityCell(s.high[k]))
			}
		}
		t.rows[k] = row
	}
	return t
}

// newProbabilityCell returns nil for NaN, which marks a missing value.
func newProbabilityCell(p float64) any {
	if math.IsNaN(p) {
		return nil
	}
	return roundProbability(p)
}

// maxAxisNames is the most tick labels on an axis; a longer axis is numbered.
const maxAxisNames = 32

func newNamedAxis(label string, names []string) chart.Axis {
	if len(names) > maxAxisNames {
		return chart.Axis{Label: label}
	}
	return chart.Axis{Label: label, Names: names}
}

// buildFigure returns a heat map for each series or, for one input or one weight vector, all
// series in one plot.
func (g *activationGrid) buildFigure() chart.Figure {
	inputs, weights := newNamedAxis("input", g.inputs), newNamedAxis("weights", g.weights)
	switch {
	case len(g.weights) == 1:
		return g.buildScatterFigure(inputs)
	case len(g.inputs) == 1:
		return g.buildScatterFigure(weights)
	}
	figure := chart.Figure{Columns: min(len(g.series), 2)}
	for _, s := range g.series {
		heat := &chart.HeatMap{Label: "activation", Max: 1}
		for i := range g.inputs {
			heat.Values = append(heat.Values, s.values[i*len(g.weights):][:len(g.weights)])
		}
		figure.Panels = append(figure.Panels, chart.Panel{Title: s.name, X: weights, Y: inputs, Heat: heat})
	}
	return figure
}

func (g *activationGrid) buildScatterFigure(x chart.Axis) chart.Figure {
	const spread = 0.12 // the horizontal offset between series, so that points do not overlap
	panel, maxValue := chart.Panel{X: x}, 0.01
	for i, s := range g.series {
		maxValue = slices.Max(append(slices.DeleteFunc(slices.Concat(s.values, s.high), math.IsNaN), maxValue))
		series := chart.Series{Label: s.name, Y: s.values, Low: s.low, High: s.high, Style: chart.Points}
		if s.low == nil {
			series.Style = chart.Crosses
		}
		for k := range s.values {
			series.X = append(series.X, float64(k)+spread*(float64(i)-float64(len(g.series)-1)/2))
		}
		panel.Series = append(panel.Series, series)
	}
	panel.Y = chart.Axis{Label: "activation", Min: -0.03 * maxValue, Max: 1.03 * maxValue}
	return chart.Figure{Panels: []chart.Panel{panel}}
}

// buildThresholdFigure returns a panel for each weight vector, with its threshold as a line.
func (g *activationGrid) buildThresholdFigure(thresholds []float64) chart.Figure {
	figure := chart.Figure{Columns: min(len(thresholds)+1, 3)}
	for w, threshold := range thresholds {
		selectColumn := func(values []float64) (column []float64) {
			for k := w; k < len(values); k += len(g.weights) {
				column = append(column, values[k])
			}
			return column
		}
		var single activationGrid
		for _, s := range g.series {
			single.series = append(single.series, activationSeries{s.name, selectColumn(s.values), selectColumn(s.low), selectColumn(s.high)})
		}
		panel := single.buildScatterFigure(newNamedAxis("input", g.inputs)).Panels[0]
		panel.Title, panel.Y.Max = "Neuron "+g.weights[w], max(panel.Y.Max, 1.1*threshold)
		panel.Series = append(panel.Series, chart.Series{
			Label: "threshold", X: []float64{-0.5, float64(len(g.inputs)) - 0.5}, Y: []float64{threshold, threshold}, Style: chart.Dashed, Color: chart.Black,
		})
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}
