package statevector

import "github.com/qneuron/qneuron/internal/stats"

// An oracle is a run of controlled X gates and sign flips that restores every qubit, such
// as a computation, a Z gate on its result, and the uncomputation. It is therefore a sign
// table, which takes one pass instead of several and leaves its ancillas inactive.
type oracle struct {
	gates     []op   // opGate1 is a controlled X, and opPhase a factor of -1
	qubits    uint64 // the qubits of gates
	constants uint64 // those of qubits that are inactive, and so do not index the table
	flips     uint64 // those of qubits that are stored inverted
	pool      *workerPool
}

const (
	// minOracleToffolis is the number of multi-controlled X gates from which a table is faster.
	minOracleToffolis = 6
	// maxOracleOps bounds the interval between checks for cancellation.
	maxOracleOps = 4096
)

func isFlip(o *op, numbers []complex128) bool {
	return o.kind == opGate1 && *asMatrix2(numbers[o.data:]) == pauliX
}

// isReversible reports whether o can be a gate of an oracle.
func isReversible(o *op, numbers []complex128) bool {
	return isFlip(o, numbers) || o.kind == opPhase && numbers[o.data] == -1
}

// getQubits returns the qubits of an opGate1 or an opPhase.
func (o *op) getQubits() uint64 {
	if o.kind == opGate1 {
		return o.when.Mask | bit(int(o.a))
	}
	return o.when.Mask
}

// scanOracle returns the length of the longest oracle at the start of list, or 0 if there is none,
// and the number of operations that it examined. An oracle may be interleaved with one-qubit
// gates on qubits that it has not used yet.
func scanOracle(list []op, numbers []complex128) (length, scanned int) {
	// hashes[q] is the XOR of the hashes of the conjunctions that have flipped qubit q, and so
	// returns to 0 when they cancel. A false cancellation has the probability 2^-64.
	var hashes [MaxQubits]uint64
	var used, changed uint64
	toffoliCount := 0
	for ; scanned < min(len(list), maxOracleOps); scanned++ {
		o := &list[scanned]
		if !isReversible(o, numbers) {
			if qubits := o.getQubits(); o.kind != opGate1 && o.kind != opPhase || popCount(qubits) > 1 || qubits&used != 0 {
				break
			}
			continue
		}
		if used |= o.getQubits(); o.kind == opPhase {
			continue
		}
		var conjunction uint64
		for m := o.when.Mask; m != 0; m &= m - 1 {
			q := trailingZeros(m)
			conjunction += stats.DeriveSeed(hashes[q], uint64(2*q)|o.when.Value>>q&1)
		}
		changed |= bit(int(o.a))
		if hashes[o.a] ^= stats.DeriveSeed(conjunction, 2*MaxQubits); hashes[o.a] == 0 {
			changed &^= bit(int(o.a))
		}
		if popCount(o.when.Mask) > 1 {
			toffoliCount++
		}
		if changed == 0 && toffoliCount >= minOracleToffolis {
			length = scanned + 1
		}
	}
	return length, scanned
}

// findOracle returns the length of the oracle at ops.list[start], and a bound on the index bits of
// its table. The length is 0 if no oracle that is worth folding starts there.
func (p *planner) findOracle(ops *Ops, start int) (length, tableBits int) {
	if o := &ops.list[start]; start < p.oracleScanEnd || o.when.Mask == 0 || !isFlip(o, ops.numbers) {
		return 0, 0
	}
	length, scanned := scanOracle(ops.list[start:], ops.numbers)
	var qubits, superposed uint64
	for i := range length {
		o := &ops.list[start+i]
		if isReversible(o, ops.numbers) {
			qubits |= o.getQubits()
		} else {
			superposed |= o.getQubits()
		}
	}
	for m := qubits &^ superposed; m != 0; m &= m - 1 {
		if b := int(p.frame.bitIndex[trailingZeros(m)]); (p.active|p.paired)&bit(b) != 0 || isDense(&p.pending[b]) {
			superposed |= m & -m
		}
	}
	tableBits = popCount(qubits & superposed)
	if length == 0 || tableBits > p.state.executor.getMaxOracleBits() {
		p.oracleScanEnd = start + scanned
		return 0, 0
	}
	return length, tableBits
}

// foldOracle lowers a run that scanOracle accepted.
func (p *planner) foldOracle(run []op, numbers []complex128) {
	o := &oracle{pool: p.pool}
	for i := range run {
		if isReversible(&run[i], numbers) {
			o.gates, o.qubits = append(o.gates, run[i]), o.qubits|run[i].getQubits()
		} else {
			p.lowerOp(&run[i], numbers)
		}
	}
	flips := p.flushBits(p.frame.mapMask(o.qubits))
	var variables []int
	for m := o.qubits; m != 0; m &= m - 1 {
		q := trailingZeros(m)
		b := int(p.frame.bitIndex[q])
		if o.flips |= flips >> b & 1 << q; p.active&bit(b) == 0 {
			o.constants |= bit(q)
		} else {
			variables = append(variables, q)
		}
	}
	p.addSigns(signSource{oracle: o}, variables)
}

// A bitSlice holds one bit for each of 4,096 consecutive entries of a table.
type bitSlice [64]uint64

// writeTable fills table, which is indexed by the bits of mask, by running the gates on bit slices.
// bitIndices has the bit index of each qubit that is not constant.
func (o *oracle) writeTable(table []uint64, mask uint64, bitIndices []uint8) {
	const sliceWords = len(bitSlice{})
	o.pool.forEachChunk(len(table), 64*sliceWords, func(start, end int) {
		var values [MaxQubits]bitSlice // by qubit
		for m := o.constants & o.flips; m != 0; m &= m - 1 {
			flipWhere(&values[trailingZeros(m)], &values, Pattern{})
		}
		for first := start; first < end; first += sliceWords {
			for k, m := 0, o.qubits&^o.constants; m != 0; k, m = k+1, m&(m-1) {
				// The gates restore every value, so it changes only with its bit of the index.
				q, position := trailingZeros(m), popCount(mask&lowMask(int(bitIndices[k])))
				if first == start || (first^(first-sliceWords))<<wordBits>>position&1 != 0 {
					values[q].fillWithIndexBit(first, position, -(o.flips >> q & 1))
				}
			}
			var signs bitSlice
			for i := range o.gates {
				if gate := &o.gates[i]; gate.kind == opGate1 {
					flipWhere(&values[gate.a], &values, gate.when)
				} else {
					flipWhere(&signs, &values, gate.when)
				}
			}
			copy(table[first:end], signs[:])
		}
	})
}

// fillWithIndexBit sets s to the bit at position of each entry's index, XOR inversion. The entries
// start at the table's word firstWord.
func (s *bitSlice) fillWithIndexBit(firstWord, position int, inversion uint64) {
	for i := range s {
		if position < wordBits {
			s[i] = ^zeroAt[position] ^ inversion
		} else {
			s[i] = -uint64((firstWord+i)>>(position-wordBits)&1) ^ inversion
		}
	}
}

// flipWhere inverts the bits of target at which values matches when.
func flipWhere(target *bitSlice, values *[MaxQubits]bitSlice, when Pattern) {
	takeControl := func() (control *bitSlice, inversion uint64) {
		if when.Mask == 0 {
			return &zeroSlice, ^uint64(0)
		}
		q := trailingZeros(when.Mask)
		when.Mask &^= bit(q)
		return &values[q], when.Value>>q&1 - 1
	}
	a, invertA := takeControl()
	b, invertB := takeControl()
	if when.Mask != 0 {
		product := new(bitSlice)
		for when.Mask != 0 {
			for i := range product {
				product[i] = (a[i] ^ invertA) & (b[i] ^ invertB)
			}
			a, invertA = product, 0
			b, invertB = takeControl()
		}
	}
	for i := range target {
		target[i] ^= (a[i] ^ invertA) & (b[i] ^ invertB)
	}
}

var zeroSlice bitSlice
