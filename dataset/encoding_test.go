package dataset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"slices"
	"strings"
	"testing"
)

func TestNotationComesFromTheTrainingData(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct{ training, data, expected string }{
		{"0,1,1", "1,1,1", "[---]"},
		{"-1,1,1", "1,1,1", "[+++]"},
		{"0,1,1", "1,-1,1", "trained on 0 and 1"},
		{"-1,1,1", "1,0,1", "trained on 1 and -1"},
		{"-,+,+", "1,1,1", "every value is 1"},
		{"-,+,+", "1,0,1", "[-+-]"},
	} {
		set, err := Labelled(writeFile(t, "training", "a,b,c,label\n"+test.training+",yes\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got := formatSet(Reader{Encoding: set.Encoding}.ReadVectors(writeFile(t, "x", test.data))); !strings.Contains(got, test.expected) {
			t.Errorf("%s after training on %s: got %s, expected %s", test.data, test.training, got, test.expected)
		}
	}
}

func TestColumnsOfDifferentScalesGetTheirOwnThresholds(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "subject,ratio,area,label\n"
	for i := range 20 {
		table += fmt.Sprintf("%d,%g,%d,%d\n", 500+i, float64(i)/100, 4000-200*i, i/10)
	}
	var skipped []string
	set, err := Reader{OnSkip: func(message string) { skipped = append(skipped, message) }}.ReadLabeled(writeFile(t, "x", table))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(set.Vectors[9:11], set.Names[0], skipped); got != `[+- -+]500[x:1:1: skipped the identifier column "subject"]` {
		t.Errorf("got %s", got)
	}
	for data, expected := range map[string]string{
		"area,ratio\n3000,0.15\n":        "[--]",
		"area,ratio\n-0.5e4,1.5\n":       "2 of 2 values lie outside the range",
		string(encodeGrayPNG(2, 0, 255)): "columns of different scales",
	} {
		if got := formatSet(Reader{Encoding: set.Encoding}.ReadVectors(writeFile(t, "x", data))); !strings.Contains(got, expected) {
			t.Errorf("%q: got %s, expected %s", data, got, expected)
		}
	}
}

func TestInvertedImagesAreDetected(t *testing.T) {
	t.Chdir(t.TempDir())
	training, _ := Vectors(writeFile(t, "training", "-+++\n+-++\n++-+\n"))
	path := writeFile(t, "x", encodeGrayPNG(4, 255, 0, 0, 0))
	for invert, expected := range map[*bool]string{nil: "give --invert", new(true): "[-+++]", new(false): "[+---]"} {
		if got := formatSet(Reader{Polarity: MeasurePolarity(training.Vectors), Invert: invert}.ReadVectors(path)); !strings.Contains(got, expected) {
			t.Errorf("got %s, expected %s", got, expected)
		}
	}
}

func TestAmbiguousHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	column, weights := writeFile(t, "column", "0\n1\n0\n"), writeFile(t, "weights", "0,1,2\n0.5,1,-1\n")
	for header, expected := range map[*bool][2]string{
		nil:        {"give --header or --header=false", "give --header or --header=false"},
		new(true):  {"[-+]", "[[0.5 1 -1]]"},
		new(false): {"[+-+]", "[[0 1 2] [0.5 1 -1]]"},
	} {
		r := Reader{Header: header}
		for i, got := range []string{formatSet(r.ReadVectors(column)), fmt.Sprint(r.ReadWeightRows(weights))} {
			if !strings.Contains(got, expected[i]) {
				t.Errorf("got %s, expected %s", got, expected[i])
			}
		}
	}
}

func TestEverySkippedRowIsReported(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, expected := range map[string]string{
		"Trial of 3 May\nw\n1\n-1\n":            `[+-] [x:1:1: skipped the row "Trial,of,3,May" x:2:1: skipped the row "w"]`,
		"a label each\na b label\n1 -1 0\n":     `[+-] [x:1:1: skipped the row "a,label,each"]`,
		"a,b,label\nvolts,volts,kind\n1,-1,0\n": `[+-] [x:2:1: skipped the row "volts,volts,kind"]`,
		"a,2nd,3rd\n1,-1,1\n":                   `[+-+] [x:1:1: skipped the row "a,2nd,3rd"]`,
		"0,1,2\n1,-1,1\n":                       `[+-+] [x:1:1: skipped the row "0,1,2"]`,
	} {
		var skipped []string
		set, err := Reader{OnSkip: func(message string) { skipped = append(skipped, message) }}.ReadVectors(writeFile(t, "x", content))
		if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		if got := fmt.Sprint(set.Vectors, skipped); got != expected {
			t.Errorf("%q: got %s, expected %s", content, got, expected)
		}
	}
}

func TestOrientationIsApplied(t *testing.T) {
	// The image has the rows 1 2 3 and 4 5 6. The expected values follow the Exif specification.
	for i, expected := range [][]int16{
		{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
		{1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4},
	} {
		a := &array{dims: []int{2, 3}, int16s: []int16{1, 2, 3, 4, 5, 6}}
		if a.applyOrientation(i + 1); !slices.Equal(a.int16s, expected) || a.dims[0] != 2+i/4 {
			t.Errorf("orientation %d gives %v of shape %v, expected %v", i+1, a.int16s, a.dims, expected)
		}
	}

	t.Chdir(t.TempDir())
	const rotate180 = "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x03\x00\x00"
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(rotate180))), "eXIf"+rotate180...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, &image.Gray{Pix: []uint8{0, 255}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}, &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	for format, data := range map[string][]byte{
		"PNG":  slices.Insert(encodeGrayPNG(2, 0, 255), 33, chunk...),
		"JPEG": slices.Insert(photo.Bytes(), 2, []byte("\xff\xe1\x00\x1eExif\x00\x00"+rotate180)...),
	} {
		if got := formatSet(Vectors(writeFile(t, "x", data))); got != "[+-] []" {
			t.Errorf("%s: got %s", format, got)
		}
	}
}
