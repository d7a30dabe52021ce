package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/sim"
)

// maxListedQubits is the widest circuit without measurements whose largest amplitudes are listed. Up
// to this width, finding them takes negligible time.
const maxListedQubits = 16

type runFlags struct {
	source      circuitFlags
	observables observableFlags
	options     sim.Options
	method      methodFlags
	statePath   string

	noise        noiseFlags
	noiseOptions *noise.Options // nil without noise
	threshold    float64
	mitigate     bool

	top        int
	asJSON     bool
	outputPath string
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [FILE.qasm]",
		Short: "Simulate a neuron or an OpenQASM circuit, ideally or with a device's noise",
		Long: `Simulate a circuit and print the counts of its outcomes. For a neuron, also print
the exact activation, and the fraction of shots that fired with its 95% confidence
interval. If the circuit has no measurement, all qubits are measured. Amplitudes,
expectation values and the state are taken before the final measurements. Qubit 0
is rightmost.

With --noise, the circuit is compiled for the device unless it already conforms,
and is simulated with the error rates of the calibration. --depolarizing,
--readout-error, --t1 and --t2 add noise without a calibration.

The method is chosen for each independent group of qubits: a state vector, a density
matrix, a stabilizer tableau or a matrix product state. No method approximates unless
--max-bond or --cutoff is given.`,
		Example: `  qneuron run --input -+++ --weights --++
  qneuron run circuit.qasm --shots 1e6 --seed 1 --json
  qneuron run circuit.qasm --shots 0 --pauli 'Z0 Z1' --statevector state.npy
  qneuron run circuit.qasm --depolarizing 1q=0.001,2q=0.01 --readout-error 0.02
  qneuron run --input -+++ --weights --++ --device conf_demo.json --calibration props_demo.json --noise`,
		RunE: f.run,
	}
	f.source.register(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.options.Shots, "shots", 1024, "the number of outcomes to sample")
	addSeedFlag(cmd, &f.options.Seed)
	flags.BoolVar(&f.options.Probabilities, "probabilities", false, "add the exact probability of every outcome")
	flags.BoolVar(&f.options.Activation, "activation", false, "add the probability that every bit of register c reads 1, for any circuit")
	flags.StringSliceVar(&f.options.Amplitudes, "amplitude", nil, "add the amplitude of a basis `state`, such as 010; may be repeated")
	f.observables.register(cmd)
	addOutputFlag(cmd, &f.statePath, "statevector", "", "write the state of all declared qubits to this .npy `file`", ".npy")
	f.method.register(cmd, &f.options)
	f.noise.register(cmd)
	flags.Float64Var(&f.threshold, "threshold", 0, "with noise: the decision threshold on the activation (default: the model's, or 0.5)")
	flags.BoolVar(&f.mitigate, "mitigate", false, "with --noise: add the activation and the expectation values after error mitigation")
	flags.IntVar(&f.top, "top", 32, "list at most this many outcomes, or all for 0")
	addJSONFlag(cmd, &f.asJSON)
	addOutputFlag(cmd, &f.outputPath, "output", "o", "write the results to this `file`; the extension .json selects JSON", ".json", ".txt")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(cmd); err != nil {
		return err
	}
	s, err := f.source.load(cmd, args)
	if err != nil {
		return err
	}
	report, err := f.simulate(cmd, s)
	if err != nil {
		return f.addHint(err)
	}
	return writeOutput(cmd, f.outputPath, func(w io.Writer) error {
		if f.asJSON {
			return report.writeJSON(w)
		}
		return report.writeText(w, f.top)
	})
}

func (f *runFlags) validate(cmd *cobra.Command) (err error) {
	if f.noiseOptions, err = f.noise.buildOptions(cmd); err != nil {
		return err
	}
	f.method.applyTo(&f.options)
	f.asJSON = f.asJSON || hasExtension(f.outputPath, ".json")
	switch {
	case cmd.Flags().Changed("statevector") && (f.statePath == "" || f.statePath == "-"):
		return errors.New("--statevector requires a file name, since the state cannot go to stdout")
	case f.mitigate && !f.noise.calibrated:
		return errors.New("--mitigate needs --noise")
	case f.noiseOptions == nil:
		return nil
	case cmd.Flags().Changed("threshold") && !(f.threshold > 0 && f.threshold < 1):
		return fmt.Errorf("--threshold is %v, but must be between 0 and 1", f.threshold)
	}
	return rejectFlags(cmd, "cannot be used with noise, which produces a mixed state", "statevector", "amplitude")
}

func (f *runFlags) simulate(cmd *cobra.Command, s *circuitSource) (r *runReport, err error) {
	if err := f.observables.load(&f.options, s.logical.Qubits()); err != nil {
		return nil, err
	}
	// Observables need no measurement, and a device returns no shots without one.
	if len(f.observables.listNames()) > 0 && s.target != nil && !cmd.Flags().Changed("shots") && !containsGate(s.logical, circuit.Measure) {
		f.options.Shots = 0
	}
	r = &runReport{options: f.options, observables: f.observables.listNames(), hasNoiseModel: !f.noise.calibrated, source: s.logical, threshold: cmp.Or(f.threshold, perceptron.DefaultThreshold)}
	if r.compiled, err = f.prepareCircuit(cmd, s); err != nil {
		return nil, err
	}
	if s.neuron != nil {
		r.threshold = cmp.Or(f.threshold, s.neuron.Threshold)
	}
	o := &r.options
	o.Activation = o.Activation || s.neuron != nil || f.mitigate && len(r.observables) == 0 || f.threshold != 0 || sim.IsNeuron(s.logical)
	onlyOutcomes := len(o.Amplitudes)+len(r.observables) == 0
	o.Probabilities = o.Probabilities || o.Shots == 0 && !o.Activation && onlyOutcomes && f.statePath == ""
	if r.Result, err = f.runWithProgress(cmd, r.compiled, f.noiseOptions, *o); err != nil {
		return nil, err
	}
	if f.mitigate {
		if err := r.addMitigation(cmd.Context(), s, *f.noiseOptions); err != nil {
			return nil, err
		}
	}
	switch c := r.compiled.Circuit; {
	case f.noiseOptions != nil:
		ideal := sim.Options{
			Activation: o.Activation, Probabilities: o.Probabilities, Paulis: o.Paulis, Observables: o.Observables,
			Precision: o.Precision, MaxBond: o.MaxBond, Cutoff: o.Cutoff,
		}
		r.ideal, err = f.runWithProgress(cmd, &job.Compiled{Circuit: s.logical}, nil, ideal)
	case !f.asJSON && onlyOutcomes && c.Qubits() <= maxListedQubits && !containsGate(c, circuit.Measure, circuit.Reset):
		err = r.findLargestAmplitudes(cmd.Context(), c, f.top)
	}
	return r, err
}

// addMitigation mitigates the activation and the expectation values, as far as they are requested.
func (r *runReport) addMitigation(ctx context.Context, s *circuitSource, options noise.Options) (err error) {
	r.mitigated = new(sim.Result)
	if r.options.Activation {
		r.mitigated.Activation, err = s.target.SimulateMitigated(ctx, s.buildProgram(), r.compiled, options)
	}
	if err == nil && len(r.observables) > 0 {
		r.mitigated.Expectations, err = r.compiled.ExtrapolateExpectations(ctx, options, r.options)
	}
	return err
}

// prepareCircuit returns the circuit to simulate, compiled if there is a device.
func (f *runFlags) prepareCircuit(cmd *cobra.Command, s *circuitSource) (*job.Compiled, error) {
	if f.noise.calibrated {
		if err := checkNoiseTarget(s.target); err != nil {
			return nil, err
		}
	}
	compiled, err := prepareForSimulation(cmd.Context(), s.target, s.buildProgram(), &f.options)
	if err == nil && compiled.Circuit != s.logical {
		err = rejectFlags(cmd, "refers to qubit indices, which compiling for --device has changed", "statevector", "amplitude")
	}
	return compiled, err
}

func (f *runFlags) runWithProgress(cmd *cobra.Command, c *job.Compiled, noiseOptions *noise.Options, options sim.Options) (result *sim.Result, err error) {
	bar := startProgress("simulating")
	defer bar.stop()
	if bar.isTerminal {
		options.Progress = bar.setFraction
	}
	if f.statePath == "" {
		return c.Simulate(cmd.Context(), noiseOptions, options)
	}
	err = writeOutput(cmd, f.statePath, func(w io.Writer) (err error) {
		options.State = w
		result, err = c.Simulate(cmd.Context(), noiseOptions, options)
		return err
	})
	return result, err
}

func containsGate(c *circuit.Circuit, gates ...circuit.Gate) bool {
	for i := range c.Len() {
		if slices.Contains(gates, c.GateAt(i)) {
			return true
		}
	}
	return false
}

// addHint extends an error with the flag that would avoid it.
func (f *runFlags) addHint(err error) error {
	if memoryErr, ok := errors.AsType[*sim.MemoryError](err); ok && memoryErr.Qubits > 0 && f.options.Precision != sim.Single && memoryErr.Needed/2 <= memoryErr.Free {
		return fmt.Errorf("%w; it would fit with --precision 32", err)
	}
	if methodErr, ok := errors.AsType[*sim.MethodError](err); ok && slices.Contains(methodErr.Methods, sim.MethodMPS) && f.options.MaxBond == 0 && f.statePath == "" && !f.options.Probabilities {
		return fmt.Errorf("%w; --max-bond gives an approximate result", err)
	}
	return err
}

// findLargestAmplitudes records the top largest amplitudes of the unitary circuit c.
func (r *runReport) findLargestAmplitudes(ctx context.Context, c *circuit.Circuit, top int) error {
	outcomes, err := sim.Run(ctx, c, sim.Options{Probabilities: true})
	if err != nil {
		return err
	}
	states := slices.Collect(selectTopKeys(outcomes.Probabilities, top))
	chosen, err := sim.Run(ctx, c, sim.Options{Amplitudes: states})
	if err != nil {
		return err
	}
	for i, state := range states {
		r.largestAmplitudes = append(r.largestAmplitudes, basisAmplitude{state, chosen.Amplitudes[i]})
	}
	r.nonzeroCount = outcomes.Probabilities.Len()
	return nil
}
