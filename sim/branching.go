package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

const (
	// flushInterval bounds the gate queues, in steps, so that they stay in the cache. No gates are
	// fused across that distance.
	flushInterval = 1 << 15
	// A branch of at least minParallelWeight runs its children in parallel, in batches whose states
	// total batchBytes.
	minParallelWeight = 1.0 / 32
	batchBytes        = 8 << 20
	// minBatchSize keeps many cores busy with the largest serial state vectors.
	minBatchSize = 32
)

// traversal selects what one pass over the branches computes.
type traversal struct {
	shots           int
	drawShots       bool // sample an outcome for each shot
	computeAverages bool // average the requested quantities over the branches
	exact           bool // also run branches without shots, and weight each by its probability
}

func (t traversal) hasWork() bool { return t.shots > 0 || t.exact }

// stateFactory describes the states of one method.
type stateFactory struct {
	newState func(*simulation) state // returns |0…0⟩
	bytes    float64                 // of one state
	isSerial bool                    // a state is small and uses one core, so branches run in parallel
	// lacksMarginals means that a state cannot list its outcome probabilities, so that exact
	// ones require branching on every readout.
	lacksMarginals  bool
	deviceCopyCount int // the number of states that fit on the GPU, or 0 on the CPU
}

// shotBranching is one depth-first traversal of the tree of branches. At each stochastic operation it
// splits the shots between the outcomes, so shots with the same outcomes are simulated once.
type shotBranching struct {
	traversal
	stateFactory
	simulation  *simulation
	branchCount atomic.Int64
	limitOnce   sync.Once
	branchLimit float64 // set by limitOnce
	limitError  error   // likewise
	probe       *probe  // nil unless the traversal follows one random path

	// batchSize is the number of children that run in parallel, for small states. For large states it
	// is 0, and one goroutine runs all branches.
	batchSize   int
	copyBudget  int           // the number of further large states that fit in memory
	replayQueue []*branchPath // branches that did not fit, to be rerun from the start
}

// branch is one sequence of outcomes of the stochastic operations.
type branch struct {
	state
	branching *shotBranching
	clbits    counts.Bits
	nextStep  int
	shots     int
	weight    float64

	// A branch's random numbers depend only on its path.
	path       *branchPath
	forkCount  int
	seed       uint64
	rng        *rand.Rand // created on first use
	replayPath []int      // the forks that a replay has yet to take

	// outcome is nil until measureReadouts, which fills it up to the readout nextReadout.
	outcome     counts.Bits
	nextReadout int

	pendingDamping damping // what a new branch undergoes before its next step, unless its wire is 0

	flushedStep     int // nextStep at the last flush
	result          *Result
	pendingChildren []*branch // collected until they fill a batch
}

// branchPath is a linked list of the fork indices that lead from the root to a branch. Paths share
// their prefixes, so a fork costs the same at any depth.
type branchPath struct {
	parent *branchPath
	fork   int
}

// listForks returns the fork indices, starting at the root.
func (p *branchPath) listForks() (forks []int) {
	for ; p != nil; p = p.parent {
		forks = append(forks, p.fork)
	}
	slices.Reverse(forks)
	return forks
}

func (s *simulation) runShotBranching(t traversal, factory stateFactory) (*Result, error) {
	result := s.newResult()
	if !t.hasWork() {
		return result, nil
	}
	sb := &shotBranching{traversal: t, stateFactory: factory, simulation: s}
	switch {
	case !s.canBranch && !sb.branchesOnReadouts():
	case sb.deviceCopyCount > 0:
		sb.copyBudget = sb.deviceCopyCount - 1
	case sb.isSerial && s.MaxMemory == 0:
		if sb.batchSize = min(int(batchBytes/sb.bytes), 256); !sb.lacksMarginals {
			sb.batchSize = max(sb.batchSize, minBatchSize)
		}
	case sb.isSerial && sb.lacksMarginals: // the state checks its own memory
		sb.batchSize = 1
	default:
		sb.copyBudget = int(min(max(s.getAvailableMemory().Bytes/sb.bytes-1, 0)/2, math.MaxInt32))
	}
	for replayPath := []int(nil); ; replayPath, sb.replayQueue = sb.replayQueue[0].listForks(), sb.replayQueue[1:] {
		root := sb.newBranch(sb.newState(s))
		root.shots, root.weight, root.seed, root.replayPath, root.result = sb.shots, 1, s.Seed, replayPath, result
		if err := sb.runBranch(root); err != nil {
			return nil, err
		}
		if len(sb.replayQueue) == 0 {
			return result, nil
		}
	}
}

func (sb *shotBranching) branchesOnReadouts() bool {
	return sb.lacksMarginals && sb.exact && sb.simulation.Probabilities
}

// runBranch runs b and its descendants to the end of the circuit, and releases them.
func (sb *shotBranching) runBranch(b *branch) error {
	defer b.release()
	s := sb.simulation
	for b.nextStep < len(s.steps) || b.pendingDamping.wire != 0 {
		if b.pendingDamping.wire != 0 {
			if err := sb.applyPendingDamping(b); err != nil {
				return err
			}
			continue
		}
		if b.nextStep-b.flushedStep >= flushInterval {
			if err := b.flushSteps(); err != nil {
				return err
			}
		}
		i := b.nextStep
		b.nextStep++
		if err := s.pollContext(i); err != nil {
			return err
		}
		if s.steps[i].live {
			if err := sb.executeStep(b, i); err != nil {
				return err
			}
		}
	}
	if err := b.flushSteps(); err != nil {
		return err
	}
	if b.outcome == nil && len(b.replayPath) == 0 && sb.probe == nil {
		if err := sb.accumulateResult(b); err != nil {
			return err
		}
	}
	if sb.branchesOnReadouts() {
		if err := sb.measureReadouts(b); err != nil {
			return err
		}
	}
	return sb.runBatch(b)
}

// measureReadouts continues a finished branch through its remaining readouts, as if they
// were mid-circuit measurements, and records the probability of its outcome.
func (sb *shotBranching) measureReadouts(b *branch) error {
	s := sb.simulation
	if b.shots = 0; b.outcome == nil {
		b.outcome = s.newBaseOutcome(b.clbits)
	}
	for b.nextReadout < len(s.readouts) {
		r := &s.readouts[b.nextReadout]
		b.nextReadout++
		if err := sb.branchOnOutcome(b, r.wire, func(b *branch, one bool) { r.flipBitsIf(b.outcome, one) }); err != nil {
			return err
		}
	}
	if err := b.flushSteps(); err != nil || sb.probe != nil {
		return err
	}
	return s.mergeResult(b.result, &Result{Probabilities: counts.TableFromRows(s.keyFormat, b.outcome, []float64{b.weight})})
}

func (sb *shotBranching) executeStep(b *branch, i int) error {
	s := sb.simulation
	if s.circuit.GateAt(i).Unitary() {
		if i == s.finalMCX {
			if err := b.flushSteps(); err != nil {
				return err
			}
		}
		return b.applyStep(i)
	}
	switch op := s.circuit.At(i); op.Gate {
	case circuit.If, circuit.Else:
		b.nextStep = s.findNextStep(i, &op, b.clbits)
	case circuit.Store:
		op.Assignment.ApplyTo(b.clbits)
	case circuit.Measure:
		return sb.applyMeasure(b, s.wireOf[op.Targets[0]], op.Clbit)
	case circuit.Reset:
		return sb.applyReset(b, s.wireOf[op.Targets[0]])
	case circuit.Depolarize:
		return sb.applyDepolarizing(b, op.Targets, op.Params[0])
	case circuit.ThermalRelaxation:
		return sb.applyRelaxation(b, s.wireOf[op.Targets[0]], op.Params[0], op.Params[1])
	case circuit.ReadoutError:
		return sb.applyReadoutError(b, op.Clbit, op.Params[boolToInt(b.clbits.IsSet(op.Clbit))])
	}
	return nil
}

// flushSteps flushes the state, and reports the steps since the last flush as progress.
func (b *branch) flushSteps() error {
	s := b.branching.simulation
	fraction := s.gateProgressFraction() * b.weight * float64(b.nextStep-b.flushedStep) / float64(max(len(s.steps), 1))
	if b.flushedStep = b.nextStep; len(b.replayPath) > 0 || b.branching.probe != nil {
		fraction = 0
	}
	return b.flush(fraction)
}

func (b *branch) getRand() *rand.Rand {
	if b.rng == nil {
		b.rng = stats.NewRand(b.seed, 0)
	}
	return b.rng
}

// drawEventCount returns the number of the branch's shots in which an event of that probability
// occurs.
func (b *branch) drawEventCount(probability float64) int {
	if b.shots == 0 {
		return 0
	}
	return stats.SampleBinomial(b.getRand(), b.shots, probability)
}

// forkBranch moves shots shots of b into a child to which event is applied. probability is that of the
// event, and is used only by an exact traversal. If b would keep no shots, or a replay takes this
// fork, event is applied to b itself and taken is true.
func (sb *shotBranching) forkBranch(b *branch, shots int, probability float64, event func(*branch)) (taken bool, err error) {
	b.forkCount++
	if !sb.exact {
		probability = float64(shots) / float64(b.shots)
	}
	weight := b.weight * probability
	if shots == 0 && weight < sb.simulation.minReported {
		return false, nil
	}
	if sb.probe != nil {
		return sb.probe.chooseSide(b, probability, event)
	}
	if !sb.exact && shots == b.shots {
		b.enterFork(b, shots, weight)
		event(b)
		return true, nil
	}
	// A replay must flush at the same steps as the first run, to round identically.
	if err := b.prepareFork(); err != nil {
		return false, err
	}
	if len(b.replayPath) > 0 && b.replayPath[0] == b.forkCount {
		b.enterFork(b, shots, weight)
		event(b)
		return true, nil
	}
	b.shots, b.weight = b.shots-shots, b.weight-weight
	if len(b.replayPath) > 0 {
		return false, nil
	}
	return false, sb.spawnChild(b, shots, weight, event)
}

// enterFork makes b the child at the latest fork of parent. b may be parent itself.
func (b *branch) enterFork(parent *branch, shots int, weight float64) {
	b.path = &branchPath{parent.path, parent.forkCount}
	b.seed = stats.DeriveSeed(parent.seed, uint64(parent.forkCount))
	b.shots, b.weight, b.forkCount, b.rng = shots, weight, 0, nil
	if len(b.replayPath) > 0 {
		b.replayPath = b.replayPath[1:]
	}
}

func (sb *shotBranching) spawnChild(b *branch, shots int, weight float64, event func(*branch)) error {
	if sb.simulation.needsPureState() && b.outcome == nil {
		return ErrNoSingleState
	}
	if err := sb.countBranch(); err != nil {
		return err
	}
	if sb.batchSize == 0 && sb.copyBudget == 0 {
		sb.replayQueue = append(sb.replayQueue, &branchPath{b.path, b.forkCount})
		return nil
	}
	clone, err := b.clone()
	if err != nil {
		return err
	}
	child := sb.newBranch(clone)
	child.nextStep, child.flushedStep, child.result = b.nextStep, b.flushedStep, b.result
	child.outcome, child.nextReadout = slices.Clone(b.outcome), b.nextReadout
	copy(child.clbits, b.clbits)
	child.enterFork(b, shots, weight)
	event(child)
	switch {
	case sb.batchSize == 0:
		sb.copyBudget--
		defer func() { sb.copyBudget++ }()
	case b.weight >= minParallelWeight:
		if b.pendingChildren = append(b.pendingChildren, child); len(b.pendingChildren) < sb.batchSize {
			return nil
		}
		return sb.runBatch(b)
	}
	return sb.runBranch(child)
}

// runBatch runs the pending children of b in parallel. Their results are merged in order, so that sums
// do not depend on scheduling.
func (sb *shotBranching) runBatch(b *branch) error {
	batch := b.pendingChildren
	if len(batch) == 0 {
		return nil
	}
	results := make([]*Result, len(batch))
	err := parallel.For(sb.simulation.ctx, len(batch), func(i int) error {
		child := batch[i]
		batch[i], results[i] = nil, sb.simulation.newResult()
		child.result = results[i]
		return sb.runBranch(child)
	})
	if err != nil {
		return err
	}
	b.pendingChildren = nil
	for _, result := range results {
		if err := sb.simulation.mergeResult(b.result, result); err != nil {
			return err
		}
	}
	return nil
}
