package synth

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// The gadgets compute the AND of two or three qubits. Like relative-phase Toffoli gates,
// they are correct on basis states up to a phase, and they leave garbage on every qubit
// except the result. Neither affects a measurement of the final result.
//
// All are built from controlled reflections of one qubit. Conjugating a reflection
// by others changes its axis: it flips the qubit if the new axis lies on the equator,
// and only adds a phase if the new axis is Z.

// axis is a direction on the Bloch sphere.
type axis struct{ polar, azimuth float64 }

var (
	axisX  = axis{math.Pi / 2, 0}
	axisZ  = axis{0, 0}
	axisXZ = axis{math.Pi / 4, 0}           // swaps X and Z
	axisXY = axis{math.Pi / 2, math.Pi / 4} // swaps X and Y
	axisYZ = axis{math.Pi / 4, math.Pi / 2} // swaps Y and Z, and keeps X on the equator
)

// mirrorInEquator returns the mirror image of a in the equator, whose reflection acts on
// |1⟩ as a's acts on |0⟩.
func (a axis) mirrorInEquator() axis { return axis{math.Pi - a.polar, a.azimuth} }

// addControlledReflection adds a controlled rotation of target by π about the given axis,
// with one CZ.
func (s *sequence) addControlledReflection(control, target int, about axis) {
	s.conjugateByAxis(about, target, func() { s.cz(control, target) })
}

// conjugateByAxis conjugates the gates that write emits, so that they act about the given
// axis of target instead of Z.
func (s *sequence) conjugateByAxis(about axis, target int, write func()) {
	*s = append(*s, gate{circuit.RZ, target, noQubit, -about.azimuth})
	s.ry(-about.polar, target)
	write()
	s.ry(about.polar, target)
	*s = append(*s, gate{circuit.RZ, target, noQubit, about.azimuth})
}

// flipUnless flips the target where inner is 1, unless the one or two outer
// controls are all 1. With copied, the target starts as a copy of outer[0], and
// is treated as if it were 0 at no cost.
func (s *sequence) flipUnless(target, inner int, outer []int, copied bool) {
	axes := [][]axis{1: {axisXZ}, 2: {axisYZ, axisXY}}[len(outer)]
	for k, about := range axes {
		if copied && k == 0 {
			about = about.mirrorInEquator()
		}
		s.addControlledReflection(outer[k], target, about)
	}
	s.addControlledReflection(inner, target, axisX)
	for k, about := range slices.Backward(axes) {
		s.addControlledReflection(outer[k], target, about)
	}
}

// andToAncilla computes a AND b into the ancilla clean, which is adjacent to both, in 3
// gates.
func (s *sequence) andToAncilla(clean, a, b int) {
	s.addControlledReflection(a, clean, axisXZ)
	s.addControlledReflection(b, clean, axisZ)
	s.addControlledReflection(a, clean, axisXZ)
}

// andInPlace replaces center by center AND other, in 4 gates, of which only the third uses
// other. It moves center to the adjacent ancilla clean and applies andToAncilla, with the
// second gate of the move merged into the next gate.
func (s *sequence) andInPlace(center, clean, other int) {
	s.cx(center, clean)
	s.addControlledReflection(clean, center, axisXZ.mirrorInEquator())
	s.addControlledReflection(other, center, axisZ)
	s.addControlledReflection(clean, center, axisXZ)
}

// andThreeInPlace replaces center by its AND with its neighbors a and b, in 6 gates. It
// consumes the adjacent ancilla clean.
func (s *sequence) andThreeInPlace(center, clean, a, b int) {
	s.cx(center, clean)
	s.flipUnless(center, clean, []int{a, b}, false)
}

// andToNeighbor replaces result, a neighbor of center, by its AND with center and at most
// one other neighbor, in 5 or 7 gates. It consumes the adjacent ancilla clean.
func (s *sequence) andToNeighbor(center, clean, result int, others ...int) {
	s.cx(center, clean)
	s.flipUnless(center, result, append([]int{clean}, others...), true)
	s.cx(center, result)
}

// moveAncilla moves the clean ancilla at path[0] to the end of path, shifting the other
// qubits back by one position.
func (s *sequence) moveAncilla(path []int) {
	for i := 1; i < len(path); i++ {
		s.cx(path[i], path[i-1])
		s.cx(path[i-1], path[i])
	}
}
