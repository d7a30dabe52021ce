package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/figures"
)

// typicalInputs holds the default N of each method, at which 100 trials take seconds.
// The N for binary weights is odd, so that no field is exactly 0.
var typicalInputs = map[capacity.Method]int{capacity.Separability: 100, capacity.Annealing: 32, capacity.Exhaustive: 23, capacity.Dynamics: 1000}

// experimentFlags are the settings that all experiments of a sweep share.
type experimentFlags struct {
	inputs   []int
	template capacity.Experiment
}

func (f *experimentFlags) register(cmd *cobra.Command, defaultInputs string) {
	flags := cmd.Flags()
	addNumbersFlag(cmd, &f.inputs, "inputs", "number of inputs, N (default "+defaultInputs+")")
	flags.BoolVar(&f.template.Binary, "binary", false, "weights of ±1, found by exhaustive search")
	flags.BoolVar(&f.template.Gaussian, "gaussian", false, "normally distributed inputs instead of ±1")
	flags.IntVar(&f.template.Sweeps, "sweeps", 0, fmt.Sprintf("Monte Carlo sweeps in each annealing run (default %d)", capacity.DefaultSweeps))
	flags.IntVar(&f.template.Shots, "shots", 0, "with --binary, also read the stored patterns back through the circuit with this many shots")
}

// listExperiments returns an experiment for each size and each value of the model's parameter.
func (f *experimentFlags) listExperiments(name string, values []float64) (list []capacity.Experiment, err error) {
	e := f.template
	if e.Model, err = capacity.NewModel(name, values[0]); err != nil {
		return nil, err
	}
	sizes := orDefault(f.inputs, typicalInputs[e.Method()])
	if err := figures.CheckPoints(len(sizes) * len(values)); err != nil {
		return nil, err
	}
	for _, e.Inputs = range sizes {
		for _, value := range values {
			if e.Model, err = capacity.NewModel(name, value); err != nil {
				return nil, err
			}
			list = append(list, e)
		}
	}
	return list, nil
}

func newMeasureCommand() *cobra.Command {
	var settings experimentFlags
	var run sweepFlags
	parameters := map[string]*[]float64{"kappa": {}, "lambda": {}, "temperature": {}}
	cmd := &cobra.Command{
		Use:   "measure MODEL",
		Short: "Measure the load at which half of all random problems can be solved",
		Long: `Measure a model's capacity at a finite size, with a 95% confidence interval and
the theory beside it. Each trial adds random patterns until they cannot be stored.

  sign       decided exactly, with a proof either way
  quadratic  by annealing, which can miss a solution and so gives a lower bound
  sine       likewise
  hopfield   by running the network from a stored pattern

With --binary, every weight vector is tried. --inputs and the model's parameter
take a value, a list (0.1,0.5) or a range (0:2:0.1).

Each completed trial is checkpointed, so the same command with the same --seed
resumes an interrupted sweep. The result does not depend on the number of cores.`,
		Example: `  qneuron capacity measure sign --inputs 10,20,40
  qneuron capacity measure sine --lambda 1:4 --inputs 12 --sweeps 50 --trials 10 --plot sine.png
  qneuron capacity measure quadratic --binary --inputs 16 --shots 100 --trials 20
  qneuron capacity measure sign --seed 1 --shard 0/8 --checkpoint shard-0.jsonl`,
		Args:      requireArguments("a MODEL"),
		ValidArgs: []string{"sign", "quadratic", "sine", "hopfield"},
		RunE: func(cmd *cobra.Command, args []string) error {
			name := args[0]
			if _, err := capacity.NewModel(name, 0); err != nil {
				return err
			}
			model := figures.Models[name]
			inapplicable := slices.DeleteFunc(slices.Sorted(maps.Keys(parameters)), func(flag string) bool { return flag == model.Parameter })
			if err := rejectFlags(cmd, "does not apply to "+name, inapplicable...); err != nil {
				return err
			}
			experiments, err := settings.listExperiments(name, orDefault(*parameters[model.Parameter], model.Typical))
			if err != nil {
				return err
			}
			return run.runSweep(cmd, experiments)
		},
	}
	addNumbersFlag(cmd, parameters["kappa"], "kappa", "margin of the sign model (default 0), or threshold of the quadratic (default 0.455)")
	addNumbersFlag(cmd, parameters["lambda"], "lambda", "frequency of the sine model (default 2)")
	addNumbersFlag(cmd, parameters["temperature"], "temperature", "temperature of the Hopfield network (default 0)")
	settings.register(cmd, "100 for sign, 32 for quadratic and sine, 1000 for hopfield, 23 with --binary")
	run.register(cmd, 100)
	return cmd
}

func newCompareCommand() *cobra.Command {
	var settings experimentFlags
	var run sweepFlags
	var margin, kappa, lambda []float64
	cmd := &cobra.Command{
		Use:   "compare",
		Short: "Compare the capacities of the classical, quadratic and sine neurons",
		Long: `Measure the classical, quadratic and sine neurons on the same random problems,
and compare the results with the published curves, the replica theory and the bound.`,
		Example: `  qneuron capacity compare --inputs 12 --sweeps 50 --trials 6 --plot compare.png
  qneuron capacity compare --binary --inputs 15`,
		Args: requireArguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !settings.template.Binary {
				settings.inputs = orDefault(settings.inputs, typicalInputs[capacity.Annealing])
			}
			classical := settings
			classical.template.Sweeps = 0
			signs, signErr := classical.listExperiments("sign", orDefault(margin, 0, 0.5, 1))
			quadratics, quadraticErr := settings.listExperiments("quadratic", orDefault(kappa, 0.01, 0.1, 0.455, 1, 2))
			sines, sineErr := settings.listExperiments("sine", orDefault(lambda, 0.5, 1, 2, 4, 6))
			if err := cmp.Or(signErr, quadraticErr, sineErr); err != nil {
				return err
			}
			return run.runSweep(cmd, slices.Concat(signs, quadratics, sines))
		},
	}
	addNumbersFlag(cmd, &margin, "margin", "margin κ of the classical neuron (default 0,0.5,1)")
	addNumbersFlag(cmd, &kappa, "kappa", "threshold of the quadratic neuron (default 0.01,0.1,0.455,1,2)")
	addNumbersFlag(cmd, &lambda, "lambda", "frequency of the sine neuron (default 0.5,1,2,4,6)")
	settings.register(cmd, "32, or 23 with --binary")
	run.register(cmd, 20)
	return cmd
}

func newMergeCommand() *cobra.Command {
	var output reportFlags
	cmd := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Merge the shards of a sweep",
		Long: `Merge the --checkpoint files of all shards of a measure or compare sweep. The result
equals that of an unsharded run. A missing, incomplete or duplicated shard is an
error. The checkpoint of an unsharded sweep gives its result again.`,
		Example: `  qneuron capacity measure sign --inputs 20 --seed 1 --shard 0/2 --checkpoint part-0.jsonl
  qneuron capacity measure sign --inputs 20 --seed 1 --shard 1/2 --checkpoint part-1.jsonl
  qneuron capacity merge part-*.jsonl -o result.csv --plot result.svg`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			sweep, results, err := capacity.Merge(paths...)
			if err != nil {
				return err
			}
			return output.reportMeasurements(cmd, sweep, results)
		},
	}
	output.register(cmd)
	return cmd
}
