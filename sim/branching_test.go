package sim

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

// randomControlFlowCircuit has nested conditions, conditional measurements, overwritten bits, qubits
// measured twice and unmeasured qubits. It calls extra after each step.
func randomControlFlowCircuit(rng *rand.Rand, qubits, steps, maxControls int, extra func(*circuit.Circuit)) *circuit.Circuit {
	c := circuit.New(qubits).Bits("m", 2).Bits("c", 2)
	for _, q := range circuit.Range(qubits) {
		c.Apply([]circuit.Gate{circuit.X, circuit.H, circuit.SX}[rng.IntN(3)], q)
	}
	var appendSteps func(steps int)
	appendSteps = func(steps int) {
		for range steps {
			switch q := circuit.Qubit(rng.IntN(qubits)); rng.IntN(14) {
			case 0, 1:
				c.Measure(q, rng.IntN(4))
			case 2:
				c.Reset(q)
			case 3:
				c.If(rng.IntN(4))
				appendSteps(rng.IntN(3))
				c.Else()
				appendSteps(rng.IntN(2))
				c.End()
			default:
				c.Add(testkit.RandomGate(rng, qubits, maxControls))
			}
			extra(c)
		}
	}
	appendSteps(steps)
	for range 1 + rng.IntN(5) {
		c.Measure(circuit.Qubit(rng.IntN(qubits)), rng.IntN(4))
		extra(c)
	}
	return c
}

func noExtra(*circuit.Circuit) {}

func sumActivation(probabilities map[string]float64) (sum float64) {
	for key, p := range probabilities {
		if strings.HasPrefix(key, "11 ") {
			sum += p
		}
	}
	return sum
}

// assertCountsFollow fails unless each count is within five standard deviations of its mean.
func assertCountsFollow(t *testing.T, table counts.Table[int], shots int, probabilities map[string]float64) {
	t.Helper()
	total := 0
	for key, count := range table.All() {
		if total += count; probabilities[key] == 0 {
			t.Fatalf("%s is impossible, but occurred %d times", key, count)
		}
	}
	if total != shots {
		t.Fatalf("%d shots in total, expected %d", total, shots)
	}
	for key, p := range probabilities {
		if mean := p * float64(shots); math.Abs(float64(table.Get(key))-mean) > 5*math.Sqrt(max(mean, 0))+4 {
			t.Fatalf("%s occurred %d times, expected about %.1f", key, table.Get(key), mean)
		}
	}
}

func TestDynamicCircuitsMatchReference(t *testing.T) {
	for seed := range uint64(400) {
		c := randomControlFlowCircuit(stats.NewRand(seed, 5), []int{1, 2, 3, 5}[seed%4], 18, 2, noExtra)
		expected := testkit.Probabilities(c)
		got := mustRun(t, c, Options{Probabilities: true, Activation: true, Shots: 2000, Seed: seed})
		if d := testkit.TotalVariation(got.Probabilities.Map(), expected); d > 1e-10 {
			t.Fatalf("seed %d: the probabilities differ by %g", seed, d)
		}
		assertNear(t, "the activation", got.Activation, sumActivation(expected), 1e-10)
		assertCountsFollow(t, got.Counts, 2000, expected)
	}
}

func TestShotsFollowEveryKindOfReadout(t *testing.T) {
	for seed := range uint64(8) {
		c := randomSparseCircuit(stats.NewRand(seed, 6), 13).MeasureInto("a", 7, 2, 9, 0).MeasureInto("b", 10, 1, 3, 4, 2, 5, 8)
		expected := testkit.Probabilities(c)
		for _, shots := range []int{1, 900, 3000, MaxShots} {
			assertCountsFollow(t, mustRun(t, c, Options{Shots: shots, Seed: seed, Paulis: []string{"Z0"}}).Counts, shots, expected)
		}
	}
}

func TestResultsDependOnlyOnTheSeed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range uint64(20) {
		c := testkit.RandomDynamicCircuit(stats.NewRand(seed, 7), 6, 60, 1)
		run := func(threads int, options Options) *Result {
			runtime.GOMAXPROCS(threads)
			options.Shots, options.Seed = 5000, seed
			return mustRun(t, c, options)
		}
		expected := run(1, Options{Probabilities: true})
		if !reflect.DeepEqual(run(5, Options{Probabilities: true}), expected) {
			t.Fatalf("seed %d: five threads differ from one", seed)
		}
		if !reflect.DeepEqual(run(2, Options{}).Counts.Map(), expected.Counts.Map()) {
			t.Fatalf("seed %d: requesting probabilities changes the counts", seed)
		}
	}
}

func TestBranchesAreReplayedUnderAMemoryLimit(t *testing.T) {
	c := testkit.RandomCircuit(stats.NewRand(1, 8), 11, 150, 1).Bits("c", 5)
	for q := range circuit.Qubit(5) {
		c.Measure(q, int(q)).H(q).CX(q, q+1).CX(q+1, 10)
	}
	expected := mustRun(t, c, Options{Shots: 300, Probabilities: true})
	for _, states := range []uint64{1, 4} {
		got := mustRun(t, c, Options{Shots: 300, Probabilities: true, MaxMemory: states * 16 << 11})
		if !reflect.DeepEqual(got.Counts.Map(), expected.Counts.Map()) {
			t.Errorf("a memory limit of %d states changes the counts", states)
		}
		assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), expected.Probabilities.Map()), 0, 1e-14)
	}
}

func TestWideOutcomesAndTheLimitOnBranches(t *testing.T) {
	c := circuit.New(2).Bits("c", 150)
	for i := 0; i < 150; i += 2 {
		c.H(0).CX(0, 1).Measure(0, i).Measure(1, i+1).Reset(0, 1)
	}
	table := mustRun(t, c, Options{Shots: 200}).Counts
	if table.Len() != 200 {
		t.Errorf("200 shots of 75 random bits gave %d outcomes", table.Len())
	}
	for key := range table.All() {
		for i := 0; i < 150; i += 2 {
			if key[i] != key[i+1] {
				t.Fatalf("a pair differs in %s", key)
			}
		}
	}
	uniform := circuit.New(1).Bits("c", 40)
	for i := range 40 {
		uniform.H(0).Measure(0, i)
	}
	if _, err := Activation(t.Context(), uniform); !errors.Is(err, ErrTooManyBranches) {
		t.Errorf("2^39 branches gave %v", err)
	}
}

func TestConsecutiveSeedsAreIndependent(t *testing.T) {
	const seeds, shots = 4000, 400
	uniform := circuit.New(1).H(0).MeasureAll()
	previous, covariance, variance := 0.0, 0.0, 0.0
	for seed := range uint64(seeds) {
		z := (float64(mustRun(t, uniform, Options{Shots: shots, Seed: seed}).Counts.Get("1")) - shots/2) / math.Sqrt(shots/4)
		previous, covariance, variance = z, covariance+z*previous/seeds, variance+z*z/seeds
	}
	assertNear(t, "the correlation", covariance, 0, 4/math.Sqrt(seeds))
	assertNear(t, "the variance", variance, 1, 6/math.Sqrt(seeds))
}

func TestBinomialHasTheRightMoments(t *testing.T) {
	const draws = 40000
	rng := stats.NewRand(1, 9)
	for _, test := range []struct {
		n int
		p float64
	}{{1, 0.3}, {10, 0.01}, {40, 0.5}, {49, 0.5}, {1000, 0.97}, {1e6, 0.2}, {MaxShots, 0.4}, {MaxShots, 1e-14}} {
		mean, deviation := float64(test.n)*test.p, math.Sqrt(float64(test.n)*test.p*(1-test.p))
		var first, second float64
		for range draws {
			z := (float64(stats.SampleBinomial(rng, test.n, test.p)) - mean) / deviation
			first, second = first+z/draws, second+z*z/draws
		}
		assertNear(t, "the mean", first, 0, 0.02)
		assertNear(t, "the variance", second, 1, 0.06)
	}
}

func TestUniformsAreSortedAcrossChunks(t *testing.T) {
	const n = 200_000
	uniforms, err := sampleSortedUniforms(t.Context(), stats.NewRand(1, 13), n)
	if err != nil || !slices.IsSorted(uniforms) || uniforms[n-1] >= 1 {
		t.Fatalf("error %v, or not ascending below 1", err)
	}
	for i, u := range uniforms {
		if math.Abs(u-float64(i)/n) > 2/math.Sqrt(n) {
			t.Fatalf("number %d of %d is %v", i, n, u)
		}
	}
}

// Entanglement analysis must assign a slot to every wire that any branch entangles. Each circuit is
// compared with its unpadded form, which is too narrow to be analyzed.
func TestEntanglementAnalysisCoversEveryBranch(t *testing.T) {
	options := Options{Probabilities: true, Paulis: []string{"Y1 Z2"}}
	for seed := range uint64(3000) {
		c := randomControlFlowCircuit(stats.NewRand(seed, 14), 6, 14, 2, noExtra)
		expected, got := mustRun(t, c, options), mustRun(t, padWithQubits(c), options)
		if d := testkit.TotalVariation(got.Probabilities.Map(), expected.Probabilities.Map()); d > 1e-10 {
			t.Fatalf("seed %d: the probabilities differ by %g", seed, d)
		}
		assertNear(t, "the expectation value", got.Expectations[0], expected.Expectations[0], 1e-10)
	}
}

// padWithQubits adds enough qubits to trigger entanglement analysis. They are live only if there is an
// observable.
func padWithQubits(c *circuit.Circuit) *circuit.Circuit {
	padding, _ := c.AddQubits("padding", maxUnanalyzedWires)
	return c.X(circuit.Range(c.Qubits())[padding.First:]...)
}

func TestMeasuredQubitsReleaseTheirSlots(t *testing.T) {
	const hops, angle = 40, 1.0
	c := circuit.New(2*hops+1).Bits("m", 2).Bits("c", 1).RY(angle, 0)
	for q := circuit.Qubit(0); q < 2*hops; q += 2 {
		c.H(q+1).CX(q+1, q+2).CX(q, q+1).H(q).Measure(q, 0).Measure(q+1, 1)
		c.If(1).X(q + 2).End().If(0).Z(q + 2).End()
	}
	c.RY(math.Pi-angle, 2*hops).Measure(2*hops, 2)
	for key := range mustRun(t, c, Options{Shots: 200, MaxMemory: 1 << 16}).Counts.All() {
		if key[0] != '1' {
			t.Fatalf("the teleported state was read as %s", key)
		}
	}
}

// Each reset of an entangled qubit doubles the branches, and reduces ⟨X⟩ of the other qubit.
func TestResetsPastTheLimitOnBranchesAreStillExact(t *testing.T) {
	const resets, angle = 24, 0.5
	c := circuit.New(2).H(0)
	for range resets {
		c.H(1).Add(circuit.Op{Gate: circuit.RZZ, Targets: circuit.Range(2), Params: []float64{angle}}).Reset(1)
	}
	got := mustRun(t, c, Options{Paulis: []string{"X0"}})
	assertNear(t, "the mean of X", got.Expectations[0], math.Pow(math.Cos(angle), resets), 1e-12)
}

func TestGateQueueHasBoundedMemory(t *testing.T) {
	const rotationCount, angle = 20 * flushInterval, 1e-6
	c := newGHZ(2)
	for range rotationCount {
		c.RX(angle, 0)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := mustRun(t, c, Options{Paulis: []string{"ZZ"}})
	runtime.ReadMemStats(&after)
	assertNear(t, "the mean of ZZ", got.Expectations[0], math.Cos(rotationCount*angle), 1e-9)
	if perGate := (after.TotalAlloc - before.TotalAlloc) / rotationCount; perGate > 64 {
		t.Errorf("%d bytes were allocated for each gate", perGate)
	}
}

func TestWideShallowShotsAreIndependentOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const qubits, shots = 99, 20_000
	c := circuit.New(qubits)
	for q := circuit.Qubit(0); q < qubits; q += 3 {
		c.H(q, q+2).CX(q, q+1)
	}
	runtime.GOMAXPROCS(1)
	expected := mustRun(t, c, Options{Shots: shots})
	runtime.GOMAXPROCS(5)
	if !reflect.DeepEqual(mustRun(t, c, Options{Shots: shots}), expected) {
		t.Error("five threads differ from one")
	}
	keys, agreeing := slices.Collect(expected.Counts.Keys()), 0.0
	if len(keys) != shots || !slices.IsSorted(keys) {
		t.Fatalf("%d shots of 66 random bits gave %d outcomes, or not in order", shots, len(keys))
	}
	for _, key := range keys {
		if key[1] != key[2] || key[97] != key[98] {
			t.Fatalf("a pair differs in %s", key)
		}
		agreeing += float64(boolToInt(key[1] == key[97])) / shots
	}
	assertNear(t, "the agreement of two pairs", agreeing, 0.5, 0.015)
}

func TestForkCostIsIndependentOfDepth(t *testing.T) {
	const flips = 20_000
	c := circuit.New(1).Bits("c", 1)
	for range flips {
		c.H(0).Measure(0, 0)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	mustRun(t, c, Options{Shots: 1})
	runtime.ReadMemStats(&after)
	if perFlip := (after.TotalAlloc - before.TotalAlloc) / flips; perFlip > 1000 {
		t.Errorf("%d bytes were allocated for each measurement", perFlip)
	}
}

func TestRoundoffDoesNotCauseBranching(t *testing.T) {
	const qubits, gates = 6, 200_000
	rng, angles := stats.NewRand(1, 16), make([]float64, gates)
	c := circuit.New(qubits)
	for i := range angles {
		angles[i] = 6 * rng.Float64()
		c.RX(angles[i], circuit.Qubit(i%qubits)).CX(circuit.Qubit(i%qubits), circuit.Qubit(i%5+i%qubits+1)%qubits)
	}
	for i, angle := range slices.Backward(angles) {
		c.CX(circuit.Qubit(i%qubits), circuit.Qubit(i%5+i%qubits+1)%qubits).RX(-angle, circuit.Qubit(i%qubits))
	}
	got := mustRun(t, c.Reset(circuit.Range(qubits)...), Options{Amplitudes: []string{strings.Repeat("0", qubits)}, Precision: Single})
	assertNear(t, "the amplitude after undoing every gate", real(got.Amplitudes[0]), 1, 1e-3)
}

// A collapse is queued as a singular matrix, which gate fusion merges with the gates that follow.
func TestCollapsesAreFusedWithLaterGates(t *testing.T) {
	for seed := range uint64(60) {
		rng, qubitCount := stats.NewRand(seed, 27), 6+int(seed%4)
		c := appendLayers(circuit.New(qubitCount).Bits("m", 2), 2, func(_, _ circuit.Qubit) {})
		for range 4 {
			q := circuit.Qubit(rng.IntN(qubitCount))
			if rng.IntN(3) == 0 {
				c.Reset(q)
			} else {
				c.Measure(q, rng.IntN(2))
			}
			for range 12 {
				c.Add(testkit.RandomGate(rng, qubitCount, 2))
			}
		}
		expected := testkit.Probabilities(c.Measure(0, 0))
		for precision, tolerance := range map[Precision]float64{Double: 1e-11, Single: 1e-5} {
			got := mustRun(t, c, Options{Probabilities: true, Precision: precision, Paulis: []string{"Z0"}})
			assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), expected), 0, tolerance)
		}
	}
}
