package dataset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultLabelColumn = "label"
	noColumn           = -1
)

// layout describes the rows and columns of a table.
type layout struct {
	skippedRowCount int // the number of rows above the data
	width           int
	minWidth        int // the number of columns up to the last that is read
	header          []string
	start           cell  // the first cell of the first row that could be data
	valueColumns    []int // the value columns, in the order in which they are read
	nameColumn      int   // the column of row names, or noColumn
	labelColumn     int   // the column of labels, or noColumn
	syntax          tokenSyntax
	isBoolean       []bool // by column: True and False among columns of numbers. It is nil if there are none.
	sequenceStart   *cell  // as in array
}

// inferLayout reads the first rows. Only a file, and not a literal, may have headings.
func (r Reader) inferLayout(rows *rowScanner, isFile bool) (*layout, error) {
	l := &layout{nameColumn: noColumn, labelColumn: noColumn}
	sample, err := r.sampleRows(l, rows, isFile && (r.Header == nil || *r.Header))
	if err != nil {
		return nil, err
	}
	l.width = len(sample[0])
	if len(l.header) > 1 && (r.findLabelColumn(l.header) != noColumn || rows.delimiter != ' ' && l.width > 1) {
		if l.lacksIndexHeading(sample, rows.delimiter) {
			l.header = slices.Insert(l.header, 0, "")
		}
		l.width = len(l.header) // so that an error points at a first row of another width
	} else if len(l.header) != l.width {
		l.header = nil // it is only a title
	}
	if err := r.assignColumns(l, rows, sample); err != nil {
		return nil, err
	}
	l.inferSyntax(sample, rows.delimiter)
	return l, nil
}

// inferSyntax takes a majority vote, so that an error points at the token that deviates.
func (l *layout) inferSyntax(sample [][]string, delimiter rune) {
	if l.findBooleanColumns(sample[0]); l.isBoolean != nil {
		l.syntax = numberTokens
		return
	}
	tokens := getColumn(sample, l.valueColumns[0])
	var votes [booleanTokens + 1]int
	for _, token := range tokens {
		if n, known := classifyToken(token); known {
			votes[n]++
		} else if normalized := normalizeMinus(token); len(normalized) > 2 && consistsOf(normalized[:2], "+-") {
			votes[signTokens]++ // signs with a later typo, whose exact position is then reported
		}
	}
	l.syntax = tokenSyntax(slices.Index(votes[:], slices.Max(votes[:])))
	if l.syntax == numberTokens && areJoinedBits(tokens, len(l.valueColumns), delimiter) {
		l.syntax = bitTokens
	}
}

// findBooleanColumns sets l.isBoolean if row mixes numbers with True and False, as pandas
// writes dummy variables. Only a table with a header may, since such a cell could be a typo.
func (l *layout) findBooleanColumns(row []string) {
	if l.header == nil || len(row) != l.width {
		return
	}
	isBooleanAt, booleanCount := make([]bool, l.width), 0
	for _, i := range l.valueColumns {
		if isBooleanAt[i] = isBoolean(row[i]); isBooleanAt[i] {
			booleanCount++
		}
	}
	if 0 < booleanCount && booleanCount < len(l.valueColumns) {
		l.isBoolean = isBooleanAt
	}
}

// areJoinedBits distinguishes truth tables from numbers such as 10 and 101: truth tables have
// equal lengths, and are in one column or in space-separated groups.
func areJoinedBits(tokens []string, columns int, delimiter rune) bool {
	// A token that starts with minCertainBits bits is not a number, even if it has a typo later.
	const minCertainBits, minGroupLength = 8, 4
	if len(tokens) == 0 || columns > 1 && (delimiter != ' ' || len(tokens[0]) < minGroupLength) {
		return false
	}
	long, sameLength := true, true
	for i, token := range tokens {
		endsWrap := i > 0 && i == len(tokens)-1 && consistsOf(token, "01")
		long = long && (endsWrap || len(token) >= minCertainBits && isBits(token[:minCertainBits]) && !strings.ContainsAny(token, ".,e"))
		sameLength = sameLength && isBits(token) && len(token) == len(tokens[0])
	}
	return long || sameLength
}

func findColumn(header []string, name string) int {
	return slices.IndexFunc(header, func(token string) bool { return strings.EqualFold(token, name) })
}

func (r Reader) findLabelColumn(header []string) int {
	if r.LabelColumn == "" {
		if i := findColumn(header, r.DefaultLabelColumn); i != noColumn && r.DefaultLabelColumn != "" {
			return i
		}
		return findColumn(header, defaultLabelColumn)
	}
	if isDigits(r.LabelColumn) {
		return noColumn
	}
	return findColumn(header, r.LabelColumn)
}

// parseColumnNumber converts a column number from 1, or "last", to an index below width.
func parseColumnNumber(token string, width int) (int, bool) {
	if token == "last" {
		return width - 1, true
	}
	n, err := strconv.Atoi(token)
	return n - 1, err == nil && n >= 1 && n <= width
}

// assignColumns finds the label and name columns of l. All other columns hold values.
func (r Reader) assignColumns(l *layout, rows *rowScanner, sample [][]string) error {
	src, top := rows.source, cell{line: max(l.start.line-min(l.skippedRowCount, 1), 1), column: 1}
	if l.labelColumn = r.findLabelColumn(l.header); l.labelColumn == noColumn && r.LabelColumn != "" {
		var ok bool
		if l.labelColumn, ok = parseColumnNumber(r.LabelColumn, l.width); !ok {
			return src.errorAt(top, "none of the %d columns is named %q: give --label-column with a name, a number or \"last\"", l.width, r.LabelColumn)
		}
	}
	isLabeled := l.labelColumn != noColumn || r.LabelFile != ""
	var labels []string
	if l.labelColumn != noColumn {
		labels = getColumn(sample, l.labelColumn)
	}
	mayHaveSerials := l.labelColumn != noColumn && l.width > 2 || r.LabelFile != "" && l.width > 1
	for i := range l.width {
		cells, heading := getColumn(sample, i), ""
		if l.header != nil {
			heading = l.header[i]
		}
		isDeclared := l.isIndexLevel(i) || isIdentifierHeading(heading)
		switch {
		case i == l.labelColumn:
		case l.header != nil && slices.Contains(r.Columns, heading):
			l.valueColumns = append(l.valueColumns, i)
		case l.header != nil && heading == "" && strings.Join(cells, "") == "":
		case isDeclared && l.width > 1:
			l.setNameColumn(i)
		case mayHaveSerials && (i == 0 && areSerialNumbers(readFirstColumn(sample, rows)) || l.header != nil && areSerialNumbers(cells)):
			r.reportSkip(src, top, "the identifier column", cmp.Or(heading, "1"))
			l.setNameColumn(i)
		case isRemarkHeading(heading) && l.width > 1 && !slices.ContainsFunc(cells, isValue):
			r.reportSkip(src, top, "the column", heading)
		case isLabeled && r.Columns == nil && isCategorical(cells, labels):
			return src.errorAt(top, "the column %s holds categories such as %s: convert it to numbers, as pandas.get_dummies does, or remove it",
				quoteToken(cmp.Or(heading, strconv.Itoa(i+1))), quoteToken(cells[0]))
		case l.nameColumn == noColumn && l.width > 1 && l.isNameColumn(i, cells):
			if l.nameColumn = i; i > 0 {
				r.reportSkip(src, top, "the text column", heading)
			}
		default:
			l.valueColumns = append(l.valueColumns, i)
		}
	}
	if len(l.valueColumns) == 0 {
		return src.errorAt(top, "has no column of values")
	}
	l.minWidth = 1 + max(slices.Max(l.valueColumns), l.nameColumn, l.labelColumn)
	return l.selectColumns(src, r.Columns, top)
}

// setNameColumn makes column i name the rows, unless an earlier column with a heading does.
func (l *layout) setNameColumn(i int) {
	if l.nameColumn == noColumn || l.header[l.nameColumn] == "" && l.header[i] != "" {
		l.nameColumn = i
	}
}

func getColumn(sample [][]string, i int) []string {
	var tokens []string
	for _, row := range sample {
		if i < len(row) {
			tokens = append(tokens, row[i])
		}
	}
	return tokens
}

// selectColumns restricts and reorders l.valueColumns to the given names. A header that has
// fewer than half of them is unrelated, and leaves the columns in file order.
func (l *layout) selectColumns(src source, names []string, top cell) error {
	if l.header == nil || len(names) == 0 {
		return nil
	}
	byName := make(map[string]int, len(l.valueColumns))
	for _, i := range l.valueColumns {
		byName[strings.ToLower(l.header[i])] = i
	}
	if len(byName) < len(l.valueColumns) {
		return nil // duplicate names do not determine an order
	}
	var selected []int
	var missing string
	for _, name := range names {
		if i, ok := byName[strings.ToLower(name)]; ok {
			selected = append(selected, i)
		} else {
			missing = name
		}
	}
	if len(selected) == len(names) {
		l.valueColumns = selected
	} else if 2*len(selected) >= len(names) {
		return src.errorAt(top, "the header lacks the column %s, which the model was trained on", quoteToken(missing))
	}
	return nil
}
