package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/figures"
)

func newCapacityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capacity",
		Short: "Compute and measure how many patterns a neuron or a Hopfield network can store",
		Long: `Compute and measure storage capacity: the load, in patterns per input, at which
half of all random problems can be solved. Each value is labeled by its kind.

  published      as stated in a source, even where it exceeds the bound
  reconstructed  inferred from the prose of a source
  replica        from the replica method: exact for the sign model, else an upper bound
  bound          an upper bound by counting, which is this project's own derivation
  measured       from trials at a finite size`,
		Example: `  qneuron capacity theory sine --lambda 0:8:0.5
  qneuron capacity measure sign --inputs 100
  qneuron capacity compare --binary --inputs 15 --plot compare.png`,
		Args: requireArguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newTheoryCommand(), newMeasureCommand(), newCompareCommand(), newMergeCommand(), newFiguresCommand())
	return cmd
}

func newFiguresCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "figures DIRECTORY",
		Short: "Redraw the computed figures of the thesis and the paper",
		Long: `Redraw, into DIRECTORY, the computed figures of Cruciani's thesis and of the paper by
Benatti et al.: Cover's step, Gardner's curve, the quadratic neuron's curves, α(λ) of
the sine neuron with its derivative, and the Hopfield network's bit error,
free-energy wells, m(T) and phase diagram.`,
		Example: `  qneuron capacity figures figures --format png`,
		Args:    requireArguments("a DIRECTORY"),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths, err := figures.SaveFigures(cmd.Context(), args[0], format)
			if err == nil {
				printf(cmd.OutOrStdout(), "%s\n", strings.Join(paths, "\n"))
			}
			return err
		},
	}
	addChoiceFlag(cmd, &format, "format", "image format", "svg", "png")
	return cmd
}

func (f *reportFlags) reportCurves(cmd *cobra.Command, t *figures.Table) error {
	columns, rows := t.Cells()
	return f.writeReport(cmd, &table{columns: columns, rows: rows}, t.Figure, t.Remarks...)
}
