package statevector

import (
	"context"
	"math/cmplx"
	"slices"

	"github.com/qneuron/qneuron/sim/internal/gpu"
)

func (e *gpuExecutor) getBlockShape(int) blockShape {
	return blockShape{size: e.vector.TileBits, fixed: lowMask(e.vector.CoalescedBits), amplitudesPerTrialLog: 19}
}

// getMaxOracleBits keeps a table well below the size of the state, because the host computes it.
func (e *gpuExecutor) getMaxOracleBits() int { return max(e.qubits-4, 22) }

// runPass divides the nodes into sweeps, between which the work-items exchange amplitudes.
func (e *gpuExecutor) runPass(ctx context.Context, p *planner, block uint64, last bool, reporter progressReporter) error {
	reporter.reportFraction(0)
	e.cache = e.cache[:0]
	nodes := slices.Clone(p.pass)
	for _, n := range nodes {
		e.activeBits = max(e.activeBits, int(n.stage))
	}
	stored := lowMask(e.kernelBits())
	block &= stored
	block |= lowBits(stored&^block, e.vector.TileBits-popCount(block))
	e.pass.Reset(e.vector, block)

	// The first and last sweeps access global memory, so their registers avoid the coalesced bits.
	coalesced, gain := lowMask(e.vector.CoalescedBits), complex128(1)
	var sweep []*node
	var registers uint64
	for allowed := block &^ coalesced; registers == 0 || len(nodes) > 0 || registers&coalesced != 0; allowed = block {
		registers = chooseRegisters(nodes, allowed, e.vector.RegisterBits)
		for popCount(registers) < e.vector.RegisterBits {
			registers |= highestBit(block &^ registers)
		}
		e.pass.BeginSweep(registers)
		sweep, nodes = takePass(nodes, len(nodes), registers, sweep[:0])
		for _, n := range sweep {
			gain = e.emitNode(&p.fuser, n, gain)
		}
	}
	if last {
		e.emitTerms(registers)
		e.pass.Phases(e.waiting, 0)
		e.waiting = e.waiting[:0]
	}
	e.pass.SetGain(cmplx.Abs(gain))
	e.scale *= gain / complex(cmplx.Abs(gain), 0)
	if err := e.vector.Run(ctx, &e.pass, e.kernelBits()); ctx.Err() == nil {
		e.accelerator.recordError(err)
		return e.accelerator.Err()
	}
	return ctx.Err()
}

// chooseRegisters returns at most size of the allowed bits, on which many of the nodes can
// run. It grows a candidate greedily from each node that depends on no other.
func chooseRegisters(nodes []*node, allowed uint64, size int) (best uint64) {
	bestScore := 0
	var before dependencySet
	for _, seed := range nodes {
		isReady := before.commutesWith(seed)
		if isReady && seed.targetMask == 0 {
			continue
		}
		if before.addNode(seed); !isReady || seed.targetMask&^allowed != 0 {
			continue
		}
		var skipped dependencySet
		registers, score := seed.targetMask, 0
		for _, n := range nodes {
			if skipped.commutesWith(n) && n.targetMask&^allowed == 0 && popCount(registers|n.targetMask) <= size {
				registers, score = registers|n.targetMask, score+popCount(n.targetMask)
			} else if skipped.addNode(n); skipped.blocksAll(allowed) {
				break
			}
		}
		if score > bestScore {
			best, bestScore = registers, score
		}
	}
	return best
}

// emitNode appends n to the open sweep, and returns the factor that the pass's rotations
// have left out, given that factor before n.
func (e *gpuExecutor) emitNode(fused *fuser, n *node, gain complex128) complex128 {
	if n.kind == nodeTerm || n.kind == nodeRotation && n.z != 1 {
		e.waiting = append(e.waiting, gpu.Term{Mask: n.controlMask | n.targetMask, Factor: n.z})
	}
	e.emitTerms(n.targetMask)
	switch n.kind {
	case nodeRotation:
		e.pass.Rotate(int(n.a), n.tangent)
		// Applying the factor early keeps the amplitudes within the range of float32.
		if gain *= n.gain; cmplx.Abs(gain) < 1.0/(1<<maxScaleLog) {
			e.pass.Matrix([]complex128{gain}, nil, 0, 0)
			return 1
		}
	case nodeMCX:
		e.pass.Flip(int(n.a), n.controlMask, n.controlValue)
	case nodeMatrix:
		e.pass.Matrix(fused.numbers[n.data:], []int{int(n.a), int(n.b)}[:popCount(n.targetMask)], n.controlMask, n.controlValue)
	case nodeSigns:
		fused.signs[n.data].writeTable(e.pass.Signs(n.controlMask), n.controlMask)
	}
	return gain
}

// emitTerms applies the waiting phases that involve any of the register bits in mask.
func (e *gpuExecutor) emitTerms(mask uint64) {
	for ; mask != 0; mask &= mask - 1 {
		var due []gpu.Term
		e.waiting = slices.DeleteFunc(e.waiting, func(t gpu.Term) bool {
			if t.Mask&mask&-mask != 0 {
				due = append(due, t)
			}
			return t.Mask&mask&-mask != 0
		})
		e.pass.Phases(due, mask&-mask)
	}
}
