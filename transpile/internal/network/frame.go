package network

import (
	"math/bits"
	"slices"
)

// Axis is a one-qubit Pauli operator. The product of two axes is their XOR, up to a phase.
type Axis uint8

// The axes. The low bit is the X component, and the high bit the Z component.
const (
	I Axis = iota
	X
	Z
	Y
)

func (a Axis) anticommutes(b Axis) bool { return a != I && b != I && a != b }

const wordCount = MaxQubits / 64

// pauli is the operator i^phase · X^x · Z^z.
type pauli struct {
	pauliBits
	phase uint8
}

type pauliBits struct{ x, z [wordCount]uint64 }

func (p *pauliBits) anticommutes(q *pauliBits) bool {
	var parity uint64
	for i := range wordCount {
		parity ^= p.x[i]&q.z[i] ^ p.z[i]&q.x[i]
	}
	return bits.OnesCount64(parity)&1 != 0
}

func (p *pauliBits) countSupport() (count int) {
	for i := range wordCount {
		count += bits.OnesCount64(p.x[i] | p.z[i])
	}
	return count
}

// multiply replaces p by i^phase · p · q.
func (p *pauli) multiply(q *pauli, phase uint8) {
	var parity uint64
	for i := range wordCount {
		parity ^= p.z[i] & q.x[i]
		p.x[i] ^= q.x[i]
		p.z[i] ^= q.z[i]
	}
	p.phase = (p.phase + q.phase + phase + 2*uint8(bits.OnesCount64(parity))) & 3
}

// rotate replaces p by R†·p·R, where R is a rotation about generator by quarterTurns·π/2.
func (p *pauli) rotate(generator *pauli, quarterTurns int) {
	switch turns := uint8(quarterTurns & 3); {
	case turns == 0 || !p.anticommutes(&generator.pauliBits):
	case turns == 2:
		p.phase ^= 2
	default:
		p.multiply(generator, turns+2)
	}
}

// frame is the inverse tableau of a Clifford C: for each qubit, the images C†·X·C and C†·Z·C.
type frame [][2]pauli

// newFrame returns the frame that moves each input qubit q to layout[q].
func newFrame(layout []int32) frame {
	f := make(frame, len(layout))
	for q, vertex := range layout {
		f[vertex][0].x[q/64], f[vertex][1].z[q/64] = 1<<(q%64), 1<<(q%64)
	}
	return f
}

func (f frame) getImage(qubit int32, axis Axis) pauli {
	if axis != Y {
		return f[qubit][axis>>1]
	}
	image := f[qubit][0]
	image.multiply(&f[qubit][1], 1)
	return image
}

// getAxis returns the factor on qubit of C·p·C†.
func (f frame) getAxis(qubit int32, p *pauliBits) (axis Axis) {
	if p.anticommutes(&f[qubit][1].pauliBits) {
		axis = X
	}
	if p.anticommutes(&f[qubit][0].pauliBits) {
		axis |= Z
	}
	return axis
}

// rotate appends a Clifford rotation that acts only on qubit. generator is the image of its axis.
func (f frame) rotate(qubit int32, generator *pauli, quarterTurns int) {
	f[qubit][0].rotate(generator, quarterTurns)
	f[qubit][1].rotate(generator, quarterTurns)
}

// applyEntangler appends e to the Clifford.
func (f frame) applyEntangler(e entangler) {
	images := [2]pauli{f.getImage(e.qubits[0], e.axes[0]), f.getImage(e.qubits[1], e.axes[1])}
	for side, q := range e.qubits {
		for k, axis := range [...]Axis{X, Z} {
			if axis != e.axes[side] {
				f[q][k].multiply(&images[1-side], 0)
			}
		}
	}
}

// entangler is a CZ in another local basis: it negates the states on which both axes are −1. Up to
// one-qubit gates, its nine forms are all the Cliffords that take one native two-qubit gate.
type entangler struct {
	qubits [2]int32
	axes   [2]Axis
}

const entanglerFormCount = 9

func getAxes(form int) [2]Axis { return [2]Axis{Axis(form/3 + 1), Axis(form%3 + 1)} }

// conjugate returns the factors of a Pauli string after an entangler with the given axes.
func conjugate(axes [2]Axis, a, b Axis) (Axis, Axis) {
	newA, newB := a, b
	if b.anticommutes(axes[1]) {
		newA ^= axes[0]
	}
	if a.anticommutes(axes[0]) {
		newB ^= axes[1]
	}
	return newA, newB
}

// schedule holds the two-qubit depth of each qubit.
type schedule []int32

func (s schedule) getFinish(qubits [2]int32) int32 { return max(s[qubits[0]], s[qubits[1]]) + 1 }

func (s schedule) addGate(qubits [2]int32) {
	finish := s.getFinish(qubits)
	s[qubits[0]], s[qubits[1]] = finish, finish
}

func (s schedule) getDepth() int { return int(slices.Max(s)) }
