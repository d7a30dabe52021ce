package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/internal/npy"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/perceptron"
)

// maxPairs bounds a batch, whose table is stored in memory.
const maxPairs = 1 << 24

type batchFlags struct {
	modelFlags
	deviceFlags
	output           tableFlags
	plot             plotFlag
	version          qasmFlag
	input, directory string
	shard            shardFlag
	firstInput       int // of the shard
	shots            int
	seed             uint64
	noise, formula   bool
	mitigate         bool
}

func newBatchCommand() *cobra.Command {
	var f batchFlags
	cmd := &cobra.Command{
		Use:   "batch --input VECTORS --weights VECTORS",
		Short: "Evaluate or compile many inputs against one or many weights",
		Long: `Simulate the neuron of every input with every weight vector, in parallel, and
print a table of activations. With --qasm-dir, compile them into a directory.

VECTORS is a table or .npy array with a vector in each row, a directory of files,
one vector, or all/N for every vector of N entries.`,
		Example: `  qneuron batch --input all/16 --weights 626/16 -o cross.csv
  qneuron batch --input all/4 --weights all/4 --device conf_demo.json --calibration props_demo.json --noise --plot matrix.png
  qneuron batch --input all/4 --weights --++ --device heron --qasm-dir circuits`,
		Args: requireArguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.input, "input", "i", "", "the input `vectors`")
	f.modelFlags.register(cmd)
	f.deviceFlags.register(cmd)
	flags.IntVar(&f.shots, "shots", 0, "also sample each activation from this many shots")
	addSeedFlag(cmd, &f.seed)
	flags.BoolVar(&f.noise, "noise", false, "also predict each activation on the calibrated device")
	flags.BoolVar(&f.mitigate, "mitigate", false, "with --noise: also mitigate each activation with reference circuits")
	flags.BoolVar(&f.formula, "formula", false, "compute each activation in closed form, instead of simulating it")
	f.shard.register(cmd, "inputs")
	f.plot.register(cmd, "draw the activations, as heat maps for many weights")
	addOutputFlag(cmd, &f.directory, "qasm-dir", "", "compile each pair into this new `directory`, with a manifest")
	f.version.register(cmd)
	f.output.register(cmd, ".npy")
	cobra.CheckErr(cmd.MarkFlagRequired("input"))
	cobra.CheckErr(cmd.MarkFlagRequired("weights"))
	return cmd
}

func (f *batchFlags) run(cmd *cobra.Command) error {
	if err := f.checkCombination(cmd); err != nil {
		return err
	}
	target, err := f.openTarget(cmd)
	if err != nil {
		return err
	}
	batch, err := f.loadBatch(cmd, target)
	if err != nil {
		return err
	}
	if f.directory != "" {
		costs, err := f.compileBatch(cmd, batch, target)
		if err != nil {
			return err
		}
		return f.output.write(cmd, costs)
	}
	activations, err := f.evaluateBatch(cmd, batch, target)
	if err != nil {
		return err
	}
	if err := f.writeActivations(cmd, activations); err != nil {
		return err
	}
	return f.plot.save(activations.buildFigure)
}

// compileBatch writes the directory of --qasm-dir, and returns the cost of each circuit.
func (f *batchFlags) compileBatch(cmd *cobra.Command, batch *job.Batch, target *job.Target) (*table, error) {
	if target != nil && !target.Calibrated() {
		noteUncalibrated(cmd, target)
	}
	costs := &table{
		columns: []string{"file", "input", "weights", "qubits", "two_qubit_gates", "depth", "success"},
		rows:    make([][]any, len(batch.Inputs)*len(batch.Models)),
	}
	bar := startProgress("compiling")
	defer bar.stop()
	return costs, batch.Write(cmd.Context(), f.directory, target, f.version.getVersion(), func(index int, entry job.Entry, compiled *job.Compiled) {
		cost := compiled.Cost()
		var success any
		if cost.Estimate != nil {
			success = cost.Success
		}
		costs.rows[index] = []any{entry.File, entry.Input, entry.Weights, cost.Qubits, cost.TwoQubitGates, cost.Depth, success}
		bar.advance(len(costs.rows))
	})
}

// writeActivations writes the table or, to a .npy file, the matrix of the last series.
func (f *batchFlags) writeActivations(cmd *cobra.Command, g *activationGrid) error {
	if !hasExtension(f.output.path, ".npy") {
		return f.output.write(cmd, g.buildTable())
	}
	return writeOutput(cmd, f.output.path, func(w io.Writer) error {
		return npy.WriteFloats(w, g.series[len(g.series)-1].values, len(g.inputs), len(g.weights))
	})
}

// countAll returns the number of vectors that arg denotes if it is all/N, and otherwise 1.
func countAll(arg string) int {
	if n, ok := dataset.ParseAll(arg); ok {
		return 1 << min(max(n, 0), 30)
	}
	return 1
}

func checkPairLimit(inputCount, weightCount int) error {
	if inputCount*weightCount > maxPairs {
		return fmt.Errorf("%d inputs by %d weight vectors are over the limit of %d pairs", inputCount, weightCount, maxPairs)
	}
	return nil
}

func (f *batchFlags) checkCombination(cmd *cobra.Command) error {
	switch {
	case f.directory != "" && hasExtension(f.output.path, ".npy"):
		return fmt.Errorf("--output %s: with --qasm-dir the result is a table, not a matrix", f.output.path)
	case f.device == "" && cmd.Flags().Changed("synthesis"), f.device == "" && cmd.Flags().Changed("effort"):
		return rejectFlags(cmd, "needs --device", "synthesis", "effort")
	case f.mitigate && !f.noise:
		return rejectFlags(cmd, "needs --noise", "mitigate")
	case f.directory != "":
		return rejectFlags(cmd, "and --qasm-dir are mutually exclusive", "shots", "noise", "formula", "plot")
	case !f.noise:
		return rejectFlags(cmd, "needs --qasm-dir or --noise", "device", "qasm")
	}
	return rejectFlags(cmd, "needs --qasm-dir", "qasm")
}

func (f *batchFlags) loadBatch(cmd *cobra.Command, target *job.Target) (*job.Batch, error) {
	// The limit is checked before each allocation that all/N can make huge.
	inputCount := countAll(f.input)
	if inputCount == 1 && countAll(f.weights) > maxPairs>>8 {
		reader := newReader(cmd)
		reader.OnSkip = nil
		if inputs, err := reader.ReadVectors(f.input); err == nil {
			inputCount = len(inputs.Vectors)
		}
	}
	if err := checkPairLimit(inputCount, countAll(f.weights)); err != nil {
		return nil, err
	}
	weights, err := f.load(cmd, true, target != nil)
	if err != nil {
		return nil, err
	}
	if err := checkPairLimit(inputCount, len(weights.Neurons)); err != nil {
		return nil, err
	}
	inputs, err := weights.ReadInputs(f.input)
	if err != nil {
		return nil, err
	}
	if err := checkPairLimit(len(inputs.Vectors), len(weights.Neurons)); err != nil {
		return nil, err
	}
	first, end, err := f.shard.selectRange(cmd, len(inputs.Vectors), f.shots)
	if err != nil {
		return nil, err
	}
	f.firstInput = first
	batch := &job.Batch{Inputs: inputs.Vectors[first:end], InputNames: inputs.Names[first:end]}
	for _, n := range weights.Neurons {
		batch.Models, batch.WeightNames = append(batch.Models, n.Model), append(batch.WeightNames, n.Label)
	}
	return batch, nil
}

// evaluateBatch computes one series of activations for each backend that the flags select.
func (f *batchFlags) evaluateBatch(cmd *cobra.Command, batch *job.Batch, target *job.Target) (*activationGrid, error) {
	type evaluator struct {
		name    string
		backend perceptron.Backend
	}
	evaluators := []evaluator{{"ideal", perceptron.StateVector{}}}
	if f.formula {
		evaluators[0] = evaluator{"formula", perceptron.Formula{}}
	}
	if f.shots > 0 {
		evaluators = append(evaluators, evaluator{"sampled", perceptron.Shots(f.shots)})
	}
	if f.noise {
		if err := checkNoiseTarget(target); err != nil {
			return nil, err
		}
		evaluators = append(evaluators, evaluator{"predicted", target.NewNoisyBackend(f.shots)})
	}
	if f.mitigate {
		evaluators = append(evaluators, evaluator{"mitigated", target.NewMitigatedBackend(f.shots)})
	}
	g := &activationGrid{inputs: batch.InputNames, weights: batch.WeightNames}
	for _, e := range evaluators {
		bar := startProgress(e.name)
		shard := perceptron.Shard{Backend: e.backend, FirstInput: f.firstInput, Progress: bar.setCount}
		rows, err := perceptron.Activations(cmd.Context(), shard, batch.Models, batch.Inputs, f.seed)
		if bar.stop(); err != nil {
			return nil, err
		}
		g.series = append(g.series, activationSeries{name: e.name, values: slices.Concat(rows...)})
	}
	if f.shots > 0 && !cmd.Flags().Changed("seed") {
		printNote(cmd, "seed %d", f.seed)
	}
	return g, nil
}
