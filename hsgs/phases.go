package hsgs

import (
	"iter"
	"math"
)

// Phases is the generalization of a [Hypergraph] to arbitrary angles. Element e is the
// angle of the multi-controlled phase gate on the qubits of Edge(e), and element 0 is
// the global phase.
type Phases []float64

// CompilePhases returns the gates that multiply basis state j by exp(i·angles[j]), for
// every j below len(angles). It is the Möbius transform of angles, modulo 2π.
func CompilePhases(angles []float64) Phases {
	phases := make(Phases, len(angles))
	for j, angle := range angles {
		if phases[j] = angle; math.Abs(angle) > math.Pi {
			phases[j] = math.Atan2(math.Sincos(angle)) // exact also for a large angle
		}
	}
	for bit := 1; bit < len(phases); bit <<= 1 {
		for j := bit; j < len(phases); j = (j + 1) | bit {
			if phases[j] -= phases[j^bit]; phases[j] > math.Pi {
				phases[j] -= 2 * math.Pi
			} else if phases[j] <= -math.Pi {
				phases[j] += 2 * math.Pi
			}
		}
	}
	return phases
}

// Gates yields the qubits and the angle of each gate, in ascending order of edges.
// It omits angles that are zero up to rounding.
func (p Phases) Gates() iter.Seq2[Edge, float64] {
	const roundoff = 1e-15
	return func(yield func(Edge, float64) bool) {
		for e := 1; e < len(p); e++ {
			if math.Abs(p[e]) > roundoff && !yield(Edge(e), p[e]) {
				return
			}
		}
	}
}
