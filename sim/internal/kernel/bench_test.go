package kernel

import (
	"fmt"
	"testing"
)

// BenchmarkSweep times typical sweeps on one thread, on a block in L1 and in L2.
func BenchmarkSweep(b *testing.B) {
	ones := func(n int) []complex128 {
		table := make([]complex128, n)
		for i := range table {
			table[i] = 1i
		}
		return table
	}
	normalized := []complex128{0: 1i, 4: 1i, 8: 1i, 15: 1}
	shapes := []struct {
		name string
		add  func(p *Program, q []int)
	}{
		{"rotations", func(p *Program, q []int) {
			for _, a := range q {
				p.Rotate(a, 1e-9)
			}
		}},
		{"shears", func(p *Program, q []int) {
			for _, a := range q {
				p.Shear(ones(4), 3<<20, 1<<a, 0.5)
			}
		}},
		{"diagonals", func(p *Program, q []int) {
			for _, a := range q {
				p.Diagonal(ones(8), 1<<a|3<<20, 0)
			}
		}},
		{"one-qubit-matrices", func(p *Program, q []int) {
			for _, a := range q {
				p.Matrix(ones(4), []int{a}, 0, 0)
			}
		}},
		{"lane-rotations", func(p *Program, _ []int) {
			for a := range p.set.LaneBits {
				p.Rotate(a, 1e-9)
			}
		}},
		{"lane-rotation+table", func(p *Program, _ []int) {
			p.Diagonal(ones(1<<p.set.LaneBits), p.set.LaneMask(), 0)
			p.Rotate(1, 1e-9)
		}},
		{"toffolis", func(p *Program, q []int) {
			for i, a := range q {
				controls := uint64(1)<<(q[0]-1) | 1<<q[(i+1)%len(q)]
				p.Flip(a, controls, controls)
			}
		}},
		{"matrix", func(p *Program, q []int) { p.Matrix(normalized, q[:2], 0, 0) }},
		{"two-matrices", func(p *Program, q []int) {
			p.Matrix(normalized, q[:2], 0, 0)
			p.Matrix(normalized, q[len(q)-2:], 0, 0)
		}},
		{"lane-matrix", func(p *Program, q []int) { p.Matrix(normalized, []int{0, q[0]}, 0, 0) }},
	}
	for _, set := range append(SupportedSets(false), SupportedSets(true)...) {
		for _, size := range []int{32 << 10, 512 << 10} {
			for _, shape := range shapes {
				b.Run(fmt.Sprintf("%s-%d/%dKiB/%s", set.Name, 8*set.realSize, size>>10, shape.name), func(b *testing.B) {
					amplitudes, block := size/set.AmplitudeSize(), AllocAligned(size)
					var p Program
					p.Reset(&set, uint64(amplitudes-1))
					for first := set.LaneBits + 1; 1<<(first+set.GroupBits) <= amplitudes; first++ {
						shape.add(&p, []int{first, first + 1, first + 2}[:set.GroupBits])
						p.EndSweep(63)
					}
					for b.Loop() {
						p.Run(block, 0, nil)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(p.sweeps)*amplitudes), "ns/amplitude")
				})
			}
		}
	}
}
