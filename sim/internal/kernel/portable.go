package kernel

import "math/bits"

func (s *Set) runPortableSweep(sw *sweep, steps []step, constants, block []byte, first uint64) {
	if s.realSize == 4 {
		runSweepGo[float32](s, sw, steps, constants, block, first)
	} else {
		runSweepGo[float64](s, sw, steps, constants, block, first)
	}
}

func (s *Set) sumPortableOverlap(o *overlap, state []byte, sums []float64) {
	if s.realSize == 4 {
		sumOverlapGo[float32](s, o, state, sums)
	} else {
		sumOverlapGo[float64](s, o, state, sums)
	}
}

// The Go kernels have a constant lane count, which eliminates their bounds checks.
const (
	portableLaneBits = 3
	portableLanes    = 1 << portableLaneBits
)

type register[T float] = [portableLanes]T

type vector[T float] struct{ re, im register[T] }

// A group holds the vectors that the assembly keeps in registers.
type group[T float] struct {
	*Set
	index uint64
	slots [maxSlots]*vector[T]
}

func runSweepGo[T float](s *Set, sw *sweep, steps []step, constants, block []byte, first uint64) {
	g := group[T]{Set: s}
	for offset, counter := uint64(0), uint64(0); ; {
		g.index = first | counter
		for slot := range g.slots {
			g.slots[slot] = &castSlice[vector[T]](block[offset+sw.offsets[slot]:])[0]
		}
		for i := 0; steps[i].code != stepEnd; i++ {
			g.applyStep(&steps[i], constants[steps[i].data:])
		}
		offset, counter = nextSubset(offset, sw.offsetMask), nextSubset(counter, sw.indexMask)
		if offset == 0 {
			return
		}
	}
}

func (g *group[T]) applyStep(st *step, data []byte) {
	switch code := int(st.code); {
	case code < stepRotate:
		g.applyShear(st, castSlice[T](data), 1<<(code%3), code >= stepShearVectors)
	case code < stepHalfScalars:
		g.applyRotation(1<<(code%3), decodeReal[T](&st.factor))
	case code < stepScalars:
		g.applyDiagonal(st, castSlice[T](data), 1<<(code%3), code >= stepHalfVectors)
	case code <= stepVectors:
		g.applyDiagonal(st, castSlice[T](data), 0, code == stepVectors)
	case code == stepRotateLanes:
		bit := g.decodeLanePermutation(castSlice[uint32](data))
		g.rotateLanes(bit, castSlice[T](data)[portableLanes+bit])
	case code == stepSigns:
		g.applySigns(st, data[g.registerSize():])
	case g.index&st.mask != st.value:
	case code >= stepFlip:
		g.applyX(st, castSlice[uint32](data), code-stepFlip)
	default:
		g.applyMatrix(st, data, (code-stepMatrix)%8, 1<<((code-stepMatrix)/8))
	}
}

func (g *group[T]) applyDiagonal(st *step, table []T, control int, vectors bool) {
	table = table[2*Extract(g.index, st.mask):]
	for slot := control; slot < maxSlots; slot = (slot + 1) | control {
		v, entry := g.slots[slot], table[st.entries[slot]/uint64(g.realSize):]
		if vectors {
			c := (*[2 * portableLanes]T)(entry)
			for i := range portableLanes {
				v.re[i], v.im[i] = multiplyComplex(v.re[i], v.im[i], c[i], c[i+portableLanes])
			}
		} else if re, im := entry[0], entry[1]; re != 1 || im != 0 {
			for i := range portableLanes {
				v.re[i], v.im[i] = multiplyComplex(v.re[i], v.im[i], re, im)
			}
		}
	}
}

func multiplyComplex[T float](aRe, aIm, bRe, bIm T) (re, im T) {
	return aRe*bRe - aIm*bIm, aIm*bRe + aRe*bIm
}

func (g *group[T]) applyShear(st *step, table []T, bit int, vectors bool) {
	k, w := decodeReal[T](&st.factor), table[2*Extract(g.index, st.mask):]
	if vectors {
		g.applyDiagonal(st, table, bit, true)
	}
	for slot := bit; slot < maxSlots; slot = (slot + 1) | bit {
		a, b, wRe, wIm := g.slots[slot^bit], g.slots[slot], T(1), T(0)
		if !vectors {
			entry := w[st.entries[slot]/uint64(g.realSize):]
			wRe, wIm = entry[0], entry[1]
		}
		for i := range portableLanes {
			re, im := multiplyComplex(b.re[i], b.im[i], wRe, wIm)
			re, im = re+a.re[i], im+a.im[i]
			a.re[i], a.im[i], b.re[i], b.im[i] = a.re[i]-k*re, a.im[i]-k*im, re, im
		}
	}
}

func (g *group[T]) applyRotation(bit int, t T) {
	for slot := bit; slot < maxSlots; slot = (slot + 1) | bit {
		a, b := g.slots[slot^bit], g.slots[slot]
		for i := range portableLanes {
			a.re[i], b.re[i] = a.re[i]-t*b.re[i], b.re[i]+t*a.re[i]
			a.im[i], b.im[i] = a.im[i]-t*b.im[i], b.im[i]+t*a.im[i]
		}
	}
}

func (g *group[T]) rotateLanes(bit int, t T) {
	for j := bit; j < portableLanes; j = (j + 1) | bit {
		i, j := (j^bit)&(portableLanes-1), j&(portableLanes-1)
		for _, v := range &g.slots {
			v.re[i], v.re[j] = v.re[i]-t*v.re[j], v.re[j]+t*v.re[i]
			v.im[i], v.im[j] = v.im[i]-t*v.im[j], v.im[j]+t*v.im[i]
		}
	}
}

func (g *group[T]) applySigns(st *step, data []byte) {
	table, first := castSlice[uint64](data), Extract(g.index, st.mask)
	for slot, v := range &g.slots {
		index := first + st.entries[slot]
		set, signs := table[index/64]>>(index%64), [2]T{1, -1}
		for i := range portableLanes {
			v.re[i] *= signs[set>>i&1]
			v.im[i] *= signs[set>>i&1]
		}
	}
}

func (g *group[T]) applyX(st *step, words []uint32, target int) {
	perLane := g.realSize / 8
	for i := range portableLanes {
		j, word := i, words[i<<perLane]
		if target == 0 {
			j = int(word>>perLane) & (portableLanes - 1)
		}
		if target == 0 && j <= i || word == 0 {
			continue
		}
		for slot := 0; slot < maxSlots; slot = ((slot | target) + 1) &^ target {
			if st.enabled>>slot&1 != 0 {
				a, b := g.slots[slot], g.slots[slot|target]
				a.re[i], a.im[i], b.re[j], b.im[j] = b.re[j], b.im[j], a.re[i], a.im[i]
			}
		}
	}
}

func (g *group[T]) applyMatrix(st *step, data []byte, targets, permutationCount int) {
	var flips [4]int
	for o := 1; o < permutationCount; o++ {
		flips[o], data = g.decodeLanePermutation(castSlice[uint32](data)), data[g.registerSize():]
	}
	low, s := targets&-targets, &g.slots
	for first := 0; first < maxSlots; first = ((first | targets) + 1) &^ targets {
		switch {
		case st.enabled>>first&1 == 0:
		case targets != low:
			slots := [4]*vector[T]{s[first], s[first|low], s[first|(targets^low)], s[first|targets]}
			multiplyFourSlots(&slots, &castSlice[[4][4][3]register[T]](data)[0])
		case targets != 0:
			multiplyTwoSlots(s[first], s[first|low], flips[:permutationCount], castSlice[vector[T]](data))
		default:
			multiplyOneSlot(s[first], flips[:permutationCount], castSlice[vector[T]](data))
		}
	}
}

// multiplyOneSlot multiplies each lane permutation of v by its coefficients in c, and sums
// the products. multiplyTwoSlots does the same for two slots.
func multiplyOneSlot[T float](v *vector[T], flips []int, c []vector[T]) {
	old := *v
	for i := range portableLanes {
		var re, im T
		for o, flip := range flips {
			j := (i ^ flip) & (portableLanes - 1)
			x, y := multiplyComplex(old.re[j], old.im[j], c[o].re[i], c[o].im[i])
			re, im = re+x, im+y
		}
		v.re[i], v.im[i] = re, im
	}
}

func multiplyTwoSlots[T float](a, b *vector[T], flips []int, c []vector[T]) {
	oldA, oldB := *a, *b
	*a, *b = vector[T]{}, vector[T]{}
	for o, flip := range flips {
		fromA, fromB := (*[2]vector[T])(c[2*o:]), (*[2]vector[T])(c[2*(len(flips)+o):])
		for row, v := range [2]*vector[T]{a, b} {
			ca, cb := &fromA[row], &fromB[row]
			for i := range portableLanes {
				j := (i ^ flip) & (portableLanes - 1)
				x, y := multiplyComplex(oldA.re[j], oldA.im[j], ca.re[i], ca.im[i])
				z, w := multiplyComplex(oldB.re[j], oldB.im[j], cb.re[i], cb.im[i])
				v.re[i] += x + z
				v.im[i] += y + w
			}
		}
	}
}

// multiplyFourSlots multiplies slots by a 4×4 matrix with Gauss's three-multiplication
// complex product. c is indexed by column, row and product.
func multiplyFourSlots[T float](slots *[4]*vector[T], c *[4][4][3]register[T]) {
	for i := range portableLanes {
		r0, r1, r2, r3 := slots[0].re[i], slots[1].re[i], slots[2].re[i], slots[3].re[i]
		i0, i1, i2, i3 := slots[0].im[i], slots[1].im[i], slots[2].im[i], slots[3].im[i]
		s0, s1, s2, s3 := r0+i0, r1+i1, r2+i2, r3+i3
		for row, v := range slots {
			c0, c1, c2, c3 := &c[0][row], &c[1][row], &c[2][row], &c[3][row]
			shared := c0[0][i]*s0 + c1[0][i]*s1 + c2[0][i]*s2 + c3[0][i]*s3
			v.re[i] = shared - (c0[1][i]*i0 + c1[1][i]*i1 + c2[1][i]*i2 + c3[1][i]*i3)
			v.im[i] = shared + (c0[2][i]*r0 + c1[2][i]*r1 + c2[2][i]*r2 + c3[2][i]*r3)
		}
	}
}

func sumOverlapGo[T float](s *Set, o *overlap, state []byte, sums []float64) {
	flip, second := s.decodeLanePermutation(o.permutation[:]), decodeReal[T](&o.secondFactor)
	index := func(offset uint64) *register[T] { return &castSlice[register[T]](state[offset:])[0] }
	for counter, width := uint64(0), uint64(s.registerSize()); ; {
		firstOffset := o.first | counter
		re, im, a, b := index(firstOffset), index(firstOffset+width), index(firstOffset^o.partner), index(firstOffset^o.partner^width)
		sign := o.signs[bits.OnesCount64(firstOffset&o.parity)&1]
		bin := (*register[float64])(sums[Extract(firstOffset, o.bins)*portableLanes:])
		for i := range portableLanes {
			j := (i ^ flip) & (portableLanes - 1)
			bin[i] += sign * float64(a[j]*re[i]+second*b[j]*im[i])
		}
		if counter = nextSubset(counter, o.iterationMask); counter == 0 {
			return
		}
	}
}
