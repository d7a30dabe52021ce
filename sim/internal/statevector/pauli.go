package statevector

import (
	"context"
	"sync"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// maxPauliTasks bounds the number of partial results of AddExpectations.
const maxPauliTasks = 256

type binBuffer = [maxLanes << maxBinBits]float64

// AddExpectations adds the expectation value of each term, without normalizing the state,
// to dst[term.Output]. On the CPU, terms with the same X mask share a pass over the state.
// On a GPU, their When must be zero.
func (s *State) AddExpectations(ctx context.Context, dst []float64, terms []PauliTerm) error {
	if _, isCPU := s.executor.(cpuExecutor); !isCPU {
		for i := 0; i < len(terms) && ctx.Err() == nil; i++ {
			dst[terms[i].Output] += terms[i].Coefficient * s.Expectation(terms[i].X, terms[i].Z)
		}
		return ctx.Err()
	}
	p := s.planPaulis(terms, s.kernelBits(), true)
	defer pauliPlanPool.Put(p)
	factor := absSquared(s.scale)
	partials := make([]float64, p.countTasks()*len(dst))
	err := p.forEachPass(ctx, func(task int, o kernel.Overlap, terms []mappedTerm, bins []float64) {
		s.set.SumCached(bins, s.memory.bytes, o)
		transformWalshHadamard(bins)
		partial := partials[task*len(dst):]
		for i := range terms {
			t := &terms[i]
			partial[t.output] += t.coefficient * paritySign((t.parity^o.Parity)&o.First) * bins[t.entry]
		}
	})
	for ; len(partials) > 0; partials = partials[len(dst):] {
		for i := range dst {
			dst[i] += factor * partials[i]
		}
	}
	return err
}

// AttachImage turns |0⟩|ψ⟩ into |0⟩|ψ⟩ + |1⟩H|ψ⟩, where H is the sum of terms and the first
// factor is the highest qubit, on which no operation may have acted. Later gates transform
// both vectors in one pass, and the expectation value of X⊗P or Y⊗P is twice the real or
// imaginary part of their overlap ⟨ψ|P·H|ψ⟩. s must be on the CPU, with at least
// MinImageQubits qubits.
func (s *State) AttachImage(ctx context.Context, terms []PauliTerm) error {
	s.activeBits = s.qubits
	top := bit(s.qubits - 1)
	p := s.planPaulis(terms, s.qubits-1, false)
	defer pauliPlanPool.Put(p)
	return p.forEachPass(ctx, func(_ int, o kernel.Overlap, terms []mappedTerm, bins []float64) {
		for i := range terms {
			t := &terms[i]
			bins[t.entry] += t.coefficient * paritySign((t.parity^o.Parity)&o.First)
		}
		transformWalshHadamard(bins)
		o.First, o.Flip = o.First|top, o.Flip|top
		s.set.AddImage(s.memory.bytes, bins, o)
	})
}

// DiscardQubit zeroes the amplitudes in which qubit is 1, without renormalizing, and halves the
// memory that later operations visit. The qubit must be active, as all are after AttachImage,
// and more than MinImageQubits must remain so.
func (s *State) DiscardQubit(ctx context.Context, qubit int) error {
	// Move the qubit below the highest active bit, which stays the highest afterward.
	top := s.activeBits - 1
	if from := int(s.bitIndex[qubit]); from < top-1 {
		if err := s.exchangeBits(ctx, bit(from), bit(top-1)); err != nil {
			return err
		}
	}
	memory := s.activeBytes()
	position, quarter := int(s.bitIndex[qubit]), len(memory)/4
	kept := int(s.flips>>position&1) << (position - (top - 1)) // the first quarter in which the qubit is 0
	sources := [2]int{kept, kept + 2>>(position-(top-1))}
	s.forEachChunk(quarter, hugePage/8, func(start, end int) {
		for i, source := range sources {
			if source != i {
				copy(memory[i*quarter:][start:end], memory[source*quarter+start:])
			}
		}
		clear(memory[2*quarter:][start:end])
		clear(memory[3*quarter:][start:end])
	})
	if position != top {
		s.swapQubitsAt(position, top)
		s.flips = s.flips&^bit(position) | s.flips&bit(top)>>1
	}
	s.flips, s.activeBits = s.flips&^bit(top), top
	return nil
}

// MinImageQubits keeps the highest qubit out of the SIMD lanes of every kernel set.
const MinImageQubits = 5

func (p *pauliPlan) countChunks() int { return 1 << popCount(p.indexMask&^p.chunkMask) }
func (p *pauliPlan) countTasks() int  { return min(p.countChunks(), maxPauliTasks) }

// forEachPass calls run for each pass on each chunk, with zeroed bins. A task is a fixed
// range of chunks, run in order on one thread, so results do not depend on the thread count.
func (p *pauliPlan) forEachPass(ctx context.Context, run func(task int, o kernel.Overlap, terms []mappedTerm, bins []float64)) error {
	taskSize := (p.indexMask + 1) / uint64(p.countTasks())
	return parallel.For(ctx, p.countTasks(), func(task int) error {
		buffer := binBufferPool.Get().(*binBuffer)
		defer binBufferPool.Put(buffer)
		for first := uint64(task) * taskSize; first < uint64(task+1)*taskSize; first += p.chunkMask + 1 {
			for i := range p.passes {
				if err := ctx.Err(); err != nil {
					return err
				}
				pass := &p.passes[i]
				if (first^pass.First)&pass.fixed&^p.chunkMask != 0 {
					continue
				}
				o, bins := pass.Overlap, buffer[:1<<(p.set.LaneBits+popCount(pass.BinMask))]
				o.First |= first
				clear(bins)
				run(task, o, pass.terms, bins)
			}
		}
		return nil
	})
}

var binBufferPool = sync.Pool{New: func() any { return new(binBuffer) }}

// transformWalshHadamard replaces v[k] by the sum of (-1)^|j&k|·v[j]. len(v) is a power of two.
func transformWalshHadamard(v []float64) {
	stride := 1
	for ; 4*stride <= len(v); stride *= 4 {
		for rest := v; len(rest) > 0; rest = rest[4*stride:] {
			a := rest[:stride]
			b, c, d := rest[stride:][:len(a)], rest[2*stride:][:len(a)], rest[3*stride:][:len(a)]
			for i := range a {
				p, q, r, s := a[i]+b[i], a[i]-b[i], c[i]+d[i], c[i]-d[i]
				a[i], b[i], c[i], d[i] = p+r, q+s, p-r, q-s
			}
		}
	}
	for i, b := range v[stride:] {
		v[i], v[stride+i] = v[i]+b, v[i]-b
	}
}
