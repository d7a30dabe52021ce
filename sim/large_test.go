package sim

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

// This file tests circuits that are too wide for a state vector against closed forms.

// appendWState prepares the uniform superposition of the states with a single 1.
func appendWState(c *circuit.Circuit, qubits []circuit.Qubit) *circuit.Circuit {
	c.X(qubits[0])
	for i, q := range qubits[1:] {
		angle := 2 * math.Acos(1/math.Sqrt(float64(len(qubits)-i)))
		c.Add(circuit.Op{Gate: circuit.RY, Controls: qubits[i : i+1], Targets: []circuit.Qubit{q}, Params: []float64{angle}}).CX(q, qubits[i])
	}
	return c
}

func assertMethod(t *testing.T, result *Result, expected Method) {
	t.Helper()
	if result.Method != expected {
		t.Errorf("the method is %s, expected %s", result.Method, expected)
	}
}

func TestGHZStateOfAnyWidth(t *testing.T) {
	for width, method := range map[int]Method{5: MethodStatevector, 28: MethodStabilizer, 1000: MethodStabilizer} {
		got := mustRun(t, newGHZ(width), Options{Shots: 1e9, Probabilities: true, Paulis: []string{strings.Repeat("X", width), "Z0"}})
		expected := map[string]float64{strings.Repeat("0", width): 0.5, strings.Repeat("1", width): 0.5}
		assertMethod(t, got, method)
		assertCountsFollow(t, got.Counts, 1e9, expected)
		assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), expected), 0, 1e-12)
		assertNear(t, "the expectation values", math.Hypot(got.Expectations[0]-1, got.Expectations[1]), 0, 1e-12)
	}
}

func TestWStateInAnyQubitOrder(t *testing.T) {
	const width = 150
	qubits, expected := circuit.Range(width), map[string]float64{}
	stats.NewRand(1, 0).Shuffle(width, func(i, j int) { qubits[i], qubits[j] = qubits[j], qubits[i] })
	for i := range width {
		expected[strings.Repeat("0", i)+"1"+strings.Repeat("0", width-1-i)] = 1.0 / width
	}
	got := mustRun(t, appendWState(circuit.New(width), qubits), Options{
		Shots: 1e6, Probabilities: true, Paulis: []string{"X3 X140"}, Amplitudes: []string{"1" + strings.Repeat("0", width-1)},
	})
	assertMethod(t, got, MethodMPS)
	assertCountsFollow(t, got.Counts, 1e6, expected)
	assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), expected), 0, 1e-11)
	assertNear(t, "⟨XX⟩", got.Expectations[0], 2.0/width, 1e-12)
	assertNear(t, "the amplitude's error", cmplx.Abs(got.Amplitudes[0]-complex(1/math.Sqrt(width), 0)), 0, 1e-12)
}

func newSwapTest(pairCount int) (c *circuit.Circuit, overlap float64) {
	c, overlap = circuit.New(2*pairCount+1).H(0), 1
	for i := range pairCount {
		a, b, angle := circuit.Qubit(1+i), circuit.Qubit(1+pairCount+i), 0.1*math.Sin(float64(i))
		c.RY(1, a).RY(1+2*angle, b).Add(circuit.Op{Gate: circuit.Swap, Controls: []circuit.Qubit{0}, Targets: []circuit.Qubit{a, b}})
		overlap *= math.Cos(angle)
	}
	return c.H(0).MeasureInto("c", 0), overlap
}

func TestSwapTestMovesItsControl(t *testing.T) {
	c, overlap := newSwapTest(200)
	assertNear(t, "the activation", mustRun(t, c, Options{Activation: true}).Activation, (1-overlap*overlap)/2, 1e-11)
}

// newKickedIsing returns steps of RZZ along a chain, decomposed into CX gates, and RX on each qubit.
func newKickedIsing(width, stepCount int) *circuit.Circuit {
	c := circuit.New(width)
	for range stepCount {
		for q := range circuit.Qubit(width - 1) {
			c.CX(q, q+1).RZ(-1.1, q+1).CX(q, q+1)
		}
		for _, q := range circuit.Range(width) {
			c.RX(0.7, q)
		}
	}
	return c
}

func TestLocalObservablesNeedOnlyTheirLightCones(t *testing.T) {
	const stepCount = 6
	expected := computeReferenceExpectation(testkit.State(newKickedIsing(2*stepCount-1, stepCount)), 2*stepCount-1, fmt.Sprint("Z", stepCount-1))
	for _, method := range []Method{MethodAuto, MethodStatevector} {
		for _, value := range mustRun(t, newKickedIsing(120, stepCount), Options{Method: method, Paulis: []string{"Z20", "Z60", "Z61", "Z100"}}).Expectations {
			assertNear(t, "⟨Z⟩", value, expected, 1e-11)
		}
	}
}

func TestEachGroupUsesItsOwnMethod(t *testing.T) {
	c := appendWState(circuit.New(103).H(50).RY(1, 100).CX(100, 101), circuit.Range(50))
	for q := circuit.Qubit(50); q < 99; q++ {
		c.CX(q, q+1)
	}
	got := mustRun(t, c, Options{Shots: 4000, Paulis: []string{"Z0 Z50 Z99 Z101 Z102"}})
	assertMethod(t, got, "mps+stabilizer+statevector")
	assertNear(t, "the expectation value", got.Expectations[0], 0.96*math.Cos(1), 1e-12)
	bothOne := 0.0
	for key, count := range got.Counts.All() {
		if strings.Count(key[53:], "1") != 1 || strings.Count(key[3:53], "1")%50 != 0 || key[0] != '0' || key[1] != key[2] {
			t.Fatalf("%s is impossible", key)
		}
		bothOne += float64(count*boolToInt(key[2:4] == "11")) / 4000
	}
	assertNear(t, "the joint frequency of two groups", bothOne, (1-math.Cos(1))/4, 0.025)
	amplitude := mustRun(t, c.AddPhase(0.5), Options{Amplitudes: []string{strings.Repeat("0", 102) + "1"}}).Amplitudes[0]
	assertNear(t, "the amplitude's error", cmplx.Abs(amplitude-cmplx.Rect(math.Cos(0.5)/10, 0.5)), 0, 1e-12)
}

func TestPauliFramesOnAWideNoisyCircuit(t *testing.T) {
	const width, p, shots = 200, 0.004, 300_000
	c := circuit.New(width).H(0)
	for q := range circuit.Qubit(width - 1) {
		c.CX(q, q+1).Add(newChannel(circuit.Depolarize, []float64{p}, q, q+1))
	}
	got := mustRun(t, c, Options{Shots: shots, Paulis: []string{strings.Repeat("X", width)}})
	assertMethod(t, got, MethodStabilizer)
	expected, parity := math.Pow(1-p, width-1), 0.0
	for key, count := range got.Counts.All() {
		parity += float64(count*(2*boolToInt(key[0] == key[width-1])-1)) / shots
	}
	assertNear(t, "⟨X…X⟩", got.Expectations[0], expected, 0.008)
	assertNear(t, "the parity of the ends", parity, expected, 0.008)
}

// A random Clifford circuit and its inverse cross every word of the tableau.
func TestWideCliffordCircuitsAreInverted(t *testing.T) {
	const width = 150
	rng, c := stats.NewRand(1, 23), circuit.New(width).Bits("m", 2*width)
	var gates []circuit.Op
	for range 3000 {
		gates = append(gates, randomCliffordGate(rng, width))
		c.Add(gates[len(gates)-1])
	}
	// Teleporting each qubit to itself, through one-bit teleportations, needs random measurements.
	ancilla, _ := c.AddQubits("ancilla", 1)
	for q := range circuit.Qubit(width) {
		for k, pair := range [2][2]circuit.Qubit{{q, circuit.Qubit(ancilla.First)}, {circuit.Qubit(ancilla.First), q}} {
			c.CX(pair[0], pair[1]).H(pair[0]).Measure(pair[0], 2*int(q)+k).Reset(pair[0]).If(2*int(q) + k).Z(pair[1]).End()
		}
	}
	for i := range gates {
		c.Add(gates[len(gates)-1-i].Inverse())
	}
	c.MeasureInto("c", circuit.Range(width)...)
	for _, options := range []Options{{Shots: 100}, {Shots: 3, MaxMemory: 1 << 20}} {
		if options.Shots == 3 { // a conditional non-Pauli gate needs the tableau in every branch
			c.If(0).S(0).End().Measure(0, 2*width)
		}
		for key := range mustRun(t, c, options).Counts.All() {
			if strings.Contains(key[:width], "1") {
				t.Fatalf("the inverse gave %s", key)
			}
		}
	}
}

func TestTruncationReportsItsError(t *testing.T) {
	c := newKickedIsing(10, 8)
	state, options := testkit.State(c), Options{}
	for i := range state {
		options.Amplitudes = append(options.Amplitudes, fmt.Sprintf("%010b", i))
	}
	for _, limits := range []Options{{MaxBond: 6}, {MaxBond: 12}, {Cutoff: 1e-6}, {MaxBond: 32}} {
		options.MaxBond, options.Cutoff = limits.MaxBond, limits.Cutoff
		got, overlap := mustRun(t, c, options), complex128(0)
		for i, z := range got.Amplitudes {
			overlap += cmplx.Conj(state[i]) * z
		}
		infidelity := 1 - absSquared(overlap)
		if infidelity > 4*got.DiscardedWeight+1e-12 || infidelity < got.DiscardedWeight/4-1e-12 || (got.DiscardedWeight == 0) != (limits.MaxBond == 32) {
			t.Errorf("MaxBond %d, Cutoff %g: the infidelity is %g, and DiscardedWeight %g", limits.MaxBond, limits.Cutoff, infidelity, got.DiscardedWeight)
		}
	}
}

func TestRejectionNamesEachMethod(t *testing.T) {
	c := appendLayers(circuit.New(60), 12, func(_, _ circuit.Qubit) {})
	_, err := Run(t.Context(), c, Options{Shots: 1, MaxMemory: 1 << 20})
	for _, expected := range []string{
		"method stabilizer: ry on qubit 0 is not a Clifford gate",
		"method mps: not enough memory for a matrix product state of bond dimension 32",
		"method statevector: not enough memory for the state of 60 entangled qubits",
	} {
		if !isMethodError(err) || !strings.Contains(err.Error(), expected) {
			t.Errorf("got error %v, expected %q", err, expected)
		}
	}
	for expected, options := range map[string]Options{
		"method must be one of":                    {Method: "tensor"},
		"requires method mps, not stabilizer":      {Method: MethodStabilizer, MaxBond: 2},
		"must not be negative, but is -1":          {MaxBond: -1},
		"at least 0 and below 1, not 1":            {Cutoff: 1},
		"a tableau has no amplitudes":              {Method: MethodStabilizer, Amplitudes: []string{strings.Repeat("0", 30)}},
		"not enough memory for the density matrix": {Method: MethodDensity, Shots: 1, MaxMemory: 1 << 20},
		"more than 262144 outcomes or branches":    {Method: MethodMPS, Probabilities: true},
	} {
		wide := newGHZ(30).H(circuit.Range(30)...)
		if _, err := Run(t.Context(), wide, options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got error %v, expected %q", err, expected)
		}
	}
}

func TestTooManyBranchesAreDetectedEarly(t *testing.T) {
	for angle, roundCount := range map[float64]int{1.5: 1000, 0.02: 1000, 1e-3: 1000, 0.7: 40, 0.6: 20} {
		c, stepCount := circuit.New(1).Bits("c", 1000), 0
		for i := range roundCount {
			c.RY(angle, 0).Measure(0, i)
		}
		_, err := Run(t.Context(), c, Options{Method: MethodStatevector, Activation: true, Progress: func(float64) { stepCount++ }})
		if !errors.Is(err, ErrTooManyBranches) || stepCount > MaxBranches/10 {
			t.Errorf("angle %g: error %v after %d progress reports", angle, err, stepCount)
		}
	}
}

// A tree of exactly MaxBranches leaves must pass the probes.
func TestProbesAcceptTheLimitOnBranches(t *testing.T) {
	c := circuit.New(1).Bits("c", 19)
	for i := range 19 {
		c.RY(0.6, 0).Measure(0, i).Reset(0)
	}
	s, err := newSimulation(t.Context(), c, Options{Activation: true})
	if err != nil || s.estimateWorkload() != nil {
		t.Fatal(err)
	}
	sb := shotBranching{traversal: traversal{exact: true}, stateFactory: stateFactory{newState: (*simulation).newFactoredState}, simulation: s}
	if s.collapseCount != 36 || sb.hasTooManyBranches() {
		t.Errorf("the probes reject 2^18 branches of %d collapses", s.collapseCount)
	}
}

func TestAutoSelectsTheFastestMethod(t *testing.T) {
	addNoise := func(c *circuit.Circuit, strength float64) func(a, b circuit.Qubit) {
		return func(a, b circuit.Qubit) { c.Add(newChannel(circuit.Depolarize, []float64{strength}, a, b)) }
	}
	newLayers := func(qubitCount, layerCount int, strength float64) *circuit.Circuit {
		c := circuit.New(qubitCount)
		if strength == 0 {
			return appendLayers(c, layerCount, func(_, _ circuit.Qubit) {})
		}
		return appendLayers(c, layerCount, addNoise(c, strength))
	}
	for name, test := range map[string]struct {
		circuit  *circuit.Circuit
		expected Method
	}{
		"Clifford":                {newGHZ(18), MethodStabilizer},
		"shallow":                 {newKickedIsing(20, 2), MethodMPS},
		"deep":                    {newLayers(19, 12, 0), MethodStatevector},
		"rare errors":             {newLayers(11, 8, 1e-4), MethodStatevector},
		"frequent errors":         {newLayers(6, 8, 0.1), MethodDensity},
		"noise and many outcomes": {newLayers(20, 2, 0.01), MethodMPS},
	} {
		if got := mustRun(t, test.circuit, Options{Shots: 1024}).Method; got != test.expected {
			t.Errorf("%s: the method is %s, expected %s", name, got, test.expected)
		}
	}
}

// Each qubit of a ring of RZZ gates on |+⟩ has ⟨X⟩ = cos θ·cos θ' for the angles of its two gates.
func TestManyLightConesAreExtractedInBatches(t *testing.T) {
	const qubitCount = 600
	angleOf := func(edge int) float64 { return float64(edge%qubitCount) / qubitCount }
	c := circuit.New(qubitCount).Bits("c", 1).H(circuit.Range(qubitCount)...)
	options := Options{Method: MethodStatevector, Shots: 10}
	for q := range qubitCount {
		c.Add(circuit.Op{Gate: circuit.RZZ, Targets: []circuit.Qubit{circuit.Qubit(q), circuit.Qubit((q + 1) % qubitCount)}, Params: []float64{angleOf(q)}})
		options.Paulis = append(options.Paulis, fmt.Sprint("X", q))
	}
	got := mustRun(t, c.Measure(0, 0), options)
	for q, mean := range got.Expectations {
		assertNear(t, options.Paulis[q], mean, math.Cos(angleOf(q))*math.Cos(angleOf(q+qubitCount-1)), 1e-12)
	}
	assertCountsFollow(t, got.Counts, 10, map[string]float64{"0": 0.5, "1": 0.5})
}

func TestManyNoisyGroupsAreExact(t *testing.T) {
	const groupCount, strength = 15 * maxGroupCount, 0.001
	c := circuit.New(2*groupCount).Bits("c", 2*groupCount)
	for i := 0; i < 2*groupCount; i += 2 {
		a, b := circuit.Qubit(i), circuit.Qubit(i+1)
		c.X(a).CX(a, b).Add(newChannel(circuit.Depolarize, []float64{strength}, a, b)).Measure(a, i).Measure(b, i+1)
	}
	got, expected := mustRun(t, c, Options{Activation: true, Shots: 200}), math.Pow(1-0.75*strength, groupCount)
	assertNear(t, "the activation", got.Activation, expected, 1e-12)
	assertNear(t, "the sampled activation", float64(got.AllOnesCount)/200, expected, 0.15)
}
