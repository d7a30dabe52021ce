// Package timing replaces each [circuit.Duration] of a circuit by delays in seconds.
//
// The gate durations are known only after compilation, which reorders operations and drops blocks.
// [NewPlan] therefore replaces each delay with a Duration, and each boundary of a box, by a placeholder: a
// delay, which no pass moves a gate across. [Plan.Resolve] schedules the compiled circuit, and replaces the
// placeholders.
package timing

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/qneuron/qneuron/circuit"
)

// Plan maps the Duration of each placeholder to the construct that it stands for. It is empty for a
// circuit without Durations.
type Plan map[*circuit.Duration]*construct

// construct is a delay or a box. The operands of its placeholders are its own qubits, and then the other
// qubits that its duration refers to, so that the compiler reports the physical qubit of each.
type construct struct {
	duration   *circuit.Duration // the Qubits of its terms are indices of operands
	qubitCount int               // of its own
	isBox      bool
}

// Describe names the construct op, which has a Duration, for an error message.
func Describe(op circuit.Op) string {
	return (&construct{duration: op.Duration, isBox: op.Gate == circuit.Begin}).String()
}

func (c *construct) String() string {
	if c.isBox && c.duration.IsImplicit() {
		return "a box"
	}
	keyword := "delay"
	if c.isBox {
		keyword = "box"
	}
	return fmt.Sprintf("%s[%.80s]", keyword, c.duration.Format(circuit.DurationTerm.String, formatNumber, formatSeconds))
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }

func formatSeconds(seconds float64) string {
	return strconv.FormatFloat(math.Round(seconds*1e12)/1e3+0, 'f', -1, 64) + "ns"
}

// NewPlan returns c with placeholders, or c itself if it has no Duration.
func NewPlan(c *circuit.Circuit) (Plan, *circuit.Circuit, error) {
	if !c.HasDurations() {
		return nil, c, nil
	}
	plan, marked, scopeQubits := Plan{}, c.CopyEmpty(), findScopeQubits(c)
	var open []circuit.Op // the unclosed markers, with a box as its placeholder
	closeScope := func() {
		last := open[len(open)-1]
		if open = open[:len(open)-1]; last.Duration == nil {
			marked.End()
		} else if len(last.Targets) > 0 {
			marked.Add(last)
		}
	}
	for i, op := range c.All() {
		isBox := op.Duration != nil && op.Gate == circuit.Begin
		if op.Gate == circuit.Delay && op.Duration == nil && len(op.Targets) > 1 {
			// The compiler would add a barrier for it, at which a stretch would end.
			op.Duration = &circuit.Duration{Seconds: op.Params[0]}
		}
		if op.Duration != nil {
			hasStretch := slices.ContainsFunc(op.Duration.Terms, func(t circuit.DurationTerm) bool { return t.Stretch != nil })
			if (isBox || hasStretch) && slices.ContainsFunc(open, func(marker circuit.Op) bool { return marker.Cond != nil }) {
				return nil, nil, fmt.Errorf("%s is inside a condition on measured bits, where only a delay without a stretch can be scheduled", Describe(op))
			}
			if isBox {
				op.Targets = scopeQubits[i]
			}
			op = plan.addPlaceholder(op)
		}
		switch {
		case op.Gate == circuit.End:
			closeScope()
			continue
		case isBox, op.Gate == circuit.Begin, op.Cond != nil:
			open = append(open, op)
		}
		if isBox && len(op.Targets) == 0 {
			continue
		}
		if err := marked.Append(op); err != nil {
			return nil, nil, err
		}
	}
	for len(open) > 0 {
		closeScope()
	}
	return plan, marked, nil
}

// addPlaceholder returns the placeholder for a delay, or for both boundaries of a box on op.Targets.
func (p Plan) addPlaceholder(op circuit.Op) circuit.Op {
	placeholder := circuit.Op{Gate: circuit.Delay, Params: []float64{0}, Targets: slices.Clone(op.Targets), Duration: new(circuit.Duration)}
	if len(op.Targets) == 0 {
		return placeholder
	}
	operandIndices := map[int]int{}
	relative := op.Remap(func(q int) int {
		if _, ok := operandIndices[q]; !ok {
			if operandIndices[q] = len(operandIndices); len(operandIndices) > len(op.Targets) {
				placeholder.Targets = append(placeholder.Targets, circuit.Qubit(q))
			}
		}
		return operandIndices[q]
	}, new([]circuit.Qubit))
	p[placeholder.Duration] = &construct{relative.Duration, len(op.Targets), op.Gate == circuit.Begin}
	return placeholder
}

// findScopeQubits returns, by the index of each box, condition and loop, the qubits of its operations.
func findScopeQubits(c *circuit.Circuit) map[int][]circuit.Qubit {
	type scope struct {
		index  int
		qubits map[circuit.Qubit]bool // a plain block shares that of the enclosing scope
	}
	result, open := map[int][]circuit.Qubit{}, []scope{{-1, nil}}
	for i := 0; i < c.Len() || len(open) > 1; i++ {
		op, current := circuit.Op{Gate: circuit.End}, open[len(open)-1]
		if i < c.Len() {
			op = c.At(i)
		}
		switch {
		case op.Gate == circuit.Begin && op.Duration == nil:
			open = append(open, scope{-1, current.qubits})
		case op.Gate == circuit.Begin, op.Cond != nil:
			open = append(open, scope{i, map[circuit.Qubit]bool{}})
		case op.Gate == circuit.End:
			if open = open[:len(open)-1]; current.index >= 0 {
				result[current.index] = slices.Sorted(maps.Keys(current.qubits))
				if outer := open[len(open)-1].qubits; outer != nil {
					maps.Copy(outer, current.qubits)
				}
			}
		case current.qubits != nil:
			for q := range op.Qubits() {
				current.qubits[circuit.Qubit(q)] = true
			}
		}
	}
	return result
}
