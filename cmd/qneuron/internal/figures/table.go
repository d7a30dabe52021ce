// Package figures presents the theory and the measurements of package capacity
// as tables and figures, in which every value is labeled by its [capacity.Kind].
package figures

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/internal/num"
	"github.com/qneuron/qneuron/internal/parallel"
)

// A Table holds results and the description of their figure.
type Table struct {
	Remarks []string // notes for the human-readable output

	columns    []string // in order; a column absent from every row is omitted
	rows       []row
	parameters []parameter

	model       Model // if the table is about one
	title       string
	y           chart.Axis
	lines       []line
	buildPanels func() ([]chart.Panel, error) // if set, it replaces the lines
}

// A row holds cells by column. A nil cell is a value that does not exist.
type row map[string]any

// getNumber returns a cell's value, or NaN if it has none.
func (r row) getNumber(column string) float64 {
	switch cell := r[column].(type) {
	case float64:
		return cell
	case int:
		return float64(cell)
	}
	return math.NaN()
}

// setSolution sets a cell to f(x), or empties it if there is no such solution.
func (r row) setSolution(column string, f func(float64) (float64, error), x float64) (err error) {
	if r[column], err = f(x); errors.Is(err, capacity.ErrNoSolution) {
		r[column], err = nil, nil
	}
	return err
}

func (t *Table) hasColumn(column string) bool {
	return slices.ContainsFunc(t.rows, func(r row) bool { _, found := r[column]; return found })
}

// Cells returns the table's contents. A cell is a string, a number, a bool or nil.
func (t *Table) Cells() (columns []string, rows [][]any) {
	columns = slices.DeleteFunc(slices.Clone(t.columns), func(column string) bool { return !t.hasColumn(column) })
	for _, r := range t.rows {
		cells := make([]any, len(columns))
		for i, column := range columns {
			cells[i] = r[column]
		}
		rows = append(rows, cells)
	}
	return columns, rows
}

// A parameter is a column whose values are given.
type parameter struct {
	column string
	values []any
}

// newParameter returns a parameter that takes the values, or the defaults if there are none.
func newParameter[T int | float64](column string, values []T, defaults ...T) parameter {
	if len(values) == 0 {
		values = defaults
	}
	p := parameter{column: column}
	for _, value := range values {
		p.values = append(p.values, value)
	}
	return p
}

// computeRows adds a row for each combination of the parameters, the last varying
// fastest, and calls compute to fill in its other cells.
func (t *Table) computeRows(ctx context.Context, compute func(row) error, parameters ...parameter) (*Table, error) {
	points := 1
	for _, p := range parameters {
		points *= len(p.values)
	}
	if err := CheckPoints(points); err != nil {
		return nil, err
	}
	t.parameters, t.rows = parameters, make([]row, points)
	return t, parallel.For(ctx, points, func(i int) error {
		r, rest := row{}, i
		for _, p := range slices.Backward(parameters) {
			r[p.column], rest = p.values[rest%len(p.values)], rest/len(p.values)
		}
		t.rows[i] = r
		return compute(r)
	})
}

// MaxPoints is far more than a plot can show, and takes seconds in most tables.
const MaxPoints = 100_000

// CheckPoints rejects a table of more than [MaxPoints] rows.
func CheckPoints(points int) error {
	if points > MaxPoints {
		return fmt.Errorf("the parameters give %d points, more than the limit of %d", points, MaxPoints)
	}
	return nil
}

// Steps returns from, from + step, and so on up to and including to. Each is
// rounded to 14 digits, so that it equals the nearest short decimal.
func Steps(from, to, step float64) []float64 {
	values := make([]float64, int((to-from)/step+1e-9)+1)
	for i := range values {
		values[i] = num.RoundSignificant(from+float64(float64(i)*step), 14)
	}
	return values
}

// spaceQuadratically returns n + 1 values, spaced quadratically so that they are densest at from, for a curve that starts as a square root.
func spaceQuadratically(from, to float64, n int) []float64 {
	values := make([]float64, n+1)
	for i := range values {
		values[i] = from + (to-from)*(float64(i*i)/float64(n*n))
	}
	return values
}
