package qasm

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

type valueType uint8

const (
	integerType valueType = iota // also true and false, as 1 and 0
	floatType
	secondsType
	dtType             // a duration in dt, the device's sampling period
	linearDurationType // a duration that mixes dt with seconds, or depends on a stretch or on durationof
)

// exactIntegerLimit is the magnitude from which a float64 may hold a rounded integer. Such a value
// can still scale an angle.
const exactIntegerLimit = 1 << 53

// value is the result of an expression.
type value struct {
	x    float64
	kind valueType
	// truncated marks a value computed from an integer division that had a remainder.
	truncated bool
	signed    bool
	// width is the number of bits of a sized integer, a bit string or a sized angle, and otherwise 0.
	width int32
	// runtime is not nil if the value depends on measured bits. The value is then x times runtime.
	runtime *circuit.ClassicalExpr
	// symbolic is not nil if the value depends on an unbound input. x is then NaN.
	symbolic *circuit.Expr
	duration *linearDuration // of linearDurationType
}

// number is a value that is a known integer or float. Unlike a value, it is small enough to stay in registers.
type number struct {
	x    float64
	kind valueType
}

func (v value) isDuration() bool { return v.kind >= secondsType }

func newBool(b bool) value {
	if b {
		return value{x: 1, width: 1}
	}
	return value{width: 1}
}

// unitsPerSecond maps each time unit to the number of those units in a second.
var unitsPerSecond = map[string]float64{"s": 1, "ms": 1e3, "us": 1e6, "µs": 1e6, "μs": 1e6, "ns": 1e9}

// newDuration returns x in the given unit, and reports whether unit is a time unit.
func newDuration(x float64, unit string) (value, bool) {
	if unit == "dt" {
		return value{x: x, kind: dtType}, true
	}
	scale, ok := unitsPerSecond[unit]
	return value{x: x / scale, kind: secondsType}, ok
}

// parseBigInt parses an integer of any width, or a bit string. It returns nil for other text.
func parseBigInt(text string) *big.Int {
	base := 10
	switch {
	case text[0] == '"':
		text, base = strings.Trim(text, `"`), 2
	case len(text) > 2 && text[0] == '0' && strings.ContainsRune("xXoObB", rune(text[1])):
		base = 0
	}
	n, _ := new(big.Int).SetString(strings.ReplaceAll(text, "_", ""), base)
	return n
}

// parseLiteralValue returns the value of a number or of a string of bits.
func parseLiteralValue(t token) value {
	if n, err := strconv.Atoi(t.text); err == nil {
		return value{x: float64(n), kind: integerType}
	}
	end := scanNumber([]byte(t.text))
	if !strings.ContainsAny(t.text[:end], ".eE") {
		if n := parseBigInt(t.text); n != nil {
			x, _ := n.Float64()
			if t.kind == stringToken {
				return value{x: x, width: int32(len(t.text) - 2 - strings.Count(t.text, "_"))}
			}
			return value{x: x}
		}
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(t.text[:end], "_", ""), 64)
	if err == nil && end == len(t.text) {
		return value{x: x, kind: floatType}
	}
	duration, ok := newDuration(x, t.text[end:])
	if t.text[end:] == "im" {
		t.failf("%v: complex numbers are not supported", t)
	} else if err != nil || !ok {
		t.failf("%v is not a valid number", t)
	}
	return duration
}

var functions = map[string]func(float64) float64{
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
	"asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"arcsin": math.Asin, "arccos": math.Acos, "arctan": math.Atan,
	"exp": math.Exp, "ln": math.Log, "log": math.Log, "sqrt": math.Sqrt,
	"floor": math.Floor, "ceiling": math.Ceil, "abs": math.Abs,
}

var operatorsByName = map[string]string{"pow": "**", "mod": "%", "rotl": "rotl", "rotr": "rotr"}

// applyUnary applies a sign, a negation or a function.
func applyUnary(op string, at lexeme, v value) value {
	switch {
	case v.symbolic != nil:
		return applySymbolicUnary(op, at, v)
	case op == "popcount":
		return countSetBits(at, v)
	case v.runtime != nil:
		return applyRuntimeUnary(op, at, v)
	case op == "+":
		return v
	case op == "-" && v.duration != nil:
		return applyDurationBinary("*", at, v, value{x: -1})
	case op == "-":
		return value{x: -v.x, kind: v.kind, truncated: v.truncated}
	case v.isDuration():
		at.failf("%v cannot be applied to a duration", at)
	case op == "!":
		return newBool(v.x == 0)
	case op == "~" && v.width > 0 && v.width < 53 && !v.signed:
		return value{x: float64(v.toInt64(at) ^ (1<<v.width - 1)), width: v.width}
	case op == "~":
		return value{x: float64(^v.toInt64(at)), kind: integerType}
	}
	return requireFinite(at, value{x: functions[op](v.x), kind: floatType, truncated: v.truncated && op != "floor"})
}

// applyBinary applies the version 3 operator op to a and b.
func applyBinary(op string, at lexeme, a, b value) value {
	if a.symbolic != nil || b.symbolic != nil {
		return applySymbolicBinary(op, at, a, b)
	}
	switch {
	case op == "rotl" || op == "rotr":
		return rotateBits(op, at, a, b)
	case a.isSizedAngle() && (op == "<<" || op == ">>"):
		return applyBinary(op, at, a.toBitPattern(), b).toAngle()
	case a.runtime != nil || b.runtime != nil:
		return applyRuntimeBinary(op, at, a, b)
	case max(a.kind, b.kind) == linearDurationType, a.isDuration() && b.isDuration() && a.kind != b.kind:
		return applyDurationBinary(op, at, a, b)
	}
	kind := inferResultType(op, at, a, b)
	if kind == integerType && max(math.Abs(a.x), math.Abs(b.x)) >= exactIntegerLimit && op != "*" && op != "**" {
		at.failf("%v needs exact integers, but integers from 2^53 up are rounded", at)
	}
	var x float64
	truncated := a.truncated || b.truncated
	switch op {
	case "+":
		x = a.x + b.x
	case "-":
		x = a.x - b.x
	case "*":
		x = a.x * b.x
	case "/":
		if x = a.x / b.x; kind == integerType {
			x, truncated = math.Trunc(x), truncated || x != math.Trunc(x)
		}
	case "%":
		x = computeMod(a.x, b.x)
	case "**":
		if x = math.Pow(a.x, b.x); b.x < 0 {
			kind = floatType
		}
	case "<<":
		x = math.Ldexp(float64(a.toInt64(at)), int(b.toInt64(at)))
	case ">>":
		x = math.Floor(math.Ldexp(float64(a.toInt64(at)), -int(b.toInt64(at))))
	case "&":
		x = float64(a.toInt64(at) & b.toInt64(at))
	case "|":
		x = float64(a.toInt64(at) | b.toInt64(at))
	case "^":
		x = float64(a.toInt64(at) ^ b.toInt64(at))
	default:
		return newBool(compareValues(op, a.x, b.x))
	}
	result := requireFinite(at, value{x: x, kind: kind, truncated: truncated && containsWord(op, "+ - * / **")})
	switch op {
	case "&", "|", "^":
		result.width = combineWidths(a, b)
	case "<<", ">>":
		if result.width, result.signed = a.width, a.signed; !a.signed {
			result = wrapInteger("uint", int(a.width), result)
		}
	}
	return result
}

// computeMod is [math.Mod] with a fast path for small integers, such as loop variables.
func computeMod(a, b float64) float64 {
	if i, j := int32(a), int32(b); float64(i) == a && float64(j) == b && j > 0 {
		return float64(i % j)
	}
	return math.Mod(a, b)
}

func compareValues(op string, a, b float64) bool {
	switch op {
	case "&&":
		return a != 0 && b != 0
	case "||":
		return a != 0 || b != 0
	case "!=":
		return a != b
	}
	return a < b && op[0] == '<' || a > b && op[0] == '>' || a == b && strings.HasSuffix(op, "=")
}

// inferResultType returns the type of a op b, and rejects invalid operations on durations.
func inferResultType(op string, at lexeme, a, b value) valueType {
	switch {
	case !a.isDuration() && !b.isDuration(),
		a.kind == b.kind && (op == "+" || op == "-"),
		op == "*" && !a.isDuration(),
		(op == "*" || op == "/") && !b.isDuration():
	case a.kind == b.kind && op == "/":
		return floatType
	default:
		at.failf("%v is not defined for these duration and number operands", at)
	}
	return max(a.kind, b.kind)
}

func requireFinite(at lexeme, v value) value {
	if math.IsNaN(v.x) || math.IsInf(v.x, 0) {
		at.failf("%v does not evaluate to a finite number", at)
	}
	return v
}

// toInt64 converts v to an operand of the bitwise operator at.
func (v value) toInt64(at lexeme) int64 {
	if v.kind != integerType || math.Abs(v.x) >= exactIntegerLimit {
		at.failf("%v is a bitwise operator on integers below 2^53; for exponentiation write **", at)
	}
	return int64(v.x)
}

// castValue converts v to the type typ. A width of 0 selects the default width.
func castValue(typ lexeme, width int, v value) value {
	if v.symbolic != nil {
		return castSymbolic(typ, width, v)
	}
	if v.runtime != nil {
		return castRuntime(typ, width, v)
	}
	if v.isDuration() != (typ.text == "duration" || typ.text == "stretch") {
		typ.failf("the value %v cannot be cast to %v: durations and numbers are not interchangeable", v.x, typ)
	}
	switch typ.text {
	case "bool":
		return newBool(v.x != 0)
	case "int", "uint", "bit":
		if typ.text == "bit" {
			v, width = v.toBitPattern(), max(width, 1)
		}
		if int(v.width) == width {
			v = wrapInteger(typ.text, width, v) // reinterpret the bits
		}
		x, span := math.Trunc(v.x), math.Ldexp(1, width)
		lowest := 0.0
		if typ.text == "int" {
			lowest = -span / 2
		}
		if width > 0 && (x < lowest || x >= lowest+span) || typ.text != "int" && x < 0 {
			typ.failf("%v is outside the range of this %v", x, typ)
		}
		return value{x: x, width: int32(width), signed: typ.text == "int"}
	case "angle":
		if v.kind == integerType && !v.signed && width > 1 && int(v.width) == width {
			return v.toAngle()
		}
		x := v.x
		if width > 0 && width < 53 {
			step := math.Ldexp(2*math.Pi, -width)
			x = step * math.RoundToEven(x/step)
		} else {
			width = 0
		}
		return value{x: x - 2*math.Pi*math.Floor(x/(2*math.Pi)), kind: floatType, width: int32(width), truncated: v.truncated}
	case "float":
		if width == 32 {
			return requireFinite(typ, value{x: float64(float32(v.x)), kind: floatType, truncated: v.truncated})
		}
		return value{x: v.x, kind: floatType, truncated: v.truncated}
	}
	return v
}
