package statevector

import (
	"context"
	"sync"
)

// windowNodes is the maximum number of nodes planned together. Nothing is fused or
// reordered across windows, so planning takes linear time and bounded memory.
const windowNodes = 8192

// maxScaleRange is the value of fuser.scaleRange that ends a window early. A global factor
// usually renormalizes after a non-unitary matrix, and too many of either in a row would
// leave the range of float32.
const maxScaleRange = 1 << 32

// A planner is the working memory of Apply.
type planner struct {
	fuser
	scheduler
	compiler
	pool          *workerPool
	pass          []*node
	unfoldedEnd   int // end of the last run of phases that was not worth folding
	oracleScanEnd int // end of the last run that held no oracle
}

var plannerPool = sync.Pool{New: func() any { return new(planner) }}

func newPlanner(s *State) *planner {
	p := plannerPool.Get().(*planner)
	p.state, p.compiler.fuser, p.unfoldedEnd, p.oracleScanEnd = s, &p.fuser, 0, 0
	// Start the workers now, so that their start-up overlaps planning.
	p.pool = newWorkerPool(s.Limiter, maxThreads(len(s.memory.bytes)))
	return p
}

// release stops the workers and returns p to the pool, unless its program is large. It
// drops every reference to the caller's data.
func (p *planner) release() {
	p.pool.stop()
	if p.program.Size() <= 2*hugePage {
		clear(p.signs[:cap(p.signs)])
		p.state, p.frame, p.pool = nil, nil, nil
		plannerPool.Put(p)
	}
}

// Apply applies ops to s in order. It only reads ops, so one list may be applied to many
// states concurrently. If progress is not nil, it is called on the calling goroutine with
// the fraction completed. After an error, such as the cancellation of ctx, the amplitudes
// are undefined until Reset or CopyFrom.
func (s *State) Apply(ctx context.Context, ops *Ops, progress func(done float64)) error {
	if s.qubits <= directQubits {
		return s.applyDirectly(ctx, ops, progressReporter{progress, 0, 1})
	}
	p := newPlanner(s)
	total := float64(ops.Len())
	for start := 0; start < ops.Len(); {
		end := p.fuseWindow(ops, start)
		if err := p.runWindow(ctx, progressReporter{progress, float64(start) / total, float64(end) / total}); err != nil {
			return err
		}
		start = end
	}
	if progress != nil {
		progress(1)
	}
	p.release()
	return nil
}

// PrepareStreaming moves the lowest qubits to the lowest bit indices. No amplitude
// changes, but reading all of them in order becomes several times faster.
func (s *State) PrepareStreaming(ctx context.Context) error {
	if s.activeBits <= chunkBits {
		return nil
	}
	const run = 1<<7 - 1
	low := s.mapMask(run) & lowMask(s.activeBits)
	return s.exchangeBits(ctx, low&^run, run&^low)
}

// exchangeBits swaps the k-th bit of from with the k-th bit of to in memory, and changes the
// frame so that no amplitude changes.
func (s *State) exchangeBits(ctx context.Context, from, to uint64) error {
	p := newPlanner(s)
	p.startWindow(&s.frame, s.qubits)
	for ; from != 0; from, to = from&(from-1), to&(to-1) {
		a, b := trailingZeros(from), trailingZeros(to)
		p.lowerSwap(a, b, Pattern{})
		s.swapQubitsAt(a, b)
	}
	p.finishWindow(s.qubits)
	if err := p.runWindow(ctx, progressReporter{}); err != nil {
		return err
	}
	p.release()
	return nil
}

// fuseWindow converts ops from index start into one window of nodes, and returns the index
// of the first operation that it did not convert.
func (p *planner) fuseWindow(ops *Ops, start int) (end int) {
	s := p.state
	p.startWindow(&s.frame, s.qubits)
	defer p.finishWindow(s.qubits)
	// Sign tables are copied, so limit a window to two tables over all qubits.
	tableBudget := max(2<<s.qubits, uint64(8*hugePage))
	for end = start; end < ops.Len() && len(p.nodes) < windowNodes && p.scaleRange < maxScaleRange; {
		o := &ops.list[end]
		length, tableBits, folded := 1, -1, uint64(0)
		if o.kind == opSigns {
			tableBits = len(ops.signs[o.data].qubits)
		} else if o.kind == opPhase && end >= p.unfoldedEnd {
			if length, folded = scanRun(ops.list[end:], ops.numbers, s.qubits); folded != 0 {
				tableBits = popCount(folded)
			} else {
				p.unfoldedEnd, length = end+length, 1
			}
		} else if oracleLength, oracleBits := p.findOracle(ops, end); oracleLength > 0 {
			length, tableBits = oracleLength, oracleBits
		}
		if tableBits >= 0 {
			if bit(tableBits) > tableBudget {
				return end
			}
			tableBudget -= bit(tableBits)
		}
		switch {
		case tableBits < 0:
			p.lowerOp(o, ops.numbers)
		case o.kind == opPhase:
			p.foldRun(ops.list[end:end+length], ops.numbers, folded)
		case o.kind == opGate1:
			p.foldOracle(ops.list[end:end+length], ops.numbers)
		default:
			p.addSigns(signSource{bits: ops.signs[o.data].bits}, ops.signs[o.data].qubits)
		}
		end += length
	}
	return end
}

func (p *planner) runWindow(ctx context.Context, reporter progressReporter) error {
	s := p.state
	nodes := p.scheduleNodes(&p.fuser, s.qubits)
	total, done := reporter.estimateCost(nodes), 0.0
	for len(nodes) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		block, horizon := s.chooseBlock(nodes)
		p.pass, nodes = takePass(nodes, horizon, block, p.pass[:0])
		cost := reporter.estimateCost(p.pass)
		if err := s.executor.runPass(ctx, p, block, len(nodes) == 0, reporter.subrange(done/total, (done+cost)/total)); err != nil {
			return err
		}
		done += cost
	}
	return ctx.Err()
}

// A progressReporter maps the progress of a subtask to the range [from, to].
type progressReporter struct {
	callback func(done float64)
	from, to float64
}

func (reporter progressReporter) mapFraction(fraction float64) float64 {
	return min(reporter.from+fraction*(reporter.to-reporter.from), reporter.to)
}

func (reporter progressReporter) subrange(from, to float64) progressReporter {
	return progressReporter{reporter.callback, reporter.mapFraction(from), reporter.mapFraction(to)}
}

func (reporter progressReporter) reportFraction(fraction float64) {
	if reporter.callback != nil {
		reporter.callback(reporter.mapFraction(fraction))
	}
}

// estimateCost returns the relative cost of nodes, or 1 if there is no callback.
func (reporter progressReporter) estimateCost(nodes []*node) (sum float64) {
	if reporter.callback == nil {
		return 1
	}
	for _, n := range nodes {
		sum += float64(uint64(1+4*popCount(n.targetMask)) << n.stage)
	}
	return sum
}
