package figures

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
)

// A line is a plotted column and its style.
type line struct {
	column, label string
	style         chart.Style
	color         chart.Color
}

// newLine returns the line for column, in the style that kind has in every figure.
func newLine(kind capacity.Kind, column string) line {
	switch kind {
	case capacity.KindReplica:
		return line{column, string(kind), chart.Line, chart.Blue}
	case capacity.KindBound:
		return line{column, string(kind), chart.Dashed, chart.Black}
	}
	return line{column, string(kind), chart.Line, chart.Orange}
}

// symbols maps columns to their symbols in the literature.
var symbols = map[string]string{
	"kappa": "κ", "lambda": "λ", "temperature": "T", "load": "α", "inputs": "N", "patterns": "p", "overlap": "q",
}

func newAxis(column string) chart.Axis {
	return chart.Axis{Label: strings.TrimSpace(strings.ReplaceAll(column, "_", " ") + " " + symbols[column])}
}

// newAxis returns the axis of column, labeled with its meaning in the table's model.
func (t *Table) newAxis(column string) chart.Axis {
	if column == t.model.Parameter {
		return chart.Axis{Label: t.model.meaning + " " + symbols[column]}
	}
	return newAxis(column)
}

// Figure draws the table.
func (t *Table) Figure() (chart.Figure, error) {
	if t.buildPanels == nil {
		return chart.Figure{Panels: []chart.Panel{t.buildPanel()}}, nil
	}
	panels, err := t.buildPanels()
	return chart.Figure{Panels: panels}, err
}

// maxCurveCount limits a panel to the number of curves that remain distinguishable.
const maxCurveCount = 14

// buildPanel draws the lines against the last parameter that varies, once for each
// value of another that does.
func (t *Table) buildPanel() chart.Panel {
	x, family := t.parameters[0].column, ""
	panel := chart.Panel{Title: t.title, Y: t.y}
	if len(t.parameters) == 2 {
		fixed := t.parameters[1]
		if len(fixed.values) > 1 {
			x, family, fixed = fixed.column, x, t.parameters[0]
		}
		if len(fixed.values) == 1 {
			panel.Title += fmt.Sprintf(", at %s = %v", symbols[fixed.column], fixed.values[0])
			family = ""
		}
	}
	panel.X = t.newAxis(x)
	groups := groupBy(t.rows, family)
	if len(groups) > maxCurveCount {
		panel.Title += fmt.Sprintf(" (the first %d of %d curves)", maxCurveCount, len(groups))
		groups = groups[:maxCurveCount]
	}
	for i, rows := range groups {
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.getNumber(x), b.getNumber(x)) })
		for _, l := range t.lines {
			series := chart.Series{Label: l.label, X: extractColumn(rows, x), Y: extractColumn(rows, l.column), Style: l.style, Color: l.color}
			if family != "" {
				series.Label += fmt.Sprintf(", %s = %v", symbols[family], rows[0][family])
				series.Color = chart.SeriesColor(i)
			}
			panel.Series = append(panel.Series, series)
			if l.column == string(capacity.KindBound) {
				panel.Series = append(panel.Series, chart.Series{Label: "breaks the bound", X: series.X, Y: series.Y, Style: chart.ShadeAbove, Color: chart.Red})
			}
		}
		if violations := t.markBoundViolations(rows, x); violations.X != nil {
			if !slices.ContainsFunc(panel.Series, func(s chart.Series) bool { return s.Style == chart.Crosses }) {
				violations.Label = "breaks the bound"
			}
			panel.Series = append(panel.Series, violations)
		}
	}
	return panel
}

// markBoundViolations marks the saddle points whose load is ruled out, since their figure has no bound curve.
func (t *Table) markBoundViolations(rows []row, x string) chart.Series {
	marks := chart.Series{Style: chart.Crosses, Color: chart.Red}
	for _, r := range rows {
		if r[breaksBound] == "load" {
			marks.X, marks.Y = append(marks.X, r.getNumber(x)), append(marks.Y, r.getNumber(t.lines[0].column))
		}
	}
	return marks
}

func extractColumn(rows []row, column string) []float64 {
	values := make([]float64, len(rows))
	for i, r := range rows {
		values[i] = r.getNumber(column)
	}
	return values
}

// groupBy groups the rows that have equal values in columns, in the order in which their values first appear.
func groupBy(rows []row, columns ...string) (groups [][]row) {
	groupIndices := map[string]int{}
	for _, r := range rows {
		var key strings.Builder
		for _, column := range columns {
			fmt.Fprintln(&key, r[column])
		}
		groupIndex, seen := groupIndices[key.String()]
		if !seen {
			groupIndex, groupIndices[key.String()], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[groupIndex] = append(groups[groupIndex], r)
	}
	return groups
}
