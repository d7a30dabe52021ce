package cli

import (
	"cmp"
	"encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
)

// table is a result with named columns. A cell is a string, a number, a bool, or
// nil where there is no value.
type table struct {
	columns []string
	rows    [][]any
}

func (t *table) addRow(cells ...any) { t.rows = append(t.rows, cells) }

// addColumn appends a column whose cell in row k is getCell(k).
func (t *table) addColumn(name string, getCell func(k int) any) {
	t.columns = append(t.columns, name)
	for k, row := range t.rows {
		t.rows[k] = append(row, getCell(k))
	}
}

// tableFlags selects the output file and the format of a table.
type tableFlags struct {
	json, csv bool
	path      string
}

func (f *tableFlags) register(cmd *cobra.Command, extensions ...string) {
	addJSONFlag(cmd, &f.json)
	cmd.Flags().BoolVar(&f.csv, "csv", false, "print CSV")
	addOutputFlag(cmd, &f.path, "output", "o", "write the table to this `file`; a name ending in .csv or .json sets the format", append(extensions, ".csv", ".json", ".txt")...)
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
}

func (f *tableFlags) isJSON() bool { return f.json || !f.csv && hasExtension(f.path, ".json") }

func (f *tableFlags) write(cmd *cobra.Command, t *table) error {
	switch {
	case f.isJSON():
		return writeOutput(cmd, f.path, t.writeJSON)
	case f.csv, hasExtension(f.path, ".csv"):
		return writeOutput(cmd, f.path, t.writeCSV)
	}
	return writeOutput(cmd, f.path, t.writeText)
}

// formatLines yields the header, if there is one, and then each row. It reuses the slice that it yields.
func (t *table) formatLines(format func(cell any) string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var line []string
		for _, name := range t.columns {
			line = append(line, format(name))
		}
		if line != nil && !yield(line) {
			return
		}
		for _, row := range t.rows {
			line = line[:0]
			for _, cell := range row {
				line = append(line, format(cell))
			}
			if !yield(line) {
				return
			}
		}
	}
}

// writeText aligns the columns.
func (t *table) writeText(w io.Writer) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for line := range t.formatLines(formatTextCell) {
		printf(aligned, "%s\n", strings.Join(line, "\t"))
	}
	return aligned.Flush()
}

// formatTextCell keeps six significant digits, and quotes text that has control characters.
func formatTextCell(cell any) string {
	text := formatCell(cell, 6)
	switch {
	case cell == nil:
		return "-"
	case strings.ContainsFunc(text, unicode.IsControl):
		return strconv.Quote(text)
	}
	return text
}

func (t *table) writeCSV(w io.Writer) error {
	records := csv.NewWriter(w)
	for line := range t.formatLines(formatCSVCell) {
		if err := records.Write(line); err != nil {
			return err
		}
	}
	records.Flush()
	return records.Error()
}

// formatCSVCell puts an apostrophe before text that a spreadsheet would evaluate as a formula.
func formatCSVCell(cell any) string {
	if text, isText := cell.(string); isText && strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return formatCell(cell, -1)
}

// writeJSON writes an array with an object for each row, keys in column order.
func (t *table) writeJSON(w io.Writer) error {
	printf(w, "[")
	separator := "\n"
	for _, cells := range t.rows {
		printf(w, "%s", separator)
		if err := json.MarshalWrite(w, jsonRow{t.columns, cells}, jsonOptions); err != nil {
			return err
		}
		separator = ",\n"
	}
	printf(w, "\n]\n")
	return nil
}

// jsonRow marshals as an object with one member for each cell.
type jsonRow struct {
	columns []string
	cells   []any
}

func (r jsonRow) MarshalJSONTo(encoder *jsontext.Encoder) error {
	err := encoder.WriteToken(jsontext.BeginObject)
	for i, cell := range r.cells {
		err = cmp.Or(err, encoder.WriteToken(jsontext.String(r.columns[i])), json.MarshalEncode(encoder, cell))
	}
	return cmp.Or(err, encoder.WriteToken(jsontext.EndObject))
}

func formatCell(cell any, digits int) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'g', digits, 64)
	}
	return fmt.Sprint(cell)
}
