package transpile

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/sim"
)

// addBandedTransform adds the gate pattern of a Fourier transform, with random angles and one-qubit
// gates, and phase gates only between qubits at most band apart in order.
func addBandedTransform(rng *rand.Rand, c *circuit.Circuit, order []int, band int) {
	for i, q := range order {
		c.U(0.2+rng.Float64(), 6*rng.Float64(), 6*rng.Float64(), circuit.Qubit(q))
		for _, other := range order[i+1 : min(i+1+band, len(order))] {
			c.Controlled(circuit.P, []circuit.Qubit{circuit.Qubit(q)}, circuit.Qubit(other), 0.1+3*rng.Float64())
		}
	}
}

// compileParityNetwork verifies the parity network of c, and returns its number of two-qubit gates.
func compileParityNetwork(t *testing.T, c *circuit.Circuit) int {
	t.Helper()
	result := buildPlacedParityNetwork(t, c)
	if _, err := Verify(t.Context(), c, result); err != nil {
		t.Fatal(err)
	}
	return result.Circuit.Count().TwoQubitGates
}

func buildPlacedParityNetwork(t *testing.T, c *circuit.Circuit) *Result {
	t.Helper()
	compilation := newTestCompilation(t, c, "heron")
	compilation.AnyInput = true
	p := compilation.lowerSource(true)
	p.optimize()
	network, qubits := p.buildParityNetwork(1 << 20)
	if network == nil {
		t.Fatal("there is no parity network")
	}
	network.placeRouted(qubits)
	native, err := network.translateBasis()
	if err == nil {
		err = compilation.device.Check(native)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &Result{native, toInts(network.start), toInts(network.end), true}
}

// With CZ as its phase gate, a transform too wide for a state vector can be checked by the stabilizer
// method: its inverse must restore a random stabilizer product state.
func TestWideParityNetwork(t *testing.T) {
	const n, band = 70, 20
	rng := rand.New(rand.NewPCG(1, 9))
	c := circuit.New(n)
	for i := range circuit.Qubit(n) {
		c.H(i)
		for j := i + 1; j < min(n, i+band); j++ {
			if j == i+1 || rng.IntN(4) > 0 {
				c.CZ(i, j)
			}
		}
	}
	result := buildPlacedParityNetwork(t, c)
	toQubits := func(layout []int) (qubits []circuit.Qubit) {
		for _, q := range layout {
			qubits = append(qubits, circuit.Qubit(q))
		}
		return qubits
	}
	for range 4 {
		preparation := circuit.New(n)
		for i := range circuit.Qubit(3 * n) {
			preparation.Apply([]circuit.Gate{circuit.H, circuit.S, circuit.X}[rng.IntN(3)], i%n)
		}
		expected, roundTrip := preparation.Clone(), circuit.New(result.Circuit.Qubits())
		err := errors.Join(expected.Compose(c), roundTrip.Compose(preparation, toQubits(result.InitialLayout)...), roundTrip.Compose(result.Circuit))
		inverse, inverseErr := expected.Inverse()
		if err = errors.Join(err, inverseErr, roundTrip.Compose(inverse, toQubits(result.FinalLayout)...)); err != nil {
			t.Fatal(err)
		}
		run, err := sim.Run(t.Context(), roundTrip.MeasureInto("c", toQubits(result.FinalLayout)...), sim.Options{Shots: 64, Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		for outcome := range run.Counts.All() {
			if outcome != strings.Repeat("0", n) {
				t.Fatalf("got the outcome %s, expected only zeros", outcome)
			}
		}
	}
}

func TestParityNetworkOfATransform(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 5))
	// One round takes n² − 1 gates. The narrow band is split into two, on 10 wires and on 8 + 2.
	for _, test := range []struct{ qubitCount, band, expected int }{{3, 3, 8}, {7, 7, 48}, {12, 12, 143}, {18, 2, 197}} {
		c := circuit.New(test.qubitCount)
		addBandedTransform(rng, c, rng.Perm(test.qubitCount), test.band)
		if count := compileParityNetwork(t, c); count > test.expected {
			t.Errorf("%d qubits with a band of %d take %d gates, expected at most %d", test.qubitCount, test.band, count, test.expected)
		}
	}
}

func TestParityNetworkOfSeveralRounds(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 6))
		n := 3 + rng.IntN(4)
		c := circuit.New(n+1).RY(1, circuit.Qubit(n)) // the last qubit is isolated
		for range 1 + rng.IntN(3) {
			addBandedTransform(rng, c, rng.Perm(n), 1+rng.IntN(n))
			switch a := circuit.Qubit(rng.IntN(n)); rng.IntN(5) {
			case 0:
				c.Barrier(a, (a+1)%circuit.Qubit(n), circuit.Qubit(n))
			case 1:
				c.X(a).CZ(a, circuit.Qubit(n))
			case 2:
				c.Reset(a)
			}
		}
		if seed%2 == 0 {
			c.MeasureAll()
		}
		compileParityNetwork(t, c)
	}
}
