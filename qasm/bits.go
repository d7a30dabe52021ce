package qasm

import "github.com/qneuron/qneuron/circuit"

// toSizedBits returns the bits of v, which is the first argument of the function at, and their number.
func (v value) toSizedBits(at lexeme) (_ *circuit.ClassicalExpr, width int) {
	if v = v.toBitPattern(); v.width == 0 || v.width >= 53 {
		at.failf("%v needs a value of 1 to 52 bits: give its type a width, as in uint[8]", at)
	}
	return v.toClassical(at).Truncate(int(v.width), false), int(v.width)
}

// countSetBits evaluates popcount.
func countSetBits(at lexeme, v value) value {
	e, width := v.toSizedBits(at)
	count := circuit.Literal(0)
	for i := range width {
		count = count.Apply("+", e.Extract(i, 1))
	}
	return newRuntime(count, 0, false)
}

// rotateBits evaluates rotl, or rotr if op is that.
func rotateBits(op string, at lexeme, v, distance value) value {
	e, width := v.toSizedBits(at)
	distance.requireStatic(at)
	shift := distance.toInt64(at)
	if op == "rotr" {
		shift = -shift
	}
	left := int(shift%int64(width)+int64(width)) % width
	high := e.Truncate(width-left, false).Apply("<<", circuit.Literal(int64(left)))
	return newRuntime(high.Apply("|", e.Apply(">>", circuit.Literal(int64(width-left)))), width, false)
}
