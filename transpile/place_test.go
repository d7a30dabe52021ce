package transpile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
)

// The two ends of a line of three differ only in T2. The wire that idles must get the better one.
func TestPlacementAvoidsIdleDecoherence(t *testing.T) {
	c := circuit.New(3).SX(0, 1).CZ(0, 1)
	for range 5 {
		c.SX(1, 2).CZ(1, 2)
	}
	c.MeasureAll()
	for _, coherentEnd := range []int{0, 2} {
		var qubits, gates []string
		for q := range 3 {
			qubits = append(qubits, fmt.Sprintf(`[{"name": "T2", "value": %d}]`, map[bool]int{true: 200, false: 20}[q == coherentEnd]))
			gates = append(gates, fmt.Sprintf(`{"gate": "sx", "qubits": [%d]}`, q))
		}
		for _, pair := range []string{"0, 1", "1, 2"} {
			gates = append(gates, `{"gate": "cz", "qubits": [`+pair+`], "parameters": [{"name": "gate_error", "value": 0.01}, {"name": "gate_length", "value": 100}]}`)
		}
		d, err := device.Read(strings.NewReader(`{"n_qubits": 3, "basis_gates": ["rz", "sx", "cz"], "coupling_map": [[0, 1], [1, 2]]}`),
			strings.NewReader(`{"qubits": [`+strings.Join(qubits, ",")+`], "gates": [`+strings.Join(gates, ",")+`]}`), device.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if layout, err := Place(t.Context(), c, d); err != nil || !slices.Equal(layout, []int{coherentEnd, 1, 2 - coherentEnd}) {
			t.Errorf("with the long T2 on qubit %d: got the layout %v, error %v", coherentEnd, layout, err)
		}
	}
}
