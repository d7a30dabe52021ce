package transpile

import (
	"math"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/transpile/internal/kak"
)

// estimatePhaseCost estimates the number of CZ gates in a phase gate on the given number of wires.
func estimatePhaseCost(wires int, angle float64) int {
	switch {
	case wires < 2:
		return 0
	case wires == 2 && angle == math.Pi:
		return 1
	case wires == 2:
		return 2
	}
	return max(6, 6*(wires-2)+1)
}

// entriesPerGate bounds the entries of a diagonal's table for each CZ gate that it may save.
const entriesPerGate = 16

func isWorthTabulating(wires, cost int) bool { return 1<<wires <= entriesPerGate*cost }

// basis is a way to write a diagonal gate as a sum of terms.
type basis uint8

const (
	productBasis basis = iota // a phase gate on each set of wires
	entryBasis                // a phase gate on all wires for each entry
	parityBasis               // a rotation of the parity of each set of wires
)

// diagonalForm is a diagonal gate as an angle for each term of a basis.
type diagonalForm struct {
	basis basis
	terms []float64
	cost  int
	phase float64 // global
}

// findCheapestForm returns the representation of the diagonal angles with the fewest CZ gates.
func (p *program) findCheapestForm(angles []float64) diagonalForm {
	n := bits.TrailingZeros(uint(len(angles)))
	newForm := func(b basis) diagonalForm { return diagonalForm{basis: b, terms: slices.Clone(angles)} }
	byProduct, byEntry, byParity := newForm(productBasis), newForm(entryBasis), newForm(parityBasis)
	applyButterflies(byProduct.terms, func(low, high float64) (float64, float64) { return low, p.reduceAngle(high - low) })
	applyButterflies(byParity.terms, func(low, high float64) (float64, float64) { return (low + high) / 2, (low - high) / 2 })
	common := angles[0] // if nearly all entries are equal, two of the first three are
	if len(angles) > 2 && p.reduceAngle(angles[1]-angles[2]) == 0 {
		common = angles[1]
	}
	byEntry.phase, byParity.phase = common, angles[0]
	for x := range angles {
		if angle := byProduct.terms[x]; angle != 0 {
			byProduct.cost += estimatePhaseCost(bits.OnesCount(uint(x)), angle)
		}
		if byEntry.terms[x] = p.reduceAngle(angles[x] - common); byEntry.terms[x] != 0 {
			byEntry.cost += estimatePhaseCost(n, byEntry.terms[x])
		}
		if byParity.terms[x] = p.reduceAngle(-2 * byParity.terms[x]); x > 0 {
			byParity.phase += byParity.terms[x] / 2 // an RZ multiplies entry 0 by the inverse of this
		}
	}
	for top := range n {
		visitGrayCode(byParity.terms[1<<top:2<<top], func(int) { byParity.cost++ }, func(float64) {})
	}
	return slices.MinFunc([]diagonalForm{byProduct, byEntry, byParity}, func(a, b diagonalForm) int { return a.cost - b.cost })
}

// applyButterflies applies a two-point transform along every bit of the index.
func applyButterflies(terms []float64, transform func(low, high float64) (float64, float64)) {
	for bit := 1; bit < len(terms); bit <<= 1 {
		for x := range terms {
			if x&bit == 0 {
				terms[x], terms[x|bit] = transform(terms[x], terms[x|bit])
			}
		}
	}
}

// visitGrayCode visits the nonzero angles in Gray code order of their indices, starting and ending
// at index 0. It calls toggle for each bit that changes.
func visitGrayCode(angles []float64, toggle func(bit int), visit func(angle float64)) {
	at := 0
	goTo := func(x int) {
		for ; at != x; at ^= (at ^ x) & -(at ^ x) {
			toggle(bits.TrailingZeros(uint(at ^ x)))
		}
	}
	for i := range angles {
		if x := i ^ i>>1; angles[x] != 0 {
			goTo(x)
			visit(angles[x])
		}
	}
	goTo(0)
}

// rotateParities rotates by angles[x] the parity of target and of the controls that x selects.
func (p *program) rotateParities(angles []float64, controls []wire, target wire, cx func(control, target wire)) {
	visitGrayCode(angles, func(bit int) { cx(controls[bit], target) }, func(angle float64) { p.emit1Q(target, kak.RZ(angle)) })
}

func (p *program) emitForm(f diagonalForm, wires []wire) {
	if p.addGlobalPhase(f.phase); f.basis == parityBasis {
		for top, target := range slices.Backward(wires) {
			p.rotateParities(f.terms[1<<top:2<<top], wires, target, func(c, t wire) { p.emitMCX(c, t) })
		}
		return
	}
	for x, angle := range f.terms {
		switch {
		case angle == 0 || p.err != nil:
		case f.basis == productBasis:
			p.emitPhase(angle, selectWires(wires, x)...)
		default:
			zeros := selectWires(wires, ^x)
			p.emitX(zeros...)
			p.emitPhase(angle, wires...)
			p.emitX(zeros...)
		}
	}
}

// diagonalSum accumulates phase gates. Each is added in the entry basis or the product basis,
// whichever needs fewer terms, so that a narrow gate does not touch the whole table.
type diagonalSum struct {
	*program
	entries, products []float64
}

func (p *program) newDiagonalSum(wires int) diagonalSum {
	return diagonalSum{p, make([]float64, 1<<wires), make([]float64, 1<<wires)}
}

// addPhase adds an angle wherever the bits of the index under mask are those of pattern.
func (s diagonalSum) addPhase(angle float64, mask, pattern int) {
	ones, zeros, free := mask&pattern, mask&^pattern, (len(s.entries)-1)&^mask
	terms, varied, alternating := s.entries, free, 0
	if bits.OnesCount(uint(zeros)) < bits.OnesCount(uint(free)) {
		terms, varied, alternating = s.products, zeros, zeros // each factor is 1 − x
	}
	for x, more := varied, true; more; x, more = (x-1)&varied, x != 0 {
		terms[ones|x] = s.reduceAngle(terms[ones|x] + negateIf(angle, bits.OnesCount(uint(x&alternating))%2 == 1))
	}
}

func (s diagonalSum) computeAngles() []float64 {
	applyButterflies(s.products, func(low, high float64) (float64, float64) { return low, s.reduceAngle(high + low) })
	for x, angle := range s.products {
		s.entries[x] = s.reduceAngle(s.entries[x] + angle)
	}
	return s.entries
}
