package kernel

import (
	"math/bits"
	"slices"
)

// Matrix appends the row-major matrix m on up to two targets, applied to the amplitudes i
// with i&mask == value. The first target is the low bit of the row index. With no targets,
// m is a scalar. On x86, a 4×4 matrix takes fewer products if the first three entries of its
// first column are i.
//
// The step's constants are its lane permutations, followed by a coefficient vector for
// each input slot, permutation and output slot. Lanes whose controls do not match get the
// coefficients of the identity.
func (p *Program) Matrix(m []complex128, targets []int, mask, value uint64) {
	s, transposed := p.set, -1
	// AVX2 is faster at moving a lane qubit to the group's other slot bit than at multiplying across lanes.
	if s.isa == avx2 && mask == 0 && len(targets) == 2 && slices.Min(targets) < s.LaneBits && slices.Max(targets) >= s.LaneBits {
		transposed = 1 - p.addToGroup(1<<slices.Max(targets))
		code := stepTranspose + transposed + 2*(slices.Min(targets)+s.realSize/8)
		p.appendStep(code, 0)
		defer p.appendStep(code, 0)
	}
	shape := p.computeShape(targets, transposed)
	width, parts := s.registerSize(), 2
	if shape.slotCount == 4 {
		parts = 3
	}
	code := stepMatrix + shape.slotBits + 8*bits.TrailingZeros(uint(shape.permutationCount))
	if s.isX86() && shape.slotCount == 4 && mask == 0 && m[0] == 1i && m[4] == 1i && m[8] == 1i {
		code = stepNormalized + shape.slotBits
	}
	st, data := p.appendStep(code, (shape.permutationCount-1+parts*shape.slotCount*shape.slotCount*shape.permutationCount)*width)
	st.mask, st.value = mask&^s.LaneMask(), value&^s.LaneMask()
	for _, flip := range shape.flips[1:shape.permutationCount] {
		s.writeLanePermutation(castSlice[uint32](data), flip)
		data = data[width:]
	}
	var rows [16]uint8 // each lane's bits of the row index, or 4 if its controls do not match
	for lane := range uint64(1) << s.LaneBits {
		if (lane^value)&mask&s.LaneMask() != 0 {
			rows[lane] = 4
			continue
		}
		for k, q := range targets {
			if transposed < 0 {
				rows[lane] |= uint8(lane>>q&1) << k
			}
		}
	}
	if s.realSize == 4 {
		writeCoefficients(castSlice[float32](data), m, &shape, rows[:1<<s.LaneBits])
	} else {
		writeCoefficients(castSlice[float64](data), m, &shape, rows[:1<<s.LaneBits])
	}
}

// Flip appends an X gate on target, applied to the amplitudes i with i&mask == value. It
// performs no arithmetic. Its constant is a lane permutation if target is a lane qubit,
// and otherwise a mask of the lanes whose controls match.
func (p *Program) Flip(target int, mask, value uint64) {
	s, bit, code := p.set, uint64(1)<<target, stepFlip
	if target >= s.LaneBits {
		code += 1 << p.addToGroup(bit)
	}
	st, data := p.appendStep(code, s.registerSize())
	st.mask, st.value = mask&^s.LaneMask(), value&^s.LaneMask()
	words, perLane := castSlice[uint32](data[:s.registerSize()]), s.realSize/8
	for i := range words {
		var matches uint32
		if (uint64(i>>perLane)^value)&mask&s.LaneMask() == 0 {
			matches = ^matches
		}
		if words[i] = matches; code == stepFlip {
			words[i] = s.encodeWordIndex(uint32(i) ^ uint32(bit<<perLane)&matches)
		}
	}
}

// A matrixShape maps the rows of a matrix to slots and lanes.
type matrixShape struct {
	slotBits                    int
	slotCount, permutationCount int
	slotRows                    [4]int    // bits of the row index, for the slots in ascending order
	permutationRows             [4]int    // the row index bits that each lane permutation flips
	flips                       [4]uint64 // the lane qubits that each permutation flips
}

// computeShape returns the shape of a matrix. If transposed is not negative, it is the qubit of the
// group that holds the target from the lanes.
func (p *Program) computeShape(targets []int, transposed int) matrixShape {
	sh := matrixShape{slotCount: 1, permutationCount: 1}
	for k, q := range targets {
		if q < p.set.LaneBits && transposed < 0 {
			for o := range sh.permutationCount {
				sh.permutationRows[sh.permutationCount+o], sh.flips[sh.permutationCount+o] = sh.permutationRows[o]|1<<k, sh.flips[o]|1<<q
			}
			sh.permutationCount *= 2
			continue
		}
		for i := range sh.slotCount {
			sh.slotRows[sh.slotCount+i] = sh.slotRows[i] | 1<<k
		}
		sh.slotCount *= 2
		h := transposed
		if q >= p.set.LaneBits {
			h = p.addToGroup(1 << q)
		}
		bit := 1 << h
		if bit < sh.slotBits {
			sh.slotRows[1], sh.slotRows[2] = sh.slotRows[2], sh.slotRows[1]
		}
		sh.slotBits |= bit
	}
	return sh
}

func writeCoefficients[T float](dst []T, m []complex128, sh *matrixShape, rows []uint8) {
	size, lanes := sh.slotCount*sh.permutationCount, len(rows)
	for _, column := range sh.slotRows[:sh.slotCount] {
		for _, flip := range sh.permutationRows[:sh.permutationCount] {
			for _, row := range sh.slotRows[:sh.slotCount] {
				var re, im [8]T
				for _, r := range sh.permutationRows[:sh.permutationCount] {
					z := m[(row|r)*size+(column|(r^flip))]
					re[r], im[r] = T(real(z)), T(imag(z))
				}
				if row == column && flip == 0 {
					re[4] = 1
				}
				gatherLanes(dst, &re, rows)
				if sh.slotCount == 4 {
					// Gauss's product takes re, re+im and im-re.
					sum := [8]T{0: re[0] + im[0], 4: re[4]}
					im[0], im[4] = im[0]-re[0], -re[4]
					dst = dst[lanes:]
					gatherLanes(dst, &sum, rows)
				}
				gatherLanes(dst[lanes:], &im, rows)
				dst = dst[2*lanes:]
			}
		}
	}
}

func gatherLanes[T float](dst []T, values *[8]T, rows []uint8) {
	dst = dst[:len(rows)]
	for lane, r := range rows {
		dst[lane] = values[r&7]
	}
}

// fillLanes writes to dst a register with the value on in the bit set lanes, and off
// elsewhere.
func (s *Set) fillLanes(dst []byte, off, on float64, lanes uint16) {
	if dst = dst[:s.registerSize()]; s.realSize == 4 {
		selectLanes(castSlice[float32](dst), [2]float32{float32(off), float32(on)}, lanes)
	} else {
		selectLanes(castSlice[float64](dst), [2]float64{off, on}, lanes)
	}
}

func selectLanes[T float](dst []T, values [2]T, lanes uint16) {
	for i := range dst {
		dst[i], lanes = values[lanes&1], lanes>>1
	}
}
