package circuit

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// MaxExprSize is the maximum number of nodes in an expression of a circuit.
const MaxExprSize = 1 << 16

// Expr is an immutable real-valued expression of named parameters.
type Expr struct {
	operator byte // one of "+-*/^", or one of the constants below
	x, y     *Expr
	value    float64   // of a constant
	name     string    // of a parameter or a function
	function *function // of a function call
	size     int       // the number of nodes in the tree, up to MaxExprSize+1
}

const (
	constantNode  = 'c'
	parameterNode = 'p'
	functionNode  = 'f'
)

type function struct{ evaluate, derivative func(float64) float64 }

// functions is keyed by the names of OpenQASM 3.
var functions = map[string]*function{
	"sin":     {math.Sin, math.Cos},
	"cos":     {math.Cos, func(x float64) float64 { return -math.Sin(x) }},
	"tan":     {math.Tan, func(x float64) float64 { return 1 / (math.Cos(x) * math.Cos(x)) }},
	"arcsin":  {math.Asin, func(x float64) float64 { return 1 / math.Sqrt(1-x*x) }},
	"arccos":  {math.Acos, func(x float64) float64 { return -1 / math.Sqrt(1-x*x) }},
	"arctan":  {math.Atan, func(x float64) float64 { return 1 / (1 + x*x) }},
	"exp":     {math.Exp, math.Exp},
	"log":     {math.Log, func(x float64) float64 { return 1 / x }},
	"sqrt":    {math.Sqrt, func(x float64) float64 { return 0.5 / math.Sqrt(x) }},
	"abs":     {math.Abs, func(x float64) float64 { return math.Copysign(1, x) }},
	"floor":   {math.Floor, func(float64) float64 { return 0 }},
	"ceiling": {math.Ceil, func(float64) float64 { return 0 }},
}

// Param returns the parameter with the given name. Parameters with equal names are the same.
func Param(name string) *Expr { return &Expr{operator: parameterNode, name: name, size: 1} }

// Const returns the constant x.
func Const(x float64) *Expr { return &Expr{operator: constantNode, value: x, size: 1} }

// Constant returns the value of e, and reports whether e has no parameter.
func (e *Expr) Constant() (float64, bool) { return e.value, e.operator == constantNode }

func (e *Expr) equals(x float64) bool { return e.operator == constantNode && e.value == x }

// Add returns e + other.
func (e *Expr) Add(other *Expr) *Expr { return newBinary('+', e, other) }

// Sub returns e − other.
func (e *Expr) Sub(other *Expr) *Expr { return newBinary('-', e, other) }

// Mul returns e · other.
func (e *Expr) Mul(other *Expr) *Expr { return newBinary('*', e, other) }

// Div returns e / other.
func (e *Expr) Div(other *Expr) *Expr { return newBinary('/', e, other) }

// Pow returns e raised to the power other.
func (e *Expr) Pow(other *Expr) *Expr { return newBinary('^', e, other) }

// Scale returns factor · e.
func (e *Expr) Scale(factor float64) *Expr {
	if e.operator == '*' && e.x.operator == constantNode {
		e, factor = e.y, factor*e.x.value
	}
	return Const(factor).Mul(e)
}

// Apply returns a function of e: sin, cos, tan, arcsin, arccos, arctan, exp, log,
// sqrt, abs, floor or ceiling. It panics for any other name.
func (e *Expr) Apply(name string) *Expr {
	f := functions[name]
	if f == nil {
		panic("circuit: unknown function " + strconv.Quote(name))
	}
	if x, ok := e.Constant(); ok {
		return Const(f.evaluate(x))
	}
	return &Expr{operator: functionNode, x: e, name: name, function: f, size: min(e.size, MaxExprSize) + 1}
}

func newBinary(operator byte, x, y *Expr) *Expr {
	switch {
	case x.operator == constantNode && y.operator == constantNode:
		return Const(applyOperator(operator, x.value, y.value))
	case operator == '+' && x.equals(0), operator == '*' && x.equals(1):
		return y
	case operator == '+' || operator == '-':
		if y.equals(0) {
			return x
		}
	case y.equals(1):
		return x
	}
	return &Expr{operator: operator, x: x, y: y, size: min(x.size+y.size, MaxExprSize) + 1}
}

func applyOperator(operator byte, x, y float64) float64 {
	switch operator {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	case '/':
		return x / y
	}
	return math.Pow(x, y)
}

// Decompose returns the root of e: one of the operators + - * / ^ with two operands, or the
// name of a function with one. For a constant or a parameter, operands is nil.
func (e *Expr) Decompose() (operator string, operands []*Expr) {
	switch {
	case e.y != nil:
		return string(e.operator), []*Expr{e.x, e.y}
	case e.x != nil:
		return e.name, []*Expr{e.x}
	}
	return "", nil
}

// FirstParameter returns the name of the leftmost parameter of e, or "" for a constant.
func (e *Expr) FirstParameter() string {
	for e.x != nil {
		if e.x.operator != constantNode {
			e = e.x
		} else {
			e = e.y
		}
	}
	return e.name
}

// visitLeaves calls visit for each constant and parameter of e, from left to right.
func (e *Expr) visitLeaves(visit func(leaf *Expr)) {
	if e.x == nil {
		visit(e)
		return
	}
	if e.x.visitLeaves(visit); e.y != nil {
		e.y.visitLeaves(visit)
	}
}

// evaluator evaluates and differentiates expressions at one point.
type evaluator struct {
	indices map[string]int
	values  []float64
	tape    []float64 // the value of each node of the last expression, in preorder
}

func (v *evaluator) evaluate(e *Expr) float64 {
	v.tape = slices.Grow(v.tape[:0], e.size)[:e.size]
	return v.evaluateNode(e, 0)
}

func (v *evaluator) evaluateNode(e *Expr, index int) (result float64) {
	switch e.operator {
	case constantNode:
		result = e.value
	case parameterNode:
		result = v.values[v.indices[e.name]]
	case functionNode:
		result = e.function.evaluate(v.evaluateNode(e.x, index+1))
	default:
		result = applyOperator(e.operator, v.evaluateNode(e.x, index+1), v.evaluateNode(e.y, index+1+e.x.size))
	}
	v.tape[index] = result
	return result
}

// backpropagate passes the derivative of the last evaluated expression by each occurrence
// of a parameter in e to add. adjoint is the derivative by e, which is node index.
func (v *evaluator) backpropagate(e *Expr, index int, adjoint float64, add func(parameter int, derivative float64)) {
	switch e.operator {
	case constantNode:
	case parameterNode:
		add(v.indices[e.name], adjoint)
	case functionNode:
		v.backpropagate(e.x, index+1, adjoint*e.function.derivative(v.tape[index+1]), add)
	default:
		x, y := v.tape[index+1], v.tape[index+1+e.x.size]
		dx, dy := 1.0, 1.0
		switch e.operator {
		case '-':
			dy = -1
		case '*':
			dx, dy = y, x
		case '/':
			dx, dy = 1/y, -x/(y*y)
		case '^':
			if dx, dy = 0, 0; y != 0 {
				dx = y * math.Pow(x, y-1)
			}
			if x != 0 {
				dy = v.tape[index] * math.Log(x)
			}
		}
		v.backpropagate(e.x, index+1, adjoint*dx, add)
		v.backpropagate(e.y, index+1+e.x.size, adjoint*dy, add)
	}
}

// String returns e in the syntax of OpenQASM 3, such as "2*theta + 0.5".
func (e *Expr) String() string {
	return e.Format(func(name string) string { return name }, func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) })
}

// Format is like [Expr.String], with the given formats for parameter names and constants.
func (e *Expr) Format(formatName func(string) string, formatConstant func(float64) string) string {
	const sum, product, sign, power, atom = 0, 1, 2, 3, 4
	var text strings.Builder
	var write func(e *Expr, minPrecedence int)
	write = func(e *Expr, minPrecedence int) {
		precedence, infix := atom, string(e.operator)
		switch {
		case e.operator == '+' || e.operator == '-':
			precedence, infix = sum, " "+infix+" "
		case e.operator == '*' && e.x.equals(-1), e.operator == constantNode && math.Signbit(e.value):
			precedence = sign
		case e.operator == '*' || e.operator == '/':
			precedence = product
		case e.operator == '^':
			precedence, infix = power, "**"
		}
		if precedence < minPrecedence {
			text.WriteByte('(')
			defer text.WriteByte(')')
		}
		switch {
		case e.operator == constantNode:
			text.WriteString(formatConstant(e.value))
		case e.operator == parameterNode:
			text.WriteString(formatName(e.name))
		case e.operator == functionNode:
			text.WriteString(e.name + "(")
			write(e.x, sum)
			text.WriteByte(')')
		case precedence == sign:
			text.WriteByte('-')
			write(e.y, power)
		case precedence == power:
			write(e.x, atom)
			text.WriteString(infix)
			write(e.y, atom)
		default:
			write(e.x, precedence)
			text.WriteString(infix)
			write(e.y, precedence+1)
		}
	}
	write(e, sum)
	return text.String()
}

// Size returns the number of nodes in e, or MaxExprSize+1 if there are more.
func (e *Expr) Size() int { return e.size }
