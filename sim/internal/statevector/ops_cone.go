package statevector

import "slices"

// CopyFrom makes o a copy of source.
func (o *Ops) CopyFrom(source *Ops) {
	o.Reset()
	o.list, o.numbers, o.signs = append(o.list, source.list...), append(o.numbers, source.numbers...), append(o.signs, source.signs...)
}

// CountEntangling returns the number of operations on two or more qubits.
func (o *Ops) CountEntangling() (count int) {
	for i := range o.list {
		if popCount(o.getQubitMask(&o.list[i])) > 1 {
			count++
		}
	}
	return count
}

// TakeLightCone removes and returns the operations on which the probabilities of qubit
// depend: the past of that qubit and of each non-unitary operation. Those that remain
// are unitary, do not act on qubit, and may be applied afterward. The result shares o's
// storage, and is valid until o is reset.
func (o *Ops) TakeLightCone(qubit int) *Ops {
	cone, coneMask, firstKept := &Ops{numbers: o.numbers, signs: o.signs}, bit(qubit), len(o.list)
	for _, entry := range slices.Backward(o.list) {
		numbers := o.numbers[min(int(entry.data), len(o.numbers)):]
		isNonunitary := entry.kind == opGate1 && !isUnitary(asMatrix2(numbers)) || entry.kind == opPhase && !isUnit(numbers[0])
		if mask := o.getQubitMask(&entry); isNonunitary || mask&coneMask != 0 {
			cone.list, coneMask = append(cone.list, entry), coneMask|mask
		} else {
			firstKept--
			o.list[firstKept] = entry
		}
	}
	slices.Reverse(cone.list)
	o.list = slices.Delete(o.list, 0, firstKept)
	return cone
}

func (o *Ops) getQubitMask(entry *op) uint64 {
	mask := entry.when.Mask
	switch entry.kind {
	case opGate1:
		mask |= bit(int(entry.a))
	case opGate2, opSwap:
		mask |= bit(int(entry.a)) | bit(int(entry.b))
	case opSigns:
		for _, qubit := range o.signs[entry.data].qubits {
			mask |= bit(qubit)
		}
	}
	return mask
}
