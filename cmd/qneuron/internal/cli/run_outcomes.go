package cli

import (
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/counts"
)

// outcomeColumn is a column of numbers, one for each outcome.
type outcomeColumn struct {
	name       string
	width      int
	appendCell func(line []byte, key string) []byte
}

func (r *runReport) buildOutcomeColumns() (columns []outcomeColumn) {
	newFloatColumn := func(name string, digits int, value func(key string) float64) outcomeColumn {
		return outcomeColumn{name, digits + len(".e-10"), func(line []byte, key string) []byte {
			return strconv.AppendFloat(line, value(key), 'g', digits, 64)
		}}
	}
	if shots := r.options.Shots; shots > 0 {
		columns = append(columns,
			outcomeColumn{"count", len(strconv.Itoa(shots)), func(line []byte, key string) []byte {
				return strconv.AppendInt(line, int64(r.Counts.Get(key)), 10)
			}},
			newFloatColumn("fraction", 4, func(key string) float64 { return float64(r.Counts.Get(key)) / float64(shots) }))
	}
	if r.options.Probabilities {
		columns = append(columns, newFloatColumn("probability", 6, r.Probabilities.Get))
		if r.ideal != nil {
			columns = append(columns, newFloatColumn("ideal", 6, r.ideal.Probabilities.Get))
		}
	}
	return columns
}

// writeOutcomes lists all outcomes in key order if there are at most top, and otherwise the top most
// likely. There may be millions, so column widths are fixed and lines are streamed.
func (r *runReport) writeOutcomes(w io.Writer, top int) error {
	keys, total := selectTopKeys(r.Counts, top), r.Counts.Len()
	if r.options.Probabilities {
		keys, total = selectTopKeys(r.Probabilities, top), r.Probabilities.Len()
	}
	columns, listed := r.buildOutcomeColumns(), 0
	var line []byte
	writeLine := func(first string, firstWidth int, cell func(outcomeColumn) []byte) error {
		line = append(line[:0], first...)
		end := max(firstWidth, len("outcome"))
		for _, column := range columns {
			line = append(line, strings.Repeat(" ", max(end-len(line), 0)+2)...)
			end = len(line) + max(column.width, len(column.name))
			line = cell(column)
		}
		line = append(line, '\n')
		_, err := w.Write(line)
		return err
	}
	for key := range keys {
		if listed++; listed == 1 {
			if err := writeLine("outcome", len(key), func(c outcomeColumn) []byte { return append(line, c.name...) }); err != nil {
				return err
			}
		}
		if err := writeLine(key, len(key), func(c outcomeColumn) []byte { return c.appendCell(line, key) }); err != nil {
			return err
		}
	}
	if listed < total {
		printf(w, "These are the top %d of %d outcomes; --top 0 or --json gives them all.\n", listed, total)
	}
	return nil
}

func selectTopKeys[T int | float64](outcomes counts.Table[T], top int) iter.Seq[string] {
	if top == 0 || outcomes.Len() <= top {
		return outcomes.Keys()
	}
	var keys []string
	for _, entry := range outcomes.Top(top) {
		keys = append(keys, entry.Key)
	}
	return slices.Values(keys)
}
