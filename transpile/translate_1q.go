package transpile

import (
	"math"
	"math/cmplx"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// addPending multiplies u into the pending gate of q.
func (w *translator) addPending(q wire, u kak.SU2) { w.pending[q] = w.pending[q].Then(u) }

// flushPending writes the pending gate of q with the fewest pulses, at most two.
func (w *translator) flushPending(q wire) {
	u := w.pending[q].Normalized()
	w.pending[q] = kak.I
	if w.absorbIdentity(u) {
		return
	}
	if u.Diagonal(w.tolerance) {
		w.writeRotation(device.RZ, -2*cmplx.Phase(u.A), q)
		return
	}
	switch before, theta, after := u.Euler(); {
	case w.device.Has(device.U):
		w.addGlobalPhase(-(before + after) / 2)
		w.writeOp(device.U.Op(w.useOperands(q), roundAngle(theta), roundAngle(w.reduceAngle(after)), roundAngle(w.reduceAngle(before))))
	case u.Antidiagonal(w.tolerance) && w.device.Has(device.X):
		w.addGlobalPhase(-math.Pi / 2)
		w.writeNative(device.X, q)
		w.writeRotation(device.RZ, after-before+math.Pi, q)
	case u.Balanced(w.tolerance):
		w.addGlobalPhase(-math.Pi / 4)
		w.writeRotation(device.RZ, before-math.Pi/2, q)
		w.writeNative(device.SX, q)
		w.writeRotation(device.RZ, after+math.Pi/2, q)
	case supportsGate(w.device, device.RX, int(q)):
		w.writeRotation(device.RZ, before-math.Pi/2, q)
		w.writeRotation(device.RX, theta, q)
		w.writeRotation(device.RZ, after+math.Pi/2, q)
	default:
		w.addGlobalPhase(math.Pi / 2)
		w.writeRotation(device.RZ, before, q)
		w.writeNative(device.SX, q)
		w.writeRotation(device.RZ, theta+math.Pi, q)
		w.writeNative(device.SX, q)
		w.writeRotation(device.RZ, after+math.Pi, q)
	}
}

// flushBeforeDiagonal flushes q except for a diagonal gate and an optional X, which can be commuted
// through a following diagonal. It reports whether an X remains pending.
func (w *translator) flushBeforeDiagonal(q wire) (flipped bool) {
	u := w.pending[q]
	if u.Diagonal(w.tolerance) || u.Antidiagonal(w.tolerance) {
		return !u.Diagonal(w.tolerance)
	}
	_, _, after := u.Euler()
	if after += math.Pi; u.Balanced(w.tolerance) || supportsGate(w.device, device.RX, int(q)) {
		after -= math.Pi / 2
	}
	last := kak.RZ(after)
	w.addPending(q, last.Inverse())
	w.flushPending(q)
	w.pending[q] = last
	return false
}

// chooseGauge returns the RZ that, inserted between pending and balanced, minimizes the pulses of
// their product.
func (w *translator) chooseGauge(pending, balanced kak.SU2) kak.SU2 {
	switch {
	case pending.Diagonal(w.tolerance):
		return pending.Inverse()
	case pending.Antidiagonal(w.tolerance):
		return pending.Inverse().Then(kak.X)
	}
	// The first entry of the product is the sum of two terms, whose relative phase the RZ sets.
	angle := cmplx.Phase(balanced.A*pending.A) - cmplx.Phase(-cmplx.Conj(balanced.B)*pending.B)
	if !pending.Balanced(w.tolerance) {
		angle += math.Pi / 2
	}
	return kak.RZ(angle)
}
