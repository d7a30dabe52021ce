package sim

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/testkit"
)

var (
	firstSeedFlag = flag.Uint64("first-seed", 0, "the first seed of TestAutoMatchesTheReference")
	seedCountFlag = flag.Uint64("seeds", 600, "the number of seeds of TestAutoMatchesTheReference")
)

// mixedCircuitBuilder generates circuits that combine every kind of operation, on groups of qubits
// that are often independent.
type mixedCircuitBuilder struct {
	*circuit.Circuit
	rng                *rand.Rand
	isDynamic, isNoisy bool
	branchBudget       int // the factor by which the reference's branches may still multiply

	// The current group.
	source     gateSource
	qubits     []circuit.Qubit
	firstClbit int // of two
}

func (b *mixedCircuitBuilder) pickQubit() circuit.Qubit { return b.qubits[b.rng.IntN(len(b.qubits))] }
func (b *mixedCircuitBuilder) pickClbit() int           { return b.firstClbit + b.rng.IntN(2) }

func (b *mixedCircuitBuilder) chargeBranches(factor int) bool {
	if b.branchBudget < factor {
		return false
	}
	b.branchBudget /= factor
	return true
}

func (b *mixedCircuitBuilder) newExpression() *circuit.ClassicalExpr {
	operator := []circuit.Operator{"^", "&", "|", "+", "<", "=="}[b.rng.IntN(6)]
	return circuit.ReadBits(b.firstClbit, 1+b.rng.IntN(2)).Apply(operator, circuit.ReadBits(b.pickClbit(), 1))
}

func (b *mixedCircuitBuilder) addMeasurement(q circuit.Qubit, clbit int) {
	if b.Measure(q, clbit); b.isNoisy && b.rng.IntN(3) == 0 && b.chargeBranches(2) {
		b.Add(circuit.Op{Gate: circuit.ReadoutError, Clbit: clbit, Params: []float64{b.rng.Float64() / 2, b.rng.Float64() / 2}})
	}
}

func (b *mixedCircuitBuilder) addStep(depth int) {
	rng := b.rng
	switch choice, q, other, p := rng.IntN(28), b.pickQubit(), b.pickQubit(), rng.Float64(); {
	case b.isDynamic && choice < 3 && b.chargeBranches(2):
		b.addMeasurement(q, b.pickClbit())
	case b.isDynamic && choice == 3 && b.chargeBranches(2):
		b.Reset(q)
	case b.isDynamic && choice == 4:
		b.If(b.pickClbit()).Apply([]circuit.Gate{circuit.X, circuit.Y, circuit.Z}[rng.IntN(3)], q).End()
	case b.isDynamic && choice == 5 && depth < 2:
		if p < 0.5 {
			b.IfExpr(b.newExpression())
		} else {
			b.Add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{
				First: b.firstClbit, Width: 2, Relation: circuit.Relation(rng.IntN(6)), Value: big.NewInt(rng.Int64N(4)),
			}})
		}
		for range rng.IntN(3) {
			b.addStep(depth + 1)
		}
		if rng.IntN(2) == 0 {
			b.Else()
			b.addStep(depth + 1)
		}
		b.End()
	case b.isDynamic && choice == 6 && p < 0.5:
		b.Store(b.pickClbit(), 1, b.newExpression())
	case b.isNoisy && choice == 7 && b.chargeBranches(4):
		b.Add(newChannel(circuit.Depolarize, []float64{p}, q))
	case b.isNoisy && choice == 8 && q != other && b.chargeBranches(16):
		b.Add(newChannel(circuit.Depolarize, []float64{p}, q, other))
	case b.isNoisy && choice == 9 && b.chargeBranches(3):
		b.Add(newChannel(circuit.ThermalRelaxation, []float64{p, math.Sqrt(p) * min(1.2*rng.Float64(), 1)}, q))
	case choice == 10 && q != other:
		b.CX(q, other).Apply(circuit.S, other).CX(q, other)
	case choice > 10 && choice < 14:
		b.H(q)
	case choice > 13 && choice < 17 && q != other:
		b.CX(q, other)
	default:
		b.Add(b.source(rng, len(b.qubits)).Remap(func(k int) int { return int(b.qubits[k]) }, new([]circuit.Qubit)))
	}
}

// newMixedCircuit returns a circuit without and with its final measurements.
func newMixedCircuit(rng *rand.Rand) (body, measured *circuit.Circuit, isPure bool) {
	groupCount := 1 + rng.IntN(3)
	groupSize := 1 + rng.IntN(6/groupCount)
	n := groupCount*groupSize + rng.IntN(2)
	b := mixedCircuitBuilder{
		Circuit: circuit.New(n).Bits("m", 2*groupCount-1).Bits("c", 1).AddPhase(rng.Float64()),
		rng:     rng, isDynamic: rng.IntN(3) > 0, isNoisy: rng.IntN(2) == 0, branchBudget: 256,
	}
	order := circuit.Range(n)
	rng.Shuffle(n, func(i, k int) { order[i], order[k] = order[k], order[i] })
	var sources []gateSource
	for range groupCount {
		sources = append(sources, gateSources[Methods()[1+rng.IntN(4)]])
	}
	selectGroup := func() {
		group := rng.IntN(groupCount)
		b.source, b.qubits, b.firstClbit = sources[group], order[group*groupSize:][:groupSize], 2*group
		if rng.IntN(60) == 0 {
			b.qubits = order
		} else if rng.IntN(60) == 0 {
			b.firstClbit = 0
		}
	}
	for range rng.IntN(8 * n) {
		selectGroup()
		b.addStep(0)
	}
	// A later gate on its qubit keeps a measurement from being final.
	for _, op := range b.Clone().All() {
		if op.Gate == circuit.Measure {
			b.Z(op.Targets[0])
		}
	}
	body = b.Clone()
	measuredQubits := map[circuit.Qubit]bool{}
	for range 1 + rng.IntN(2*groupCount) {
		selectGroup()
		// A repeated measurement with a readout error would make the first one not final.
		if q := b.pickQubit(); !b.isNoisy || !measuredQubits[q] {
			b.branchBudget, measuredQubits[q] = 2*rng.IntN(2), true
			b.addMeasurement(q, b.pickClbit())
		}
	}
	return body, b.Circuit, !b.isDynamic && !b.isNoisy
}

// The automatic selection must give the reference's results whatever it estimates a circuit to cost:
// exactly, unless it reports that they are averages of trajectories.
func TestAutoMatchesTheReference(t *testing.T) {
	defer func(cost float64) { amplitudeCost = cost }(amplitudeCost)
	methodCounts := map[Method]int{}
	for i := range *seedCountFlag {
		seed := *firstSeedFlag + i
		rng := stats.NewRand(seed, 26)
		body, c, isPure := newMixedCircuit(rng)
		expected, mixture, n := testkit.Probabilities(c), testkit.Mixture(body), c.Qubits()
		for range 3 {
			amplitudeCost = math.Pow(10, 10*rng.Float64())
			options := Options{
				Seed: seed, Shots: []int{0, 0, 300, 2000}[rng.IntN(4)], Probabilities: rng.IntN(3) == 0, Activation: rng.IntN(3) == 0,
				Paulis: randomObservables(rng, n, []int{0, 0, 4, 4, 4, 40}[rng.IntN(6)]),
			}
			basisState := rng.IntN(1 << n)
			if isPure && rng.IntN(3) == 0 {
				options.Amplitudes = []string{fmt.Sprintf("%0*b", n, basisState)}
			}
			if rng.IntN(3) == 0 {
				options.Method = Methods()[rng.IntN(len(Methods()))]
			}
			got, err := Run(t.Context(), c, options)
			if isMethodError(err) && options.Method != "" && options.Method != MethodAuto {
				continue
			} else if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			if got.Method == "" {
				t.Error("the result names no method")
			}
			if options.Method == "" {
				methodCounts[got.Method]++
			}
			tolerance := 1e-10 + 5*got.MaxStandardError()
			if options.Shots > 0 {
				assertCountsFollow(t, got.Counts, options.Shots, expected)
			}
			if probabilities := got.Probabilities.Map(); options.Probabilities {
				for key, probability := range expected {
					assertNear(t, "the probability of "+key, probabilities[key], probability, tolerance)
				}
				assertNear(t, "the total probability", sumWithPrefix(probabilities, ""), 1, 1e-10)
			}
			if options.Activation {
				assertNear(t, "the activation", got.Activation, sumWithPrefix(expected, "1 "), tolerance)
			}
			for k, text := range options.Paulis {
				mean := 0.0
				for _, state := range mixture {
					mean += computeReferenceExpectation(state, n, text)
				}
				assertNear(t, text, got.Expectations[k], mean, 2*tolerance)
			}
			if options.Amplitudes != nil {
				assertNear(t, "the amplitude's error", testkit.Distance(got.Amplitudes, testkit.State(body)[basisState:][:1]), 0, 1e-10)
			}
			if t.Failed() {
				t.Fatalf("failed for seed %d, method %s, amplitudeCost %g and options %+v", seed, got.Method, amplitudeCost, options)
			}
		}
	}
	for _, method := range append(Methods()[1:], "mps+stabilizer") {
		if methodCounts[method] == 0 {
			t.Errorf("no circuit used method %s", method)
		}
	}
	t.Log(methodCounts)
}
