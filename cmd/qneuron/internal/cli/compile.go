package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/text"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/qasm"
)

// minUsefulSuccess is the probability of an error-free shot below which compile warns.
const minUsefulSuccess = 0.37

func newCompileCommand() *cobra.Command {
	var (
		source  circuitFlags
		version qasmFlag
		path    string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "compile [FILE.qasm]",
		Short: "Write a circuit as OpenQASM, logical or ready for a device",
		Long: `Write a circuit as OpenQASM. With --device it is synthesized, placed and routed
so that the device accepts it as it is, and a summary goes to stderr. Without, it
is the logical circuit, C^kZ for C^kZ. The output is the same on every run.`,
		Example: `  qneuron compile --input -+++ --weights --++ --device heron -o neuron.qasm
  qneuron compile circuit.qasm --device conf_demo.json --calibration props_demo.json --qasm 2`,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := source.load(cmd, args)
			if err != nil {
				return err
			}
			result, err := s.target.Compile(cmd.Context(), s.buildProgram())
			if err != nil {
				return err
			}
			writeQASM := func(w io.Writer) error { return result.WriteQASM(w, version.getVersion()) }
			writeReport := func(w io.Writer) error { return writeCompiledJSON(w, s.logical, result, version.getVersion()) }
			if hasExtension(path, ".json") || asJSON && (path == "" || path == "-") {
				err = writeOutput(cmd, path, writeReport)
			} else if err = writeOutput(cmd, path, writeQASM); err == nil && asJSON {
				err = writeReport(cmd.OutOrStdout())
			}
			if err == nil && s.target != nil {
				printCompileSummary(cmd, s.logical, result, s.target)
			}
			return err
		},
	}
	source.register(cmd)
	version.register(cmd)
	addOutputFlag(cmd, &path, "output", "o", "write the OpenQASM to this `file`, or the JSON if its name ends in .json", ".qasm", ".json", ".txt")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON that holds the OpenQASM, its cost and its layout")
	return cmd
}

// qasmFlag chooses the version of OpenQASM to write.
type qasmFlag struct{ name string }

func (f *qasmFlag) register(cmd *cobra.Command) {
	addChoiceFlag(cmd, &f.name, "qasm", "the version of OpenQASM", "3", "2")
}

func (f *qasmFlag) getVersion() qasm.Version {
	if f.name == "2" {
		return qasm.V2
	}
	return qasm.V3
}

func writeCompiledJSON(w io.Writer, source *circuit.Circuit, result *job.Compiled, version qasm.Version) error {
	var program strings.Builder
	if err := result.WriteQASM(&program, version); err != nil {
		return err
	}
	return writeJSON(w, struct {
		job.Cost
		SourceTwoQubitGates int    `json:"source_two_qubit_gates"`
		PhysicalQubits      []int  `json:"physical_qubits"`
		QASM                string `json:"qasm"`
	}{result.Cost(), source.Count().TwoQubitGates, result.Circuit.UsedQubits(), program.String()})
}

func printCompileSummary(cmd *cobra.Command, source *circuit.Circuit, result *job.Compiled, t *job.Target) {
	c := result.Cost()
	summary := fmt.Sprintf("%s: %s, %s, two-qubit depth %d", t.Name(),
		text.Plural(c.Qubits, "qubit"), text.Plural(c.TwoQubitGates, "two-qubit gate"), c.TwoQubitDepth)
	if c.Estimate != nil {
		summary += fmt.Sprintf(", %s, estimated success %s", formatDuration(c.Duration), formatPercent(c.Success))
	}
	printNote(cmd, "%s", summary)
	printNote(cmd, "%s", describeCompilation(source, result.Circuit))
	printNote(cmd, "%s", strings.Join(describeProvenance(result.Provenance), "; "))
	switch {
	case c.Estimate == nil:
		noteUncalibrated(cmd, t)
	case c.Success < minUsefulSuccess:
		printNote(cmd, "warning: noise will swamp the result: only %s of shots are expected to run without an error", formatPercent(c.Success))
	}
}

// describeCompilation compares the gate counts of source and result, and lists the qubits that result uses.
func describeCompilation(source, result *circuit.Circuit) string {
	before, after := source.Count(), result.Count()
	return fmt.Sprintf("from %s (%d on two qubits, %d wider) to %d (%d on two qubits), on qubits %s", text.Plural(before.Gates, "gate"),
		before.TwoQubitGates, before.MultiQubitGates, after.Gates, after.TwoQubitGates, formatLayout(result.UsedQubits()))
}

// describeProvenance describes how a circuit was compiled, and its layout.
func describeProvenance(c job.Provenance) (details []string) {
	if c.Synthesis != "" {
		details = append(details, "synthesis: "+c.Synthesis)
	} else {
		details = append(details, "qubits start on "+formatLayout(c.InitialLayout), "end on "+formatLayout(c.FinalLayout))
	}
	if c.DataQubits != nil {
		details = append(details, "data on qubits "+formatLayout(c.DataQubits))
	}
	if c.Verified {
		details = append(details, "verified by simulation")
	} else if c.Synthesis != "" {
		details = append(details, "too large to verify by simulation")
	}
	return details
}

func noteUncalibrated(cmd *cobra.Command, t *job.Target) {
	printNote(cmd, "%s has no calibration, so nothing is known of its durations, errors or faulty gates; for a real run give --device CONF --calibration PROPS", t.Name())
}

// formatLayout formats qubits in the syntax of --layout.
func formatLayout(qubits []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(qubits), "[]"), " ", ",")
}
