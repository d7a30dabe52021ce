//go:build !purego

package kernel

import "unsafe"

// The kernels are called by name, not through function values, so that their
// arguments can stay on the stack.

func (s *Set) runSweep(sw *sweep, steps []step, constants, block []byte, first uint64, cursors []uint64, t *transfer) {
	c := unsafe.SliceData(constants)
	switch single := s.realSize == 4; {
	case s.isa == avx512 && single:
		sweepAVX512x32(sw, &steps[0], c, &block[0], first, unsafe.SliceData(cursors), t)
	case s.isa == avx512:
		sweepAVX512x64(sw, &steps[0], c, &block[0], first, unsafe.SliceData(cursors), t)
	case s.isa == avx2 && single:
		sweepAVX2x32(sw, &steps[0], c, &block[0], first, unsafe.SliceData(cursors), t)
	case s.isa == avx2:
		sweepAVX2x64(sw, &steps[0], c, &block[0], first, unsafe.SliceData(cursors), t)
	default:
		s.runPortableSweep(sw, steps, constants, block, first)
	}
}

func (s *Set) sumOverlap(o *overlap, state []byte, sums []float64) {
	switch single := s.realSize == 4; {
	case s.isa == avx512 && single:
		overlapAVX512x32(o, &state[0], &sums[0])
	case s.isa == avx512:
		overlapAVX512x64(o, &state[0], &sums[0])
	case s.isa == avx2 && single:
		overlapAVX2x32(o, &state[0], &sums[0])
	case s.isa == avx2:
		overlapAVX2x64(o, &state[0], &sums[0])
	default:
		s.sumPortableOverlap(o, state, sums)
	}
}

func (s *Set) runTransfer(t *transfer) {
	switch s.isa {
	case avx512:
		moveAVX512x64(t)
	case avx2:
		moveAVX2x64(t)
	default:
		runPortableTransfer(t)
	}
}

func (s *Set) addImageAssembly(k *overlap, state []byte, weights []float64) {
	switch single := s.realSize == 4; {
	case s.isa == avx512 && single:
		imageAVX512x32(k, &state[0], &weights[0])
	case s.isa == avx512:
		imageAVX512x64(k, &state[0], &weights[0])
	case s.isa == avx2 && single:
		imageAVX2x32(k, &state[0], &weights[0])
	case s.isa == avx2:
		imageAVX2x64(k, &state[0], &weights[0])
	}
}
