package dataset

import (
	"errors"
	"fmt"
	"slices"
)

// Mode selects how a [Reader] encodes labeled data that has no [Encoding] yet.
type Mode uint8

// The modes. Data in a binary notation becomes ±1 vectors in all of them.
const (
	// Binarized rejects data that cannot be binarized safely. Data with more than two
	// distinct values also keeps those values.
	Binarized Mode = iota
	// Automatic is Binarized for two-valued data, and Continuous for other data.
	Automatic
	// Continuous accepts any finite values, and fits a [Scaling] to them.
	Continuous
)

// Scaling maps values linearly to features from 0 to 1, and clips those outside that
// range. A feature of 1 corresponds to a dark pixel and to the entry −1.
type Scaling struct {
	// Low and High are the values that map to 0 and to 1. They have one element per
	// column, or a single element for columns on a common scale, such as pixels.
	Low  []float64 `json:"low"`
	High []float64 `json:"high"`
}

var pixelScaling = &Scaling{Low: []float64{0}, High: []float64{maxIntensity}}

func (s *Scaling) String() string {
	if len(s.Low) > 1 {
		return "each column is scaled to its own range"
	}
	return fmt.Sprintf("values are scaled to the range from %g to %g", s.Low[0], s.High[0])
}

// Validate returns an error unless s can scale rows of the given width.
func (s *Scaling) Validate(width int) error {
	if len(s.Low) != len(s.High) || len(s.Low) != 1 && len(s.Low) != width {
		return fmt.Errorf("has vectors of %d entries, but the scaling has %d low and %d high values", width, len(s.Low), len(s.High))
	}
	for j, low := range s.Low {
		if !(low <= s.High[j]) {
			return fmt.Errorf("the scaling's low value %g exceeds its high value %g", low, s.High[j])
		}
	}
	return nil
}

// getRange returns the range of the given column.
func (s *Scaling) getRange(column int) (low, high float64) {
	column = min(column, len(s.Low)-1)
	return s.Low[column], s.High[column]
}

func scaleRow[T int16 | float64](features []float64, values []T, s *Scaling) {
	// Pixels take a path without divisions or unpredictable branches.
	if low, span := s.Low[0], s.High[0]-s.Low[0]; len(s.Low) == 1 && span > 1e-100 && span < 1e100 {
		factor := 1 / span
		for j, v := range values {
			features[j] = min(max((float64(v)-low)*factor, 0), 1)
		}
		return
	}
	for j, v := range values {
		// Halving the operands prevents overflow. A constant column is always 0.
		switch low, high := s.getRange(j); {
		case float64(v) <= low || low/2 == high/2:
			features[j] = 0
		case float64(v) >= high:
			features[j] = 1
		default:
			features[j] = (float64(v)/2 - low/2) / (high/2 - low/2)
		}
	}
}

// encode returns the set of the count vectors in a, without names or labels.
// If fit is set, it fits whatever r.Encoding does not give.
func (r Reader) encode(a *array, count int, fit bool) (set *Set, err error) {
	set = new(Set)
	width, scaling := a.len()/count, r.Scaling
	if r.Grey != nil {
		scaling = nil
	}
	_, notationErr := a.detectBinarizer()
	isTwoValued := a.isTwoValued()
	isBinary := notationErr == nil && isTwoValued
	binarize := true
	switch {
	case scaling != nil:
		// A model of grayscale values also takes signs, written as symbols or as ±1.
		binarize = len(scaling.Low) == 1 && (a.kind == signValues || isBinary && a.stats.count[classMinusOne] > 0 && scaling.Low[0] >= 0)
		if binarize {
			scaling = nil
		} else if err := r.checkRange(a, width); err != nil {
			return nil, err
		}
	case !fit || r.Grey != nil || r.Notation != "" || isBinary:
	case r.Mode == Continuous || !isTwoValued || a.stats.low == a.stats.high:
		scaling = a.fitScaling(width)
		binarize = r.Mode == Binarized || r.Mode == Automatic && a.hasTypos()
	}
	if binarize {
		set.Vectors, set.Encoding, err = r.binarize(a, count, fit)
	} else {
		set.Vectors = a.packVectors(a.findMidpoints(scaling), count)
		err = r.checkPolarity(a, set.Vectors)
	}
	if scaling != nil {
		set.Scaling, set.values = scaling, a
	}
	return set, err
}

// isTwoValued reports whether a has at most two distinct values.
func (a *array) isTwoValued() bool {
	first, second := a.at(0), a.at(0)
	if c := &a.stats; a.kind == signValues || a.kind == numberValues && c.count[classOther] == 0 {
		return c.count[classMinusOne] == 0 || c.count[classZero] == 0 || c.count[classOne] == 0
	}
	for i := range a.len() {
		if v := a.at(i); second == first {
			second = v
		} else if v != first && v != second {
			return false
		}
	}
	return true
}

// hasTypos reports whether a is in a binary notation except for a few values, which
// are then errors and not measurements.
func (a *array) hasTypos() bool {
	const minValuesPerTypo = 200
	counts := &a.stats.count
	typoCount := counts[classOther] + min(counts[classZero], counts[classMinusOne])
	return a.kind == numberValues && typoCount*minValuesPerTypo < counts[classOne]+counts[classMinusOne]
}

// fitScaling returns one range for pixels, and otherwise a range for each column.
// A range spans the 1st to the 99th percentile, so that an outlier does not compress it.
func (a *array) fitScaling(width int) *Scaling {
	if a.kind == pixelValues {
		return pixelScaling
	}
	const minPixelCount = 16
	profile := a.profileColumns(width)
	if _, shape := a.countVectors(); shape.Width > 0 || width >= minPixelCount && profile.hasCommonScale() {
		if profile.low == profile.high {
			profile.low, profile.high = a.stats.low, a.stats.high
		}
		return &Scaling{Low: []float64{profile.low}, High: []float64{profile.high}}
	}
	scaling := new(Scaling)
	for j, p := range profile.percentiles {
		if p[0] == p[2] {
			p[0], p[2] = profile.rules[j].Low, profile.rules[j].High
		}
		scaling.Low, scaling.High = append(scaling.Low, p[0]), append(scaling.High, p[2])
	}
	return scaling
}

// findMidpoints returns the binarizer that splits each range of scaling in half.
func (a *array) findMidpoints(scaling *Scaling) binarizer {
	if a.kind == pixelValues {
		return pixelBinarizer
	}
	rules := make([]ThresholdRule, len(scaling.Low))
	for j := range rules {
		rules[j].Threshold = scaling.Low[j]/2 + scaling.High[j]/2
	}
	if len(rules) == 1 {
		return binarizer{ThresholdRule: rules[0]}
	}
	return binarizer{PerColumn: rules}
}

// checkRange rejects rows of width values that are clearly in other units than the data
// that r.Scaling was fitted to, unless r.Clip is set.
func (r Reader) checkRange(a *array, width int) error {
	isCommon := len(r.Scaling.Low) == 1
	switch err := r.Scaling.Validate(width); {
	case err != nil:
		return a.errorf("%v", err)
	case a.kind != numberValues && !isCommon:
		return a.errorf("the model was trained on columns of different scales, which pixels and signs do not have: give a table of numbers")
	case a.kind != numberValues || r.Clip:
		return nil
	}
	outsideCount := 0
	for i := range a.len() {
		low, high := r.Scaling.getRange(i % width)
		if span := high - low; span > 0 && (a.at(i) < low-span || a.at(i) > high+span) {
			outsideCount++
		}
	}
	// Most pixels are background on any scale, so a smaller fraction of them counts.
	const minOutsideCount, minCompressedCount = 3, 16
	low, high := slices.Min(r.Scaling.Low), slices.Max(r.Scaling.High)
	isOutside := outsideCount >= minOutsideCount && (3*outsideCount > a.len() || isCommon && width > 1 && 16*outsideCount > a.len())
	span := a.stats.high - a.stats.low
	if isCompressed := width >= minCompressedCount && isCommon && span > 0 && span <= (high-low)/8; !isOutside && !isCompressed {
		return nil
	}
	return a.errorf("the values range from %g to %g, and are not on the scale of the training data, which ranged from %g to %g: give them in the same units, or give --clip",
		a.stats.low, a.stats.high, low, high)
}

// ReadFeatures sets features to those of vector i, each from 0 to 1. Without
// continuous values they are 1 for an entry of −1, and 0 for +1.
func (s *Set) ReadFeatures(features []float64, i int) {
	a, width, scaling := s.values, s.Vectors[i].Len(), s.Scaling
	if a == nil || scaling == nil {
		for j := range width {
			features[j] = float64(1-s.Vectors[i].At(j)) / 2
		}
		return
	}
	if s.rowIndices != nil {
		i = s.rowIndices[i]
	}
	if a.kind == pixelValues {
		scaling = pixelScaling
	}
	if a.float64s != nil {
		scaleRow(features, a.float64s[i*width:][:width], scaling)
	} else {
		scaleRow(features, a.int16s[i*width:][:width], scaling)
	}
}

// Subset returns the vectors with the given indices. It shares their values with s.
func (s *Set) Subset(indices []int) *Set {
	subset := &Set{LabelColumn: s.LabelColumn, Encoding: s.Encoding, values: s.values, rowIndices: indices}
	subset.Vectors, subset.Names, subset.Labels = gatherElements(s.Vectors, indices), gatherElements(s.Names, indices), gatherElements(s.Labels, indices)
	if s.rowIndices != nil {
		subset.rowIndices = gatherElements(s.rowIndices, indices)
	}
	return subset
}

func gatherElements[T any](elements []T, indices []int) []T {
	if elements == nil {
		return nil
	}
	gathered := make([]T, len(indices))
	for k, i := range indices {
		gathered[k] = elements[i]
	}
	return gathered
}

// FromRows encodes a matrix that is already in memory, as [Reader.ReadVectors] encodes a
// table. labels is nil, or has one label per row.
func (r Reader) FromRows(rows [][]float64, labels []string) (*Set, error) {
	if len(rows) == 0 || len(rows[0]) == 0 || labels != nil && len(labels) != len(rows) {
		return nil, errors.New("rows must not be empty, and labels must be nil or have one label per row")
	}
	a := &array{source: "rows", dims: []int{len(rows), len(rows[0])}, vectorRows: true, hasDecimals: true}
	if labels != nil {
		a.labels = new(labelList)
	}
	for i, row := range rows {
		if len(row) != a.dims[1] {
			return nil, a.errorf("row %d has %d values, but the first has %d", i, len(row), a.dims[1])
		}
		for j, v := range row {
			getCell := func() cell { return cell{text: fmt.Sprint(v), index: fmt.Sprintf("index [%d %d]", i, j)} }
			if v-v != 0 {
				return nil, a.errorf("%s is not a finite number", getCell())
			}
			a.appendValue(v, getCell)
		}
		if labels != nil {
			if err := a.labels.appendLabel(a.source, cell{text: labels[i]}); err != nil {
				return nil, err
			}
		}
	}
	return r.buildSet(a)
}
