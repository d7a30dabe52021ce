// Package atomicfile writes files and directories atomically.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write atomically replaces the file at path with the buffered output of fill. After an
// error, or if the process is killed, an existing file is unchanged. A device or pipe,
// such as /dev/stdout, cannot be replaced and is written directly.
func Write(path string, fill func(io.Writer) error) error {
	return writeFile(path, replaceBySibling, fill)
}

// WriteLocked is [Write] for a caller that holds the [Lock] of path. The next holder removes
// any temporary file that a killed call left behind.
func WriteLocked(path string, fill func(io.Writer) error) error {
	return writeFile(path, func(target string, fill func(io.Writer) error) error {
		staging := getStagingPath(target)
		defer func() { _ = os.RemoveAll(staging) }()
		if err := os.MkdirAll(staging, 0o777); err != nil {
			return err
		}
		return replaceFile(target, staging, fill)
	}, fill)
}

func replaceBySibling(path string, fill func(io.Writer) error) error {
	return replaceFile(path, filepath.Dir(path), fill)
}

// writeFile writes a regular file with replace, and any other file directly.
func writeFile(path string, replace func(string, func(io.Writer) error) error, fill func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 1<<16)
		if err := fill(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	write, target := replace, path
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		write = writeInPlace
	} else if err == nil && info.Mode()&0o222 == 0 {
		return fmt.Errorf("cannot write %s: it is read-only", path) // a rename would ignore the permissions
	} else if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	return wrapPathError(path, write(target, buffered))
}

// wrapPathError substitutes path for the temporary file name in err.
func wrapPathError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}

func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// WriteDirectory atomically creates a directory at path. fill writes the files into the
// temporary directory that it receives. path must not exist, or must be an empty
// directory. What a killed call left behind, the next call for path removes.
func WriteDirectory(path string, fill func(directory string) error) error {
	path = filepath.Clean(path)
	unlock, err := Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	entries, err := os.ReadDir(path)
	if len(entries) > 0 || err != nil && !os.IsNotExist(err) {
		return fmt.Errorf("cannot write the directory %s: it exists, and is not an empty directory", path)
	}
	pending := getStagingPath(path)
	defer func() { _ = os.RemoveAll(pending) }()
	if err = os.Mkdir(pending, 0o777); err == nil {
		err = fill(pending)
	}
	if err != nil {
		return wrapPathError(path, err)
	}
	if err := os.Remove(path); err != nil && !os.IsNotExist(err) {
		return wrapPathError(path, err)
	}
	return os.Rename(pending, path)
}
