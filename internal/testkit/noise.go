package testkit

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// splitOnError returns one branch for each Kraus operator of the channel op.
func (b branch) splitOnError(op circuit.Op) (outcomes []branch) {
	switch p := op.Params; op.Gate {
	case circuit.ReadoutError:
		probability, flipped := p[0], b
		if b.bits[op.Clbit] {
			probability = p[1]
		}
		flipped.bits = slices.Clone(b.bits)
		flipped.bits[op.Clbit] = !b.bits[op.Clbit]
		return []branch{b.multiplyProbability(1 - probability), flipped.multiplyProbability(probability)}
	case circuit.ThermalRelaxation:
		return []branch{
			b.applyKraus(op.Targets[0], [2][2]float64{{1, 0}, {0, p[1]}}),
			b.applyKraus(op.Targets[0], [2][2]float64{{0, math.Sqrt(1 - p[0])}, {0, 0}}),
			b.applyKraus(op.Targets[0], [2][2]float64{{0, 0}, {0, math.Sqrt(max(p[0]-p[1]*p[1], 0))}}),
		}
	}
	// Depolarizing noise applies a uniformly random Pauli string, which may be the identity.
	stringCount := 1 << (2 * len(op.Targets))
	for index := range stringCount {
		next, probability := b, op.Params[0]/float64(stringCount)
		if index == 0 {
			probability += 1 - op.Params[0]
		}
		for k := range op.Targets {
			gate := []circuit.Gate{circuit.I, circuit.X, circuit.Y, circuit.Z}[index>>(2*k)&3]
			next.state = applyGate(circuit.Op{Gate: gate, Targets: op.Targets[k : k+1]}, next.state)
		}
		outcomes = append(outcomes, next.multiplyProbability(probability))
	}
	return outcomes
}

func (b branch) multiplyProbability(factor float64) branch {
	return b.applyKraus(0, [2][2]float64{{math.Sqrt(factor), 0}, {0, math.Sqrt(factor)}})
}

func (b branch) applyKraus(q circuit.Qubit, m [2][2]float64) branch {
	next := make([]complex128, len(b.state))
	for i, amplitude := range b.state {
		for row := range m {
			next[i&^(1<<q)|row<<q] += complex(m[row][i>>q&1], 0) * amplitude
		}
	}
	b.state = next
	return b
}
