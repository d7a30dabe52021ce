package kernel

import "math/bits"

// SumCached is [Set.Sum] for amplitudes that are mostly in cache. It is fastest if o.BinMask
// has at least two qubits, none of them in o.Parity.
func (s *Set) SumCached(sums []float64, state []byte, o Overlap) {
	if !s.sumCachedAssembly(sums, state, o) {
		s.Sum(sums, state, o)
	}
}

// AddImage is the transpose of [Set.Sum]. To each amplitude a[i] that o visits, it adds
// ±w·a[i^Flip], multiplied by the imaginary unit if o.Imaginary is set. w is the entry of
// weights for the bin and lane of i. o.Flip must contain a qubit outside o.IterationMask and the
// lanes, so that no amplitude is both read and written.
func (s *Set) AddImage(state []byte, weights []float64, o Overlap) {
	switch {
	case s.isa != portable:
		var k overlap
		end := s.encodeOverlap(&k, o, 0)
		k.signs = [2]float64{1, -1}
		s.addImageAssembly(&k, state[:end], weights[:1<<(s.LaneBits+bits.OnesCount64(k.bins))])
	case s.realSize == 4:
		addImageGo(s, castSlice[float32](state), weights, o)
	default:
		addImageGo(s, castSlice[float64](state), weights, o)
	}
}

func addImageGo[T float](s *Set, state []T, weights []float64, o Overlap) {
	lanes := s.LaneMask()
	width, laneFlip := lanes+1, o.Flip&lanes
	for counter := uint64(0); ; {
		i := o.First | counter
		dst, src := state[2*i:][:2*width], state[2*(i^o.Flip&^lanes):][:2*width]
		realSource, imagSource := src[:width], src[width:]
		sign := float64(1 - bits.OnesCount64(i&o.Parity)&1*2)
		realSign := T(1)
		if o.Imaginary {
			realSource, imagSource, realSign = imagSource, realSource, -1
		}
		for lane, weight := range weights[Extract(i, o.BinMask)*width:][:width] {
			w, from := T(sign*weight), uint64(lane)^laneFlip
			dst[lane] += realSign * w * realSource[from]
			dst[uint64(lane)+width] += w * imagSource[from]
		}
		if counter = nextSubset(counter, o.IterationMask); counter == 0 {
			return
		}
	}
}
