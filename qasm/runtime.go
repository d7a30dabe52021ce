package qasm

import (
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// A runtime value depends on measured bits, and becomes an expression of the circuit. It is
// an integer, or an integer times the constant in its x, such as an angle[n] in a register.

func newRuntime(e *circuit.ClassicalExpr, width int, signed bool) value {
	if e.IsBoolean() && width == 0 {
		width = 1
	}
	if e.Operator == circuit.LiteralOp {
		return value{x: float64(e.Value), width: int32(width), signed: signed}
	}
	return value{x: 1, runtime: e, width: int32(width), signed: signed}
}

// readSpan returns the value of some classical bits.
func readSpan(at lexeme, members span) value {
	if members.size == 0 {
		at.failf("%v has no bits to read", at)
	}
	if members.isContiguous() {
		return newRuntime(circuit.ReadBits(members.at(0), members.size), members.size, false)
	}
	if members.size > circuit.MaxOperandBits {
		at.failf("%v has %d bits that are not consecutive, over the limit of %d", at, members.size, circuit.MaxOperandBits)
	}
	e := circuit.Literal(0)
	for i := range members.size {
		e = e.Apply("|", circuit.ReadBits(members.at(i), 1).Apply("<<", circuit.Literal(int64(i))))
	}
	return newRuntime(e, members.size, false)
}

// toClassical converts an integer to an expression of the circuit.
func (v value) toClassical(at lexeme) *circuit.ClassicalExpr {
	switch v.rejectSymbolic(at); {
	case v.runtime != nil && v.kind == integerType:
		return v.runtime
	case v.runtime != nil || v.isDuration() || v.x != math.Trunc(v.x) || math.Abs(v.x) >= exactIntegerLimit:
		at.failf("%v combines measured bits with a value that is not an integer below 2^53", at)
	}
	return circuit.Literal(int64(v.x))
}

// requireStatic fails unless v is a number that is known while the program is read.
func (v value) requireStatic(at lexeme) {
	if v.rejectSymbolic(at); v.runtime != nil {
		at.failf("%v depends on measured bits, but its value must be known before the program runs", at)
	}
}

// angleStep returns the value of the lowest bit of an angle[width].
func angleStep(width int32) float64 { return math.Ldexp(2*math.Pi, -int(width)) }

func (v value) isSizedAngle() bool {
	return v.kind == floatType && v.width > 0 && (v.runtime == nil || v.x == angleStep(v.width))
}

// toBitPattern returns a sized angle as the unsigned integer with the same bits, and any other value unchanged.
func (v value) toBitPattern() value {
	if v.isSizedAngle() {
		v.x, v.kind = math.Round(v.x/angleStep(v.width)), integerType
	}
	return v
}

// toAngle is the inverse of toBitPattern.
func (v value) toAngle() value {
	v.x, v.kind = v.x*angleStep(v.width), floatType
	return v
}

// combineWidths returns the width of a bitwise operation on a and b, or 0 if it has none.
func combineWidths(a, b value) int32 {
	if a.width == 0 {
		a, b = b, a
	}
	if a.width > 0 && b.width == 0 && b.runtime == nil && b.x >= 0 {
		b.width = max(1, int32(bits.Len64(uint64(b.x))))
	}
	if b.width == 0 || a.signed || b.signed {
		return 0
	}
	return max(a.width, b.width)
}

func applyRuntimeUnary(op string, at lexeme, v value) value {
	switch {
	case op == "+":
		return v
	case op == "-" && v.kind == floatType:
		v.x = -v.x
		return v
	case op == "-":
		return newRuntime(circuit.Literal(0).Apply("-", v.runtime), 0, false)
	case op == "!", op == "~" && v.width == 1 && !v.signed:
		return newRuntime(v.toClassical(at).Not(), 1, false)
	case op == "~" && v.width > 0 && !v.signed:
		return newRuntime(v.toClassical(at).Apply("^", circuit.Literal(1<<v.width-1)), int(v.width), false)
	case op != "~":
		v.requireStatic(at)
	}
	return newRuntime(v.toClassical(at).Apply("^", circuit.Literal(-1)), int(v.width), v.signed)
}

func applyRuntimeBinary(op string, at lexeme, a, b value) value {
	if op == "*" && a.runtime == nil {
		a, b = b, a
	}
	isScaling := b.runtime == nil && b.symbolic == nil && !b.isDuration() && max(a.kind, b.kind) == floatType
	switch {
	case isScaling && (op == "*" || op == "/"):
		scale := applyBinary(op, at, newFloat(a.x), b)
		a.x, a.kind, a.truncated = scale.x, floatType, a.truncated || b.truncated
		return a
	case op == "**":
		a.requireStatic(at)
		b.requireStatic(at)
	case op == "/" || op == "%":
		if b.requireStatic(at); b.x == 0 {
			at.failf("%v divides by 0", at)
		}
	}
	result := a.toClassical(at).Apply(circuit.Operator(op), b.toClassical(at))
	switch {
	case op == "&" || op == "|" || op == "^":
		return newRuntime(result, int(combineWidths(a, b)), false)
	case (op == "<<" || op == ">>") && a.width > 0:
		return newRuntime(result.Truncate(int(a.width), a.signed), int(a.width), a.signed)
	}
	v := newRuntime(result, 0, false)
	v.truncated = op == "/"
	return v
}

// mirrorOperator rewrites a comparison operator for exchanged operands.
var mirrorOperator = strings.NewReplacer("<", ">", ">", "<")

// compareWithBigInt returns v op literal, if that is a comparison of bits.
func compareWithBigInt(v value, op string, literal *big.Int) (value, bool) {
	relation, ok := circuit.ParseRelation(op)
	if !ok || v.runtime == nil || v.kind != integerType || v.runtime.Operator != circuit.BitsOp {
		return v, false
	}
	return newRuntime(circuit.CompareBits(v.runtime.First, v.runtime.Width, relation, literal), 1, false), true
}

// castRuntime is castValue for a runtime value.
func castRuntime(typ lexeme, width int, v value) value {
	switch {
	case typ.text == "float":
		v.kind = floatType
		return v
	case typ.text == "angle" && v.kind == integerType && int(v.width) == width && !v.signed:
		return v.toAngle()
	case typ.text == "angle" && v.isSizedAngle() && (width == 0 || width == int(v.width)):
		return v
	case typ.text == "angle" || typ.text == "duration" || typ.text == "int" && v.width > circuit.MaxOperandBits:
		v.requireStatic(typ)
	case typ.text == "bool":
		return newRuntime(v.toBitPattern().toClassical(typ).Bool(), 1, false)
	case typ.text == "bit":
		v, width = v.toBitPattern(), max(width, 1)
	case width == 0:
		return newRuntime(v.toClassical(typ), int(v.width), v.signed)
	}
	return newRuntime(v.toClassical(typ).Truncate(width, typ.text == "int"), width, typ.text == "int")
}

// selectBits evaluates an index into the bits of an integer or an angle.
func (e *expr) selectBits() value {
	v := e.x.bigValue
	source := e.x.evaluate().toBitPattern()
	if source.rejectSymbolic(e.at); source.width == 0 || source.kind != integerType {
		e.at.failf("%v has no bits to index: give its type a width, as in uint[8]", e.at)
	}
	members := e.bits.resolveWithin(span{step: 1, size: int(source.width)})
	if members.size == 0 || members.size >= 53 {
		e.at.failf("the index of %v selects %d bits, outside the limits of 1 and 52", e.at, members.size)
	}
	if v == nil && members.isContiguous() {
		return newRuntime(source.toClassical(e.at).Extract(members.at(0), members.size), members.size, false)
	}
	result := circuit.Literal(0)
	for i := range members.size {
		var bit *circuit.ClassicalExpr
		if v != nil {
			bit = circuit.Literal(int64(v.Bit(members.at(i))))
		} else {
			bit = source.toClassical(e.at).Extract(members.at(i), 1)
		}
		result = result.Apply("|", bit.Apply("<<", circuit.Literal(int64(i))))
	}
	return newRuntime(result, members.size, false)
}

// allocateScratch returns a new scratch register of the circuit.
func (b *builder) allocateScratch(at lexeme, name string, size int) span {
	r, err := b.circuit.AddScratchBits(name, size)
	if err != nil {
		at.failf("%v", err)
	}
	b.needsSimplification = true
	return span{first: r.First, step: 1, size: size}
}

// storeBits writes the low bits of e to members.
func (b *builder) storeBits(at lexeme, members span, e *circuit.ClassicalExpr) {
	store := func(first, width int, e *circuit.ClassicalExpr) {
		b.chargeSteps(markerSteps)
		b.appendOp(&at, circuit.Op{Gate: circuit.Store, Assignment: &circuit.Assignment{First: first, Width: width, Value: e.Truncate(width, false)}})
	}
	switch b.needsSimplification = true; {
	case members.size == 0:
	case members.size <= circuit.MaxOperandBits && members.isContiguous():
		store(members.at(0), members.size, e)
	default:
		// Several stores must not read what they write, so they go through a temporary.
		if e.Operator != circuit.LiteralOp {
			size := members.size
			if e.Operator != circuit.BitsOp {
				size = min(size, circuit.MaxOperandBits)
			}
			temporary := b.allocateScratch(at, "temporary", size)
			for i := range size {
				store(temporary.at(i), 1, e.Extract(i, 1))
			}
			e = circuit.ReadBits(temporary.first, size)
		}
		for i := range members.size {
			store(members.at(i), 1, e.Extract(i, 1))
		}
	}
}

// addRuntimeRotation adds the rotation g by a runtime angle, as one conditional rotation for each of its bits.
func (b *builder) addRuntimeRotation(at *lexeme, g circuit.Gate, angle value, targets []circuit.Qubit) {
	if !g.IsRotation() || angle.width == 0 || angle.signed || b.gateSink != nil {
		at.failf("the angle of %v depends on measured bits, which is only supported for a rotation by a multiple of an unsigned integer", at)
	}
	b.chargeSteps(2 * markerSteps * float64(angle.width))
	for i := range int(angle.width) {
		b.appendOp(at, circuit.Op{Gate: circuit.If, Cond: circuit.NewCondition(angle.runtime.Extract(i, 1))})
		b.addGate(at, g, []value{newFloat(math.Ldexp(angle.x, i))}, targets...)
		b.appendOp(at, circuit.Op{Gate: circuit.End})
	}
}
