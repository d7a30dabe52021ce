package sim

import (
	"slices"

	"github.com/qneuron/qneuron/circuit"
)

// liveness is a backward analysis of how the rest of the circuit uses each qubit and classical bit. It
// drops operations outside the light cone of the results, and defers measurements to the end of the
// circuit where that is equivalent.
type liveness struct {
	*program
	wholeState bool
}

type qubitLiveness struct {
	useCount       int32 // by live operations
	readout        int32 // 1 + an index into readouts, or 0
	blocksDeferral bool  // a later operation does not commute with a measurement
}

type clbitLiveness struct {
	overwritten  bool  // by a later measurement
	readoutError int32 // 1 + the index of the only later ReadoutError, or 0
}

// visitOp reports whether operation i is live, and marks its inputs as live.
func (f *liveness) visitOp(i int) bool {
	switch f.circuit.GateAt(i) {
	case circuit.I, circuit.Barrier, circuit.Delay, circuit.Begin, circuit.End:
		return false
	case circuit.Else:
		return true
	}
	op := f.circuit.At(i)
	switch op.Gate {
	case circuit.If:
		op.Cond.AsExpr().VisitBits(func(first, width int) { f.liveClbits.SetRange(first, first+width) })
		return true
	case circuit.Store:
		f.visitStore(i, &op)
		return true
	case circuit.ReadoutError:
		return f.visitReadoutError(i, op.Clbit)
	case circuit.Measure:
		return f.visitMeasure(i, &op)
	}
	if !f.isInLightCone(&op) {
		return false
	}
	for _, q := range op.Controls {
		f.recordUse(q, f.wholeState)
	}
	for _, q := range op.Targets {
		f.recordUse(q, f.wholeState || op.Gate.Class() != circuit.Diagonal)
	}
	f.canBranch = f.canBranch || !op.Gate.Unitary()
	f.noisy = f.noisy || op.Gate.Class() == circuit.Channel
	return true
}

// isInLightCone reports whether op can affect a requested result.
func (f *liveness) isInLightCone(op *circuit.Op) bool {
	isLive := func(q circuit.Qubit) bool { return f.qubits[q.Index()] != qubitLiveness{} }
	return f.wholeState || !f.hasMeasurements || slices.ContainsFunc(op.Targets, isLive) || slices.ContainsFunc(op.Controls, isLive)
}

func (f *liveness) recordUse(q circuit.Qubit, blocksDeferral bool) {
	qubit := &f.qubits[q.Index()]
	qubit.useCount++
	qubit.blocksDeferral = qubit.blocksDeferral || blocksDeferral
}

func (f *liveness) visitReadoutError(i int, clbit int) bool {
	switch usage := &f.clbits[clbit]; {
	case f.liveClbits.IsSet(clbit):
	case usage.overwritten:
		return false
	case usage.readoutError == 0 && !f.steps[i].conditional:
		usage.readoutError = int32(i + 1)
	default:
		f.liveClbits.Set(clbit, true)
	}
	f.noisy, f.canBranch = true, true
	return true
}

func (f *liveness) visitMeasure(i int, op *circuit.Op) bool {
	qubit, usage, isLive := &f.qubits[op.Targets[0]], f.clbits[op.Clbit], f.liveClbits.IsSet(op.Clbit)
	// A conditional measurement may leave the bit's earlier value in place.
	f.liveClbits.Set(op.Clbit, f.steps[i].conditional)
	f.clbits[op.Clbit] = clbitLiveness{overwritten: true}
	// Two measurements of one qubit have independent readout errors, so only one can be deferred.
	if f.steps[i].conditional || qubit.blocksDeferral || isLive || usage.readoutError != 0 && qubit.readout != 0 {
		f.recordUse(op.Targets[0], true)
		f.canBranch = true
		return true
	}
	switch {
	case usage.overwritten:
	case qubit.readout != 0:
		first := &f.readouts[qubit.readout-1]
		first.copies = append(first.copies, op.Clbit)
	default:
		final := readout{clbit: op.Clbit}
		if usage.readoutError != 0 {
			probabilities := f.circuit.At(int(usage.readoutError - 1)).Params
			final.p1Given0, final.p0Given1 = probabilities[0], probabilities[1]
			f.steps[usage.readoutError-1].live, qubit.blocksDeferral = false, true
		}
		f.readouts = append(f.readouts, final)
		qubit.readout = int32(len(f.readouts))
	}
	return false
}
