package transpile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
)

func newTestCompilation(t *testing.T, c *circuit.Circuit, deviceName string) *compilation {
	t.Helper()
	dev, err := device.Named(deviceName, device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	compilation, err := newCompilation(t.Context(), c, dev, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return compilation
}

// formatGates lists the IR of p without its one-qubit unitaries and barriers, as in "mcx[0 1] measure[1]".
func formatGates(p *program) string {
	names := map[opcode]string{
		opMCPhase: "phase", opMCX: "mcx", opMCRZ: "mcrz", opDiagonal: "diagonal", opCanonical2Q: "canonical",
		opMeasure: "measure", opIf: "if", opElse: "else", opEndIf: "end",
	}
	var gates []string
	for i := range p.gates {
		if name, ok := names[p.gates[i].opcode]; ok {
			gates = append(gates, name+fmt.Sprint(p.getWires(&p.gates[i])))
		}
	}
	return strings.Join(gates, " ")
}

func TestEachPass(t *testing.T) {
	n := circuit.New
	entangle := func(c *circuit.Circuit) *circuit.Circuit {
		for i := range 4 {
			c.U(float64(i)+0.3, 1, 2, 0).U(0.7, float64(i), 1, 1).CZ(0, 1)
		}
		return c
	}
	ccz := func(c *circuit.Circuit, first circuit.Qubit) *circuit.Circuit {
		return c.Controlled(circuit.Z, []circuit.Qubit{first, 1}, 2)
	}
	cases := map[string]struct {
		source       *circuit.Circuit
		prerequisite func(*program)
		expected     string
		// expectedCost, if not 0, is the number of native two-qubit gates.
		expectedCost int
	}{
		"elidePermutations":       {source: n(3).Swap(0, 2).CZ(0, 1), expected: "phase[2 1]"},
		"foldHadamardConjugation": {source: n(3).H(2).CCX(0, 1, 2).H(2), expected: "phase[0 1 2]"},
		"cancelInverses":          {source: n(3).CZ(0, 1).CCX(0, 1, 2).T(0).CCX(1, 0, 2), expected: "phase[0 1]"},
		"propagateConstants":      {source: n(3).H(1).CX(0, 1).CX(1, 2).MeasureInto("c", 2), expected: "mcx[1 2] measure[2]"},
		"eliminateDeadGates":      {source: n(3).CX(0, 1).CZ(0, 1).CX(1, 2).MeasureInto("c", 1), expected: "mcx[0 1] measure[1]"},
		"synthesizeDiagonals":     {source: ccz(ccz(n(3), 0), circuit.Not(0)), expected: "phase[1 2]"},
		"lowerMultiControlled": {
			source:   n(5).Controlled(circuit.X, circuit.Range(3), 3).MeasureInto("c", 3),
			expected: "mcx[0 1 4] mcx[4 2 3] mcx[0 1 4] measure[3]",
		},
		"lowerToffolis":   {source: n(3).H(0, 1).CCX(0, 1, 2).MeasureInto("c", 2), expected: "phase[1 2] phase[0 2] phase[1 2] measure[2]"},
		"mergeConditions": {source: n(3).Bits("c", 1).If(0).CZ(0, 1).End().If(0).CZ(1, 2).End(), expected: "if[] phase[0 1] phase[1 2] end[]"},
		"fenceConditions": {source: n(3).Bits("c", 1).If(0).X(2).Else().X(0).End().If(0).End(), expected: "if[0 2] else[0 2] end[0 2]"},
		"cancelCommuting": {source: n(3).CZ(0, 1).CZ(1, 2).X(0).CZ(0, 1), expected: "phase[1 2]"},

		"consolidateBlocks":    {source: entangle(n(2)), expected: "canonical[0 1]", expectedCost: 3},
		"removeSmallRotations": {source: n(3).Controlled(circuit.P, []circuit.Qubit{0}, 1, 1e-8).CZ(1, 2), expected: "phase[1 2]"},
		"simplifyInitialGates": {
			source: entangle(n(2)).MeasureInto("c", 0), prerequisite: consolidateBlocks, expected: "phase[1 0] measure[0]", expectedCost: 1,
		},
		"simplifyFinalBlocks": {
			source: entangle(n(2)).MeasureAll(), prerequisite: consolidateBlocks, expected: "canonical[0 1] measure[0] measure[1]", expectedCost: 2,
		},
	}
	for _, pass := range passes {
		t.Run(pass.name, func(t *testing.T) {
			test, ok := cases[pass.name]
			if !ok {
				t.Fatal("the pass has no test case")
			}
			p := convertSource(newTestCompilation(t, test.source, "all:5"), false, roundoff)
			if p.mayElide = true; test.prerequisite != nil {
				test.prerequisite(p)
			}
			before := fmt.Sprint(formatGates(p), p.countTwoQubitGates())
			pass.run(p)
			got, cost := formatGates(p), p.countTwoQubitGates()
			if got != test.expected || test.expectedCost != 0 && cost != test.expectedCost || fmt.Sprint(got, cost) == before {
				t.Errorf("got %q with cost %d from %q, expected %q with cost %d", got, cost, before, test.expected, test.expectedCost)
			}
		})
	}
}

// checkInvariants returns an error if p is malformed. isLowered says that lowerToffolis has run.
func checkInvariants(p *program, isLowered bool) error {
	areDistinct := func(wires []wire) bool {
		sorted := slices.Compact(slices.Sorted(slices.Values(wires)))
		return len(sorted) == len(wires) && (len(wires) == 0 || sorted[0] >= 0 && int(sorted[len(sorted)-1]) < p.wireCount)
	}
	if !areDistinct(p.start) || !areDistinct(p.end) {
		return fmt.Errorf("the layouts %v and %v are not injective", p.start, p.end)
	}
	var depth nesting
	for i := range p.gates {
		g := &p.gates[i]
		switch depth.trackGate(g); {
		case g.opcode == opDeleted:
			return fmt.Errorf("gate %d is deleted but still listed", i)
		case !areDistinct(p.getWires(g)):
			return fmt.Errorf("gate %d has the invalid wires %v", i, p.getWires(g))
		case depth < 0 || g.opcode == opElse && depth == 0:
			return fmt.Errorf("marker %d has no matching if", i)
		case isLowered && g.opcode.isUnitary() && g.opcode != opUnitary1Q && !g.isEntangler():
			return fmt.Errorf("gate %d, with opcode %d, is not lowered", i, g.opcode)
		}
	}
	if depth != 0 {
		return fmt.Errorf("%d conditions are not closed", depth)
	}
	return nil
}

func TestInvariantsHoldAfterEachPass(t *testing.T) {
	checkedPasses := map[string]bool{}
	for seed := range uint64(60) {
		source := testkit.RandomDynamicCircuit(rand.New(rand.NewPCG(seed, 4)), 6, 40, 4)
		compilation := newTestCompilation(t, source, []string{"heron", "all:7"}[seed%2])
		isLowered := map[*program]bool{}
		compilation.afterPass = func(name string, p *program) {
			checkedPasses[name], isLowered[p] = true, isLowered[p] || name == "lowerToffolis"
			if err := checkInvariants(p, isLowered[p]); err != nil {
				t.Fatalf("seed %d, after %s: %v", seed, name, err)
			}
		}
		if p := compilation.lowerSource(true).finishLowered(); p.err != nil {
			t.Fatal(p.err)
		}
	}
	for _, pass := range passes {
		if !checkedPasses[pass.name] {
			t.Errorf("%s never ran", pass.name)
		}
	}
}
