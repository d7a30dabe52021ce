package dataset

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/internal/text"
)

// maxPointsBytes limits a table of points. It admits a million points of ten parameters.
const maxPointsBytes = 256 << 20

// Points reads the table of a parameter sweep, and returns one row per point with the values
// in the order of parameters. The file is a .npy matrix, or text with cells separated by
// commas, semicolons, tabs or spaces. If the first row has a cell that is not a number, it is
// a header that names the columns, and columns of other names are ignored. Otherwise the
// columns are the parameters in order.
func Points(path string, parameters []string) (points [][]float64, err error) {
	src := source(path)
	data, _, err := readSource(path, false)
	if err != nil {
		return nil, err
	}
	header, err := parseArrayHeader(src, data)
	if err != nil {
		return nil, err
	}
	if header != nil {
		a, err := parseArray(src, data, header, "")
		if err != nil {
			return nil, err
		}
		return a.convertToPoints(parameters)
	}
	if len(data) > maxPointsBytes {
		return nil, src.errorf("is larger than the limit of %d MiB for a text file of points", maxPointsBytes>>20)
	}
	const memoryPerByte = 16 // for copies of the text, and a slice for each short row
	if err := src.checkMemory(len(data), memoryPerByte); err != nil {
		return nil, err
	}
	if data, err = decodeText(src, data); err != nil {
		return nil, err
	}
	if points, err = parsePoints(string(data), parameters); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return points, nil
}

// convertToPoints returns the rows of a matrix. A vector is one point, or the values of one parameter.
func (a *array) convertToPoints(parameters []string) ([][]float64, error) {
	width := a.len()
	if len(a.dims) > 1 {
		width /= a.dims[0]
	} else if len(parameters) == 1 {
		width = 1
	}
	if width != len(parameters) {
		return nil, fmt.Errorf("%s: %w", a.source, newWidthError(width, parameters))
	}
	values := make([]float64, a.len())
	for i := range values {
		values[i] = a.at(i)
	}
	return slices.Collect(slices.Chunk(values, width)), nil
}

func newWidthError(width int, parameters []string) error {
	return fmt.Errorf("found %s for %s (%s)", text.Plural(width, "column"), text.Plural(len(parameters), "parameter"), strings.Join(parameters, ", "))
}

func parsePoints(source string, parameters []string) (points [][]float64, err error) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "−", "-").Replace(source)
	var columns []int // by parameter
	separator, width, lineNumber := rune(0), 0, 0
	hasHeader, mayHavePandasHeader := false, false
	for line := range strings.Lines(source) {
		line, comment := text.CutComment(line)
		if columns == nil && strings.TrimSpace(line) == "" && isHeaderComment(comment, parameters) {
			line = comment
		}
		if lineNumber++; strings.Trim(line, " \t\n,;\u00a0") == "" {
			continue
		}
		if separator == 0 {
			separator = rune((" ;\t,")[1+slices.IndexFunc([]rune(";\t,"), func(r rune) bool { return strings.ContainsRune(line, r) })])
		}
		cells, err := splitCells(line, separator)
		if err == nil && columns == nil {
			if columns, hasHeader, err = matchColumns(cells, parameters); err == nil && hasHeader {
				width = len(cells)
				continue
			}
		}
		if width = cmp.Or(width, len(cells)); err == nil && len(cells) != width {
			err = fmt.Errorf("found %s, but the first row has %d", text.Plural(len(cells), "cell"), width)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", lineNumber, err)
		}
		// pandas heads unnamed columns 0,1,2, and writes every value below them as a real number.
		if points == nil {
			mayHavePandasHeader = !hasHeader && isSequence(cells, 0)
		} else if mayHavePandasHeader {
			mayHavePandasHeader = !slices.ContainsFunc(cells, func(cell string) bool { return !strings.ContainsAny(strings.TrimPrefix(cell, "-"), ".+-") })
		}
		point := make([]float64, len(columns))
		for i, column := range columns {
			if strings.Contains(cells[column], ",") {
				return nil, fmt.Errorf("line %d: the value %q of %s has a comma; write decimals with a point", lineNumber, cells[column], parameters[i])
			}
			if point[i], err = strconv.ParseFloat(cells[column], 64); err != nil || math.IsNaN(point[i]) || math.IsInf(point[i], 0) {
				return nil, fmt.Errorf("line %d: the value %q of %s is not a finite number", lineNumber, cells[column], parameters[i])
			}
		}
		points = append(points, point)
	}
	if points == nil {
		return nil, errors.New("the table has no points")
	}
	if mayHavePandasHeader && len(points) > 1 {
		return nil, fmt.Errorf("the first row could be a point or the header that pandas gives unnamed columns: write its 0 as 0.0, or head the columns %s", strings.Join(parameters, ","))
	}
	return points, nil
}

// isHeaderComment reports whether comment lists exactly the parameters, in any order, as NumPy's
// savetxt writes a header.
func isHeaderComment(comment string, parameters []string) bool {
	names := strings.FieldsFunc(comment, func(r rune) bool { return strings.ContainsRune(" \t\n,;", r) })
	return slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(parameters)))
}

func splitCells(line string, separator rune) (cells []string, err error) {
	if separator == ' ' {
		line = strings.Join(strings.Fields(line), " ")
	}
	if cells = strings.Split(line, string(separator)); strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(strings.TrimSpace(line)))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		if cells, err = reader.Read(); err != nil {
			return nil, errors.New("a quotation mark is not matched")
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, nil
}

// matchColumns returns the column of each parameter, given the cells of the first row.
func matchColumns(cells, parameters []string) (columns []int, isHeader bool, err error) {
	isHeader = slices.ContainsFunc(cells, func(cell string) bool {
		_, err := strconv.ParseFloat(cell, 64)
		return err != nil
	})
	if !isHeader && len(cells) != len(parameters) {
		return nil, false, newWidthError(len(cells), parameters)
	}
	columns = make([]int, len(parameters))
	for i, name := range parameters {
		if columns[i] = i; !isHeader {
			continue
		}
		// Case matters only where it distinguishes parameters.
		matches := func(cell string) bool {
			return cell == name || strings.EqualFold(cell, name) && !slices.Contains(parameters, cell)
		}
		if columns[i] = slices.IndexFunc(cells, matches); columns[i] < 0 {
			return nil, true, fmt.Errorf("the header %q has no column for the parameter %s", cells, name)
		}
		if slices.ContainsFunc(cells[columns[i]+1:], matches) {
			return nil, true, fmt.Errorf("the header has two columns named %s", name)
		}
	}
	return columns, isHeader, nil
}
