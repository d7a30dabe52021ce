package compile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

// The device is a line of six with a seventh qubit on a junction, whose coupler is good or bad.
func TestLineReplacesANoisyJunction(t *testing.T) {
	for junctionError, expectsJunction := range map[float64]bool{0.003: true, 0.1: false} {
		pairs := []string{"[0, 1]", "[1, 2]", "[2, 3]", "[3, 4]", "[4, 5]", "[2, 6]"}
		var gates []string
		for q := range 7 {
			gates = append(gates, fmt.Sprintf(`{"gate": "sx", "qubits": [%d]}`, q))
		}
		for i, pair := range pairs {
			gates = append(gates, fmt.Sprintf(`{"gate": "cz", "qubits": %s, "parameters": [{"name": "gate_error", "value": %v}]}`, pair, []float64{0.003, junctionError}[i/5]))
		}
		d, err := device.Read(strings.NewReader(`{"n_qubits": 7, "basis_gates": ["rz", "sx", "cz"], "coupling_map": [`+strings.Join(pairs, ",")+`]}`),
			strings.NewReader(`{"qubits": [[], [], [], [], [], [], []], "gates": [`+strings.Join(gates, ",")+`]}`), device.Options{})
		if err != nil {
			t.Fatal(err)
		}
		result, err := Neuron(t.Context(), perceptron.Quadratic{Weights: hsgs.MustParse("-++-+-++"), Merge: true}, hsgs.MustParse("++++++++"), d, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if used := result.Circuit.UsedQubits(); slices.Contains(used, 6) != expectsJunction || !result.Verified {
			t.Errorf("with an error of %v at the junction, the circuit is on the qubits %v", junctionError, used)
		}
	}
}
