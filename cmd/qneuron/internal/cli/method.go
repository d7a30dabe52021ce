package cli

import (
	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/sim"
)

// methodFlags selects how run, sweep and the Python primitives simulate.
type methodFlags struct{ precision string }

// register binds the flags to options. [methodFlags.applyTo] completes them after parsing.
func (f *methodFlags) register(cmd *cobra.Command, options *sim.Options) {
	addChoiceFlag(cmd, (*string)(&options.Method), "method", "the simulation method", "auto", "statevector", "density", "stabilizer", "mps")
	addChoiceFlag(cmd, &f.precision, "precision", "floating-point precision in bits; 32 takes half the time and memory", "64", "32")
	addChoiceFlag(cmd, (*string)(&options.Accelerator), "accelerator", "where to hold state vectors; auto is the CPU", "auto", "cpu", "gpu")
	cmd.Flags().IntVar(&options.MaxBond, "max-bond", 0, "approximate by a matrix product state with at most this bond `dimension`")
	cmd.Flags().Float64Var(&options.Cutoff, "cutoff", 0, "approximate by a matrix product state whose truncations each discard at most this `weight`")
}

func (f *methodFlags) applyTo(options *sim.Options) {
	if f.precision == "32" {
		options.Precision = sim.Single
	}
}

// isTruncated reports whether options allow an approximate result.
func isTruncated(options *sim.Options) bool { return options.MaxBond > 0 || options.Cutoff > 0 }
