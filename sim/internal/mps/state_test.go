package mps

import (
	"errors"
	"math"
	"testing"

	"github.com/qneuron/qneuron/circuit"
)

func TestBudgetsStopTheSimulation(t *testing.T) {
	const qubitCount = 50
	for expected, options := range map[error]Options{
		nil:           {MaxCost: math.Inf(1), MaxGateCost: math.Inf(1)},
		ErrOverBudget: {MaxCost: 1e4, MaxGateCost: math.Inf(1)},
		ErrCostlyGate: {MaxCost: math.Inf(1), MaxGateCost: 1e4},
	} {
		options.Context = t.Context()
		s := New(ChooseLayout(qubitCount, nil), &options)
		s.Apply2Q(circuit.RXX.Matrix4(1), 0, qubitCount-1)
		if err := s.Flush(); !errors.Is(err, expected) {
			t.Errorf("got error %v, expected %v", err, expected)
		}
	}
}
