package dataset

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/hsgs"
)

const expectedTable = "[+-- --+ ++-] [1 0 1]"

// listEquivalentTables holds three labeled vectors in equivalent formats.
func listEquivalentTables() map[string]string {
	return map[string]string{
		"remarks":        "a,b,c,label,remark\n1,-1,-1,1,ok\n-1,-1,1,0,faint\n1,1,-1,1,ok\n",
		"signs":          "a,b,c,label\n1,-1,-1,1\n-1,-1,1,0\n1,1,-1,1\n",
		"bits":           "label,a,b,c\n1.0,0,1,1\n-0,1,1,0\n+1,0,0,1\n",
		"gray":           "a,b,c,Label\n0,16,8,1\n9,12,7,0\n3,0,15,1\n",
		"decimal commas": "Trial of 3 May;;;\n;;;\na;b;c;label\n0,1;0,9;0,8;1,0\n0,7;0,6;0,2;0,0\n0,1;0,3;0,9;1,0\n",
		"index":          ",a,b,c,label\n7,1,-1,-1,1\n3,-1,-1,1,0\n5,1,1,-1,1\n",
		"id":             "a,b,ID,c,label\n1,-1,7,-1,1\n-1,-1,3,1,0\n1,1,5,-1,1\n",
		"unnamed index":  "n,a,b,c,label\n1,0,9,9,1\n2,9,9,0,0\n3,0,0,9,1\n",
		"saved thrice":   ",Unnamed: 0.1,Unnamed: 0,a,b,c,label\n0,0,7,0,9,9,1\n1,1,3,9,9,0,0\n2,2,5,0,0,9,1\n",
		"index and id":   ",id,a,b,c,label\n0,7,0,9,9,1\n1,3,9,9,0,0\n2,5,0,0,9,1\n",
		"id and file":    "id,file,a,b,c,label\n7,u,0,9,9,1\n3,v,9,9,0,0\n5,w,0,0,9,1\n",
		"quote in notes": "# the \"best\" run\na,b,c,label\n1,-1,-1,1\n-1,-1,1,0\n# later,\"faint\n1,1,-1,1\n",
		"quoted savetxt": "# \"a\" \"b\" \"c\" \"label\"\n1 -1 -1 1\n-1 -1 1 0\n# a \"note\n1 1 -1 1\n",
		"numbered":       "0,1,2,label\n1,-1,-1,1\n-1,-1,1,0\n1,1,-1,1\n",
		"savetxt":        "# a b c label\n1 -1 -1 1\n-1 -1 1 0\n1 1 -1 1\n",
		"empty column":   "a,,b,c,label,\n1,,-1,-1,1,\n-1,,-1,1,0,\n,,,,,\n1,,1,-1,1,\n",
		"joined":         "pattern,label\n011,1\n110,0\n001,1\n",
		"named":          "who,pattern,label\n\"x, y\",+--,1\nz,--+,0\nw,++-,1\n",
		"integer labels": "k,label\n3/3,1\n6/3,0\n1/3,1\n",
	}
}

func formatSet(set *Set, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(set.Vectors, set.Labels)
}

func TestTableVariants(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range listEquivalentTables() {
		if got := formatSet(Labelled(writeFile(t, "x", content))); got != expectedTable {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestLabelColumnsAndFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "x.npy", encodeNPY("|u1", false, "3, 3", []uint8{0, 255, 200, 130, 255, 0, 9, 0, 128}))
	writeFile(t, "xy.npy", encodeNPY("<f4", true, "3, 4", []float32{1, -1, 1, -1, -1, 1, -1, 1, -1, 1, 0, 1}))
	for path, r := range map[string]Reader{
		"xy.npy": {LabelColumn: "last"},
		writeFile(t, "target.csv", "0,1,2,target\n0,9,9,1\n9,9,0,0\n0,0,9,1\n"):            {LabelColumn: "last"},
		writeFile(t, "y.csv", "y,0,1,2\n1,0,9,9\n0,9,9,0\n1,0,0,9\n"):                      {LabelColumn: "1"},
		writeFile(t, "first.csv", "1,1,-1,-1\n0,-1,-1,1\n1,1,1,-1\n"):                      {LabelColumn: "1"},
		writeFile(t, "class.csv", "c,x,b,a,class\n-1,5,-1,1,1\n1,5,-1,-1,0\n-1,5,1,1,1\n"): {LabelColumn: "class", Columns: []string{"a", "b", "c"}},
	} {
		if got := formatSet(r.ReadLabeled(path)); got != expectedTable {
			t.Errorf("%s: got %s", path, got)
		}
	}
	for _, labels := range []string{
		"1\n0\n1\n", "1,0,1", "y\n1\n0\n1", ",y\n0,1\n1,0\n2,1\n", "[1 0 1]",
		string(encodeNPY("<i8", false, "3,", []int64{1, 0, 1})),
		string(encodeNPY("<U2", false, "3,", []rune{'1', 0, '0', 0, '+', '1'})),
	} {
		if got := formatSet(Reader{LabelFile: writeFile(t, "y", labels)}.ReadLabeled("x.npy")); got != expectedTable {
			t.Errorf("%q: got %s", labels, got)
		}
	}
	_, err := Reader{LabelFile: writeFile(t, "y", "1\n0\n")}.ReadLabeled("x.npy")
	expectError(t, err, "y: has 2 labels for the 3 vectors of x.npy")
	_, err = Reader{LabelFile: writeFile(t, "y", "2\n1\n0\n1\n")}.ReadLabeled("x.npy")
	expectError(t, err, "y: has 4 labels")
	for _, short := range []string{"digit\n1\n0\n", "Label\ncat\ndog\n"} {
		_, err = Reader{LabelFile: writeFile(t, "y", short)}.ReadLabeled("x.npy")
		expectError(t, err, "y: has 2 labels")
	}
	_, err = Labelled("x.npy")
	expectError(t, err, "give --labels")
}

func TestLabelsMatchByName(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "d/10.txt", "+--")
	writeFile(t, "d/2.txt", "--+")
	writeFile(t, "d/licence plate.pbm", "P1 3 1 001")
	writeFile(t, "x", "name,a,b,c\n10,1,-1,-1\n2,-1,-1,1\nlicence plate,1,1,-1\n")
	writeFile(t, "shuffled", ",a,b,c\n2,1,-1,-1\n0,-1,-1,1\n1,1,1,-1\n")
	for _, test := range []struct{ data, labels, expected string }{
		{"d", "file,label\n2.txt,0\n10.txt,1\nlicence plate.pbm,1\n", expectedTable},
		{"d", "label,file\n0,d/2.txt\n1,d/10.txt\n1,d/licence plate.pbm\n", expectedTable},
		{"d", "Run 4\n\nnote,file,,label\nok,2.txt,,0\n,10.txt,,1\nok,licence plate.pbm,,1\n", expectedTable},
		{"d", "Run 4\nimage,class\n2.txt,0\n10.txt,1\nlicence plate.pbm,1\n", expectedTable},
		{"x", "Label\nn\u00e9 1\nb\nne\u0301 1\n", "[n\u00e9 1 b n\u00e9 1]"},
		{"d", "file,label\n2.txt,\n10.txt,1\n", ":2:1: the row has 1 cell, but the header has 2"},
		{"d", "10.txt,1\n2.txt,\nlicence plate.pbm,1\n", ":2:1: the row has 1 cell"},
		{"d", "2.txt 0\n\"licence plate.pbm\" 1\n10.txt 1\n", expectedTable},
		{"x", "a\nb c\nd e f\n", "[a b c d e f]"},
		{"d", "2,0\nlicence plate,1\nunused,0\n10,1\n", expectedTable},
		{"x", "id;label\n2;0\n10;1\nlicence plate;1\n", expectedTable},
		{"x", ",label\n0,1\n1,0\n2,1\n", expectedTable},
		{"shuffled", "id,y\n0,0\n1,1\n2,1\n", expectedTable},
		{"shuffled", ",y\n0,0\n1,1\n2,1\n", "could number the rows or name the vectors"},
		{"d", "2.txt,0\n10.txt,1\nother.pbm,1\n", `has no label for "licence plate.pbm"`},
		{"d", "2.txt,0\n10.txt,1\n2.txt,1\n", `has no label for "licence plate.pbm"`},
		{"d", "2,0\n10,1\nlicence plate,1\n2,1\n", `:4:1: "2" has two labels`},
	} {
		if got := formatSet(Reader{LabelFile: writeFile(t, "d/labels.csv", test.labels)}.ReadLabeled(test.data)); !strings.Contains(got, test.expected) {
			t.Errorf("%q: got %s, expected %s", test.labels, got, test.expected)
		}
	}
}

func TestInvalidTables(t *testing.T) {
	t.Chdir(t.TempDir())
	signRows, grayRows := strings.Repeat("1,-1,0\n-1,1,1\n", 200), strings.Repeat("0,16,0\n12,3,1\n", 200)
	for content, expected := range map[string]string{
		"a,b,class\n1,1,0\n":                    `x:1:1: none of the 3 columns is named "label"`,
		"a,b,label\n1,1\n1,1,0\n":               "x:2:3: the row has 2 cells, but the header has 3",
		"a,b,label\n1,1,0\n1,1,0,1\n":           "x:3:7: the row has 4 cells",
		"a,b,label\nx,y,0\n1,1,0\n":             `x:2:1: "x"`,
		"a,b,label\n1,1,0\n1,1,NaN\n":           "x:3:5: the label is missing",
		"a,b,label\n" + signRows + "1,11,0\n":   `x:402:3: "11" is not 1 or -1`,
		"a,b,label\n" + signRows + "1,0,0\n":    `x:402:3: "0" conflicts with "-1"`,
		"a,b,label\n" + grayRows + "0,160,0\n":  `x:402:3: value "160" moves the threshold to 80`,
		"a,b,label\n" + grayRows + "-999,1,0\n": `x:402:1: value "-999" moves`,
	} {
		_, err := Labelled(writeFile(t, "x", content))
		expectError(t, err, expected)
	}
	_, err := Reader{Columns: []string{"a", "b", "c"}}.ReadVectors(writeFile(t, "x", "b,a,d\n1,1,1\n"))
	expectError(t, err, `lacks the column "c"`)
}

func TestThresholdRuleIsReused(t *testing.T) {
	t.Chdir(t.TempDir())
	set, err := Labelled(writeFile(t, "x", listEquivalentTables()["gray"]))
	if err != nil || !reflect.DeepEqual(*set.Grey, ThresholdRule{Threshold: 8, Low: 0, High: 16}) {
		t.Fatal(set, err)
	}
	r := Reader{Grey: set.Grey}
	for content, expected := range map[string]string{
		"0,7,9":                             "[++-]",
		"0,7,3":                             "[+++]", // thresholded at 8, not at its own midpoint
		"1,-1,1":                            "[+-+]",
		string(encodeGrayPNG(3, 0, 255, 9)): "[-+-]",
		"0,1,1":                             "ranged from 0 to 16",
		"0,255,9":                           `x:1:3: "255"`,
	} {
		if got := formatSet(r.ReadVectors(writeFile(t, "x", content))); !strings.Contains(got, expected) {
			t.Errorf("%q: got %s, expected %s", content, got, expected)
		}
	}
	if got := formatSet(Reader{Grey: &ThresholdRule{Threshold: 2}}.ReadVectors("0,1,2,250")); got != "[++--] []" {
		t.Errorf("a given threshold gave %s", got)
	}
}

func TestThresholdOutsideRangeIsRejected(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := Reader{Grey: &ThresholdRule{Threshold: 128}}.ReadLabeled(writeFile(t, "x", listEquivalentTables()["gray"]))
	expectError(t, err, "from 0 to 16, so --grey-threshold 128")
}

func TestDirectories(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "d/1/a.PNG", encodeGrayPNG(3, 255, 0, 0))
	writeFile(t, "d/1/b.txt", "001")
	writeFile(t, "d/0/c.pbm", "P1 3 1 110")
	writeFile(t, "d/0/.hidden.png", "")
	writeFile(t, "d/README.txt", "Three bars.")
	set, err := Labelled("d")
	if got := formatSet(set, err); got != "[--+ +-- ++-] [0 1 1]" {
		t.Fatal(got)
	}
	if !slices.Equal(set.Names, []string{"0/c.pbm", "1/a.PNG", "1/b.txt"}) || set.Shape != (Shape{3, 1}) {
		t.Errorf("names %v, shape %v", set.Names, set.Shape)
	}
	_, err = Labelled("d/1")
	expectError(t, err, "has no labels")
	writeFile(t, "d/1/tall.png", encodeGrayPNG(1, 255, 0, 0))
	_, err = Labelled("d")
	expectError(t, err, "tall.png: has 1x3 pixels, but")

	writeFile(t, "numbered/2.txt", "+-")
	writeFile(t, "numbered/03.txt", "-+")
	_, err = Reader{LabelFile: writeFile(t, "y", "a\nb\n")}.ReadLabeled("numbered")
	expectError(t, err, "could list 2.txt before or after 03.txt")
	writeFile(t, "padded/02.txt", "+-")
	writeFile(t, "padded/10.txt", "-+")
	if got := formatSet(Reader{LabelFile: "y"}.ReadLabeled("padded")); got != "[+- -+] [a b]" {
		t.Errorf("a directory with a file of labels gave %s", got)
	}

	writeFile(t, "bits/a.csv", "1,1,1")
	writeFile(t, "bits/b.csv", "0,1,0")
	if got := formatSet(Vectors("bits")); got != "[--- +-+] []" {
		t.Errorf("a directory of truth tables gave %s", got)
	}
	writeFile(t, "bits/c.txt", "++-")
	_, err = Vectors("bits")
	expectError(t, err, "use one notation")
}

func TestManyVectors(t *testing.T) {
	t.Chdir(t.TempDir())
	for arg, expected := range map[string]string{
		"all/2":                              "[++ +- -+ --] [0 1 2 3]",
		"+-+":                                "[+-+] [0]",
		writeFile(t, "column", "1\n-1\n1\n"): "[+-+] [0]",
		writeFile(t, "lines", "++-\n-+-\n"):  "[++- -+-] [0 1]",
		writeFile(t, "named", "p,1,-1\nq,-1,-1\n"):                                                "[+- --] [p q]",
		writeFile(t, "labels", "1/2\n2/2\n"):                                                      "[+- -+] [1/2 2/2]",
		writeFile(t, "lists", "[1, -1]\n[-1, 1]\n"):                                               "[+- -+] [0 1]",
		writeFile(t, "stack", encodeNPY("|i1", false, "2, 2, 2", []int8{0, 1, 1, 0, 1, 1, 0, 0})): "[+--+ --++] [0 1]",
	} {
		set, err := Vectors(arg)
		if err != nil || fmt.Sprint(set.Vectors, set.Names) != expected {
			t.Errorf("%s: got %v, %v; expected %s", arg, set, err, expected)
		}
	}
	every, _ := Vectors("all/16")
	if cross, _ := Vector("626/16"); !every.Vectors[626].Equal(cross) || !every.Vectors[0].Equal(hsgs.Ones(16)) {
		t.Error("all/16 is not in the order of the integer labels")
	}
	_, err := Vectors("all/40")
	expectError(t, err, "from 1 to 22")
	for _, header := range []string{"name,a,b,c", "neuron,0,1,2"} {
		rows, names, err := Reader{}.ReadWeightRows(writeFile(t, "w", header+"\nu,0.5,2,1\nv,-1,0,1\n"))
		if got := fmt.Sprint(rows, names, err); got != "[[0.5 2 1] [-1 0 1]] [u v] <nil>" {
			t.Error(got)
		}
	}
}

func TestUnexpectedLabelsAndShapes(t *testing.T) {
	t.Chdir(t.TempDir())
	r := Reader{KnownLabels: []string{"0", "1"}, DefaultLabelColumn: "class", Shape: Shape{3, 2}}
	_, err := r.ReadVectors(writeFile(t, "x", "a,b,class\n1,1,1.0\n1,-1,l\n"))
	expectError(t, err, `x:3:6: the label "l" is not among the 2`)
	writeFile(t, "d/cat/a.txt", "+-")
	_, err = r.ReadVectors("d")
	expectError(t, err, `a.txt: the label "cat"`)
	_, err = r.ReadVectors(writeFile(t, "x", encodeGrayPNG(2, 0, 0, 0, 255, 255, 255)))
	expectError(t, err, "has 2x3 pixels, expected 3x2")
}

func TestClasses(t *testing.T) {
	set := Set{Labels: []string{"cat", "10", "9", "-1", "bat", "9"}}
	if got := set.Classes(); !slices.Equal(got, []string{"-1", "9", "10", "bat", "cat"}) {
		t.Error(got)
	}
}
