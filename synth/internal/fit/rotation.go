package fit

import (
	"math"
	"math/bits"
)

// Rotation is the real gate exp(θA/2) with a free angle θ. Its generator A = ±XˣZᶻ maps
// basis state i to ±(−1)^|i&Z| times state i^X. X&Z must have odd parity, which makes A
// antisymmetric.
type Rotation struct {
	X, Z     uint64
	Negative bool
}

// A boundRotation is a [Rotation] with a known angle.
type boundRotation struct {
	x, z, top uint64
	sign      float64 // of the generator
	angle     float64
	cos       float64
	sin       [2]float64 // times the generator's sign, by the parity of i&z
}

func newBoundRotation(r Rotation) boundRotation {
	t := boundRotation{x: r.X, z: r.Z, top: 1 << (bits.Len64(r.X) - 1), sign: 1}
	if r.Negative {
		t.sign = -1
	}
	return t
}

func (t *boundRotation) setAngle(angle float64) {
	sin, cos := math.Sincos(t.sign * angle / 2)
	t.angle, t.cos, t.sin = angle, cos, [2]float64{sin, -sin}
}

func (t *boundRotation) applyTo(state []float64) {
	x, z, top, cos := t.x, t.z, t.top, t.cos
	for i := uint64(0); i < uint64(len(state)); i = (i + top + 1) &^ top {
		u, v, sin := state[i], state[i^x], t.sin[bits.OnesCount64(i&z)&1]
		state[i], state[i^x] = cos*u-sin*v, cos*v+sin*u
	}
}

// applyAndDifferentiate applies t to state, and stores scale·A·state in the given lane of
// column.
func (t *boundRotation) applyAndDifferentiate(state []float64, column panel, lane int, scale float64) {
	x, z, top, cos := t.x, t.z, t.top, t.cos
	scales := [2]float64{scale * t.sign, -scale * t.sign}
	column, lane = column[:len(state)], lane&(laneCount-1)
	for i := uint64(0); i < uint64(len(state)); i = (i + top + 1) &^ top {
		parity := bits.OnesCount64(i&z) & 1
		u, v, sin := state[i], state[i^x], t.sin[parity]
		u, v = cos*u-sin*v, cos*v+sin*u
		state[i], state[i^x] = u, v
		column[i][lane], column[i^x][lane] = -scales[parity]*v, scales[parity]*u
	}
}

// Apply applies rotations to state in order and in place, with one element of angles each.
func Apply(state []float64, rotations []Rotation, angles []float64) {
	for k, r := range rotations {
		t := newBoundRotation(r)
		t.setAngle(angles[k])
		t.applyTo(state)
	}
}
