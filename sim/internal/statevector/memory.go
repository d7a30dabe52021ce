package statevector

import (
	"fmt"
	"math"
	"runtime"
	"sync"

	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// hugePage is the size of a huge page. Regions at least this large bypass the Go heap.
const hugePage = 2 << 20

// A region is zeroed memory aligned to a cache line.
type region struct {
	bytes   []byte
	release func()
}

func allocate(size uint64) (*region, error) {
	switch {
	case size > math.MaxInt-hugePage:
		return nil, fmt.Errorf("%d bytes exceed the address space", size)
	case size < hugePage:
		return allocateOnHeap(int(size)), nil
	}
	return allocateLarge(int(size))
}

func allocateOnHeap(size int) *region { return &region{bytes: kernel.AllocAligned(size)} }

// free releases the memory. It is idempotent.
func (r *region) free() {
	if r.release != nil {
		r.release()
	}
	*r = region{}
}

// scratchPool caches the scratch regions of passes, because mapping one takes longer than
// a pass over a small state.
var scratchPool sync.Pool

// acquireScratch returns an uninitialized region of at least size bytes. The caller puts
// it in scratchPool after use.
func acquireScratch(size int) (*region, error) {
	if r, ok := scratchPool.Get().(*region); ok && len(r.bytes) >= size {
		return r, nil
	}
	r, err := allocate(uint64(max(size, hugePage)))
	if err == nil && r.release != nil {
		runtime.AddCleanup(r, func(release func()) { release() }, r.release)
	}
	return r, err
}
