package dataset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
)

func TestLiterals(t *testing.T) {
	for literal, expected := range map[string]string{
		"-++-": "-++-", "-": "-", "−++−": "-++-", "+- -+": "+--+", "+,-,-": "+--",
		"1,-1,1,1": "+-++", "+1, -1.0, 1e0": "+-+", "1 -1": "+-", "1;−1": "+-", "1,-1,": "+-",
		"0110": "+--+", "0,1,1,0": "+--+", "0110 1000": "+--+-+++", "10": "-+",
		"1,1,1": "+++", "111": "---", "1": "+", "0,0": "++",
		"626/16": "++++++-++---++-+", "0x272/16": "++++++-++---++-+", "0/2": "++",
		"[1, -1]": "+-", "(1,-1,1)": "+-+", "True,False": "-+",
	} {
		if v, err := Vector(literal); err != nil || v.String() != expected {
			t.Errorf("%q: got %v, %v; expected %s", literal, v, err, expected)
		}
	}
}

func TestInvalidLiterals(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "0110", "++--")
	for literal, expected := range map[string]string{
		"":          "empty",
		"1,2,1":     `"1,2,1":1:3: "2" is not 1 or -1`,
		"l,-1,1":    `:1:1: "l" is not a finite number`,
		"1,,1":      ":1:3: a value is missing",
		"1,-,1":     `:1:3: "-" is not`,
		"1,nan":     `"nan" is not a finite number`,
		"-1,0,1,-1": `:1:4: "0" conflicts with "-1" at 1:1`,
		"++x-":      `:1:3: 'x' in "++x-" is not + or -`,
		"+–+":       `:1:1: "+–+" is not a finite number`,
		"+-,-+":     "a line of its own",
		"16/4":      "does not fit in 4 bits",
		"1/9999999": "N from 1 to 65536",
		"(1),1":     "parentheses",
		"[1,-1":     "not closed",
		"[1] 1":     "outside the brackets",
		"0110":      "both a vector and a file",
		"01.txt":    "01.txt: no such file",
		"weights":   "weights: no such file",
		".":         "is a directory",
	} {
		_, err := Vector(literal)
		expectError(t, err, expected)
	}
	if _, err := Vector("x.csv"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
	if v, err := Vector("./0110"); err != nil || v.String() != "++--" {
		t.Errorf("the file gave %v, %v", v, err)
	}
}

func newPalettedImage(pixels []uint8, palette ...color.Color) *image.Paletted {
	return &image.Paletted{Pix: pixels, Stride: 3, Rect: image.Rect(0, 0, 3, 2), Palette: palette}
}

func encodeSample(encode func(*bytes.Buffer, image.Image) error) string {
	var out bytes.Buffer
	if err := encode(&out, RenderImage(hsgs.MustParse("-++--+"), Shape{3, 2})); err != nil {
		panic(err)
	}
	return out.String()
}

// encodeJPEGWithExif returns a JPEG with that Exif data.
func encodeJPEGWithExif(exif string) string {
	normalized := encodeSample(func(w *bytes.Buffer, m image.Image) error { return jpeg.Encode(w, m, &jpeg.Options{Quality: 100}) })
	return normalized[:2] + "\xff\xe1\x00" + string(byte(8+len(exif))) + "Exif\x00\x00" + exif + normalized[2:]
}

func encodeGray16PNG(levels ...uint16) []byte {
	img := image.NewGray16(image.Rect(0, 0, 3, len(levels)/3))
	for i, level := range levels {
		binary.BigEndian.PutUint16(img.Pix[2*i:], level)
	}
	return encodePNG(img)
}

// listEquivalentVectors holds "-++--+" in equivalent formats.
func listEquivalentVectors() map[string]string {
	bits := []uint8{1, 0, 0, 1, 1, 0}
	return map[string]string{
		"pasted":           "```csv\n-1,1,1,-1,-1,1\n```\n",
		"signs":            "-++--+\n",
		"sign grid":        "-++\r\n--+\r\n",
		"old line ends":    "-++\r--+\r",
		"bit grid":         "100\n110",
		"byte-order mark":  "\ufeff-1,1,1,-1,-1,1",
		"UTF-16":           "\xff\xfe-\x00+\x00+\x00-\x00-\x00+\x00\r\x00\n\x00",
		"column":           "-1\n1\n\n1\n-1\n-1\n1\n\n \n",
		"titled column":    "My input, take two\n\nx\n-1\n1\n1\n-1\n-1\n1\n",
		"header":           "a,b,c,d,e,f\n-1,1,1,-1,-1,1\n",
		"label":            "a,b,c,d,e,f,label\n-1,1,1,-1,-1,1,7\n",
		"comments":         "# made by \"me\"\n-1 1 1\n# half\n-1  -1\u00a0 1 \n# end",
		"semicolons":       "sep=;\n-1,0;1,0;1,0;-1,0;-1,0;1,0;\n",
		"tabs":             "-1\t+1\t1.0\n−1\t-1\t1\n",
		"quotes":           `"-1","1","1","-1","-1","1"`,
		"savetxt":          "1.0e+00 0.0e+00 0.0e+00\n1.0e+00 1.0e+00 0.0e+00\n",
		"pandas series":    ",0\n0,-1\n1,1\n2,1\n3,-1\n4,-1\n5,1\n",
		"pandas frame":     ",0,1,2\n0,-1,1,1\n1,-1,-1,1\n",
		"pandas no index":  "0,1,2,3,4,5\n-1,1,1,-1,-1,1\n",
		"numbered rows":    "1,1\n2,0\n3,0\n4,1\n5,1\n6,0\n",
		"NumPy print":      "[-1.  1.  1. -1.\n -1.  1.]",
		"NumPy repr":       "array([[-1,  1,  1],\n       [-1, -1,  1]], dtype=int8)",
		"NumPy scalars":    "[np.int64(1), np.int64(0), np.int64(0), np.int64(1), np.int64(1), np.int64(0)]",
		"pasted list":      "```python\n# input\nx = np.array([-1, 1, 1, -1, -1, 1])\n```\n",
		"notebook":         "Out[3]: array([-1,  1,  1, -1, -1,  1])",
		"16-bit PNG":       string(encodeGray16PNG(0, 0xffff, 0x8000, 0x7fff, 1, 0xf000)),
		"TIFF":             encodeSample(func(w *bytes.Buffer, m image.Image) error { return tiff.Encode(w, m, nil) }),
		"upright JPEG":     encodeJPEGWithExif("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x01\x00\x00"),
		"booleans":         "[ True False False  True  True False]",
		"integer label":    "38/6\n",
		"npy int8":         string(encodeNPY("|i1", false, "6,", []int8{-1, 1, 1, -1, -1, 1})),
		"npy bool":         string(encodeNPY("|b1", false, "2, 3", bits)),
		"npy big-endian":   string(encodeNPY(">i4", false, "6, 1", []int32{-1, 1, 1, -1, -1, 1})),
		"npy half":         string(encodeNPY("<f2", false, "6,", []uint16{0x3c00, 0, 0, 0x3c00, 0x3c00, 0})),
		"npy Fortran":      string(encodeNPY("<f8", true, "2, 3", []float64{-1, -1, 1, -1, 1, 1})),
		"plain PBM":        "P1\n# note\n3 2\n100\n1 1 0\n",
		"raw PBM":          "P4 3 2\n\x9f\xc0",
		"plain PGM":        "P2 3 2 16 0 16 8 7 1 9",
		"raw PGM":          "P5 3 2 65535\n\x00\xff\xff\x00\x80\x00\x7f\xff\x00\x00\xff\xff",
		"plain PPM":        "P3 3 2 1  0 0 1  0 1 0  1 1 0  1 0 0  0 0 0  1 1 1",
		"gray PNG":         string(encodeGrayPNG(3, 0, 255, 128, 127, 30, 200)),
		"paletted PNG":     string(encodePNG(newPalettedImage(bits, color.RGBA{255, 255, 0, 255}, color.RGBA{0, 0, 255, 255}))),
		"transparent PNG":  string(encodePNG(newPalettedImage(bits, color.NRGBA{}, color.Black))),
		"translucent PNG":  string(encodePNG(newPalettedImage(bits, color.NRGBA{A: 100}, color.NRGBA{A: 160}))),
		"BMP":              encodeSample(func(w *bytes.Buffer, m image.Image) error { return bmp.Encode(w, m) }),
		"GIF":              encodeSample(func(w *bytes.Buffer, m image.Image) error { return gif.Encode(w, m, nil) }),
		"header like PBM":  "P1 P2 P3 P4 P5 P6\n-1 1 1 -1 -1 1\n",
		"header like BMP":  "BMI,b,c,d,e,f\n-1,1,1,-1,-1,1\n",
		"named, then bits": "name,pattern\nbar,100110\n",
	}
}

func TestFileVariants(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range listEquivalentVectors() {
		v, shape, err := (Reader{}).ReadVector(writeFile(t, "x", content))
		if err != nil || v.String() != "-++--+" || shape != (Shape{}) && shape != (Shape{3, 2}) {
			t.Errorf("%s: got %v, %v, %v", name, v, shape, err)
		}
	}
	if _, shape, _ := (Reader{}).ReadVector(writeFile(t, "x", listEquivalentVectors()["sign grid"])); shape != (Shape{3, 2}) {
		t.Errorf("the grid's shape is %v", shape)
	}
}

// encodePNGWithSize returns a small PNG whose header gives another size.
func encodePNGWithSize(side uint32) string {
	data := encodeGrayPNG(1, 0)
	binary.BigEndian.PutUint32(data[16:], side)
	binary.BigEndian.PutUint32(data[20:], side)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	return string(data)
}

func listInvalidFiles() map[string]string {
	files := map[string]string{
		"":                            "x: holds no values",
		"１\n-1\n1\n":                  `x:1:1: "１"`,
		"x+-+\n++--\n++++\n":          `x:1:1: 'x'`,
		"w\n-\n1\n-1\n":               `x:2:1: "-" is not a finite number`,
		"w\n1\n\"\"\n-1\n":            "x:3:1: a value is missing",
		"a,b\n":                       "holds no values, only text",
		"1\n-1\nx\n":                  `x:3:1: "x" is not a finite number`,
		"NaN\n1\n-1\n":                `x:1:1: "NaN"`,
		"#N/A\n1\n-1\n":               `x:1:1: "#N/A"`,
		"1\n#DIV/0!\n-1\n":            `x:2:1: "#DIV/0!"`,
		"1x\n1\n-1\n":                 `x:1:1: "1x"`,
		"l,1,-1\n1,1,1\n":             `x:1:1: "l"`,
		"1\t\t-1\n":                   "x:1:3: a value is missing",
		"1,1,-1\n1,1\n":               "x:2:3: the row has 2 cells, but the first row has 3",
		"++--\n++-\n":                 `x:2:1: "++-" has 3 entries, but the first row has 4`,
		"1,0\n0,0\n":                  "could be decimal marks",
		"0\n1\n-1\n-1\n":              `x:1:1: the row "0" could be data or the header`,
		"1\n0\n-1\n-1\n":              `x:2:1: "0" conflicts with "-1" at 3:1`,
		"# list\nx = [1, y]":          `x:2:9: "y"`,
		"a,b\n1,1\n1,-1\n":            "a table of 2 vectors",
		"[1 1 1 ... 1 -1 1]":          "NumPy omitted",
		"[[1,1],[1]]":                 `x:1:8: "[" starts an item of shape [1]`,
		"1,\"1\n":                     `x:1:6: extraneous or missing " in quoted-field`,
		"0101010101210\n":             `x:1:11: '2'`,
		"PK\x03\x04\x00":              "zip archive",
		"1\x00,\x001\x00":             "is not text",
		"P1 2 2 1 0 1":                "ends before its last pixel",
		"P1 2 1\n1 0 1":               "x:2:5: extra data follows",
		"P2 2 1 9\n1 10":              `x:2:3: "10" is not an integer from 0 to 9`,
		"P4 99999999 99999999\n":      "too short",
		npyMagic + "\x02\x00\xff\xff": "malformed",
	}
	for _, bad := range [][2]string{
		{strings.Repeat("[", 1000), "nest more than 16"},
		{encodePNGWithSize(50000), "50000x50000"},
		{string(encodeGrayPNG(2, 0, 255)[:50]), "png image cannot be read"},
		{string(encodeGrayPNG(2, 0, 1)), "would be all black"},
		{string(encodeGrayPNG(2, 60, 110)), "from 60 to 110 of 255, so it would be all black"},
		{string(encodeGrayPNG(2, 150, 255)), "would be all white"},
		{string(encodeGray16PNG(0, 1, 0)), "would be all black"},
		{string(encodeGray16PNG(0, 16383, 0)), "would be all black"},
		{"P2 2 1 65535 0 1", "would be all black"},
		{string(encodeNPY("<f16", false, "1,", []float64{1, 0})), "long double"},
		{string(encodePNG(newPalettedImage([]uint8{1, 0, 0, 1, 1, 0}, color.NRGBA{}, color.White))), "would be blank"},
		{string(encodeNPY("<f8", false, "1, 2", []float64{1, math.NaN()})), "NaN at index [0 1]"},
		{string(encodeNPY("<i2", false, "3,", []int16{1, 3, 1})), "3 at index [1] is not 1 or -1"},
		{string(encodeNPY("|i1", false, "9,", []int8{1})), "needs 9 bytes of data, but the file has 1"},
		{string(encodeNPY("|i1", false, "2, 2, 2", make([]int8, 8))), "shape [2 2 2]"},
		{string(encodeNPY("|i1", false, "99999999999, 99999999999", []int8{1})), "exceeds the limit of"},
		{string(encodeNPY("<c16", false, "1,", []float64{1, 0})), `"<c16" is not boolean`},
	} {
		files[bad[0]] = bad[1]
	}
	return files
}

func TestInvalidFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, expected := range listInvalidFiles() {
		_, err := Vector(writeFile(t, "x", content))
		expectError(t, err, expected)
	}
}

func TestOverlongRowIsRejected(t *testing.T) {
	_, err := Reader{}.parseFile("x", []byte("title\n\n"+strings.Repeat("2,", maxColumns)+"2\n"))
	expectError(t, err, "x:3:1: the row has more than")
}

func TestUniformImagesPassContrastCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	for expected, levels := range map[string][]uint8{"++": {249, 255}, "--": {0, 0}, "---": {40, 50, 45}} {
		if v, err := Vector(writeFile(t, "x", encodeGrayPNG(len(levels), levels...))); err != nil || v.String() != expected {
			t.Errorf("%v gave %v, %v", levels, v, err)
		}
	}
}

func TestWeights(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, expected := range map[string][]float64{
		"0.5,-2,1e-3":             {0.5, -2, 0.001},
		"0.25":                    {0.25},
		"0":                       {0},
		"1,1":                     {1, 1},
		"0.0,1.0":                 {0, 1},
		"1,0,-1":                  {1, 0, -1},
		"10,11":                   {10, 11},
		"10\n1\n100\n":            {10, 1, 100},
		"0110":                    {1, -1, -1, 1},
		"-+":                      {-1, 1},
		"0,5;-1,250":              {0.5, -1.25},
		"0,5\t1,250":              {0.5, 1.25},
		"\"0,5\",\"2\"":           {0.5, 2},
		",w\n0,0.5\n1,2\n":        {0.5, 2},
		"0,0.5\n1,2.5\n2,-1.5\n":  {0.5, 2.5, -1.5},
		"100000000000\n3\n":       {1e11, 3},
		"40000,-3,100000000000.5": {40000, -3, 100000000000.5},
	} {
		if got, err := new(Reader).ReadWeights(writeFile(t, "w", content)); err != nil || !slices.Equal(got, expected) {
			t.Errorf("%q: got %v, %v; expected %v", content, got, err, expected)
		}
	}
	for content, expected := range map[string]string{
		"0,1,1,0":        "could be a weight of zero",
		"0,5\n-1,25\n":   "could be decimal marks",
		"2\n-1,25\n":     "if the commas are decimal marks",
		"0,5\n1,5\n2,5":  "could be weights",
		"0 5\n1 5\n2 5":  "could be weights, a header or an index",
		"1,234\t2":       "group thousands",
		"1.234;0,5":      `w:1:1: "1.234" has a point`,
		"1.234,5;2":      "not a finite number",
		"1/2,1/4":        "a line of its own",
		"1e999,1":        "not a finite number",
		"0x10,1_000,0.5": `"0x10" is not`,
	} {
		_, err := new(Reader).ReadWeights(writeFile(t, "w", content))
		expectError(t, err, expected)
	}
}

// encodeElements encodes v in the elements of one array type.
func encodeElements[T any](v hsgs.Vector, plus, minus T) []T {
	out := make([]T, v.Len())
	for j := range out {
		if out[j] = plus; v.At(j) < 0 {
			out[j] = minus
		}
	}
	return out
}

func TestLongVectorsAreStreamed(t *testing.T) {
	t.Chdir(t.TempDir())
	rng := stats.NewRand(1, 0)
	expected := hsgs.FromFunc(300_007, func(int) bool { return rng.IntN(2) == 1 })
	const shape = "300007,"
	for name, content := range map[string][]byte{
		"signs": []byte(expected.String() + "\r\n"),
		"bits":  encodeElements[byte](expected, '0', '1'),
		"b1":    encodeNPY("|b1", false, shape, encodeElements(expected, false, true)),
		"u1":    encodeNPY("|u1", false, shape, encodeElements[uint8](expected, 0, 1)),
		"i1":    encodeNPY("|i1", false, shape, encodeElements[int8](expected, 1, -1)),
		">i2":   encodeNPY(">i2", false, shape, encodeElements[int16](expected, 1, -1)),
		"f2":    encodeNPY("<f2", false, shape, encodeElements[uint16](expected, 0x3c00, 0xbc00)),
		">f4":   encodeNPY(">f4", false, shape, encodeElements[float32](expected, 0, 1)),
		"i8":    encodeNPY("<i8", true, shape, encodeElements[int64](expected, 1, -1)),
		"f8":    encodeNPY("<f8", false, shape, encodeElements[float64](expected, 1, -1)),
	} {
		if got, _, ok := streamVector(writeFile(t, "x", content)); !ok || !got.Equal(expected) {
			t.Errorf("%s: streamed %v, but not the vector", name, ok)
		}
		content[len(content)-9000] ^= 0x10
		if _, _, ok := streamVector(writeFile(t, "x", content)); ok {
			t.Errorf("%s: an invalid element was streamed", name)
		}
	}
	for _, ones := range [][]byte{
		encodeNPY("|u1", false, shape, bytes.Repeat([]byte{1}, expected.Len())),
		encodeNPY("|i1", false, shape, bytes.Repeat([]byte{1}, expected.Len())),
	} {
		if got, err := Vector(writeFile(t, "x", ones)); err != nil || !got.Equal(hsgs.Ones(expected.Len())) {
			t.Errorf("an array of ones is not all +1: %v", err)
		}
	}
	wrapped := bytes.Join(slices.Collect(slices.Chunk([]byte(expected.String()), 80)), []byte("\n"))
	if got, err := Vector(writeFile(t, "x", wrapped)); err != nil || !got.Equal(expected) {
		t.Errorf("wrapped signs were misread: %v", err)
	}
	_, err := Vector(writeFile(t, "x", expected.String()[:200_000]+"*+-"))
	expectError(t, err, "x:1:200001: '*'")
}

func TestFastPathMatchesTableParser(t *testing.T) {
	rng := stats.NewRand(2, 0)
	fastPathCount := 0
	for range 300 {
		pick := func(tokens ...string) string { return tokens[rng.IntN(len(tokens))] }
		suffix, separator, other := pick("", ".", ".0", ".000e+00"), pick(",", ", ", ";", "\t", " "), pick("0", "-1")
		width := []int{1, 2, 3, 50, 2400}[rng.IntN(5)]
		var data []byte
		for j := range 2400 {
			data = append(data, pick("1", "+1", other)+suffix...)
			if j%width == width-1 {
				data = append(data, '\n')
			} else {
				data = append(data, separator...)
			}
		}
		if rng.IntN(2) == 0 {
			data[rng.IntN(len(data))] = pick("1", "0", "2", "-", ",", " ", "\n", ".")[0]
		}
		fast := parseFastPath("x", data)
		if fast == nil {
			continue
		}
		fastPathCount++
		if full, err := (Reader{}).parseTable("x", data, true); err != nil || !reflect.DeepEqual(fast, full) {
			t.Fatalf("the readers differ (%v) on %q", err, data)
		}
	}
	if fastPathCount < 100 {
		t.Errorf("only %d lists took the fast path", fastPathCount)
	}
}

func FuzzFile(f *testing.F) {
	for _, content := range listEquivalentVectors() {
		f.Add([]byte(content))
	}
	for content := range listInvalidFiles() {
		f.Add([]byte(content))
	}
	for _, content := range listEquivalentTables() {
		f.Add([]byte(content))
	}
	f.Add(encodeIDX([]uint32{2, 1, 2}, 0, 9, 200, 7))
	f.Fuzz(func(t *testing.T, data []byte) {
		if f := new(labelFile); f.parseRows(slices.Clone(data), 2) == nil {
			_, _ = f.matchByName([]string{"a.png", "1"})
		}
		if h, _ := parseArrayHeader("x", data); h != nil {
			_, _ = parseArrayLabels("x", data, h)
		}
		for _, r := range []Reader{{}, {Mode: Continuous, LabelColumn: "last", Columns: []string{"b", "a"}}} {
			a, err := r.parseFile("x", data)
			if err != nil {
				if _, ok := errors.AsType[*Error](err); !ok || strings.Contains(err.Error(), "\n") {
					t.Fatalf("the error %q is not one line with a source", err)
				}
				continue
			}
			size := 1
			for _, d := range a.dims {
				size *= d
			}
			count, _ := a.countVectors()
			if size == 0 || size != a.len() || a.labels != nil && a.wrappedRow == nil && len(a.labels.rows) != count {
				t.Fatalf("%d values, or their labels, do not fit the shape %v", a.len(), a.dims)
			}
			_, _ = a.getVectorShape()
			_, _ = a.convertToWeights()
			if set, err := r.encode(a, count, true); err == nil {
				features := make([]float64, size/count)
				if set.ReadFeatures(features, count-1); len(set.Vectors) != count || !(slices.Min(features) >= 0 && slices.Max(features) <= 1) {
					t.Fatalf("got %d vectors with the features %v, expected %d", len(set.Vectors), features, count)
				}
			}
		}
	})
}

func BenchmarkVector(b *testing.B) {
	b.Chdir(b.TempDir())
	rng := stats.NewRand(1, 0)
	v := hsgs.FromFunc(1<<24, func(int) bool { return rng.IntN(2) == 1 })
	for _, file := range []struct {
		name    string
		content func() []byte
	}{
		{"signs", func() []byte { return []byte(v.String()) }},
		{"int8", func() []byte { return encodeNPY("|i1", false, "16777216,", encodeElements[int8](v, 1, -1)) }},
		{"float64", func() []byte { return encodeNPY("<f8", false, "16777216,", encodeElements[float64](v, 1, -1)) }},
		{"row", func() []byte { return []byte(strings.Join(encodeElements(v, "1", "-1"), ",")) }},
		{"column", func() []byte { return []byte(strings.Join(encodeElements(v, "1", "-1"), "\n")) }},
		{"grid", func() []byte { return bytes.Join(slices.Collect(slices.Chunk([]byte(v.String()), 4096)), []byte("\n")) }},
		{"headed", func() []byte { return []byte("x\n" + strings.Join(encodeElements(v, "1", "-1"), "\n")) }},
		{"list", func() []byte { return []byte("[" + strings.Join(encodeElements(v, "1", "-1"), ", ") + "]") }},
		{"png", func() []byte { return encodePNG(RenderImage(v, Shape{4096, 4096})) }},
	} {
		b.Run(file.name, func(b *testing.B) {
			path := writeFile(b, "x", file.content())
			for b.Loop() {
				if _, err := Vector(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
