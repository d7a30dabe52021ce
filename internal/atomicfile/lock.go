package atomicfile

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// getSiblingPath returns the name of a hidden file next to path.
func getSiblingPath(path, suffix string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+suffix)
}

// getStagingPath returns the temporary directory of the holder of the lock for path.
func getStagingPath(path string) string { return getSiblingPath(path, ".qneuron-partial") }

// Lock blocks until no other process or goroutine holds the lock for path. The lock is a
// hidden file next to path, which unlock removes. The system releases it if the process dies.
func Lock(path string) (unlock func(), err error) {
	lockPath := getSiblingPath(path, ".qneuron-lock")
	for {
		file, err := lockedfile.OpenFile(lockPath, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, wrapPathError(path, err)
		}
		locked, err := file.Stat()
		// The previous holder may have removed the file while this call waited for it.
		if current, statErr := os.Stat(lockPath); err == nil && statErr == nil && os.SameFile(locked, current) {
			_ = os.RemoveAll(getStagingPath(path)) // which only a killed holder leaves behind
			return func() {
				if os.Remove(lockPath) != nil { // Windows removes only a file that nobody has open
					defer func() { _ = os.Remove(lockPath) }()
				}
				_ = file.Close()
			}, nil
		}
		if _ = file.Close(); err != nil {
			return nil, wrapPathError(path, err)
		}
	}
}
