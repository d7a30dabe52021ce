package cli

import (
	"bytes"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/job"
)

// reportRecord brings the record at path up to date, and writes its results.
func (f *resultsFlags) reportRecord(cmd *cobra.Command, path string, record *job.Record) error {
	if err := rejectFlags(cmd, "is stored in the record "+path, append([]string{"weights", "device", "calibration"}, modelOptions...)...); err != nil {
		return err
	}
	if err := f.refreshRecord(cmd, path, record); err != nil {
		return err
	}
	if f.outcomes || !record.HasActivation(cmd.Context()) {
		return f.writeOutcomes(cmd, record)
	}
	bar := startProgress("simulating")
	comparisons, err := record.Compare(cmd.Context(), func() { bar.advance(len(record.InputNames) * len(record.WeightNames)) })
	if bar.stop(); err != nil {
		return addRecordHint(err)
	}
	grid := &activationGrid{inputs: record.InputNames, weights: record.WeightNames}
	t := grid.addComparisons(comparisons, record.Calibration != nil, record.Mitigation != "")
	switch {
	case record.Classifier != nil:
		return f.reportClassification(cmd, record, grid, t)
	case len(record.Thresholds) == 1:
		return f.writeResults(cmd, t, func() chart.Figure { return grid.buildThresholdFigure(record.Thresholds) })
	}
	return f.writeResults(cmd, t, grid.buildFigure)
}

func (f *resultsFlags) refreshRecord(cmd *cobra.Command, path string, record *job.Record) error {
	backend, err := f.source.openBackend(record)
	if err != nil {
		return err
	}
	if !f.wait {
		return record.Refresh(cmd.Context(), backend, path)
	}
	previous := ""
	return record.Wait(cmd.Context(), backend, path, func() {
		summary := fmt.Sprintf("jobs on %s: %d queued, %d running, %d completed", record.Device,
			record.CountJobs(job.Queued), record.CountJobs(job.Running), record.CountJobs(job.Completed))
		if summary != previous {
			printNote(cmd, "%s", summary)
		}
		previous = summary
	})
}

// writeOutcomes writes a row for each outcome of each circuit.
func (f *resultsFlags) writeOutcomes(cmd *cobra.Command, record *job.Record) error {
	if err := rejectFlags(cmd, "draws activations, not outcomes: use qneuron draw counts", "plot"); err != nil {
		return err
	}
	all, err := record.Counts()
	if err != nil {
		return addRecordHint(err)
	}
	t := &table{columns: []string{"input", "weights", "outcome", "count", "fraction"}}
	if record.Mitigation == job.ByExtrapolation {
		t.columns = append(t.columns, "mitigated", "mitigated_low", "mitigated_high")
	}
	weightCount := len(record.WeightNames)
	for k, c := range all[:len(record.InputNames)*weightCount] {
		shotCount := float64(c.Shots())
		for outcome, count := range c.Outcomes.All() {
			row := []any{record.InputNames[k/weightCount], record.WeightNames[k%weightCount], outcome, count, float64(count) / shotCount}
			if record.Mitigation == job.ByExtrapolation {
				estimate := record.ExtrapolateOutcome(all, k, outcome)
				row = append(row, estimate.Value, estimate.Low, estimate.High)
			}
			t.addRow(row...)
		}
	}
	return f.output.write(cmd, t)
}

// reportClassification adds each input's prediction to t, from the last series of grid, and
// reports the accuracy if the record has labels.
func (f *resultsFlags) reportClassification(cmd *cobra.Command, record *job.Record, grid *activationGrid, t *table) error {
	model, err := classify.Read(bytes.NewReader(record.Classifier))
	if err != nil {
		return fmt.Errorf("the record's classifier: %w", err)
	}
	best, weightCount := grid.series[len(grid.series)-1], len(grid.weights)
	if weightCount != len(model.Neurons) {
		return fmt.Errorf("the record has %d weights for a classifier of %d neurons", weightCount, len(model.Neurons))
	}
	predictions := make([]classify.Prediction, len(grid.inputs))
	for i := range predictions {
		activations := make([]float64, weightCount)
		for k := range activations {
			if activations[k] = best.values[i*weightCount+k]; math.IsNaN(activations[k]) { // the row has a warning
				activations[k] = grid.series[1].values[i*weightCount+k]
			}
		}
		predictions[i] = model.Decide(activations)
	}
	classes, labels := convertLabels(model.Classes()), convertLabels(record.Labels)
	t.addColumn("threshold", func(k int) any { return model.Neurons[k%weightCount].Threshold })
	t.addColumn("prediction", func(k int) any { return classes[predictions[k/weightCount].Class] })
	var summary *score
	if len(labels) > 0 {
		t.addColumn("label", func(k int) any { return labels[k/weightCount] })
		confusion, err := model.Compare(predictions, record.Labels)
		if err != nil {
			return err
		}
		summary = newScore(confusion)
	}
	err = f.writeResults(cmd, t, func() chart.Figure {
		figure := grid.buildThresholdFigure(record.Thresholds)
		if summary != nil {
			figure.Panels = append(figure.Panels, summary.buildConfusionPanel("Confusion matrix", getClassNames(model)))
		}
		return figure
	})
	if err != nil || summary == nil {
		return err
	}
	// The summary follows a table for people, and stays out of a stream for programs.
	w := cmd.OutOrStdout()
	if (f.output.json || f.output.csv) && (f.output.path == "" || f.output.path == "-") {
		w = cmd.ErrOrStderr()
	}
	printf(w, "\nfrom the %s activations: %v\n", best.name, summary)
	return summary.writeConfusion(w, getClassNames(model))
}
