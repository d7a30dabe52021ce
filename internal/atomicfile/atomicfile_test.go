package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func newFill(text string, fillErr error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, fillErr)
	}
}

func TestFailureKeepsTheOldFileAndLeavesNoOther(t *testing.T) {
	directory, errDiskFull := t.TempDir(), errors.New("disk full")
	path := filepath.Join(directory, "out")
	if err := Write(path, newFill("old", nil)); err != nil {
		t.Fatal(err)
	}
	err := Write(path, newFill(strings.Repeat("new", 1<<16), errDiskFull))
	kept, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(directory)
	if !errors.Is(err, errDiskFull) || string(kept) != "old" || len(entries) != 1 {
		t.Errorf("error %v, %d bytes kept, files %v", err, len(kept), entries)
	}
}

func TestReadOnlyFileIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, []byte("old"), 0o400); err != nil {
		t.Fatal(err)
	}
	err := Write(path, newFill("new", nil))
	if got, _ := os.ReadFile(path); err == nil || !strings.HasSuffix(err.Error(), "it is read-only") || string(got) != "old" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWritesThroughALink(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link)); err != nil {
		t.Skip(err)
	}
	err := Write(link, newFill("new", nil))
	if got, _ := os.ReadFile(path); err != nil || string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorNamesTheUsersPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out")
	if err := Write(path, newFill("", nil)); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
		t.Errorf("got %v", err)
	}
}
