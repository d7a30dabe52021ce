package qasm

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

// chainDefinitions returns first followed by n copies of pattern, formatted with i+1 and i.
func chainDefinitions(n int, first, pattern string) string {
	text := first
	for i := range n {
		text += fmt.Sprintf(pattern, i+1, i)
	}
	return text
}

func TestOversizedProgramsAreRejectedInBoundedMemory(t *testing.T) {
	const g0 = "qubit[2] q; gate g0 a { h a; }"
	for name, program := range map[string]string{
		"doubling gates":       chainDefinitions(200, g0, "gate g%[1]d a { g%[2]d a; g%[2]d a; }") + "g200 q;",
		"each level used":      chainDefinitions(40, g0, "gate g%[1]d a { g%[2]d a; g%[2]d a; } g%[1]d q[0];"),
		"many calls":           "qubit[1] q; gate g a {" + strings.Repeat("h a;", 250) + "}" + strings.Repeat("g q[0];\n", 80_000),
		"far apart":            "qubit[1] q;" + strings.Repeat("for int i in [0:6000000] x q;"+strings.Repeat("x q[0];", 70_000), 2),
		"many aliases":         "qubit[1000000] q;" + strings.Repeat("{ let b = q ++ q; }", 100),
		"doubling nothing":     chainDefinitions(60, "qubit q; gate g0 a { }", "gate g%[1]d a { g%[2]d a; g%[2]d a; }") + "g60 q;",
		"doubling by powers":   chainDefinitions(60, g0, "gate g%[1]d a { pow(2) @ g%[2]d a; }") + "g60 q;",
		"deep gates":           chainDefinitions(maxNesting+1, g0, "gate g%[1]d a { g%[2]d a; }"),
		"doubling aliases":     chainDefinitions(60, "qubit[2] g0;", "let g%[1]d = g%[2]d ++ g%[2]d;"),
		"long loop":            "qubit q; for int i in [0:1000000000000] x q;",
		"empty loop":           "for int i in [0:1000000000000] { }",
		"nested loops":         "qubit q;" + strings.Repeat("for int i in [0:99] ", 9) + "x q;",
		"triangular loops":     "qubit q; for int i in [0:99999] for int j in [0:i] x q;",
		"uneven iterations":    "qubit q; for int i in [0:10000000] if (i % 2 == 0) x q;",
		"power":                "gate g a, b { cx a, b; } qubit[2] q; pow(1e15) @ g q[0], q[1];",
		"power in a loop":      "gate g a, b { cx a, b; } qubit[2] q; for int i in [0:50] pow(2 ** i) @ g q[0], q[1];",
		"power by parameter":   chainDefinitions(9, "qubit[2] q; gate g0(n) a, b { cx a, b; }", "gate g%[1]d(n) a, b { pow(n) @ g%[2]d(n) a, b; }") + "g9(1000) q[0], q[1];",
		"wide registers":       "qubit[1000000] q;" + strings.Repeat("h q;", 100),
		"wide barriers":        "qubit[1000000] q;" + strings.Repeat("barrier;", 100),
		"many registers":       chainDefinitions(100, "", "qubit[1000000] q%[1]d_%[2]d;"),
		"parentheses":          "qubit q; rx(" + strings.Repeat("(", 1e6),
		"signs":                "qubit q; rx(" + strings.Repeat("-", 1e6),
		"braces":               strings.Repeat("{", 1e6),
		"long sum":             "gate g(w) a { rx(w" + strings.Repeat("+w", 1e6),
		"long token":           strings.Repeat("x", 1e6),
		"endless loop":         "qubit q; while (true) x q;",
		"endless empty loop":   "while (true) { }",
		"long imperative loop": "int n; for int i in [0:1000000000000] n = i;",
		"doubling subroutines": chainDefinitions(60, "qubit q; def g0(qubit a) { h a; }", "def g%[1]d(qubit a) { g%[2]d(a); g%[2]d(a); }") + "g60(q);",
		"large array":          "array[int, 100000, 100000] a;",
		"deep branches":        "bit c; qubit q;" + strings.Repeat("if (c) ", 300) + "x q;",
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Parse(header3 + program)
			runtime.ReadMemStats(&after)
			if parseErr := requireError(t, err); !strings.Contains(parseErr.Reason, "limit") || len(parseErr.Reason) > 200 {
				t.Errorf("got %v", err)
			}
			if megabytes := (after.TotalAlloc - before.TotalAlloc) >> 20; megabytes > 150 {
				t.Errorf("allocated %d MB", megabytes)
			}
		})
	}
}

func TestBarriersCountAsOneWideGate(t *testing.T) {
	const barriers = maxExpansion/1000 + 1000
	if c := mustParse(t, header3+fmt.Sprintf("qubit[1000] q; for int i in [1:%d] barrier q;", barriers)); c.Len() != barriers {
		t.Errorf("read %d barriers", c.Len())
	}
}

func TestLargeExpansionsAreParsedCompletely(t *testing.T) {
	program := header3 + fmt.Sprintf("qubit[2] q; gphase(1); for int i in [1:%d] h q[0]; x q[1]; qubit r; y r; z q[0];", eagerSteps)
	partlyRead := strings.NewReader("skipped" + program)
	_, _ = io.CopyN(io.Discard, partlyRead, int64(len("skipped")))
	for name, source := range map[string]io.Reader{"file": partlyRead, "stream": iotest.HalfReader(strings.NewReader(program))} {
		c, err := Read(t.Context(), source, Options{})
		if err != nil || c.Len() != eagerSteps+3 || c.Phase() != 1 {
			t.Fatalf("%s: %v", name, err)
		}
		if got := fmt.Sprint(c.At(c.Len()-4).Gate, c.At(c.Len()-3).Gate, c.At(c.Len()-2).Gate, c.At(c.Len()-1).Gate); got != "h x y z" {
			t.Errorf("%s: it ends in %s", name, got)
		}
	}
}
