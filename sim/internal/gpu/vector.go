package gpu

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
)

// A Vector is an array of amplitudes on a device. Only the first 2^storedBits
// are in memory: the others are zero until a pass includes them.
type Vector struct {
	Shape
	device     *Device
	program    *program
	memory     buffer
	storedBits int
}

// ForceWideIndex makes every vector use the kernels with 64-bit indices, which
// tests could otherwise reach only with more than 2^32 amplitudes.
var ForceWideIndex bool

// NewVector allocates 2^indexBits amplitudes, and sets the first to 1.
func (d *Device) NewVector(indexBits int, single bool) (*Vector, error) {
	v := &Vector{device: d}
	err := d.transact(func(t *transaction) {
		if v.program, t.err = d.loadProgram(variant{single, indexBits > 32 || ForceWideIndex}); t.err != nil {
			return
		}
		v.Shape = v.program.Shape
		size := v.computeSize(max(indexBits, v.TileBits))
		if uint64(size) > d.MemoryBytes {
			t.err = fmt.Errorf("%w: the state takes %d MiB, but %s has %d MiB", ErrDevice, size>>20, d.Name, d.MemoryBytes>>20)
		}
		v.memory = t.allocateBuffer(size)
	})
	if err == nil {
		err = v.Reset() // drivers allocate on first use
	}
	if err != nil {
		v.Free()
		return nil, err
	}
	return v, nil
}

func (v *Vector) computeSize(indexBits int) int {
	if v.program.single {
		return 8 << indexBits
	}
	return 16 << indexBits
}

func (v *Vector) lastStored() uint64 { return 1<<v.storedBits - 1 }

// Free releases the memory. It may be called twice.
func (v *Vector) Free() { v.device.releaseBuffer(&v.memory) }

// Reset sets the first amplitude to 1 and all others to 0.
func (v *Vector) Reset() error {
	v.storedBits = v.TileBits
	tile := make([]float64, 2<<v.TileBits)
	tile[0] = 1
	return v.device.transact(func(t *transaction) { t.writeBuffer(v.memory, v.program.encodeReals(tile)) })
}

// CopyFrom overwrites v with a vector of the same size and precision.
func (v *Vector) CopyFrom(source *Vector) error {
	v.storedBits = source.storedBits
	return v.device.transact(func(t *transaction) {
		t.call("copying", func() status {
			return t.driver.EnqueueCopyBuffer(t.queue, source.memory.handle, v.memory.handle, 0, 0, uintptr(v.computeSize(v.storedBits)), 0, 0, 0)
		})
	})
}

// maxLaunchBits bounds the amplitudes of one launch, and so the latency of a cancellation.
const maxLaunchBits = 28

// Run starts a pass over the first 2^indexBits amplitudes. It returns before the
// last launch has finished, so that the caller plans the next pass meanwhile.
func (v *Vector) Run(ctx context.Context, p *Pass, indexBits int) error {
	code := slices.Concat(p.code, p.operands)
	encoded := asBytes(code)
	if !v.program.wideIndex {
		encoded = asBytes(convertAll[uint32](code))
	}
	constants := v.program.encodeReals(asReals(p.constants))
	outerMask, lastStored := (uint64(1)<<indexBits-1)&^p.tileMask, v.lastStored()
	tileCount, groupSize := 1<<bits.OnesCount64(outerMask), 1<<(v.TileBits-v.RegisterBits)
	tilesPerLaunch := min(tileCount, 1<<(maxLaunchBits-v.TileBits))
	v.storedBits = indexBits
	return v.device.transact(func(t *transaction) {
		buffers := []buffer{v.memory, t.upload(0, encoded), t.upload(1, constants), t.upload(2, asBytes(p.signs))}
		for first := 0; first < tileCount && t.err == nil; first += tilesPerLaunch {
			if t.waitForQueue(); t.err == nil {
				t.err = ctx.Err()
			}
			t.launchKernel(v.program.runPass, tilesPerLaunch*groupSize, groupSize, buffers,
				uint64(p.sweepCount), uint64(len(p.code)), outerMask, lastStored, uint64(first))
		}
	})
}

// An Overlap describes sums of the terms ±conj(a[i^Flip])·a[i] over stored amplitudes.
type Overlap struct {
	First     uint64 // the bits that every i has
	Split     uint64 // the bits whose values are summed separately
	Walk      uint64 // the bits that vary within a sum
	Flip      uint64
	Parity    uint64 // a term is negated if i has an odd number of these bits
	Imaginary bool   // sum the imaginary parts instead of the real parts
}

// Sum returns a sum for each value of the bits of o.Split, in ascending order.
func (v *Vector) Sum(o Overlap) ([]float64, error) {
	sums := make([]float64, 1<<bits.OnesCount64(o.Split))
	var imaginary uint64
	if o.Imaginary {
		imaginary = 1
	}
	return sums, v.device.transact(func(t *transaction) {
		result := t.reserveScratch(0, 8*len(sums))
		t.launchKernel(v.program.sumOverlaps, len(sums), 0, []buffer{v.memory, result}, o.First, o.Split, o.Walk, o.Flip, o.Parity, imaginary)
		t.readReals(v.program, result, sums)
	})
}

// Search scans bucketSize consecutive basis states from each index in starts, and replaces
// that index by the offset at which their squared magnitudes sum past its target.
// carries[k] takes the index of a basis state to the next, whose number ends in k zeros.
func (v *Vector) Search(starts []uint64, targets []float64, carries []uint64, bucketSize uint64) error {
	return v.device.transact(func(t *transaction) {
		buffers := []buffer{v.memory, t.upload(0, asBytes(starts)), t.upload(1, v.program.encodeReals(targets)), t.upload(2, asBytes(carries))}
		t.launchKernel(v.program.searchBuckets, len(starts), 0, buffers, bucketSize, v.lastStored())
		t.readBuffer(buffers[1], asBytes(starts))
	})
}

// Gather fills amplitudes with those of the basis states from first on. The index of a
// basis state is flips XOR strides[q] for each qubit q that is 1.
func (v *Vector) Gather(amplitudes []complex128, first, flips uint64, strides []uint64) error {
	return v.device.transact(func(t *transaction) {
		result := t.reserveScratch(0, 16*len(amplitudes))
		t.launchKernel(v.program.gatherAmplitudes, len(amplitudes), 0, []buffer{v.memory, result, t.upload(1, asBytes(strides))}, first, flips, v.lastStored())
		t.readReals(v.program, result, asReals(amplitudes))
	})
}
