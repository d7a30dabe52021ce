package dataset

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// rowScanner iterates over the rows of a text that are neither blank nor comments.
type rowScanner struct {
	source
	data      []byte
	delimiter rune
	csv       *csv.Reader
	fields    []string // the current row, trimmed, without empty cells at its end
	cellCount int      // of the current row, with those empty cells
	comment   []string // the last comment, which is where NumPy writes a header
	err       error
}

func newRowScanner(src source, data []byte) *rowScanner {
	unquoteComments(data)
	s := &rowScanner{source: src, data: data, delimiter: findDelimiter(data), csv: csv.NewReader(bytes.NewReader(data))}
	s.csv.Comma = s.delimiter
	s.csv.FieldsPerRecord = -1
	s.csv.ReuseRecord = true
	s.csv.TrimLeadingSpace = s.delimiter != '\t' // trimming tabs would drop empty cells
	s.checkWidth()
	return s
}

// unquoteComments replaces the quotes in comments by spaces, in place. The CSV reader would
// reject an unmatched quote, or read the following rows as part of one cell.
func unquoteComments(data []byte) {
	if bytes.IndexByte(data, '"') < 0 {
		return
	}
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("# ")) {
			copy(line, bytes.ReplaceAll(line, []byte(`"`), []byte(" ")))
		}
	}
}

// checkWidth sets s.err if a row has maxColumns cells or more, before the CSV reader allocates
// them.
func (s *rowScanner) checkWidth() {
	for start := 0; len(s.data)-start >= maxColumns; {
		rest := s.data[start:]
		if short := bytes.LastIndexByte(rest[:maxColumns], '\n'); short >= 0 {
			start += short + 1
			continue
		}
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		if bytes.Count(line, []byte{byte(s.delimiter)}) >= maxColumns {
			s.err = s.errorAt(cell{line: 1 + bytes.Count(s.data[:start], []byte("\n")), column: 1},
				"the row has more than %d cells, which is the limit unless all are 1, -1 or 0: write a column, or use .npy", maxColumns)
			return
		}
		start += len(line)
	}
}

// findDelimiter detects the delimiter in the last row, since titles and headers may hold any
// character.
func findDelimiter(data []byte) rune {
	var line []byte
	for len(data) > 0 && (len(line) == 0 || isComment(string(line[:min(3, len(line))]))) {
		start := bytes.LastIndexByte(data, '\n') + 1
		line, data = bytes.TrimSpace(data[start:]), data[:max(start-1, 0)]
	}
	var unquoted []byte
	quoted := true
	for part := range bytes.SplitSeq(line, []byte(`"`)) {
		if quoted = !quoted; !quoted {
			unquoted = append(unquoted, part...)
		}
	}
	for _, delimiter := range ";\t," {
		// A tab after a comma is only spacing.
		if bytes.ContainsRune(unquoted, delimiter) && (delimiter != '\t' || !bytes.Contains(unquoted, []byte(",\t"))) {
			return delimiter
		}
	}
	return ' '
}

// isComment reports whether a row that starts with first is a comment or a Markdown code
// fence. It requires a space after #, so that a spreadsheet's #N/A is not skipped.
func isComment(first string) bool {
	return first == "#" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "```")
}

func (s *rowScanner) scanRow() bool {
	for s.err == nil {
		fields, err := s.csv.Read()
		if errors.Is(err, io.EOF) {
			return false
		}
		s.cellCount = len(fields)
		for i, token := range fields {
			if token != "" && (token[0]-'!' > '~'-'!' || token[len(token)-1]-'!' > '~'-'!') {
				fields[i] = strings.TrimSpace(token)
			}
		}
		// In a single column, pandas writes "" for a missing value, to distinguish it from a blank line.
		quotedBlank := len(fields) == 1 && bytes.HasSuffix(s.data[:s.csv.InputOffset()], []byte("\"\"\n"))
		for !quotedBlank && len(fields) > 0 && fields[len(fields)-1] == "" {
			fields = fields[:len(fields)-1]
		}
		if len(fields) > 0 && isComment(fields[0]) {
			s.saveComment(fields)
			continue
		}
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			s.err = s.errorAt(cell{line: parseErr.Line, column: parseErr.Column}, "%v", parseErr.Err)
			return false
		}
		if len(fields) > 0 {
			s.fields = fields
			return true
		}
	}
	return false
}

func (s *rowScanner) hasMore() bool { return len(bytes.TrimSpace(s.data[s.csv.InputOffset():])) > 0 }

func (s *rowScanner) saveComment(fields []string) {
	s.comment = append(s.comment[:0], fields...)
	s.comment[0] = strings.TrimSpace(fields[0][1:])
	if s.delimiter == ' ' {
		s.comment = s.comment[1:]
	}
}

func (s *rowScanner) getCell(i int) cell {
	line, column := s.csv.FieldPos(i)
	return cell{text: s.fields[i], line: line, column: column}
}
