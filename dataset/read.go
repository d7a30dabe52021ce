package dataset

import (
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/hsgs"
)

// Shape is the size of an image in pixels. It is zero for a vector that is not an image or a
// grid.
type Shape struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

func (s Shape) String() string { return fmt.Sprintf("%dx%d", s.Width, s.Height) }

// Reader holds the options for reading data. The package-level functions use the zero value,
// which suits most data.
type Reader struct {
	// Encoding is that of the training data, if the result is the input of a model.
	Encoding
	// Mode selects the encoding of labeled data, if Encoding does not give one.
	Mode Mode
	// Clip accepts values far outside the range of Encoding.Scaling, and clips them.
	Clip bool
	// SingleColumn reads a single column as vectors of one entry, and not as one vector.
	// Labels imply it.
	SingleColumn bool
	// Header, if not nil, states whether the first row of a table is a header.
	Header *bool
	// GetLength, if not nil, returns the expected number of entries of a vector, or 0 if that is
	// unknown. It is called only to decide whether a 0 at the top of a column is a header.
	GetLength func() int
	// Invert, if not nil, states whether the light pixels of an image are −1, instead of the dark ones.
	Invert *bool
	// OnSkip, if not nil, receives a message for each row or column that is not read
	// as data. It may be called concurrently.
	OnSkip func(message string)
	// LabelColumn is a name in the header, a column number from 1, or "last". The default is the
	// column named "label".
	LabelColumn string
	// DefaultLabelColumn names a column that holds the labels if the header has it, in preference to
	// "label".
	DefaultLabelColumn string
	// LabelFile is the path of a text or array file with one label per vector, either in order or
	// beside the name of the vector's file or row.
	LabelFile string
	// KnownLabels, if not nil, are the only labels allowed.
	KnownLabels []string
	// IgnoreLabels discards the labels, which then need not be among KnownLabels.
	IgnoreLabels bool
}

// checkShape rejects an image whose shape differs from r.Shape, even if its pixel count is the
// same.
func (r Reader) checkShape(src source, shape Shape) error {
	if r.Shape.Width > 0 && shape.Width > 0 && shape != r.Shape {
		return src.errorf("has %s pixels, expected %s", shape, r.Shape)
	}
	return nil
}

// Vector reads one ±1 vector from a literal or a file.
func Vector(arg string) (hsgs.Vector, error) {
	v, _, err := Reader{}.ReadVector(arg)
	return v, err
}

// ReadVector reads one ±1 vector from a literal or a file, with its shape if it is
// an image or a grid.
func (r Reader) ReadVector(arg string) (hsgs.Vector, Shape, error) {
	if r.Grey == nil && r.Notation == "" && !r.Resize {
		if v, shape, ok := streamVector(arg); ok {
			return v, shape, r.checkShape(source(arg), shape)
		}
	}
	a, shape, err := r.loadOne(arg)
	if err != nil {
		return hsgs.Vector{}, Shape{}, err
	}
	vectors, _, err := r.binarize(a, 1, false)
	if err != nil {
		return hsgs.Vector{}, Shape{}, err
	}
	return vectors[0], shape, r.checkShape(a.source, shape)
}

// ReadOne is [Reader.ReadVector] for a model that may take continuous values. It returns a set of one vector.
func (r Reader) ReadOne(arg string) (*Set, error) {
	if r.Scaling == nil {
		vector, shape, err := r.ReadVector(arg)
		return &Set{Vectors: []hsgs.Vector{vector}, Names: []string{arg}, Shape: shape}, err
	}
	a, shape, err := r.loadOne(arg)
	if err != nil {
		return nil, err
	}
	set, err := r.encode(a, 1, false)
	if err != nil {
		return nil, err
	}
	set.Names, set.Shape = []string{arg}, shape
	return set, r.checkShape(a.source, shape)
}

// ReadWeights reads one vector of real numbers from a literal or a file. Signs, joined truth
// tables, integer labels and images give ±1. Delimited integers that are all 0 or 1 are
// rejected, since they could be weights or a truth table.
func (r Reader) ReadWeights(arg string) ([]float64, error) {
	a, _, err := r.loadOne(arg)
	if err != nil {
		return nil, err
	}
	return a.convertToWeights()
}

// ReadWeightRows reads many vectors of real numbers, in the layouts of [Reader.ReadVectors], and their
// names.
func (r Reader) ReadWeightRows(arg string) (rows [][]float64, names []string, err error) {
	a, count, _, err := r.loadReals(arg, true)
	if err != nil {
		return nil, nil, err
	}
	values, err := a.convertToWeights()
	if err != nil {
		return nil, nil, err
	}
	return slices.Collect(slices.Chunk(values, len(values)/count)), a.getRowNames(count), nil
}

// convertToWeights returns the values as real weights.
func (a *array) convertToWeights() ([]float64, error) {
	c := &a.stats
	if a.kind != numberValues {
		rule, err := a.detectBinarizer()
		return a.packVectors(rule, 1)[0].Floats(), err
	}
	if !a.hasDecimals && c.count[classZero] > 0 && c.count[classMinusOne]+c.count[classOther] == 0 && a.len() > 1 {
		return nil, a.errorAt(c.first[classZero], "%s could be a weight of zero or the +1 of a truth table: write real numbers such as 0.0, or signs", c.first[classZero])
	}
	if err := a.checkSequence(); err != nil {
		return nil, err
	}
	values := make([]float64, a.len())
	for i := range values {
		values[i] = a.at(i)
	}
	return values, nil
}

// checkSequence rejects real values from which a sequence 0,1,2... was dropped that could be data.
func (a *array) checkSequence() error {
	if a.sequenceStart != nil && (a.hasIntegers || !a.hasDecimals) && a.stats.count[classOther] > 0 {
		return a.errorAt(*a.sequenceStart, "%s starts a sequence that could be weights, a header or an index: give --header or --header=false, and name an index column \"index\"", *a.sequenceStart)
	}
	return nil
}

// packVectors binarizes the values with c and packs them into count vectors of equal length.
func (a *array) packVectors(c binarizer, count int) []hsgs.Vector {
	n := a.len() / count
	stride := (n + 63) / 64
	words := make([]uint64, count*stride)
	vectors := make([]hsgs.Vector, count)
	for row := range vectors {
		rowWords := words[row*stride : (row+1)*stride : (row+1)*stride]
		if a.float64s != nil {
			packBits(rowWords, a.float64s[row*n:][:n], c)
		} else {
			packBits(rowWords, a.int16s[row*n:][:n], c)
		}
		vectors[row] = hsgs.FromWords(n, rowWords)
	}
	return vectors
}

func packBits[T int16 | float64](words []uint64, values []T, c binarizer) {
	threshold := c.Threshold
	for w := range words {
		var word uint64
		for j, v := range values[64*w : min(64*w+64, len(values))] {
			var bit uint64
			if c.PerColumn != nil {
				threshold = c.PerColumn[64*w+j].Threshold
			}
			if float64(v) >= threshold {
				bit = 1
			}
			word |= bit << (j & 63)
		}
		if c.negate {
			word = ^word
		}
		words[w] = word
	}
}
