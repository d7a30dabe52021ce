package transpile

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
	"github.com/qneuron/qneuron/transpile/internal/network"
)

// pauliForm is a lowered program as unitary regions of Pauli rotations, and the gates between them.
type pauliForm struct {
	lowered *program // without its gates
	wires   []wire   // those that have entanglers: the qubits of every region
	qubitOf []int32  // by wire: its index in wires, or none
	regions []*network.Region
	between [][]gate // the gates before each region, and after the last

	pending []kak.SU2 // by wire: the one-qubit gates since its last other gate
	use     []wireUse
}

// wireUse says where a wire is relative to the current region.
type wireUse uint8

const (
	beforeRegion wireUse = iota
	inRegion
	afterRegion
)

// extractPauliForm returns the Pauli form of a lowered program, or nil if it cannot be resynthesized.
func extractPauliForm(p *program) *pauliForm {
	f := &pauliForm{lowered: p.cloneWithoutGates(), qubitOf: newFilledSlice(p.wireCount, int32(none)), between: make([][]gate, 1)}
	entanglerCount := f.selectWires(p.gates)
	if len(f.wires) < 3 || len(f.wires) > network.MaxQubits || entanglerCount < len(f.wires) {
		return nil
	}
	f.pending, f.use = newFilledSlice(p.wireCount, kak.I), make([]wireUse, p.wireCount)
	f.beginRegion()
	measuredIn := make([]int, p.wireCount) // by wire: the number of regions before its final measurement, or 0
	// Regions of few gates have nothing to gain, and each takes time cubic in the number of wires.
	maxRegions := max(entanglerCount/(len(f.wires)*(1+len(f.wires)/8)), 1)
	var depth nesting
	for i := range p.gates {
		g := &p.gates[i]
		depth.trackGate(g)
		wires := p.getWires(g)
		switch {
		case g.isEntangler():
			if f.endsRegion(wires[0]) || f.endsRegion(wires[1]) {
				f.beginRegion()
			}
			if depth.isConditional() || len(f.regions) > maxRegions {
				return nil
			}
			f.addEntangler(g)
		case g.opcode == opUnitary1Q && !depth.isConditional():
			f.pending[wires[0]] = f.pending[wires[0]].Then(g.getSU2())
		case g.opcode == opSymbolicRZ && !depth.isConditional() && f.use[wires[0]] != afterRegion && len(f.wires) <= network.MaxRotationQubits:
			f.addSymbolicRZ(g)
		default:
			f.addAfterRegion(g)
		}
		for _, w := range wires {
			if g.opcode == opMeasure {
				measuredIn[w] = len(f.regions)
			} else if g.opcode != opBarrier && (g.width > 1 || !g.opcode.isUnitary()) {
				measuredIn[w] = 0
			}
		}
	}
	// A later region may act on any wire, which would turn a final measurement into a mid-circuit one.
	if slices.ContainsFunc(f.wires, func(w wire) bool { return measuredIn[w] != 0 && measuredIn[w] < len(f.regions) }) {
		return nil
	}
	for w := range wire(p.wireCount) {
		f.flushPending(w, len(f.regions))
	}
	return f
}

// selectWires sets f.wires and f.qubitOf, and returns the number of entanglers.
func (f *pauliForm) selectWires(gates []gate) (entanglerCount int) {
	for i := range gates {
		if g := &gates[i]; g.isEntangler() {
			f.qubitOf[g.pair[0]], f.qubitOf[g.pair[1]] = 0, 0
			entanglerCount++
		}
	}
	for w := range f.qubitOf {
		if f.qubitOf[w] != none {
			f.qubitOf[w], f.wires = int32(len(f.wires)), append(f.wires, wire(w))
		}
	}
	return entanglerCount
}

// endsRegion reports whether the next entangler on w must be in a new region. A region that is too wide
// for rotations holds only Cliffords.
func (f *pauliForm) endsRegion(w wire) bool {
	if f.use[w] == inRegion && len(f.wires) > network.MaxRotationQubits {
		_, nonCliffordCount := decomposeEuler(f.pending[w], f.lowered.tolerance)
		return nonCliffordCount > 0
	}
	return f.use[w] == afterRegion
}

func (f *pauliForm) beginRegion() {
	f.regions, f.between = append(f.regions, network.NewRegion(len(f.wires), f.lowered.tolerance)), append(f.between, nil)
	clear(f.use)
}

// flushPending moves the pending gate of w to f.between[index].
func (f *pauliForm) flushPending(w wire, index int) {
	if u := f.pending[w].Normalized(); !f.lowered.absorbIdentity(u) {
		f.between[index] = append(f.between[index], newUnitary1Q(w, u))
	}
	f.pending[w] = kak.I
}

func (f *pauliForm) addAfterRegion(g *gate) {
	after := len(f.regions)
	for _, w := range f.lowered.getWires(g) {
		f.flushPending(w, after)
		f.use[w] = afterRegion
	}
	f.between[after] = append(f.between[after], *g)
}

// enterRegion adds the pending gate of w to the current region, or before it if it is the first on w.
func (f *pauliForm) enterRegion(w wire) {
	last := len(f.regions) - 1
	if f.use[w] == beforeRegion {
		f.flushPending(w, last)
	}
	if !f.lowered.absorbIdentity(f.pending[w]) {
		rotations, _ := decomposeEuler(f.pending[w], f.lowered.tolerance)
		for _, r := range rotations {
			f.regions[last].AddRotation(r.angle, [2]int32{f.qubitOf[w]}, [2]network.Axis{r.axis})
		}
	}
	f.pending[w], f.use[w] = kak.I, inRegion
}

func (f *pauliForm) addSymbolicRZ(g *gate) {
	last, w := len(f.regions)-1, g.pair[0]
	if f.use[w] == beforeRegion {
		f.flushPending(w, last)
		f.between[last] = append(f.between[last], *g)
		return
	}
	f.enterRegion(w)
	f.regions[last].AddSymbolicRZ(g.ref+1, f.qubitOf[w])
}

func (f *pauliForm) addEntangler(g *gate) {
	region, qubits := f.regions[len(f.regions)-1], [2]int32{f.qubitOf[g.pair[0]], f.qubitOf[g.pair[1]]}
	for _, w := range g.pair {
		f.enterRegion(w)
	}
	if g.opcode == opCanonical2Q {
		for i, axis := range [...]network.Axis{network.X, network.Y, network.Z} {
			region.AddRotation(-2*g.values[i], qubits, [2]network.Axis{axis, axis})
		}
		return
	}
	f.lowered.addGlobalPhase(g.getAngle() / 4)
	region.AddRotation(-g.getAngle()/2, qubits, [2]network.Axis{network.Z, network.Z})
	for _, q := range qubits {
		region.AddRotation(g.getAngle()/2, [2]int32{q}, [2]network.Axis{network.Z})
	}
}

// axisRotation is a one-qubit rotation about a Pauli axis.
type axisRotation struct {
	axis  network.Axis
	angle float64
}

func (r axisRotation) getSU2() kak.SU2 {
	return [...]func(float64) kak.SU2{network.X: kak.RX, network.Y: kak.RY, network.Z: kak.RZ}[r.axis](r.angle)
}

// basisChanges gives, for each axis, a Clifford rotation that maps it to Z.
var basisChanges = [...]axisRotation{network.X: {network.Y, -math.Pi / 2}, network.Y: {network.X, math.Pi / 2}, network.Z: {network.Z, 0}}

// basisGates gives the gates of basisChanges.
var basisGates = [...]kak.SU2{network.X: basisChanges[network.X].getSU2(), network.Y: basisChanges[network.Y].getSU2(), network.Z: kak.I}

// decomposeEuler returns the Euler decomposition of u with the fewest non-Clifford angles, and their number.
func decomposeEuler(u kak.SU2, tolerance float64) (best [5]axisRotation, fewest int) {
	if u.Identity(tolerance) {
		return best, 0
	}
	axes := [...]network.Axis{network.Z, network.X, network.Y}
	fewest = len(best)
	for i := 0; i < len(axes)*len(axes) && fewest > 1; i++ {
		first, last := axes[i/len(axes)], axes[i%len(axes)]
		core := basisGates[first].Inverse().Then(u).Then(basisGates[last])
		before, theta, after := core.Euler()
		if core.Diagonal(tolerance / 2) {
			before, after = before+after, 0
		} else if core.Antidiagonal(tolerance / 2) {
			before, after = before-after, 0
		}
		count := 0
		for _, angle := range [...]float64{before, theta, after} {
			if _, isClifford := network.CountQuarterTurns(angle, tolerance); !isClifford {
				count++
			}
		}
		if count < fewest {
			undo := axisRotation{basisChanges[last].axis, -basisChanges[last].angle}
			best, fewest = [...]axisRotation{basisChanges[first], {network.Z, before}, {network.Y, theta}, {network.Z, after}, undo}, count
		}
	}
	return best, fewest
}
