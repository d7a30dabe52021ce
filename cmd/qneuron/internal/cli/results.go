package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/text"
	"github.com/qneuron/qneuron/job"
)

type resultsFlags struct {
	source         circuitFlags
	output         tableFlags
	plot           plotFlag
	wait, outcomes bool
}

func newResultsCommand() *cobra.Command {
	var f resultsFlags
	cmd := &cobra.Command{
		Use:   "results RECORD | COUNTS [FILE.qasm | DIRECTORY]",
		Short: "Convert a device's counts to activations, and compare them with simulation",
		Long: `Print each measured activation with its 95% interval, and the ideal activation.
A calibration adds the readout-corrected and the predicted activations.

RECORD is the file from "qneuron submit". Its counts are downloaded and stored in it.
For a trained model, the predictions and the accuracy are printed too.

COUNTS is a file of counts, as JSON from Qiskit or IBM's service, or as CSV. It is
followed by the directory from "batch --qasm-dir", or by one circuit.`,
		Example: `  qneuron submit --input -+++ --weights --++ --device heron --simulate -o run.json
  qneuron results run.json --wait
  qneuron compile --input -+++ --weights --++ --device conf_demo.json --calibration props_demo.json -o demo.qasm
  qneuron run demo.qasm --device conf_demo.json --calibration props_demo.json --noise --json > counts.json
  qneuron results counts.json demo.qasm --device conf_demo.json --calibration props_demo.json`,
		RunE: f.run,
	}
	f.source.register(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return requireArguments([]string{"a record or a file of counts", "a circuit"}[:min(max(len(args), 1), 2)]...)(cmd, args)
	}
	cmd.Flags().BoolVar(&f.wait, "wait", false, "wait until the record's jobs have finished")
	cmd.Flags().BoolVar(&f.outcomes, "outcomes", false, "list the counts of the record's outcomes instead of activations")
	f.plot.register(cmd, "draw the activations")
	f.output.register(cmd)
	return cmd
}

func (f *resultsFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 1 && args[0] != "-" && f.source.input+f.source.state == "" {
		if record, err := job.LoadRecord(args[0]); err == nil {
			return f.reportRecord(cmd, args[0], record)
		} else if !errors.Is(err, job.ErrNotRecord) {
			return err
		}
	}
	if err := rejectFlags(cmd, "needs a record from qneuron submit, and no circuit", "wait", "outcomes"); err != nil {
		return err
	}
	returned, err := readCounts(cmd, args[0])
	if err != nil {
		return err
	}
	sent, err := f.loadSubmission(cmd, args[1:])
	if err != nil {
		return err
	}
	if circuitCount := len(sent.inputs) * len(sent.weights); len(returned) != circuitCount {
		return fmt.Errorf("%s: the file has counts for %s, expected %d", args[0], text.Plural(len(returned), "circuit"), circuitCount)
	}
	var calibrated *device.Device
	if sent.target != nil && sent.target.Calibrated() {
		calibrated = sent.target.Device
	}
	comparisons, err := sent.compare(returned, calibrated)
	if err != nil {
		return err
	}
	if calibrated == nil {
		printNote(cmd, "for the readout correction and the prediction, give --device CONF --calibration PROPS")
	}
	return f.writeResults(cmd, sent.addComparisons(comparisons, calibrated != nil, false), sent.buildFigure)
}

func (f *resultsFlags) writeResults(cmd *cobra.Command, t *table, buildFigure func() chart.Figure) error {
	if err := f.output.write(cmd, t); err != nil {
		return err
	}
	return f.plot.save(buildFigure)
}

// addComparisons fills the grid, with the best estimate as its last series, and returns its table.
func (g *activationGrid) addComparisons(comparisons []job.Comparison, isCalibrated, isMitigated bool) *table {
	ideal, predicted := activationSeries{name: "ideal"}, activationSeries{name: "predicted"}
	measured, corrected, mitigated := activationSeries{name: "measured"}, activationSeries{name: "corrected"}, activationSeries{name: "mitigated"}
	missing := &counts.Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}
	for _, c := range comparisons {
		ideal.values, predicted.values = append(ideal.values, c.Ideal), append(predicted.values, c.Predicted)
		measured.appendEstimate(c.Measured)
		corrected.appendEstimate(c.Corrected)
		mitigated.appendEstimate(*cmp.Or(c.Mitigated, missing))
	}
	if g.series = []activationSeries{ideal, measured}; isCalibrated {
		g.series = append(g.series, predicted, corrected)
	}
	if isMitigated {
		g.series = append(g.series, mitigated)
	}
	t := g.buildTable()
	t.columns = slices.Insert(t.columns, 2, "shots")
	for k, c := range comparisons {
		t.rows[k] = slices.Insert(t.rows[k], 2, any(c.ShotCount))
	}
	if slices.ContainsFunc(comparisons, func(c job.Comparison) bool { return c.Warning != "" }) {
		t.addColumn("warning", func(k int) any { return comparisons[k].Warning })
	}
	return t
}

// submission describes the circuits that were sent to a device.
type submission struct {
	activationGrid
	target  *job.Target
	compare func([]counts.Counts, *device.Device) ([]job.Comparison, error)
}

// readCounts reads a file or, for "-", standard input.
func readCounts(cmd *cobra.Command, path string) ([]counts.Counts, error) {
	if path == "-" {
		return counts.Read("stdin", cmd.InOrStdin())
	}
	return counts.Load(path)
}

func (f *resultsFlags) loadSubmission(cmd *cobra.Command, args []string) (*submission, error) {
	if len(args) > 0 {
		if filepath.Base(args[0]) == job.ManifestName {
			return f.loadDirectory(cmd, filepath.Dir(args[0]))
		}
		if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
			return f.loadDirectory(cmd, args[0])
		}
	}
	s, err := f.source.load(cmd, args)
	if err != nil {
		return nil, err
	}
	sent := &submission{inputs: args, weights: []string{text.Abbreviate(f.source.weights)}, target: s.target}
	executed := s.logical // a file is what was run, so it is never compiled again
	if len(args) == 0 {
		sent.inputs = []string{text.Abbreviate(f.source.input + f.source.state)}
		executed, err = s.prepareCircuit(cmd.Context())
	}
	sent.compare = func(returned []counts.Counts, d *device.Device) ([]job.Comparison, error) {
		comparison, err := job.Compare(cmd.Context(), executed, returned[0], d)
		return []job.Comparison{comparison}, err
	}
	return sent, err
}

func (f *resultsFlags) loadDirectory(cmd *cobra.Command, directory string) (*submission, error) {
	if err := f.source.checkCombination(cmd, []string{directory}); err != nil {
		return nil, err
	}
	manifest, err := job.Load(directory)
	if err != nil {
		return nil, err
	}
	sent := &submission{inputs: manifest.Inputs, weights: manifest.Weights}
	sent.compare = func(returned []counts.Counts, d *device.Device) ([]job.Comparison, error) {
		bar := startProgress("simulating")
		defer bar.stop()
		return manifest.Compare(cmd.Context(), returned, d, func(entry job.Entry) (*circuit.Circuit, error) {
			defer bar.advance(len(returned))
			return f.source.readQASM(cmd, filepath.Join(directory, entry.File), sent.target)
		})
	}
	sent.target, err = f.source.openTarget(cmd)
	return sent, err
}

func (s *activationSeries) appendEstimate(e counts.Estimate) {
	s.values, s.low, s.high = append(s.values, e.Value), append(s.low, e.Low), append(s.high, e.High)
}
