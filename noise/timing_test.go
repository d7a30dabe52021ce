package noise_test

import (
	"math"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/sim"
)

func TestQubitDecaysThroughoutABox(t *testing.T) {
	gap := &circuit.Duration{Terms: []circuit.DurationTerm{{Factor: 1, Stretch: &circuit.Stretch{Name: "gap"}}}}
	// The pulse is centered, so the qubit is excited for half of the box.
	c := circuit.New(1).Box(&circuit.Duration{Seconds: 100e-6}).DelayFor(gap, 0).X(0).DelayFor(gap, 0).End().MeasureAll()
	noisy, err := (&noise.Model{T1: 50e-6}).Apply(c, noise.ALAP)
	if err != nil {
		t.Fatal(err)
	}
	probabilities, err := sim.Probabilities(t.Context(), noisy)
	if expected := math.Exp(-1); err != nil || math.Abs(probabilities["1"]-expected) > 1e-6 {
		t.Errorf("got %v and the error %v, expected the probability %v for 1", probabilities, err, expected)
	}
}
