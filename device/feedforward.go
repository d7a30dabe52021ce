package device

import (
	"math"
	"math/big"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// IBM's service loads only tests of one bit or one register value, and no nested "if".
// This file builds any Boolean formula from those. An involution under a parity is applied
// once for each term. A rotation under a conjunction uses the commutator of Barrington's
// theorem: R(θ/2)^a · X^b · R(−θ/2)^a · X^b is R(θ) if a and b hold, and otherwise the identity.

const (
	// maxTruthTableBits bounds the bits of an expression that is converted by its truth table.
	maxTruthTableBits = 12
	// maxFormulaOps bounds the operations that one branch is lowered to.
	maxFormulaOps = 1 << 16
)

// formula is a loadable test, or the conjunction or the parity of its terms.
type formula struct {
	test      *circuit.Condition
	terms     []formula
	isAnd     bool
	isNegated bool
}

func (f formula) negate() formula {
	f.isNegated = !f.isNegated
	return f
}

// joinFormulas returns the conjunction or the parity of terms, flattened.
func joinFormulas(isAnd bool, terms ...formula) formula {
	joined := formula{isAnd: isAnd}
	for _, term := range terms {
		if !isAnd && term.isNegated {
			joined, term = joined.negate(), term.negate()
		}
		if term.test == nil && term.isAnd == isAnd && !term.isNegated {
			joined.terms = append(joined.terms, term.terms...)
		} else {
			joined.terms = append(joined.terms, term)
		}
	}
	if len(joined.terms) == 1 {
		only := joined.terms[0]
		only.isNegated = only.isNegated != joined.isNegated
		return only
	}
	return joined
}

func newBitTest(clbit int) formula {
	return formula{test: circuit.NewCondition(circuit.ReadBits(clbit, 1))}
}

// newMaskTest returns the formula that the bits from first that mask selects equal those of value.
func newMaskTest(first, width int, mask, value int64) formula {
	if mask &= 1<<width - 1; value&^mask != 0 {
		return formula{}
	}
	var terms []formula
	for i := range width {
		if mask>>i&1 == 1 {
			terms = append(terms, formula{test: newBitTest(first + i).test, isNegated: value>>i&1 == 0})
		}
	}
	return joinFormulas(true, terms...)
}

// toFormula converts the condition that e is not 0, and reports whether it could.
func toFormula(c *circuit.Circuit, e *circuit.ClassicalExpr) (f formula, ok bool) {
	if cond := circuit.NewCondition(e); cond.Expr == nil {
		equality := &circuit.Condition{First: cond.First, Width: cond.Width, Value: cond.Value}
		switch isEquality := cond.Relation == circuit.Equal || cond.Relation == circuit.NotEqual; {
		case isEquality && isLoadable(c, equality):
			return formula{test: equality, isNegated: cond.Relation == circuit.NotEqual}, true
		case isEquality && cond.Value.IsInt64() && cond.Width <= circuit.MaxOperandBits:
			f = newMaskTest(cond.First, cond.Width, -1, cond.Value.Int64())
			f.isNegated = f.isNegated != (cond.Relation == circuit.NotEqual)
			return f, true
		}
		return convertTruthTable(e)
	}
	isEquality := e.Operator == "==" || e.Operator == "!="
	switch x := e.X; {
	case e.Operator == circuit.NotOp:
		f, ok = toFormula(c, x)
		return f.negate(), ok
	case e.Operator == "&" && x.Operator == circuit.BitsOp && e.Y.Operator == circuit.LiteralOp:
		return newMaskTest(x.First, x.Width, e.Y.Value, 0).negate(), true
	case isEquality && x.Operator == "&" && x.X.Operator == circuit.BitsOp && x.Y.Operator == circuit.LiteralOp && e.Y.Operator == circuit.LiteralOp:
		f = newMaskTest(x.X.First, x.X.Width, x.Y.Value, e.Y.Value)
		f.isNegated = f.isNegated != (e.Operator == "!=")
		return f, true
	case e.Y != nil && x.IsBoolean() && e.Y.IsBoolean():
		left, isLeftOK := toFormula(c, x)
		right, isRightOK := toFormula(c, e.Y)
		switch ok = isLeftOK && isRightOK; e.Operator {
		case "&&", "&":
			return joinFormulas(true, left, right), ok
		case "||", "|":
			return joinFormulas(true, left.negate(), right.negate()).negate(), ok
		case "^", "!=":
			return joinFormulas(false, left, right), ok
		case "==":
			return joinFormulas(false, left, right).negate(), ok
		}
	}
	return convertTruthTable(e)
}

// convertTruthTable returns the algebraic normal form of the condition that e is not 0.
func convertTruthTable(e *circuit.ClassicalExpr) (f formula, ok bool) {
	var support []int
	e.VisitBits(func(first, width int) {
		for clbit := first; clbit < first+width && len(support) <= maxTruthTableBits; clbit++ {
			if !slices.Contains(support, clbit) {
				support = append(support, clbit)
			}
		}
	})
	if len(support) > maxTruthTableBits {
		return f, false
	}
	table := make([]bool, 1<<len(support))
	clbits := make([]uint64, slices.Max(append(support, 0))/64+1)
	for row := range table {
		for i, clbit := range support {
			clbits[clbit/64] = clbits[clbit/64]&^(1<<(clbit%64)) | uint64(row>>i&1)<<(clbit%64)
		}
		table[row] = e.Evaluate(clbits) != 0
	}
	for i := range support {
		for row := range table {
			table[row] = table[row] != (row>>i&1 == 1 && table[row^1<<i])
		}
	}
	var monomials []formula
	for row := range table {
		var factors []formula
		for i, clbit := range support {
			if row>>i&1 == 1 {
				factors = append(factors, newBitTest(clbit))
			}
		}
		if table[row] {
			monomials = append(monomials, joinFormulas(true, factors...))
		}
	}
	return joinFormulas(false, monomials...), true
}

// feedForward collects the operations that apply gates under formulas.
type feedForward struct {
	ops    []circuit.Op
	failed bool
}

func (w *feedForward) add(ops ...circuit.Op) {
	if w.failed = w.failed || len(w.ops) > maxFormulaOps; !w.failed {
		w.ops = append(w.ops, ops...)
	}
}

func (w *feedForward) addIf(f formula, ops ...circuit.Op) {
	w.add(circuit.Op{Gate: circuit.If, Cond: f.test})
	if f.isNegated {
		w.add(circuit.Op{Gate: circuit.Else})
	}
	w.add(ops...)
	w.add(circuit.Op{Gate: circuit.End})
}

func isPauli(op circuit.Op) bool {
	return len(op.Controls) == 0 && (op.Gate == circuit.X || op.Gate == circuit.Y || op.Gate == circuit.Z)
}

// addBranch applies ops where f holds.
func (w *feedForward) addBranch(f formula, ops []circuit.Op) {
	switch {
	case f.test != nil:
		w.addIf(f, ops...)
	case len(f.terms) == 0:
		if f.isAnd != f.isNegated {
			w.add(ops...)
		}
	case !slices.ContainsFunc(ops, func(op circuit.Op) bool { return !isPauli(op) }):
		w.addInvolution(f, ops...)
	default:
		for _, op := range ops {
			switch {
			case op.Gate == circuit.Barrier:
				w.add(op)
			case op.Gate.Unitary() && len(op.Params) == 0 && op.Inverse().Gate == op.Gate:
				w.addInvolution(f, op)
			default:
				w.addGate(f, op)
			}
		}
	}
}

// addInvolution applies ops, whose product is its own inverse up to a phase, where f holds.
func (w *feedForward) addInvolution(f formula, ops ...circuit.Op) {
	switch {
	case w.failed:
	case f.test != nil:
		w.addIf(f, ops...)
	case f.isNegated:
		w.add(ops...)
		w.addInvolution(f.negate(), ops...)
	case !f.isAnd:
		for _, term := range f.terms {
			w.addInvolution(term, ops...)
		}
	case len(f.terms) == 0:
		w.add(ops...)
	default:
		for _, op := range ops {
			w.addGate(f, op)
		}
	}
}

// addGate applies op where f holds, as rotations.
func (w *feedForward) addGate(f formula, op circuit.Op) {
	rotate := func(g circuit.Gate, angle *circuit.Expr) {
		w.addRotation(f, circuit.Op{Gate: g, Controls: op.Controls, Targets: op.Targets}, angle)
	}
	// A phase of the target's gate is a phase gate on the controls.
	addPhase := func(angle *circuit.Expr) {
		last := len(op.Controls) - 1
		if x, isConstant := angle.Constant(); last < 0 || isConstant && x == 0 {
			return
		}
		target := []circuit.Qubit{circuit.Qubit(op.Controls[last].Index())}
		var flip []circuit.Op
		if op.Controls[last].Negated() {
			flip = []circuit.Op{{Gate: circuit.X, Targets: target}}
		}
		w.add(flip...)
		w.addGate(f, circuit.Op{Gate: circuit.P, Controls: op.Controls[:last], Targets: target, Exprs: []*circuit.Expr{angle}})
		w.add(flip...)
	}
	switch g := op.Gate; {
	case w.failed || g == circuit.I:
	case g == circuit.P:
		rotate(circuit.RZ, op.ParamExpr(0))
		addPhase(op.ParamExpr(0).Scale(0.5))
	case g.IsRotation():
		rotate(g, op.ParamExpr(0))
	case g == circuit.X || g == circuit.Y || g == circuit.Z:
		rotate(map[circuit.Gate]circuit.Gate{circuit.X: circuit.RX, circuit.Y: circuit.RY, circuit.Z: circuit.RZ}[g], circuit.Const(math.Pi))
		addPhase(circuit.Const(math.Pi / 2))
	case g == circuit.U:
		rotate(circuit.RZ, op.ParamExpr(2))
		rotate(circuit.RY, op.ParamExpr(0))
		rotate(circuit.RZ, op.ParamExpr(1))
		addPhase(op.ParamExpr(1).Add(op.ParamExpr(2)).Scale(0.5))
	case g.HasMatrix() && len(op.Targets) == 1:
		theta, phi, lambda, phase := g.Matrix2().Angles()
		w.addGate(f, circuit.Op{Gate: circuit.U, Controls: op.Controls, Targets: op.Targets, Params: []float64{theta, phi, lambda}})
		addPhase(circuit.Const(phase))
	case g == circuit.Swap:
		outer := circuit.Op{Gate: circuit.X, Controls: op.Targets[1:], Targets: op.Targets[:1]}
		w.add(outer)
		w.addGate(f, circuit.Op{Gate: circuit.X, Controls: slices.Concat(op.Controls, op.Targets[:1]), Targets: op.Targets[1:]})
		w.add(outer)
	default:
		w.failed = true
	}
}

// addRotation applies the rotation op by angle, where f holds.
func (w *feedForward) addRotation(f formula, op circuit.Op, angle *circuit.Expr) {
	op.Exprs = []*circuit.Expr{angle}
	always := formula{isAnd: true}
	switch x, isConstant := angle.Constant(); {
	case w.failed || isConstant && x == 0:
	case f.test != nil:
		w.addIf(f, op)
	case f.isNegated:
		w.add(op)
		w.addRotation(f.negate(), op, angle.Scale(-1))
	case f.isAnd && len(f.terms) == 0:
		w.add(op)
	default:
		first, second := always, f
		if half := len(f.terms) / 2; f.isAnd {
			first, second = joinFormulas(true, f.terms[:half]...), joinFormulas(true, f.terms[half:]...)
		}
		anticommuting := circuit.Op{Gate: circuit.X, Targets: op.Targets[:1]}
		if op.Gate == circuit.RX || op.Gate == circuit.RXX {
			anticommuting.Gate = circuit.Z
		}
		for _, factor := range [...]float64{0.5, -0.5} {
			w.addRotation(first, op, angle.Scale(factor))
			w.addInvolution(second, anticommuting)
		}
	}
}

// enumerateBranch returns one copy of ops for each value of a small register that makes e
// nonzero. It returns nil unless e reads only that register, and the copies are few enough.
func enumerateBranch(c *circuit.Circuit, e *circuit.ClassicalExpr, ops []circuit.Op) *feedForward {
	cond := circuit.NewCondition(e)
	register := circuit.RegisterOf(c.ClbitRegisters(), cond.First)
	if register.Size > maxTruthTableBits || cond.First+cond.Width > register.First+register.Size {
		return nil
	}
	var w feedForward
	for value := range int64(1) << register.Size {
		if cond.Accepts(big.NewInt(value >> (cond.First - register.First) & (1<<cond.Width - 1))) {
			w.addIf(formula{test: &circuit.Condition{First: register.First, Width: register.Size, Value: big.NewInt(value)}}, ops...)
		}
	}
	return &w
}

// countConditions returns the number of "if" statements in w, or the largest int if it is unusable.
func (w *feedForward) countConditions() (count int) {
	if w == nil || w.failed {
		return math.MaxInt
	}
	for _, op := range w.ops {
		if op.Gate == circuit.If {
			count++
		}
	}
	return count
}

// lowerBranch returns operations with only loadable conditions that apply ops where e is
// not 0, with as few conditions as it can. It returns nil if it finds none.
func lowerBranch(c *circuit.Circuit, e *circuit.ClassicalExpr, ops []circuit.Op) *feedForward {
	best := enumerateBranch(c, e, ops)
	if f, ok := toFormula(c, e); ok {
		w := new(feedForward)
		if w.addBranch(f, ops); w.countConditions() < best.countConditions() {
			best = w
		}
	}
	if best.countConditions() > maxBranchCopies {
		return nil
	}
	return best
}
