package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/internal/text"
	"github.com/qneuron/qneuron/perceptron"
)

type trainingReport struct {
	Model    classify.Kind         `json:"model"`
	Copies   int                   `json:"copies"`
	Hidden   int                   `json:"hidden,omitempty"`
	Seed     uint64                `json:"seed"`
	Classes  []string              `json:"classes"`
	Training *score                `json:"training"`
	HeldOut  *score                `json:"held_out,omitempty"`
	Curve    []classify.CurvePoint `json:"curve"`
}

func (f *trainFlags) reportResult(cmd *cobra.Command, result *classify.Result) error {
	c := result.Classifier
	r := &trainingReport{
		Model: c.Kind, Copies: c.Copies, Hidden: f.options.Hidden, Seed: f.options.Seed, Classes: c.Classes(),
		Training: newScore(result.Training), HeldOut: newScore(result.HeldOut),
	}
	if r.HeldOut == nil && f.options.Holdout > 0 {
		printNote(cmd, "no rows were held out, since some label has too few rows")
	}
	if f.rule == "hybrid" && r.Training.Accuracy < 1 {
		printNote(cmd, "the hybrid rule did not converge: it needs data that some weights classify without error at --threshold %g", f.hybrid.Threshold)
	}
	if f.json || f.plot.path != "" {
		var err error
		if r.Curve, err = result.ComputeCurve(cmd.Context()); err != nil {
			return err
		}
	}
	if err := f.plot.save(func() chart.Figure { return r.buildFigure(getClassNames(c)) }); err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	if f.output == "-" {
		w = cmd.ErrOrStderr()
	}
	if f.json {
		return writeJSON(w, r)
	}
	return f.writeReport(w, r, c)
}

func (f *trainFlags) writeReport(w io.Writer, r *trainingReport, c *classify.Classifier) error {
	printLine := func(name, format string, args ...any) {
		printf(w, "%-10s"+format+"\n", slices.Insert(args, 0, any(name))...)
	}
	first := c.Neurons[0]
	if len(c.Neurons) > 1 {
		printLine("model", "%d %s neurons of %s, one for each label", len(c.Neurons), c.Kind, text.Plural(c.InputCount, "input"))
	} else {
		printLine("model", "one %s neuron of %s, which fires for the label %q", c.Kind, text.Plural(c.InputCount, "input"), first.Label)
	}
	if len(c.Neurons) == 1 && c.Kind != classify.Sign && c.Kind != classify.Classical {
		printLine("threshold", "%.4g", first.Threshold)
	}
	if m, ok := first.Model.(perceptron.Quadratic); ok && c.Copies > 1 {
		printLine("copies", "%d of each input, on %d data qubits; --copies 1 takes far fewer gates and shots", c.Copies, m.Weights.Qubits())
	}
	if r.Hidden > 0 {
		printLine("hidden", "%d phase neurons, in a %s network", r.Hidden, f.network)
	}
	if c.BiasInputs > 0 {
		printLine("bias", "%s", text.Plural(c.BiasInputs, "constant input"))
	}
	if c.Scaling != nil {
		printLine("encoding", "%v", c.Scaling)
	}
	if c.Grey != nil {
		printLine("encoding", "%v", c.Grey)
	}
	printLine("seed", "%d", r.Seed)
	printLine("training", "%v", r.Training)
	if r.HeldOut == nil {
		return r.Training.writeConfusion(w, getClassNames(c))
	}
	if f.testPath == "" {
		printLine("held out", "%v, before retraining on all rows", r.HeldOut)
	} else {
		printLine("test", "%v", r.HeldOut)
	}
	return r.HeldOut.writeConfusion(w, getClassNames(c))
}

func (r *trainingReport) buildFigure(names []string) chart.Figure {
	curve := chart.Panel{
		Title:  "Learning curve",
		X:      chart.Axis{Label: "epoch"},
		Y:      chart.Axis{Label: "balanced accuracy"},
		Series: []chart.Series{{Label: "training rows"}},
	}
	confusion := r.Training.buildConfusionPanel("Training rows", names)
	if r.HeldOut != nil {
		curve.Series = append(curve.Series, chart.Series{Label: "held-out rows"})
		confusion = r.HeldOut.buildConfusionPanel("Held-out rows", names)
	}
	for _, p := range r.Curve {
		for i, y := range []*float64{&p.Training, p.HeldOut}[:len(curve.Series)] {
			s := &curve.Series[i]
			s.X, s.Y = append(s.X, float64(p.Epoch)), append(s.Y, *y)
		}
	}
	return chart.Figure{Panels: []chart.Panel{curve, confusion}}
}

// score is a confusion matrix with its summary.
type score struct {
	Rows             int                `json:"rows"`
	Accuracy         float64            `json:"accuracy"`
	Interval         [2]float64         `json:"accuracy_interval"`
	BalancedAccuracy float64            `json:"balanced_accuracy"`
	Confusion        classify.Confusion `json:"confusion"`
}

func newScore(m classify.Confusion) *score {
	if m == nil {
		return nil
	}
	low, high := m.AccuracyInterval()
	return &score{m.RowCount(), m.Accuracy(), [2]float64{low, high}, m.BalancedAccuracy(), m}
}

func (s *score) String() string {
	return fmt.Sprintf("balanced accuracy %.3f, accuracy %.3f (95%%: %.3f to %.3f), on %s",
		s.BalancedAccuracy, s.Accuracy, s.Interval[0], s.Interval[1], text.Plural(s.Rows, "row"))
}

// getClassNames returns the names of the classes for display.
func getClassNames(c *classify.Classifier) []string {
	if c.IsOneVsRest() {
		return []string{"rest", c.Neurons[0].Label}
	}
	return c.Labels
}

func (s *score) writeConfusion(w io.Writer, names []string) error {
	t := &table{columns: append([]string{"true \\ predicted"}, names...)}
	for class, counts := range s.Confusion {
		row := []any{names[class]}
		for _, count := range counts {
			row = append(row, count)
		}
		t.addRow(row...)
	}
	printf(w, "\n")
	return t.writeText(w)
}

func (s *score) buildConfusionPanel(title string, names []string) chart.Panel {
	const maxAnnotatedClasses = 12 // with more, the counts do not fit in their cells
	panel := chart.Panel{
		Title: title,
		X:     chart.Axis{Label: "predicted", Names: names},
		Y:     chart.Axis{Label: "true", Names: slices.Clone(names)},
		Heat:  &chart.HeatMap{Label: "fraction of the true class", Max: 1},
	}
	slices.Reverse(panel.Y.Names) // so that the first class is on top
	for _, counts := range slices.Backward(s.Confusion) {
		fractions, rows := make([]float64, len(counts)), 0
		for _, count := range counts {
			rows += count
		}
		for predicted, count := range counts {
			fractions[predicted] = float64(count) / float64(rows)
			if count > 0 && len(names) <= maxAnnotatedClasses {
				note := chart.Note{X: float64(predicted), Y: float64(len(panel.Heat.Values)), Text: fmt.Sprint(count)}
				if fractions[predicted] > 0.6 { // on a dark cell
					note.Color = chart.White
				}
				panel.Notes = append(panel.Notes, note)
			}
		}
		panel.Heat.Values = append(panel.Heat.Values, fractions)
	}
	return panel
}
