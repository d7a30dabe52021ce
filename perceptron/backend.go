package perceptron

import (
	"context"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/sim"
)

// Backend computes the activation of a model on an input. It must be safe for concurrent
// use, and derive all randomness from seed.
type Backend interface {
	Activation(ctx context.Context, m Model, input Input, seed uint64) (float64, error)
}

// BackendFunc adapts a function to a [Backend], such as one that compiles the neuron for a
// device and simulates its noise.
type BackendFunc func(ctx context.Context, m Model, input Input, seed uint64) (float64, error)

// Activation calls f, for a [Separate] network once per neuron.
func (f BackendFunc) Activation(ctx context.Context, m Model, input Input, seed uint64) (float64, error) {
	if n, ok := m.(Network); ok && n.IsSeparate() {
		return n.evaluateLayers(ctx, f, input, seed)
	}
	return f(ctx, m, input, seed)
}

// Formula is the backend that evaluates the closed form without building a circuit.
type Formula struct{}

// Activation returns m.Activation(input).
func (Formula) Activation(_ context.Context, m Model, input Input, _ uint64) (float64, error) {
	return m.Activation(input)
}

// StateVector is the backend that simulates the circuit and reads the exact probability.
type StateVector struct{}

// Activation simulates the model's circuit.
func (StateVector) Activation(ctx context.Context, m Model, input Input, seed uint64) (float64, error) {
	return Shots(0).Activation(ctx, m, input, seed)
}

// Shots is the backend that samples the circuit that many times, and returns the fraction
// of the shots in which the neuron fired. Shots(0) is [StateVector].
type Shots int

// Activation samples the model's circuit.
func (s Shots) Activation(ctx context.Context, m Model, input Input, seed uint64) (float64, error) {
	if n, ok := m.(Network); ok && n.IsSeparate() {
		return n.evaluateLayers(ctx, s, input, seed)
	} else if ok && len(n.Hidden) > maxWholeHiddenCount && s.isValid() {
		activation, err := n.simulateNeurons(ctx, input)
		return s.sampleActivation(activation, seed), err
	}
	c, err := m.Circuit(input)
	if err != nil {
		return 0, err
	}
	return s.Run(ctx, c, seed)
}

func (s Shots) isValid() bool { return 0 <= s && s <= sim.MaxShots }

// sampleActivation returns the fraction of s shots that fire, given their exact probability.
func (s Shots) sampleActivation(probability float64, seed uint64) float64 {
	if s == 0 {
		return probability
	}
	return float64(stats.SampleBinomial(stats.NewRand(seed, 0), int(s), probability)) / float64(s)
}

// Run samples the activation of a circuit that is already built, such as one
// that was compiled for a device and given its noise.
func (s Shots) Run(ctx context.Context, c *circuit.Circuit, seed uint64) (float64, error) {
	// The exact activation of a dynamic network takes a branch for each output of its hidden
	// layer, so its shots are sampled alone. The output register comes first in a key.
	if registers := c.ClbitRegisters(); s > 0 && len(registers) > 1 && registers[len(registers)-1].Name == circuit.Output {
		result, err := sim.Run(ctx, c, sim.Options{Shots: int(s), Seed: seed})
		if err != nil {
			return 0, err
		}
		firedCount := 0
		for key, count := range result.Counts.All() {
			if output, _, _ := strings.Cut(key, " "); !strings.Contains(output, "0") {
				firedCount += count
			}
		}
		return float64(firedCount) / float64(s), nil
	}
	result, err := sim.Run(ctx, c, sim.Options{Activation: true, Shots: int(s), Seed: seed})
	switch {
	case err != nil:
		return 0, err
	case s == 0:
		return result.Activation, nil
	}
	return float64(result.AllOnesCount) / float64(s), nil
}
