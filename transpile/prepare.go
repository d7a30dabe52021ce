package transpile

import (
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// maxFits bounds the numerical state preparations in one circuit, which take milliseconds each.
// Later ones use closed forms.
const maxFits = 32

// prepareState replaces a diagonal gate on a known uniform superposition by the preparation of a ±1
// vector's state, if it is one and that needs fewer than costLimit two-qubit gates.
func (p *program) prepareState(angles []float64, wires []wire, states *knownStates, costLimit int) bool {
	if slices.ContainsFunc(wires, func(w wire) bool { return !states.known[w] || !states.prepared[w].Balanced(p.tolerance) }) {
		return false
	}
	signs, phases, ok := p.factorSigns(angles)
	if !ok {
		return false
	}
	if !p.device.AllToAll() { // the alternative still has to be routed
		costLimit += costLimit / 2
	}
	options, fitted := synth.Options{Effort: synth.Low, Fractional: p.fractional}, 8
	if p.Effort == synth.High || p.Effort == synth.Max {
		options.Effort, fitted = synth.Normal, 10
	}
	if options.ClosedForm = p.fitCount >= maxFits; (options.ClosedForm || len(wires) > fitted) && costLimit < len(angles)/2 {
		return false
	}
	p.fitCount++
	state, err := synth.State(p.ctx, signs, synth.Line(len(wires)), options)
	if err != nil {
		p.err = err
		return false
	}
	if state.Circuit.Count().TwoQubitGates >= costLimit {
		return false
	}
	for _, w := range wires {
		p.emit1Q(w, states.prepared[w].Inverse())
	}
	r := converter{program: p, wireMap: make([]wire, len(wires))}
	for i, q := range state.DataQubits {
		r.wireMap[q] = wires[i]
	}
	for _, op := range state.Circuit.All() {
		if op.Gate.Class() != circuit.Marker {
			r.addOp(&op)
		}
	}
	for i, w := range wires {
		u := states.prepared[w]
		p.emit1Q(w, kak.RZ(phases[i]+cmplx.Phase(u.B/u.A)))
	}
	return true
}

// factorSigns factors a diagonal into signs and one phase for each wire, and reports whether that is possible.
func (p *program) factorSigns(angles []float64) (signs hsgs.Vector, phases []float64, ok bool) {
	for bit := 1; bit < len(angles); bit <<= 1 {
		phases = append(phases, angles[bit]-angles[0])
	}
	ok = true
	signs = hsgs.FromFunc(len(angles), func(x int) bool {
		rest := angles[x] - angles[0]
		for set := uint(x); set != 0; set &= set - 1 {
			rest -= phases[bits.TrailingZeros(set)]
		}
		rest = p.reduceAngle(rest)
		ok = ok && (rest == 0 || rest == math.Pi)
		return rest != 0
	})
	return signs, phases, ok
}
