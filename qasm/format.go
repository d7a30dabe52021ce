package qasm

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/qneuron/qneuron/circuit"
)

// appendGate appends the modifiers, name and parameters of a gate in version 3.
func (w *writer) appendGate(text []byte, op *circuit.Op) []byte {
	if op.Gate == circuit.U {
		return w.appendU(text, op)
	}
	if op.Gate == circuit.SXdg {
		return append(appendModifiers(text, op.Controls), "inv @ sx"...)
	}
	name, standard := op.Gate.QASMName(len(op.Controls))
	if !standard || slices.ContainsFunc(op.Controls, circuit.Qubit.Negated) {
		text, name = appendModifiers(text, op.Controls), op.Gate.String()
	}
	return w.appendParams(append(text, name...), op)
}

// appendU writes a controlled U as cu, or as openCU for an open control, because Qiskit and the
// specification disagree on the phase of U under a modifier.
func (w *writer) appendU(text []byte, op *circuit.Op) []byte {
	last := len(op.Controls) - 1
	if last < 0 {
		return w.appendParams(append(text, 'U'), op)
	}
	text = appendModifiers(text, op.Controls[:last])
	if op.Controls[last].Negated() {
		return w.appendParams(append(text, openCU.formatName()...), op)
	}
	text = w.appendParams(append(text, "cu"...), op)
	return append(text[:len(text)-1], ", 0.0)"...)
}

func appendModifiers(text []byte, controls []circuit.Qubit) []byte {
	for len(controls) > 0 {
		run, negated := 1, controls[0].Negated()
		for run < len(controls) && controls[run].Negated() == negated {
			run++
		}
		if negated {
			text = append(text, "neg"...)
		}
		if text = append(text, "ctrl"...); run > 1 {
			text = append(strconv.AppendInt(append(text, '('), int64(run), 10), ')')
		}
		text, controls = append(text, " @ "...), controls[run:]
	}
	return text
}

func (w *writer) appendParams(text []byte, op *circuit.Op) []byte {
	if len(op.Params) == 0 {
		return text
	}
	text = append(text, '(')
	for i, x := range op.Params {
		if op.Exprs != nil && op.Exprs[i] != nil {
			text = append(text, w.formatExpr(op.Exprs[i])...)
		} else {
			text = appendReal(text, x)
		}
		text = append(text, ", "...)
	}
	return append(text[:len(text)-2], ')')
}

func (w *writer) formatExpr(e *circuit.Expr) string {
	return e.Format(func(name string) string { return w.parameterNames[name] }, func(x float64) string { return string(appendReal(nil, x)) })
}

// writeSymbolicPhase writes the symbolic terms of the global phase, less those that
// the U gates of version 3 already carry.
func (w *writer) writeSymbolicPhase() {
	carried := map[string]int{}
	for _, term := range w.carriedPhases {
		carried[w.formatExpr(term)]++
	}
	for _, term := range w.circuit.PhaseTerms() {
		if text := w.formatExpr(term); carried[text] > 0 {
			carried[text]--
		} else {
			w.printf("gphase(%s);\n", text)
		}
	}
	for _, term := range w.carriedPhases {
		if text := w.formatExpr(term); carried[text] > 0 {
			carried[text]--
			w.printf("gphase(%s);\n", w.formatExpr(term.Scale(-1)))
		}
	}
}

// appendReal appends the shortest decimal that round-trips to x. It always includes a decimal point,
// which strict parsers require.
func appendReal(text []byte, x float64) []byte {
	start := len(text)
	text = strconv.AppendFloat(text, x, 'g', -1, 64)
	if bytes.IndexByte(text[start:], '.') >= 0 {
		return text
	}
	if exponent := bytes.IndexByte(text[start:], 'e'); exponent >= 0 {
		return slices.Insert(text, start+exponent, '.', '0')
	}
	return append(text, ".0"...)
}

func appendDuration(text []byte, seconds, dt float64) []byte {
	if samples := math.Round(seconds / dt); dt > 0 && math.Abs(seconds/dt-samples) <= 1e-6 && samples < exactIntegerLimit {
		return append(strconv.AppendFloat(text, samples, 'f', -1, 64), "dt"...)
	}
	if ns := math.Round(seconds * 1e9); ns/1e9 == seconds {
		return append(strconv.AppendFloat(text, ns, 'f', -1, 64), "ns"...)
	}
	return append(appendReal(text, seconds), 's')
}
