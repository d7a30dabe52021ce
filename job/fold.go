package job

import (
	"math"
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// appendNativeInverse appends the inverse of the native gate op, up to a global phase,
// in native gates of the same kind.
func appendNativeInverse(c *circuit.Circuit, op circuit.Op) {
	switch q := op.Targets[0]; op.Gate {
	case circuit.SX:
		c.RZ(math.Pi, q).SX(q).RZ(math.Pi, q)
	case circuit.RZZ: // a device accepts no negative angle
		c.X(q).Add(op).X(q)
	default:
		c.Add(op.Inverse())
	}
}

// foldGates returns c with each gate G as G (G† G)^k, where scale is 2k+1. The result
// has the same ideal outcomes and about scale times the gate noise. Delays grow likewise.
func foldGates(c *circuit.Circuit, scale int) *circuit.Circuit {
	folded := c.CopyEmpty()
	for _, op := range c.All() {
		folded.Add(op)
		for range scale / 2 {
			if op.Gate == circuit.Delay {
				folded.Add(op).Add(op)
			} else if op.Gate.Unitary() && op.Gate != circuit.RZ { // rz is noiseless
				appendNativeInverse(folded, op)
				folded.Add(op)
			}
		}
	}
	return folded
}

// prependMirror returns c after a mirror circuit, which is the identity without noise.
// The mirror has 2·pairCount two-qubit gates, and consists of the first gates of template.
func prependMirror(c, template *circuit.Circuit, pairCount int) *circuit.Circuit {
	if pairCount <= 0 || template.Count().TwoQubitGates == 0 {
		return c
	}
	padded := c.CopyEmpty()
	var prefix []circuit.Op
	for i := 0; pairCount > 0; i++ {
		if op := template.At(i % template.Len()); op.Gate.Unitary() {
			prefix = append(prefix, op)
			padded.Add(op)
			pairCount -= op.Width() - 1
		}
	}
	for _, op := range slices.Backward(prefix) {
		appendNativeInverse(padded, op)
	}
	for _, op := range c.All() {
		padded.Add(op)
	}
	return padded
}
