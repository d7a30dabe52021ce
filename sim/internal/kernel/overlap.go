package kernel

import "math/bits"

// An Overlap describes a sum of the terms ±conj(a[i^Flip])·a[i] over the
// amplitudes a[i] of a state. With no Flip, these are probabilities.
type Overlap struct {
	First         uint64 // the first i
	IterationMask uint64 // the qubits that vary, besides the lanes
	BinMask       uint64 // the varying qubits whose values get separate sums
	Flip          uint64
	Parity        uint64 // a term is negated if i has odd parity on these non-lane qubits
	Imaginary     bool   // sum the imaginary parts, not the real ones
}

// overlap is an [Overlap] whose masks apply to byte offsets.
type overlap struct {
	permutation                                 [16]uint32
	first, iterationMask, bins, partner, parity uint64
	prefetchOffset                              uint64 // initial offset of the prefetch counter
	secondFactor                                uint64 // the factor of the second product, ±1
	signs                                       [2]float64

	innerMask uint64 // on NEON, the bits below all of bins and parity, which an inner loop iterates over
	// binCarries holds the change of the bin's byte offset, by the counter's trailing zeros.
	binCarries [65]uint64
}

// Sum adds the terms to sums, which has an entry for each lane of each bin.
func (s *Set) Sum(sums []float64, state []byte, o Overlap) {
	var k overlap
	end := s.encodeOverlap(&k, o, 0)
	s.sumOverlap(&k, state[:end], sums[:1<<(s.LaneBits+bits.OnesCount64(k.bins))])
}

// encodeOverlap converts o to k, and returns the length of the state that it accesses.
// The kernel does not iterate over the qubits in unrolled.
func (s *Set) encodeOverlap(k *overlap, o Overlap, unrolled uint64) (end uint64) {
	offset := func(index uint64) uint64 { return index &^ s.LaneMask() * uint64(s.AmplitudeSize()) }
	*k = overlap{
		first: offset(o.First), iterationMask: offset(o.IterationMask), bins: offset(o.BinMask),
		partner: offset(o.Flip), parity: offset(o.Parity),
		secondFactor: s.encodeReal(1), signs: [2]float64{1, -1},
	}
	const prefetchDistance = 32
	k.prefetchOffset = Deposit(prefetchDistance, k.iterationMask)
	s.writeLanePermutation(k.permutation[:], o.Flip&s.LaneMask())
	if o.Imaginary {
		// Im(conj(b)·a) = -(b.im·a.re - b.re·a.im)
		k.partner |= uint64(s.registerSize())
		k.secondFactor, k.signs = s.encodeReal(-1), [2]float64{-1, 1}
	}
	if s.isa == neon {
		outer := (k.bins | k.parity) & k.iterationMask
		k.innerMask = k.iterationMask & (outer&-outer - 1)
		k.iterationMask ^= k.innerMask
	}
	k.iterationMask &^= offset(unrolled)
	for position, carry := range listCarries(k.iterationMask, k.bins) {
		k.binCarries[position] = carry * 8 << s.LaneBits
	}
	return offset(o.First|o.IterationMask|o.Flip) + 2*uint64(s.registerSize())
}
