package qasm

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"

	"github.com/qneuron/qneuron/circuit"
)

// scope is an open block or branch.
type scope struct {
	cond   *circuit.Condition // nil for a block
	inElse bool               // after Else
	isBox  bool
}

// updateScopes returns the scopes that are open after a marker.
func updateScopes(open []scope, marker circuit.Op) []scope {
	switch marker.Gate {
	case circuit.Else:
		open[len(open)-1].inElse = true
		return open
	case circuit.End:
		return open[:len(open)-1]
	}
	return append(open, scope{cond: marker.Cond, isBox: marker.Duration != nil})
}

func (w *writer) writeMarker(op circuit.Op) {
	endsBlock := op.Gate == circuit.End && w.openScopes[len(w.openScopes)-1] == scope{}
	w.openScopes = updateScopes(w.openScopes, op)
	switch {
	case op.Duration != nil:
		if op.Duration.IsImplicit() {
			w.printf("box {\n")
		} else {
			w.printf("box[%s] {\n", w.formatDuration(op.Duration))
		}
		w.indent += "  "
	case op.Gate == circuit.Begin:
		w.printf("%s%s %s\n", annotationPrefix, blockAnnotation, strconv.Quote(op.Name))
	case endsBlock:
		w.printf("%s%s\n", annotationPrefix, endAnnotation)
	case w.version == V2:
		w.guards = nil
		if register, values, _ := enumerateValues(w.clbitRegisters, w.openScopes); register.Size > 0 {
			w.guards = make([]string, len(values))
			for i, value := range values {
				w.guards[i] = fmt.Sprintf("if (%s == %v) ", register.Name, value)
			}
		}
	case op.Gate == circuit.If || op.Gate == circuit.While:
		w.printf("%v (%s) {\n", op.Gate, w.formatCondition(op.Cond))
		w.indent += "  "
	case op.Gate == circuit.Else:
		w.buffer = append(append(w.buffer, w.indent[2:]...), "} else {\n"...)
	default:
		w.indent = w.indent[2:]
		w.printf("}\n")
	}
}

// formatCondition formats cond for version 3, preferring the forms that Qiskit's importer loads.
func (w *writer) formatCondition(cond *circuit.Condition) string {
	if cond.Expr != nil {
		return cond.Expr.Format(w.formatBits)
	}
	r := circuit.RegisterOf(w.clbitRegisters, cond.First)
	first := cond.First - r.First
	if cond.Width == r.Size {
		return fmt.Sprintf("%s %v %v", r.Name, cond.Relation, cond.Value)
	}
	ifSet, ifClear := cond.Accepts(big.NewInt(1)), cond.Accepts(new(big.Int))
	switch {
	case cond.Width == 1 && ifSet && !ifClear:
		return fmt.Sprintf("%s[%d]", r.Name, first)
	case cond.Width == 1 && ifClear && !ifSet:
		return fmt.Sprintf("!%s[%d]", r.Name, first)
	}
	return fmt.Sprintf("%s[%d:%d] %v %v", r.Name, first, first+cond.Width-1, cond.Relation, cond.Value)
}

func (w *writer) formatBits(first, width int) string {
	r := circuit.RegisterOf(w.clbitRegisters, first)
	switch first -= r.First; width {
	case 1:
		return fmt.Sprintf("%s[%d]", r.Name, first)
	case r.Size:
		return r.Name
	}
	return fmt.Sprintf("%s[%d:%d]", r.Name, first, first+width-1)
}

// enumerateValues returns the register that the open branches test (of size 0 if there is none) and
// the values that satisfy them all. Version 2 can only compare a whole register with one value, so
// each operation is written once per value.
func enumerateValues(registers []circuit.Register, open []scope) (r circuit.Register, values []*big.Int, err error) {
	for _, s := range open {
		if s.cond == nil {
			continue
		}
		conditionRegister := circuit.RegisterOf(registers, s.cond.First)
		if r.Size > 0 && conditionRegister != r {
			return r, nil, errNeedsVersion3(fmt.Sprintf("a condition on %q inside one on %q", conditionRegister.Name, r.Name))
		}
		if r = conditionRegister; s.cond.First+s.cond.Width > r.First+r.Size {
			return r, nil, errNeedsVersion3(fmt.Sprintf("a condition on %q and another register", r.Name))
		}
		equal := s.cond.Relation == circuit.Equal && !s.inElse || s.cond.Relation == circuit.NotEqual && s.inElse
		if equal && s.cond.Expr == nil && s.cond.Width == r.Size {
			values = []*big.Int{s.cond.Value}
		}
	}
	if r.Size > 0 && values == nil {
		if r.Size > maxEnumeratedBits {
			return r, nil, errNeedsVersion3(fmt.Sprintf("a condition other than == on the %d bits of %q", r.Size, r.Name))
		}
		for value := range int64(1) << r.Size {
			values = append(values, big.NewInt(value))
		}
	}
	return r, slices.DeleteFunc(values, func(value *big.Int) bool {
		return value.BitLen() > r.Size || slices.ContainsFunc(open, func(s scope) bool { return s.isSkipped(r, value) })
	}), nil
}

// isSkipped reports whether s is a branch that is not taken when register r holds value.
func (s scope) isSkipped(r circuit.Register, value *big.Int) bool {
	if s.cond == nil {
		return false
	}
	if s.cond.Width < r.Size {
		value = new(big.Int).Rsh(value, uint(s.cond.First-r.First))
		value.Mod(value, new(big.Int).Lsh(big.NewInt(1), uint(s.cond.Width)))
	}
	return s.cond.Accepts(value) == s.inElse
}

// checkConditions returns an error if a condition cannot be expressed in w.version.
func (w *writer) checkConditions() error {
	registers := w.circuit.ClbitRegisters()
	if len(registers) == 0 {
		return nil
	}
	var (
		open              []scope
		conditionRegister circuit.Register
		values            []*big.Int
		measured          bool // the branch has measured into conditionRegister, which the next "if" would read again
		err               error
	)
	checkRange := func(first, width int) {
		if r := circuit.RegisterOf(registers, first); first+width > r.First+r.Size {
			err = errors.New("OpenQASM cannot express an operand that spans two registers")
		}
	}
	for _, op := range w.circuit.All() {
		if op.VisitClbits(checkRange, checkRange); err != nil {
			return err
		}
		switch {
		case w.version == V3 || op.Gate == circuit.Barrier:
		case op.Gate.Class() == circuit.Marker:
			open = updateScopes(open, op)
			if conditionRegister, values, err = enumerateValues(registers, open); err != nil {
				return err
			}
			measured = measured && conditionRegister.Size > 0
		case conditionRegister.Size > 0:
			again := measured
			measured = op.Gate == circuit.Measure && circuit.RegisterOf(registers, op.Clbit) == conditionRegister
			if again || measured && len(values) > 1 {
				return errNeedsVersion3(fmt.Sprintf("a branch that measures into %q, which its condition reads", conditionRegister.Name))
			}
		}
	}
	return nil
}
