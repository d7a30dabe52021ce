package synth

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

func TestTruthTables(t *testing.T) {
	// The inputs are the lowest qubits, and qubit 3 is clean.
	chain := &tree{order: []int{3, 0, 1, 2}, parent: [regionSize]int{0: 3, 1: 0, 2: 1}}
	for name, g := range map[string]struct {
		inputs, result, gates int
		write                 func(s *sequence)
	}{
		"on to a clean qubit": {2, 3, 3, func(s *sequence) { s.andToAncilla(3, 0, 1) }},
		"two in place":        {2, 0, 4, func(s *sequence) { s.andInPlace(0, 3, 1) }},
		"three in place":      {3, 0, 6, func(s *sequence) { s.andThreeInPlace(0, 3, 1, 2) }},
		"two onwards":         {2, 1, 5, func(s *sequence) { s.andToNeighbor(0, 3, 1) }},
		"three onwards":       {3, 1, 7, func(s *sequence) { s.andToNeighbor(0, 3, 1, 2) }},
		"multiplexer":         {3, 3, 15, func(s *sequence) { s.andByMultiplexer(chain) }},
	} {
		var s sequence
		if g.write(&s); s.countTwoQubitGates() != g.gates {
			t.Errorf("%s: %d gates, expected %d", name, s.countTwoQubitGates(), g.gates)
		}
		columns := testkit.Unitary(s.appendTo(circuit.New(4)))
		for input := range 1 << g.inputs {
			wrong := 0.0
			for output, a := range columns[16*input:][:16] {
				if (output>>g.result&1 == 1) != (input == 1<<g.inputs-1) {
					wrong = math.Hypot(wrong, cmplx.Abs(a))
				}
			}
			if wrong > 1e-14 {
				t.Errorf("%s: on %03b the wrong result has amplitude %g", name, input, wrong)
			}
		}
	}
}
