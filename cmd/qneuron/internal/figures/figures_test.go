package figures

import (
	"context"
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/internal/testkit"
)

func tabulateMeasurements(t *testing.T, results ...capacity.Measurement) *Table {
	t.Helper()
	return testkit.Must(TabulateMeasurements(t.Context(), capacity.Sweep{}, results))
}

func newMeasurement(model capacity.Model, inputs int, binary bool, low, high float64) capacity.Measurement {
	return capacity.Measurement{
		Model: model, Inputs: inputs, Binary: binary,
		Capacity: capacity.Estimate{Load: (low + high) / 2, Low: low, High: high},
	}
}

func TestEveryCurveIsLabeledByItsKind(t *testing.T) {
	ctx, samples := t.Context(), []float64{0.04, 0.4}
	var panels []chart.Panel
	for _, draw := range []func(context.Context) ([]chart.Panel, error){buildCoverFigure, buildGardnerFigure, buildQuadraticFigure, buildSineFigure, buildBitErrorFigure, buildFreeEnergyFigure} {
		panels = append(panels, testkit.Must(draw(ctx))...)
	}
	for _, table := range []*Table{
		testkit.Must(Theory{Load: samples}.Hopfield(ctx)), testkit.Must(Theory{Temperature: samples}.Hopfield(ctx)), testkit.Must(Theory{Load: samples, Temperature: samples}.Hopfield(ctx)),
		testkit.Must(Theory{Temperature: samples}.HopfieldStates(ctx)), testkit.Must(Theory{}.HopfieldMixture(ctx)), testkit.Must(Theory{}.Margin(ctx)),
		testkit.Must(Theory{Overlap: []float64{0.9}}.Neuron(ctx, "sine")),
		tabulateMeasurements(t, newMeasurement(capacity.Sign{}, 9, false, 1, 2), newMeasurement(capacity.Sine{Lambda: 2}, 9, true, 1, 2), newMeasurement(capacity.Hopfield{}, 9, false, 1, 2)),
	} {
		panels = append(panels, testkit.Must(table.Figure()).Panels...)
	}
	kind := regexp.MustCompile(`published|reconstructed|replica|bound|measured`)
	for _, panel := range panels {
		if len(panel.Series) == 0 || panel.X.Label == "" || panel.Y.Label == "" {
			t.Errorf("%q lacks curves or the names of its axes", panel.Title)
		}
		for _, s := range panel.Series {
			if !kind.MatchString(s.Label) || !slices.ContainsFunc(s.Y, func(y float64) bool { return !math.IsNaN(y) }) {
				t.Errorf("%q has the curve %q with values %v", panel.Title, s.Label, s.Y)
			}
		}
	}
}

func TestMeasurementBreaksTheBoundOnlyWithItsWholeInterval(t *testing.T) {
	table := tabulateMeasurements(t, newMeasurement(capacity.Sine{Lambda: 4}, 15, true, 1.01, 1.2), newMeasurement(capacity.Sine{Lambda: 4}, 15, true, 0.99, 1.2))
	if above, across := table.rows[0][breaksBound], table.rows[1][breaksBound]; above != "measured" || across != nil {
		t.Errorf("an interval above the bound is marked %v, and one across it %v", above, across)
	}
}

func TestBinaryAndSphericalWeightsGetTheirOwnTheory(t *testing.T) {
	panels := testkit.Must(tabulateMeasurements(t, newMeasurement(capacity.Sign{}, 9, false, 1, 2), newMeasurement(capacity.Sign{}, 9, true, 0.7, 0.9)).Figure()).Panels
	if len(panels) != 2 || panels[0].Series[0].Y[0] != 2 || math.Abs(panels[1].Series[0].Y[0]-0.833) > 1e-3 {
		t.Errorf("got %+v", panels)
	}
}

func TestOverlapJumpsOnceAtAnyLoadAboveZero(t *testing.T) {
	series := testkit.Must(buildOverlapFigure(t.Context()))[0].Series
	for i, pair := range slices.Collect(slices.Chunk(series, 2)) {
		if jump := pair[1].Y[0]; !(i == 0 && jump < 0.01 || i > 0 && jump > 0.5) || !slices.IsSorted(pair[0].Y[:30]) {
			t.Errorf("%s jumps by %g after %v", pair[0].Label, jump, pair[0].Y)
		}
	}
}
