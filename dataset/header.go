package dataset

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A table's layout is inferred from at most maxLayoutRows rows and about maxLayoutCells cells.
	maxLayoutRows  = 64
	maxLayoutCells = 1 << 20
	// minSequenceLength is the length from which 0,1,2... is a header or an index, and not data.
	minSequenceLength = 3
)

// heading is a row above the data: a title or the header.
type heading struct {
	fields []string
	start  cell
}

// isHeading is the rule for titles and headers. A row above the data is a heading if it
// names the label column, or if it starts with text and is mostly text. Below a header of
// the same width it must be all text, so that a row with typos is rejected and not skipped.
func (r Reader) isHeading(row, header []string) bool {
	textCount, valueCount := 0, 0
	for _, field := range row {
		switch {
		case field == "":
		case textCount == 0 && resemblesValue(field, len(row) == 1):
			return r.findLabelColumn(row) != noColumn
		case isValue(field):
			valueCount++
		default:
			textCount++
		}
	}
	return r.findLabelColumn(row) != noColumn || textCount > valueCount && (valueCount == 0 || len(row) != len(header))
}

// resemblesValue reports whether field is a value, a missing value or a mistyped one. If it
// is alone in its row, that includes joined signs or bits with a typo in the first character.
func resemblesValue(field string, alone bool) bool {
	first, _ := utf8.DecodeRuneInString(field)
	return isValue(field) || isMissing(field) || unicode.In(first, unicode.N, unicode.Pd, unicode.Sm) || first == '.' ||
		alone && len(field) > 3 && consistsOf(field[1:], "+-01")
}

// sampleRows reads the headings, if allowHeadings is set, and the first data rows. It sets
// l.header, l.skip and l.start, and reports each skipped row that is not a known header.
func (r Reader) sampleRows(l *layout, rows *rowScanner, allowHeadings bool) (sample [][]string, err error) {
	var header heading
	skipRow := func(h heading) {
		// The last heading is the header, unless only an earlier one names the label column.
		if r.findLabelColumn(h.fields) != noColumn || r.findLabelColumn(header.fields) == noColumn {
			header, h = h, header
		}
		if l.skippedRowCount++; h.fields != nil {
			r.reportSkip(rows.source, h.start, "the row", h.fields...)
		}
	}
	var comment []string
	for cellCount := 0; len(sample) < maxLayoutRows && (cellCount < maxLayoutCells || len(sample) < 2) && rows.scanRow(); {
		row := slices.Clone(rows.fields)
		if sample == nil {
			if l.start, comment = rows.getCell(0), slices.Clone(rows.comment); allowHeadings && r.isHeading(row, header.fields) {
				skipRow(heading{row, l.start})
				continue
			}
		}
		sample, cellCount = append(sample, row), cellCount+len(row)
	}
	switch {
	case rows.err != nil:
		return nil, rows.err
	case sample == nil && header.fields != nil:
		return nil, rows.errorAt(header.start, "holds no values, only text such as %s", quoteToken(header.fields[len(header.fields)-1]))
	case sample == nil:
		return nil, rows.errorf("holds no values")
	case !allowHeadings || header.fields != nil:
	case len(comment) == len(sample[0]) && r.findLabelColumn(comment) != noColumn:
		header.fields = comment // as numpy.savetxt writes a header
	case len(sample) == 1:
	case r.Header == nil && len(sample[0]) < minSequenceLength && isSequence(sample[0], 0):
		if isHeader, err := r.resolveShortHeader(l.start, sample, rows); err != nil {
			return nil, err
		} else if isHeader {
			skipRow(heading{sample[0], l.start})
			sample = sample[1:]
		}
	case r.Header != nil || isPandasHeader(sample):
		if r.Header == nil && isSequence(sample[0], 0) {
			l.sequenceStart = new(l.start)
		}
		skipRow(heading{sample[0], l.start})
		sample = sample[1:]
	}
	if l.header = header.fields; l.header != nil && r.findLabelColumn(l.header) == noColumn && !slices.Contains(r.Columns, l.header[len(l.header)-1]) {
		r.reportSkip(rows.source, header.start, "the row", l.header...)
	}
	return sample, nil
}

// resolveShortHeader reports whether the first row of sample, 0 or 0,1, is the header that pandas
// writes. It returns an error unless the rows below or the expected length decide that.
func (r Reader) resolveShortHeader(start cell, sample [][]string, rows *rowScanner) (isHeader bool, err error) {
	if isBoolean(sample[1][0]) {
		return true, nil
	}
	if len(sample[0]) == 1 && r.GetLength != nil {
		rowCount := len(sample)
		for rows.scanRow() {
			rowCount++
		}
		if length := r.GetLength(); length == rowCount || length == rowCount-1 {
			return length < rowCount, nil
		}
	}
	return false, rows.errorAt(start, "the row %s could be data or the header that pandas writes: give --header or --header=false", quoteToken(strings.Join(sample[0], ",")))
}

// isPandasHeader reports whether sample starts with the header 0,1,2... that pandas writes
// for unnamed columns, after an empty cell if it also writes its index. The header may also
// have named columns: a name, unlike a label, does not recur in the rows below.
func isPandasHeader(sample [][]string) bool {
	var numbers []string
	for i, field := range sample[0] {
		if isValue(field) {
			numbers = append(numbers, field)
		} else if field != "" && slices.Contains(getColumn(sample[1:], i), field) {
			return false
		}
	}
	return isSequence(numbers, 0) && (len(numbers) >= minSequenceLength || len(numbers) > 0 && sample[0][0] == "")
}

func isSequence(fields []string, first int) bool {
	for i, field := range fields {
		if field != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// reportSkip tells r.OnSkip that the row or column with these fields is not read as data.
func (r Reader) reportSkip(src source, at cell, description string, fields ...string) {
	if r.OnSkip != nil {
		r.OnSkip(src.errorAt(at, "skipped %s %s", description, quoteToken(strings.Join(fields, ","))).Error())
	}
}
