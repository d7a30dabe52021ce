package recognize

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

func runProbe(c *circuit.Circuit) *Probe {
	p := NewProbe(c.Qubits())
	for op := range c.Expanded() {
		p.Apply(op)
	}
	return p
}

func TestApplyMatchesReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		c := testkit.RandomCircuit(rng, 5, 30, 3)
		p := runProbe(c)
		if d := testkit.DistanceUpToPhase(p.output, testkit.Evolve(c, p.input)); d > 1e-12 {
			t.Fatalf("distance %g from the reference simulator", d)
		}
	}
}

func TestGlobalPhase(t *testing.T) {
	if phase, ok := runProbe(circuit.New(3).RZ(0.6, 1).P(-0.6, 1)).GlobalPhase(1e-11); !ok || math.Abs(phase+0.3) > 1e-12 {
		t.Errorf("got %v, %v, expected -0.3", phase, ok)
	}
	if _, ok := runProbe(circuit.New(12).Controlled(circuit.P, circuit.Range(11), 11, 1e-9)).GlobalPhase(1e-11); ok {
		t.Error("a phase of 1e-9 on one amplitude was accepted as the identity")
	}
}

func TestDiagonal(t *testing.T) {
	p := runProbe(circuit.New(3).CCX(0, 2, 1))
	for _, hadamardQubit := range []int{-1, 0, 2} {
		if phases, _ := p.Diagonal(hadamardQubit, 1e-10); phases != nil {
			t.Errorf("hadamardQubit %d: got %v, expected nil", hadamardQubit, phases)
		}
	}
	phases, _ := p.Diagonal(1, 1e-10)
	for i, expected := range []float64{7: math.Pi} {
		if math.Abs(math.Abs(phases[i])-expected) > 1e-12 {
			t.Errorf("phase %d is %v, expected %v", i, phases[i], expected)
		}
	}
}
