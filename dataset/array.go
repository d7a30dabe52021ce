package dataset

import (
	"slices"
)

type valueKind int

const (
	numberValues valueKind = iota // as written; the notation is detected later
	signValues                    // +1 and −1, from a notation that holds nothing else
	pixelValues                   // pixels, from 0 for white to maxIntensity for black
)

// array is the result of parsing any format: values in row-major order, with their metadata.
type array struct {
	source
	kind valueKind
	dims []int

	// Values are stored in int16s, at a quarter of the memory, until one does not fit. From then
	// on they are all in float64s.
	int16s   []int16
	float64s []float64

	names         []string   // of the rows, if the file has them
	labels        *labelList // nil if there are none
	columns       []string   // the header's names for the values of a row
	vectorRows    bool       // each row was written as one vector, even if it has one entry
	fromImages    bool       // some values are pixels
	hasIntegers   bool       // some value was written as an integer
	hasDecimals   bool       // some value was written as a real number, such as 1.0
	sequenceStart *cell      // the start of a run 0,1,2... that was read as a header or an index
	wrappedRow    *cell      // the short last row of a vector that was wrapped over several lines
	contrastErr   error      // why binarizing these pixels would erase an image
	labelArg      string     // the label array of the same .npz file, as FILE.npz:NAME

	stats valueStats
}

// The classes of value that distinguish the notations.
const (
	classMinusOne = iota
	classZero
	classOne
	classOther
)

// valueStats summarizes an array's values by class, and keeps the cells that errors may cite.
type valueStats struct {
	low, high         float64
	lowCell, highCell cell
	count             [classOther + 1]int
	first             [classOther + 1]cell
	firstIndex        [classOther + 1]int
}

func (a *array) len() int { return len(a.int16s) + len(a.float64s) }

func (a *array) at(i int) float64 {
	if a.float64s != nil {
		return a.float64s[i]
	}
	return float64(a.int16s[i])
}

// appendValue appends v. It calls getCell only for the few values whose cells a.stats keeps.
func (a *array) appendValue(v float64, getCell func() cell) {
	c := &a.stats
	if first := a.len() == 0; first || v < c.low || v > c.high {
		if first || v < c.low {
			c.low, c.lowCell = v, getCell()
		}
		if first || v > c.high {
			c.high, c.highCell = v, getCell()
		}
	}
	// The class is computed without a branch, which random signs would mispredict.
	integer := int16(v)
	fits, class := float64(integer) == v, min(uint16(integer+1), classOther)
	if !fits {
		class = classOther
	}
	if c.count[class]++; c.count[class] == 1 {
		c.first[class], c.firstIndex[class] = getCell(), a.len()
	}
	if fits && a.float64s == nil {
		a.int16s = append(a.int16s, integer)
		return
	}
	if a.float64s == nil {
		a.float64s = make([]float64, len(a.int16s), cap(a.int16s)+1)
		for i, s := range a.int16s {
			a.float64s[i] = float64(s)
		}
		a.int16s = nil
	}
	a.float64s = append(a.float64s, v)
}

func (a *array) appendSign(negative bool) {
	sign := int16(1)
	if negative {
		sign = -1
	}
	a.int16s = append(a.int16s, sign)
}

// checkValueLimit fails if extraCount more values would exceed maxValues.
func (a *array) checkValueLimit(extraCount int, at cell) error {
	if extraCount > maxValues-a.len() {
		return a.errorAt(at, "exceeds the limit of %d values", maxValues)
	}
	return nil
}

func squeezeDims(dims []int) []int {
	return slices.DeleteFunc(slices.Clone(dims), func(d int) bool { return d == 1 })
}

// getGridShape returns zero unless exactly two axes are longer than 1.
func getGridShape(dims []int) Shape {
	if d := squeezeDims(dims); len(d) == 2 {
		return Shape{Width: d[1], Height: d[0]}
	}
	return Shape{}
}

// getVectorShape returns the shape of a as a single vector, or an error if it holds several.
func (a *array) getVectorShape() (Shape, error) {
	rows, d := a.dims[0], squeezeDims(a.dims)
	switch {
	case a.kind == pixelValues:
		return Shape{Width: a.dims[1], Height: rows}, nil
	case len(d) > 2:
		return Shape{}, a.errorf("holds an array of shape %v, expected one vector or one image", a.dims)
	case len(d) == 2 && (a.labels != nil || a.columns != nil && !isSequence(a.columns, 0) || a.vectorRows && a.names != nil):
		return Shape{}, a.errorf("holds a table of %d vectors, expected one", rows)
	}
	return getGridShape(a.dims), nil
}

// countVectors also returns their shape. An image or an unlabeled column is one vector.
func (a *array) countVectors() (int, Shape) {
	if a.kind == pixelValues && len(a.dims) == 2 {
		return 1, Shape{Width: a.dims[1], Height: a.dims[0]}
	}
	if a.len() == a.dims[0] && !a.vectorRows && a.labels == nil {
		return 1, Shape{}
	}
	if len(a.dims) == 3 {
		return a.dims[0], Shape{Width: a.dims[2], Height: a.dims[1]}
	}
	return a.dims[0], getGridShape(a.dims[1:])
}

// Input past these limits is rejected before it is allocated.
const (
	// maxFileBytes bounds a file that is held in memory while it is parsed. A
	// single vector as joined signs or as .npy is streamed, and may be larger.
	maxFileBytes = 1 << 30
	// maxValues bounds the numbers in a table, an array or a directory, which take
	// 2 bytes each if all are small integers, and 8 otherwise.
	maxValues = 1 << 28
	// maxColumns bounds the cells in one row of text, unless the text is nothing
	// but 1, -1 and 0. Splitting such a row takes about 1 GiB.
	maxColumns = 1 << 23
	// maxPixels bounds one image (8192 by 8192), checked in its header.
	maxPixels = 1 << 26
	// maxLabelBits bounds N in an integer label k/N.
	maxLabelBits = 1 << 16
	// maxAllBits bounds N in all/N, which stands for 2^N vectors.
	maxAllBits = 22
)
