package dataset

import (
	"encoding/json/v2"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/qneuron/qneuron/internal/text"
)

// labelFile holds labels that are stored separately from their vectors.
type labelFile struct {
	source
	labels []cell
	// keys, if the file has a second column, holds the name or number of each label's vector.
	keys       []cell
	keyHeading string
}

// attachLabels reads the labels of a from r.LabelFile.
func (r Reader) attachLabels(a *array) error {
	count, _ := a.countVectors()
	file, err := readLabelFile(r.LabelFile, count)
	if err != nil {
		return err
	}
	// pandas writes the header 0 above an unnamed series. Above numbers, and unless the vectors
	// have a header too, it could be a label too many.
	if file.keys == nil && len(file.labels) == count+1 && file.labels[0].text == "0" && file.labels[0].line > 0 && (r.Header == nil || *r.Header) {
		if r.Header == nil && a.columns == nil && isValue(file.labels[1].text) {
			return file.errorAt(file.labels[0], "has %d labels for the %d vectors of %s: if the first is the header that pandas writes, remove it", count+1, count, a.source)
		}
		file.labels = file.labels[1:]
	}
	cells, err := file.matchByName(a.names)
	switch {
	case cells != nil || err != nil:
	case len(file.labels) != count:
		err = file.errorf("has %d labels for the %d vectors of %s", len(file.labels), count, a.source)
	case isDirectory(string(a.source)):
		err = a.checkNameOrder()
		fallthrough
	default:
		cells = file.labels
	}
	if err != nil {
		return err
	}
	a.labels = new(labelList)
	for _, c := range cells {
		if err := a.labels.appendLabel(file.source, c); err != nil {
			return err
		}
	}
	return nil
}

var digitRuns = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d+`)
})

// checkNameOrder rejects names such as 2.png and 10.png, whose lexical and numeric orders
// differ.
func (a *array) checkNameOrder() error {
	byNumber := func(name string) string {
		return digitRuns().ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%020s", digits) })
	}
	for i := 1; i < len(a.names); i++ {
		if first, second := a.names[i-1], a.names[i]; first < second && byNumber(first) > byNumber(second) {
			return a.errorf("a file of labels could list %s before or after %s: put each file's name beside its label, or pad the numbers with zeros", second, first)
		}
	}
	return nil
}

// matchByName returns the label of each of the names. It returns nil if f.keys are not such
// names, in which case the labels match by order.
func (f *labelFile) matchByName(names []string) ([]cell, error) {
	keys := make([]string, len(f.keys))
	for i, key := range f.keys {
		keys[i] = key.text
	}
	if len(keys) == 0 || len(names) == 0 || slices.Equal(keys, names) {
		return nil, nil
	}
	numbers := !slices.ContainsFunc(keys, func(key string) bool { return !isDigits(key) })
	isRowIndex := func(cells []string) bool { return isSequence(cells, 0) || isSequence(cells, 1) }
	keysAreIndex, namesAreIndex := isRowIndex(keys), isRowIndex(names)
	rows, missing := locateKeys(names, keys)
	if missing >= 0 {
		keys = getStems(keys)
		rows, missing = locateKeys(getStems(names), keys)
	}
	switch {
	case missing >= 0 && numbers && (keysAreIndex || namesAreIndex || !isDigits(names[missing])):
		return nil, nil
	case missing >= 0:
		return nil, f.errorf("has no label for %s", quoteToken(names[missing]))
	case f.keyHeading == "" && namesAreIndex && !slices.IsSorted(rows):
		return nil, f.errorAt(f.keys[0], "the numbers beside the labels could name the vectors, or be the index of a shuffled table: name their column \"id\", or remove it")
	case f.keyHeading == "" && keysAreIndex && !slices.IsSorted(rows):
		return nil, f.errorAt(f.keys[0], "%s starts a sequence that could number the rows or name the vectors: name its column \"id\", or remove it", f.keys[0])
	}
	first := map[string]int{}
	for i, key := range keys {
		if other, duplicate := first[key]; duplicate && NormalizeLabel(f.labels[other].text) != NormalizeLabel(f.labels[i].text) {
			return nil, f.errorAt(f.keys[i], "%s has two labels", f.keys[i])
		}
		first[key] = i
	}
	cells := make([]cell, len(rows))
	for i, row := range rows {
		cells[i] = f.labels[row]
	}
	return cells, nil
}

// locateKeys returns the index in keys of each name, and −1. If a name is not among the keys,
// missing is its index in names.
func locateKeys(names, keys []string) (rows []int, missing int) {
	rowOf := make(map[string]int, len(keys))
	for row, key := range keys {
		rowOf[key] = row
	}
	for i, name := range names {
		row, ok := rowOf[name]
		if !ok {
			return nil, i
		}
		rows = append(rows, row)
	}
	return rows, -1
}

func getStems(names []string) []string {
	stems := make([]string, len(names))
	for i, name := range names {
		stems[i] = name[strings.LastIndexAny(name, `/\`)+1:]
		if isDataFile(name) {
			stems[i] = strings.TrimSuffix(stems[i], path.Ext(name))
		}
	}
	return stems
}

// readLabelFile uses the expected number of labels to resolve ambiguous layouts.
func readLabelFile(path string, expected int) (*labelFile, error) {
	f := &labelFile{source: source(path)}
	data, _, err := readSource(path, true)
	if err != nil {
		return nil, err
	}
	if h, err := parseArrayHeader(f.source, data); err != nil {
		return nil, err
	} else if h != nil {
		f.labels, err = parseArrayLabels(f.source, data, h)
		return f, err
	}
	if data, err = decodeText(f.source, data); err != nil {
		return nil, err
	}
	if isBracketed(data) {
		return f, f.parseList(data)
	}
	return f, f.parseRows(data, expected)
}

// parseRows parses a row or a column of labels, with an optional header and column of keys.
func (f *labelFile) parseRows(data []byte, expected int) error {
	var table [][]cell
	var header []string // only if it names the label column
	rows := newRowScanner(f.source, data)
	for rows.scanRow() {
		if header == nil && findColumn(rows.fields, defaultLabelColumn) != noColumn && (rows.delimiter != ' ' || len(rows.fields) == 1) {
			header, table = slices.Clone(rows.fields), nil
			continue
		}
		row := make([]cell, len(rows.fields))
		for i := range row {
			row[i] = rows.getCell(i)
		}
		// Spaces are part of a label, unless they follow a file name or a single row holds all labels.
		holdsAll := len(table) == 0 && len(row) == expected && !rows.hasMore()
		if rows.delimiter == ' ' && (header != nil || !holdsAll && !isDataFile(row[0].text)) {
			row[0].text, row = strings.Join(rows.fields, " "), row[:1]
		}
		table = append(table, row)
	}
	width, label, key, reference := 2, 1, 0, "the last"
	switch {
	case rows.err != nil:
		return rows.err
	case header != nil:
		width, label, key, reference = len(header), findColumn(header, defaultLabelColumn), slices.IndexFunc(header, isIdentifierHeading), "the header"
		if key == noColumn && width > 1 {
			key = 1 - min(label, 1) // the first other column
		}
		if key != noColumn {
			f.keyHeading = header[key]
		}
	case len(table) > 1 && len(table[len(table)-1]) == 2:
		table = table[slices.IndexFunc(table, func(row []cell) bool { return len(row) > 1 }):]
	default:
		f.labels, table = slices.Concat(table...), nil
	}
	for _, row := range table {
		if len(row) <= max(label, key) || len(row) > width {
			return f.errorAt(row[0], "the row has %s, but %s has %d", text.Plural(len(row), "cell"), reference, width)
		}
		if f.labels = append(f.labels, row[label]); key != noColumn {
			f.keys = append(f.keys, row[key])
		}
	}
	if header == nil && f.hasHeader(expected) {
		if f.labels = f.labels[1:]; f.keys != nil {
			f.keyHeading, f.keys = f.keys[0].text, f.keys[1:]
		}
	}
	return nil
}

// hasHeader reports whether the first label is a header. Text above a numeric column is a
// header even if the labels are then fewer than expected, so that it cannot hide a missing
// label.
func (f *labelFile) hasHeader(expected int) bool {
	if len(f.labels) < 2 {
		return false
	}
	if f.keys != nil && f.keys[0].text == "" { // above pandas' index
		return true
	}
	first, rest := f.labels[0].text, f.labels[1:]
	if isValue(first) || slices.ContainsFunc(rest, func(c cell) bool { return c.text == first }) {
		return false
	}
	return len(rest) == expected || len(rest) > 1 && !isMissing(first) && !slices.ContainsFunc(rest, func(c cell) bool { return !isValue(c.text) })
}

func (f *labelFile) parseList(data []byte) error {
	var texts []string
	if json.Unmarshal(data, &texts) == nil {
		for i, label := range texts {
			f.labels = append(f.labels, cell{text: label, index: "index " + strconv.Itoa(i)})
		}
		return nil
	}
	a, err := parseBrackets(f.source, data)
	if err != nil {
		return err
	}
	if a.kind != numberValues {
		return f.errorf("labels in brackets must be numbers or JSON strings: write one label per line")
	}
	for i := range a.len() {
		f.labels = append(f.labels, cell{text: formatNumber(a.at(i)), index: "index " + strconv.Itoa(i)})
	}
	return nil
}

// NormalizeLabel normalizes a label as in [Set.Labels], so that 1, +1 and 1.0 are equal.
func NormalizeLabel(token string) string {
	token = norm.NFC.String(strings.TrimSpace(token)) // macOS stores directory names in decomposed form
	normalized := normalizeMinus(token)
	// 1,0 is 1 with a decimal comma, but 1,000 may be a thousand.
	if integer, fraction, ok := strings.Cut(normalized, ","); ok && consistsOf(fraction, "0") && len(fraction) != 3 {
		normalized = integer
	}
	// Larger integers are identifiers, whose last digits a float64 would lose.
	if v, ok := parseNumber(normalized); ok && v > -1e15 && v < 1e15 {
		return formatNumber(v)
	}
	return token
}

// labelList holds the label of each row, and the first occurrence of each spelling.
type labelList struct {
	rows             []string
	column           string
	normalized       map[string]string
	firstOccurrences []labelOccurrence
}

type labelOccurrence struct {
	source
	cell
}

func (l *labelList) appendLabel(src source, c cell) error {
	label, seen := l.normalized[c.text]
	if !seen {
		// Unlike NaN and n/a, "none" is a common class name.
		if isMissing(c.text) && !strings.EqualFold(c.text, "none") {
			return src.errorAt(c, "the label is missing (%s)", c)
		}
		if l.normalized == nil {
			l.normalized = map[string]string{}
		}
		c.text = strings.Clone(c.text) // a substring would keep its entire row in memory
		label = NormalizeLabel(c.text)
		l.normalized[c.text], l.firstOccurrences = label, append(l.firstOccurrences, labelOccurrence{src, c})
	}
	l.rows = append(l.rows, label)
	return nil
}

func (l *labelList) checkKnown(known []string) error {
	for _, first := range l.firstOccurrences {
		if known != nil && !slices.Contains(known, l.normalized[first.text]) {
			return first.errorAt(first.cell, "the label %s is not among the %d that the model was trained on", first.cell, len(known))
		}
	}
	return nil
}

// checkSpellings rejects two labels that differ only in case, spacing or a final period, since
// they would split a class. Short ones, such as the letters A and a, are often distinct classes.
func (l *labelList) checkSpellings() error {
	const minLength = 3
	firstByKey := map[string]labelOccurrence{}
	for _, occurrence := range l.firstOccurrences {
		label := l.normalized[occurrence.text]
		key := strings.TrimSuffix(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(label))), " "), ".")
		if first, ok := firstByKey[key]; ok && len(key) >= minLength && l.normalized[first.text] != label {
			return occurrence.errorAt(occurrence.cell, "the labels %s and %s could be one class or two: spell them alike, or rename one", occurrence.cell, first.formatWithPosition())
		}
		firstByKey[key] = occurrence
	}
	return nil
}
