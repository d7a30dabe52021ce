package statevector

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/qneuron/qneuron/sim/internal/kernel"
)

// A PauliTerm is Coefficient times a Pauli string, restricted to the basis states that
// match When. The string has X on the qubits only in X, Z on those only in Z, and Y on
// those in both. When must not overlap X or Z.
type PauliTerm struct {
	X, Z        uint64
	When        Pattern
	Coefficient float64
	Output      int // index of the result that the term contributes to
}

const (
	// pauliChunkLog is log2 of the bytes in a chunk. Two chunks fit in L2.
	pauliChunkLog = 18
	// maxExpandedControls is the most controls that are rewritten as Z strings, which lets
	// the term share a pass with others.
	maxExpandedControls = 3
	// A pass is split by the values of at most maxSplitBits bits, and each part keeps at
	// least 2^minSplitWalkBits vectors.
	maxSplitBits     = 4
	minSplitWalkBits = 6
)

// A mappedTerm is a PauliTerm on index bits, with the powers of i and the frame's flips
// absorbed: coefficient · (i if imaginary) · (-1)^|j&parity| at row j and column j^flip.
type mappedTerm struct {
	flip, parity uint64
	when         Pattern
	coefficient  float64
	output       int32
	entry        uint16 // index into the Walsh–Hadamard transform of its pass's bins
	imaginary    bool
}

// A pauliPass is one kernel call per chunk, shared by terms that have the same X mask.
// Within a chunk, their Z masks differ from Parity only on BinMask and the lanes, so one
// Walsh–Hadamard transform of the bins separates them.
type pauliPass struct {
	kernel.Overlap
	fixed uint64 // the bits whose value is that in First
	terms []mappedTerm
}

// A pauliPlan groups Pauli terms into passes. Every pass is run on one chunk of the state
// before the next chunk is loaded.
type pauliPlan struct {
	set       *kernel.Set
	indexMask uint64 // the index bits that the plan covers
	chunkMask uint64 // those that vary within a chunk
	terms     []mappedTerm
	passes    []pauliPass
}

var pauliPlanPool = sync.Pool{New: func() any { return new(pauliPlan) }}

// planPaulis plans terms over the lowest indexBits bits of memory, and drops those that
// vanish there. If hermitian is set, a pass visits only one of each pair of transposed
// entries, and counts it twice. The caller puts the plan in pauliPlanPool after use.
func (s *State) planPaulis(terms []PauliTerm, indexBits int, hermitian bool) *pauliPlan {
	p := pauliPlanPool.Get().(*pauliPlan)
	*p = pauliPlan{set: &s.set, indexMask: lowMask(indexBits), terms: p.terms[:0], passes: p.passes[:0]}
	p.chunkMask = p.indexMask & (1<<pauliChunkLog/uint64(s.set.AmplitudeSize()) - 1)
	for i := range terms {
		p.addTerm(&s.frame, &terms[i])
	}
	// Sorting by flip also makes consecutive passes read the same partner chunk.
	slices.SortFunc(p.terms, func(a, b mappedTerm) int {
		if order := compareGroups(&a, &b); order != 0 {
			return order
		}
		return cmp.Compare(a.parity, b.parity)
	})
	for rest := p.terms; len(rest) > 0; {
		end := 1
		for end < len(rest) && compareGroups(&rest[0], &rest[end]) == 0 {
			end++
		}
		p.planGroup(rest[:end], hermitian)
		rest = rest[end:]
	}
	return p
}

// compareGroups returns 0 if a and b can share a pass.
func compareGroups(a, b *mappedTerm) int {
	switch {
	case a.flip != b.flip:
		return cmp.Compare(a.flip, b.flip)
	case a.imaginary != b.imaginary && a.imaginary:
		return 1
	case a.imaginary != b.imaginary:
		return -1
	}
	return cmp.Or(cmp.Compare(a.when.Mask, b.when.Mask), cmp.Compare(a.when.Value, b.when.Value))
}

func (p *pauliPlan) addTerm(f *frame, t *PauliTerm) {
	yCount, when := popCount(t.X&t.Z), f.mapPattern(t.When)
	when.Value ^= f.flips & when.Mask
	m := mappedTerm{flip: f.mapMask(t.X), parity: f.mapMask(t.Z), output: int32(t.Output), imaginary: yCount%2 == 1}
	if (m.flip|when.Value)&^p.indexMask != 0 {
		return
	}
	// Each expanded control is the projector (I ± Z)/2. The kernels cannot mask lanes.
	expanded := when.Mask & p.set.LaneMask()
	if popCount(when.Mask) <= maxExpandedControls {
		expanded = when.Mask
	}
	m.when = when.without(expanded)
	// Y = iXZ, and a Z on an inverted bit changes the sign.
	m.coefficient = t.Coefficient * paritySign(m.parity&f.flips) * float64(1-(yCount+1)&2) / float64(bit(popCount(expanded)))
	for z := range subsets(expanded) {
		part := m
		part.parity, part.coefficient = m.parity|z, m.coefficient*paritySign(z&when.Value)
		p.terms = append(p.terms, part)
	}
}

func paritySign(mask uint64) float64 { return float64(1 - popCount(mask)&1*2) }

// planGroup distributes terms with the same flip over passes, by first fit.
func (p *pauliPlan) planGroup(terms []mappedTerm, hermitian bool) {
	lanes, first := p.set.LaneMask(), terms[0]
	pass := pauliPass{First: first.when.Value, Flip: first.flip, Imaginary: first.imaginary, fixed: first.when.Mask}
	if outer := first.flip &^ lanes; hermitian && outer != 0 {
		// Either half will do. Alternating between them balances the chunks.
		pass.fixed |= highestBit(outer)
		pass.First |= highestBit(outer) * uint64(len(p.passes)&1)
		for i := range terms {
			terms[i].coefficient *= 2
		}
	}
	free := p.indexMask &^ lanes &^ pass.fixed
	for len(terms) > 0 {
		pass.Parity = terms[0].parity &^ lanes
		varying, count := uint64(0), 0
		for i := range terms {
			if wider := varying | (terms[i].parity^pass.Parity)&free; popCount(wider&p.chunkMask) <= maxBinBits {
				terms[count], terms[i] = terms[i], terms[count]
				varying, count = wider, count+1
			}
		}
		pass.terms, terms = terms[:count], terms[count:]
		if popCount(free&^varying) < minSplitWalkBits || !p.addSparsePasses(pass, varying) {
			p.addPass(pass, varying)
		}
	}
}

// addSparsePasses adds a pass for each value of the varying bits at which the terms do not
// cancel, and reports whether that saves enough to be done. XX + YY vanishes on half of the
// basis states, and a double excitation of a molecule on three quarters.
func (p *pauliPlan) addSparsePasses(pass pauliPass, varying uint64) bool {
	output := pass.terms[0].output
	if varying == 0 || popCount(varying) > maxSplitBits || slices.ContainsFunc(pass.terms, func(t mappedTerm) bool { return t.output != output }) {
		return false
	}
	values := make([]uint64, 0, 1<<maxSplitBits)
	for value := range subsets(varying) {
		var sums [maxLanes]float64
		var norm float64
		for _, t := range pass.terms {
			sums[t.parity&p.set.LaneMask()] += t.coefficient * paritySign(t.parity&(pass.First|value))
			norm += math.Abs(t.coefficient)
		}
		if slices.ContainsFunc(sums[:], func(sum float64) bool { return math.Abs(sum) > roundoff*norm }) {
			values = append(values, value)
		}
	}
	if 4*len(values) > 3<<popCount(varying) {
		return false
	}
	for _, value := range values {
		part := pass
		part.First, part.fixed = pass.First|value, pass.fixed|varying
		p.addPass(part, 0)
	}
	return true
}

func (p *pauliPlan) addPass(pass pauliPass, varying uint64) {
	pass.IterationMask = p.chunkMask &^ p.set.LaneMask() &^ pass.fixed
	pass.BinMask = varying & pass.IterationMask
	pass.BinMask |= lowBits(pass.IterationMask&^pass.BinMask, minBinBits-popCount(pass.BinMask))
	pass.Parity &^= pass.BinMask
	for i := range pass.terms {
		t := &pass.terms[i]
		t.entry = uint16(kernel.Extract(t.parity^pass.Parity, pass.BinMask|p.set.LaneMask()))
	}
	p.passes = append(p.passes, pass)
}
