package device

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/testkit"
)

func TestLoweredConditionsAreLoadableAndEquivalent(t *testing.T) {
	d, _ := Named("nighthawk", Options{})
	for relation := range circuit.GreaterOrEqual + 1 {
		for _, bits := range [][2]int{{0, 3}, {0, 2}, {1, 2}, {1, 1}} {
			for value := range int64(9) {
				cond := &circuit.Condition{First: bits[0], Width: bits[1], Relation: relation, Value: big.NewInt(value)}
				source := circuit.New(1).Bits("c", 3).Add(circuit.Op{Gate: circuit.If, Cond: cond}).X(0).Else().SX(0).End()
				lowered, err := d.LowerConditions(source)
				if err != nil || d.findUnloadable(lowered) != "" {
					t.Fatal(cond, err)
				}
				for clbits := range uint64(8) {
					if testkit.DistanceUpToPhase(testkit.Unitary(selectBranches(source, clbits)), testkit.Unitary(selectBranches(lowered, clbits))) > 1e-9 {
						t.Fatalf("%v differs after lowering, on the bits %03b", cond, clbits)
					}
				}
			}
		}
	}
	wide := circuit.New(1).Bits("c", 30).Add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{Width: 30, Relation: circuit.Greater, Value: big.NewInt(5)}}).X(0).End()
	if _, err := d.LowerConditions(wide); err == nil || !strings.Contains(err.Error(), "selects more than 1024 values") {
		t.Errorf("got error %v", err)
	}
	if err := d.Check(circuit.New(1).Bits("_data", 1)); err == nil || !strings.Contains(err.Error(), `named "_data"`) {
		t.Errorf("got error %v", err)
	}
}

func TestReadoutFollowsTheNewerCalibration(t *testing.T) {
	for flipDate, expected := range map[string]string{"2026-01-01": "0.002 0.003 0.001", "2026-03-01": "0.04 0.06 0.02"} {
		d, err := Read(strings.NewReader(`{"n_qubits": 1, "basis_gates": ["rz", "sx"]}`), strings.NewReader(strings.ReplaceAll(`{"qubits": [[
			{"name": "readout_error", "value": 0.002, "date": "2026-02-01T00:00:00Z"},
			{"name": "prob_meas0_prep1", "value": 0.06, "date": "DATE 00:00:00+01:00"},
			{"name": "prob_meas1_prep0", "value": 0.02, "date": "DATE 00:00:00+01:00"}]], "gates": []}`, "DATE", flipDate)), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if q := d.Qubit(0); fmt.Sprintf("%.6g %.6g %.6g", q.ReadoutError, q.Read0Given1, q.Read1Given0) != expected {
			t.Errorf("with flip probabilities of %s: got %+v, expected %s", flipDate, q, expected)
		}
	}
}
