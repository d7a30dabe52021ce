package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/internal/npy"
)

var validPointTables = []string{
	"0,1\n-2.5,3\n",
	"# angles\r\n0  1\r\n\r\n −2.5 3e0\r\n",
	",b,a,note\n0,1,0,\"x, y\"\n1,3,-2.5,z\n",
	"\"a\";\"b\";\n0;1;\n-2.5;3;\n;;\n",
	"# b,a\n1,0\n3,-2.5 # last\n",
	"A\tb\r0\t1\r-2.5\t3",
}

func TestParsePoints(t *testing.T) {
	for _, source := range validPointTables {
		if points, err := parsePoints(source, []string{"a", "b"}); err != nil || fmt.Sprint(points) != "[[0 1] [-2.5 3]]" {
			t.Errorf("%q: got %v, %v", source, points, err)
		}
	}
	for source, expected := range map[string]string{
		"a,b\n":            "no points",
		"1,2,3":            "line 1: found 3 columns for 2 parameters (a, b)",
		"a,c\n1,2":         "no column for the parameter b",
		"a,b,a\n1,2,3":     "two columns named a",
		"1,2\n3":           "line 2: found 1 cell, but the first row has 2",
		"a;b\n0,5;1":       `line 2: the value "0,5" of a has a comma; write decimals with a point`,
		"1,2\n#DIV/0!,3":   `line 2: the value "#DIV/0!" of a`,
		"0,1\n0.5,1e-05\n": "could be a point or the header that pandas gives",
		"1,nan":            `"nan" of b`,
		"a,\"b\n":          "quotation mark",
	} {
		if _, err := parsePoints(source, []string{"a", "b"}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", source, err, expected)
		}
	}
}

func TestPointsDetectsArraysByContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "points")
	for _, test := range []struct {
		shape      []int
		parameters []string
		expected   string
	}{
		{[]int{2, 2}, []string{"a", "b"}, "[[0 1] [1 0]] <nil>"},
		{[]int{4}, []string{"a"}, "[[0] [1] [1] [0]] <nil>"},
		{[]int{4}, []string{"a", "b", "c", "d"}, "[[0 1 1 0]] <nil>"},
		{[]int{2, 2}, []string{"a"}, "found 2 columns for 1 parameter (a)"},
	} {
		var file bytes.Buffer
		if err := npy.WriteFloats(&file, []float64{0, 1, 1, 0}, test.shape...); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Points(path, test.parameters)); !strings.HasSuffix(got, test.expected) {
			t.Errorf("shape %v: got %s, expected %s", test.shape, got, test.expected)
		}
	}
}

func FuzzParsePoints(f *testing.F) {
	for _, source := range validPointTables {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		points, _ := parsePoints(source, []string{"a", "b"})
		for _, point := range points {
			if len(point) != 2 {
				t.Fatalf("%q gave the point %v", source, point)
			}
		}
	})
}
