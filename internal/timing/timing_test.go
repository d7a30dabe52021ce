package timing_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/timing"
	"github.com/qneuron/qneuron/qasm"
)

// resolveProgram schedules statements on the qubits a, b and c, with 40 ns for each qubit of a gate.
func resolveProgram(statements string, step float64) (*circuit.Circuit, error) {
	source, err := qasm.Parse("include \"stdgates.inc\"; qubit a; qubit b; qubit c; bit m; stretch g; stretch k;" + statements)
	if err != nil {
		return nil, err
	}
	plan, marked, err := timing.NewPlan(source)
	if err != nil {
		return nil, err
	}
	return plan.Resolve(marked, timing.Target{
		GateDuration: func(op *circuit.Op) float64 { return 40e-9 * float64(op.Width()) },
		Compile:      func(body *circuit.Circuit, _ []int) (*circuit.Circuit, error) { return body, nil },
		Step:         step,
	})
}

// formatDelays lists the delays of c as their qubit's name and their nanoseconds.
func formatDelays(c *circuit.Circuit) string {
	var delays []string
	for _, op := range c.All() {
		if op.Gate == circuit.Delay && op.Params[0] > 0 {
			delays = append(delays, fmt.Sprintf("%c%.6g", 'a'+op.Targets[0], op.Params[0]*1e9))
		}
	}
	return strings.Join(delays, " ")
}

func TestResolvedDelays(t *testing.T) {
	for _, test := range []struct {
		name, statements, expected string
		step                       float64
	}{
		{"echo", "delay[g] a; x a; delay[2*g] a; x a; delay[g] a; delay[480ns] b; barrier a, b;", "a100 a200 a100 b480", 0},
		{"nothing to fill", "delay[g] a; x a; x b;", "", 0},
		{"end of the circuit", "delay[g] a; x a; delay[100ns] b;", "a60 b100", 0},
		{"centered two-qubit gate", "delay[g] a, b; cx a, b; delay[g] a; delay[280ns] c;", "a100 b100 a100 c280", 0},
		{"up to a two-qubit gate", "x b; x b; x b; delay[g] a; x a; cx a, b;", "a80", 0},
		{"a stretch for each qubit", "delay[g] a; x a; delay[k] b; x b; x b; delay[200ns] c; barrier;", "a160 b120 c200", 0},
		{"lower bound", "delay[g - 30ns] a; delay[g] a; x b;", "a5 a35", 0},
		{"lower bound sets the length", "delay[g - 100ns] a; delay[g] a; x b;", "a100", 0},
		{"reuse in equal intervals", "for int i in [1:2] { delay[g] a; x b; barrier; }", "a40 a40", 0},
		{"declaration in a loop", "for int i in [1:2] { stretch s1; delay[s1] a; delay[i * 50ns] b; barrier; }", "a50 b50 a100 b100", 0},
		{"durationof", "delay[durationof({ cx b, c; x b; x a; }) / 2 + 1dt] a;", "a64", 0},
		{"padded box", "x c; box[200ns] { x a; cx a, b; nop c; }", "a80 b80 c200", 0},
		{"stretch in a box", "box[1us] { delay[g] a; x a; delay[g] a; }", "a480 a480", 0},
		{"nop does not synchronize", "box[1us] { delay[g] a; nop a, b; x b; }", "a1000 b960", 0},
		{"box without a duration", "delay[1us] c; box { delay[g] a; x b; }", "c1000 a40", 0},
		{"nested boxes", "box[500ns] { box[100ns] { x a; } delay[g] a; x b; }", "a60 a400 b460", 0},
		{"box of a stretch", "box[2*g] { x a; x a; } delay[g] a;", "a40", 0},
		{"after a condition", "m = measure a; if (m) { x b; } barrier; delay[g] a; x b;", "a40", 0},
		{"durationof in a condition", "m = measure a; if (m) { delay[durationof({ x b; })] b; }", "b40", 0},
		{"remainders are carried", "box[100ns] { delay[g] a; delay[g] a; delay[g] a; }", "a30 a30 a40", 10e-9},
	} {
		resolved, err := resolveProgram(test.statements, test.step)
		if err != nil {
			t.Errorf("%s: %v", test.name, err)
		} else if got := formatDelays(resolved); got != test.expected || resolved.HasDurations() {
			t.Errorf("%s: got the delays %q, expected %q", test.name, got, test.expected)
		}
	}
}

func TestUnresolvableTimingIsRejected(t *testing.T) {
	for statements, expected := range map[string]string{
		"box[50ns] { x a; x a; }":                                      "box[50ns] lasts 50ns, but its operations take 80ns",
		"delay[10ns - durationof({ x a; })] a;":                        "the duration -30ns, which is negative",
		"delay[g] a; x a; delay[k] a;":                                 `"g" and "k" follow each other`,
		"delay[g + k] a;":                                              "only one stretch",
		"delay[1us - g] a;":                                            "with a positive factor",
		"delay[g] a; x b; barrier; delay[g] a; cx b, c;":               `"g" must be 40ns in one interval between barriers and 80ns in another`,
		"m = measure b; delay[g] a; if (m) x b; barrier;":              "delay[g] cannot be scheduled: its interval contains a condition",
		"m = measure b; delay[g] a; if (m) x a;":                       "its interval contains a condition",
		"box[1us] { m = measure a; if (m) x a; }":                      "box[1000ns] cannot be scheduled: its interval contains a condition",
		"m = measure a; if (m) { box[1us] { x b; } }":                  "is inside a condition",
		"delay[durationof({ m = measure a; if (m) x b; })] a;":         "cannot contain a condition",
		"int n; delay[durationof({ n = 1; })] a;":                      "cannot assign an outer variable",
		"rz(durationof({ x a; }) / 1ns) a;":                            "can only be added, subtracted, or scaled",
		"duration d; for int i in [0:99] { d += durationof({x a;}); }": "limit of 64 stretch and durationof terms",
	} {
		if _, err := resolveProgram(statements, 0); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got the error %v, expected %q", statements, err, expected)
		}
	}
}

// Whatever a box contains, every qubit spends its whole duration in it.
func TestRandomBoxesHaveTheirDuration(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		body := "delay[g] a; nop b, c;"
		for range rng.IntN(12) {
			qubits := rng.Perm(3)
			layout := []string{"x %[1]c;", "cx %[1]c, %[2]c;", "delay[g] %[1]c;", "delay[3*g + 7ns] %[1]c, %[2]c;"}[rng.IntN(4)]
			body += fmt.Sprintf(layout, 'a'+qubits[0], 'a'+qubits[1])
		}
		resolved, err := resolveProgram("box[2us] {"+body+"}", 0)
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		var times [3]float64
		for i, op := range resolved.All() {
			if i == resolved.Len()-1 { // the closing barrier
				break
			}
			end := 0.0
			for q := range op.Qubits() {
				end = max(end, times[q])
			}
			if op.Gate == circuit.Delay {
				end += op.Params[0]
			} else if op.Gate != circuit.Barrier {
				end += 40e-9 * float64(op.Width())
			}
			for q := range op.Qubits() {
				times[q] = end
			}
		}
		for _, end := range times {
			if math.Abs(end-2e-6) > 1e-12 {
				t.Fatalf("%s: the qubits end at %v", body, times)
			}
		}
	}
}
