package rpc

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/job"
)

// serveTranspile compiles the circuit. Each operation of the result is a list of its name, its
// qubits and its arguments.
func serveTranspile(ctx context.Context, s *Simulation) (reply, error) {
	if s.Target == nil {
		return reply{}, errors.New("transpile needs --device or --basis")
	}
	source, d := s.Circuit, s.Target.Device
	compiled, err := s.Target.Compile(ctx, job.Program{Circuit: source})
	if err != nil {
		return reply{}, err
	}
	parameters := map[string]int{}
	for i, name := range source.Parameters() {
		parameters[name] = i
	}
	var operations [][]any
	for _, op := range compiled.Circuit.All() {
		encoded := []any{op.Gate.Kind(len(op.Controls)), slices.Collect(op.Qubits())}
		switch {
		case op.Gate == circuit.Measure:
			encoded = append(encoded, op.Clbit)
		case op.Gate == circuit.If && op.Cond.Width == 1:
			encoded = append(encoded, op.Cond.First, 1, op.Cond.Accepts(big.NewInt(1)))
		case op.Gate == circuit.If && op.Cond.Expr == nil && op.Cond.Relation == circuit.Equal:
			encoded = append(encoded, op.Cond.First, op.Cond.Width, op.Cond.Value)
		case op.Gate == circuit.Store, op.Gate.Class() == circuit.Marker && op.Gate != circuit.Else && op.Gate != circuit.End:
			return reply{}, fmt.Errorf("transpile returns only tests of a bit or of one register value, and the circuit has another %v", op.Gate)
		case op.Gate == circuit.Delay && d.DT() > 0:
			encoded = append(encoded, math.Round(op.Params[0]/d.DT()), "dt")
		case op.Gate == circuit.Delay:
			encoded = append(encoded, op.Params[0], "s")
		default:
			for i, angle := range op.Params {
				if encoded = append(encoded, angle); op.Exprs != nil && op.Exprs[i] != nil {
					encoded[len(encoded)-1] = encodeExpr(op.Exprs[i], parameters)
				}
			}
		}
		operations = append(operations, encoded)
	}
	phaseTerms := []any{compiled.Circuit.Phase()}
	for _, term := range compiled.Circuit.PhaseTerms() {
		phaseTerms = append(phaseTerms, encodeExpr(term, parameters))
	}
	return reply{result: map[string]any{
		"phase_terms": phaseTerms,
		"qubit_count": d.NumQubits(), "operations": operations, "initial_layout": compiled.InitialLayout, "final_layout": compiled.FinalLayout,
	}}, nil
}

// encodeExpr returns e as a number, or as a list of its operator and its operands.
func encodeExpr(e *circuit.Expr, parameters map[string]int) any {
	if value, isConstant := e.Constant(); isConstant {
		return value
	}
	operator, operands := e.Decompose()
	if operands == nil {
		return []any{"parameter", parameters[e.FirstParameter()]}
	}
	encoded := []any{operator}
	for _, operand := range operands {
		encoded = append(encoded, encodeExpr(operand, parameters))
	}
	return encoded
}
