package statevector

import (
	"context"
	"math/bits"
)

// A cpuExecutor keeps the amplitudes in main memory, in the layout of package kernel.
type cpuExecutor struct{ *State }

func (e cpuExecutor) reset() {
	e.clearFrom(0)
	e.set.Store(e.memory.bytes, []complex128{1})
}

func (e cpuExecutor) copyFrom(source *State) {
	from := source.activeBytes()
	e.forEachChunk(len(from), hugePage, func(start, end int) { copy(e.memory.bytes[start:end], from[start:]) })
	e.clearFrom(len(from))
}

func (e cpuExecutor) clearFrom(offset int) {
	active := e.activeBytes()
	stale := active[min(offset, len(active)):]
	e.forEachChunk(len(stale), hugePage, func(start, end int) { clear(stale[start:end]) })
}

func (e cpuExecutor) free() { e.memory.free() }

func (e cpuExecutor) getBlockShape(activeBits int) blockShape {
	amplitudeLog := bits.Len(uint(e.set.AmplitudeSize())) - 1
	return blockShape{
		size:  min(max(activeBits-2, singleThreadBlockLog-amplitudeLog), maxBlockLog-amplitudeLog),
		fixed: lowMask(max(minRunLog-amplitudeLog, e.minBits)), amplitudesPerTrialLog: 14,
	}
}

func (e cpuExecutor) getMaxOracleBits() int { return e.qubits }

func (cpuExecutor) runPass(ctx context.Context, p *planner, block uint64, last bool, reporter progressReporter) error {
	p.compilePass(p.pass, block, last)
	return p.runPass(ctx, block, reporter)
}

func (cpuExecutor) computeSums(r reduction) []float64 { return r.computeSums() }
func (cpuExecutor) computeTotal(r reduction) float64  { return r.computeTotal() }

func (e cpuExecutor) readAmplitudes(dst []complex128, first uint64) {
	carry := e.buildCarryTable()
	e.forEachChunk(len(dst), 1<<14, func(start, end int) {
		index := first + uint64(start)
		position := e.memoryIndex(index)
		for i := start; i < end; i++ {
			dst[i] = e.scale * e.loadStored(position)
			index++
			position ^= carry[trailingZeros(index)]
		}
	})
}

// chooseBucketBits balances summing the buckets against reading them, and keeps their
// table within 8 MiB or 2% of the state.
func (e cpuExecutor) chooseBucketBits(shotCount int) int {
	return min((e.qubits+bits.Len(uint(shotCount)))/2, e.qubits, max(20, e.qubits-6))
}

func (e cpuExecutor) drawSamples(sp *sampler, outcomes []uint64, uniforms []float64) {
	e.forEachChunk(len(uniforms), max(256, len(uniforms)/64, 1<<16>>sp.lowBits), func(start, end int) {
		sp.drawSamples(outcomes[start:end], uniforms[start:end])
	})
}
