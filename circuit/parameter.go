package circuit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/qneuron/qneuron/internal/text"
)

// symbolTable holds the symbolic part of a circuit. It is empty for a numeric circuit.
type symbolTable struct {
	names      []string
	indices    map[string]int // into names
	ops        []symbolicOp   // ascending by index
	phaseTerms []*Expr
}

type symbolicOp struct {
	index int
	exprs []*Expr
}

// copyWithoutOps returns an independent copy of t for a circuit with no operations.
func (t *symbolTable) copyWithoutOps() symbolTable {
	return symbolTable{names: slices.Clone(t.names), indices: maps.Clone(t.indices), phaseTerms: slices.Clone(t.phaseTerms)}
}

func (t *symbolTable) findExprs(index int) []*Expr {
	if i, ok := slices.BinarySearchFunc(t.ops, index, func(op symbolicOp, index int) int { return op.index - index }); ok {
		return t.ops[i].exprs
	}
	return nil
}

// AddParameters declares parameters, which fixes their order. It ignores a name that is
// already declared. A parameter is also declared by its first use in an operation.
func (c *Circuit) AddParameters(names ...string) *Circuit {
	t := &c.symbols
	for _, name := range names {
		if _, ok := t.indices[name]; !ok {
			if t.indices == nil {
				t.indices = map[string]int{}
			}
			t.indices[name], t.names = len(t.names), append(t.names, name)
		}
	}
	return c
}

// Parameters returns the names of the unbound parameters, in order of declaration.
// The caller must not change them.
func (c *Circuit) Parameters() []string { return c.symbols.names }

// CheckBound returns an error that names the first unbound parameter, if c has any.
func (c *Circuit) CheckBound() error {
	if names := c.symbols.names; len(names) > 0 {
		return fmt.Errorf("the parameter %q has no value", names[0])
	}
	return nil
}

// ApplyExpr adds a gate with one target, on q, with symbolic parameters.
func (c *Circuit) ApplyExpr(g Gate, q Qubit, params ...*Expr) *Circuit {
	return c.Add(Op{Gate: g, Targets: []Qubit{q}, Exprs: params})
}

// AddPhaseExpr multiplies the whole circuit by e^(i·angle), for a symbolic angle.
func (c *Circuit) AddPhaseExpr(angle *Expr) error {
	if err := checkExpr(angle); err != nil {
		return fmt.Errorf("the global phase %w", err)
	}
	if x, ok := angle.Constant(); ok {
		c.AddPhase(x)
	} else {
		c.declareParametersOf(angle)
		c.symbols.phaseTerms = append(c.symbols.phaseTerms, angle)
	}
	return nil
}

// PhaseTerms returns the symbolic terms of the global phase, which add to [Circuit.Phase].
// The caller must not change them.
func (c *Circuit) PhaseTerms() []*Expr { return c.symbols.phaseTerms }

// ClearPhase sets the global phase to 0, including its symbolic terms.
func (c *Circuit) ClearPhase() *Circuit {
	c.phase, c.symbols.phaseTerms = 0, nil
	return c
}

func checkExpr(e *Expr) (err error) {
	if e.size > MaxExprSize {
		return fmt.Errorf("has an expression that exceeds the limit of %d terms", MaxExprSize)
	}
	e.visitLeaves(func(leaf *Expr) {
		if !isFinite(leaf.value) {
			err = fmt.Errorf("has an expression with the constant %v, which is not a finite number", leaf.value)
		}
	})
	return err
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (c *Circuit) declareParametersOf(e *Expr) {
	e.visitLeaves(func(leaf *Expr) {
		if leaf.operator == parameterNode {
			c.AddParameters(leaf.name)
		}
	})
}

// appendSymbolic is [Circuit.Append] for an operation with Exprs.
func (c *Circuit) appendSymbolic(op *Op) error {
	if op.Params != nil && len(op.Params) != len(op.Exprs) {
		return fmt.Errorf("the operation has %d Params but %d Exprs", len(op.Params), len(op.Exprs))
	}
	params, exprs := make([]float64, len(op.Exprs)), make([]*Expr, len(op.Exprs))
	for i, e := range op.Exprs {
		if e == nil && op.Params != nil {
			params[i] = op.Params[i]
		} else if e == nil {
			return fmt.Errorf("the operation has neither a value nor an expression for parameter %d", i)
		} else if x, ok := e.Constant(); ok {
			params[i] = x
		} else {
			exprs[i] = e
		}
	}
	if err := c.checkOperands(op.Gate, op.Controls, op.Targets, params); err != nil {
		return err
	}
	if !op.Gate.HasMatrix() {
		return fmt.Errorf("%v cannot have symbolic parameters", op.Gate)
	}
	for _, e := range exprs {
		if e != nil {
			if err := checkExpr(e); err != nil {
				return fmt.Errorf("%v %w", op.Gate, err)
			}
		}
	}
	for i, e := range exprs {
		if e != nil {
			c.declareParametersOf(e)
			params[i] = math.NaN()
		}
	}
	if slices.ContainsFunc(params, math.IsNaN) {
		c.symbols.ops = append(c.symbols.ops, symbolicOp{len(c.records), exprs})
	}
	c.appendRecord(op.Gate, op.Controls, op.Targets, params, 0)
	return nil
}

// evaluateSlots evaluates each expression of c at values, and passes it to visit.
// op is −1 for a term of the global phase.
func (c *Circuit) evaluateSlots(values []float64, visit func(v *evaluator, op, index int, e *Expr, x float64)) error {
	t := &c.symbols
	if len(values) != len(t.names) {
		return fmt.Errorf("the circuit has %s, but got %s", text.Plural(len(t.names), "parameter"), text.Plural(len(values), "value"))
	}
	for i, x := range values {
		if !isFinite(x) {
			return fmt.Errorf("the parameter %q has the value %v, which is not a finite number", t.names[i], x)
		}
	}
	v := &evaluator{indices: t.indices, values: values}
	for _, ops := range [...][]symbolicOp{{{-1, t.phaseTerms}}, t.ops} {
		for _, op := range ops {
			for i, e := range op.exprs {
				if e == nil {
					continue
				}
				x := v.evaluate(e)
				if !isFinite(x) {
					name := e.FirstParameter()
					return fmt.Errorf("the angle %.100s evaluates to %v where %s is %v", e, x, name, values[t.indices[name]])
				}
				visit(v, op.index, i, e, x)
			}
		}
	}
	return nil
}

// Bind returns c with values[i] in place of Parameters()[i]. The result has the same
// operation indices, and shares all storage with c except for the angles.
func (c *Circuit) Bind(values []float64) (*Circuit, error) {
	bound := *c
	bound.records, bound.operands, bound.payloads = slices.Clip(c.records), slices.Clip(c.operands), slices.Clip(c.payloads)
	bound.qubitRegisters, bound.clbitRegisters = slices.Clip(c.qubitRegisters), slices.Clip(c.clbitRegisters)
	bound.params, bound.openMarkers, bound.symbols = slices.Clone(c.params), slices.Clone(c.openMarkers), symbolTable{}
	err := c.evaluateSlots(values, func(_ *evaluator, op, index int, _ *Expr, x float64) {
		if op < 0 {
			bound.AddPhase(x)
		} else {
			bound.params[int(c.records[op].paramOffset)+index] = x
		}
	})
	if err != nil {
		return nil, err
	}
	return &bound, nil
}

// Derivative is the partial derivative of one angle of a circuit by one parameter.
type Derivative struct {
	Op        int // the index of the operation, or −1 for the global phase
	Index     int // into Op.Params; 0 for the global phase
	Parameter int // into [Circuit.Parameters]
	Value     float64
}

// Derivatives returns the sparse Jacobian of the angles of c at values, sorted by
// Op, Index and Parameter. It has one entry for each parameter that an angle contains.
func (c *Circuit) Derivatives(values []float64) ([]Derivative, error) {
	entries := make([]Derivative, 0, len(c.symbols.ops))
	err := c.evaluateSlots(values, func(v *evaluator, op, index int, e *Expr, _ float64) {
		if op < 0 {
			index = 0
		}
		v.backpropagate(e, 0, 1, func(parameter int, derivative float64) {
			entries = append(entries, Derivative{op, index, parameter, derivative})
		})
	})
	if err != nil {
		return nil, err
	}
	compare := func(a, b Derivative) int { return cmp.Or(a.Op-b.Op, a.Index-b.Index, a.Parameter-b.Parameter) }
	slices.SortStableFunc(entries, compare)
	merged := entries[:0]
	for _, d := range entries {
		if !isFinite(d.Value) {
			return nil, fmt.Errorf("the derivative by %q is %v at the value %v", c.symbols.names[d.Parameter], d.Value, values[d.Parameter])
		}
		if last := len(merged) - 1; last >= 0 && compare(merged[last], d) == 0 {
			merged[last].Value += d.Value
		} else {
			merged = append(merged, d)
		}
	}
	return merged, nil
}
