package qasm

import (
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// collectTerms records the stretches of op.Duration, and the definitions that the bodies of its durationof need.
func (w *writer) collectTerms(op *circuit.Op) {
	if op.Gate == circuit.Begin && op.Duration.IsImplicit() {
		return
	}
	for _, term := range op.Duration.Terms {
		if _, isKnown := w.stretchIndices[term.Stretch]; term.Body != nil {
			for _, inner := range term.Body.All() {
				w.defineVersion3Gate(&inner)
			}
		} else if !isKnown {
			w.stretchIndices[term.Stretch] = len(w.stretches)
			w.stretches = append(w.stretches, circuit.Register{Name: term.Stretch.Name})
		}
	}
}

func (w *writer) formatDuration(d *circuit.Duration) string {
	formatFactor := func(x float64) string { return string(appendReal(nil, x)) }
	return d.Format(w.formatTerm, formatFactor, func(seconds float64) string { return string(appendDuration(nil, seconds, w.dt)) })
}

func (w *writer) formatTerm(term circuit.DurationTerm) string {
	if term.Body == nil {
		return w.stretches[w.stretchIndices[term.Stretch]].Name
	}
	body := *w
	body.buffer = nil
	var operands []circuit.Qubit
	for _, op := range term.Body.All() {
		if op = op.Remap(func(q int) int { return term.Qubits[q] }, &operands); op.Gate == circuit.Measure {
			body.buffer = append(body.buffer, "measure "+w.qubitNames[op.Targets[0]]+";\n"...)
		} else {
			body.writeStatement("", &op)
		}
	}
	return "durationof({ " + strings.ReplaceAll(string(body.buffer), "\n", " ") + "})"
}
