package qasm

import (
	"cmp"
	"math"

	"github.com/qneuron/qneuron/circuit"
)

// An input of type float or angle that is given no value stays symbolic, and
// becomes a parameter of the circuit.

func newFloat(x float64) value { return value{x: x, kind: floatType} }

func newSymbolic(e *circuit.Expr) value {
	if x, ok := e.Constant(); ok {
		return newFloat(x)
	}
	return value{x: math.NaN(), kind: floatType, symbolic: e}
}

func (v value) toExpr() *circuit.Expr {
	if v.symbolic != nil {
		return v.symbolic
	}
	return circuit.Const(v.x)
}

// rejectSymbolic fails if v depends on an input that has no value.
func (v value) rejectSymbolic(at lexeme) {
	if v.symbolic != nil {
		at.failf("%v needs a number, but the input %q has no value", at, v.symbolic.FirstParameter())
	}
}

// addScaled returns v + factor·term. If term is a runtime value, v must be 0.
func (v value) addScaled(factor float64, term value) value {
	switch {
	case factor == 0:
		return v
	case term.runtime != nil:
		term.x *= factor
		return term
	case v.symbolic == nil && term.symbolic == nil:
		return newFloat(v.x + factor*term.x)
	}
	return newSymbolic(v.toExpr().Add(term.toExpr().Scale(factor)))
}

// functionAliases maps the other names of functions to those of [circuit.Expr.Apply].
var functionAliases = map[string]string{"asin": "arcsin", "acos": "arccos", "atan": "arctan", "ln": "log"}

func applySymbolicUnary(op string, at lexeme, v value) (result value) {
	switch {
	case op == "+":
		return v
	case op == "-":
		result = newSymbolic(v.symbolic.Scale(-1))
	case functions[op] != nil:
		result = newSymbolic(v.symbolic.Apply(cmp.Or(functionAliases[op], op)))
	default:
		v.rejectSymbolic(at)
	}
	result.truncated = v.truncated
	return result
}

var symbolicOperators = map[string]func(x, y *circuit.Expr) *circuit.Expr{
	"+": (*circuit.Expr).Add, "-": (*circuit.Expr).Sub, "*": (*circuit.Expr).Mul, "/": (*circuit.Expr).Div, "**": (*circuit.Expr).Pow,
}

func applySymbolicBinary(op string, at lexeme, a, b value) value {
	apply := symbolicOperators[op]
	if apply == nil || a.isDuration() || b.isDuration() || a.runtime != nil || b.runtime != nil {
		a.rejectSymbolic(at)
		b.rejectSymbolic(at)
	}
	result := newSymbolic(apply(a.toExpr(), b.toExpr()))
	result.truncated = a.truncated || b.truncated
	return result
}

// castSymbolic is castValue for a symbolic value. A float keeps double precision at any width.
func castSymbolic(typ lexeme, width int, v value) value {
	if typ.text != "float" && typ.text != "angle" {
		v.rejectSymbolic(typ)
	}
	if typ.text == "angle" {
		if width > 0 && width < 53 {
			step := math.Ldexp(2*math.Pi, -width)
			v.symbolic = v.symbolic.Div(circuit.Const(step)).Add(circuit.Const(0.5)).Apply("floor").Scale(step)
		}
		v.symbolic = v.symbolic.Sub(v.symbolic.Div(circuit.Const(2 * math.Pi)).Apply("floor").Scale(2 * math.Pi))
	}
	return v
}

// argumentMap maps the arguments of a call to the parameters of a native gate and a phase.
type argumentMap struct {
	constants    []float64 // the first parameters; the first arguments are the rest
	phaseFactors []float64 // the phase is the sum of each factor times its argument
}

// appendParams appends the parameters of g for a call with args, and returns the phase.
func (m *argumentMap) appendParams(params []value, g circuit.Gate, args []value) (_ []value, phase value) {
	for _, x := range m.constants {
		params = append(params, newFloat(x))
	}
	for i, factor := range m.phaseFactors {
		phase = phase.addScaled(factor, args[i])
	}
	return append(params, args[:g.Params()-len(m.constants)]...), phase
}
