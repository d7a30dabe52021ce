package draw

import (
	"testing"

	"github.com/qneuron/qneuron/circuit"
)

func TestSymbolicAngles(t *testing.T) {
	op := circuit.New(1).ApplyExpr(circuit.U, 0, circuit.Param("θ").Scale(2), circuit.Const(0.25), circuit.Param("a\nb")).At(0)
	if got, expected := formatParameters(op), "2*θ, 0.25, a?b"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
