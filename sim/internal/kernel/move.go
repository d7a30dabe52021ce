package kernel

import "math/bits"

// A Transfer copies blocks between a state and a buffer. [Program.Run] interleaves it with
// the sweeps of another block, so that arithmetic hides the memory latency.
type Transfer struct {
	// Buffer is written to Out, then filled from In. Either may be nil. With no
	// Buffer, In is only prefetched.
	Buffer      []byte
	Out, In     []byte // the state, from a block's first amplitude on
	Block       uint64
	ValidMask   uint64 // mask of the block's lowest qubits; In is read as 0 outside it
	NonTemporal bool   // use non-temporal stores for Out, visible to other threads after a Move
}

const (
	transferUnit = 2 * cacheLineSize // bytes that the assembly copies per iteration
	// Cache lines are prefetched into L2, and then L1, this many bytes before their use.
	prefetchDistanceL2, prefetchDistanceL1 = 8192, 2048
)

// transfer is a [Transfer] in byte units, with its progress.
type transfer struct {
	buffer, out, in []byte
	blockMask       uint64 // the bits of a byte offset in the state that the block spans
	validSize, size uint64 // in bytes of the block
	done, limit     uint64
	bytesPerGroup   uint64 // increment of limit per group
	stream          bool

	// offset is Deposit(done, blockMask). Adding an increment and masking with blockMask
	// advances it by transferUnit or a prefetch distance, with no PDEP instruction.
	offset, incrementUnit, incrementL1, incrementL2 uint64 //nolint:unused // the assembly reads and writes offset
}

func (s *Set) beginTransfer(t *Transfer) transfer {
	if t == nil || t.Out == nil && t.In == nil {
		return transfer{}
	}
	unit := uint64(s.AmplitudeSize())
	k := transfer{
		buffer: t.Buffer, out: t.Out, in: t.In, stream: t.NonTemporal, blockMask: (t.Block+1)*unit - 1,
		validSize: unit << bits.OnesCount64(t.ValidMask), size: unit << bits.OnesCount64(t.Block),
	}
	// The ones outside blockMask propagate a carry to the block's next bit.
	increment := func(distance uint64) uint64 { return Deposit(distance, k.blockMask) | ^k.blockMask }
	k.incrementUnit, k.incrementL1, k.incrementL2 = increment(transferUnit), increment(prefetchDistanceL1), increment(prefetchDistanceL2)
	// The assembly has no bounds checks, so check the last bytes that it accesses.
	for _, state := range [][]byte{t.Out, t.In} {
		if state != nil {
			_ = state[k.blockMask]
		}
	}
	if t.Buffer != nil {
		_ = t.Buffer[k.size-1]
	}
	return k
}

// Move executes t without interleaving it with a sweep.
func (s *Set) Move(t *Transfer) {
	k := s.beginTransfer(t)
	s.finishTransfer(&k)
}

func (s *Set) finishTransfer(t *transfer) {
	if t.buffer != nil && t.done < t.size {
		t.limit = t.size
		s.runTransfer(t)
	}
}

func runPortableTransfer(t *transfer) {
	run := uint64(1) << bits.TrailingZeros64(^t.blockMask)
	for ; t.done < t.size; t.done += run {
		buffer, index := t.buffer[t.done:][:run], Deposit(t.done, t.blockMask)
		if t.out != nil {
			copy(t.out[index:], buffer)
		}
		if t.in != nil {
			n := min(run, t.validSize-min(t.validSize, t.done))
			clear(buffer[copy(buffer, t.in[index:][:n]):])
		}
	}
}
