package dataset

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// formatTable returns a header and rowCount rows, each formatted by formatRow from its index,
// its two values and its label.
func formatTable(header string, rowCount int, formatRow func(i int, values []string, label string) string) string {
	lines := []string{header}
	for i := range rowCount {
		lines = append(lines, formatRow(i, []string{fmt.Sprint(i%7, ".5"), fmt.Sprint(i%5, ".25")}, fmt.Sprint("class", i%3)))
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), "\n") + "\n"
}

// listFeatures returns the features and the label of each vector, or the error.
func listFeatures(set *Set, err error) string {
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for i, v := range set.Vectors {
		features := make([]float64, v.Len())
		set.ReadFeatures(features, i)
		fmt.Fprintln(&text, features, set.Labels[i])
	}
	return text.String()
}

func TestIdentifierColumnsAreNotFeatures(t *testing.T) {
	t.Chdir(t.TempDir())
	const rowCount = 500
	identifiers := rand.New(rand.NewPCG(1, 1)).Perm(10 * rowCount)
	read := func(r Reader, header, delimiter string, formatPrefix func(i int) []string) string {
		r.Mode = Continuous
		return listFeatures(r.ReadLabeled(writeFile(t, "x", formatTable(header, rowCount, func(i int, values []string, label string) string {
			return strings.Join(slices.Concat(formatPrefix(i), values, []string{label}), delimiter)
		}))))
	}
	expected := read(Reader{}, "a,b,label", ",", func(int) []string { return nil })
	shuffled := func(i int) []string { return []string{fmt.Sprint(identifiers[i])} }
	sparse := func(i int) []string { return []string{fmt.Sprint(1000 * identifiers[i])} }
	for name, actual := range map[string]string{
		"shuffled subset":  read(Reader{}, "sample,a,b,label", ",", shuffled),
		"without a header": read(Reader{LabelColumn: "last"}, "", ",", shuffled),
		"camel case":       read(Reader{}, "PassengerId,a,b,label", ",", sparse),
		"readr":            read(Reader{}, "...1,a,b,label", ",", sparse),
		"write.table":      read(Reader{}, `"a" "b" "label"`, " ", sparse),
		"with tabs":        read(Reader{}, "a\tb\tlabel", "\t", func(i int) []string { return []string{fmt.Sprint("row", i)} }),
		"MultiIndex":       read(Reader{}, ",,a,b,label", ",", func(i int) []string { return []string{fmt.Sprint(i / 6), fmt.Sprint(i % 6)} }),
	} {
		if actual != expected {
			t.Errorf("%s: got %.200s, expected %.200s", name, actual, expected)
		}
	}
	if actual := read(Reader{}, "price,a,b,label", ",", sparse); len(strings.Fields(actual)) != 4*rowCount {
		t.Errorf("distinct integers from a wide range are not read as a feature: %.200s", actual)
	}
}

func TestRemarksAndClassNamesAreSkipped(t *testing.T) {
	t.Chdir(t.TempDir())
	read := func(heading string, formatCell func(i int) string) string {
		return listFeatures(Reader{Mode: Continuous}.ReadLabeled(writeFile(t, "x", formatTable("a,b,label,"+heading, 12, func(i int, values []string, label string) string {
			return strings.Join(append(values, label, formatCell(i)), ",")
		}))))
	}
	expected := read("", func(int) string { return "" })
	for heading, cells := range map[string][]string{"Remarks": {"", "checked", "", "", "blurred"}, "species": {"x", "y", "z"}} {
		if actual := read(heading, func(i int) string { return cells[i%len(cells)] }); actual != expected {
			t.Errorf("%s: got %s, expected %s", heading, actual, expected)
		}
	}
}

func TestNoFeatureColumnIsDropped(t *testing.T) {
	t.Chdir(t.TempDir())
	read := func(cells ...string) string {
		return listFeatures(Reader{Mode: Continuous}.ReadLabeled(writeFile(t, "x", formatTable("c,a,b,label", 12, func(i int, values []string, label string) string {
			return strings.Join(slices.Concat([]string{cells[i%len(cells)]}, values, []string{label}), ",")
		}))))
	}
	for expected, cells := range map[string][]string{
		`the column "c" holds categories such as "m"`: {"m", "f"},
		`"1.5%" is not a finite number`:               {"1.5%", "20%"},
		`"5,880.0" is not a finite number`:            {`"5,880.0"`, `"1,200.5"`},
		read("1", "0", "0"):                           {"True", "False", "False"},
	} {
		if actual := read(cells...); !strings.Contains(actual, expected) {
			t.Errorf("%q: got %s, expected %s", cells, actual, expected)
		}
	}
}

func TestLabelsAsPandasSavesThem(t *testing.T) {
	t.Chdir(t.TempDir())
	const plain, named, shuffled = "1,1\n1,-1\n-1,1\n", ",a,b\n0,1,1\n1,1,-1\n2,-1,1\n", ",a,b\n7,1,1\n4,1,-1\n9,-1,1\n"
	for _, test := range []struct{ table, labels, expected string }{
		{plain, "0\nu\nv\nu\n", "[u v u]"},
		{plain, `["u", "v", "u"]`, "[u v u]"},
		{plain, "0\n1\n0\n1\n", "has 4 labels for the 3 vectors of x: if the first is the header"},
		{plain, "u\n<NA>\nv\n", "the label is missing"},
		{plain, "cat\ndog\nCat\n", `y:3:1: the labels "Cat" and "cat" at 1:1 could be one class or two`},
		{plain, "a\nb\nA\n", "[a b A]"},
		{named, "0\n1\n0\n1\n", "[1 0 1]"},
		{shuffled, ",0\n0,1\n1,0\n2,1\n", "[1 0 1]"},
		{shuffled, ",0\n4,0\n7,1\n9,1\n", "[1 0 1]"},
		{shuffled, ",0\n4,0\n7,1\n8,1\n", `has no label for "9"`},
		{named, ",y\n2,0\n0,1\n1,1\n", "or be the index of a shuffled table"},
		{named, "id,y\n2,0\n0,1\n1,1\n", "[1 1 0]"},
	} {
		set, err := Reader{LabelFile: writeFile(t, "y", test.labels)}.ReadLabeled(writeFile(t, "x", test.table))
		actual := fmt.Sprint(err)
		if err == nil {
			actual = fmt.Sprint(set.Labels)
		}
		if !strings.Contains(actual, test.expected) {
			t.Errorf("%q with %q: got %s, expected %s", test.table, test.labels, actual, test.expected)
		}
	}
}

func TestLengthDecidesAFirstZero(t *testing.T) {
	t.Chdir(t.TempDir())
	for length, expected := range map[int]string{4: "[+--+]", 3: "[--+]", 5: "could be data or the header", 0: "could be data or the header"} {
		r := Reader{GetLength: func() int { return length }}
		if actual := formatSet(r.ReadVectors(writeFile(t, "x", "0\n1\n1\n0\n"))); !strings.Contains(actual, expected) {
			t.Errorf("length %d: got %s, expected %s", length, actual, expected)
		}
	}
	if actual := formatSet(Vectors(writeFile(t, "x", "0\nTrue\nFalse\n"))); !strings.Contains(actual, "[-+]") {
		t.Errorf("got %s for a header above booleans, expected [-+]", actual)
	}
}

func TestRandomTablesHaveAConsistentShape(t *testing.T) {
	tokens := []string{"", "0", "1", "-1", "2.5", "True", "label", "id", "notes", "m", "f", "5%", "NA"}
	rng := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		var content strings.Builder
		columns, delimiter := make([][]string, 1+rng.IntN(4)), string(",;\t "[rng.IntN(4)])
		for j := range columns {
			columns[j] = tokens[rng.IntN(len(tokens)):]
			columns[j] = columns[j][:min(2, len(columns[j]))]
		}
		for i := range 1 + rng.IntN(12) {
			var row []string
			for _, choices := range columns[:len(columns)-rng.IntN(20)/19] {
				if i == 0 {
					choices = tokens
				}
				row = append(row, choices[rng.IntN(len(choices))])
			}
			fmt.Fprintln(&content, strings.Join(row, delimiter))
		}
		r := []Reader{{}, {LabelFile: "y"}, {LabelColumn: "last"}, {GetLength: func() int { return 3 }}}[rng.IntN(4)]
		a, err := r.parseTable("x", []byte(content.String()), true)
		if err == nil && (a.len() != a.dims[0]*a.dims[1] || a.names != nil && len(a.names) != a.dims[0] || a.labels != nil && len(a.labels.rows) != a.dims[0]) {
			t.Fatalf("%q: %d values and the names %q do not fit the shape %v", content.String(), a.len(), a.names, a.dims)
		}
	}
}
