package noise_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/sim"
)

func ExampleModel() {
	model := noise.Model{Depolarizing: noise.PerGate{"1q": 0.001, "2q": 0.02}, Read1Given0: 0.01, Read0Given1: 0.03}
	noisy, err := model.Apply(circuit.New(2).H(0).CX(0, 1).MeasureAll(), noise.ALAP)
	if err != nil {
		log.Fatal(err)
	}
	probabilities, err := sim.Probabilities(context.Background(), noisy)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", probabilities["11"])
	// Output: 0.4659
}

func TestModelHasItsAnalyticValues(t *testing.T) {
	for name, test := range map[string]struct {
		model    noise.Model
		c        *circuit.Circuit
		expected float64 // ⟨Z⟩ of qubit 0
	}{
		"the most specific key applies": {
			noise.Model{Depolarizing: noise.PerGate{"all": 0.1, "1q": 0.2, "z": 0, "cz": 0.3}}, circuit.New(2).X(0).Z(0).CZ(0, 1).CX(0, 1), -0.8 * 0.7 * 0.9,
		},
		"measure and reset only if named": {
			noise.Model{Depolarizing: noise.PerGate{"all": 0.5, "reset": 0.1}}, circuit.New(1).X(0).Reset(0).MeasureAll(), 0.9,
		},
		"noise precedes a measurement": {noise.Model{Depolarizing: noise.PerGate{"measure": 0.1}}, circuit.New(1).MeasureAll(), 0.9},
		"relaxation in gates and idle times": {
			noise.Model{T1: 10, Duration: noise.PerGate{"all": 1}}, circuit.New(2).X(0).Barrier().X(1).X(1).Barrier(), 1 - 2*math.Exp(-0.3),
		},
		"dephasing without T1": {noise.Model{T2: 10, Duration: noise.PerGate{"h": 1}}, circuit.New(1).H(0).H(0), math.Exp(-0.1)},
	} {
		noisy, err := test.model.Apply(test.c, noise.ALAP)
		if err != nil {
			t.Fatal(err)
		}
		result, err := sim.Run(t.Context(), noisy, sim.Options{Paulis: []string{"Z0"}})
		if err != nil {
			t.Fatal(err)
		}
		assertNear(t, name, result.Expectations[0], test.expected)
	}
}

func TestModelMeasuresAnUnmeasuredCircuit(t *testing.T) {
	noisy, err := (&noise.Model{Read1Given0: 0.1, Read0Given1: 0.3}).Apply(circuit.New(2).X(0), noise.ALAP)
	if err != nil {
		t.Fatal(err)
	}
	probabilities, err := sim.Probabilities(t.Context(), noisy)
	if err != nil {
		t.Fatal(err)
	}
	assertNear(t, "the probability of no error", probabilities["01"], 0.9*0.7)
}

func TestModelRejectsInvalidValues(t *testing.T) {
	for expected, model := range map[string]noise.Model{
		`unknown gate "cnot"`:                {Depolarizing: noise.PerGate{"cnot": 0.1}},
		"of 2q must be from 0 to 1, not 2":   {Depolarizing: noise.PerGate{"2q": 2}},
		"gate time of c3x must be from 0":    {Duration: noise.PerGate{"c3x": math.NaN()}},
		"not negative, but are -1 s":         {T1: -1},
		"T2 of 3 s exceeds":                  {T1: 1, T2: 3},
		"no effect without gate times":       {T1: 1},
		"from 0 to 1, not 0 and 1.5":         {Read0Given1: 1.5},
		"measures into none of its 1 classi": {Read0Given1: 0.5},
	} {
		if _, err := model.Apply(circuit.New(1).Bits("c", 1).X(0), noise.ALAP); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got error %v, expected %q", err, expected)
		}
	}
}
