//go:build !purego

package kernel

import "math/bits"

// sumCachedAssembly runs [Set.SumCached] and returns true if s has a kernel for o.
func (s *Set) sumCachedAssembly(sums []float64, state []byte, o Overlap) bool {
	unrolled := Deposit(3, o.BinMask)
	if s.isa == portable || bits.OnesCount64(unrolled) < 2 || o.Parity&unrolled != 0 {
		return false
	}
	var k overlap
	state = state[:s.encodeOverlap(&k, o, unrolled)]
	sums = sums[:1<<(s.LaneBits+bits.OnesCount64(k.bins))]
	unrolled *= uint64(s.AmplitudeSize())
	var bases [8]*byte // of the four vectors, then of their partners
	for i, offset := 0, uint64(0); i < 4; i, offset = i+1, nextSubset(offset, unrolled) {
		bases[i], bases[4+i] = &state[offset], &state[offset^k.partner&unrolled]
	}
	k.partner &^= unrolled | uint64(s.registerSize())
	variant := 2 * int(min(o.Flip&s.LaneMask(), 1))
	if o.Imaginary {
		variant++
	}
	switch single := s.realSize == 4; {
	case s.isa == avx512 && single:
		cachedOverlapAVX512x32(&k, &bases, &sums[0], variant)
	case s.isa == avx512:
		cachedOverlapAVX512x64(&k, &bases, &sums[0], variant)
	case single:
		cachedOverlapAVX2x32(&k, &bases, &sums[0], variant)
	default:
		cachedOverlapAVX2x64(&k, &bases, &sums[0], variant)
	}
	return true
}
