// Package network resynthesizes a unitary circuit on a coupling graph, as a Pauli network.
//
// A [Region] commutes every Clifford gate to the end of a circuit, which leaves a list of Pauli
// rotations and one Clifford. [Synthesize] searches for two-qubit Cliffords on the edges of a graph
// that reduce each rotation in turn to one qubit, and then eliminates the remaining Clifford. Two
// rotations change order only if they commute, so the result equals the source up to a permutation of
// the qubits and a global phase, which [Region.ComputePhase] returns.
package network

import (
	"math"
	"slices"
)

const (
	// MaxQubits is the width of the largest region. Clifford elimination takes cubic time.
	MaxQubits = 256
	// MaxRotationQubits is the width of the largest region with non-Clifford rotations, because the
	// search stores the support of a rotation in one word.
	MaxRotationQubits = 64
	// maxMergeDistance bounds how many rotations a new one is commuted past, so that merging takes linear time.
	maxMergeDistance = 2048
)

// rotation is exp(−i·angle·pauli/2).
type rotation struct {
	pauli
	angle  float64
	symbol int32 // if not 0, an unknown factor of angle
}

// Region is a unitary in the form of Pauli rotations followed by a Clifford.
type Region struct {
	rotations []rotation
	clifford  frame
	factors   []cliffordRotation // of clifford, in order, which also determine its global phase
	latest    map[pauliBits]int  // the index of the last rotation about each Pauli string
	tolerance float64
}

// NewRegion returns the identity on qubitCount qubits. An angle within tolerance of a multiple of π/2
// is rounded to it.
func NewRegion(qubitCount int, tolerance float64) *Region {
	return &Region{clifford: newFrame(newIdentityLayout(qubitCount)), latest: map[pauliBits]int{}, tolerance: tolerance}
}

// CountQuarterTurns returns the multiple of π/2 nearest to angle, and whether it is within tolerance.
func CountQuarterTurns(angle, tolerance float64) (count int, isClifford bool) {
	nearest := math.Round(angle / (math.Pi / 2))
	return int(nearest), math.Abs(angle-nearest*math.Pi/2) <= tolerance
}

// AddRotation appends a rotation by angle about the product of axes on qubits. The second axis is I
// for a one-qubit rotation.
func (r *Region) AddRotation(angle float64, qubits [2]int32, axes [2]Axis) {
	if angle == 0 {
		return
	}
	generator, support := r.clifford.getImage(qubits[0], axes[0]), qubits[:1]
	if axes[1] != I {
		generator.multiply(new(r.clifford.getImage(qubits[1], axes[1])), 0)
		support = qubits[:]
	}
	turns, isClifford := CountQuarterTurns(angle, r.tolerance)
	if !isClifford {
		angle += r.takeMergeable(&generator)
		turns, isClifford = CountQuarterTurns(angle, r.tolerance)
	}
	if !isClifford {
		r.latest[generator.pauliBits], r.rotations = len(r.rotations), append(r.rotations, rotation{pauli: generator, angle: angle})
		return
	}
	if turns != 0 {
		r.factors = append(r.factors, cliffordRotation{qubits, axes, turns})
	}
	for _, q := range support {
		r.clifford.rotate(q, &generator, turns)
	}
}

// AddSymbolicRZ appends a rotation about Z by an unknown angle, which the caller identifies by a nonzero
// symbol. It is never merged.
func (r *Region) AddSymbolicRZ(symbol, qubit int32) {
	r.rotations = append(r.rotations, rotation{r.clifford.getImage(qubit, Z), 1, symbol})
}

// IsTwoLocal reports whether each rotation acts on at most two qubits, and the Clifford does not entangle.
func (r *Region) IsTwoLocal() bool {
	return !slices.ContainsFunc(r.rotations, func(entry rotation) bool { return entry.countSupport() > 2 }) &&
		!slices.ContainsFunc(r.clifford, func(images [2]pauli) bool { return images[0].countSupport()+images[1].countSupport() > 2 })
}

// takeMergeable removes an earlier rotation about ±generator that commutes with every later one, and
// returns its angle about generator. It returns 0 if there is none.
func (r *Region) takeMergeable(generator *pauli) float64 {
	index, ok := r.latest[generator.pauliBits]
	if !ok || len(r.rotations)-index > maxMergeDistance {
		return 0
	}
	for i := index + 1; i < len(r.rotations); i++ {
		if generator.anticommutes(&r.rotations[i].pauliBits) {
			return 0
		}
	}
	earlier := r.rotations[index]
	r.rotations[index] = rotation{}
	delete(r.latest, generator.pauliBits)
	return earlier.getAngleAbout(generator)
}

// getAngleAbout returns the angle of r about generator, which is its own Pauli string up to a sign.
func (r *rotation) getAngleAbout(generator *pauli) float64 {
	if r.phase != generator.phase {
		return -r.angle
	}
	return r.angle
}

// CountRotations returns the number of non-Clifford rotations that remain after merging.
func (r *Region) CountRotations() int {
	r.rotations = slices.DeleteFunc(r.rotations, func(entry rotation) bool { return entry.angle == 0 })
	clear(r.latest)
	return len(r.rotations)
}

func newIdentityLayout(qubitCount int) []int32 {
	layout := make([]int32, qubitCount)
	for q := range layout {
		layout[q] = int32(q)
	}
	return layout
}
