package sim

import (
	"sync"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/sim/internal/stabilizer"
)

// buildFrameSampler translates a program for which canUseFrames holds. It also returns the
// terms that the sampler observes, in order.
func (s *simulation) buildFrameSampler(terms []observableTerm) (sampler *stabilizer.FrameSampler, observed []observableTerm, err error) {
	sampler = stabilizer.NewFrameSampler(s.wireCount, max(s.keyFormat.BitCount, s.circuit.Clbits(), 1))
	var isLiveBlock []bool // for each open marker
	for i, step := range s.steps {
		switch gate := s.circuit.GateAt(i); gate {
		case circuit.Begin, circuit.If:
			isLiveBlock = append(isLiveBlock, step.live)
		case circuit.End:
			if isLiveBlock[len(isLiveBlock)-1] {
				sampler.End()
			}
			isLiveBlock = isLiveBlock[:len(isLiveBlock)-1]
		}
		if step.live {
			s.appendToSampler(sampler, i)
		}
		if err := s.ctx.Err(); err != nil {
			return nil, nil, err
		}
	}
	for _, term := range terms {
		if observable, isZero := s.mapToWires(term.String); !isZero {
			sampler.Observe(observable)
			observed = append(observed, term)
		}
	}
	if !s.hasMeasurements {
		sampler.ClearClbits()
	}
	for _, r := range s.readouts {
		for _, clbit := range append([]int{r.clbit}, r.copies...) {
			sampler.Measure(int(r.wire), clbit)
		}
		sampler.ReadoutError(r.clbit, r.p1Given0, r.p0Given1)
		if err := s.ctx.Err(); err != nil {
			return nil, nil, err
		}
	}
	sampler.Finish()
	return sampler, observed, nil
}

func (s *simulation) appendToSampler(sampler *stabilizer.FrameSampler, i int) {
	op := s.circuit.At(i)
	var first, second int
	if len(op.Targets) > 0 {
		first, second = s.getOperandWires(&op)
	}
	switch op.Gate {
	case circuit.If:
		sampler.If(op.Cond)
	case circuit.Else:
		sampler.Else()
	case circuit.Measure:
		sampler.Measure(first, op.Clbit)
	case circuit.Reset:
		sampler.Reset(first)
	case circuit.Depolarize:
		sampler.Depolarize(op.Params[0], []int{first, second}[:op.Width()]...)
	case circuit.ReadoutError:
		sampler.ReadoutError(op.Clbit, op.Params[0], op.Params[1])
	default:
		sampler.Gate(s.clifford.gates[i], first, second)
	}
}

// sampleFrames runs t.shots shots as Pauli frames, in parallel batches with a seed each.
func (s *simulation) sampleFrames(t traversal) (*Result, error) {
	result, terms := s.newResult(), s.terms
	if !t.hasWork() {
		return result, nil
	}
	if !t.computeAverages {
		terms = nil
	}
	sampler, terms, err := s.buildFrameSampler(terms)
	if err != nil {
		return nil, err
	}
	// Shots are merged into the result in rounds, so that repeated outcomes take no memory.
	const roundSize = 256 * stabilizer.BatchSize
	wordCount, sums := s.keyFormat.WordCount(), make([]int, len(terms))
	var sumsMu sync.Mutex
	framesPool := sync.Pool{New: func() any { return sampler.NewFrames() }}
	for first := 0; first < t.shots; first += roundSize {
		shots := min(t.shots-first, roundSize)
		if err := s.checkTableMemory(float64(shots), "the counts"); err != nil {
			return nil, err
		}
		rows := memory.MakeLarge[uint64](shots * wordCount)
		err := parallel.For(s.ctx, (shots+stabilizer.BatchSize-1)/stabilizer.BatchSize, func(batch int) error {
			frames, start := framesPool.Get().(*stabilizer.Frames), batch*stabilizer.BatchSize
			defer framesPool.Put(frames)
			count, batchSums := min(shots-start, stabilizer.BatchSize), make([]int, len(terms))
			if err := frames.Run(s.ctx, stats.DeriveSeed(s.Seed, uint64(first+start)), count, batchSums); err != nil {
				return err
			}
			frames.WriteRows(rows[start*wordCount:][:count*wordCount], wordCount)
			s.addProgress(float64(count) / float64(t.shots))
			sumsMu.Lock()
			defer sumsMu.Unlock()
			for i, sum := range batchSums {
				sums[i] += sum
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for w, word := range s.foreignBits {
			for i := w; i < len(rows); i += wordCount {
				rows[i] |= word
			}
		}
		if err := s.mergeResult(result, &Result{Counts: counts.TableFromRows(s.keyFormat, rows, repeatLarge([]int{1}, shots))}); err != nil {
			return nil, err
		}
	}
	for i, term := range terms {
		result.Expectations[term.output] += term.coefficient * float64(sums[i]) / float64(t.shots)
	}
	return result, nil
}
