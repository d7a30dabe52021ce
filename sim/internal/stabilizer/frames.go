package stabilizer

import (
	"context"
	"math/bits"
	"math/rand/v2"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/pauli"
)

// BatchSize is the number of shots that [Frames.Run] simulates at once.
const BatchSize = 64 * laneWords

const laneWords = 16

// lane holds one bit for each shot of a batch.
type lane [laneWords]uint64

func (l *lane) xor(other *lane) {
	for i := 0; i < laneWords; i += 4 {
		l[i] ^= other[i]
		l[i+1] ^= other[i+1]
		l[i+2] ^= other[i+2]
		l[i+3] ^= other[i+3]
	}
}

func (l *lane) invert() {
	for i := range l {
		l[i] = ^l[i]
	}
}

// Frames is the working memory for sampling one batch at a time.
type Frames struct {
	sampler *FrameSampler
	frame   []lane // by generator: 2q for the x bit of qubit q, 2q+1 for its z bit
	clbits  []lane
	masks   []lane // the active shots of each open block, innermost last

	source wyrand
	rng    *rand.Rand
	// untilEvent is an exponential variate, from which each channel subtracts its rate once
	// per site and shot. An event occurs where it runs out, so trials without one cost nothing.
	untilEvent float64
}

// NewFrames returns working memory for s, whose circuit must be complete.
func (s *FrameSampler) NewFrames() *Frames {
	f := &Frames{sampler: s, frame: make([]lane, 2*s.qubitCount), clbits: make([]lane, (s.clbitCount+63)&^63)}
	f.rng = rand.New(&f.source)
	return f
}

// Run simulates shotCount shots, at most [BatchSize], with random numbers derived from
// seed. It adds each observable's sum over the shots to sums.
func (f *Frames) Run(ctx context.Context, seed uint64, shotCount int, sums []int) error {
	f.source = wyrand(seed)
	f.untilEvent, f.masks = f.rng.ExpFloat64(), append(f.masks[:0], lane{})
	for shot := 0; shot < shotCount; shot += 64 {
		f.masks[0][shot/64] = 1<<min(shotCount-shot, 64) - 1
	}
	clear(f.clbits)
	for q := range f.sampler.qubitCount {
		f.frame[2*q] = lane{}
		f.randomize(&f.frame[2*q+1])
	}
	const pollInterval = 1 << 16
	for rest := f.sampler.instructions; len(rest) > 0; rest = rest[min(pollInterval, len(rest)):] {
		if err := ctx.Err(); err != nil {
			return err
		}
		f.execute(rest[:min(pollInterval, len(rest))], shotCount, sums)
	}
	return nil
}

// randomize applies Z at random to a qubit in a basis state. That changes no state, and
// makes later measurements that anticommute with it random.
func (f *Frames) randomize(z *lane) {
	source := f.source
	for i := range z {
		z[i] = source.Uint64()
	}
	f.source = source
}

// wyrand is Wang Yi's generator, which is several times faster than PCG.
type wyrand uint64

func (w *wyrand) Uint64() uint64 {
	*w += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*w), uint64(*w)^0xe7037ed1a0b428db)
	return high ^ low
}

func (f *Frames) execute(instructions []instruction, shotCount int, sums []int) {
	s, frame := f.sampler, f.frame
	for _, in := range instructions {
		switch a, b := in.a, in.b; in.opcode {
		case opXOR:
			frame[a].xor(&frame[b])
		case opSwap:
			frame[a], frame[b] = frame[b], frame[a]
		case opCX:
			frame[b].xor(&frame[a])
			frame[a+1].xor(&frame[b+1])
		case opCZ:
			frame[b+1].xor(&frame[a])
			frame[a+1].xor(&frame[b])
		case opGeneric:
			f.applyGate(s.gates[in.index], [4]int32{a, a + 1, b, b + 1})
		case opFlip:
			frame[a].xor(&f.masks[len(f.masks)-1])
		case opMeasure:
			if f.clbits[b] = frame[a]; in.index != 0 {
				f.clbits[b].invert()
			}
			f.randomize(&frame[a+1])
		case opReset:
			frame[a] = lane{}
			f.randomize(&frame[a+1])
		case opNoise:
			f.applyChannel(&s.channels[in.index])
		case opIf:
			f.masks = append(f.masks, f.evaluateCondition(s.conditions[in.index]))
		case opElse:
			f.masks[len(f.masks)-1].xor(&f.masks[len(f.masks)-2])
		case opEnd:
			f.masks = f.masks[:len(f.masks)-1]
		case opClear:
			clear(f.clbits)
		case opObserve:
			sums[in.index] += f.sumObservable(&s.observables[in.index], shotCount)
		}
	}
}

func (f *Frames) applyGate(g *Gate, indices [4]int32) {
	var result [4]lane
	for k, image := range g.images {
		for ; image != 0; image &= image - 1 {
			result[bits.TrailingZeros8(image)&3].xor(&f.frame[indices[k]])
		}
	}
	for k, index := range indices {
		f.frame[index] = result[k]
	}
}

func (f *Frames) applyChannel(c *channel) {
	trialCount := len(c.sites) * BatchSize
	if total := c.rate * float64(trialCount); f.untilEvent >= total {
		f.untilEvent -= total
		return
	}
	active, frame, meanGap := &f.masks[len(f.masks)-1], f.frame, 1/c.rate
	for trial, untilEvent := 0, f.untilEvent; ; trial, untilEvent = trial+1, f.rng.ExpFloat64() {
		gap := untilEvent * meanGap
		if remaining := float64(trialCount - trial); gap >= remaining {
			f.untilEvent = (gap - remaining) * c.rate
			return
		}
		trial += int(gap)
		site, i, bit := c.sites[uint(trial)/BatchSize], trial>>6&(laneWords-1), uint(trial&63)
		isActive := active[i] >> bit & 1
		if c.pauliCount == 0 {
			if acceptance := c.acceptance[f.clbits[site[0]][i]>>bit&1]; acceptance == 1 || f.rng.Float64() < acceptance {
				f.clbits[site[0]][i] ^= isActive << bit
			}
			continue
		}
		generators, _ := bits.Mul64(f.source.Uint64(), c.pauliCount)
		generators++
		frame[site[0]][i] ^= generators & isActive << bit
		frame[site[0]+1][i] ^= generators >> 1 & isActive << bit
		frame[site[1]][i] ^= generators >> 2 & isActive << bit
		frame[site[1]+1][i] ^= generators >> 3 & isActive << bit
	}
}

// evaluateExpr returns the active shots in which e is not 0. Boolean operators are
// bit-sliced, and any other is evaluated shot by shot.
func (f *Frames) evaluateExpr(e *circuit.ClassicalExpr) (result lane) {
	active := &f.masks[len(f.masks)-1]
	switch isBoolean := e.Y != nil && e.X.IsBoolean() && e.Y.IsBoolean(); {
	case e.Operator == circuit.BitsOp || e.Operator == circuit.ComparisonOp:
		return f.evaluateCondition(circuit.NewCondition(e))
	case e.Operator == circuit.NotOp:
		result = f.evaluateExpr(e.X)
		result.xor(active)
	case isBoolean && (e.Operator == "^" || e.Operator == "&&" || e.Operator == "||"):
		x, y := f.evaluateExpr(e.X), f.evaluateExpr(e.Y)
		if e.Operator != "^" {
			for i := range result {
				result[i] = x[i] & y[i]
			}
		}
		if e.Operator != "&&" {
			result.xor(&x)
			result.xor(&y)
		}
	default:
		clbits := make([]uint64, len(f.clbits)/64+1)
		for shot := range BatchSize {
			clear(clbits)
			e.VisitBits(func(first, width int) {
				for bit := first; bit < first+width; bit++ {
					clbits[bit/64] |= f.clbits[bit][shot/64] >> (shot % 64) & 1 << (bit % 64)
				}
			})
			if e.Evaluate(clbits) != 0 {
				result[shot/64] |= active[shot/64] & (1 << (shot % 64))
			}
		}
	}
	return result
}

// evaluateCondition returns the active shots that satisfy c, by a bit-sliced comparison.
func (f *Frames) evaluateCondition(c *circuit.Condition) lane {
	if c.Expr != nil {
		return f.evaluateExpr(c.Expr)
	}
	equal, less := f.masks[len(f.masks)-1], lane{}
	if c.Value.BitLen() > c.Width {
		equal, less = less, equal
	}
	for bit := c.Width - 1; bit >= 0; bit-- {
		value := -uint64(c.Value.Bit(bit))
		for i, w := range &f.clbits[c.First+bit] {
			less[i] |= equal[i] & value &^ w
			equal[i] &^= w ^ value
		}
	}
	result := equal
	switch c.Relation {
	case circuit.Less, circuit.GreaterOrEqual:
		result = less
	case circuit.LessOrEqual, circuit.Greater:
		result.xor(&less)
	}
	if c.Relation == circuit.NotEqual || c.Relation == circuit.GreaterOrEqual || c.Relation == circuit.Greater {
		result.xor(&f.masks[len(f.masks)-1])
	}
	return result
}

// sumObservable negates the reference value in the shots whose frame anticommutes with o.
func (f *Frames) sumObservable(o *observable, shotCount int) int {
	var negated lane
	for qubit, operator := range o.Factors() {
		if operator != pauli.X {
			negated.xor(&f.frame[2*qubit])
		}
		if operator != pauli.Z {
			negated.xor(&f.frame[2*qubit+1])
		}
	}
	sum := shotCount
	for i, w := range &negated {
		sum -= 2 * bits.OnesCount64(w&f.masks[0][i])
	}
	return o.referenceValue * sum
}

// WriteRows fills rows with the classical bits of the last batch, as wordCount words per shot.
func (f *Frames) WriteRows(rows []uint64, wordCount int) {
	shotCount := len(rows) / wordCount
	var block [64]uint64
	for w := range wordCount {
		lanes := (*[64]lane)(f.clbits[64*w:])
		for first := 0; first < shotCount; first += 64 {
			for i := range block {
				block[i] = lanes[i][first>>6&(laneWords-1)]
			}
			transposeBits(&block)
			for i, value := range block[:min(64, shotCount-first)] {
				rows[(first+i)*wordCount+w] = value
			}
		}
	}
}

// transposeBits transposes a 64×64 bit matrix by exchanging off-diagonal blocks of
// decreasing size. Each loop keeps four rows in registers for two sizes.
func transposeBits(m *[64]uint64) {
	for i := range 16 {
		a, c := exchangeBits(m[i], m[i+32], 32, 0x00000000ffffffff)
		b, d := exchangeBits(m[i+16], m[i+48], 32, 0x00000000ffffffff)
		m[i], m[i+16] = exchangeBits(a, b, 16, 0x0000ffff0000ffff)
		m[i+32], m[i+48] = exchangeBits(c, d, 16, 0x0000ffff0000ffff)
	}
	for k := range 16 {
		i := k&3 | k&12<<2
		a, c := exchangeBits(m[i], m[i|8], 8, 0x00ff00ff00ff00ff)
		b, d := exchangeBits(m[i|4], m[i|12], 8, 0x00ff00ff00ff00ff)
		m[i], m[i|4] = exchangeBits(a, b, 4, 0x0f0f0f0f0f0f0f0f)
		m[i|8], m[i|12] = exchangeBits(c, d, 4, 0x0f0f0f0f0f0f0f0f)
	}
	for i := 0; i < 61; i += 4 {
		a, c := exchangeBits(m[i], m[i+2], 2, 0x3333333333333333)
		b, d := exchangeBits(m[i+1], m[i+3], 2, 0x3333333333333333)
		m[i], m[i+1] = exchangeBits(a, b, 1, 0x5555555555555555)
		m[i+2], m[i+3] = exchangeBits(c, d, 1, 0x5555555555555555)
	}
}

// exchangeBits exchanges the bits mask<<shift of a with the bits mask of b.
func exchangeBits(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	difference := (a>>shift ^ b) & mask
	return a ^ difference<<shift, b ^ difference
}
