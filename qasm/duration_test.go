package qasm

import (
	"strings"
	"testing"
)

func TestDurationOfDoesNotRebindArguments(t *testing.T) {
	c := mustParse(t, header3+"def f(qubit a, duration d) { x a; } qubit[2] q; f(q[0], durationof({ f(q[1], 0ns); }));")
	if got := formatOps(c); got != "x 0" {
		t.Errorf("got %s, expected x 0", got)
	}
}

func TestDurationsAreWrittenBack(t *testing.T) {
	source := mustParse(t, header3+`qubit[2] q; bit c; stretch gap;
		const duration pulse = durationof({ rzz(0.5) q[1], q[0]; c = measure q[1]; gphase(1); });
		box[1us + 2dt] { delay[2 * (gap - pulse / 4)] q[0]; }
		box { stretch gap; delay[-(5ns - gap)] q; }`)
	const expected = `stretch gap;
stretch gap_1;
box[1008ns] {
  delay[2.0*gap - 0.5*durationof({ rzz(0.5) q[1], q[0]; measure q[1]; })] q[0];
}
box {
  delay[gap_1 - 5ns] q[0], q[1];
}
`
	program := mustWrite(t, source, V3)
	if !strings.HasSuffix(program, expected) {
		t.Errorf("got\n%s\nexpected it to end in\n%s", program, expected)
	}
	if again := mustWrite(t, mustParse(t, program), V3); again != program {
		t.Errorf("got\n%s\nafter a round trip of\n%s", again, program)
	}
	if _, err := String(source, V2); err == nil || !strings.Contains(err.Error(), "the duration of a box") {
		t.Errorf("got the error %v in version 2", err)
	}
}
