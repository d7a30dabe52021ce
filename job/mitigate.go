package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/sim"
)

// ErrNoContrast is returned by [Mitigate] if noise has erased the difference between the references.
var ErrNoContrast = errors.New("cannot mitigate: the reference circuits gave the same activation")

// Observation is the activation of a circuit under noise.
type Observation struct {
	Activation    float64
	ShotCount     int     // 0 if Activation is exact
	TwoQubitGates int     // of the circuit
	Ideal         float64 // the activation without noise, for a [Reference] only
}

// computeVariance returns the Agresti-Coull variance of Activation, which is positive
// even if all shots agree.
func (o Observation) computeVariance() float64 {
	if o.ShotCount == 0 {
		return 0
	}
	const pseudoCount = stats.Z95 * stats.Z95
	n := float64(o.ShotCount) + pseudoCount
	p := (o.Activation*float64(o.ShotCount) + pseudoCount/2) / n
	return p * (1 - p) / n
}

// Mitigate estimates the noiseless activation of a neuron. Noise maps an activation a to
// offset + contrast·a. The low and the high reference measure that map, and Mitigate inverts
// it. The interval covers the shot noise of all three observations.
func Mitigate(neuron Observation, references [2]Observation) (counts.Estimate, error) {
	low, high := references[0], references[1]
	gap := high.Activation - low.Activation
	if !(gap > max(stats.Z95*math.Sqrt(low.computeVariance()+high.computeVariance()), 1e-9)) {
		return counts.Estimate{}, fmt.Errorf("%w (%.3g and %.3g)", ErrNoContrast, low.Activation, high.Activation)
	}
	invert := func(x [3]float64) float64 {
		contrast := (x[2] - x[1]) / (high.Ideal - low.Ideal)
		offset := x[1] - contrast*low.Ideal
		if contrast < 1 {
			// Contrast decays exponentially with the gate count, which may differ from the
			// reference's. The readout counts as two gates.
			scaled := math.Pow(contrast, float64(neuron.TwoQubitGates+2)/float64(high.TwoQubitGates+2))
			offset, contrast = offset*(1-scaled)/(1-contrast), scaled
		}
		return (x[0] - offset) / contrast
	}
	point := [3]float64{neuron.Activation, low.Activation, high.Activation}
	value, variance := invert(point), 0.0
	for i, o := range [3]Observation{neuron, low, high} { // the delta method
		shifted, step := point, 1e-6*gap
		shifted[i] += step
		variance += math.Pow((invert(shifted)-value)/step, 2) * o.computeVariance()
	}
	return newEstimate(value, variance), nil
}

// newEstimate returns value and its normal 95% interval, each clamped to [0, 1].
func newEstimate(value, variance float64) counts.Estimate {
	clamp := func(p float64) float64 { return min(max(p, 0), 1) }
	radius := stats.Z95 * math.Sqrt(variance)
	return counts.Estimate{Value: clamp(value), Low: clamp(value - radius), High: clamp(value + radius)}
}

// Zero-noise extrapolation runs a circuit at noiseScales, and evaluates the quadratic
// through the three results at 0. richardsonWeights are the Lagrange coefficients.
var (
	noiseScales       = [3]int{1, 3, 5}
	richardsonWeights = [3]float64{15.0 / 8, -10.0 / 8, 3.0 / 8}
)

// extrapolate returns the zero-noise limit of a probability that was estimated at noiseScales.
func extrapolate(estimates [3]counts.Estimate) counts.Estimate {
	var value, variance float64
	for i, e := range estimates {
		value += richardsonWeights[i] * e.Value
		deviation := richardsonWeights[i] * (e.High - e.Low) / (2 * stats.Z95)
		variance += deviation * deviation
	}
	return newEstimate(value, variance)
}

// SimulateMitigated returns the activation that mitigation recovers from exact noisy
// simulations of compiled, which is program compiled for t. A neuron is mitigated with
// reference circuits, and any other circuit by readout correction and zero-noise extrapolation.
func (t *Target) SimulateMitigated(ctx context.Context, program Program, compiled *Compiled, options noise.Options) (float64, error) {
	if !program.isNeuron() {
		var estimates [3]counts.Estimate
		for i, scale := range noiseScales {
			folded := &Compiled{Circuit: foldGates(compiled.Circuit, scale), Device: t.Device}
			result, err := folded.Simulate(ctx, &options, sim.Options{Probabilities: true})
			if err != nil {
				return 0, err
			}
			register, readouts, err := findOutputReadouts(folded.Circuit, t.Device)
			if err == nil {
				estimates[i].Value, err = counts.CorrectActivation(result.Probabilities, register, readouts)
			}
			if err != nil {
				return 0, err
			}
		}
		return extrapolate(estimates).Value, nil
	}
	references, err := t.CompileReferences(ctx, program.Model, compiled.Circuit)
	if err != nil {
		return 0, err
	}
	observations, err := t.observeExactly(ctx, options, references[0], references[1], Reference{Circuit: compiled.Circuit})
	if err != nil {
		return 0, err
	}
	estimate, err := Mitigate(observations[2], [2]Observation(observations))
	return estimate.Value, err
}

// ExtrapolateExpectations returns the zero-noise limit of each expectation value that options
// requests, from noisy simulations of the circuit with folded gates.
func (c *Compiled) ExtrapolateExpectations(ctx context.Context, noiseOptions noise.Options, options sim.Options) (limits []float64, err error) {
	options.Shots, options.Activation, options.Probabilities = 0, false, false
	for i, scale := range noiseScales {
		folded := *c
		folded.Circuit = foldGates(c.Circuit, scale)
		result, err := folded.Simulate(ctx, &noiseOptions, options)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			limits = make([]float64, len(result.Expectations))
		}
		floats.AddScaled(limits, richardsonWeights[i], result.Expectations)
	}
	return limits, nil
}

func (t *Target) observeExactly(ctx context.Context, options noise.Options, circuits ...Reference) (observations []Observation, err error) {
	for _, r := range circuits {
		result, err := (&Compiled{Circuit: r.Circuit, Device: t.Device}).Simulate(ctx, &options, sim.Options{Activation: true})
		if err != nil {
			return nil, err
		}
		observations = append(observations, Observation{Activation: result.Activation, TwoQubitGates: r.Circuit.Count().TwoQubitGates, Ideal: r.Ideal})
	}
	return observations, nil
}

// NewMitigatedBackend is [Target.NewNoisyBackend] with each activation passed through
// [Mitigate]. The references are sampled with shotCount shots too.
func (t *Target) NewMitigatedBackend(shotCount int) perceptron.Backend {
	t = t.withCache()
	var compiledCache cache[[2]Reference]
	var observedCache cache[[]Observation]
	return perceptron.BackendFunc(func(ctx context.Context, model perceptron.Model, input perceptron.Input, seed uint64) (float64, error) {
		compiled, err := t.Compile(ctx, Program{Input: input, Model: model})
		if err != nil {
			return 0, err
		}
		p, gateCount := findPlacement(compiled.Circuit), compiled.Circuit.Count().TwoQubitGates
		key := formatReferenceKey(model, p)
		references, err := observedCache.get(fmt.Sprint(key, gateCount), func() ([]Observation, error) {
			unpadded, err := compiledCache.get(key, func() ([2]Reference, error) { return t.compileReferences(ctx, model, p) })
			if err != nil {
				return nil, err
			}
			padded := padReferences(unpadded, gateCount)
			return t.observeExactly(ctx, noise.Options{}, padded[:]...)
		})
		if err != nil {
			return 0, err
		}
		observations, err := t.observeExactly(ctx, noise.Options{}, Reference{Circuit: compiled.Circuit})
		if err != nil {
			return 0, err
		}
		observations = append(observations, references...)
		for i := 0; shotCount > 0 && i < len(observations); i++ {
			o := &observations[i]
			firedCount := stats.SampleBinomial(stats.NewRand(seed, uint64(i)), shotCount, o.Activation)
			o.Activation, o.ShotCount = float64(firedCount)/float64(shotCount), shotCount
		}
		estimate, err := Mitigate(observations[0], [2]Observation(observations[1:]))
		return estimate.Value, err
	})
}

// cache computes the value of each key once. It is safe for concurrent use.
type cache[V any] struct{ entries sync.Map }

func (c *cache[V]) get(key string, compute func() (V, error)) (V, error) {
	entry, _ := c.entries.LoadOrStore(key, sync.OnceValues(compute))
	return entry.(func() (V, error))()
}
