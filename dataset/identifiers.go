package dataset

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// identifierPattern matches the headers of columns that identify the rows. They include
// "Unnamed: 0.1" and so on, which pandas adds on each save, and "...1", which is R's name for
// an unnamed column.
var identifierPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:index|idx|level_0|id|name|file|filename|unnamed: 0(\..*)?|\.\.\.1|no\.|.*[_ .]id)$|[a-z]I[dD]$`)
})

func isIdentifierHeading(token string) bool { return identifierPattern().MatchString(token) }

// isIndexLevel reports whether column i is one of the unnamed columns at the start of a
// header, where pandas writes each level of its index.
func (l *layout) isIndexLevel(i int) bool {
	return l.header != nil && l.header[i] == "" && !slices.ContainsFunc(l.header[:i], func(heading string) bool { return heading != "" })
}

// areSerialNumbers reports whether cells are row identifiers, in any order: distinct integers
// from a range so narrow that independent measurements would almost certainly repeat.
func areSerialNumbers(cells []string) bool {
	// Twenty consecutive integers have this many expected repeats, and none with probability below 10⁻⁴.
	const minExpectedRepeats = 9.5
	numbers := make([]int, len(cells))
	for i, token := range cells {
		n, err := strconv.ParseInt(token, 10, 62)
		if numbers[i] = int(n); err != nil {
			return false
		}
	}
	count := float64(len(numbers))
	return len(numbers) > 0 && count*(count-1)/2 >= minExpectedRepeats*float64(slices.Max(numbers)-slices.Min(numbers)+1) &&
		countDistinct(numbers) == len(numbers)
}

func countDistinct[T int | string](values []T) int {
	return len(slices.Compact(slices.Sorted(slices.Values(values))))
}

// readFirstColumn returns the first column of sample and, if it could hold serial numbers, of
// the following rows. A sample of a shuffled table is too sparse to recognize them.
func readFirstColumn(sample [][]string, rows *rowScanner) []string {
	const maxRows = 1 << 14
	cells := getColumn(sample, 0)
	if countDistinct(cells) < len(cells) {
		return cells
	}
	for len(cells) < maxRows && isDigits(cells[len(cells)-1]) && rows.scanRow() {
		cells = append(cells, strings.Clone(rows.fields[0]))
	}
	return cells
}

// quantityPattern matches a number with grouped digits, a currency or a unit.
var quantityPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+−]?[$€£]?[\d.,' ]*\d ?(%|€|[a-zA-Zµ°]{1,3})?$`)
})

// isTextColumn reports whether cells are all text, and not numbers in a format that is not read.
func isTextColumn(cells []string) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(token string) bool { return isValue(token) || isMissing(token) }) &&
		slices.ContainsFunc(cells, func(token string) bool { return !quantityPattern().MatchString(token) })
}

// isCategorical reports whether cells are a feature in the form of text: they repeat too often to
// name the rows, and are not just another name for labels, the cells of any label column.
func isCategorical(cells, labels []string) bool {
	const minRows = 8
	if len(cells) < minRows || !isTextColumn(cells) || 2*countDistinct(cells) > len(cells) {
		return false
	}
	cellByLabel := map[string]string{}
	for i, token := range cells {
		label := ""
		if len(labels) == len(cells) {
			label = labels[i]
		}
		if previous, ok := cellByLabel[label]; ok && previous != token {
			return true
		}
		cellByLabel[label] = token
	}
	return false
}

// isRemarkHeading reports whether token heads a column of free text.
func isRemarkHeading(token string) bool {
	return slices.Contains([]string{"note", "remark", "comment", "description"}, strings.TrimSuffix(strings.ToLower(token), "s"))
}

// isNameColumn reports whether the cells of column i name the rows, whatever its heading.
func (l *layout) isNameColumn(i int, cells []string) bool {
	if i > 0 && l.header == nil {
		return false
	}
	if i == 0 && len(cells) >= minSequenceLength && (isSequence(cells, 0) || isSequence(cells, 1)) {
		l.sequenceStart = new(l.start)
		return true
	}
	return isTextColumn(cells)
}

// lacksIndexHeading reports whether the header is one cell short because it omits the column of
// row names, as R's write.table does. With commas, a decimal comma could explain the extra cell.
func (l *layout) lacksIndexHeading(sample [][]string, delimiter rune) bool {
	names := getColumn(sample, 0)
	return delimiter != ',' && len(l.header) > 1 && len(sample) >= minSequenceLength && countDistinct(names) == len(names) &&
		!slices.ContainsFunc(sample, func(row []string) bool { return len(row) != len(l.header)+1 }) &&
		(isTextColumn(names) || isDigits(strings.Join(names, "")))
}
