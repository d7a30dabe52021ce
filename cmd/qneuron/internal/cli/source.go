package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
)

// circuitHelp ends the long help of each command that takes a circuit.
const circuitHelp = `
The circuit is one of:
  FILE.qasm, or -          OpenQASM 2 or 3, from a file or from standard input
  --input V                the hypergraph state of V
  --input V --weights V    a neuron

A vector V is signs (-++-), numbers (1,-1,1,1), a truth table (0110), an integer
label (626/16), or a text, CSV, .npy or image file. With --model phase or
amplitude, its numbers may be any real ones.`

// circuitFlags specifies the circuit of run, compile, count, draw and results.
type circuitFlags struct {
	modelFlags
	deviceFlags
	input, state string
	basis        string
	parameters   []string
	gateBlocks   bool // read each call of a gate that a file defines as a block
}

// register adds the flags, and lets the command take one file as its argument.
func (f *circuitFlags) register(cmd *cobra.Command) {
	cmd.Long += "\n" + circuitHelp
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s takes one OpenQASM file, not %d; vectors go after --input and --weights", cmd.CommandPath(), len(args))
		}
		return nil
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.input, "input", "i", "", "the input `vector`")
	f.modelFlags.register(cmd)
	flags.StringVar(&f.state, "input-state", "", "sine, sign: an OpenQASM `file` that prepares the input qubits, instead of --input")
	flags.StringArrayVar(&f.parameters, "set", nil, "the value of an OpenQASM input, as `name=value`; may be repeated")
	f.deviceFlags.register(cmd)
	flags.StringVar(&f.basis, "basis", "", "instead of a device, basis `gates` with all-to-all connectivity, such as cx,rz,sx")
	flags.IntSliceVar(&f.target.Layout, "layout", nil, "the initial layout: the physical `qubits` of a file's qubits, such as 3,4,5")
	flags.BoolVar(&f.target.AnyInput, "any-input", false, "compile a file as part of a larger circuit: for any initial state, keeping the final one")
	flags.Float64Var(&f.target.Tolerance, "tolerance", 0, "remove a file's controlled phases up to this `angle` in radians, as in an approximate Fourier transform")
	flags.BoolVar(&f.target.Options.NoOptimize, "no-optimize", false, "only lower, place and route, and remove no gate, as when benchmarking a device")
	flags.BoolVar(&f.target.Verify, "verify", false, "check a compiled file against its source by simulation, as a neuron always is")
}

// circuitSource is the circuit that a command works on, and where it came from.
type circuitSource struct {
	logical *circuit.Circuit
	input   perceptron.Input // nil unless the circuit was built from --input
	neuron  *classify.Neuron // nil unless there are --weights
	target  *job.Target      // nil unless there is a --device or a --basis
}

// buildProgram returns the circuit in the form that package job compiles.
func (s *circuitSource) buildProgram() job.Program {
	p := job.Program{Circuit: s.logical, Input: s.input}
	if s.neuron != nil {
		p.Model = s.neuron.Model
	}
	return p
}

// prepareCircuit returns the circuit that would run on the target.
func (s *circuitSource) prepareCircuit(ctx context.Context) (*circuit.Circuit, error) {
	compiled, err := s.target.Prepare(ctx, s.buildProgram())
	if err != nil {
		return nil, err
	}
	return compiled.Circuit, nil
}

func (f *circuitFlags) load(cmd *cobra.Command, args []string) (s *circuitSource, err error) {
	if err := f.checkCombination(cmd, args); err != nil {
		return nil, err
	}
	if err := f.checkTarget(cmd); err != nil {
		return nil, err
	}
	s = new(circuitSource)
	if s.target, err = f.openTarget(cmd); err != nil {
		return nil, err
	}
	switch {
	case len(args) > 0:
		s.logical, err = f.readQASM(cmd, args[0], s.target)
	case f.weights == "":
		var signs hsgs.Vector
		if signs, _, err = newReader(cmd).ReadVector(f.input); err == nil {
			s.input = signs
			s.logical, err = circuit.State(signs, f.target.Options.Synthesis.Signs())
		}
	default:
		err = f.buildNeuron(cmd, s)
	}
	if err != nil || f.basis == "" {
		return s, err
	}
	// A file uses only its own qubits, while a neuron may add as many ancillas.
	qubits := s.logical.Qubits()
	if s.input != nil {
		qubits *= 2
	}
	s.target = &f.target
	s.target.Device, err = device.FromBasisGates(f.basis, qubits)
	return s, err
}

// checkTarget rejects compilation flags that would have no effect.
func (f *circuitFlags) checkTarget(cmd *cobra.Command) error {
	switch {
	case f.device != "" && f.basis != "":
		return errors.New("--basis and --device are mutually exclusive")
	case f.device == "" && f.basis == "":
		if f.target.Options.Synthesis == compile.ClosedForm {
			return errors.New("--synthesis closed-form needs --device or --basis")
		}
		return rejectFlags(cmd, "needs --device or --basis", "effort", "layout", "any-input", "tolerance", "verify", "no-optimize")
	case f.input != "":
		return rejectFlags(cmd, "is for an OpenQASM file: a circuit built from vectors is placed by the compiler, and exact", "layout", "any-input", "tolerance")
	}
	return nil
}

func (f *circuitFlags) checkCombination(cmd *cobra.Command, args []string) error {
	if f.input != "" && cmd.Flags().Changed("set") {
		return errors.New("--set is for an OpenQASM file")
	}
	switch {
	case len(args) > 0:
		return rejectFlags(cmd, "cannot be used with the file "+args[0], append([]string{"input", "input-state", "weights"}, modelOptions...)...)
	case f.input == "" && f.state == "":
		return fmt.Errorf("%s needs a circuit: an OpenQASM file, or --input with or without --weights", cmd.CommandPath())
	case f.weights == "":
		return rejectFlags(cmd, "needs --weights", append([]string{"input-state"}, modelOptions...)...)
	case f.state != "":
		return rejectFlags(cmd, "cannot be used with --input-state", "input", "form")
	}
	return nil
}

func (f *circuitFlags) buildNeuron(cmd *cobra.Command, s *circuitSource) error {
	set, err := f.modelFlags.load(cmd, false, s.target != nil || f.basis != "")
	if err != nil {
		return err
	}
	s.neuron = &set.Neurons[0]
	if f.state != "" {
		s.logical, err = f.buildNeuronOnState(cmd, s)
		return err
	}
	inputs, err := set.ReadInputs(f.input)
	if err != nil {
		return err
	}
	s.input = inputs.Vectors[0]
	model := s.neuron.Model
	if quadratic, ok := model.(perceptron.Quadratic); ok {
		quadratic.Signs = f.target.Options.Synthesis.Signs()
		model = quadratic
	}
	if network, ok := model.(perceptron.Network); ok && network.IsSeparate() && s.target == nil {
		printNote(cmd, "this is the output neuron, on the simulated activations of %d hidden neurons; --layer hidden selects those", len(network.Hidden))
	}
	s.logical, err = model.Circuit(s.input)
	return err
}

func (f *circuitFlags) buildNeuronOnState(cmd *cobra.Command, s *circuitSource) (*circuit.Circuit, error) {
	preparation, err := f.readQASM(cmd, f.state, s.target)
	if err != nil {
		return nil, err
	}
	switch m := s.neuron.Model.(type) {
	case perceptron.Sine:
		return circuit.SineNeuronOn(preparation, m.Weights, m.Lambda)
	case perceptron.Sign:
		return circuit.SignNeuronOn(preparation, m.Weights)
	}
	return nil, errors.New("--input-state is for the sine and sign models only")
}

func (f *circuitFlags) readQASM(cmd *cobra.Command, path string, t *job.Target) (*circuit.Circuit, error) {
	options := qasm.Options{Inputs: map[string]float64{}, GateBlocks: f.gateBlocks}
	options.OnInclude = func(included string) error { return rejectOverwrite(cmd, included) }
	if t != nil {
		options.DT = t.DT()
	}
	for _, parameter := range f.parameters {
		name, expression, ok := strings.Cut(parameter, "=")
		if !ok {
			return nil, fmt.Errorf("--set %s is not of the form name=value", parameter)
		}
		value, err := qasm.Evaluate(expression)
		if err != nil {
			return nil, fmt.Errorf("--set %s: %w", parameter, err)
		}
		options.Inputs[strings.TrimSpace(name)] = value
	}
	if path == "-" {
		options.Name, options.Dir = "stdin", "."
		return qasm.Read(cmd.Context(), cmd.InOrStdin(), options)
	}
	return qasm.ReadFile(cmd.Context(), path, options)
}
