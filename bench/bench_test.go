package main

import (
	"fmt"
	"io"
	"log"
	"math/cmplx"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/sim"
)

// Each family matches the reference simulator, and entangles every qubit.
func TestFamilies(t *testing.T) {
	for _, f := range families {
		for _, qubits := range []int{minQubits, 10, 12} {
			c := f.newCircuit(qubits, 1)
			got, err := sim.Statevector(t.Context(), c)
			if err != nil {
				t.Fatal(err)
			}
			if d := testkit.Distance(got, testkit.State(c)); !(d < 1e-12) {
				t.Errorf("%s on %d qubits has error %g", f.name, qubits, d)
			}
			for q := range qubits {
				if qubits > minQubits && reducedDeterminant(got, q) < 1e-9 {
					t.Errorf("%s on %d qubits leaves qubit %d unentangled", f.name, qubits, q)
				}
			}
		}
	}
}

// reducedDeterminant returns the determinant of the reduced density matrix of qubit q.
func reducedDeterminant(state []complex128, q int) float64 {
	var rho [2][2]complex128
	for i, z := range state {
		for other := range 2 {
			rho[i>>q&1][other] += z * cmplx.Conj(state[i&^(1<<q)|other<<q])
		}
	}
	return real(rho[0][0]*rho[1][1] - rho[0][1]*rho[1][0])
}

func TestSavedCircuitsCanBeLoaded(t *testing.T) {
	directory := t.TempDir()
	for _, s := range []settings{
		{qubits: "6", families: "qft,isa", outputDirectory: directory},
		{files: []string{filepath.Join(directory, "isa_6.qasm")}},
	} {
		var out strings.Builder
		if err := s.runBenchmarks(t.Context(), log.New(&out, "", 0)); err != nil || !strings.Contains(out.String(), "isa_6") {
			t.Errorf("%+v: %v, printing %q", s, err, out.String())
		}
	}
}

func TestInvalidSettingsAreRejected(t *testing.T) {
	for expected, s := range map[string]settings{
		`"3"`:     {qubits: "3", families: "qft"},
		`"many"`:  {qubits: "many", families: "qft"},
		`"shor"`:  {qubits: "6", families: "shor"},
		`"0"`:     {qubits: "6", families: "qft", threads: "1,0"},
		"missing": {files: []string{"missing.qasm"}},
	} {
		if err := s.runBenchmarks(t.Context(), log.New(io.Discard, "", 0)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%+v: got %v, expected an error naming %s", s, err, expected)
		}
	}
}

// BenchmarkFamilies is for profiles; the command prints the comparison.
func BenchmarkFamilies(b *testing.B) {
	for _, qubits := range []int{12, 16, 20, 24} {
		for _, precision := range []sim.Precision{sim.Single, sim.Double} {
			for _, f := range families {
				b.Run(fmt.Sprintf("%d/%d/%s", qubits, precision, f.name), func(b *testing.B) {
					c := f.newCircuit(qubits, 1)
					options := sim.Options{Method: sim.MethodStatevector, Precision: precision, Amplitudes: []string{strings.Repeat("0", qubits)}}
					for b.Loop() {
						if _, err := sim.Run(b.Context(), c, options); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
