package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestLockExcludesOtherHolders(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	var holderCount atomic.Int32
	var group sync.WaitGroup
	for range 50 {
		group.Go(func() {
			unlock, err := Lock(path)
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			defer holderCount.Add(-1)
			if holderCount.Add(1) > 1 || os.WriteFile(path, nil, 0o600) != nil {
				t.Error("the lock has two holders")
			}
		})
	}
	group.Wait()
}

func TestWriteDirectoryRemovesWhatAKilledCallLeft(t *testing.T) {
	parent := t.TempDir()
	path := filepath.Join(parent, "out")
	err := errors.Join(os.MkdirAll(filepath.Join(getSiblingPath(path, ".qneuron-partial"), "stale"), 0o700),
		os.WriteFile(getSiblingPath(path, ".qneuron-lock"), nil, 0o600), WriteDirectory(path, func(string) error { return nil }))
	siblings, _ := os.ReadDir(parent)
	if children, _ := os.ReadDir(path); err != nil || len(siblings) != 1 || len(children) != 0 {
		t.Errorf("error %v, files %v and %v", err, siblings, children)
	}
}

func TestNextLockRemovesWhatAKilledWriteLeft(t *testing.T) {
	parent, snapshot := t.TempDir(), t.TempDir()
	// A copy of the directory in the middle of a write is what a kill would leave.
	if err := WriteLocked(filepath.Join(parent, "out"), func(io.Writer) error { return os.CopyFS(snapshot, os.DirFS(parent)) }); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadDir(snapshot)
	unlock, err := Lock(filepath.Join(snapshot, "out"))
	if err != nil {
		t.Fatal(err)
	}
	unlock()
	written, _ := os.ReadDir(parent)
	if after, _ := os.ReadDir(snapshot); len(before) != 1 || len(after) != 0 || len(written) != 1 {
		t.Errorf("a kill leaves %v, the next lock %v, and a complete write %v", before, after, written)
	}
}
