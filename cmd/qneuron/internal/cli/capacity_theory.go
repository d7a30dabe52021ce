package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/figures"
)

// A theoryModel is a value of the MODEL argument of capacity theory.
type theoryModel struct {
	flags   []string
	compute func(figures.Theory, context.Context) (*figures.Table, error)
}

func listTheoryModels() map[string]theoryModel {
	neuron := func(name string, flags ...string) theoryModel {
		return theoryModel{
			append(flags, figures.Models[name].Parameter, "binary", "load", "overlap", "breaking"),
			func(p figures.Theory, ctx context.Context) (*figures.Table, error) { return p.Neuron(ctx, name) },
		}
	}
	return map[string]theoryModel{
		"cover":            {[]string{"inputs", "patterns", "count"}, figures.Theory.Cover},
		"sign":             neuron("sign"),
		"margin":           {[]string{"load"}, figures.Theory.Margin},
		"quadratic":        neuron("quadratic", "all-ones"),
		"sine":             neuron("sine"),
		"hopfield":         {[]string{"temperature", "load"}, figures.Theory.Hopfield},
		"hopfield-states":  {[]string{"temperature", "load"}, figures.Theory.HopfieldStates},
		"hopfield-error":   {[]string{"load", "error"}, figures.Theory.HopfieldError},
		"hopfield-mixture": {[]string{"temperature"}, figures.Theory.HopfieldMixture},
	}
}

func newTheoryCommand() *cobra.Command {
	var p figures.Theory
	var output reportFlags
	models := listTheoryModels()
	cmd := &cobra.Command{
		Use:   "theory MODEL",
		Short: "Tabulate a model's capacity from theory",
		Long: `Tabulate a model's theory. Each parameter takes a value, a list (0.1,0.5) or a
range (0:2:0.1, with both ends). The default is a range that covers the curve.

  cover             fraction of labelings that a plane separates: --inputs, --patterns
  sign              classical perceptron with margin --kappa
  margin            the widest margin at a --load
  quadratic         quantum neuron that outputs 1 if h² > --kappa
  sine              quantum neuron that outputs the sign of sin(--lambda h)
  hopfield          the lines of the phase diagram at a --temperature or at a --load,
                    or with both, the phase and the overlap at each point
  hopfield-states   m, q, r and the free energy of the retrieval state and the glass
  hopfield-error    bit error probability at a --load, or the load for an --error
  hopfield-mixture  the spurious mixture of three patterns at a --temperature

For the three neurons, --load, --overlap or --breaking give the replica solution
below capacity, with its entropy and stability.`,
		Example: `  qneuron capacity theory cover --inputs 20 --patterns 30:50:5
  qneuron capacity theory sine --lambda 0:8:0.05 -o sine.csv --plot sine.svg
  qneuron capacity theory sign --kappa 0 --load 0.5,1,1.5
  qneuron capacity theory hopfield --load 0:0.15:0.003 --temperature 0:1.3:0.02 -o phases.csv --plot phases.png`,
		Args:      requireArguments("a MODEL"),
		ValidArgs: slices.Sorted(maps.Keys(models)),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, known := models[args[0]]
			if !known {
				return fmt.Errorf("unknown model %q: choose one of %s", args[0], strings.Join(cmd.ValidArgs, ", "))
			}
			for _, name := range cmd.ValidArgs {
				inapplicable := slices.DeleteFunc(slices.Clone(models[name].flags), func(flag string) bool { return slices.Contains(model.flags, flag) })
				if err := rejectFlags(cmd, "does not apply to "+args[0], inapplicable...); err != nil {
					return err
				}
			}
			t, err := model.compute(p, cmd.Context())
			if err != nil {
				return err
			}
			return output.reportCurves(cmd, t)
		},
	}
	addNumbersFlag(cmd, &p.Inputs, "inputs", "number of inputs, N")
	addNumbersFlag(cmd, &p.Patterns, "patterns", "number of patterns, p")
	addNumbersFlag(cmd, &p.Kappa, "kappa", "margin of the sign model, or threshold of the quadratic")
	addNumbersFlag(cmd, &p.Lambda, "lambda", "frequency of the sine model")
	addNumbersFlag(cmd, &p.Temperature, "temperature", "temperature of the Hopfield network")
	addNumbersFlag(cmd, &p.Load, "load", "patterns per input, α")
	addNumbersFlag(cmd, &p.Overlap, "overlap", "overlap q of two solutions, from 0 to 0.9999")
	addNumbersFlag(cmd, &p.BitError, "error", "probability that one update flips a stored bit")
	flags := cmd.Flags()
	flags.BoolVar(&p.Count, "count", false, "add Cover's exact count")
	flags.BoolVar(&p.Binary, "binary", false, "weights of ±1, instead of real weights on a sphere")
	flags.BoolVar(&p.AllOnes, "all-ones", false, "make every label 1, as the published calculation does")
	flags.BoolVar(&p.Breaking, "breaking", false, "find the point at which replica symmetry breaks")
	cmd.MarkFlagsMutuallyExclusive("binary", "load", "overlap", "breaking")
	cmd.MarkFlagsMutuallyExclusive("load", "error")
	output.register(cmd)
	return cmd
}
