package capacity

import (
	"context"
	"math/bits"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

// laneBits is the number of weights whose assignments are tested in parallel, one
// assignment per bit of a word.
const laneBits = 6

// A patternFilter determines which ±1 weight vectors store one pattern.
type patternFilter struct {
	high uint64 // the pattern without its first laneBits entries
	// Bit k of pass[d] is set if the pattern is stored by the weights whose low
	// bits are k, and whose other entries are at Hamming distance d from high.
	pass [64]uint64
}

func newPatternFilter(neuron Neuron, x hsgs.Vector, label bool) patternFilter {
	n, low := x.Len(), min(x.Len(), laneBits)
	var atDistance [laneBits + 1]uint64
	for k := range uint64(1) << low {
		atDistance[bits.OnesCount64(k^x.Words()[0]%(1<<low))] |= 1 << k
	}
	s := patternFilter{high: x.Words()[0] >> low}
	for distance := range n + 1 {
		if neuron.storesPattern(float64(n-2*distance), n, label) {
			for d := range min(distance, low) + 1 {
				s.pass[distance-d] |= atDistance[d]
			}
		}
	}
	return s
}

func (s *patternFilter) findPassingLanes(high uint64) uint64 {
	return s.pass[bits.OnesCount64(s.high^high)%64]
}

// A binarySolution is the ±1 weight vector that stores the most patterns of a stream.
type binarySolution struct {
	weights  hsgs.Vector
	patterns []hsgs.Vector
	labels   []bool
}

func searchBinary(ctx context.Context, neuron Neuron, stream *patternStream) (binarySolution, error) {
	var filters []patternFilter
	var all binarySolution
	drawPattern := func() {
		x, label := stream.drawSigns()
		filters = append(filters, newPatternFilter(neuron, x, label))
		all.patterns, all.labels = append(all.patterns, x), append(all.labels, label)
	}
	drawPattern()
	highBitCount := max(stream.inputCount-laneBits, 0)
	if _, even := neuron.(Quadratic); even { // −w stores the same patterns as w
		highBitCount = max(highBitCount-1, 0)
	}
	best, weights := 0, uint64(0)
	for high := range uint64(1) << highBitCount {
		if high%(1<<20) == 0 && ctx.Err() != nil {
			return binarySolution{}, ctx.Err()
		}
		for passing := applyFilters(filters[:best+1], high); passing != 0; passing &= filters[best].findPassingLanes(high) {
			best, weights = best+1, high<<laneBits|uint64(bits.TrailingZeros64(passing))
			if best == len(filters) {
				drawPattern()
			}
		}
	}
	return binarySolution{hsgs.FromWords(stream.inputCount, []uint64{weights}), all.patterns[:best], all.labels[:best]}, nil
}

// applyFilters returns the mask of the lanes that pass all filters. It tests for an early
// exit only every six filters, which keeps the branch predictable.
func applyFilters(filters []patternFilter, high uint64) uint64 {
	passing := ^uint64(0)
	for ; len(filters) >= 6 && passing != 0; filters = filters[6:] {
		passing &= filters[0].findPassingLanes(high) & filters[1].findPassingLanes(high) & filters[2].findPassingLanes(high) &
			filters[3].findPassingLanes(high) & filters[4].findPassingLanes(high) & filters[5].findPassingLanes(high)
	}
	for i := 0; i < len(filters) && passing != 0; i++ {
		passing &= filters[i].findPassingLanes(high)
	}
	return passing
}

// classifyWithCircuit classifies each stored pattern by the activation measured in shots
// shots of the neuron's simulated circuit. It returns the number of patterns before the
// first misclassified one, and the number misclassified.
func (s binarySolution) classifyWithCircuit(ctx context.Context, m Model, shots int, seed uint64) (correctPrefix, errorCount int, err error) {
	var neuron perceptron.Model = perceptron.Sign{Weights: s.weights.Floats()}
	threshold := perceptron.DefaultThreshold
	switch m := m.(type) {
	case Quadratic: // it fires with probability h²/N
		neuron, threshold = perceptron.Quadratic{Weights: s.weights}, m.Kappa/float64(s.weights.Len())
	case Sine:
		neuron = perceptron.Sine{Weights: s.weights.Floats(), Lambda: m.Lambda}
	}
	for mu, x := range s.patterns {
		activation, err := perceptron.Shots(shots).Activation(ctx, neuron, x, stats.DeriveSeed(seed, uint64(mu)))
		switch {
		case err != nil:
			return 0, 0, err
		case perceptron.Fires(activation, threshold) != s.labels[mu]:
			errorCount++
		case errorCount == 0:
			correctPrefix++
		}
	}
	return correctPrefix, errorCount, nil
}
