package qasm

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qneuron/qneuron/circuit"
)

var update = flag.Bool("update", false, "rewrite the gate reference in the docs")

// formatGateReference lists, for each gate of the table, the names that are read as it.
func formatGateReference(t *testing.T) string {
	p := newParser(t.Context(), strings.NewReader(""), Options{})
	p.setVersion(V3)
	p.includeLibrary(lexeme{text: "stdgates.inc"})
	names := strings.Fields("U CX " + qelib1Gates + " " + stdgatesGates + " " + assumedGates)
	slices.Sort(names)
	names = slices.Compact(names)

	text := "| Gate | Name | Parameters | Qubits | Version 2 | Version 3 |\n|---|---|---|---|---|---|\n"
	rows := func(label string, belongs func(*definition) bool) (n int) {
		var gates []*definition
		for _, name := range names {
			if belongs(p.findGate(name)) {
				gates = append(gates, p.findGate(name))
			}
		}
		slices.SortStableFunc(gates, func(a, b *definition) int { return a.qubitCount - b.qubitCount })
		for _, d := range gates {
			source := func(builtIn, file, included string) string {
				switch {
				case containsWord(d.name, builtIn):
					return "built in"
				case containsWord(d.name, included):
					return file
				case containsWord(d.name, assumedGates):
					return "assumed"
				}
				return "–"
			}
			text += fmt.Sprintf("| %s | `%s` | %d | %d | %s | %s |\n", label, d.name, d.paramCount, d.qubitCount,
				source("U CX", "qelib1.inc", qelib1Gates), source("U gphase", "stdgates.inc", stdgatesGates))
			label = ""
		}
		return len(gates)
	}
	for g := range circuit.Gates() {
		if g.HasMatrix() && rows(g.Label(), func(d *definition) bool { return d.native != nil && !d.native.phaseOnly && d.native.gate == g }) == 0 {
			t.Errorf("no name is read as %v", g)
		}
	}
	rows("Toffoli up to phases", func(d *definition) bool { return d.native == nil })
	rows("Global phase", func(d *definition) bool { return d.qubitCount == 0 })
	return text
}

func TestGateReferenceIsCurrent(t *testing.T) {
	const path, marker = "../docs/openqasm.md", "-update -->\n\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, table, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), marker)
	expected := formatGateReference(t)
	if *update {
		if err := os.WriteFile(path, []byte(prose+marker+expected), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(table, expected); diff != "" {
		t.Errorf("%s is out of date; go test ./qasm -update rewrites it:\n%s", path, diff)
	}
}

func TestManualExamplesParse(t *testing.T) {
	page, err := os.ReadFile("../docs/openqasm.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := strings.Split(string(page), "```qasm")[1:]
	if len(examples) == 0 {
		t.Fatal("the page has no qasm code blocks")
	}
	for _, example := range examples {
		program, _, _ := strings.Cut(example, "```")
		var options Options
		if strings.Contains(program, "input float theta") {
			options.Inputs = map[string]float64{"theta": 1}
		}
		if _, err := Read(t.Context(), strings.NewReader(program), options); err != nil {
			t.Errorf("%v in%s", err, program)
		}
	}
}
