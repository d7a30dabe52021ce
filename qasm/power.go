package qasm

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// maxRepeats is the largest integer exponent that is expanded by repetition when a closed form exists.
const maxRepeats = 4

// hasClosedFormPower reports whether every power of d takes a constant number of gates.
func (d *definition) hasClosedFormPower() bool {
	n := d.native
	return d.qubitCount == 1 || n != nil && n.globalPhase == 0 && n.gate != circuit.ECR && (n.convert == nil || n.gate.Targets() == 1)
}

// applyPower adds d raised to each of exponents in order. A non-integer exponent gives the principal
// power, with eigenphases in (−π, π].
func (b *builder) applyPower(at *lexeme, d *definition, args []value, qubits []circuit.Qubit, exponents []float64) {
	isInteger, repeatCount := true, 1.0
	for _, e := range exponents {
		isInteger, repeatCount = isInteger && e == math.Trunc(e), max(-saturatedSteps, min(repeatCount*e, saturatedSteps))
	}
	switch rotation := d.native != nil && (d.native.phaseOnly || d.native.gate.IsRotation()); {
	case isInteger && rotation && (args[0].symbolic != nil || args[0].runtime != nil) && d.native.globalPhase == 0 && (d.native.phaseOnly || d.native.convert == nil):
		b.applyNative(at, d.native, []value{value{}.addScaled(repeatCount, args[0])}, qubits)
	case isInteger && (!d.hasClosedFormPower() || !rotation && math.Abs(repeatCount) <= maxRepeats):
		b.inverted = b.inverted != (repeatCount < 0)
		for range int(math.Abs(repeatCount)) {
			b.applyDefinition(at, d, args, qubits)
		}
		b.inverted = b.inverted != (repeatCount < 0)
	case !d.hasClosedFormPower():
		at.failf("a fractional power of %v is not supported: only of standard gates, and of gates on one qubit", at)
	case d.native == nil || d.native.globalPhase != 0:
		b.applyMatrixPower(at, exponents, qubits[0], func() { b.applyDefinition(at, d, args, qubits) })
	default:
		outer, targets := len(b.controls), b.pushControls(d.native.negated, qubits)
		b.applyNativePower(at, *d.native, args, targets, exponents)
		b.controls = b.controls[:outer]
	}
}

// applyNativePower is applyPower for a native gate whose controls are already active.
func (b *builder) applyNativePower(at *lexeme, n nativeGate, args []value, targets []circuit.Qubit, exponents []float64) {
	n.negated = nil
	for _, v := range args {
		v.requireStatic(*at)
	}
	switch {
	case n.phaseOnly:
		b.addPhase(at, newFloat(raisePhase(args[0].x, exponents)))
	case n.convert == nil && n.gate == circuit.P:
		b.addGate(at, n.gate, []value{newFloat(raisePhase(args[0].x, exponents))}, targets...)
	case n.convert == nil && n.gate.IsRotation():
		low, high := raisePhase(-args[0].x/2, exponents), raisePhase(args[0].x/2, exponents)
		b.addGate(at, n.gate, []value{newFloat(high - low)}, targets...)
		b.addPhase(at, newFloat((low+high)/2))
	case n.gate == circuit.Swap:
		// A swap is a CX conjugated by the reversed CX.
		controls := b.controls
		cross := func() {
			b.controls = targets[1:2:2]
			b.addGate(at, circuit.X, nil, targets[0])
		}
		cross()
		b.controls = append(slices.Clip(controls), targets[0])
		b.applyNativePower(at, nativeGate{gate: circuit.X}, nil, targets[1:], exponents)
		cross()
		b.controls = controls
	default:
		b.applyMatrixPower(at, exponents, targets[0], func() { b.applyNative(at, &n, args, targets) })
	}
}

// raisePhase returns the argument of e^(i·phase) raised to each of exponents in order.
func raisePhase(phase float64, exponents []float64) float64 {
	for _, e := range exponents {
		if e != math.Trunc(e) {
			// Rounding must not move the eigenvalue −1 across the branch cut.
			if phase = math.Remainder(phase, 2*math.Pi); phase < -math.Pi+1e-12 {
				phase += 2 * math.Pi
			}
		}
		phase *= e
	}
	return phase
}

// applyMatrixPower adds a power of the one-qubit gate that expand adds.
func (b *builder) applyMatrixPower(at *lexeme, exponents []float64, target circuit.Qubit, expand func()) {
	m := circuit.I.Matrix2()
	outerPhase := b.captureGates(func(op circuit.Op) { m = op.Gate.Matrix2(op.Params...).Mul(m) }, expand)

	// Divided by the square root of its determinant, m is cos(β) + i·sin(β)·axis, where axis² = 1.
	center := cmplx.Phase(m.Determinant()) / 2
	top, side := m[0][0]*cmplx.Rect(1, -center), m[0][1]*cmplx.Rect(1, -center)
	sine := math.Hypot(imag(top), cmplx.Abs(side))
	beta := math.Atan2(sine, real(top))
	low, high := raisePhase(outerPhase+center-beta, exponents), raisePhase(outerPhase+center+beta, exponents)

	const negligible = 1e-14
	if cmplx.Abs(side) < negligible {
		if imag(top) > 0 {
			low, high = high, low
		}
		b.addGate(at, circuit.P, []value{newFloat(high - low)}, target)
		b.addPhase(at, newFloat(low))
		return
	}
	sin, cos := math.Sincos((high - low) / 2)
	top, side = complex(cos, imag(top)*sin/sine), side*complex(sin/sine, 0)
	theta, phi, lambda, phase := circuit.Matrix2{{top, side}, {-cmplx.Conj(side), cmplx.Conj(top)}}.Angles()
	b.addGate(at, circuit.U, []value{newFloat(theta), newFloat(phi), newFloat(lambda)}, target)
	b.addPhase(at, newFloat(phase+(low+high)/2))
}
