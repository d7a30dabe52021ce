package memory

import (
	"syscall"
	"testing"
)

func TestFreeRespectsAddressSpaceLimit(t *testing.T) {
	const headroom = 256 << 20
	var before syscall.Rlimit
	used, ok := readProcBytes("/proc/self/status", "VmSize")
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &before); err != nil || !ok {
		t.Fatal("cannot read the limit or the usage:", err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: uint64(used) + headroom, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	available := ReadAvailable()
	if err := syscall.Setrlimit(syscall.RLIMIT_AS, &before); err != nil {
		t.Fatal(err)
	}
	if available.Limit != "under ulimit -v" || available.Bytes > headroom || available.Bytes < headroom/2 {
		t.Errorf("%s are free %s, expected about 256 MiB under ulimit -v", FormatBytes(available.Bytes), available.Limit)
	}
}
