package sim

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/pauli"
)

// This file is the property suite that every method must pass.

// gateSource returns a random gate that a method supports.
type gateSource func(rng *rand.Rand, qubitCount int) circuit.Op

var gateSources = map[Method]gateSource{
	MethodStatevector: func(rng *rand.Rand, n int) circuit.Op { return testkit.RandomGate(rng, n, 3) },
	MethodMPS:         func(rng *rand.Rand, n int) circuit.Op { return testkit.RandomGate(rng, n, 3) },
	MethodStabilizer:  randomCliffordGate,
	MethodDensity: func(rng *rand.Rand, n int) circuit.Op {
		for {
			if op := testkit.RandomGate(rng, n, 1); op.Width() <= 2 {
				return op
			}
		}
	},
}

func randomCliffordGate(rng *rand.Rand, qubitCount int) circuit.Op {
	for {
		op := testkit.RandomGate(rng, qubitCount, 1)
		for i := range op.Params {
			op.Params[i] = float64(rng.IntN(9)-4) * math.Pi / 2
		}
		isPauli := op.Gate == circuit.X || op.Gate == circuit.Y || op.Gate == circuit.Z
		if op.Gate != circuit.T && op.Gate != circuit.Tdg && (len(op.Controls) == 0 || isPauli) {
			return op
		}
	}
}

type circuitShape struct {
	qubitCount, stepCount int
	isDynamic             bool
	onlyPauliIfs          bool // so that Pauli frames apply
	addNoise              func(rng *rand.Rand, c *circuit.Circuit, qubits []circuit.Qubit)
}

// appendRandomSteps appends steps on the qubits from first and the two classical bits from clbit.
func appendRandomSteps(rng *rand.Rand, c *circuit.Circuit, shape circuitShape, source gateSource, first, clbit int) {
	qubits := circuit.Range(first + shape.qubitCount)[first:]
	addGate := func() {
		c.Add(source(rng, shape.qubitCount).Remap(func(q int) int { return first + q }, new([]circuit.Qubit)))
	}
	addConditional := func() {
		if !shape.onlyPauliIfs {
			addGate()
			return
		}
		c.Apply([]circuit.Gate{circuit.X, circuit.Y, circuit.Z}[rng.IntN(3)], qubits[rng.IntN(len(qubits))])
	}
	for range shape.stepCount {
		switch q, choice := qubits[rng.IntN(len(qubits))], rng.IntN(16); {
		case !shape.isDynamic || choice > 4:
			addGate()
		case choice < 2:
			c.Measure(q, clbit+rng.IntN(2))
		case choice == 2:
			c.Reset(q)
		default:
			c.Add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{
				First: clbit, Width: 2, Relation: circuit.Relation(rng.IntN(6)), Value: big.NewInt(rng.Int64N(5)),
			}})
			addConditional()
			c.Else().If(clbit)
			addConditional()
			c.End().End()
		}
		if shape.addNoise != nil {
			shape.addNoise(rng, c, qubits)
		}
	}
}

// newRandomCircuit ends by measuring some qubits into the register c, one of them possibly twice.
func newRandomCircuit(rng *rand.Rand, shape circuitShape, source gateSource) *circuit.Circuit {
	c := circuit.New(shape.qubitCount).Bits("m", 2).Bits("c", 3).AddPhase(rng.Float64())
	appendRandomSteps(rng, c, shape, source, 0, 0)
	for clbit := 2; clbit < 5; clbit++ {
		if c.Measure(circuit.Qubit(rng.IntN(shape.qubitCount)), clbit); shape.addNoise != nil && rng.IntN(2) == 0 {
			c.Add(circuit.Op{Gate: circuit.ReadoutError, Clbit: clbit, Params: []float64{rng.Float64() / 4, rng.Float64() / 4}})
		}
	}
	return c
}

func randomObservables(rng *rand.Rand, qubitCount, count int) (observables []string) {
	for range count {
		var s pauli.String
		for range 1 + rng.IntN(3) {
			s.Set(rng.IntN(qubitCount), pauli.Operator(rng.IntN(4)))
		}
		observables = append(observables, s.String())
	}
	return observables
}

func computeReferenceExpectation(state []complex128, qubitCount int, text string) float64 {
	observable, _ := pauli.Parse(text, qubitCount)
	gates, sum := circuit.New(qubitCount), complex128(0)
	for qubit, operator := range observable.Factors() {
		gates.Apply([]circuit.Gate{circuit.I, circuit.X, circuit.Y, circuit.Z}[operator], circuit.Qubit(qubit))
	}
	for i, z := range testkit.Evolve(gates, state) {
		sum += cmplx.Conj(state[i]) * z
	}
	return real(sum)
}

func sumWithPrefix(probabilities map[string]float64, prefix string) (sum float64) {
	for key, p := range probabilities {
		if strings.HasPrefix(key, prefix) {
			sum += p
		}
	}
	return sum
}

// forEachCase calls check for seedCount seeds of every method.
func forEachCase(t *testing.T, seedCount uint64, check func(t *testing.T, method Method, seed uint64, rng *rand.Rand)) {
	for method := range gateSources {
		t.Run(string(method), func(t *testing.T) {
			for seed := range seedCount {
				if check(t, method, seed, stats.NewRand(seed, 20)); t.Failed() {
					t.Fatalf("failed for seed %d", seed)
				}
			}
		})
	}
}

func TestMethodsMatchTheReferenceState(t *testing.T) {
	forEachCase(t, 100, func(t *testing.T, method Method, seed uint64, rng *rand.Rand) {
		n := 1 + int(seed%7)
		c := newRandomCircuit(rng, circuitShape{qubitCount: n, stepCount: rng.IntN(10 * n)}, gateSources[method])
		state, options := testkit.State(c), Options{Method: method, Paulis: randomObservables(rng, n, 8)}
		for i := 0; i < len(state) && (method == MethodStatevector || method == MethodMPS); i++ {
			options.Amplitudes = append(options.Amplitudes, fmt.Sprintf("%0*b", n, i))
		}
		got := mustRun(t, c, options)
		if got.Method != method {
			t.Errorf("the method is %s", got.Method)
		}
		assertNear(t, "the amplitudes' error", testkit.Distance(got.Amplitudes, state[:len(options.Amplitudes)]), 0, 1e-11)
		for i, text := range options.Paulis {
			assertNear(t, text, got.Expectations[i], computeReferenceExpectation(state, n, text), 1e-11)
		}
	})
}

func TestMethodsMatchTheReferenceDistribution(t *testing.T) {
	forEachCase(t, 150, func(t *testing.T, method Method, seed uint64, rng *rand.Rand) {
		shape := circuitShape{qubitCount: 2 + int(seed%4), stepCount: 20, isDynamic: seed%5 > 0, onlyPauliIfs: seed%3 > 0}
		c := newRandomCircuit(rng, shape, gateSources[method])
		expected := testkit.Probabilities(c)
		got := mustRun(t, c, Options{Method: method, Probabilities: true, Activation: true, Shots: 1500, Seed: seed})
		assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), expected), 0, 1e-10)
		assertNear(t, "the activation", got.Activation, sumWithPrefix(expected, "111 "), 1e-10)
		assertCountsFollow(t, got.Counts, 1500, expected)
		for _, shots := range []int{1, 3000, MaxShots} {
			assertCountsFollow(t, mustRun(t, c, Options{Method: method, Shots: shots, Seed: seed}).Counts, shots, expected)
		}
	})
}

// newNoiseAdder returns Pauli noise, and thermal relaxation if method supports it.
func newNoiseAdder(method Method) func(*rand.Rand, *circuit.Circuit, []circuit.Qubit) {
	return func(rng *rand.Rand, c *circuit.Circuit, qubits []circuit.Qubit) {
		order, p := rng.Perm(len(qubits)), rng.Float64()
		switch last := c.At(c.Len() - 1); {
		case last.Gate == circuit.Measure:
			c.Add(circuit.Op{Gate: circuit.ReadoutError, Clbit: last.Clbit, Params: []float64{p / 4, rng.Float64() / 2}})
		case rng.IntN(4) == 0:
			c.Add(newChannel(circuit.Depolarize, []float64{p / 3}, []circuit.Qubit{qubits[order[0]], qubits[order[1]]}[:1+rng.IntN(2)]...))
		case rng.IntN(4) == 0 && method != MethodStabilizer:
			c.Add(newChannel(circuit.ThermalRelaxation, []float64{p, math.Sqrt(p) * rng.Float64()}, qubits[order[0]]))
		}
	}
}

func TestMethodsMatchTheDensityMatrixUnderNoise(t *testing.T) {
	const shots = 3000
	forEachCase(t, 40, func(t *testing.T, method Method, seed uint64, rng *rand.Rand) {
		source := gateSources[MethodDensity]
		if method == MethodStabilizer {
			source = randomCliffordGate
		}
		c := newRandomCircuit(rng, circuitShape{4, 16, true, seed%3 > 0, newNoiseAdder(method)}, source)
		options := Options{Method: MethodDensity, Shots: shots, Seed: seed, Probabilities: true, Activation: true, Paulis: randomObservables(rng, 4, 6*int(seed%2))}
		exact := mustRun(t, c, options)
		options.Method = method
		got, tolerance := mustRun(t, c, options), 2.5/math.Sqrt(shots)
		assertCountsFollow(t, got.Counts, shots, exact.Probabilities.Map())
		assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), exact.Probabilities.Map()), 0, 2*tolerance)
		assertNear(t, "the activation", got.Activation, exact.Activation, tolerance)
		for i, text := range options.Paulis {
			assertNear(t, text, got.Expectations[i], exact.Expectations[i], 2*tolerance)
		}
	})
}

func TestMethodsDependOnlyOnTheSeed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	forEachCase(t, 4, func(t *testing.T, method Method, seed uint64, rng *rand.Rand) {
		c := newRandomCircuit(rng, circuitShape{4, 20, seed%2 == 0, seed%4 == 0, newNoiseAdder(method)}, gateSources[method])
		options := Options{Method: method, Shots: 2100, Seed: seed, Paulis: []string{"Z1"}}
		runtime.GOMAXPROCS(1)
		expected := mustRun(t, c, options)
		if runtime.GOMAXPROCS(5); !reflect.DeepEqual(mustRun(t, c, options), expected) {
			t.Error("five threads differ from one")
		}
	})
}

// runReduced runs c through reduce, which the cost model would skip for so small a circuit.
func runReduced(t *testing.T, c *circuit.Circuit, options Options, reduce func(*simulation) (*Result, error)) *Result {
	t.Helper()
	s, err := newSimulation(t.Context(), c, options)
	if err != nil {
		t.Fatal(err)
	}
	result, err := reduce(s)
	if err == nil {
		err = errors.Join(result.Counts.Normalize(t.Context()), result.Probabilities.Normalize(t.Context()))
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLightConesChangeNoResult(t *testing.T) {
	removedCount := 0
	for seed := range uint64(1500) {
		rng, options := stats.NewRand(seed, 21), Options{Method: MethodDensity, Probabilities: seed%3 == 0}
		shape, source := circuitShape{qubitCount: 5, stepCount: 14, isDynamic: seed%2 == 0}, gateSources[MethodDensity]
		if seed%5 == 0 {
			shape.addNoise = newNoiseAdder(MethodDensity)
		} else {
			options.Method, source = MethodStatevector, gateSources[MethodStatevector]
		}
		c := circuit.New(5).Bits("m", 2)
		for range 3 {
			shape.stepCount = 4
			appendRandomSteps(rng, c, shape, source, 0, 0)
			order := rng.Perm(5)
			a, b := circuit.Qubit(order[0]), circuit.Qubit(order[1])
			c.RY(1, a).CX(a, b).RZ(rng.Float64(), b).CX(a, b)
		}
		options.Paulis = randomObservables(rng, 5, int(seed%3))
		expected := mustRun(t, c, options)
		got := runReduced(t, c, options, func(s *simulation) (*Result, error) {
			removedCount += boolToInt(s.restrictToLightCone())
			return s.computeResult()
		})
		assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), expected.Probabilities.Map()), 0, 1e-11)
		for i, text := range options.Paulis {
			assertNear(t, text, got.Expectations[i], expected.Expectations[i], 1e-11)
		}
		if t.Failed() {
			t.Fatalf("failed for seed %d", seed)
		}
	}
	if removedCount < 1000 {
		t.Errorf("steps were removed from only %d circuits", removedCount)
	}
}

func TestIndependentGroupsChangeNoResult(t *testing.T) {
	splitCount := 0
	for seed := range uint64(200) {
		rng, c := stats.NewRand(seed, 22), circuit.New(7).Bits("m", 2).Bits("c", 4)
		for group := range 3 {
			shape, source := circuitShape{qubitCount: 2, stepCount: 8, isDynamic: group > 0, onlyPauliIfs: true}, gateSources[MethodDensity]
			appendRandomSteps(rng, c, shape, source, 2*group, 2*group)
			c.Measure(circuit.Qubit(2*group), 2*group).Measure(circuit.Qubit(2*group+1), 2*group+1)
		}
		options := Options{Shots: 2000, Seed: seed, Probabilities: true, Activation: true, Paulis: randomObservables(rng, 7, 6)}
		expected := mustRun(t, c, options)
		options.Method = []Method{MethodAuto, MethodMPS, MethodDensity}[seed%3]
		got := runReduced(t, c, options, func(s *simulation) (*Result, error) {
			groups := s.findIndependentGroups()
			if groups == nil {
				return s.computeResult()
			}
			splitCount++
			return s.runGroups(groups)
		})
		reference := testkit.Probabilities(c)
		assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), reference), 0, 1e-11)
		assertNear(t, "the activation", got.Activation, sumWithPrefix(reference, "1111 "), 1e-11)
		assertCountsFollow(t, got.Counts, 2000, reference)
		for i, text := range options.Paulis {
			assertNear(t, text, got.Expectations[i], expected.Expectations[i], 1e-11)
		}
	}
	if splitCount < 80 {
		t.Errorf("only %d circuits were split", splitCount)
	}
}

// A state vector defers its flushes only if it is wide. Here ten further qubits join the vector
// through gates that cancel, so the results are those of the first four.
func TestWideTrajectoriesMatchTheDensityMatrix(t *testing.T) {
	const shots = 600
	for seed := range uint64(5) {
		rng, c := stats.NewRand(seed, 25), circuit.New(minDeferringQubits).Bits("m", 2).Bits("c", 4).H(circuit.Range(minDeferringQubits)...)
		for q := range circuit.Qubit(minDeferringQubits - 1) {
			c.CZ(q, q+1).CZ(q, q+1)
		}
		appendRandomSteps(rng, c, circuitShape{4, 16, true, false, newNoiseAdder(MethodStatevector)}, gateSources[MethodDensity], 0, 0)
		c.Apply(circuit.ThermalRelaxation, 1, 0.81, 0.9).CX(1, 2).Apply(circuit.ThermalRelaxation, 2, 0.8, 0.85).CX(2, 3)
		for q := range 4 {
			c.Measure(circuit.Qubit(q), 2+q)
		}
		options := Options{Method: MethodDensity, Shots: shots, Seed: seed, Probabilities: true, Paulis: []string{"X" + strings.Repeat("X", 9) + "IIIZ"}}
		exact := mustRun(t, c, options)
		options.Method = MethodStatevector
		run := func(s *simulation) (*Result, error) {
			s.minTrajectoryCount = shots
			if err := s.estimateWorkload(); err != nil || s.layout.sizes[0] < minDeferringQubits {
				t.Fatalf("error %v, subsystems of %v qubits", err, s.layout.sizes)
			}
			return s.runStatevector()
		}
		got := runReduced(t, c, options, run)
		assertCountsFollow(t, got.Counts, shots, exact.Probabilities.Map())
		assertNear(t, "the distance", testkit.TotalVariation(got.Probabilities.Map(), exact.Probabilities.Map()), 0, 0.1)
		assertNear(t, "the expectation value", got.Expectations[0], exact.Expectations[0], 0.15)
		if options.MaxMemory = 20 << minDeferringQubits; seed == 0 && !reflect.DeepEqual(runReduced(t, c, options, run).Counts.Map(), got.Counts.Map()) {
			t.Error("replaying the branches changes the counts")
		}
	}
}
