package perceptron

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/num"
	"github.com/qneuron/qneuron/internal/stats"
)

// Hopfield is an associative memory of N units, coupled by Hebb's rule:
// w_ij = Σ x_i x_j / N over the stored patterns x, and w_ii = 0.
//
// It keeps the patterns, one bit per entry, and never forms the N×N couplings,
// so a unit can be a pixel of a large image. It is safe for concurrent use.
type Hopfield struct {
	patterns []hsgs.Vector
	// Bit μ of a unit's column is set where pattern μ is −1 at that unit.
	columns        []uint64
	columnWords    int
	negativeCounts []int32 // the population count of each column
}

// NewHopfield returns the network that stores the patterns.
func NewHopfield(patterns ...hsgs.Vector) (*Hopfield, error) {
	if len(patterns) == 0 || patterns[0].Len() == 0 {
		return nil, errors.New("a Hopfield network needs a pattern to store")
	}
	h := &Hopfield{patterns: slices.Clone(patterns), columnWords: (len(patterns) + 63) / 64}
	for mu, pattern := range patterns {
		if pattern.Len() != h.Units() {
			return nil, fmt.Errorf("pattern %d has %d entries, but pattern 1 has %d", mu+1, pattern.Len(), h.Units())
		}
	}
	const recallBytesPerUnit = 8 // for the update order
	if err := memory.Require(float64(h.Units()) * float64(8*h.columnWords+4+recallBytesPerUnit)); err != nil {
		return nil, fmt.Errorf("a Hopfield network of %d units and %d patterns %w", h.Units(), len(patterns), err)
	}
	h.columns, h.negativeCounts = memory.MakeLarge[uint64](h.Units()*h.columnWords), make([]int32, h.Units())
	for w := range h.columnWords {
		for first := 0; first < h.Units(); first += 64 {
			var bitMatrix [64]uint64
			for i, pattern := range patterns[64*w : min(64*w+64, len(patterns))] {
				bitMatrix[i] = pattern.Words()[first/64]
			}
			num.TransposeBits(&bitMatrix)
			for i, word := range bitMatrix[:min(64, h.Units()-first)] {
				h.column(first + i)[w] = word
				h.negativeCounts[first+i] += int32(bits.OnesCount64(word))
			}
		}
	}
	return h, nil
}

func (h *Hopfield) column(unit int) []uint64 {
	return h.columns[unit*h.columnWords:][:h.columnWords]
}

// Units returns N.
func (h *Hopfield) Units() int { return h.patterns[0].Len() }

// Overlaps returns x·state/N for each stored pattern x: 1 for the pattern
// itself and −1 for its negative. It panics if state does not have N entries.
func (h *Hopfield) Overlaps(state hsgs.Vector) []float64 {
	overlaps := make([]float64, len(h.patterns))
	for mu, pattern := range h.patterns {
		overlaps[mu] = float64(pattern.Dot(state)) / float64(h.Units())
	}
	return overlaps
}

// FindNearest returns the index of the stored pattern that is most like state or
// its negative, and their overlap. It panics if state does not have N entries.
func (h *Hopfield) FindNearest(state hsgs.Vector) (index int, overlap float64) {
	for mu, m := range h.Overlaps(state) {
		if math.Abs(m) > math.Abs(overlap) {
			index, overlap = mu, m
		}
	}
	return index, overlap
}

// Energy returns −½ Σ w_ij S_i S_j. It panics if state does not have N entries.
func (h *Hopfield) Energy(state hsgs.Vector) float64 {
	var squares float64
	for _, m := range h.Overlaps(state) {
		squares += m * m
	}
	return (float64(len(h.patterns)) - float64(h.Units())*squares) / 2
}

// CountUnstable returns how many units of state disagree with their field: 0 for a
// fixed point. It panics if state does not have N entries.
func (h *Hopfield) CountUnstable(state hsgs.Vector) int {
	s, count := newHopfieldState(h, state), 0
	for unit := range h.Units() {
		if s.computeStability(unit) < 0 {
			count++
		}
	}
	return count
}

// RecallOptions set the dynamics of [Hopfield.Recall].
type RecallOptions struct {
	Temperature float64 // at 0, each unit takes the sign of its field
	// Sweeps limits the passes through all units. 0 means until nothing changes
	// at temperature 0, and 100 at any other.
	Sweeps int
	Flip   float64 // fraction of the probe's entries, chosen at random, to negate first
	Seed   uint64
}

// Recall is the result of running the dynamics of a Hopfield network.
type Recall struct {
	Start     hsgs.Vector // the probe after its flips
	State     hsgs.Vector
	Sweeps    int
	Converged bool // State is a fixed point at temperature 0
}

// Recall starts from probe and updates one unit at a time, in a new random
// order each sweep. At a temperature T above 0, a unit becomes +1 with
// probability 1/(1 + exp(−2·field/T)).
func (h *Hopfield) Recall(ctx context.Context, probe hsgs.Vector, opts RecallOptions) (Recall, error) {
	n := h.Units()
	switch {
	case probe.Len() != n:
		return Recall{}, fmt.Errorf("the probe has %d entries, but the patterns have %d", probe.Len(), n)
	case !(opts.Temperature >= 0) || math.IsInf(opts.Temperature, 1):
		return Recall{}, fmt.Errorf("the temperature must be finite and non-negative, not %g", opts.Temperature)
	case !(0 <= opts.Flip && opts.Flip <= 1):
		return Recall{}, fmt.Errorf("flip must be between 0 and 1, not %g", opts.Flip)
	case opts.Sweeps < 0:
		return Recall{}, fmt.Errorf("sweeps must be non-negative, not %d", opts.Sweeps)
	case opts.Sweeps == 0 && opts.Temperature == 0:
		opts.Sweeps = math.MaxInt // each flip lowers the energy, so the loop ends
	case opts.Sweeps == 0:
		opts.Sweeps = 100
	}
	rng, state := stats.NewRand(opts.Seed, 0), newHopfieldState(h, probe)
	order := rng.Perm(n)
	for units := range slices.Chunk(order[:int(math.Round(opts.Flip*float64(n)))], prefetchCount) {
		state.prefetchUnits(units)
		for _, unit := range units {
			state.flipUnit(unit)
		}
	}
	result := Recall{Start: hsgs.FromWords(n, slices.Clone(state.negative))}
	for ; result.Sweeps < opts.Sweeps && !result.Converged; result.Sweeps++ {
		if err := ctx.Err(); err != nil {
			return Recall{}, err
		}
		// A sweep that changes nothing does so in any order, and index order is the fastest.
		if result.Converged = opts.Temperature == 0 && state.isFixedPoint(); result.Converged {
			continue
		}
		rng.Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
		for units := range slices.Chunk(order, prefetchCount) {
			state.prefetchUnits(units)
			for _, unit := range units {
				stability := state.computeStability(unit)
				flips := stability < 0
				if opts.Temperature > 0 {
					flips = rng.Float64()*(1+math.Exp(2*float64(stability)/(float64(n)*opts.Temperature))) < 1
				}
				if flips {
					state.flipUnit(unit)
				}
			}
		}
	}
	result.State = hsgs.FromWords(n, state.negative)
	return result, nil
}

// hopfieldState is a state of the units, with its Hamming distance D_μ from each pattern.
// The distances are bit-sliced, so that one word operation updates 64 patterns.
type hopfieldState struct {
	net      *Hopfield
	negative []uint64 // a bit for each unit that is −1
	// bitPlanes[g][μ/64] holds the g-th group of digits of D_μ, lowest first.
	bitPlanes   [][]num.BitSliced
	total       int64  // Σ D_μ
	prefetchSum uint64 // keeps the compiler from eliminating the loads of prefetchUnits
}

func newHopfieldState(net *Hopfield, state hsgs.Vector) *hopfieldState {
	s := &hopfieldState{net: net, negative: slices.Clone(state.Words())}
	s.bitPlanes = make([][]num.BitSliced, (bits.Len(uint(net.Units()))-1)/num.BitSlicedWidth+1)
	for block := range slices.Chunk(net.patterns, 64) {
		var distances [64]uint64
		for i, pattern := range block {
			distances[i] = uint64(net.Units()-pattern.Dot(state)) / 2
			s.total += int64(distances[i])
		}
		num.TransposeBits(&distances)
		for g := range s.bitPlanes {
			s.bitPlanes[g] = append(s.bitPlanes[g], num.BitSliced(distances[g*num.BitSlicedWidth:]))
		}
	}
	return s
}

// prefetchCount is the number of units whose data is loaded into the L1 cache together.
const prefetchCount = 128

// prefetchUnits loads the data of units. Unlike those of a sweep, these loads are independent,
// so their cache misses overlap.
func (s *hopfieldState) prefetchUnits(units []int) {
	for _, unit := range units {
		s.prefetchSum += s.net.columns[unit*s.net.columnWords] + uint64(s.net.negativeCounts[unit])
	}
}

// isFixedPoint reports whether every unit agrees with its field.
func (s *hopfieldState) isFixedPoint() bool {
	for unit := range s.net.Units() {
		if s.computeStability(unit) < 0 {
			return false
		}
	}
	return true
}

// spin returns the unit's value, 1 or −1.
func (s *hopfieldState) spin(unit int) int64 { return 1 - 2*int64(s.negative[unit/64]>>(unit%64)&1) }

// computeStability returns N times the unit's value times its field, which is negative
// if a flip would lower the energy.
func (s *hopfieldState) computeStability(unit int) int64 {
	count, distances := int64(s.net.negativeCounts[unit]), int64(0) // over the patterns that are −1 at the unit
	for g, digits := range s.bitPlanes {
		distances += num.MaskedSum(digits, s.net.column(unit)) << (g * num.BitSlicedWidth)
	}
	// N·field = Σ x_μ (N − 2 D_μ), less the unit's coupling to itself.
	n, p := int64(s.net.Units()), int64(len(s.net.patterns))
	return s.spin(unit)*(n*(p-2*count)-2*s.total+4*distances) - p
}

// flipUnit negates unit: D_μ decreases by one for the patterns that it differed from, and
// increases by one for the others.
func (s *hopfieldState) flipUnit(unit int) {
	signMask := -(s.negative[unit/64] >> (unit % 64) & 1)
	s.negative[unit/64] ^= 1 << (unit % 64)
	for w, word := range s.net.column(unit) {
		carry := ^uint64(0) >> max(0, 64*(w+1)-len(s.net.patterns))
		decrement := (word ^ signMask) & carry
		s.total += int64(bits.OnesCount64(carry) - 2*bits.OnesCount64(decrement))
		for k := uint(0); carry != 0; k++ {
			digit := &s.bitPlanes[k/num.BitSlicedWidth][w][k%num.BitSlicedWidth]
			*digit, carry = *digit^carry, carry&(*digit^decrement)
		}
	}
}
