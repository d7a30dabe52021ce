package perceptron

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/num"
)

// Classical is Rosenblatt's perceptron: it fires where w·x exceeds a threshold.
// Its methods panic if an input is not as long as Weights.
type Classical struct {
	Weights   []float64
	Threshold float64
}

// Field returns w·x minus the threshold.
func (c Classical) Field(x []float64) float64 { return floats.Dot(c.Weights, x) - c.Threshold }

// Fires reports whether the field of x is positive.
func (c Classical) Fires(x []float64) bool { return c.Field(x) > 0 }

// Margin returns the distance from the decision plane to the nearest input,
// which is negative if some input lies on the wrong side for its target.
func (c Classical) Margin(inputs [][]float64, targets []bool) float64 {
	norm := floats.Norm(c.Weights, 2)
	margin := math.Inf(1)
	for i, x := range inputs {
		margin = min(margin, num.ToBipolar(targets[i])*c.Field(x))
	}
	if margin == 0 {
		return 0 // also when the weights are all zero
	}
	return margin / norm
}

// ClassicalRule is the perceptron learning rule: each input on the wrong side
// of the plane, or too near it, is added to the weights with its target's sign.
type ClassicalRule struct {
	Margin      float64 // distance that every input must keep from the plane
	Epochs      int     // maximum number of passes through the data; 0 means 1000
	NoThreshold bool    // keep the plane through the origin
}

// Learn applies the rule until it changes nothing, which it does in a finite
// number of steps whenever a larger margin is achievable. If the epochs run out
// first, converged is false and c is the perceptron that had the fewest errors
// at the end of an epoch. That does not prove that no solution exists.
func (r ClassicalRule) Learn(ctx context.Context, inputs [][]float64, targets []bool) (c Classical, converged bool, err error) {
	if err := r.validate(inputs, targets); err != nil {
		return Classical{}, false, err
	}
	if r.Epochs == 0 {
		r.Epochs = 1000
	}
	// The threshold is the weight of a constant input. One as large as a typical
	// entry makes learning independent of the data's scale.
	var constantSquared float64
	if !r.NoThreshold {
		for _, x := range inputs {
			constantSquared += floats.Dot(x, x)
		}
		// One division leaves it exactly 1 for ±1 inputs, whose ties then stay ties.
		constantSquared = cmp.Or(constantSquared/float64(len(inputs[0])*len(inputs)), 1)
	}
	current := Classical{Weights: make([]float64, len(inputs[0]))}
	minField := 0.0 // the margin, in units of the field
	isMisclassified := func(i int) bool { return !(num.ToBipolar(targets[i])*current.Field(inputs[i]) > minField) }
	minErrorCount := len(inputs) + 1
	for epoch := 0; epoch < r.Epochs && minErrorCount > 0; epoch++ {
		if err := ctx.Err(); err != nil {
			return Classical{}, false, err
		}
		for i, x := range inputs {
			if isMisclassified(i) {
				floats.AddScaled(current.Weights, num.ToBipolar(targets[i]), x)
				current.Threshold -= num.ToBipolar(targets[i]) * constantSquared
				minField = r.Margin * math.Sqrt(floats.Dot(current.Weights, current.Weights))
			}
		}
		errorCount := 0
		for i := range inputs {
			if isMisclassified(i) {
				errorCount++
			}
		}
		if errorCount < minErrorCount {
			minErrorCount, c = errorCount, Classical{slices.Clone(current.Weights), current.Threshold}
		}
	}
	return c, minErrorCount == 0, nil
}

func (r ClassicalRule) validate(inputs [][]float64, targets []bool) error {
	switch {
	case !(r.Margin >= 0) || math.IsInf(r.Margin, 1):
		return fmt.Errorf("the margin must be finite and non-negative, not %g", r.Margin)
	case r.Epochs < 0:
		return fmt.Errorf("epochs must be non-negative, not %d", r.Epochs)
	case len(inputs) == 0 || len(inputs[0]) == 0:
		return errors.New("there are no inputs to learn from")
	case len(inputs) != len(targets):
		return fmt.Errorf("%d inputs have %d targets", len(inputs), len(targets))
	}
	for i, x := range inputs {
		if len(x) != len(inputs[0]) {
			return fmt.Errorf("input %d has %d entries, but input 1 has %d", i+1, len(x), len(inputs[0]))
		}
		if !(floats.Dot(x, x) < 1e200) {
			return fmt.Errorf("input %d has an entry that is not a number, or is too large to multiply", i+1)
		}
	}
	return nil
}

// Layered is a feed-forward network of classical perceptrons. Each unit outputs
// 1 to the next layer if it fires, and −1 if not.
type Layered [][]Classical

// Outputs returns the outputs of the last layer for the input x.
func (layers Layered) Outputs(x []float64) []float64 {
	for _, layer := range layers {
		next := make([]float64, len(layer))
		for i, unit := range layer {
			next[i] = num.ToBipolar(unit.Fires(x))
		}
		x = next
	}
	return x
}

// XORNetwork returns a network that computes the exclusive or of two inputs,
// with 1 for true and −1 for false. No single [Classical] can.
func XORNetwork() Layered {
	or := Classical{Weights: []float64{1, 1}, Threshold: -1}
	and := Classical{Weights: []float64{1, 1}, Threshold: 1}
	orButNotAnd := Classical{Weights: []float64{1, -1}, Threshold: 1}
	return Layered{{or, and}, {orButNotAnd}}
}

// ClassicalQuadratic is the classical counterpart of the quantum neuron: it
// fires where (w·x − Threshold)² exceeds Kappa, that is, outside a slab.
type ClassicalQuadratic struct {
	Weights   []float64
	Threshold float64
	Kappa     float64
}

// Fires reports whether the squared field of x exceeds Kappa.
func (q ClassicalQuadratic) Fires(x []float64) bool {
	field := Classical{q.Weights, q.Threshold}.Field(x)
	return field*field > q.Kappa
}

// QuadraticXOR returns one unit that computes the exclusive or of two inputs,
// with 1 for true and −1 for false. Any Kappa between 0 and 4 works.
func QuadraticXOR() ClassicalQuadratic {
	return ClassicalQuadratic{Weights: []float64{1, -1}, Kappa: 2}
}

// QuadraticNAND is like [QuadraticXOR] for NAND. Any Kappa between 0 and 4 works.
func QuadraticNAND() ClassicalQuadratic {
	return ClassicalQuadratic{Weights: []float64{1, 1}, Threshold: 2, Kappa: 2}
}

// QuadraticAND is like [QuadraticXOR] for AND. Any Kappa between 4 and 16 works.
func QuadraticAND() ClassicalQuadratic {
	return ClassicalQuadratic{Weights: []float64{1, 1}, Threshold: -2, Kappa: 10}
}
