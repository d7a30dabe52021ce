package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// replaceFile substitutes for renameio, which does not build on Windows.
func replaceFile(path, temporaryDirectory string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(temporaryDirectory, "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
