package dataset

import (
	"bytes"
	"strings"
)

type tableReader struct {
	*tokenReader
	layout *layout
	rows   *rowScanner

	rowCount  int
	rowLength int  // entries in the first row
	shortRow  cell // a row of fewer entries, which only the last of a wrapped vector may be
}

// parseTable parses delimited text. Only a file, and not a literal, may have headings.
func (r Reader) parseTable(src source, data []byte, isFile bool) (*array, error) {
	l, err := r.inferLayout(newRowScanner(src, data), isFile)
	if err != nil {
		return nil, err
	}
	t := &tableReader{tokenReader: newTokenReader(src, l.syntax), layout: l, rows: newRowScanner(src, data)}
	if l.syntax == numberTokens {
		t.int16s = make([]int16, 0, min(bytes.Count(data, []byte{byte(t.rows.delimiter)})+1, maxValues))
	}
	if l.labelColumn != noColumn {
		if t.labels = new(labelList); l.header != nil {
			t.labels.column = l.header[l.labelColumn]
		}
	}
	for range l.skippedRowCount {
		t.rows.scanRow()
	}
	for t.rows.scanRow() {
		if err := t.readRow(); err != nil {
			return nil, err
		}
	}
	if t.rows.err != nil {
		return nil, t.rows.err
	}
	return t.array, t.finishTable(data)
}

func (t *tableReader) readRow() error {
	l, rows := t.layout, t.rows
	// A row may end early where only remarks follow.
	if n := len(rows.fields); n > l.width || n < l.minWidth {
		return t.newWidthError()
	}
	if err := t.checkValueLimit(len(l.valueColumns), rows.getCell(0)); err != nil {
		return err
	}
	before, column := t.len(), 0
	getCell := func() cell { return rows.getCell(column) }
	for _, column = range l.valueColumns {
		start, token := t.len(), rows.fields[column]
		if l.isBoolean != nil && l.isBoolean[column] && isBoolean(token) {
			token = "0"
			if isTrue(rows.fields[column]) {
				token = "1"
			}
		}
		if err := t.readToken(token, getCell); err != nil {
			return err
		}
		if t.len()-start > 1 {
			t.vectorRows = true
			if len(l.valueColumns) > 1 && (rows.delimiter != ' ' || l.syntax == labelTokens) {
				return t.errorAt(getCell(), "%s is an entire vector, so it needs a line of its own", getCell())
			}
		}
	}
	if err := t.checkRowLength(t.len() - before); err != nil {
		return err
	}
	t.rowCount++
	if l.nameColumn != noColumn {
		t.names = append(t.names, strings.Clone(rows.fields[l.nameColumn]))
	} else if l.syntax == labelTokens {
		t.names = append(t.names, strings.Clone(rows.fields[l.valueColumns[0]]))
	}
	if l.labelColumn != noColumn {
		return t.labels.appendLabel(t.source, rows.getCell(l.labelColumn))
	}
	return nil
}

func (t *tableReader) newWidthError() error {
	l, n := t.layout, len(t.rows.fields)
	c := t.rows.getCell(min(n-1, l.width))
	if l.header != nil && n < l.width && t.rows.cellCount >= l.width {
		return t.errorAt(c, "a value is missing in the column %s", quoteToken(l.header[n]))
	}
	reference := "the first row"
	if l.header != nil {
		reference = "the header"
	}
	hint := ""
	if t.rows.delimiter == ',' && min(n, l.width) == 1 && max(n, l.width) == 2 {
		hint = "; if the commas are decimal marks, write points"
	}
	return t.errorAt(c, "the row has %d cells, but %s has %d (at %s)%s", n, reference, l.width, c, hint)
}

// checkRowLength requires the current row, of n entries, to be as long as the first. Only a
// long vector that is wrapped over several lines may end in a shorter row.
func (t *tableReader) checkRowLength(n int) error {
	const minWrapWidth = 60
	c := t.rows.getCell(t.layout.valueColumns[0])
	switch {
	case t.rowCount == 0:
		t.rowLength = n
		return nil
	case t.shortRow.line != 0:
		c, n = t.shortRow, len(t.shortRow.text)
	case n == t.rowLength:
		return nil
	case n < t.rowLength && t.rowLength >= minWrapWidth && t.layout.width == 1 && t.syntax != labelTokens:
		t.shortRow = c
		return nil
	}
	return t.errorAt(c, "%s has %d entries, but the first row has %d", c, n, t.rowLength)
}

func (t *tableReader) finishTable(data []byte) error {
	l := t.layout
	t.dims, t.sequenceStart = []int{t.rowCount, t.rowLength}, l.sequenceStart
	if t.shortRow.line != 0 {
		t.dims, t.wrappedRow = []int{1, t.len()}, &t.shortRow
	}
	if l.header != nil && !t.vectorRows {
		for _, i := range l.valueColumns {
			t.columns = append(t.columns, l.header[i])
		}
	}
	if l.width == 2 && l.header == nil && t.rowCount > 1 && t.rows.delimiter == ',' && t.maySplitDecimals(data) {
		return t.errorAt(cell{line: l.start.line, column: 1},
			"the commas could be decimal marks or separate two columns: write decimal points, or add a header")
	}
	return t.checkDecimalMarks(t.rows.delimiter == ';')
}

// maySplitDecimals reports whether two columns of integers could equally be one column with
// decimal commas. Pairs of signs or of bits are not ambiguous.
func (t *tableReader) maySplitDecimals(data []byte) bool {
	if t.kind != numberValues || t.hasDecimals || t.names != nil || bytes.Contains(data, []byte(", ")) {
		return false
	}
	allZero := true
	for i := 1; i < t.len(); i += 2 {
		if t.at(i) < 0 {
			return false
		}
		allZero = allZero && t.at(i) == 0
	}
	return allZero || t.stats.count[classOther] > 0
}
