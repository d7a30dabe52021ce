package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim"
)

// maxGridPoints bounds the product of the --vary lists.
const maxGridPoints = 1 << 22

type parameterSweepFlags struct {
	source      circuitFlags
	observables observableFlags
	shard       shardFlag
	output      tableFlags
	options     sim.SweepOptions

	pointsPath   string
	ranges       []string
	gradient     bool
	method       methodFlags
	noiseOptions *noise.Options // nil without noise
	noise        noiseFlags
}

func newSweepCommand() *cobra.Command {
	var f parameterSweepFlags
	cmd := &cobra.Command{
		Use:   "sweep FILE.qasm",
		Short: "Simulate a parameterized circuit at many points, with expectation values and gradients",
		Long: `Simulate an OpenQASM 3 circuit once for each point, a set of values of its input
parameters, and print one row per point. The points are the rows of --points, or
every combination of the --vary lists. With --device, the circuit is compiled once.`,
		Example: `  qneuron sweep ansatz.qasm --vary theta=0:3:0.5 --set phi=0 --pauli ZZ
  qneuron sweep ansatz.qasm --points points.csv --hamiltonian hamiltonian.txt --gradient
  qneuron sweep ansatz.qasm --points points.csv --shots 1000 --seed 1 --shard 0/2 --json`,
		Args: requireArguments("an OpenQASM file"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.pointsPath, "points", "", "a CSV or .npy `file` with a row for each point and a column for each parameter")
	flags.StringArrayVar(&f.ranges, "vary", nil, "the values of a parameter, as `name=numbers`, such as theta=0:3:0.1 or theta=0,1; may be repeated")
	flags.StringArrayVar(&f.source.parameters, "set", nil, "the fixed value of an OpenQASM input, as `name=value`; may be repeated")
	f.observables.register(cmd)
	flags.BoolVar(&f.gradient, "gradient", false, "add the derivative of the one observable by each parameter")
	flags.IntVar(&f.options.Shots, "shots", 0, "the number of outcomes to sample at each point (default: 1024 if nothing else is requested)")
	flags.BoolVar(&f.options.Probabilities, "probabilities", false, "add the exact probability of every outcome")
	addSeedFlag(cmd, &f.options.Seed)
	f.method.register(cmd, &f.options.Options)
	f.source.deviceFlags.register(cmd)
	f.noise.register(cmd)
	f.shard.register(cmd, "points")
	f.output.register(cmd)
	cobra.CheckErr(flags.MarkHidden("synthesis"))
	cmd.MarkFlagsMutuallyExclusive("points", "vary")
	return cmd
}

func (f *parameterSweepFlags) validate(cmd *cobra.Command) (err error) {
	if f.noiseOptions, err = f.noise.buildOptions(cmd); err != nil {
		return err
	}
	f.method.applyTo(&f.options.Options)
	observableCount := len(f.observables.listNames())
	if observableCount == 0 && !f.options.Probabilities && f.options.Shots == 0 {
		f.options.Shots = 1024
	}
	switch {
	case f.gradient && observableCount != 1:
		return fmt.Errorf("--gradient needs exactly one --hamiltonian or --pauli, not %d", observableCount)
	case f.gradient && f.noiseOptions != nil:
		return errors.New("--gradient needs a unitary circuit, and cannot be used with noise")
	case f.gradient:
		return rejectFlags(cmd, "cannot be used with --gradient", "device", "shots", "probabilities", "method", "accelerator", "max-bond", "cutoff")
	}
	return rejectFlags(cmd, "is for neurons, not for an OpenQASM file", "synthesis")
}

func (f *parameterSweepFlags) run(cmd *cobra.Command, path string) error {
	if err := f.validate(cmd); err != nil {
		return err
	}
	target, err := f.source.openTarget(cmd)
	if err == nil && f.noise.calibrated {
		err = checkNoiseTarget(target)
	}
	if err != nil {
		return err
	}
	c, err := f.source.readQASM(cmd, path, target)
	if err != nil {
		return err
	}
	if err := f.observables.load(&f.options.Options, c.Qubits()); err != nil {
		return err
	}
	points, err := f.loadPoints(c.Parameters())
	if err != nil {
		return err
	}
	first, end, err := f.shard.selectRange(cmd, len(points), f.options.Shots)
	if err != nil {
		return err
	}
	f.options.FirstPoint = first
	r := sweepReport{options: f.options, parameters: c.Parameters(), observables: f.observables.listNames(), points: points[first:end]}
	if err := f.simulate(cmd, c, target, &r); err != nil {
		return err
	}
	if f.options.Shots > 0 && !cmd.Flags().Changed("seed") {
		printNote(cmd, "seed %d", f.options.Seed)
	}
	if f.output.isJSON() {
		return writeOutput(cmd, f.output.path, r.writeJSON)
	}
	return f.output.write(cmd, r.buildTable())
}

func (f *parameterSweepFlags) loadPoints(parameters []string) ([][]float64, error) {
	switch {
	case f.pointsPath != "" && len(parameters) == 0:
		return nil, errors.New("--points needs a circuit with an input that --set does not fix")
	case f.pointsPath != "":
		return dataset.Points(f.pointsPath, parameters)
	}
	points, varied := [][]float64{make([]float64, len(parameters))}, make([]bool, len(parameters))
	for _, argument := range f.ranges {
		name, list, _ := strings.Cut(argument, "=")
		column := slices.Index(parameters, strings.TrimSpace(name))
		if column < 0 || varied[column] {
			return nil, fmt.Errorf("--vary %s: expected each of the circuit's parameters %v once", argument, parameters)
		}
		var values numberList[float64]
		if err := values.Set(list); err != nil {
			return nil, fmt.Errorf("--vary %s: %w", argument, err)
		}
		if len(values) > maxGridPoints/len(points) {
			return nil, fmt.Errorf("--vary %s: the grid exceeds the limit of %d points", argument, maxGridPoints)
		}
		var grid [][]float64
		for _, point := range points {
			for _, point[column] = range values {
				grid = append(grid, slices.Clone(point))
			}
		}
		points, varied[column] = grid, true
	}
	if i := slices.Index(varied, false); i >= 0 {
		return nil, fmt.Errorf("the parameter %s has no values: give --points, --vary or --set", parameters[i])
	}
	return points, nil
}

func (f *parameterSweepFlags) simulate(cmd *cobra.Command, c *circuit.Circuit, target *job.Target, r *sweepReport) (err error) {
	bar, options := startProgress("simulating"), f.options
	defer bar.stop()
	if bar.isTerminal {
		options.Progress = bar.setFraction
	}
	if f.gradient {
		for _, label := range options.Paulis {
			observable, err := pauli.Parse(label, c.Qubits())
			if err != nil {
				return err
			}
			options.Observables = []pauli.Sum{{{Coefficient: 1, String: observable}}}
		}
		r.gradients, err = sim.SweepGradient(cmd.Context(), c, options.Observables[0], r.points, options)
		return err
	}
	compiled, err := prepareForSimulation(cmd.Context(), target, job.Program{Circuit: c}, &options.Options)
	if err != nil {
		return err
	}
	r.results, err = compiled.Sweep(cmd.Context(), f.noiseOptions, r.points, options)
	return err
}

// sweepReport holds either a result or a gradient for each point.
type sweepReport struct {
	options                 sim.SweepOptions
	parameters, observables []string
	points                  [][]float64
	results                 []*sim.Result
	gradients               []sim.GradientResult
}

// listCells returns the expectation values and the derivatives at point i.
func (r *sweepReport) listCells(i int) (expectations, gradient []any) {
	if r.gradients != nil {
		return []any{r.gradients[i].Value}, toCells(r.gradients[i].Gradient)
	}
	return toCells(r.results[i].Expectations), nil
}

func toCells(values []float64) (cells []any) {
	for _, value := range values {
		cells = append(cells, value)
	}
	return cells
}

func (r *sweepReport) buildTable() *table {
	t := &table{columns: slices.Concat([]string{"point"}, r.parameters, r.observables)}
	if r.gradients != nil {
		for _, name := range r.parameters {
			t.columns = append(t.columns, "d/d"+name)
		}
	}
	if r.options.Shots > 0 {
		t.columns = append(t.columns, "counts")
	}
	if r.options.Probabilities {
		t.columns = append(t.columns, "probabilities")
	}
	for i, point := range r.points {
		expectations, gradient := r.listCells(i)
		row := slices.Concat([]any{r.options.FirstPoint + i}, toCells(point), expectations, gradient)
		if r.options.Shots > 0 {
			row = append(row, formatOutcomes(r.results[i].Counts))
		}
		if r.options.Probabilities {
			row = append(row, formatOutcomes(r.results[i].Probabilities))
		}
		t.addRow(row...)
	}
	r.addDiscardedWeights(t)
	return t
}

func (r *sweepReport) addDiscardedWeights(t *table) {
	if isTruncated(&r.options.Options) {
		t.addColumn("discarded_weight", func(i int) any { return r.results[i].DiscardedWeight })
	}
}

func formatOutcomes[T int | float64](outcomes counts.Table[T]) string {
	var text strings.Builder
	_ = outcomes.WriteJSON(&text) // a Builder cannot fail
	return text.String()
}

func (r *sweepReport) writeJSON(w io.Writer) error {
	t := &table{columns: []string{"point", "values"}}
	for i, point := range r.points {
		expectations, gradient := r.listCells(i)
		row := []any{r.options.FirstPoint + i, jsonRow{r.parameters, toCells(point)}}
		add := func(name string, value any) {
			if row = append(row, value); i == 0 {
				t.columns = append(t.columns, name)
			}
		}
		if byName := map[string]any{}; expectations != nil {
			for k, name := range r.observables {
				byName[name] = expectations[k]
			}
			add("expectations", byName)
		}
		if r.gradients != nil {
			add("gradient", jsonRow{r.parameters, gradient})
		}
		if r.options.Shots > 0 {
			add("counts", r.results[i].Counts.Map())
		}
		if r.options.Probabilities {
			add("probabilities", r.results[i].Probabilities.Map())
		}
		t.addRow(row...)
	}
	r.addDiscardedWeights(t)
	return t.writeJSON(w)
}
