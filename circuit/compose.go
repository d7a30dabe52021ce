package circuit

import (
	"fmt"
	"slices"
)

// Compose appends the operations and the global phase of other. Qubit i of other
// becomes qubits[i], or stays i if qubits is empty. Classical bits keep their indices.
func (c *Circuit) Compose(other *Circuit, qubits ...Qubit) error {
	var qubitMap []int
	for _, q := range qubits {
		qubitMap = append(qubitMap, int(q))
	}
	if err := c.AppendRemapped(other, qubitMap); err != nil {
		return err
	}
	c.AddPhase(other.phase)
	c.symbols.phaseTerms = append(c.symbols.phaseTerms, other.symbols.phaseTerms...)
	return nil
}

// AppendRemapped appends the operations of source, without its global phase. Qubit i
// of source becomes qubitMap[i], or stays i if qubitMap is empty.
func (c *Circuit) AppendRemapped(source *Circuit, qubitMap []int) error {
	if len(qubitMap) != 0 && len(qubitMap) != source.qubitCount {
		return fmt.Errorf("the qubit map has %d entries, but the source circuit has %d qubits", len(qubitMap), source.qubitCount)
	}
	c.Reserve(len(source.records), len(source.operands), len(source.params))
	c.AddParameters(source.symbols.names...)
	var buffer []Qubit
	for _, op := range source.All() {
		if len(qubitMap) != 0 {
			op = op.Remap(func(q int) int { return qubitMap[q] }, &buffer)
		}
		if err := c.Append(op); err != nil {
			return err
		}
	}
	return nil
}

// Inverse returns the adjoint of c, with its blocks, barriers and delays in reverse order. The error
// names the first operation that has no inverse.
func (c *Circuit) Inverse() (*Circuit, error) {
	var open, closed []Op // Begin markers; closed is in the order of their End markers
	for i, op := range c.All() {
		switch {
		case op.Gate == Begin:
			open = append(open, op)
		case op.Gate == End:
			closed, open = append(closed, open[len(open)-1]), open[:len(open)-1]
		case !op.Gate.hasFlag(flagUnitary | flagNoEffect):
			return nil, fmt.Errorf("operation %d, %v, has no inverse", i, op.Gate)
		}
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("block %q has no end", open[0].Name)
	}
	inverse := c.CopyEmpty()
	inverse.phase = -c.phase
	for i, term := range c.symbols.phaseTerms {
		inverse.symbols.phaseTerms[i] = term.Scale(-1)
	}
	inverse.Reserve(len(c.records), len(c.operands), len(c.params))
	for i := range slices.Backward(c.records) {
		switch op := c.At(i); {
		case op.Gate == End:
			op, closed = closed[len(closed)-1], closed[:len(closed)-1]
			op.Name += "†"
			inverse.Add(op)
		case op.Gate == Begin:
			inverse.End()
		case op.Gate.Unitary():
			inverse.Add(op.Inverse())
		default:
			inverse.Add(op)
		}
	}
	return inverse, nil
}
