package dataset

import (
	"github.com/qneuron/qneuron/hsgs"
)

// Encoding records how the values of a data set became vector entries. A trained
// model stores it, so that new data is read in the same way whatever values it holds.
type Encoding struct {
	// Notation is that of two-valued data. It is empty if Grey is set, or if it is unknown.
	Notation Notation `json:"notation,omitzero"`
	// Scaling maps continuous values to features. See [Set.ReadFeatures]. In a [Reader],
	// Grey takes precedence.
	Scaling *Scaling `json:"scaling,omitzero"`
	// Shape, if not zero, is the shape of every image.
	Shape Shape `json:"shape,omitzero"`
	// Grey binarizes grayscale values. In a [Reader] without it, only labeled data
	// may hold such values, and gets a rule of its own. Images do not need it.
	Grey *ThresholdRule `json:"grey,omitzero"`
	// Resize makes a [Reader] resample images to Shape, instead of rejecting other shapes.
	Resize bool `json:"resize,omitzero"`
	// Columns are the header's names for the entries. A [Reader] selects and orders
	// the columns of a table by them.
	Columns []string `json:"columns,omitempty"`
	// Polarity, if not nil, lets a [Reader] detect inverted images.
	Polarity *Polarity `json:"polarity,omitzero"`
}

// Notation is the way in which two-valued data is written.
type Notation string

// The notations. They differ in the meaning of the number 1.
const (
	PlusMinusOne Notation = "plus-minus-one" // 1 is +1, and -1 is −1
	ZeroOne      Notation = "zero-one"       // 0 is +1, and 1 is −1
	Symbolic     Notation = "symbolic"       // images, signs or booleans, which do not define the number 1
)

// selectBinarizer returns the rule for two-valued data, given the notation of the
// training data, and the notation of a itself.
func (a *array) selectBinarizer(trained Notation) (binarizer, Notation, error) {
	rule, err := a.detectBinarizer()
	counts := &a.stats.count
	switch {
	case err != nil || a.kind != numberValues:
		return rule, Symbolic, err
	case trained == PlusMinusOne && counts[classZero] > 0:
		return rule, trained, a.errorAt(a.stats.first[classZero], "%s: the model was trained on 1 and -1; write this data in the same way", a.stats.first[classZero])
	case trained == ZeroOne && counts[classMinusOne] > 0:
		return rule, trained, a.errorAt(a.stats.first[classMinusOne], "%s: the model was trained on 0 and 1; write this data in the same way", a.stats.first[classMinusOne])
	case trained == Symbolic && counts[classOne] == a.len():
		return rule, trained, a.errorf("every value is 1, which is +1 as a sign and -1 as a bit: write the entries as + or -, or set --grey-threshold")
	case trained == ZeroOne || counts[classZero] > 0:
		return bitBinarizer, ZeroOne, nil
	}
	return rule, PlusMinusOne, nil
}

// Polarity summarizes which entries of a data set are usually background.
type Polarity struct {
	// Majority has the more frequent sign of each entry.
	Majority hsgs.Vector `json:"majority"`
	// Overlap is the mean of x·Majority/N over the vectors x.
	Overlap float64 `json:"overlap"`
}

// MeasurePolarity returns the polarity of vectors, or nil if they resemble their
// majority vector too little to be distinguished from their negatives.
func MeasurePolarity(vectors []hsgs.Vector) *Polarity {
	const minOverlap = 0.3
	sums := make([]int, vectors[0].Len())
	for _, v := range vectors {
		for j := range sums {
			sums[j] += v.At(j)
		}
	}
	p := &Polarity{Majority: hsgs.FromFunc(len(sums), func(j int) bool { return sums[j] < 0 })}
	if p.Overlap = p.computeOverlap(vectors); p.Overlap < minOverlap {
		return nil
	}
	return p
}

func (p *Polarity) computeOverlap(vectors []hsgs.Vector) float64 {
	total := 0
	for _, v := range vectors {
		total += v.Dot(p.Majority)
	}
	return float64(total) / float64(len(vectors)*p.Majority.Len())
}

// checkPolarity rejects images that resemble the negative of the training data,
// unless r.Invert states their polarity.
func (r Reader) checkPolarity(a *array, vectors []hsgs.Vector) error {
	p := r.Polarity
	if p == nil || r.Invert != nil || !a.fromImages || vectors[0].Len() != p.Majority.Len() || p.computeOverlap(vectors) > -p.Overlap/2 {
		return nil
	}
	return a.errorf("light and dark appear swapped relative to the training data, where dark pixels and high values are -1: give --invert, or --invert=false to read the pixels as they are")
}
