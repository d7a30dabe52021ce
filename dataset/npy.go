package dataset

import (
	"fmt"
	"math"
	"strconv"

	"github.com/qneuron/qneuron/internal/npy"
)

// parseArray parses the numeric .npy or IDX array in data, which has the header h. If
// labelColumn is not empty, it is the number of the matrix column that holds the labels, or "last".
func parseArray(src source, data []byte, h *npy.Header, labelColumn string) (*array, error) {
	if h.Kind == 'U' {
		return nil, src.errorf("the array holds text, not numbers")
	}
	a := &array{source: src, dims: h.Shape, hasDecimals: h.Kind == 'f'}
	if err := a.checkValueLimit(h.Count, cell{}); err != nil {
		return nil, err
	}
	if err := src.checkMemory(h.Count, 2+8); err != nil { // as int16, and then possibly as float64
		return nil, err
	}
	label, width := noColumn, h.Shape[len(h.Shape)-1]
	if labelColumn != "" && labelColumn != defaultLabelColumn {
		var ok bool
		if label, ok = parseColumnNumber(labelColumn, width); !ok || len(h.Shape) != 2 || width < 2 {
			return nil, src.errorf("an array has no column named %q: give --labels, or for a matrix --label-column with a number or \"last\"", labelColumn)
		}
		a.dims, a.labels = []int{h.Shape[0], width - 1}, new(labelList)
	}
	a.int16s = make([]int16, 0, h.Count)
	var i int
	var v float64
	getCell := func() cell { return cell{text: fmt.Sprint(v), index: fmt.Sprint("index ", h.UnravelIndex(i))} }
	for i = range h.Count {
		switch v = h.DecodeNumber(data, i); {
		case math.IsNaN(v) || math.IsInf(v, 0):
			return nil, src.errorf("%s is not a finite number", getCell())
		case label != noColumn && i%width == label:
			if err := a.labels.appendLabel(src, getCell()); err != nil {
				return nil, err
			}
		case h.Kind == 'b':
			a.kind = signValues
			a.appendSign(v != 0)
		default:
			a.appendValue(v, getCell)
		}
	}
	return a, nil
}

// parseArrayLabels parses a row or a column of numbers or strings, which has the header h.
func parseArrayLabels(src source, data []byte, h *npy.Header) ([]cell, error) {
	if len(squeezeDims(h.Shape)) > 1 {
		return nil, src.errorf("holds an array of shape %v, expected one label per vector", h.Shape)
	}
	cells := make([]cell, h.Count)
	for i := range cells {
		if cells[i].index = "index " + strconv.Itoa(i); h.Kind == 'U' {
			cells[i].text = h.DecodeString(data, i)
		} else {
			cells[i].text = formatNumber(h.DecodeNumber(data, i))
		}
	}
	return cells, nil
}
