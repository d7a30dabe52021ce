package figures

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
)

var overlapAxis = chart.Axis{Label: "overlap m"}

// newPhaseLines returns the retrieval, first-order and glass lines, drawn from the given columns.
func newPhaseLines(suffix string) []line {
	return []line{
		{"retrieval" + suffix, "retrieval ends (replica)", chart.Line, chart.Red},
		{"first_order" + suffix, "first-order line (replica)", chart.Dashed, chart.Orange},
		{"glass" + suffix, "glass appears (replica)", chart.Line, chart.Green},
	}
}

// Hopfield tabulates the lines of the phase diagram at each Temperature or at
// each Load, or given both, the phase at each point.
func (p Theory) Hopfield(ctx context.Context) (*Table, error) {
	switch {
	case p.Load != nil && p.Temperature != nil:
		return p.tabulatePhaseDiagram(ctx)
	case p.Load != nil:
		return p.tabulatePhaseTemperatures(ctx)
	}
	t := p.newModelTable("hopfield")
	t.columns, t.y, t.lines = []string{"temperature", "retrieval", "first_order", "kind"}, newAxis("load"), newPhaseLines("")[:2]
	t.Remarks = []string{"Patterns are recalled below the retrieval load, and have the lowest free energy below the first_order load."}
	return t.computeRows(ctx, func(r row) error {
		h := capacity.Hopfield{Temperature: r.getNumber("temperature")}
		retrieval, err := h.RetrievalLoad()
		firstOrder, firstOrderErr := h.FirstOrderLoad()
		r["retrieval"], r["first_order"], r["kind"] = retrieval, firstOrder, capacity.KindReplica
		return cmp.Or(err, firstOrderErr)
	}, newParameter("temperature", p.Temperature, Steps(0, 1, 0.05)...))
}

func (p Theory) tabulatePhaseTemperatures(ctx context.Context) (*Table, error) {
	t := p.newModelTable("hopfield")
	t.columns = []string{"load", "retrieval_temperature", "first_order_temperature", "glass_temperature", "kind"}
	t.y, t.lines = newAxis("temperature"), newPhaseLines("_temperature")
	return t.computeRows(ctx, func(r row) error {
		r["kind"] = capacity.KindReplica
		return cmp.Or(
			r.setSolution("retrieval_temperature", capacity.RetrievalTemperature, r.getNumber("load")),
			r.setSolution("first_order_temperature", capacity.FirstOrderTemperature, r.getNumber("load")),
			r.setSolution("glass_temperature", capacity.GlassTemperature, r.getNumber("load")))
	}, newParameter("load", p.Load))
}

func (p Theory) tabulatePhaseDiagram(ctx context.Context) (*Table, error) {
	if err := CheckPoints(len(p.Load) * len(p.Temperature)); err != nil {
		return nil, err
	}
	diagram, err := capacity.PhaseDiagram(ctx, p.Load, p.Temperature)
	if err != nil {
		return nil, err
	}
	t := &Table{
		columns:    []string{"load", "temperature", "phase", "overlap", "kind"},
		parameters: []parameter{newParameter("load", p.Load), newParameter("temperature", p.Temperature)},
		title:      "Overlap of the retrieval state", y: overlapAxis, lines: []line{newLine(capacity.KindReplica, "overlap")},
	}
	for j, load := range p.Load {
		for i, temperature := range p.Temperature {
			point := diagram[i][j]
			t.rows = append(t.rows, row{"load": load, "temperature": temperature, "phase": point.Phase, "overlap": point.Overlap, "kind": capacity.KindReplica})
		}
	}
	if isRaster(p.Load) && isRaster(p.Temperature) {
		t.buildPanels = func() ([]chart.Panel, error) { return p.buildPhasePanels(ctx, diagram) }
	}
	return t, nil
}

// isRaster reports whether values ascend in equal steps, and are too many to plot as one line each.
func isRaster(values []float64) bool {
	for i := 2; i < len(values); i++ {
		if step := values[1] - values[0]; !(math.Abs(values[i]-values[i-1]-step) < 1e-6*step) {
			return false
		}
	}
	return len(values) > 7
}

// buildPhasePanels draws the overlaps under the three lines of the phase diagram.
func (p Theory) buildPhasePanels(ctx context.Context, diagram [][]capacity.PhasePoint) ([]chart.Panel, error) {
	heat := &chart.HeatMap{Label: "overlap m (replica)", X: p.Load, Y: p.Temperature, Max: 1}
	for _, points := range diagram {
		overlaps := make([]float64, len(points))
		for j, point := range points {
			overlaps[j] = point.Overlap
		}
		heat.Values = append(heat.Values, overlaps)
	}
	lines, err := Theory{Temperature: Steps(0, 1, 0.02)}.Hopfield(ctx)
	if err != nil {
		return nil, err
	}
	panel := chart.Panel{Title: "Phase diagram of the Hopfield network", X: newAxis("load"), Y: newAxis("temperature"), Heat: heat}
	for _, series := range lines.buildPanel().Series {
		series.X, series.Y = series.Y, series.X
		panel.Series = append(panel.Series, series)
	}
	glass, err := tabulateFunction(ctx, "", capacity.KindReplica, "glass", capacity.GlassTemperature, newParameter("load", spaceQuadratically(0, slices.Max(p.Load), 100)))
	if err != nil {
		return nil, err
	}
	glass.lines = newPhaseLines("")[2:]
	panel.Series = append(panel.Series, glass.buildPanel().Series...)
	return []chart.Panel{panel}, nil
}

// HopfieldStates tabulates the retrieval state and the glass at each Load and Temperature.
func (p Theory) HopfieldStates(ctx context.Context) (*Table, error) {
	t := &Table{
		columns: []string{"load", "temperature", "retrieval_m", "retrieval_q", "retrieval_r", "retrieval_f", "glass_m", "glass_q", "glass_r", "glass_f", "kind"},
		title:   "States of the Hopfield network", y: chart.Axis{Label: "free energy f"},
		lines: []line{{"retrieval_f", "retrieval (replica)", chart.Line, chart.Blue}, {"glass_f", "glass (replica)", chart.Dashed, chart.Green}},
	}
	return t.computeRows(ctx, func(r row) error {
		add := func(name string, state func(load float64) (capacity.HopfieldState, error)) error {
			s, err := state(r.getNumber("load"))
			r[name+"_m"], r[name+"_q"], r[name+"_r"], r[name+"_f"] = s.Overlap, s.EdwardsAnderson, s.Noise, s.FreeEnergy
			if errors.Is(err, capacity.ErrNoSolution) {
				r[name+"_m"], r[name+"_q"], r[name+"_r"], r[name+"_f"], err = nil, nil, nil, nil, nil
			}
			return err
		}
		h := capacity.Hopfield{Temperature: r.getNumber("temperature")}
		r["kind"] = capacity.KindReplica
		return cmp.Or(add("retrieval", h.Retrieval), add("glass", h.Glass))
	}, newParameter("load", p.Load, 0.05), newParameter("temperature", p.Temperature, Steps(0, 1.3, 0.1)...))
}

// HopfieldError tabulates the bit error probability at each Load, or the load for each BitError.
func (p Theory) HopfieldError(ctx context.Context) (*Table, error) {
	const title = "Probability that one update flips a stored bit"
	if p.BitError != nil {
		return tabulateFunction(ctx, title, capacity.KindPublished, "load", capacity.LoadAtBitError, newParameter("bit_error", p.BitError))
	}
	return tabulateFunction(ctx, title, capacity.KindPublished, "bit_error", capacity.BitError, newParameter("load", p.Load, 0.05, 0.1, 0.138, 0.2, 0.5, 1, 2))
}

// HopfieldMixture tabulates the spurious mixture of three patterns at each Temperature.
func (p Theory) HopfieldMixture(ctx context.Context) (*Table, error) {
	t := &Table{
		columns: []string{"temperature", "overlap", "stable", "kind"},
		title:   "Mixture of three patterns at load 0", y: overlapAxis, lines: []line{newLine(capacity.KindPublished, "overlap")},
	}
	return t.computeRows(ctx, func(r row) (err error) {
		r["kind"] = capacity.KindPublished
		r["overlap"], r["stable"], err = capacity.Hopfield{Temperature: r.getNumber("temperature")}.Mixture()
		return err
	}, newParameter("temperature", p.Temperature, Steps(0, 1, 0.05)...))
}
