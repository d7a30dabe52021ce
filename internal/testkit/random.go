package testkit

import (
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
)

// RandomVector returns n independent, uniformly random signs.
func RandomVector(rng *rand.Rand, n int) hsgs.Vector {
	words := make([]uint64, n/64+1)
	for i := range words {
		words[i] = rng.Uint64()
	}
	return hsgs.FromWords(n, words)
}

var unitaryGates = func() (gateCount []circuit.Gate) {
	for addGate := range circuit.GateCount {
		if addGate.Unitary() {
			gateCount = append(gateCount, addGate)
		}
	}
	return gateCount
}()

// RandomGate returns a random unitary gate with up to maxControls positive or negated controls. Some
// angles are multiples of π/2, where decompositions degenerate.
func RandomGate(rng *rand.Rand, qubitCount, maxControls int) circuit.Op {
	order := circuit.Range(qubitCount)
	rng.Shuffle(qubitCount, func(i, j int) { order[i], order[j] = order[j], order[i] })
	op := circuit.Op{Gate: unitaryGates[rng.IntN(len(unitaryGates))]}
	switch targets := op.Gate.Targets(); {
	case op.Gate == circuit.Hypergraph:
		op.Targets = order[:1+rng.IntN(min(qubitCount, maxControls+1))]
		op.Graph = hsgs.Compile(RandomVector(rng, 1<<len(op.Targets)))
	case targets > qubitCount:
		return RandomGate(rng, qubitCount, maxControls)
	default:
		op.Targets = order[:targets]
		op.Controls = order[targets:][:rng.IntN(2)*rng.IntN(min(maxControls, qubitCount-targets)+1)]
	}
	for i, q := range op.Controls {
		if rng.IntN(4) == 0 {
			op.Controls[i] = circuit.Not(q)
		}
	}
	for range op.Gate.Params() {
		angle := (rng.Float64() - 0.5) * 4 * math.Pi
		if rng.IntN(4) == 0 {
			angle = float64(rng.IntN(9)-4) * math.Pi / 2
		}
		op.Params = append(op.Params, angle)
	}
	return op
}

// RandomCircuit returns a circuit of gateCount gates from [RandomGate], without measurements.
func RandomCircuit(rng *rand.Rand, qubitCount, gateCount, maxControls int) *circuit.Circuit {
	c := circuit.New(qubitCount)
	for range gateCount {
		c.Add(RandomGate(rng, qubitCount, maxControls))
	}
	return c
}

// RandomDynamicCircuit mixes gates with measurements into a register "m", resets,
// and conditions that IBM devices accept, and then measures every qubit.
func RandomDynamicCircuit(rng *rand.Rand, qubitCount, stepCount, maxControls int) *circuit.Circuit {
	c := circuit.New(qubitCount).Bits("m", 2)
	addGate := func() { c.Add(RandomGate(rng, qubitCount, maxControls)) }
	for range stepCount {
		switch q := circuit.Qubit(rng.IntN(qubitCount)); rng.IntN(12) {
		case 0:
			c.Measure(q, rng.IntN(2))
		case 1:
			c.Reset(q)
		case 2:
			c.Add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{Width: 2, Value: big.NewInt(rng.Int64N(4))}})
			addGate()
			c.End()
		case 3:
			c.If(rng.IntN(2))
			addGate()
			c.Else()
			addGate()
			c.End()
		default:
			addGate()
		}
	}
	return c.MeasureAll()
}
