package job

import (
	"context"
	"fmt"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

// Program is the source of one circuit: a neuron (Input and Model), a hypergraph
// state (Input alone) or a general circuit (Circuit alone).
type Program struct {
	Input perceptron.Input // without a Model, an [hsgs.Vector]
	Model perceptron.Model
	// Circuit is the logical circuit. If Input is set, it is optional, and is used
	// only with a nil [Target].
	Circuit *circuit.Circuit
	// KeepState compiles a general circuit so that its state before the final measurements
	// is preserved, as observables require, and not only its measured outcomes.
	KeepState bool
}

// Target is a device with the options for compiling to it. A nil *Target stands
// for no device: its Compile and Prepare methods return the logical circuit.
type Target struct {
	*device.Device
	Options compile.Options

	// Layout, AnyInput and Tolerance are those of [transpile.Options], and apply
	// only to general circuits.
	Layout    []int
	AnyInput  bool
	Tolerance float64
	// Verify checks a transpiled circuit against its source by simulation.
	// A circuit that is synthesized from vectors is always checked.
	Verify bool

	// Decoupling is the sequence to insert while a qubit is idle. It needs a calibration.
	Decoupling Decoupling
}

// Compile synthesizes or transpiles p for the target. Delays are aligned to the device's
// timing constraints.
func (t *Target) Compile(ctx context.Context, p Program) (*Compiled, error) {
	compiled, err := t.compileGates(ctx, p)
	if err == nil && t != nil {
		compiled.Circuit, err = t.applyTiming(compiled.Circuit)
	}
	if err != nil {
		return nil, err
	}
	return compiled, nil
}

func (t *Target) compileGates(ctx context.Context, p Program) (*Compiled, error) {
	var result *compile.Result
	var err error
	switch {
	case t == nil:
		logical, err := p.buildLogical()
		if err != nil {
			return nil, err
		}
		return &Compiled{Circuit: logical}, nil
	case p.Input == nil && p.KeepState:
		return t.transpileKeepingState(ctx, p.Circuit)
	case p.Input == nil:
		return t.transpileCircuit(ctx, p.Circuit)
	case p.Model == nil:
		var signs hsgs.Vector
		if signs, err = p.getSigns(); err == nil {
			result, err = compile.State(ctx, signs, t.Device, t.Options)
		}
	default:
		result, err = compile.Neuron(ctx, p.Model, p.Input, t.Device, t.Options)
	}
	if err != nil {
		return nil, err
	}
	return &Compiled{Circuit: result.Circuit, Device: t.Device, Synthesis: result.Method, DataQubits: result.DataQubits, Verified: result.Verified}, nil
}

// Prepare returns the circuit that would run. It is [Target.Compile], except that
// without a Layout a general circuit that passes [device.Device.Check] keeps its gates and qubits.
func (t *Target) Prepare(ctx context.Context, p Program) (*Compiled, error) {
	if t != nil && p.Input == nil && t.Layout == nil && t.Check(p.Circuit) == nil {
		timed, err := t.applyTiming(p.Circuit)
		return &Compiled{Circuit: timed, Device: t.Device}, err
	}
	return t.Compile(ctx, p)
}

// NewNoisyBackend returns a backend that compiles each neuron for the target and
// simulates it with the calibration's noise. It samples shotCount shots, or returns
// the exact activation if shotCount is 0.
func (t *Target) NewNoisyBackend(shotCount int) perceptron.Backend {
	t = t.withCache()
	return perceptron.BackendFunc(func(ctx context.Context, model perceptron.Model, input perceptron.Input, seed uint64) (float64, error) {
		compiled, err := t.Compile(ctx, Program{Input: input, Model: model})
		if err != nil {
			return 0, err
		}
		noisy, err := compiled.applyNoise(&noise.Options{})
		if err != nil {
			return 0, err
		}
		return perceptron.Shots(shotCount).Run(ctx, noisy, seed)
	})
}

func (p Program) isNeuron() bool { return p.Input != nil && p.Model != nil }

func (p Program) buildLogical() (*circuit.Circuit, error) {
	switch {
	case p.Circuit != nil:
		return p.Circuit, nil
	case p.Model != nil:
		return p.Model.Circuit(p.Input)
	}
	signs, err := p.getSigns()
	if err != nil {
		return nil, err
	}
	return circuit.State(signs, circuit.HSGS)
}

// getSigns returns the vector of a hypergraph state.
func (p Program) getSigns() (hsgs.Vector, error) {
	signs, ok := p.Input.(hsgs.Vector)
	if !ok {
		return signs, fmt.Errorf("a program without a Model or a Circuit needs an Input of signs, not %T", p.Input)
	}
	return signs, nil
}

// withCache returns a copy of t, or nil, that synthesizes each weight vector only once.
func (t *Target) withCache() *Target {
	if t == nil || t.Options.Cache != nil {
		return t
	}
	cached := *t
	cached.Options.Cache = new(synth.Cache)
	return &cached
}

func (t *Target) transpileCircuit(ctx context.Context, source *circuit.Circuit) (*Compiled, error) {
	options := t.Options.Transpile()
	options.Layout, options.AnyInput, options.Tolerance = t.Layout, t.AnyInput, t.Tolerance
	result, err := transpile.Run(ctx, source, t.Device, options)
	if err != nil {
		return nil, err
	}
	if t.Verify {
		if _, err := transpile.Verify(ctx, source, result); err != nil {
			return nil, fmt.Errorf("verify: %w", err)
		}
	}
	return &Compiled{Circuit: result.Circuit, Device: t.Device, InitialLayout: result.InitialLayout, FinalLayout: result.FinalLayout, Verified: t.Verify}, nil
}
