package npy

import (
	"bytes"
	"slices"
	"testing"

	npyio "codeberg.org/sbinet/npyio/npy"
)

// The dataset package tests the other dtypes and malformed headers, and fuzzes ParseHeader.
func TestWrittenArraysMatchAnIndependentReader(t *testing.T) {
	values := []float64{0.5, -2, 3, 1e300, 0, -1}
	for _, shape := range [][]int{{6}, {2, 3}, {3, 1, 2}} {
		var file bytes.Buffer
		if err := WriteFloats(&file, values, shape...); err != nil {
			t.Fatal(err)
		}
		data := file.Bytes()
		reader, err := npyio.NewReader(&file)
		if err != nil {
			t.Fatal(err)
		}
		var got []float64
		if err := reader.Read(&got); err != nil || !slices.Equal(got, values) || !slices.Equal(reader.Header.Descr.Shape, shape) {
			t.Errorf("shape %v: npyio read %v of shape %v, error %v", shape, got, reader.Header.Descr.Shape, err)
		}
		h, err := ParseHeader(data, int64(len(data)))
		if err != nil || !slices.Equal(h.Shape, shape) || h.DataOffset%64 != 0 || h.DecodeNumber(data, 3) != values[3] {
			t.Errorf("shape %v: parsed %+v, error %v", shape, h, err)
		}
	}
}
