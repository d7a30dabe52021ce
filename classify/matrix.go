package classify

import (
	"math/bits"

	"github.com/qneuron/qneuron/hsgs"
)

// signMatrix multiplies by a ±1 matrix with the method of four Russians: the product of eight
// entries of a row with eight weights has only 256 values, which are tabulated.
type signMatrix struct {
	strips [][]byte // strips[s][i] holds entries 8s to 8s+7 of row i
}

func newSignMatrix(rows []hsgs.Vector) signMatrix {
	strips := make([][]byte, (rows[0].Len()+7)/8)
	for s := range strips {
		strips[s] = make([]byte, len(rows))
		for i, row := range rows {
			strips[s][i] = byte(row.Words()[s/8] >> (s % 8 * 8))
		}
	}
	return signMatrix{strips}
}

// multiply sets fields[i] to the product of row i with weights.
func (m signMatrix) multiply(fields, weights []float64) {
	clear(fields)
	for s, strip := range m.strips {
		var w [8]float64
		var sums [256]float64
		copy(w[:], weights[8*s:])
		for _, x := range w {
			sums[0] += x
		}
		for b := 1; b < len(sums); b++ {
			sums[b] = sums[b&(b-1)] - 2*w[bits.TrailingZeros(uint(b))]
		}
		for i, b := range strip {
			fields[i] += sums[b]
		}
	}
}

// multiplyTransposed sets sum to the sum of the rows, each times its factor.
func (m signMatrix) multiplyTransposed(sum, factors []float64) {
	for s, strip := range m.strips {
		var totals [256]float64
		for i, b := range strip {
			totals[b] += factors[i]
		}
		// Folding the table in half sums out its highest bit.
		for bit := 7; bit >= 0; bit-- {
			entry := 0.0
			for b := range 1 << bit {
				entry += totals[b] - totals[b|1<<bit]
				totals[b] += totals[b|1<<bit]
			}
			if 8*s+bit < len(sum) {
				sum[8*s+bit] = entry
			}
		}
	}
}
