package dataset

import (
	"bytes"
	"strings"
)

// parseFastPath parses a long text of only 1, -1 and 0, in one number format, with one
// separator and rows of equal length. It takes a tenth of the time and memory of parseTable.
// For any other text it returns nil.
func parseFastPath(src source, data []byte) *array {
	const minBytes = 1 << 12
	data = bytes.TrimRight(data, " \n")
	if len(data) < minBytes {
		return nil
	}
	if bytes.HasPrefix(data, []byte("0\n")) { // possibly a header
		return nil
	}
	suffix, separator := detectNumberStyle(string(data[:64]))
	a := &array{source: src, hasDecimals: suffix != "", hasIntegers: suffix == "", int16s: make([]int16, 0, min(len(data)/(2+len(suffix))+1, maxValues))}
	start, pos, line, lineStart, width := 0, 0, 1, 0, 0
	getCell := func() cell { return cell{text: string(data[start:pos]), line: line, column: start - lineStart + 1} }
	for start < len(data) && len(a.int16s) < maxValues {
		negative := 0
		if data[start] == '-' {
			negative = 1
		}
		digit := start + negative
		if data[start] == '+' {
			digit++
		}
		pos = digit + 1 + len(suffix)
		if pos > len(data) || data[digit]-'0' > 1 || suffix != "" && string(data[digit+1:pos]) != suffix {
			return nil
		}
		a.appendValue(float64(int(data[digit]-'0')*(1-2*negative)), getCell)
		if pos < len(data) && data[pos] != '\n' {
			if start = pos + len(separator); start > len(data) || data[pos] != separator[0] || data[start-1] != separator[len(separator)-1] {
				return nil
			}
			continue
		}
		if line == 1 {
			width = a.len()
		}
		if a.len() != line*width || width == 2 { // two columns may be one with decimal commas
			return nil
		}
		if pos == len(data) {
			a.dims = []int{line, width}
			return a
		}
		start, lineStart, line = pos+1, pos+1, line+1
	}
	return nil
}

// detectNumberStyle returns the suffix after the first value's digit in head, such as ".0",
// and the separator after that value.
func detectNumberStyle(head string) (suffix, separator string) {
	rest := head[1:]
	if head[0] == '-' || head[0] == '+' {
		rest = head[2:]
	}
	if strings.HasPrefix(rest, ".") {
		suffix = rest[:len(rest)-len(strings.TrimLeft(rest[1:], "0"))]
		if strings.HasPrefix(rest[len(suffix):], "e+00") {
			suffix += "e+00"
		}
	}
	for _, separator := range []string{", ", ";", "\t", " "} {
		if strings.HasPrefix(rest[len(suffix):], separator) {
			return suffix, separator
		}
	}
	return suffix, ","
}
