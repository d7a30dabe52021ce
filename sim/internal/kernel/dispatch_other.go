//go:build !(amd64 || arm64) || purego

package kernel

func (s *Set) runSweep(sw *sweep, steps []step, constants, block []byte, first uint64, _ []uint64, _ *transfer) {
	s.runPortableSweep(sw, steps, constants, block, first)
}

func (s *Set) sumOverlap(o *overlap, state []byte, sums []float64) {
	s.sumPortableOverlap(o, state, sums)
}

func (s *Set) runTransfer(t *transfer) { runPortableTransfer(t) }

func (*Set) addImageAssembly(*overlap, []byte, []float64) { panic("unreachable") }
