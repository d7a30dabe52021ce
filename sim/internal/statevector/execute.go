package statevector

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// uncachedSize is the state size, in bytes, from which a written block is evicted from the
// cache before it is read again.
const uncachedSize = 32 << 20

// maxThreads returns the thread limit for a state of size bytes: one thread per block,
// with total scratch memory of at most 32 MiB plus 3% of size.
func maxThreads(size int) int {
	return min(size>>singleThreadBlockLog, (32<<20+size/32)>>(maxBlockLog+1))
}

// A passExecution is the state that the threads of one pass over memory share.
type passExecution struct {
	state   *State
	program *kernel.Program
	block   uint64
	outer   uint64 // active bits outside block, which enumerate the blocks
	filled  uint64 // bits of block that were active before the pass
	threads int
	scratch []byte // two blocks for each thread
	next    atomic.Uint64
}

// runPass applies the compiled program to every block that is not all zero.
func (p *planner) runPass(ctx context.Context, block uint64, reporter progressReporter) error {
	reporter.reportFraction(0)
	s := p.state
	before := lowMask(s.kernelBits())
	s.activeBits = p.activeBits
	outer := before &^ block
	if block &= lowMask(s.kernelBits()); outer == 0 && block&(block+1) == 0 {
		p.program.Run(s.memory.bytes, 0, nil)
		return nil
	}
	r := &passExecution{state: s, program: &p.program, block: block, outer: outer, filled: block & before}
	r.threads = int(min(uint64(p.pool.size), bit(popCount(outer))))
	if !r.inPlace() {
		scratch, err := acquireScratch(2 * r.threads * r.blockSize())
		if err != nil {
			return fmt.Errorf("allocating scratch memory for %d threads: %w", r.threads, err)
		}
		defer scratchPool.Put(scratch)
		r.scratch = scratch.bytes
	}
	prefaultPages(ctx, p.pool, s.activeBytes()[s.set.AmplitudeSize()<<popCount(before):])
	p.pool.runTask(func(thread int) {
		switch {
		case thread == 0:
			r.processBlocks(ctx, thread, reporter)
		case thread < r.threads:
			r.processBlocks(ctx, thread, progressReporter{})
		}
	})
	return ctx.Err()
}

// prefaultPages faults in the pages of zeros in parallel. Each block spans most of the
// huge pages, so during a pass all threads would wait for the same page fault.
func prefaultPages(ctx context.Context, pool *workerPool, zeros []byte) {
	const page = 4096
	if len(zeros) <= hugePage {
		return
	}
	pool.forEachChunk(len(zeros), hugePage, func(start, end int) {
		if ctx.Err() != nil {
			return
		}
		for i := start; i < end; i += page {
			zeros[i] = 0
		}
	})
}

// inPlace reports whether each block is contiguous in memory. Other blocks are gathered
// into scratch memory, because their power-of-two strides would cause cache conflict
// misses.
func (r *passExecution) inPlace() bool { return r.block&(r.block+1) == 0 }

func (r *passExecution) blockSize() int { return r.state.set.AmplitudeSize() << popCount(r.block) }

// claimBlock returns the memory index of the next unclaimed block, and the state's memory
// from that index. It returns nil if no more than reserve blocks are unclaimed.
func (r *passExecution) claimBlock(ctx context.Context, reserve int, reporter progressReporter) (first uint64, blockMemory []byte) {
	blocks := bit(popCount(r.outer))
	for ctx.Err() == nil && r.next.Load()+uint64(reserve) < blocks {
		i := r.next.Add(1) - 1
		if first = kernel.Deposit(i, r.outer); i < blocks && r.program.Touches(first) {
			reporter.reportFraction(float64(i) / float64(blocks))
			return first, r.state.memory.bytes[first*uint64(r.state.set.AmplitudeSize()):]
		}
	}
	return 0, nil
}

// processBlocks runs the program on blocks until none is left. While it computes one
// block, it writes back the previous one and prefetches the next, unless another thread
// could start on that one sooner.
func (r *passExecution) processBlocks(ctx context.Context, thread int, reporter progressReporter) {
	set, size := &r.state.set, r.blockSize()
	t := kernel.Transfer{Block: r.block, ValidMask: r.filled, NonTemporal: len(r.state.activeBytes()) >= uncachedSize}
	var current []byte
	if !r.inPlace() {
		scratch := r.scratch[2*thread*size:]
		t.Buffer, current = scratch[:size], scratch[size:2*size]
	}
	for {
		var next uint64
		next, t.In = r.claimBlock(ctx, 0, reporter)
		set.Move(&t)
		if t.Out = nil; t.In == nil {
			return
		}
		for t.In != nil {
			first, blockMemory := next, t.In
			next, t.In = r.claimBlock(ctx, r.threads-1, reporter)
			if r.inPlace() {
				r.program.Run(blockMemory[:size], first, &t)
				continue
			}
			current, t.Buffer = t.Buffer, current
			r.program.Run(current, first, &t)
			t.Out = blockMemory
		}
		// The next Move writes the last block back.
		current, t.Buffer = t.Buffer, current
	}
}
