package counts

import "testing"

func TestSetRangeAcrossWords(t *testing.T) {
	const bitCount = 140
	for first := range bitCount {
		for end := first; end <= bitCount; end++ {
			bits := NewBits(bitCount)
			bits.SetRange(first, end)
			for i := range bitCount {
				if bits.IsSet(i) != (i >= first && i < end) {
					t.Fatalf("bit %d is wrong after SetRange(%d, %d)", i, first, end)
				}
			}
		}
	}
}
