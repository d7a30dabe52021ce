package figures

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
)

// TabulateMeasurements tabulates a sweep's results with the theory beside them.
func TabulateMeasurements(ctx context.Context, sweep capacity.Sweep, results []capacity.Measurement) (*Table, error) {
	t := &Table{columns: slices.Concat([]string{
		"model", "kappa", "lambda", "temperature", "inputs", "capacity", "low", "high", "kind",
		"circuit_capacity", "circuit_low", "circuit_high", "misread", "shots",
	}, claimColumns, []string{"method", "trials", "seed"})}
	for _, m := range results {
		name := m.Model.Name()
		r := row{
			"model": name, Models[name].Parameter: m.Model.Parameter(), "inputs": m.Inputs,
			"kind": capacity.KindMeasured, "method": m.Method(), "trials": sweep.Trials, "seed": sweep.Seed,
		}
		if m.Method() == capacity.Annealing {
			r["kind"] = capacity.KindMeasured + " lower bound"
		}
		r.addEstimate("", m.Capacity)
		if m.Shots > 0 {
			r.addEstimate("circuit_", m.CircuitCapacity)
			r["misread"], r["shots"] = m.ErrorRate, m.Shots
		}
		if err := r.addClaims(m.Model, m.Binary); err != nil {
			return nil, err
		}
		t.rows = append(t.rows, r)
		if remark, needed := methodRemarks[m.Method()]; needed && !slices.Contains(t.Remarks, remark) {
			t.Remarks = append(t.Remarks, remark)
		}
	}
	t.buildPanels = func() ([]chart.Panel, error) { return buildMeasuredPanels(ctx, t.rows) }
	return t, nil
}

var methodRemarks = map[capacity.Method]string{
	capacity.Annealing:  "Annealing can miss solutions: the capacity lies between its lower bound and the lesser of replica and bound.",
	capacity.Exhaustive: "Theory is for infinite N. At this size w·x takes few values, so a measurement can lie far below it, or above the bound.",
	capacity.Dynamics:   "Theory is for infinite N, which the dynamics approach slowly.",
}

func (r row) addEstimate(prefix string, e capacity.Estimate) {
	r[prefix+"capacity"], r[prefix+"low"], r[prefix+"high"] = e.Load, nil, nil
	if e.High > 0 {
		r[prefix+"low"], r[prefix+"high"] = e.Low, e.High
	}
}

// buildMeasuredPanels returns a panel for each model. Multiple panels share one scale, and
// those of the quantum neurons show the classical capacity as a horizontal line.
func buildMeasuredPanels(ctx context.Context, rows []row) (panels []chart.Panel, _ error) {
	// The other curves may be clipped where they exceed the bound.
	top := 1.25 * floats.Max(slices.Concat(extractColumn(rows, "bound"), extractColumn(rows, "capacity")))
	models := groupBy(rows, "model", "method")
	for _, rows := range models {
		p := Theory{Binary: rows[0]["method"] == capacity.Exhaustive}
		panel, err := p.buildMeasuredPanel(ctx, rows)
		classical, classicalErr := capacity.ClaimsOn(capacity.Sign{}, p.Binary)
		if err := cmp.Or(err, classicalErr); err != nil {
			return nil, err
		}
		if len(models) > 1 {
			panel.Y.Log, panel.Y.Max = false, top
		}
		if len(models) > 1 && rows[0]["model"] != "sign" {
			x, level := panel.Series[0].X, classical[capacity.KindReplica]
			panel.Series = append(panel.Series, chart.Series{
				Label: "classical (replica)", X: []float64{x[0], x[len(x)-1]}, Y: []float64{level, level}, Style: chart.Dotted, Color: chart.Gray,
			})
		}
		panels = append(panels, panel)
	}
	return panels, nil
}

// buildMeasuredPanel draws one model's measurements over its theory: against the
// parameter, or against the size if only that varies.
func (p Theory) buildMeasuredPanel(ctx context.Context, rows []row) (chart.Panel, error) {
	name := rows[0]["model"].(string)
	x, sizes := Models[name].Parameter, groupBy(rows, "inputs")
	highest := slices.Max(extractColumn(rows, x))
	values, bySize := spaceQuadratically(0, cmp.Or(highest, 1), 80), len(sizes) > 1 && len(groupBy(rows, x)) == 1
	if bySize {
		values = []float64{highest}
	}
	theory, err := p.tabulateClaims(ctx, name, newParameter(x, values))
	if err != nil {
		return chart.Panel{}, err
	}
	if bySize { // each row includes the theory, which is for infinite N and so is constant
		theory.title += fmt.Sprintf(", at %s = %g", symbols[x], highest)
		x, sizes = "inputs", [][]row{rows}
		theory.rows, theory.parameters = rows, []parameter{{column: x}}
	}
	var points []chart.Series
	for _, rows := range sizes {
		label := fmt.Sprint(rows[0]["kind"])
		if !bySize {
			label += fmt.Sprintf(", N = %d", rows[0]["inputs"])
		}
		points = append(points, newEstimateSeries(rows, x, "", label))
		if shots := rows[0]["shots"]; shots != nil {
			points = append(points, newEstimateSeries(rows, x, "circuit_", fmt.Sprintf("%s, through %d shots", label, shots)))
		}
	}
	colors := []chart.Color{chart.Green, chart.Purple, chart.Sky, chart.Gray, chart.Red} // not used by the theory curves
	for i := range points {
		points[i].Color, points[i].XOffset = colors[i%len(colors)], (float64(i)-float64(len(points)-1)/2)*min(4, 16/float64(len(points)))
	}
	panel := theory.buildPanel()
	panel.Series = append(panel.Series, points...)
	return panel, nil
}

func newEstimateSeries(rows []row, x, prefix, label string) chart.Series {
	return chart.Series{
		Label: label, Style: chart.Points, X: extractColumn(rows, x),
		Y: extractColumn(rows, prefix+"capacity"), Low: extractColumn(rows, prefix+"low"), High: extractColumn(rows, prefix+"high"),
	}
}
