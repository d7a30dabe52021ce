// Package memory checks allocations against the process's memory limits, and backs large
// slices with huge pages.
package memory

import (
	"fmt"
	"math"
	"unsafe"
)

// Available is an amount of free memory, and the limit that determines it.
type Available struct {
	Bytes float64
	Limit string // a phrase for error messages, such as "under ulimit -v"
}

// ReadAvailable returns the memory that this process can still allocate under its tightest limit.
func ReadAvailable() Available {
	tightest := Available{Bytes: math.Inf(1)}
	for _, available := range readLimits() {
		if available.Bytes < tightest.Bytes {
			tightest = Available{max(available.Bytes, 0), available.Limit}
		}
	}
	return tightest
}

// FormatBytes returns bytes in binary units, to three significant digits.
func FormatBytes(bytes float64) string {
	scaled := bytes
	for _, unit := range []string{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"} {
		if scaled < 999.5 {
			return fmt.Sprintf("%.3g %s", scaled, unit)
		}
		scaled /= 1024
	}
	return "over 1,000 EiB"
}

// Require returns an error if the process cannot allocate that many more bytes. The
// message starts with "needs", so the caller prepends its subject. Amounts below 16 MiB
// always pass, because reading the limits takes longer than allocating them.
func Require(bytes float64) error {
	const uncheckedBytes = 16 << 20
	if bytes < uncheckedBytes {
		return nil
	}
	if available := ReadAvailable(); bytes > available.Bytes {
		return fmt.Errorf("needs about %s of memory, but %s is free %s", FormatBytes(bytes), FormatBytes(available.Bytes), available.Limit)
	}
	return nil
}

// MakeLarge returns make([]T, n) for a slice that is about to be filled. From 2 MiB it
// requests huge pages, because faulting in small pages takes longer than filling them.
func MakeLarge[T int | uint64 | float64](n int) []T {
	const hugePage = 2 << 20
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(T(0))); size >= hugePage {
		AdviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size))
	}
	return s
}
