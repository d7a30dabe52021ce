package draw

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// symbol is the part of an operation that is drawn on one wire.
type symbol struct {
	row    int
	shape  shape
	label  string
	detail string // parameters, or the bit that is measured into
}

type shape uint8

const (
	labeledBox shape = iota
	dot
	openDot // an open control, active on |0⟩
	plus
	cross
	meter
	barrier
	assignment
)

// buildSymbols returns the symbols of op, and whether a vertical line joins them.
func (d *diagram) buildSymbols(op circuit.Op) (symbols []symbol, joined bool) {
	if op.Gate == circuit.Store {
		return []symbol{{row: len(d.wires) - 1, shape: assignment, label: formatAssignment(d.circuit, op.Assignment)}}, false
	}
	for _, q := range op.Controls {
		control := symbol{row: d.rowOf[q.Index()], shape: dot}
		if q.Negated() {
			control.shape = openDot
		}
		symbols = append(symbols, control)
	}
	target := symbol{label: op.Gate.Label(), detail: formatParameters(op)}
	switch controlled := len(op.Controls) > 0; {
	case op.Gate == circuit.X && controlled:
		target.shape = plus
	case op.Gate == circuit.Z && controlled:
		target.shape = dot
	case op.Gate == circuit.Swap:
		target.shape = cross
	case op.Gate == circuit.Barrier:
		target.shape = barrier
	case op.Gate == circuit.Measure:
		target.shape, target.detail = meter, formatClbits(d.circuit, op.Clbit, 1)
	}
	for i, q := range op.Targets {
		if op.Gate == circuit.ECR {
			target.detail = []string{"a", "b"}[i] // ECR is not symmetric in its qubits
		}
		var shown bool
		if target.row, shown = d.rowOf[q.Index()]; shown {
			symbols = append(symbols, target)
		}
	}
	slices.SortFunc(symbols, func(a, b symbol) int { return a.row - b.row })
	return symbols, len(symbols) > 1 && op.Gate.Class() != circuit.Instruction
}

func formatParameters(op circuit.Op) string {
	if op.Duration != nil {
		return formatSymbolicDuration(op.Duration)
	}
	format := formatAngle
	if op.Gate == circuit.Delay {
		format = formatDuration
	} else if !op.Gate.Unitary() {
		format = formatNumber
	}
	texts := make([]string, len(op.Params))
	for i, x := range op.Params {
		if texts[i] = format(x); op.Exprs != nil && op.Exprs[i] != nil {
			texts[i] = sanitizeText(op.Exprs[i].Format(func(name string) string { return name }, formatAngle), maxExprLength)
		}
	}
	return strings.Join(texts, ", ")
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', 3, 64) }

// formatAngle formats a simple fraction of π symbolically, as in "-3π/4", and any other
// angle as a decimal.
func formatAngle(angle float64) string {
	for _, denominator := range []float64{1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 128, 256, 512, 1024} {
		exact := math.Abs(angle) / math.Pi * denominator
		numerator := math.Round(exact)
		if numerator < 1 || numerator > 16 || math.Abs(exact-numerator) > 1e-9 {
			continue
		}
		text := "π"
		if numerator > 1 {
			text = fmt.Sprint(numerator, text)
		}
		if angle < 0 {
			text = "-" + text
		}
		if denominator > 1 {
			text = fmt.Sprint(text, "/", denominator)
		}
		return text
	}
	return formatNumber(angle)
}

func formatDuration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 1 {
			return formatNumber(seconds) + " " + unit
		}
		seconds *= 1000
	}
	return formatNumber(seconds) + " ns"
}

func formatSymbolicDuration(d *circuit.Duration) string {
	return sanitizeText(d.Format(circuit.DurationTerm.String, formatNumber, formatDuration), maxExprLength)
}

// formatClbits formats a range of classical bits as "c", "c[2]" or "c[2:3]".
func formatClbits(c *circuit.Circuit, first, width int) string {
	r := circuit.RegisterOf(c.ClbitRegisters(), first)
	switch name, offset := sanitizeText(r.Name, maxNameLength), first-r.First; {
	case offset == 0 && width == r.Size:
		return name
	case width == 1:
		return fmt.Sprintf("%s[%d]", name, offset)
	default:
		return fmt.Sprintf("%s[%d:%d]", name, offset, offset+width-1)
	}
}

func formatClassicalExpr(c *circuit.Circuit, e *circuit.ClassicalExpr) string {
	return sanitizeText(e.Format(func(first, width int) string { return formatClbits(c, first, width) }), 2*maxNameLength)
}

func formatAssignment(c *circuit.Circuit, a *circuit.Assignment) string {
	return formatClbits(c, a.First, a.Width) + " = " + formatClassicalExpr(c, a.UncastValue())
}

func formatCondition(c *circuit.Circuit, cond *circuit.Condition) string {
	if cond.Expr != nil {
		return formatClassicalExpr(c, cond.Expr)
	}
	return fmt.Sprintf("%s %v %s", formatClbits(c, cond.First, cond.Width), cond.Relation, sanitizeText(cond.Value.String(), maxNameLength))
}
