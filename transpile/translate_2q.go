package transpile

import (
	"fmt"
	"math"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// writeCZ writes a CZ using the native gate on the edge between a and b.
func (w *translator) writeCZ(a, b wire) {
	edge, ok := w.device.BestEdge(int(a), int(b))
	if !ok {
		w.err = fmt.Errorf("no operational two-qubit gate of %s joins qubits %d and %d", w.device.Name(), a, b)
		return
	}
	a, b = wire(edge.From), wire(edge.To)
	isFlipped := w.flushBeforeDiagonal(a)
	if isFlipped {
		w.addPending(b, kak.Z) // commuting X on a through CZ adds Z on b
		w.addGlobalPhase(-math.Pi / 2)
	}
	if edge.Gate == device.CZ {
		if w.flushBeforeDiagonal(b) {
			w.addPending(a, kak.Z)
			w.addGlobalPhase(negateIf(-math.Pi/2, isFlipped)) // the Z belongs before the pending gate
		}
		w.writeNative(device.CZ, a, b)
		return
	}
	gauge := w.chooseGauge(w.pending[b], kak.H)
	w.addPending(b, gauge.Then(kak.H))
	w.flushPending(b)
	w.writeNative(edge.Gate, a, b)
	w.pending[b] = kak.H.Inverse().Then(gauge.Inverse())
	if edge.Gate == device.ECR { // which is a CX with X and S on its control and √X on its target
		w.pending[a] = kak.X.Then(kak.RZ(-math.Pi / 2)).Then(w.pending[a])
		w.addPending(b, kak.RZ(-math.Pi/2))
		w.addGlobalPhase(-3 * math.Pi / 4)
	}
}

func (w *translator) writeControlledPhase(angle float64, a, b wire) {
	if angle == math.Pi {
		w.writeCZ(a, b)
		return
	}
	w.writeRZZ(-angle/2, a, b)
	w.addGlobalPhase(angle / 4)
	w.addPending(a, kak.RZ(angle/2))
	w.addPending(b, kak.RZ(angle/2))
}

// writeRZZ writes RZZ(angle), where |angle| ≤ π/2.
func (w *translator) writeRZZ(angle float64, a, b wire) {
	if !supportsGate(w.device, device.RZZ, int(a), int(b)) {
		a, b = b, a
	}
	if !supportsGate(w.device, device.RZZ, int(a), int(b)) {
		// Choose as target the wire whose pending gate merges with a Hadamard at no cost.
		if w.pending[a].Balanced(w.tolerance) || w.pending[b].Diagonal(w.tolerance) {
			a, b = b, a
		}
		gauge := w.chooseGauge(w.pending[b], kak.H)
		w.addPending(b, gauge.Then(kak.H))
		w.writeCZ(a, b)
		w.addPending(b, kak.RX(angle))
		w.writeCZ(a, b)
		w.addPending(b, kak.H.Inverse().Then(gauge.Inverse()))
		return
	}
	// The device needs a positive angle, and an X on either wire negates it. The X is free on a wire
	// that has a pulse or an X pending.
	isX := func(q wire) bool { return w.pending[q].Antidiagonal(w.tolerance) }
	reversed := wire(none)
	if angle < 0 != (isX(a) != isX(b)) {
		if reversed = a; w.pending[a].Diagonal(w.tolerance) {
			reversed = b
		}
		if isX(reversed) {
			w.flushPending(reversed)
			reversed = none
		} else {
			w.addPending(reversed, kak.X)
			w.flushPending(reversed)
		}
	}
	w.flushBeforeDiagonal(a)
	w.flushBeforeDiagonal(b)
	w.writeRotation(device.RZZ, math.Abs(angle), a, b)
	if reversed != none {
		w.addPending(reversed, kak.X.Inverse())
	}
}

// writeCanonical writes exp(i(x XX + y YY + z ZZ)) with two CZ if z is 0, and else with three.
func (w *translator) writeCanonical(c kak.Coordinates, a, b wire) {
	lead := [2]kak.SU2{kak.I, kak.SX}
	if c[2] == 0 {
		lead = [2]kak.SU2{kak.SX, kak.SX.Then(kak.H)}
	}
	// Any one-qubit gate commutes through a swap to the other wire, and any diagonal through a swap with
	// a phase gate.
	through := [2]kak.SU2{kak.I, kak.I}
	for i, q := range [...]wire{a, b} {
		if c == kak.Swap {
			through[i] = w.pending[q].Inverse().Then(lead[i].Inverse())
		} else if c[0] == kak.Quarter && c[1] == kak.Quarter && lead[i] != kak.I {
			through[i] = w.chooseGauge(w.pending[q], lead[i])
		}
		w.addPending(q, through[i].Then(lead[i]))
	}
	w.writeCZ(a, b)
	if c[2] == 0 {
		w.addPending(a, kak.RX(-2*c[0]))
		w.addPending(b, kak.RX(-2*c[1]))
		w.writeCZ(a, b)
		w.addPending(a, lead[0].Inverse())
		w.addPending(b, lead[1].Inverse())
	} else {
		w.addPending(a, kak.RZ(math.Pi/2).Then(kak.RX(2*c[1])))
		w.addPending(b, lead[1].Inverse())
		w.writeCZ(a, b)
		w.addPending(a, kak.RX(-2*c[0]))
		w.addPending(b, kak.RZ(-2*c[2]).Then(kak.H))
		w.writeCZ(a, b)
		w.addPending(b, kak.H)
		w.addGlobalPhase(-3 * math.Pi / 4)
	}
	w.addPending(a, through[1].Inverse())
	w.addPending(b, through[0].Inverse())
}
