package statevector

import "context"

// directQubits is the largest qubit count at which applying a gate is faster than planning
// it.
const directQubits = 5

const tinySize = 1 << directQubits

type tinyState = [tinySize]complex128

// applyDirectly applies ops one by one, without fusion, to a state of at most directQubits
// qubits. The frame of such a state stays the identity.
func (s *State) applyDirectly(ctx context.Context, ops *Ops, reporter progressReporter) error {
	var v tinyState
	size := uint64(1) << s.qubits
	s.set.Load(v[:size], s.memory.bytes)
	for k := range ops.list {
		if k%windowNodes == windowNodes-1 {
			if err := ctx.Err(); err != nil {
				return err
			}
			reporter.reportFraction(float64(k) / float64(ops.Len()))
		}
		if o := &ops.list[k]; o.kind == opSigns {
			ops.signs[o.data].applySigns(v[:size])
		} else {
			o.applyTo(&v, size-1, ops.numbers[o.data:])
		}
	}
	s.activeBits = s.qubits
	s.set.Store(s.memory.bytes, v[:size])
	reporter.reportFraction(1)
	return ctx.Err()
}

// Weights returns the squared norms of the projections of qubit on |0⟩ and |1⟩.
func (s *State) Weights(qubit int) (weights [2]float64) {
	const maxTwoPassQubits = 14 // up to here, two sums cost less than an allocation
	if _, isCPU := s.executor.(cpuExecutor); isCPU && s.qubits <= directQubits {
		var v tinyState
		s.set.Load(v[:1<<s.qubits], s.memory.bytes)
		var zero, one float64
		for i := range subsets(lowMask(s.qubits) &^ bit(qubit)) {
			zero, one = zero+absSquared(v[i%tinySize]), one+absSquared(v[(i|bit(qubit))%tinySize])
		}
		return [2]float64{zero, one}
	}
	if s.qubits <= maxTwoPassQubits {
		return [2]float64{s.Probability(Pattern{}.With(qubit, false)), s.Probability(Pattern{}.With(qubit, true))}
	}
	return [2]float64(s.Marginal([]int{qubit}))
}

func (o *op) applyTo(v *tinyState, indexMask uint64, m []complex128) {
	const mask = tinySize - 1 // eliminates bounds checks
	a, b := bit(int(o.a)), bit(int(o.b))
	free := indexMask &^ o.when.Mask
	switch o.kind {
	case opGate1:
		applyGate1(v, (*[4]complex128)(m), free&^a, o.when.Value, o.when.Value|a)
	case opPhase:
		for i := range subsets(free) {
			v[(i|o.when.Value)&mask] *= m[0]
		}
	default:
		if o.kind == opSwap {
			m = entries4(&swap4)[:]
		}
		for i := range subsets(free &^ (a | b)) {
			i |= o.when.Value
			x := [4]complex128{v[i], v[i|a], v[i|b], v[i|a|b]}
			for row, j := range [4]uint64{i, i | a, i | b, i | a | b} {
				r := (*[4]complex128)(m[4*row:])
				v[j] = r[0]*x[0] + r[1]*x[1] + r[2]*x[2] + r[3]*x[3]
			}
		}
	}
}

// applyGate1 applies m to the amplitudes at i|zero and i|one, for every subset i of free.
func applyGate1(v *tinyState, m *[4]complex128, free, zero, one uint64) {
	switch a, b, c, d := real(m[0]), real(m[1]), real(m[2]), real(m[3]); {
	case *m == [4]complex128{0, 1, 1, 0}:
		for i := range subsets(free) {
			x, y := &v[(i|zero)%tinySize], &v[(i|one)%tinySize]
			*x, *y = *y, *x
		}
	case imag(m[0]) == 0 && imag(m[1]) == 0 && imag(m[2]) == 0 && imag(m[3]) == 0:
		for i := range subsets(free) {
			x, y := &v[(i|zero)%tinySize], &v[(i|one)%tinySize]
			*x, *y = mulReal(*x, a)+mulReal(*y, b), mulReal(*x, c)+mulReal(*y, d)
		}
	case m[1] == 0 && m[2] == 0:
		for i := range subsets(free) {
			v[(i|zero)%tinySize] *= m[0]
			v[(i|one)%tinySize] *= m[3]
		}
	default:
		for i := range subsets(free) {
			x, y := &v[(i|zero)%tinySize], &v[(i|one)%tinySize]
			*x, *y = m[0]**x+m[1]**y, m[2]**x+m[3]**y
		}
	}
}

func (t *signTable) applySigns(v []complex128) {
	var entry [tinySize]uint8 // table index of each basis state
	for k, q := range t.qubits {
		entry[1<<q] = 1 << k
	}
	for i := range v {
		entry[i] = entry[i&-i] | entry[i&(i-1)]
		v[i] = mulReal(v[i], float64(1-2*int(t.bits[0]>>entry[i]&1)))
	}
}
