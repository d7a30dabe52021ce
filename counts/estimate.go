package counts

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
)

// Estimate is a probability with its 95% confidence interval.
type Estimate struct{ Value, Low, High float64 }

// Activation returns the fraction of shots in which every bit read 1, with its
// Wilson score interval.
func (c Counts) Activation() Estimate {
	allOnesCount := 0
	for key, shotCount := range c.Outcomes.All() {
		if !strings.Contains(key, "0") {
			allOnesCount += shotCount
		}
	}
	return EstimateProportion(allOnesCount, c.Shots())
}

// Readout holds the readout error probabilities of one bit.
type Readout struct{ Read1Given0, Read0Given1 float64 }

// CorrectedActivation is [Counts.Activation] with independent readout errors mitigated.
// readouts[i] describes bit i. The interval covers shot noise, and not any error in
// the calibration.
func (c Counts) CorrectedActivation(readouts []Readout) (Estimate, error) {
	scores, err := invertReadouts(readouts)
	if err != nil {
		return Estimate{}, err
	}
	maxScore, minScore := 1.0, 0.0
	for _, score := range scores {
		maxScore, minScore = maxScore*score[1], min(minScore*score[1], maxScore*score[0])
	}
	if bitCount := c.Outcomes.format.BitCount; bitCount != len(readouts) {
		return Estimate{}, fmt.Errorf("the outcomes have %d bits, but readouts has %d", bitCount, len(readouts))
	}
	var sum moments
	for row, shotCount := range c.Outcomes.Values() {
		score := scores.evaluate(c.Outcomes.Row(row), 0)
		sum.add(score, float64(shotCount))
	}
	if sum.weight == 0 {
		return Estimate{}, errors.New("the counts contain no shots")
	}
	value := sum.mean()
	// Agresti-Coull pseudo-counts at the two extreme scores give the interval a
	// nonzero width when all shots agree.
	sum.add(maxScore, stats.Z95*stats.Z95/2)
	sum.add(minScore, stats.Z95*stats.Z95/2)
	radius := stats.Z95 * math.Sqrt((sum.second/sum.weight-sum.mean()*sum.mean())/sum.weight)
	clamp := func(p float64) float64 { return min(max(p, 0), 1) }
	return Estimate{clamp(value), clamp(sum.mean() - radius), clamp(sum.mean() + radius)}, nil
}

// CorrectActivation is [Counts.CorrectedActivation] for the given register of an exact
// distribution. The result is not clamped to [0, 1].
func CorrectActivation(probabilities Table[float64], register circuit.Register, readouts []Readout) (activation float64, err error) {
	if register.First+len(readouts) > probabilities.format.BitCount {
		return 0, fmt.Errorf("register %s is not among the %d bits of the outcomes", register.Name, probabilities.format.BitCount)
	}
	scores, err := invertReadouts(readouts)
	for row, probability := range probabilities.Values() {
		activation += probability * scores.evaluate(probabilities.Row(row), register.First)
	}
	return activation, err
}

// bitScores holds, for each bit and each value read, a row of the inverse confusion matrix.
// The product over the bits of a shot has the true activation as its mean.
type bitScores [][2]float64

func invertReadouts(readouts []Readout) (bitScores, error) {
	scores := make(bitScores, len(readouts))
	for bit, r := range readouts {
		contrast := 1 - r.Read1Given0 - r.Read0Given1
		if !(contrast > 0) {
			return nil, fmt.Errorf("cannot correct bit %d: its readout error probabilities %g and %g sum to 1 or more", bit, r.Read1Given0, r.Read0Given1)
		}
		scores[bit] = [2]float64{-r.Read1Given0 / contrast, (1 - r.Read1Given0) / contrast}
	}
	return scores, nil
}

func (scores bitScores) evaluate(outcome Bits, firstBit int) float64 {
	product := 1.0
	for i, score := range scores {
		bit := firstBit + i
		product *= score[outcome[bit/64]>>(bit%64)&1]
	}
	return product
}

// moments accumulates the weighted sums of x and x².
type moments struct{ weight, first, second float64 }

func (m *moments) add(x, weight float64) {
	m.weight, m.first, m.second = m.weight+weight, m.first+weight*x, m.second+weight*x*x
}

func (m *moments) mean() float64 { return m.first / m.weight }
