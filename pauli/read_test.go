package pauli_test

import (
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/pauli"
)

func ExampleReadSum() {
	sum, err := pauli.ReadSum(strings.NewReader("0.5 Z0 Z1\n-2 XI\n"), 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum, sum.ApplyLayout([]int{7, 3}))
	// Output: [{0.5 Z1 Z0} {-2 X1}] [{0.5 Z7 Z3} {-2 X3}]
}

var validSums = []string{
	"-1.5 III\n0.25 XIZ\n1 IYI",
	"\ufeff# comment\r\n-1.5\r\n\r\n2.5e-1 * x2 z0 # comment\r\n1 Y1\r\n",
	"term,coefficient\r\"III\",\"−1.5\"\rXIZ;0.25\rY1\t1\r",
	"(-1.5+0j) [] +\n(0.25+0j) [Z0 X2] +\n1.0 [Y1]",
	"- 1.5 * III\n+ 0.25 * XIZ\n+ 1.0 * IYI",
	` [["III", -1.5], ["X2 Z0", 0.25], ["IYI", 1]]`,
	`{"III": -1.5, "XIZ": 0.25, "IYI": 1}`,
	`{"name": "test", "terms": ["III", "XIZ", "IYI"], "coefficients": [-1.5, 0.25, 1]}`,
}

func TestReadSumAcceptsEveryForm(t *testing.T) {
	const expected = "[{-1.5 I0} {0.25 X2 Z0} {1 Y1}]"
	for _, source := range validSums {
		if sum, err := pauli.ReadSum(strings.NewReader(source), 3); err != nil || fmt.Sprint(sum) != expected || sum.QubitCount() != 3 {
			t.Errorf("%q: got %v, %v", source, sum, err)
		}
	}
}

func TestReadSumRejectsInvalidInput(t *testing.T) {
	for source, expected := range map[string]string{
		"# nothing":         "has no terms",
		"[]":                "has no terms",
		"1 XX\n1 XXX":       `line 2: observable "XXX" has 3 letters for 2 qubits`,
		"0.5\n-1.25":        "2 coefficients but no Pauli strings",
		"XY,":               "has no coefficient",
		",1":                "a cell is empty",
		"#N/A,XY":           "has no coefficient",
		"XY,(0.5)":          "may mean a negative number",
		"0.5j XY":           "0.5j is not a finite real number",
		"nan XY":            "nan is not a finite real number",
		"1e999 XY":          "1e999 is not a finite real number",
		"0,5 Z0":            "extra number 5",
		"XY;-1,5":           "extra number -1; remove any index column, and write decimals with a point",
		"Z0,1,5":            "extra number 1",
		"1 Z2":              "qubit index from 0 to 1",
		`[["XX"]]`:          "term 1",
		`[["XX", 1]`:        "expected JSON",
		`[["XX", 1]] []`:    "not one complete JSON value",
		`[["XX", null]]`:    "is null",
		`{"XX": "1"}`:       "expected JSON",
		`{"XX":1, "XX":2}`:  "duplicate",
		`{"terms": ["XX"]}`: "1 term but 0 coefficients",
	} {
		if _, err := pauli.ReadSum(strings.NewReader(source), 2); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", source, err, expected)
		}
	}
}

func FuzzReadSum(f *testing.F) {
	for _, source := range validSums {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		sum, err := pauli.ReadSum(strings.NewReader(source), 3)
		if err != nil {
			return
		}
		for _, term := range sum {
			if math.IsNaN(term.Coefficient) || math.IsInf(term.Coefficient, 0) || sum.QubitCount() > 3 {
				t.Fatalf("%q gave %v", source, sum)
			}
		}
	})
}
