package density

//go:generate go run -C ../../../internal/_asm ./density -out ../../sim/internal/density/mix_amd64.s -stubs ../../sim/internal/density/mix_stubs_amd64.go -pkg density
//go:generate go run -C ../../../internal/_asm ./density -out ../../sim/internal/density/mix_arm64.s -stubs ../../sim/internal/density/mix_stubs_arm64.go -pkg density

// A mixer is a SIMD implementation of [mixGeneric] for 16 rows and a positive multiple of four groups.
type mixer func(out, state []float64, matrix *[256]float64, offsets []int, inputMask, base uint64)

// mixers lists the implementations that this processor supports, fastest first.
var mixers = supportedMixers()

func multiplyGroups(out, state []float64, matrix *[256]float64, rows int, offsets []int, inputMask, base uint64) {
	if len(mixers) > 0 && rows == 16 && len(out)%(4*16) == 0 {
		mixers[0](out, state, matrix, offsets, inputMask, base)
		return
	}
	mixGeneric(out, state, matrix, rows, offsets, inputMask, base)
}

// mixGeneric fills out with groups of rows elements. Each group is matrix times the elements of state
// at base+offsets. Between groups, base is incremented in the bits outside inputMask.
func mixGeneric(out, state []float64, matrix *[256]float64, rows int, offsets []int, inputMask, base uint64) {
	for ; len(out) > 0; out, base = out[rows:], ((base|inputMask)+1)&^inputMask {
		in := state[base:]
		if rows < 4 {
			for row := range rows {
				sum := 0.0
				for k, offset := range offsets {
					sum += matrix[(16*k+row)%256] * in[offset]
				}
				out[row] = sum
			}
			continue
		}
		for row := 0; row < rows; row += 4 {
			var a, b, c, d float64
			for k, offset := range offsets {
				x, column := in[offset], (*[4]float64)(matrix[16*k+row:])
				a, b, c, d = a+column[0]*x, b+column[1]*x, c+column[2]*x, d+column[3]*x
			}
			*(*[4]float64)(out[row:]) = [4]float64{a, b, c, d}
		}
	}
}
