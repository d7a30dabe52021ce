package cli

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/complexity"
	"github.com/qneuron/qneuron/job"
)

func newCountCommand() *cobra.Command {
	var source circuitFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "count [FILE.qasm]",
		Short: "Count a circuit's gates, before and after compiling",
		Long: `Count gates by kind, by number of controls and by block, with the two-qubit count
and the depth. A circuit built from vectors has the worst case for their length
beside it. With --device or --basis the compiled circuit is counted too, and with
a calibration its duration and probability of an error-free shot are estimated.`,
		Example: `  qneuron count --input x.csv --weights w.csv
  qneuron count --input 626/16 --weights 1250/16 --device conf_demo.json --calibration props_demo.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := source.load(cmd, args)
			if err != nil {
				return err
			}
			report, err := buildCountReport(cmd, s, source.target.Options.Synthesis.Signs())
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), report)
			}
			return report.writeText(cmd.OutOrStdout())
		},
	}
	source.register(cmd)
	addJSONFlag(cmd, &asJSON)
	return cmd
}

// countReport has, at its top level, the circuit that would run.
type countReport struct {
	job.Cost
	Logical   *circuit.Count `json:"logical,omitempty"` // if the top level is compiled
	WorstCase *circuit.Count `json:"worst_case,omitempty"`
	entries   int
}

func buildCountReport(cmd *cobra.Command, s *circuitSource, signs circuit.SignMethod) (*countReport, error) {
	report := &countReport{Count: s.logical.Count()}
	if s.input != nil && signs == circuit.HSGS {
		worst, err := buildWorstCase(s)
		if err != nil {
			return nil, err
		}
		report.WorstCase, report.entries = new(worst.Count()), s.input.Len()
	}
	if s.target != nil {
		result, err := s.target.Compile(cmd.Context(), s.buildProgram())
		if err != nil {
			return nil, err
		}
		report.Logical = new(report.Count)
		if report.Cost = result.Cost(); report.Estimate == nil && !s.target.AllToAll() {
			noteUncalibrated(cmd, s.target)
		}
	}
	return report, nil
}

func buildWorstCase(s *circuitSource) (*circuit.Circuit, error) {
	if s.neuron == nil {
		return complexity.WorstState(s.input.Len())
	}
	return complexity.WorstNeuron(s.neuron.Model)
}

// writeText prints a column for each circuit, and a group of rows for each way to count.
func (r *countReport) writeText(w io.Writer) error {
	t := &table{columns: []string{"", "logical"}}
	counts := []*circuit.Count{&r.Count}
	if r.Logical != nil {
		counts[0] = r.Logical
	}
	if r.WorstCase != nil {
		t.columns, counts = append(t.columns, fmt.Sprint("worst for N=", r.entries)), append(counts, r.WorstCase)
	}
	if r.Logical != nil {
		t.columns, counts = append(t.columns, "on "+r.Device), append(counts, &r.Count)
	}
	addGroup(t, "", counts, func(c *circuit.Count, add func(string, any)) {
		add("qubits", c.Qubits)
		add("gates", c.Gates)
		add("two-qubit gates", c.TwoQubitGates)
		add("wider gates", c.MultiQubitGates)
		add("measurements", c.Measurements)
		add("depth", c.Depth)
		add("two-qubit depth", c.TwoQubitDepth)
		if c == &r.Count && r.Estimate != nil {
			add("duration", formatDuration(r.Duration))
			add("estimated success", formatPercent(r.Success))
		}
	})
	addGroup(t, "by kind", counts, func(c *circuit.Count, add func(string, any)) {
		for _, kind := range c.ByKind {
			add(kind.Kind, kind.Count)
		}
	})
	addGroup(t, "by controls", counts, func(c *circuit.Count, add func(string, any)) {
		for controls, n := range c.ByControls {
			if n > 0 {
				add(fmt.Sprint(controls), n)
			}
		}
	})
	addGroup(t, "by block", counts, func(c *circuit.Count, add func(string, any)) {
		for _, block := range c.ByBlock {
			add(block.Name, block.Gates)
		}
	})
	return t.writeText(w)
}

// addGroup adds a row for each name that list gives for any of the counts. A name
// that is new goes after the one listed before it, which keeps every count's order.
func addGroup(t *table, title string, counts []*circuit.Count, list func(c *circuit.Count, add func(name string, value any))) {
	var rows [][]any
	indent := ""
	if title != "" {
		indent = "  "
	}
	for column, c := range counts {
		rowIndex := len(rows) - 1
		list(c, func(name string, value any) {
			if i := slices.IndexFunc(rows, func(row []any) bool { return row[0] == indent+name }); i >= 0 {
				rowIndex = i
			} else {
				rowIndex++
				rows = slices.Insert(rows, rowIndex, append([]any{indent + name}, make([]any, len(counts))...))
			}
			rows[rowIndex][1+column] = value
		})
	}
	if title != "" && len(rows) > 0 {
		t.addRow(append([]any{title}, slices.Repeat([]any{""}, len(counts))...)...)
	}
	t.rows = append(t.rows, rows...)
}

func formatDuration(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(10 * time.Nanosecond).String()
}

func formatPercent(p float64) string { return fmt.Sprintf("%.3g%%", 100*p) }
