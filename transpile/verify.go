package transpile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/recognize"
	"github.com/qneuron/qneuron/sim"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// MaxDistance is the largest distance that [Verify] attributes to rounding and to the small
// rotations that compilation removes.
const MaxDistance = 1e-6

// ErrDiffers is wrapped by the error of [Verify] when the circuits disagree.
var ErrDiffers = errors.New("the compiled circuit differs from its source")

// Verify simulates source and result, and returns the total variation distance of their outcomes or,
// if source is unitary, the larger of the trace distance of their final states and the error in the
// global phase. A complete program starts in |0…0⟩, and a subroutine in a generic product state.
func Verify(ctx context.Context, source *circuit.Circuit, result *Result) (distance float64, err error) {
	if source, result, err = bindGenericValues(source, result); err != nil {
		return 0, err
	}
	if result.anyInput {
		distance, err = computeSubroutineDistance(ctx, source, result)
	} else {
		distance, err = computeOutcomeDistance(ctx, source, result.Circuit)
	}
	if err == nil && !(distance <= MaxDistance) {
		err = fmt.Errorf("%w, by a distance of %.3g", ErrDiffers, distance)
	}
	return distance, err
}

// bindGenericValues binds the parameters of both circuits to the same pseudorandom values
// between 0 and 1, where every function of an expression is defined.
func bindGenericValues(source *circuit.Circuit, result *Result) (*circuit.Circuit, *Result, error) {
	values, bound := make([]float64, len(source.Parameters())), *result
	for i := range values {
		_, phi := recognize.GenericAngles(i)
		values[i] = phi / (2 * math.Pi)
	}
	source, err := source.Bind(values)
	if err == nil {
		bound.Circuit, err = result.Circuit.Bind(values)
	}
	return source, &bound, err
}

// computeSubroutineDistance prepends a generic product state to both circuits. If they are not
// invertible, it measures the unmeasured qubits in a generic basis.
func computeSubroutineDistance(ctx context.Context, c *circuit.Circuit, result *Result) (float64, error) {
	last := make(map[int]circuit.Gate) // idle qubits stay |0⟩, which is free to simulate
	for _, op := range c.All() {
		for q := range op.Qubits() {
			if op.Gate != circuit.Barrier {
				last[q] = op.Gate
			}
		}
	}
	used := slices.Sorted(maps.Keys(last))
	unmeasured := slices.DeleteFunc(slices.Clone(used), func(q int) bool { return last[q] == circuit.Measure })
	own := toInts(newIdentityMap(c.Qubits()))
	source, compiled := c.CopyEmpty().ClearPhase(), result.Circuit.CopyEmpty().ClearPhase()
	addGenericGates(source, own, used)
	addGenericGates(compiled, result.InitialLayout, used)
	if err := errors.Join(source.Compose(c), compiled.Compose(result.Circuit)); err != nil {
		return 0, err
	}
	if inverse, irreversible := source.Inverse(); irreversible == nil && len(used) > 0 {
		return computeStateDistance(ctx, compiled, inverse, applyLayout(result.FinalLayout, own))
	}
	if len(unmeasured) > 0 {
		const register = "final state" // not a valid identifier, so it cannot collide
		addGenericGates(source, own, unmeasured).MeasureInto(register, applyLayout(own, unmeasured)...)
		addGenericGates(compiled, result.FinalLayout, unmeasured).MeasureInto(register, applyLayout(result.FinalLayout, unmeasured)...)
	}
	return computeOutcomeDistance(ctx, source, compiled)
}

// applyLayout returns the physical qubits that layout assigns to qubits.
func applyLayout(layout, qubits []int) (physical []circuit.Qubit) {
	for _, q := range qubits {
		physical = append(physical, circuit.Qubit(layout[q]))
	}
	return physical
}

// addGenericGates adds the generic gate of each of qubits, at its position in layout.
func addGenericGates(c *circuit.Circuit, layout, qubits []int) *circuit.Circuit {
	for _, q := range qubits {
		theta, phi := recognize.GenericAngles(q)
		c.U(theta, phi, phi, circuit.Qubit(layout[q]))
	}
	return c
}

func computeOutcomeDistance(ctx context.Context, source, compiled *circuit.Circuit) (float64, error) {
	if !hasMeasurement(source) {
		return 0, nil
	}
	expected, err := sim.Run(ctx, source, sim.Options{Probabilities: true})
	if err != nil {
		return 0, err
	}
	got, err := sim.Run(ctx, compiled, sim.Options{Probabilities: true})
	if err != nil {
		return 0, err
	}
	shortfall := 0.0 // equals the excess on the other outcomes, because both sum to 1
	for key, p := range expected.Probabilities.All() {
		shortfall += max(p-got.Probabilities.Get(key), 0)
	}
	return shortfall, nil
}

// computeStateDistance applies the inverse of the source after compiled, which must restore |0…0⟩.
func computeStateDistance(ctx context.Context, compiled, inverse *circuit.Circuit, final []circuit.Qubit) (float64, error) {
	if err := compiled.Compose(inverse, final...); err != nil {
		return 0, err
	}
	run, err := sim.Run(ctx, compiled, sim.Options{Amplitudes: []string{strings.Repeat("0", compiled.Qubits())}})
	if err != nil {
		return 0, err
	}
	const roundoffPerGate = 1e-15 // subtracted, because the square root would amplify it
	traceDistance := math.Sqrt(max(1-kak.Norm2(run.Amplitudes[0])-roundoffPerGate*float64(compiled.Len()), 0))
	return max(traceDistance, cmplx.Abs(run.Amplitudes[0]-complex(cmplx.Abs(run.Amplitudes[0]), 0))/2), nil
}
