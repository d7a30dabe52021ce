package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
)

// ThresholdRule binarizes grayscale values or measurements: a value of
// Threshold or more is −1, as 1 is in a truth table, and any other is +1.
type ThresholdRule struct {
	// Threshold lies midway between Low and High, unless it is given.
	Threshold float64 `json:"threshold"`
	// Low and High are the extreme values of the data that the rule was fitted
	// to. Data on a clearly different scale is rejected, unless they are equal.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// PerColumn, if not nil, replaces Threshold by a rule for each entry, whose
	// threshold is at the median. It is for columns of different scales.
	PerColumn []ThresholdRule `json:"per_column,omitempty"`
}

func (g ThresholdRule) String() string {
	if g.PerColumn != nil {
		return "values above their column's median are -1, the rest +1"
	}
	return fmt.Sprintf("values of %g or more are -1, the rest +1", g.Threshold)
}

const maxIntensity = 255

// binarizer maps values to signs: those of at least the threshold are −1, or +1 if negate is set.
type binarizer struct {
	ThresholdRule
	negate bool
}

var (
	signBinarizer  = binarizer{Threshold: 0, negate: true}
	bitBinarizer   = binarizer{Threshold: 0.5}
	pixelBinarizer = binarizer{Threshold: maxIntensity / 2.0}
)

// detectBinarizer returns the rule for values that are ±1 or a truth table, and rejects all others.
func (a *array) detectBinarizer() (binarizer, error) {
	c := &a.stats
	switch {
	case a.kind == pixelValues:
		return pixelBinarizer, a.contrastErr
	case a.kind == signValues:
		return signBinarizer, nil
	case c.count[classOther] > 0:
		return binarizer{}, a.errorAt(c.first[classOther], "%s is not 1 or -1, nor 0 or 1 as in a truth table", c.first[classOther])
	case c.count[classZero] > 0 && c.count[classMinusOne] > 0:
		outlier, usual := c.first[classZero], c.first[classMinusOne]
		if c.count[classMinusOne] < c.count[classZero] || c.count[classMinusOne] == c.count[classZero] && c.firstIndex[classMinusOne] > c.firstIndex[classZero] {
			outlier, usual = usual, outlier
		}
		return binarizer{}, a.errorAt(outlier, "%s conflicts with %s: write 1 and -1, or 0 and 1, but not both", outlier, usual.formatWithPosition())
	case c.count[classZero] > 0:
		return bitBinarizer, nil
	}
	return signBinarizer, nil
}

// binarize packs a into vectorCount vectors, and returns the encoding that it used.
// If fit is set and r has no rule for grayscale values, it fits one to a.
func (r Reader) binarize(a *array, vectorCount int, fit bool) (vectors []hsgs.Vector, used Encoding, err error) {
	c, given, width := &a.stats, r.Grey, a.len()/vectorCount
	rule, notation, err := a.selectBinarizer(r.Notation)
	switch {
	case a.fromImages && given != nil && given.PerColumn != nil:
		return nil, used, a.errorf("the model was trained on columns of different scales, which pixels do not have: give a table, or train with --grey-threshold")
	case a.kind != numberValues:
	case given != nil && given.Low == given.High:
		if used.Grey, err = (&ThresholdRule{Threshold: given.Threshold, Low: c.low, High: c.high}), nil; fit && (given.Threshold <= c.low || given.Threshold > c.high) {
			err = a.errorf("the values range from %g to %g, so --grey-threshold %g would make every entry the same", c.low, c.high, given.Threshold)
		}
	case given != nil && given.PerColumn != nil:
		used.Grey, err = given, a.checkColumnScales(given.PerColumn, width)
	case given != nil && (err != nil || c.count[classMinusOne] == 0 || given.Low < 0):
		used.Grey, err = given, a.checkScale(given)
	case err != nil && fit && r.Notation == "" && c.count[classOther]*20 >= c.count[classOne]+c.count[classMinusOne]:
		// Fewer values than that beside ±1 are typos, not grayscale values.
		used.Grey, err = a.fitThresholds(width)
	}
	if err != nil {
		return nil, used, err
	}
	if used.Grey != nil {
		rule = binarizer{ThresholdRule: *used.Grey}
	} else {
		used.Notation = notation
	}
	vectors = a.packVectors(rule, vectorCount)
	return vectors, used, r.checkPolarity(a, vectors)
}

// fitThresholds returns one midway threshold for values on a common scale, such as
// pixels, and otherwise a threshold for each of the width columns.
func (a *array) fitThresholds(width int) (*ThresholdRule, error) {
	const minRows = 16
	rule := &ThresholdRule{Threshold: a.stats.low/2 + a.stats.high/2, Low: a.stats.low, High: a.stats.high}
	if _, shape := a.countVectors(); shape.Width == 0 && a.len()/width >= minRows {
		if profile := a.profileColumns(width); !profile.hasCommonScale() {
			rule.PerColumn = profile.rules
			return rule, nil
		}
	}
	return rule, a.checkOutliers(rule)
}

// columnProfile holds statistics of each column of a table.
type columnProfile struct {
	rules       []ThresholdRule // with the threshold at the median
	percentiles [][3]float64    // the 1st, 50th and 99th, which an outlier does not move
	low, high   float64         // the extremes of percentiles
}

func (a *array) profileColumns(width int) columnProfile {
	// Sample the rows, since sorting every column of a large table takes seconds.
	const maxSampleRows = 4096
	rowCount := a.len() / width
	stride := (rowCount + maxSampleRows - 1) / maxSampleRows
	p := columnProfile{make([]ThresholdRule, width), make([][3]float64, width), a.stats.high, a.stats.low}
	var sample []float64
	for j := range width {
		sample = sample[:0]
		for i := 0; i < rowCount; i += stride {
			sample = append(sample, a.at(i*width+j))
		}
		slices.Sort(sample)
		last := len(sample) - 1
		p.percentiles[j] = [3]float64{sample[last/100], sample[last/2], sample[last-last/100]}
		p.low, p.high = min(p.low, p.percentiles[j][0]), max(p.high, p.percentiles[j][2])
		p.rules[j] = ThresholdRule{Threshold: findMedianSplit(sample), Low: sample[0], High: sample[last]}
	}
	return p
}

// hasCommonScale reports whether nearly all columns straddle the midpoint of the values.
func (p columnProfile) hasCommonScale() bool {
	const maxOffScaleFraction = 0.1
	offScaleCount, midpoint := 0, p.low/2+p.high/2
	for _, q := range p.percentiles {
		// A column that is mostly background may lie on one side, as border pixels do.
		if (q[2] < midpoint || q[0] >= midpoint) && q[0] < q[2] && q[1] != p.low && q[1] != p.high {
			offScaleCount++
		}
	}
	return float64(offScaleCount) <= maxOffScaleFraction*float64(len(p.percentiles))
}

// findMedianSplit returns the threshold between two distinct values of sorted that
// divides it most evenly.
func findMedianSplit(sorted []float64) float64 {
	middle := len(sorted) / 2
	for distance := range middle + 1 {
		for _, i := range [...]int{middle - distance, middle + distance} {
			if i > 0 && i < len(sorted) && sorted[i-1] < sorted[i] {
				return sorted[i-1]/2 + sorted[i]/2
			}
		}
	}
	return sorted[0]
}

// checkScale rejects values that rule would map to a single sign because of their scale.
func (a *array) checkScale(rule *ThresholdRule) error {
	c, span := &a.stats, rule.High-rule.Low
	outlier := c.highCell
	switch {
	case c.low < rule.Low-span:
		outlier = c.lowCell
	case c.high > rule.High+span:
	case c.high > c.low && c.high-c.low <= span/8 && (c.high < rule.Threshold || c.low >= rule.Threshold):
	default:
		return nil
	}
	return a.errorAt(outlier, "%s: these values range from %g to %g, but the training data's ranged from %g to %g; rescale them or set --grey-threshold",
		outlier, c.low, c.high, rule.Low, rule.High)
}

// checkColumnScales rejects rows of width values, most of which lie outside their columns' ranges.
func (a *array) checkColumnScales(columns []ThresholdRule, width int) error {
	if width != len(columns) {
		return a.errorf("has vectors of %d entries, but the model has %d columns", width, len(columns))
	}
	outside := 0
	for i := range a.len() {
		c := &columns[i%width]
		if margin := (c.High - c.Low) / 4; a.at(i) < c.Low-margin || a.at(i) > c.High+margin {
			outside++
		}
	}
	if 3*outside <= a.len() {
		return nil
	}
	return a.errorf("%d of %d values lie outside the range that their column had in training: give them in the same units", outside, a.len())
}

// checkOutliers rejects a midway threshold that a few extreme values have moved past all the others.
func (a *array) checkOutliers(rule *ThresholdRule) error {
	const minFraction = 0.005
	above := 0
	for i := range a.len() {
		if a.at(i) >= rule.Threshold {
			above++
		}
	}
	outlier, count := a.stats.highCell, above
	if below := a.len() - above; below < above {
		outlier, count = a.stats.lowCell, below
	}
	if float64(count) >= math.Floor(minFraction*float64(a.len())) {
		return nil
	}
	return a.errorAt(outlier, "value %s moves the threshold to %g, beyond which lie only %d of %d values; correct it or set --grey-threshold",
		outlier, rule.Threshold, count, a.len())
}
