package pauli_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
)

func ExampleParse() {
	observable, err := pauli.Parse("XIYZ", 4)
	if err != nil {
		log.Fatal(err)
	}
	x, z := observable.Masks()
	fmt.Printf("%v, x=%04b z=%04b\n", observable, x, z)
	// Output: X3 Y1 Z0, x=1010 z=0011
}

func TestDenseAndSparseFormsAgree(t *testing.T) {
	rng := stats.NewRand(1, 0)
	for range 200 {
		letters := make([]byte, 1+rng.IntN(200))
		for i := range letters {
			letters[i] = "IXYZ"[rng.IntN(4)]
		}
		dense, err := pauli.Parse(string(letters), len(letters))
		if err != nil {
			t.Fatal(err)
		}
		sparse, err := pauli.Parse(strings.ToLower(dense.String()), len(letters))
		if err != nil {
			t.Fatal(err)
		}
		for i, letter := range letters {
			if qubit := len(letters) - 1 - i; dense.At(qubit).String() != string(letter) || sparse.At(qubit) != dense.At(qubit) {
				t.Fatalf("%s: qubit %d has %v and %v, expected %c", letters, qubit, dense.At(qubit), sparse.At(qubit), letter)
			}
		}
	}
}

func TestSetReplacesAnOperator(t *testing.T) {
	s, _ := pauli.Parse("ZYX", 3)
	s.Set(1, pauli.I)
	s.Set(0, pauli.Z)
	s.Set(70, pauli.Y)
	if expected := "Y70 Z2 Z0"; s.String() != expected || s.At(1000) != pauli.I {
		t.Errorf("got %v, expected %s", s, expected)
	}
}

func TestParseRejectsInvalidText(t *testing.T) {
	for text, expected := range map[string]string{
		"":      "has 0 letters for 3 qubits",
		"XXXX":  "has 4 letters for 3 qubits",
		"XQX":   "expected I, X, Y or Z, found 'Q'",
		"X0 Z3": "a qubit index from 0 to 2",
		"X0 Z":  "a qubit index from 0 to 2",
		"I1 Z1": "names qubit 1 twice",
	} {
		if _, err := pauli.Parse(text, 3); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got error %v, expected %q", text, err, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"XIZ", "III", "x2 Z0", "Z", "X99999999999999999999", "é"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := pauli.Parse(text, 3)
		if err != nil {
			return
		}
		if again, err := pauli.Parse(s.String(), 3); err != nil || again.String() != s.String() {
			t.Errorf("%q parses as %v, and that as %v with error %v", text, s, again, err)
		}
	})
}
