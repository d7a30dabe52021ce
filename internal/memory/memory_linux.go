package memory

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func readLimits() []Available {
	var found []Available
	if available, ok := readProcBytes("/proc/meminfo", "MemAvailable"); ok {
		found = append(found, Available{available, "on this machine"})
	}
	// Use the resident size: the cgroup's usage includes reclaimable page cache.
	if limit, err := memlimit.FromCgroup(); err == nil {
		used, _ := readProcBytes("/proc/self/status", "VmRSS")
		found = append(found, Available{float64(limit) - used, "under the container's limit"})
	}
	addRlimit := func(resource int, usageField, name string) {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil && limit.Cur < 1<<62 {
			used, _ := readProcBytes("/proc/self/status", usageField)
			found = append(found, Available{float64(limit.Cur) - used, name})
		}
	}
	addRlimit(syscall.RLIMIT_AS, "VmSize", "under ulimit -v")
	addRlimit(syscall.RLIMIT_DATA, "VmData", "under ulimit -d")
	return found
}

// readProcBytes parses a line such as "MemAvailable:  1024 kB" in the file at path.
func readProcBytes(path, field string) (float64, bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, false
	}
	_, rest, _ := strings.Cut(string(text), field+":")
	var kibibytes uint64
	_, err = fmt.Sscan(rest, &kibibytes)
	return float64(kibibytes) * 1024, err == nil
}

// AdviseHugePages requests transparent huge pages, which make page faults several times
// cheaper. It ignores the error of a kernel without them, which only costs speed.
func AdviseHugePages(pages []byte) { _ = syscall.Madvise(pages, syscall.MADV_HUGEPAGE) }
