package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
)

func formatFeatures(set *Set, err error) string {
	if err != nil {
		return err.Error()
	}
	rows := make([][]float64, len(set.Vectors))
	for i := range rows {
		rows[i] = make([]float64, set.Vectors[i].Len())
		set.ReadFeatures(rows[i], i)
	}
	return fmt.Sprintf("%.3g %v", rows, set.Labels)
}

func expectFeatures(t *testing.T, name, got, expected string) {
	t.Helper()
	if !strings.Contains(got, expected) {
		t.Errorf("%q: got %s, expected %s", name, got, expected)
	}
}

func TestScalingIsFittedAndReused(t *testing.T) {
	t.Chdir(t.TempDir())
	set, err := Reader{Mode: Automatic}.ReadLabeled(writeFile(t, "x", "a,b,c,label\n1,1000,7,p\n2,5000,7,q\n5,2000,7,p\n"))
	expectFeatures(t, "training", formatFeatures(set, err), "[[0 0 0] [0.25 1 0] [1 0.25 0]] [p q p]")
	expectFeatures(t, "subset", formatFeatures(set.Subset([]int{2, 1}).Subset([]int{1}), nil), "[[0.25 1 0]] [q]")
	for content, expected := range map[string]string{
		"c,b,a\n9,3000,6\n":                   "[[1 0.5 0]]",
		"a,b,c\n900,-90000,7\n800,-90000,7\n": "not on the scale of the training data",
		"1,2\n":                               "has vectors of 2 entries, but the scaling has 3",
		string(encodeGrayPNG(3, 0, 255, 255)): "columns of different scales",
	} {
		expectFeatures(t, content, formatFeatures(Reader{Encoding: set.Encoding}.ReadVectors(writeFile(t, "x", content))), expected)
	}
	clipped := Reader{Encoding: set.Encoding, Clip: true}
	expectFeatures(t, "clipped", formatFeatures(clipped.FromRows([][]float64{{900, -9e4, 7}, {800, -9e4, 7}}, nil)), "[[1 0 0] [1 0 0]]")

	gray := Reader{Scaling: &Scaling{Low: []float64{0}, High: []float64{16}}}
	for content, expected := range map[string]string{
		"4,16,0": "[[0.25 1 0]]", "1,-1,1": "[[0 1 0]]", "+-+": "[[0 1 0]]", "1,1,0": "[[0.0625 0.0625 0]]",
		string(encodeGrayPNG(3, 204, 153, 255)): "[[0.2 0.4 0]]", // which binarization would erase
	} {
		expectFeatures(t, content, formatFeatures(gray.ReadOne(writeFile(t, "x", content))), expected)
	}
}

func TestModesSelectTheEncoding(t *testing.T) {
	t.Chdir(t.TempDir())
	typo := strings.Repeat("1,-1,0\n-1,1,1\n", 200) + "1,11,0\n"
	for _, test := range []struct {
		mode           Mode
		rows, expected string
	}{
		{Automatic, "0,1,p\n1,1,q\n", "binary"},
		{Continuous, "0,1,p\n1,1,q\n", "binary"},
		{Automatic, "0,255,p\n255,255,q\n", "binary"},
		{Continuous, "0,255,p\n255,255,q\n", "continuous"},
		{Automatic, "0,1,p\n-1,1,q\n", "continuous"},
		{Automatic, "5,5,p\n5,5,q\n", "continuous"},
		{Automatic, "1.7e308,0,p\n-1.7e308,5e-324,q\n3,0,q\n", "continuous"},
		{Binarized, "0,16,p\n9,1,q\n", "continuous"},
		{Automatic, typo, `"11" is not 1 or -1`},
		{Continuous, typo, "continuous"},
	} {
		set, err := Reader{Mode: test.mode}.ReadLabeled(writeFile(t, "x", "a,b,label\n"+test.rows))
		got := formatFeatures(set, err)
		if err == nil && !strings.Contains(got, "NaN") {
			got = map[bool]string{false: "binary", true: "continuous"}[set.Scaling != nil]
		}
		expectFeatures(t, test.rows[:12], got, test.expected)
	}
	_, err := Reader{}.FromRows([][]float64{{1, math.Inf(1)}}, nil)
	expectError(t, err, "+Inf at index [0 1] is not a finite number")
}

func encodeIDX(shape []uint32, elements ...byte) []byte {
	data, _ := binary.Append([]byte{0, 0, 8, byte(len(shape))}, binary.BigEndian, shape)
	return append(data, elements...)
}

func encodeGzip(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func encodeNPZ(arrays map[string][]byte) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, data := range arrays {
		w, _ := archive.Create(name + ".npy")
		_, _ = w.Write(data)
	}
	_ = archive.Close()
	return out.Bytes()
}

func TestArchiveFormats(t *testing.T) {
	t.Chdir(t.TempDir())
	pixels := []byte{0, 50, 200, 100}
	images, labels := encodeNPY("|u1", false, "2, 1, 2", pixels), encodeNPY("|u1", false, "2,", []byte{3, 5})
	idx := encodeIDX([]uint32{2, 1, 2}, pixels...)
	writeFile(t, "labels.gz", encodeGzip(encodeIDX([]uint32{2}, 3, 5)))
	writeFile(t, "split.npz", encodeNPZ(map[string][]byte{"x_train": images, "y_train": labels, "x_test": images, "y_test": images}))
	const expected = "[[0 0.25] [1 0.5]] [3 5]"
	for _, test := range [][3]string{
		{writeFile(t, "idx", idx), "labels.gz", expected},
		{writeFile(t, "idx.gz", encodeGzip(idx)), "split.npz:y_train", expected},
		{writeFile(t, "set.npz", encodeNPZ(map[string][]byte{"images": images, "labels": labels})), "", expected},
		{"split.npz:x_train", "", expected},
		{writeFile(t, "csv.gz", encodeGzip([]byte("a,label\n0.5,3\n2,5\n"))), "", "[[0] [1]] [3 5]"},
		{writeFile(t, "column.npy", encodeNPY("<f8", false, "2, 1", []float64{0.5, 2})), "set.npz", "[[0] [1]] [3 5]"},
		{"split.npz", "", "select one, as in split.npz:"},
		{"split.npz:z", "", `has no array "z"`},
		{writeFile(t, "short", idx[:len(idx)-1]), "", "the IDX shape [2 1 2] does not match the file's 3 bytes"},
		{writeFile(t, "cut.gz", encodeGzip(idx)[:20]), "", "cut.gz: unexpected EOF"},
		{writeFile(t, "empty.xlsx", encodeNPZ(map[string][]byte{"x": nil})[:30]), "", "the zip archive cannot be read"},
	} {
		expectFeatures(t, test[0], formatFeatures(Reader{Mode: Continuous, LabelFile: test[1]}.ReadLabeled(test[0])), test[2])
	}
}

func TestResizeAveragesAreas(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "d/a.png", encodeGrayPNG(4, 0, 255, 255, 255))
	writeFile(t, "d/b.pbm", "P1 1 2 1 0")
	reader, levels := Reader{Shape: Shape{2, 1}, Resize: true}, Levels{Black: 255}
	for arg, expected := range map[string]string{
		writeFile(t, "grid.npy", encodeNPY("<i2", false, "1, 2, 3", []int16{3, 6, 9, 9, 12, 21})): "[[7 13]]",
		"2,4,6,8": "[[4 6]]",
		"-+--":    "[[255 128]]",
		"d":       "[[128 0] [128 128]]",
		"2,4,6":   "vectors of 3 entries are not square",
	} {
		reals, err := reader.ReadReals(arg, true, levels)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(reals.Rows)
		}
		expectFeatures(t, arg, got, expected)
	}
}

func TestRealsAreTakenAsWritten(t *testing.T) {
	for arg, expected := range map[string]string{"0,1,1": "[[0 1 1]]", "011": "[[2 3 3]]", "1,-0.5": "[[1 -0.5]]", "all/1": "[[2] [3]]"} {
		reals, err := Reader{}.ReadReals(arg, true, Levels{Plus: 2, Minus: 3})
		if err != nil || fmt.Sprint(reals.Rows) != expected {
			t.Errorf("%s: got %v, %v; expected %s", arg, reals, err, expected)
		}
	}
}
