package stabilizer

import (
	"context"
	"math/bits"
	"slices"

	"github.com/qneuron/qneuron/pauli"
)

// Tableau is the stabilizer state U|0…0⟩, stored as the inverse tableau of U: row 2q is
// U†X_qU and row 2q+1 is U†Z_qU. Gates and deterministic measurements therefore take
// linear time, and only random measurements take quadratic time.
type Tableau struct {
	wordCount int // per row
	words     []word
	// Row r is i^phases[r]·X^x·Z^z. Four scratch rows follow those of the qubits.
	phases []uint8
}

// word holds the x and z bits of 64 qubits.
type word struct{ x, z uint64 }

const scratchRowCount = 4

// Bytes returns the memory that a tableau of qubitCount qubits takes.
func Bytes(qubitCount int) float64 {
	return float64(2*qubitCount+scratchRowCount) * float64(16*((qubitCount+63)/64)+1)
}

// NewTableau returns the state |0…0⟩ on qubitCount qubits.
func NewTableau(qubitCount int) *Tableau {
	rowCount, wordCount := 2*qubitCount+scratchRowCount, (qubitCount+63)/64
	t := &Tableau{wordCount, make([]word, rowCount*wordCount), make([]uint8, rowCount)}
	for q := range qubitCount {
		t.row(2 * q)[q/64].x = 1 << (q % 64)
		t.row(2*q + 1)[q/64].z = 1 << (q % 64)
	}
	return t
}

// Clone returns an independent copy of t.
func (t *Tableau) Clone() *Tableau {
	return &Tableau{t.wordCount, slices.Clone(t.words), slices.Clone(t.phases)}
}

func (t *Tableau) row(r int) []word { return t.words[r*t.wordCount:][:t.wordCount] }

func (t *Tableau) scratchRow() int { return len(t.phases) - scratchRowCount }

func (t *Tableau) copyRow(to, from int) {
	copy(t.row(to), t.row(from))
	t.phases[to] = t.phases[from]
}

// multiplyWords multiplies left by right in place, and returns the power of i that
// reordering the product's factors contributes.
func multiplyWords(left, right []word) uint8 {
	var anticommuting uint64
	right = right[:len(left)]
	for i, w := range left {
		anticommuting ^= w.z & right[i].x
		left[i] = word{w.x ^ right[i].x, w.z ^ right[i].z}
	}
	return uint8(2 * bits.OnesCount64(anticommuting))
}

func (t *Tableau) multiplyRow(left, right int) {
	t.phases[left] += t.phases[right] + multiplyWords(t.row(left), t.row(right))
}

// Apply applies g to the qubits first and second. A one-qubit gate ignores second.
func (t *Tableau) Apply(g *Gate, first, second int) {
	rows, scratch, changed := [4]int{2 * first, 2*first + 1, 2 * second, 2*second + 1}, t.scratchRow(), 0
	for k, preimage := range g.preimages {
		if preimage.generators == 1<<k {
			continue
		}
		changed |= 1 << k
		t.copyRow(scratch+k, rows[bits.TrailingZeros8(preimage.generators)&3])
		for rest := preimage.generators & (preimage.generators - 1); rest != 0; rest &= rest - 1 {
			t.multiplyRow(scratch+k, rows[bits.TrailingZeros8(rest)&3])
		}
	}
	for k, preimage := range g.preimages {
		if changed>>k&1 != 0 {
			t.copyRow(rows[k], scratch+k)
		}
		t.phases[rows[k]] += preimage.phase
	}
}

// ApplyPauli applies operator to qubit.
func (t *Tableau) ApplyPauli(operator pauli.Operator, qubit int) {
	if operator == pauli.Z || operator == pauli.Y {
		t.phases[2*qubit] += 2
	}
	if operator == pauli.X || operator == pauli.Y {
		t.phases[2*qubit+1] += 2
	}
}

// findPivot returns the index of the first x bit of row, or −1 if it has none.
func findPivot(row []word) int {
	for i, w := range row {
		if w.x != 0 {
			return 64*i + bits.TrailingZeros64(w.x)
		}
	}
	return -1
}

// evaluateRow returns the expectation value of the Hermitian row r in |0…0⟩.
func (t *Tableau) evaluateRow(r int) int {
	if findPivot(t.row(r)) >= 0 {
		return 0
	}
	return 1 - int(t.phases[r]&2)
}

// PeekZ returns ⟨Z⟩ of qubit: 1 or −1 if a measurement gives 0 or 1, and 0 if it is random.
func (t *Tableau) PeekZ(qubit int) int { return t.evaluateRow(2*qubit + 1) }

// Expectation returns the expectation value of observable, which is 1, −1 or 0.
func (t *Tableau) Expectation(observable pauli.String) int {
	product := t.scratchRow()
	clear(t.row(product))
	t.phases[product] = 0
	for qubit, operator := range observable.Factors() {
		if operator != pauli.Z {
			t.multiplyRow(product, 2*qubit)
		}
		if operator != pauli.X {
			t.multiplyRow(product, 2*qubit+1)
		}
		if operator == pauli.Y { // Y = iXZ
			t.phases[product]++
		}
	}
	return t.evaluateRow(product)
}

// Collapse projects qubit on the outcome one, if its outcome is random.
func (t *Tableau) Collapse(qubit int, one bool) {
	pivot := findPivot(t.row(2*qubit + 1))
	if pivot < 0 {
		return
	}
	// The measured row P anticommutes with Z_pivot, so V = (Z_pivot ± P)/√2 is a Clifford
	// gate that acts on |0…0⟩ as the projection does. Each row R becomes VRV, which is
	// ±R if R commutes with both or with neither, and otherwise ±R·P·Z_pivot.
	scratch := t.scratchRow()
	t.copyRow(scratch, 2*qubit+1)
	measured, phase := t.row(scratch), t.phases[scratch]
	if one {
		phase += 2
	}
	first, end := 0, len(measured)
	for measured[first] == (word{}) {
		first++
	}
	for measured[end-1] == (word{}) {
		end--
	}
	measured = measured[first:end]
	pivotWord, pivotBit := pivot/64-first, uint(pivot%64)
	for r := range scratch {
		row, symplectic := t.words[r*t.wordCount+first:][:len(measured)], uint64(0)
		for i, w := range row {
			symplectic ^= w.x&measured[i].z ^ w.z&measured[i].x
		}
		anticommutes := uint8(bits.OnesCount64(symplectic) & 1)
		t.phases[r] += 2 * anticommutes
		if anticommutes != uint8(row[pivotWord].x>>pivotBit&1) {
			t.phases[r] += phase + multiplyWords(row, measured)
			row[pivotWord].z ^= 1 << pivotBit
		}
	}
}

// Support returns the affine space over which the outcomes of measuring qubits are
// uniform: offset plus any sum of the independent vectors in basis. Bit k of a vector is
// the outcome of qubits[k].
func (t *Tableau) Support(ctx context.Context, qubits []int) (offset []uint64, basis [][]uint64, err error) {
	// Gaussian elimination on the x bits of the rows U†Z_qU. A row that reduces to no x
	// bit gives an outcome as a sum of the free outcomes before it.
	type reducedRow struct {
		words []word
		phase uint8
		pivot int
		free  []uint64 // the free outcomes whose parity the row measures
	}
	var pivots []reducedRow
	vectorLength := (len(qubits) + 63) / 64
	offset = make([]uint64, vectorLength)
	for k, qubit := range qubits {
		row := reducedRow{words: slices.Clone(t.row(2*qubit + 1)), phase: t.phases[2*qubit+1], free: make([]uint64, vectorLength)}
		for i := range pivots {
			if p := &pivots[i]; row.words[p.pivot/64].x>>(p.pivot%64)&1 != 0 {
				row.phase += p.phase + multiplyWords(row.words, p.words)
				for j, w := range p.free {
					row.free[j] ^= w
				}
			}
		}
		if row.pivot = findPivot(row.words); row.pivot >= 0 {
			row.free[len(pivots)/64] |= 1 << (len(pivots) % 64)
			pivots, basis = append(pivots, row), append(basis, make([]uint64, vectorLength))
			basis[len(basis)-1][k/64] = 1 << (k % 64)
		} else {
			offset[k/64] |= uint64(row.phase>>1&1) << (k % 64)
			for j, vector := range basis {
				vector[k/64] |= row.free[j/64] >> (j % 64) & 1 << (k % 64)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
	}
	return offset, basis, nil
}
