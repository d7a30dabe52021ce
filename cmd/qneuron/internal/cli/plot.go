package cli

import (
	"bufio"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
)

// plotFlag is --plot. It validates the extension during flag parsing, before any computation.
type plotFlag struct{ path string }

func (f *plotFlag) register(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(f, "plot", usage+", in this .svg, .png or .pdf `file`")
	cobra.CheckErr(cmd.Flags().SetAnnotation("plot", writesFile, []string{".svg", ".png", ".pdf"}))
}

func (f *plotFlag) String() string { return f.path }
func (f *plotFlag) Type() string   { return "file" }

func (f *plotFlag) Set(path string) error {
	f.path = path
	return chart.CheckPath(path)
}

// save draws the figure if --plot was given.
func (f *plotFlag) save(figure func() chart.Figure) error {
	if f.path == "" {
		return nil
	}
	return figure().Save(f.path)
}

// reportFlags selects the output of a table and of its plot.
type reportFlags struct {
	tableFlags
	plot plotFlag
}

func (f *reportFlags) register(cmd *cobra.Command) {
	f.tableFlags.register(cmd)
	f.plot.register(cmd, "also draw the result")
}

// writeReport writes the table, the human-readable remarks on it, and the plot.
func (f *reportFlags) writeReport(cmd *cobra.Command, t *table, figure func() (chart.Figure, error), remarks ...string) error {
	if err := f.write(cmd, t); err != nil {
		return err
	}
	if stdout, buffered := cmd.OutOrStdout().(*bufio.Writer); buffered {
		_ = stdout.Flush() // so that the remarks follow the table; the error stays in the buffer
	}
	if !f.json && !f.csv {
		for _, remark := range remarks {
			printNote(cmd, "%s", remark)
		}
	}
	if f.plot.path == "" {
		return nil
	}
	plot, err := figure()
	if err != nil {
		return err
	}
	return plot.Save(f.plot.path)
}
