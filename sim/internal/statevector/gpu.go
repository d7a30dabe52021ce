package statevector

import (
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/qneuron/qneuron/sim/internal/gpu"
	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// An Accelerator creates states on a device. Methods that only read such a state return
// no error: after a failure they return placeholders, and the caller must check Err.
type Accelerator struct {
	*gpu.Device
	firstErr atomic.Pointer[error]
}

// Err returns the first failure of the device on any state of a.
func (a *Accelerator) Err() error {
	if err := a.firstErr.Load(); err != nil {
		return *err
	}
	return nil
}

// recordError stores err unless it is nil, and reports whether a has failed.
func (a *Accelerator) recordError(err error) bool {
	if err != nil {
		a.firstErr.CompareAndSwap(nil, &err)
	}
	return a.Err() != nil
}

// NewState is [New] on the device.
func (a *Accelerator) NewState(qubits int, p Precision) (*State, error) {
	if qubits <= directQubits || qubits > MaxQubits {
		return New(qubits, p)
	}
	vector, err := a.NewVector(qubits, p == Single)
	if err != nil {
		return nil, err
	}
	s := &State{qubits: qubits, minBits: vector.TileBits, memory: new(region)}
	s.executor = &gpuExecutor{State: s, accelerator: a, vector: vector}
	s.resetFrame()
	return s, nil
}

// A gpuExecutor keeps the amplitudes on a device.
type gpuExecutor struct {
	*State
	accelerator *Accelerator
	vector      *gpu.Vector

	pass    gpu.Pass
	waiting []gpu.Term // phases that are not yet applied

	cacheMu    sync.Mutex
	cache      []complex128 // the stored amplitudes of the basis states from cacheFirst
	cacheFirst uint64
	cacheFrame frame
}

func (e *gpuExecutor) reset() {
	e.waiting, e.cache = nil, nil
	e.accelerator.recordError(e.vector.Reset())
}

func (e *gpuExecutor) copyFrom(source *State) {
	e.waiting, e.cache = nil, nil
	e.accelerator.recordError(e.vector.CopyFrom(source.executor.(*gpuExecutor).vector))
}

func (e *gpuExecutor) free() { e.vector.Free() }

func (e *gpuExecutor) computeTotal(r reduction) float64 { return e.computeSums(r)[0] }

func (e *gpuExecutor) computeSums(r reduction) []float64 {
	// This many work-items fill a large device, and the host adds up their sums in microseconds.
	const workItemBits = 17
	free := lowMask(e.kernelBits()) &^ r.when.Mask
	split := free & r.kept
	split |= lowBits(free&^split, workItemBits-popCount(split))
	partial, err := e.vector.Sum(gpu.Overlap{
		First: r.when.Value, Split: split, Walk: free &^ split, Flip: r.Flip, Parity: r.Parity, Imaginary: r.Imaginary,
	})
	if e.accelerator.recordError(err) {
		return slices.Repeat([]float64{1}, 1<<popCount(r.kept))
	}
	// steps[k] takes one partial sum's result index to the next's, whose position ends in k zeros.
	var steps [65]uint64
	for k := range popCount(split) {
		steps[k] = permuteBits(kernel.Deposit(lowMask(k+1), split)&r.kept, &r.resultBit)
	}
	sums, index := make([]float64, 1<<popCount(r.kept)), permuteBits(e.flips&r.kept, &r.resultBit)
	for i, sum := range partial {
		sums[index] += r.factor * sum
		index ^= steps[trailingZeros(uint64(i+1))]
	}
	return sums
}

// readAmplitudes reads ahead of a caller that streams the state in small chunks.
func (e *gpuExecutor) readAmplitudes(dst []complex128, first uint64) {
	const maxReadAhead = 1 << 20
	e.cacheMu.Lock()
	defer e.cacheMu.Unlock()
	for len(dst) > 0 {
		if first-e.cacheFirst >= uint64(len(e.cache)) || e.cacheFrame != e.frame {
			strides := make([]uint64, e.qubits)
			for q := range strides {
				strides[q] = bit(int(e.bitIndex[q]))
			}
			count := int(min(uint64(len(dst)*len(dst)), maxReadAhead, bit(e.qubits)-first))
			e.cache, e.cacheFirst, e.cacheFrame = slices.Grow(e.cache[:0], count)[:count], first, e.frame
			e.accelerator.recordError(e.vector.Gather(e.cache, first, e.flips, strides))
		}
		n := copy(dst, e.cache[first-e.cacheFirst:])
		for i := range dst[:n] {
			dst[i] *= e.scale
		}
		dst, first = dst[n:], first+uint64(n)
	}
}

func (e *gpuExecutor) chooseBucketBits(int) int { return min(e.qubits, max(18, e.qubits-12)) }

func (e *gpuExecutor) drawSamples(sp *sampler, outcomes []uint64, uniforms []float64) {
	const maxLaunchShots = 1 << 20
	sums := sp.cumulative
	total := sums[len(sums)-1]
	for len(uniforms) > 0 {
		n := min(len(uniforms), maxLaunchShots)
		starts, targets := make([]uint64, n), make([]float64, n)
		e.forEachChunk(n, 1<<12, func(start, end int) {
			for i := start; i < end; i++ {
				targets[i] = min(uniforms[i]*total, math.Nextafter(total, 0))
				bucket := sort.Search(len(sums)-1, func(b int) bool { return sums[b] > targets[i] })
				if bucket > 0 {
					targets[i] -= sums[bucket-1]
				}
				outcomes[i] = uint64(bucket) << sp.lowBits
				starts[i] = e.memoryIndex(outcomes[i])
			}
		})
		if e.accelerator.recordError(e.vector.Search(starts, targets, sp.carry[:], bit(sp.lowBits))) {
			return
		}
		for i, offset := range starts {
			outcomes[i] += offset
		}
		outcomes, uniforms = outcomes[n:], uniforms[n:]
	}
}
