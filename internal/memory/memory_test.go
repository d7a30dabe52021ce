package memory

import (
	"math"
	"testing"
)

func TestFormat(t *testing.T) {
	for bytes, expected := range map[float64]string{0: "0 bytes", 999: "999 bytes", 1000: "0.977 KiB", 3 << 29: "1.5 GiB", math.Inf(1): "over 1,000 EiB"} {
		if got := FormatBytes(bytes); got != expected {
			t.Errorf("%v bytes are formatted as %q, expected %q", bytes, got, expected)
		}
	}
}
