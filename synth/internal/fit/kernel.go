package fit

import (
	"math"
	"math/bits"
)

//go:generate go run -C ../../../internal/_asm ./fit -out ../../synth/internal/fit/kernel_amd64.s -stubs ../../synth/internal/fit/kernel_stubs_amd64.go -pkg fit
//go:generate go run -C ../../../internal/_asm ./fit -out ../../synth/internal/fit/kernel_arm64.s -stubs ../../synth/internal/fit/kernel_stubs_arm64.go -pkg fit

// laneCount is the number of matrix columns that are interleaved in a panel.
const laneCount = 8

type (
	row   = [laneCount]float64
	tile  = [laneCount]row
	panel = []row // eight columns of a matrix
)

// A kernelSet holds the two hot loops of a large fit. Every set rounds in the same order,
// so their results are bit-identical.
type kernelSet struct {
	name string
	// rotate rotates each pair of rows i and i^x with i&top == 0, where top is the highest
	// bit of x. The sine is sin[1] if i&z has odd parity, and otherwise sin[0].
	rotate func(rows panel, x, z, top uint64, cos float64, sin *[2]float64)
	// products sets dst to aᵀb. The panel b is at least as long as a.
	products func(dst *tile, a, b panel)
}

var portable = kernelSet{"go", rotateGo, productsGo}

func rotateGo(rows panel, x, z, top uint64, cos float64, sin *[2]float64) {
	for i := uint64(0); i < uint64(len(rows)); i = (i + top + 1) &^ top {
		low, high, s := &rows[i], &rows[i^x], sin[bits.OnesCount64(i&z)&1]
		for k := range laneCount {
			u, v := low[k], high[k]
			low[k], high[k] = math.FMA(-s, v, cos*u), math.FMA(s, u, cos*v)
		}
	}
}

func productsGo(dst *tile, a, b panel) {
	b = b[:len(a)]
	for i := range dst {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for k := range a {
			l, r := a[k][i], &b[k]
			s0, s1, s2, s3 = math.FMA(l, r[0], s0), math.FMA(l, r[1], s1), math.FMA(l, r[2], s2), math.FMA(l, r[3], s3)
			s4, s5, s6, s7 = math.FMA(l, r[4], s4), math.FMA(l, r[5], s5), math.FMA(l, r[6], s6), math.FMA(l, r[7], s7)
		}
		dst[i] = row{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}
