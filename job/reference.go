package job

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

// Reference is a neuron's circuit for an input whose activation is known.
type Reference struct {
	Circuit *circuit.Circuit
	Ideal   float64
}

// placement lists the physical qubits that a circuit uses and those that it measures.
type placement struct{ used, measured []int }

func findPlacement(c *circuit.Circuit) placement {
	p := placement{used: c.UsedQubits()}
	for _, op := range c.All() {
		if op.Gate == circuit.Measure {
			p.measured = append(p.measured, op.Targets[0].Index())
		}
	}
	slices.Sort(p.measured)
	return p
}

// formatReferenceKey identifies the circuits that can share references.
func formatReferenceKey(model perceptron.Model, p placement) string {
	return fmt.Sprintf("%T%v%v", model, model, p)
}

// CompileReferences returns two circuits of model, with a low and a high activation,
// that have about the noise of the compiled neuron like: they use its qubits, and
// are padded to its number of two-qubit gates. [Mitigate] takes their measured activations.
func (t *Target) CompileReferences(ctx context.Context, model perceptron.Model, like *circuit.Circuit) ([2]Reference, error) {
	references, err := t.compileReferences(ctx, model, findPlacement(like))
	if err != nil {
		return references, err
	}
	return padReferences(references, like.Count().TwoQubitGates), nil
}

func padReferences(references [2]Reference, twoQubitGateCount int) [2]Reference {
	template := references[0].Circuit
	for i, r := range references {
		references[i].Circuit = prependMirror(r.Circuit, template, (twoQubitGateCount-r.Circuit.Count().TwoQubitGates+1)/2)
	}
	return references
}

func (t *Target) compileReferences(ctx context.Context, model perceptron.Model, p placement) (references [2]Reference, err error) {
	inputs, err := chooseReferenceInputs(ctx, model)
	if err != nil {
		return references, err
	}
	for i, input := range inputs {
		if references[i].Ideal, err = model.Activation(input); err != nil {
			return references, err
		}
		compiled, err := t.compileNear(ctx, Program{Input: input, Model: model}, p)
		if err != nil {
			return references, fmt.Errorf("reference circuit: %w", err)
		}
		references[i].Circuit = compiled.Circuit
	}
	if references[1].Ideal-references[0].Ideal < 1e-3 {
		return references, fmt.Errorf("cannot mitigate: the neuron's activation is about %.3g for every input", references[1].Ideal)
	}
	return references, nil
}

// compileNear compiles program on the qubits of p. While it does not fit, their neighbors are added.
func (t *Target) compileNear(ctx context.Context, program Program, p placement) (*Compiled, error) {
	if !t.Calibrated() {
		return t.Compile(ctx, program)
	}
	restricted := *t
	for qubits := p.used; ; {
		restricted.Device = t.Subset(qubits, p.measured...)
		compiled, err := restricted.Compile(ctx, program)
		if err == nil || ctx.Err() != nil {
			return compiled, err
		}
		grown := slices.Clone(qubits)
		for _, q := range qubits {
			grown = append(grown, t.Neighbours(q)...)
		}
		slices.Sort(grown)
		if grown = slices.Compact(grown); len(grown) == len(qubits) {
			return t.Compile(ctx, program)
		}
		qubits = grown
	}
}

// chooseReferenceInputs returns an input with a low activation and one with a high activation.
func chooseReferenceInputs(ctx context.Context, model perceptron.Model) ([2]perceptron.Input, error) {
	const maxCandidateCount = 1024
	n, rng := model.Inputs(), stats.NewRand(0, 0)
	order := rng.Perm(n)
	balanced := hsgs.FromFunc(n, func(j int) bool { return order[j] < n/2 })
	switch m := compile.SelectForm(model).(type) {
	case perceptron.Quadratic:
		return [2]perceptron.Input{m.Weights.Product(balanced), m.Weights}, nil
	case perceptron.Phase:
		orthogonal := make(perceptron.Values, n)
		for j, weight := range m.Weights {
			orthogonal[j] = weight + 2*math.Pi*float64(order[j])/float64(n)
		}
		return [2]perceptron.Input{orthogonal, perceptron.Values(m.Weights)}, nil
	case perceptron.Amplitude:
		orthogonal := make(perceptron.Values, n)
		for j := range orthogonal {
			orthogonal[j] = rng.NormFloat64()
		}
		floats.AddScaled(orthogonal, -floats.Dot(orthogonal, m.Weights)/floats.Dot(m.Weights, m.Weights), m.Weights)
		return [2]perceptron.Input{orthogonal, perceptron.Values(m.Weights)}, nil
	case perceptron.Network: // try angles at random distances from each hidden neuron's weights
		return searchExtremes(ctx, model, maxCandidateCount, func(step int, _ perceptron.Input) perceptron.Input {
			angles, spread := slices.Clone(m.Hidden[step%len(m.Hidden)]), math.Pi*rng.Float64()
			for j := range angles {
				angles[j] += spread * rng.NormFloat64()
			}
			return perceptron.Values(angles)
		})
	}
	// Negate the whole input, which a step function needs, and then single entries.
	return searchExtremes(ctx, model, 2+min(n, maxCandidateCount), func(step int, best perceptron.Input) perceptron.Input {
		if step == 0 {
			return balanced
		}
		return best.(hsgs.Vector).Product(hsgs.FromFunc(n, func(j int) bool { return step == 1 || step-2 == order[j] }))
	})
}

// searchExtremes returns the inputs with the lowest and the highest activation that stepCount
// calls of propose find for each. propose receives the best input so far.
func searchExtremes(ctx context.Context, model perceptron.Model, stepCount int, propose func(step int, best perceptron.Input) perceptron.Input) (inputs [2]perceptron.Input, err error) {
	for i, direction := range [2]float64{-1, 1} {
		bestScore := 0.0
		for step := 0; step < stepCount && ctx.Err() == nil; step++ {
			candidate := propose(step, inputs[i])
			activation, err := model.Activation(candidate)
			if err != nil {
				return inputs, err
			}
			if step == 0 || direction*activation > bestScore {
				inputs[i], bestScore = candidate, direction*activation
			}
		}
	}
	return inputs, ctx.Err()
}
