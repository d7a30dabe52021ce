package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/complexity"
	"github.com/qneuron/qneuron/device"
)

// The two rows of each N that are formulas, not measurements.
const (
	worstCaseRow = "hsgs-worst-case"
	estimateRow  = "thesis-estimate"
)

type complexityFlags struct {
	deviceFlags
	output  reportFlags
	study   complexity.Study
	methods []string
}

func newComplexityCommand() *cobra.Command {
	var f complexityFlags
	cmd := &cobra.Command{
		Use:   "complexity",
		Short: "Tabulate and plot the cost of preparing a state against N",
		Long: `Prepare the states of random ±1 vectors of N = 2^q entries by each method, and
report the means.

  gates             C^kZ gates in a textbook method's list
  cost              the same, with a gate of k controls counted as k²
  two_qubit_gates   after compiling for the device (default: all-to-all)
  two_qubit_depth   likewise

Two more rows give the cost by formula. hsgs-worst-case is exact for that list:
N−1 gates, of cost (q²−3q+4)·2^(q−2) − 1. thesis-estimate is the sum that the
source thesis gives for it, q(q−1)·2^(q−3). Both grow as N log²N.`,
		Example: `  qneuron complexity
  qneuron complexity --device heron --max-qubits 8 --plot complexity.svg
  qneuron complexity --methods hsgs,closed-form --max-qubits 10 --csv`,
		Args: requireArguments(),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.methods, "methods", []string{"sign-flips", "hsgs", "closed-form", "auto"}, "the `methods` to compare")
	flags.IntVar(&f.study.Qubits, "max-qubits", 6, "the largest `q`")
	flags.IntVar(&f.study.Samples, "samples", 4, "the `number` of random vectors for each N")
	flags.Uint64Var(&f.study.Seed, "seed", 1, "seed of the vectors")
	f.register(cmd)
	cobra.CheckErr(flags.MarkHidden("synthesis"))
	f.output.register(cmd)
	return cmd
}

func (f *complexityFlags) run(cmd *cobra.Command, _ []string) error {
	if err := f.configureStudy(cmd); err != nil {
		return err
	}
	bar := startProgress("compiling")
	f.study.Progress = bar.setFraction
	means, err := f.study.Run(cmd.Context())
	bar.stop()
	if err != nil {
		return err
	}
	t := &table{columns: []string{"entries", "qubits", "method", "gates", "cost", "two_qubit_gates", "two_qubit_depth"}}
	for i, byMethod := range means {
		q := i + 1
		for k, m := range byMethod {
			var gates, cost any
			if complexity.HasList(f.study.Methods[k]) {
				gates, cost = m.List.Gates, m.List.Cost
			}
			t.addRow(1<<q, q, f.study.Methods[k].String(), gates, cost, m.TwoQubitGates, m.TwoQubitDepth)
		}
		worst := complexity.WorstList(q)
		t.addRow(1<<q, q, worstCaseRow, worst.Gates, worst.Cost, nil, nil)
		t.addRow(1<<q, q, estimateRow, nil, complexity.ThesisEstimate(q), nil, nil)
	}
	return f.output.writeReport(cmd, t, func() (chart.Figure, error) { return f.buildFigure(t), nil })
}

// configureStudy fills in the study's methods and device.
func (f *complexityFlags) configureStudy(cmd *cobra.Command) error {
	for _, name := range f.methods {
		var method compile.Synthesis
		if err := method.Set(strings.TrimSpace(name)); err != nil {
			return fmt.Errorf("--methods has %q: %w", name, err)
		}
		if !slices.Contains(f.study.Methods, method) {
			f.study.Methods = append(f.study.Methods, method)
		}
	}
	f.study.Effort = f.target.Options.Effort
	t, err := f.openTarget(cmd)
	if t != nil {
		f.study.Device = t.Device
	} else if err == nil {
		f.study.Device, err = device.Named(fmt.Sprint("all:", 2*min(max(f.study.Qubits, 1), complexity.MaxQubits)), device.Options{})
	}
	return cmp.Or(err, rejectFlags(cmd, "is --methods here", "synthesis"))
}

// buildFigure has a panel for each of the table's last columns, with a line for each method.
func (f *complexityFlags) buildFigure(t *table) chart.Figure {
	const entriesColumn, methodColumn, firstValueColumn = 0, 2, 3
	on, methods := " on "+f.study.Device.Name(), len(t.rows)/f.study.Qubits
	figure := chart.Figure{Title: "The cost of preparing a random state", Columns: 2}
	for column, label := range []string{"multi-controlled Z gates", "cost, at k² for k controls", "two-qubit gates" + on, "two-qubit depth" + on} {
		panel := chart.Panel{X: chart.Axis{Label: "N", Log: true}, Y: chart.Axis{Label: label, Log: true}}
		for m := range methods {
			series := chart.Series{Label: t.rows[m][methodColumn].(string), Style: chart.LinePoints, Color: chart.SeriesColor(m)}
			if m >= len(f.study.Methods) {
				series.Style = chart.Dashed
			}
			for ofSize := range slices.Chunk(t.rows, methods) {
				if value, ok := ofSize[m][firstValueColumn+column].(float64); ok {
					series.X, series.Y = append(series.X, float64(ofSize[m][entriesColumn].(int))), append(series.Y, value)
				}
			}
			if series.X != nil {
				panel.Series = append(panel.Series, series)
			}
		}
		if panel.Series != nil {
			figure.Panels = append(figure.Panels, panel)
		}
	}
	return figure
}
