package dataset

import (
	"cmp"
	"math/bits"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/hsgs"
)

// Set is a list of vectors of equal length.
type Set struct {
	// Vectors holds the binarized data. [Set.ReadFeatures] gives the continuous values.
	Vectors []hsgs.Vector
	// Names has one name per vector: its file name, its row name in the table, or else its index
	// from 0, which for all/N is its integer label.
	Names []string
	// Labels has one label per vector, normalized by [NormalizeLabel], or is nil.
	Labels []string
	// LabelColumn is the header's name for the labels, if there was a header.
	LabelColumn string
	// Encoding is how the values became the vectors.
	Encoding

	values     *array // the continuous values, if Scaling is set
	rowIndices []int  // the row of values for each vector, or nil if it is the vector's index
}

// Vectors reads many ±1 vectors. See [Reader.ReadVectors].
func Vectors(arg string) (*Set, error) { return Reader{}.ReadVectors(arg) }

// Labelled reads many ±1 vectors with a label each. See [Reader.ReadLabeled].
func Labelled(arg string) (*Set, error) { return Reader{}.ReadLabeled(arg) }

// ReadVectors reads many ±1 vectors: the rows of a table, the first axis of an array, the files of
// a directory, or for all/N every vector of N entries. A literal, an image or a single
// unlabeled column gives one vector. Labels are read if there are any.
func (r Reader) ReadVectors(arg string) (*Set, error) { return r.readSet(arg, false) }

func (r Reader) readSet(arg string, requireLabels bool) (*Set, error) {
	if n, ok := ParseAll(arg); ok && !requireLabels {
		if n < 1 || n > maxAllBits {
			return nil, source(quoteToken(arg)).errorf("all/N takes N from 1 to %d", maxAllBits)
		}
		if err := source(quoteToken(arg)).checkMemory(1<<n, 64); err != nil {
			return nil, err
		}
		return enumerateVectors(n), nil
	}
	a, err := r.loadMany(arg)
	if err != nil {
		return nil, err
	}
	if r.LabelFile == "" && a.labels == nil && !r.IgnoreLabels {
		r.LabelFile = a.labelArg
	}
	if isColumn := a.len() == a.dims[0] && a.kind != pixelValues; isColumn && (r.SingleColumn || r.LabelFile != "") {
		a.vectorRows = true
	}
	if r.LabelFile != "" {
		if err := r.attachLabels(a); err != nil {
			return nil, err
		}
	}
	if requireLabels && a.labels == nil {
		return nil, a.errorf("has no labels: give --labels, or use a column named %q or one subdirectory for each label", defaultLabelColumn)
	}
	if requireLabels {
		if err := a.labels.checkSpellings(); err != nil {
			return nil, err
		}
	}
	return r.buildSet(a)
}

func (r Reader) buildSet(a *array) (*Set, error) {
	count, shape := a.countVectors()
	shape, err := r.resize(a, count, shape)
	if err != nil {
		return nil, err
	}
	set, err := r.encode(a, count, a.labels != nil)
	if err != nil {
		return nil, err
	}
	set.Names, set.Shape, set.Resize = a.getRowNames(count), shape, r.Resize
	if len(a.columns) == set.Vectors[0].Len() {
		set.Columns = a.columns
	}
	if a.labels != nil && !r.IgnoreLabels {
		set.Labels, set.LabelColumn = a.labels.rows, a.labels.column
		if err := a.labels.checkKnown(r.KnownLabels); err != nil {
			return nil, err
		}
	}
	return set, r.checkShape(a.source, shape)
}

// ParseAll reports whether arg has the form all/N, and returns N, or 0 if it is not an integer.
func ParseAll(arg string) (n int, ok bool) {
	digits, ok := strings.CutPrefix(arg, "all/")
	n, _ = strconv.Atoi(digits)
	return n, ok && !pathExists(arg)
}

// ReadLabeled is [Reader.ReadVectors] for data that must have labels, from a label column, from
// r.LabelFile, or from one subdirectory per label.
func (r Reader) ReadLabeled(arg string) (*Set, error) {
	if r.LabelFile == "" && r.LabelColumn == "" && !isDirectory(arg) {
		r.LabelColumn = cmp.Or(r.DefaultLabelColumn, defaultLabelColumn)
	}
	return r.readSet(arg, true)
}

// Classes returns the distinct labels: numbers in numeric order, then text in lexical order.
func (s *Set) Classes() []string {
	classes := slices.Compact(slices.Sorted(slices.Values(s.Labels)))
	slices.SortStableFunc(classes, func(a, b string) int {
		x, aIsNumber := parseNumber(a)
		y, bIsNumber := parseNumber(b)
		switch {
		case aIsNumber && bIsNumber:
			return cmp.Compare(x, y)
		case aIsNumber:
			return -1
		case bIsNumber:
			return 1
		}
		return 0
	})
	return classes
}

func formatNumber(v float64) string { return strconv.FormatFloat(v+0, 'f', -1, 64) }

func enumerateVectors(n int) *Set {
	set := &Set{Vectors: make([]hsgs.Vector, 1<<n), Names: formatRowNumbers(1 << n)}
	words := make([]uint64, 1<<n)
	for k := range words {
		words[k] = bits.Reverse64(uint64(k)) >> (64 - n)
		set.Vectors[k] = hsgs.FromWords(n, words[k:k+1])
	}
	return set
}

func formatRowNumbers(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

func (a *array) getRowNames(count int) []string {
	if len(a.names) == count {
		return a.names
	}
	if count == 1 && a.kind == pixelValues {
		return []string{filepath.Base(string(a.source))}
	}
	return formatRowNumbers(count)
}
