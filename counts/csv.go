package counts

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/internal/text"
)

// csvColumns holds the indices of the circuit's name, the outcome and the shot count. Only the first may be -1.
type csvColumns [3]int

// csvColumnNames holds the headings of each of those columns, in order of preference.
var csvColumnNames = [3][]string{{"circuit", "file", "name"}, {"outcome", "bitstring", "state", "key"}, {"count", "counts", "shots"}}

// findColumns returns the columns that a header names or, for a row of data, the positions
// of [circuit,]outcome,count. ok is false for any other row, such as a title.
func findColumns(cells []string) (columns csvColumns, isHeader, ok bool) {
	for i, names := range csvColumnNames {
		for _, name := range names {
			if columns[i] = slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) }); columns[i] >= 0 {
				break
			}
		}
	}
	if columns[1] >= 0 && columns[2] >= 0 {
		return columns, true, true
	}
	n := len(cells)
	if n < 2 || n == 2 && cells[0] == "" { // such as the header ",0" of a pandas series
		return columns, false, false
	}
	_, isCount := parseCount(node{value: []byte(cells[n-1])})
	isOutcome := cells[n-2] != "" && strings.Trim(cells[n-2], "01 ") == "" || strings.HasPrefix(cells[n-2], "0x")
	return csvColumns{min(n-3, 0), n - 2, n - 1}, false, isCount || isOutcome
}

// readCSV reads rows of outcomes and shot counts, separated by commas, semicolons or tabs.
func (s *source) readCSV() (all []Counts, err error) {
	if !bytes.ContainsRune(s.data, '\n') {
		s.data = bytes.ReplaceAll(s.data, []byte("\r"), []byte("\n"))
	}
	reader := csv.NewReader(bytes.NewReader(s.data))
	if i := bytes.LastIndexAny(bytes.TrimSpace(s.data), ",;\t"); i >= 0 {
		reader.Comma = rune(bytes.TrimSpace(s.data)[i])
	}
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, reader.Comma != '\t'
	var names []string
	var columns csvColumns
	rowsByName, hasColumns, width := map[string][]node{}, false, 0
	for {
		offset := int(reader.InputOffset())
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, s.errorf(offset, "invalid CSV: %v", errors.Unwrap(err))
		}
		for i, cell := range cells {
			cells[i] = strings.TrimPrefix(strings.TrimSpace(cell), "'") // which marks text in a spreadsheet
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		isHeader := false
		if !hasColumns {
			columns, isHeader, hasColumns = findColumns(cells)
			width = len(cells)
		}
		if isHeader || !hasColumns || len(cells) == 0 {
			continue
		}
		if expected := slices.Max(columns[:]) + 1; len(cells) < expected {
			return nil, s.errorf(offset, "the row has %s, expected %d", text.Plural(len(cells), "column"), expected)
		}
		if len(cells) > width && isDigits(cells[width]) {
			return nil, s.errorf(offset, "the row has %d columns, but the first has %d: write counts without grouped digits", len(cells), width)
		}
		if _, fraction, _ := strings.Cut(cells[columns[2]], "."); len(fraction) == 3 && isDigits(fraction) {
			return nil, s.errorf(offset, "the point in the count %q could be a decimal mark or group thousands: write an integer", cells[columns[2]])
		}
		name := ""
		if columns[0] >= 0 {
			name = cells[columns[0]]
		}
		if rowsByName[name] == nil {
			names = append(names, name)
		}
		rowsByName[name] = append(rowsByName[name], node{key: cells[columns[1]], value: []byte(cells[columns[2]]), offset: offset})
	}
	for _, name := range names {
		c, err := s.buildCounts(name, rowsByName[name][0].offset, rowsByName[name], s.readHistogram)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

func isDigits(cell string) bool { return cell != "" && strings.Trim(cell, "0123456789") == "" }
