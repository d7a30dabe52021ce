package circuit

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// checkOperands returns an error if controls, targets or params are invalid for g in c.
func (c *Circuit) checkOperands(g Gate, controls, targets []Qubit, params []float64) error {
	if g >= GateCount {
		return fmt.Errorf("unknown gate %d", uint8(g))
	}
	info := &gateTable[g]
	switch {
	case info.targetCount == Variadic && len(targets) == 0:
		return fmt.Errorf("%v needs at least one qubit", g)
	case info.targetCount != Variadic && len(targets) != info.targetCount:
		return fmt.Errorf("%v takes %d target qubits, not %d", g, info.targetCount, len(targets))
	case len(params) != info.paramCount:
		return fmt.Errorf("%v takes %d parameters, not %d", g, info.paramCount, len(params))
	case len(controls) > 0 && !g.HasMatrix():
		return fmt.Errorf("%v cannot be controlled", g)
	case len(controls) > MaxControls:
		return fmt.Errorf("%v has %d controls, over the limit of %d", g, len(controls), MaxControls)
	case max(len(c.operands)+len(controls)+len(targets), len(c.params)+len(params)) > math.MaxInt32:
		return errors.New("the circuit exceeds the limit of 2^31 operands")
	}
	for _, p := range params {
		if !isFinite(p) {
			return fmt.Errorf("%v has the parameter %v, which is not a finite number", g, p)
		}
	}
	// Fast path: qubits that are in range and distinct modulo 64 are valid.
	var seen uint64
	var highest Qubit
	for _, q := range controls {
		seen, highest = seen|1<<(q%64), max(highest, q&^negatedBit)
	}
	for _, q := range targets {
		seen, highest = seen|1<<(q%64), max(highest, q)
	}
	if seen == 0 || int(highest) < c.qubitCount && bits.OnesCount64(seen) == len(controls)+len(targets) {
		return nil
	}
	return c.checkQubits(g, controls, targets)
}

func (c *Circuit) checkQubits(g Gate, controls, targets []Qubit) error {
	if i := slices.IndexFunc(targets, Qubit.Negated); i >= 0 {
		return fmt.Errorf("%v has Not(%d) as a target: only a control can be negated", g, targets[i].Index())
	}
	qubits := append(make([]Qubit, 0, 16), targets...)
	for _, q := range controls {
		qubits = append(qubits, q&^negatedBit)
	}
	slices.Sort(qubits)
	for i, q := range qubits {
		if int(q) >= c.qubitCount {
			return fmt.Errorf("%v acts on qubit %d, but the circuit has %d", g, q, c.qubitCount)
		}
		if i > 0 && q == qubits[i-1] {
			return fmt.Errorf("%v uses qubit %d twice", g, q)
		}
	}
	return nil
}

// checkDetails validates the fields and parameter ranges of an operation without a matrix.
func (c *Circuit) checkDetails(op *Op) error {
	if op.Duration != nil {
		if err := checkDuration(op); err != nil {
			return err
		}
	}
	p, a := op.Params, op.Assignment
	switch g := op.Gate; {
	case g == Hypergraph && (op.Graph == nil || op.Graph.Qubits() != len(op.Targets)):
		return fmt.Errorf("hypergraph on %d qubits needs a graph with as many vertices", len(op.Targets))
	case g.hasFlag(flagClbit) && (op.Clbit < 0 || op.Clbit >= c.clbitCount):
		return fmt.Errorf("%v writes classical bit %d, but the circuit has %d", g, op.Clbit, c.clbitCount)
	case g == Delay && p[0] < 0:
		return fmt.Errorf("delay has the negative duration %v", p[0])
	case g == Depolarize && (p[0] < 0 || p[0]*(1-math.Pow(4, -float64(len(op.Targets)))) > 1+1e-12),
		(g == ThermalRelaxation || g == ReadoutError) && (min(p[0], p[1]) < 0 || max(p[0], p[1]) > 1),
		g == ThermalRelaxation && p[1]*p[1] > p[0]*(1+1e-12):
		return fmt.Errorf("%v with parameters %v is not a physical channel", g, slices.Clone(p))
	case (g == If || g == While) && !c.isValidCondition(op.Cond):
		return fmt.Errorf("%v needs a condition whose First and Width lie within the classical bits, and whose Value is non-negative", g)
	case g == Store && (a == nil || a.Value == nil || !c.hasClbits(a.First, a.Width) || a.Width > MaxOperandBits):
		return fmt.Errorf("store needs an assignment of a Value to between 1 and %d of the classical bits", MaxOperandBits)
	case g == Store:
		return c.checkClassicalExpr(a.Value)
	case (g == Begin || g == If || g == While) && len(c.openMarkers) >= MaxNesting:
		return fmt.Errorf("%v is nested beyond the limit of %d levels", g, MaxNesting)
	case g == Else && (len(c.openMarkers) == 0 || c.openMarkers[len(c.openMarkers)-1] != If):
		return errors.New("else has no matching if")
	case g == End && len(c.openMarkers) == 0:
		return errors.New("end has no block or if to close")
	case g == If || g == While:
		return c.checkClassicalExpr(op.Cond.Expr)
	}
	return nil
}

func (c *Circuit) isValidCondition(cond *Condition) bool {
	return cond != nil && c.hasClbits(cond.First, cond.Width) &&
		(cond.Expr != nil || int(cond.Relation) < len(relationOperators) && cond.Value != nil && cond.Value.Sign() >= 0)
}
