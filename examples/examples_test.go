package examples_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestPrograms(t *testing.T) {
	for program, expected := range map[string]string{
		"hardware": "c[0] = measure $",
		"simulate": "simulated 0.0625, formula 0.0625",
		"count":    "N = 1024: 11 qubits, 2077 gates", // 2(N−1) signs, 3q one-qubit gates and the AND
	} {
		output, err := exec.CommandContext(t.Context(), "go", "run", "./"+program).CombinedOutput()
		if err != nil || !strings.Contains(string(output), expected) {
			t.Errorf("%s: %v; expected %q in:\n%s", program, err, expected, output)
		}
	}
}
