package statevector

import (
	"slices"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// A signSource defines a sign table in the caller's qubit order, as bits, as a run of
// phases whose C^kZ gates are its hyperedges, or as an oracle.
type signSource struct {
	bitIndices []uint8 // memory bit index of each bit of the table's index
	flips      uint64  // bits of the table's index that are stored inverted

	oracle  *oracle
	bits    []uint64
	run     []op
	numbers []complex128
	qubits  uint64 // mask of the qubits of the run's C^kZ gates
}

func isEdge(o *op, numbers []complex128) bool {
	return o.when.Mask == o.when.Value && numbers[o.data] == -1
}

// scanRun returns the number of phases at the start of list. qubits is the mask of their
// C^kZ gates, or 0 if folding those into a sign table would be slower. CZ gates alone are
// cheaper in the phase tables.
func scanRun(list []op, numbers []complex128, stateQubits int) (length int, qubits uint64) {
	wideCount := 0
	for ; length < len(list) && list[length].kind == opPhase; length++ {
		if o := &list[length]; isEdge(o, numbers) {
			if qubits |= o.when.Mask; popCount(o.when.Mask) > 2 {
				wideCount++
			}
		}
	}
	// Building a table as large as the state costs about as much as 32 gates.
	if wideCount < max(4, 32>>(stateQubits-popCount(qubits))) {
		return length, 0
	}
	return length, qubits
}

// foldRun lowers a run of phases, with its C^kZ gates as one table.
func (l *fuser) foldRun(run []op, numbers []complex128, qubits uint64) {
	var list []int
	for m := qubits; m != 0; m &= m - 1 {
		list = append(list, trailingZeros(m))
	}
	l.addSigns(signSource{run: run, numbers: numbers, qubits: qubits}, list)
	for i := range run {
		if !isEdge(&run[i], numbers) {
			l.lowerOp(&run[i], numbers)
		}
	}
}

func (l *fuser) addSigns(source signSource, qubits []int) {
	var controlMask uint64
	source.bitIndices = make([]uint8, len(qubits), MaxQubits)
	for k, q := range qubits {
		source.bitIndices[k] = l.frame.bitIndex[q]
		controlMask |= bit(int(source.bitIndices[k]))
	}
	flips := l.flushBits(controlMask)
	for k, p := range source.bitIndices {
		source.flips |= flips >> p & 1 << k
	}
	l.addNode(node{kind: nodeSigns, controlMask: controlMask, data: int32(len(l.signs))})
	l.signs = append(l.signs, source)
}

// writeTable fills table, which is indexed by the bits of mask in memory order.
func (j *signSource) writeTable(table []uint64, mask uint64) {
	if j.oracle != nil {
		j.oracle.writeTable(table, mask, j.bitIndices)
		return
	}
	if j.run != nil {
		clear(table)
		for i := range j.run {
			if o := &j.run[i]; isEdge(o, j.numbers) {
				edge := kernel.Extract(o.when.Mask, j.qubits)
				table[edge/64] ^= 1 << (edge % 64)
			}
		}
		hsgs.Transform(table)
	} else {
		repeatBits(table, j.bits, len(j.bitIndices))
	}
	for m := j.flips; m != 0; m &= m - 1 {
		flipIndexBit(table, trailingZeros(m))
	}
	// The remaining bits of mask become the high bits of the table's index.
	bitIndices, others := j.bitIndices, mask
	for _, p := range bitIndices {
		others &^= bit(int(p))
	}
	for ; others != 0; others &= others - 1 {
		bitIndices = append(bitIndices, uint8(trailingZeros(others)))
	}
	for k := range bitIndices {
		if i := k + slices.Index(bitIndices[k:], slices.Min(bitIndices[k:])); i != k {
			swapIndexBits(table, k, i)
			bitIndices[k], bitIndices[i] = bitIndices[i], bitIndices[k]
		}
	}
}

// wordBits is the number of index bits that select within a word, and
// zeroAt[k] has the positions in a word whose index bit k is 0.
const wordBits = 6

var zeroAt = [wordBits]uint64{
	0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
	0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff,
}

// repeatBits fills table with copies of the first 2^indexBits bits of src.
func repeatBits(table, src []uint64, indexBits int) {
	n := copy(table, src[:max(1, 1<<indexBits/64)])
	for k := indexBits; k < wordBits; k++ {
		low := table[0] & zeroAt[k]
		table[0] = low | low<<(1<<k)
	}
	for n < len(table) {
		n += copy(table[n:], table[:n])
	}
}

// flipIndexBit moves bit j of a table to j ^ 1<<k.
func flipIndexBit(table []uint64, k int) {
	if k < wordBits {
		for i, w := range table {
			table[i] = w&zeroAt[k]<<(1<<k) | w>>(1<<k)&zeroAt[k]
		}
		return
	}
	stride := 1 << (k - wordBits)
	for i := stride; i < len(table); i = (i + 1) | stride {
		table[i], table[i^stride] = table[i^stride], table[i]
	}
}

// swapIndexBits exchanges bits low < high of every index into a table.
func swapIndexBits(table []uint64, low, high int) {
	if high < wordBits {
		shift, moving := uint(1<<high-1<<low), zeroAt[high]&^zeroAt[low]
		for i, w := range table {
			d := (w ^ w>>shift) & moving
			table[i] = w ^ d ^ d<<shift
		}
		return
	}
	stride := 1 << (high - wordBits)
	if low < wordBits {
		shift := uint(1) << low
		for i := stride; i < len(table); i = (i + 1) | stride {
			d := (table[i^stride]>>shift ^ table[i]) & zeroAt[low]
			table[i] ^= d
			table[i^stride] ^= d << shift
		}
		return
	}
	both := stride | 1<<(low-wordBits)
	for i := both; i < len(table); i = (i + 1) | both {
		table[i^stride], table[i^both^stride] = table[i^both^stride], table[i^stride]
	}
}
