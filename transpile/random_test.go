package transpile_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
)

// newCalibratedDevice returns a calibrated device with a gate on each edge, in that direction.
func newCalibratedDevice(rng *rand.Rand, qubits int, edges [][2]int, gates ...string) *device.Device {
	calibrated := func(gate string, worst float64, qubits ...int) string {
		return fmt.Sprintf(`{"gate": %q, "qubits": %s, "parameters": [{"name": "gate_error", "value": %g}]}`,
			gate, testkit.Must(json.Marshal(qubits)), worst*rng.Float64())
	}
	var readouts, entries []string
	for q := range qubits {
		readouts = append(readouts, fmt.Sprintf(`[{"name": "readout_error", "value": %g}]`, rng.Float64()/20))
		entries = append(entries, calibrated("sx", 1e-3, q), calibrated("x", 1e-3, q), calibrated("rx", 1e-3, q))
	}
	for _, edge := range edges {
		for _, gate := range gates {
			entries = append(entries, calibrated(gate, 1e-2, edge[:]...))
		}
	}
	conf := fmt.Sprintf(`{"n_qubits": %d, "basis_gates": ["rz", "sx", "x", "%s"], "coupling_map": %s,
		"supported_instructions": ["reset", "if_else", "delay"]}`, qubits, strings.Join(gates, `", "`), testkit.Must(json.Marshal(edges)))
	props := fmt.Sprintf(`{"qubits": [%s], "gates": [%s]}`, strings.Join(readouts, ","), strings.Join(entries, ","))
	return testkit.Must(device.Read(strings.NewReader(conf), strings.NewReader(props), device.Options{Fractional: slices.Contains(gates, "rzz")}))
}

// randomDevice returns a connected device with any of the supported gate sets.
func randomDevice(rng *rand.Rand, qubits int) *device.Device {
	gates := [][]string{{"cz"}, {"ecr"}, {"cx"}, {"cz", "rzz", "rx"}, {"cx", "ecr"}}[rng.IntN(5)]
	if rng.IntN(8) == 0 {
		return testkit.Must(device.FromBasisGates(strings.Join(gates, ",")+[]string{"", ",u3"}[rng.IntN(2)], qubits))
	}
	var edges [][2]int
	for q := 1; q < qubits; q++ {
		for range 1 + rng.IntN(5)/4 {
			edge := [2]int{q, max(q-1-rng.IntN(3), 0)}
			if rng.IntN(2) == 0 {
				edge[0], edge[1] = edge[1], edge[0]
			}
			edges = append(edges, edge)
		}
	}
	return newCalibratedDevice(rng, qubits, edges, gates...)
}

func chooseQubits(rng *rand.Rand, of, count int) []circuit.Qubit {
	qubits := circuit.Range(of)
	rng.Shuffle(of, func(i, j int) { qubits[i], qubits[j] = qubits[j], qubits[i] })
	return qubits[:min(count, of)]
}

// randomCircuit strings together the patterns that the passes look for, as well as any gate.
func randomCircuit(rng *rand.Rand, n int) *circuit.Circuit {
	c := circuit.New(n)
	if rng.IntN(2) == 0 {
		c.H(chooseQubits(rng, n, n-rng.IntN(2))...)
	}
	for range 1 + rng.IntN(5) {
		addPattern(rng, c)
	}
	return c
}

func addPattern(rng *rand.Rand, c *circuit.Circuit) {
	n := c.Qubits()
	controlled := func(c *circuit.Circuit, g circuit.Gate, width int) {
		qubits := chooseQubits(rng, n, width)
		c.Controlled(g, qubits[1:], qubits[0])
	}
	switch count := 1 + rng.IntN(8); rng.IntN(8) {
	case 0: // compute, use, uncompute
		compute := circuit.New(n)
		for range count {
			controlled(compute, circuit.X, 1+rng.IntN(3)+rng.IntN(2))
		}
		_ = c.Compose(compute)
		c.Add(testkit.RandomGate(rng, n, 2))
		_ = c.Compose(testkit.Must(compute.Inverse()))
	case 1: // Clifford gates and T
		for range 3 * count {
			if g := []circuit.Gate{circuit.X, circuit.Z, circuit.H, circuit.S, circuit.T}[rng.IntN(5)]; g == circuit.X || g == circuit.Z {
				controlled(c, g, 1+rng.IntN(3))
			} else {
				controlled(c, g, 1)
			}
		}
	case 2: // a diagonal run
		for range 2 * count {
			qubits := chooseQubits(rng, n, 1+rng.IntN(n))
			c.H(qubits[0]).Controlled(circuit.X, qubits[1:], qubits[0]).H(qubits[0])
			controlled(c, []circuit.Gate{circuit.X, circuit.Y, circuit.Z, circuit.T}[rng.IntN(4)], 1)
		}
	case 3: // a block that may be recognized
		c.Begin("block")
		for range 1 + count/4 {
			controlled(c, []circuit.Gate{circuit.X, circuit.Z, circuit.T}[rng.IntN(3)], 3+rng.IntN(3))
		}
		c.End()
	case 4:
		c.Barrier(chooseQubits(rng, n, count)...)
	default:
		for range 2 * count {
			c.Add(testkit.RandomGate(rng, n, 1+rng.IntN(n)))
		}
	}
}

func randomDynamicCircuit(rng *rand.Rand, n int) *circuit.Circuit {
	c := circuit.New(n).Bits("m", 2).H(chooseQubits(rng, n, 1+rng.IntN(n))...)
	for range 2 + rng.IntN(8) {
		switch q := chooseQubits(rng, n, 1)[0]; rng.IntN(6) {
		case 0, 1:
			c.Measure(q, rng.IntN(2))
		case 2:
			c.Reset(q)
		case 3, 4:
			c.Add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{Width: 1 + rng.IntN(4)/3, Value: big.NewInt(rng.Int64N(2))}})
			if addPattern(rng, c); rng.IntN(2) == 0 {
				addPattern(rng, c.Else())
			}
			c.End()
		default:
			addPattern(rng, c)
		}
	}
	return c.Measure(0, rng.IntN(2)).MeasureInto("c", chooseQubits(rng, n, 1+rng.IntN(n))...)
}
