//go:build !purego

package kernel

import "unsafe"

func (s *Set) runSweep(sw *sweep, steps []step, constants, block []byte, first uint64, cursors []uint64, t *transfer) {
	switch c := unsafe.SliceData(constants); {
	case s.isa != neon:
		s.runPortableSweep(sw, steps, constants, block, first)
	case s.realSize == 4:
		sweepNEONx32(sw, &steps[0], c, &block[0], first, unsafe.SliceData(cursors), t)
	default:
		sweepNEONx64(sw, &steps[0], c, &block[0], first, unsafe.SliceData(cursors), t)
	}
}

func (s *Set) sumOverlap(o *overlap, state []byte, sums []float64) {
	switch {
	case s.isa != neon:
		s.sumPortableOverlap(o, state, sums)
	case s.realSize == 4:
		overlapNEONx32(o, &state[0], &sums[0])
	default:
		overlapNEONx64(o, &state[0], &sums[0])
	}
}

func (s *Set) runTransfer(t *transfer) {
	if s.isa == neon {
		moveNEONx64(t)
	} else {
		runPortableTransfer(t)
	}
}

func (s *Set) addImageAssembly(k *overlap, state []byte, weights []float64) {
	if s.realSize == 4 {
		imageNEONx32(k, &state[0], &weights[0])
	} else {
		imageNEONx64(k, &state[0], &weights[0])
	}
}
