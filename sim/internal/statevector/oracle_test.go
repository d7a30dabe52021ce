package statevector

import (
	"slices"
	"testing"
)

// appendOracle appends gateCount controlled X gates, sign flips, and the same X gates in reverse.
// If isExact is false, one control of the uncomputation has the other state.
func (r generator) appendOracle(ops *Ops, gateCount int, isExact bool) {
	var gates []op
	for i := range gateCount {
		q := r.Perm(r.qubits)
		controlCount := 2
		if i >= minOracleToffolis/2 {
			controlCount = r.IntN(5)
		}
		gates = append(gates, op{a: uint8(q[0]), when: r.randomPattern(q[1:][:controlCount])})
	}
	for _, gate := range gates {
		ops.Gate1(pauliX, int(gate.a), gate.when)
		if r.IntN(3) == 0 {
			ops.Phase(-1, r.randomPattern(r.Perm(r.qubits)[:r.IntN(4)]))
		}
	}
	if !isExact {
		gates[1].when.Value ^= highestBit(gates[1].when.Mask)
	}
	for _, gate := range slices.Backward(gates) {
		ops.Gate1(pauliX, int(gate.a), gate.when)
	}
}

func TestOraclesMatchTheReference(t *testing.T) {
	for seed := range 60 {
		qubits := 5 + seed%12
		if seed == 0 {
			qubits = 19 // a table of several chunks
		}
		r, ops := newGenerator(seed, qubits), new(Ops)
		for range 3 {
			for _, q := range r.Perm(qubits)[:max(r.IntN(qubits+1), 19*(qubits/19))] {
				ops.Gate1(r.randomMatrix2(), q, Pattern{})
			}
			ops.Swap(0, 1+r.IntN(qubits-1), Pattern{})
			start := ops.Len()
			r.appendOracle(ops, 3+r.IntN(20), r.IntN(4) > 0)
			if r.IntN(2) == 0 { // a one-qubit gate within the run, whose qubit it may have used
				ops.Gate1(r.randomUnitary(), r.IntN(qubits), Pattern{})
				ops.list = slices.Insert(ops.list[:ops.Len()-1], start+1+r.IntN(2), ops.list[ops.Len()-1])
			}
			ops.Gate1(hadamard, r.IntN(qubits), Pattern{})
		}
		checkAgainstReference(t, "oracles", qubits, ops)
	}
}

func TestOracleLeavesItsAncillasInactive(t *testing.T) {
	const inputCount = 8
	ops := new(Ops)
	for q := range inputCount {
		ops.Gate1(hadamard, q, Pattern{})
	}
	appendAND := func(i int) {
		ops.Gate1(pauliX, inputCount+i, Pattern{}.With(i+1, true).With(min(i, 1)*(inputCount+i-1), true))
	}
	for i := range inputCount - 1 {
		appendAND(i)
	}
	ops.Phase(-1, Pattern{}.With(2*inputCount-2, true))
	for i := inputCount - 2; i >= 0; i-- {
		appendAND(i)
	}
	checkAgainstReference(t, "AND", 2*inputCount-1, ops)
	s := simulateLists(t, listCPUBackends(false)[0], 2*inputCount-1, ops)
	defer s.Free()
	if s.activeBits != inputCount {
		t.Errorf("%d qubits are active, expected the %d inputs", s.activeBits, inputCount)
	}
}
