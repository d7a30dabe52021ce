package sim

import (
	"fmt"
	"testing"

	"github.com/qneuron/qneuron/circuit"
)

// newSurfaceCode returns a memory experiment on the rotated surface code, with as many
// rounds as its distance. It has the gates and the noise of Stim's generated circuit
// surface_code:rotated_memory_z with all four error probabilities set to p, except that a
// flip after a reset is a depolarizing channel with the same effect.
func newSurfaceCode(distance int, p float64) *circuit.Circuit {
	type point struct{ x, y int }
	qubitAt := map[point]circuit.Qubit{}
	var data, checks []point
	isXCheck := func(at point) bool { return (at.x+at.y)/2%2 == 1 }
	for x := range distance + 1 {
		for y := range distance + 1 {
			if x < distance && y < distance {
				data = append(data, point{2*x + 1, 2*y + 1})
				qubitAt[data[len(data)-1]] = circuit.Qubit(len(qubitAt))
			}
			if at := (point{2 * x, 2 * y}); (x%distance != 0 || !isXCheck(at)) && (y%distance != 0 || isXCheck(at)) {
				checks, qubitAt[at] = append(checks, at), circuit.Qubit(len(qubitAt))
			}
		}
	}
	c, clbit := circuit.New(len(qubitAt)).Bits("m", distance*len(checks)+len(data)), 0
	depolarize := func(strength float64, qubits ...circuit.Qubit) {
		c.Add(newChannel(circuit.Depolarize, []float64{strength}, qubits...))
	}
	measure := func(q circuit.Qubit) {
		c.Measure(q, clbit).Add(circuit.Op{Gate: circuit.ReadoutError, Clbit: clbit, Params: []float64{p, p}})
		clbit++
	}
	rotateXChecks := func() {
		for _, at := range checks {
			if isXCheck(at) {
				c.H(qubitAt[at])
				depolarize(p*4/3, qubitAt[at])
			}
		}
	}
	for _, q := range circuit.Range(c.Qubits()) {
		depolarize(2*p, q)
	}
	for range distance {
		for _, at := range data {
			depolarize(p*4/3, qubitAt[at])
		}
		rotateXChecks()
		for _, offset := range []point{{1, 1}, {-1, 1}, {1, -1}, {-1, -1}} {
			for _, at := range checks {
				if q, ok := qubitAt[point{at.x + offset.x, at.y + offset.y}]; ok && isXCheck(at) {
					c.CX(qubitAt[at], q)
					depolarize(p*16/15, qubitAt[at], q)
				} else if q, ok := qubitAt[point{at.x + offset.y, at.y + offset.x}]; ok && !isXCheck(at) {
					c.CX(q, qubitAt[at])
					depolarize(p*16/15, q, qubitAt[at])
				}
			}
		}
		rotateXChecks()
		for _, at := range checks {
			measure(qubitAt[at])
			c.Reset(qubitAt[at])
			depolarize(2*p, qubitAt[at])
		}
	}
	for _, at := range data {
		measure(qubitAt[at])
	}
	return c
}

// Without noise, every round of a surface code repeats the syndrome of the first.
func TestSurfaceCodeSyndromesRepeat(t *testing.T) {
	const distance, checkCount = 5, 24
	got := mustRun(t, newSurfaceCode(distance, 0), Options{Shots: 2000})
	for key := range got.Counts.All() {
		if syndromes := key[distance*distance:]; syndromes[checkCount:] != syndromes[:len(syndromes)-checkCount] {
			t.Fatalf("the syndromes differ in %s", key)
		}
	}
	if got.Counts.Len() < 1990 {
		t.Errorf("2000 shots gave only %d outcomes", got.Counts.Len())
	}
}

// newRepeatedRounds returns a non-Clifford dynamic circuit on five qubits.
func newRepeatedRounds(roundCount int) *circuit.Circuit {
	c := circuit.New(5).Bits("m", 1)
	for round := range roundCount {
		q := circuit.Qubit(round % 4)
		c.RY(0.7, q).CX(q, (q+1)%4).CX(q, 4).Measure(4, 0).If(0).RZ(0.3, q).End().Reset(4)
	}
	return c.MeasureAll()
}

func BenchmarkMethods(b *testing.B) {
	swapTest, _ := newSwapTest(180)
	run := func(name string, c *circuit.Circuit, options Options) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustRun(b, c, options)
			}
		})
	}
	run("surface-code-11", newSurfaceCode(11, 0.001), Options{Shots: 1e5})
	run("ghz-1000", newGHZ(1000), Options{Shots: 2000})
	run("w-400", appendWState(circuit.New(400), circuit.Range(400)), Options{Shots: 2000})
	run("swap-test-361", swapTest, Options{Shots: 2000})
	run("ising-400x1", newKickedIsing(400, 2), Options{Shots: 2000})
	run("ising-50x7", newKickedIsing(50, 7), Options{Shots: 100})
	run("ising-50x12-bond-32", newKickedIsing(50, 12), Options{Shots: 100, MaxBond: 32})
	run("light-cone-50x11", newKickedIsing(50, 11), Options{Paulis: []string{"Z25"}})
	for _, roundCount := range []int{100, 1000} {
		run(fmt.Sprint("rounds-", roundCount), newRepeatedRounds(roundCount), Options{Shots: 1024})
		run(fmt.Sprint("rounds-", roundCount, "-statevector"), newRepeatedRounds(roundCount), Options{Shots: 1024, Method: MethodStatevector})
	}
}
