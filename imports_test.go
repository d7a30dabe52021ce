package qneuron

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/qneuron/qneuron/"

// mayImport is the import graph of docs/architecture.md. An edge also permits
// everything that it reaches, and every package may use the helpers.
var mayImport = map[string]string{
	"hsgs":             "",
	"pauli":            "",
	"circuit":          "hsgs",
	"dataset":          "hsgs",
	"qasm":             "circuit internal/recognize",
	"counts":           "circuit",
	"device":           "circuit device/internal/jsonscan",
	"noise":            "device internal/timing",
	"draw":             "device",
	"sim":              "counts pauli circuit sim/internal/statevector sim/internal/density sim/internal/stabilizer sim/internal/mps",
	"synth":            "circuit synth/internal/fit",
	"transpile":        "device sim synth internal/recognize internal/timing transpile/internal/kak transpile/internal/layout transpile/internal/network",
	"perceptron":       "sim",
	"compile":          "perceptron transpile",
	"classify":         "perceptron dataset",
	"capacity":         "perceptron",
	"complexity":       "compile",
	"job/ibm":          "job",
	"internal/ibmtest": "job",
	"job":              "compile counts noise qasm",

	"sim/internal/gpu":             "sim/internal/kernel",
	"sim/internal/kernel":          "",
	"sim/internal/statevector":     "pauli circuit sim/internal/gpu",
	"sim/internal/stabilizer":      "pauli circuit",
	"sim/internal/mps":             "pauli circuit",
	"sim/internal/density":         "pauli circuit",
	"synth/internal/fit":           "",
	"transpile/internal/kak":       "circuit",
	"transpile/internal/network":   "",
	"transpile/internal/layout":    "",
	"device/internal/jsonscan":     "",
	"cmd/qneuron/internal/chart":   "",
	"internal/recognize":           "circuit",
	"internal/timing":              "circuit",
	"internal/testkit":             "circuit",
	"cmd/qneuron/internal/figures": "capacity cmd/qneuron/internal/chart",

	"internal/exampledata":           "",
	"cmd/qneuron/internal/cli":       "classify complexity draw job/ibm cmd/qneuron/internal/figures cmd/qneuron/internal/rpc",
	"cmd/qneuron/internal/rpc":       "job",
	"cmd/qneuron/internal/reference": "cmd/qneuron/internal/cli",
	"cmd/qneuron":                    "cmd/qneuron/internal/cli",
}

// helpers are small packages that import nothing of ours.
var helpers = []string{"internal/atomicfile", "internal/cpu", "internal/exact", "internal/memory", "internal/npy", "internal/num", "internal/parallel", "internal/stats", "internal/text"}

// soleImporter keeps large libraries out of the programs of those who use ours.
var soleImporter = map[string]string{
	"github.com/spf13/":      "cmd/qneuron/internal/cli",
	"github.com/vbauerster/": "cmd/qneuron/internal/cli",
	"gonum.org/v1/plot":      "cmd/qneuron/internal/chart",
}

func reaches(from, to string) bool {
	return slices.ContainsFunc(strings.Fields(mayImport[from]), func(next string) bool { return next == to || reaches(next, to) })
}

func allowed(from, path string) bool {
	to, ours := strings.CutPrefix(path, module)
	switch {
	case !ours:
		for prefix, importer := range soleImporter {
			if strings.HasPrefix(path, prefix) {
				return from == importer
			}
		}
		return true
	case strings.HasPrefix(from, "bench"):
		return true
	case strings.HasPrefix(from, "examples"):
		return !strings.HasPrefix(to, "internal/")
	}
	return reaches(from, to) || slices.Contains(helpers, to) && (!slices.Contains(helpers, from) || to == "internal/cpu")
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string]bool{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		listed[from] = true
		for _, path := range paths[1:] {
			if !allowed(from, path) {
				t.Errorf("%s may not import %s", from, path)
			}
		}
	}
	for from := range mayImport {
		if !listed[from] {
			t.Errorf("the table lists %s, which is no package", from)
		}
	}
}
