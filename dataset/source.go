package dataset

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/qneuron/qneuron/internal/text"
)

// loadArray parses a literal or a file.
func (r Reader) loadArray(arg string) (*array, error) {
	if arg == "" {
		return nil, source(`""`).errorf("the vector is empty")
	}
	literal, err := parseLiteral(arg)
	switch {
	case pathExists(arg) && err == nil:
		return nil, source(quoteToken(arg)).errorf("is both a vector and a file: write ./%s for the file, or add a space for the vector", arg)
	case pathExists(arg), err != nil && looksLikePath(arg):
		return r.loadFile(arg)
	}
	return literal, err
}

// loadOne is loadArray for a single vector, and also returns its shape.
func (r Reader) loadOne(arg string) (*array, Shape, error) {
	a, err := r.loadArray(arg)
	if err != nil {
		return nil, Shape{}, err
	}
	shape, err := a.getVectorShape()
	if err == nil {
		shape, err = r.resize(a, 1, shape)
	}
	return a, shape, err
}

// loadMany is loadArray for many vectors, and also accepts a directory.
func (r Reader) loadMany(arg string) (*array, error) {
	if isDirectory(arg) && !isLiteral(arg) {
		return r.loadDirectory(arg)
	}
	a, err := r.loadArray(arg)
	if err == nil && a.wrappedRow != nil {
		return nil, a.errorAt(*a.wrappedRow, "%s is shorter than the rows above it", *a.wrappedRow)
	}
	return a, err
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// looksLikePath distinguishes a missing file from a mistyped literal.
func looksLikePath(arg string) bool {
	ext := filepath.Ext(arg)
	if len(ext) > 1 && unicode.IsLetter(rune(ext[1])) {
		return true
	}
	if strings.ContainsAny(arg, ",;[(") {
		return false
	}
	first := rune(arg[0])
	return unicode.IsLetter(first) || strings.ContainsRune(`/\~_`, first) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../")
}

func (r Reader) loadFile(path string) (*array, error) {
	data, labelArg, err := readSource(path, false)
	if err != nil {
		return nil, err
	}
	a, err := r.parseFile(source(path), data)
	if err != nil {
		return nil, err
	}
	if a.labelArg = labelArg; a.fromImages && r.Invert != nil && *r.Invert {
		for i, pixel := range a.int16s {
			a.int16s[i] = maxIntensity - pixel
		}
	}
	return a, nil
}

// parseFile detects the format of data and parses it.
func (r Reader) parseFile(src source, data []byte) (*array, error) {
	switch h, err := parseArrayHeader(src, data); {
	case err != nil:
		return nil, err
	case h != nil:
		return parseArray(src, data, h, r.LabelColumn)
	case isNetpbm(data):
		return parseNetpbm(src, data)
	}
	if a, isImage, err := parseImage(src, data); isImage {
		return a, err
	}
	data, err := decodeText(src, data)
	if err != nil {
		return nil, err
	}
	if isBracketed(data) {
		return parseBrackets(src, data)
	}
	if r.LabelColumn == "" && r.Header == nil {
		if a := parseFastPath(src, data); a != nil {
			return a, nil
		}
	}
	return r.parseTable(src, data, true)
}

func parseLiteral(arg string) (*array, error) {
	src, data := source(quoteToken(arg)), []byte(arg)
	if isBracketed(data) {
		return parseBrackets(src, data)
	}
	return Reader{}.parseTable(src, data, false)
}

func isLiteral(arg string) bool {
	_, err := parseLiteral(arg)
	return err == nil
}

// readFile reads a file or a pipe of at most maxFileBytes.
func readFile(path string) ([]byte, error) {
	src := source(path)
	file, err := os.Open(path)
	if err != nil {
		return nil, src.wrapOSError(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, src.wrapOSError(err)
	}
	if info.IsDir() {
		return nil, src.errorf("is a directory, expected one file")
	}
	return readLimited(src, file, info.Size())
}

// readLimited reads at most maxFileBytes. A pipe or a compressed file may exceed
// expectedSize, so the buffer doubles until the end of the data.
func readLimited(src source, reader io.Reader, expectedSize int64) ([]byte, error) {
	var data []byte
	for size := max(expectedSize, 1<<12); size <= maxFileBytes; size = max(min(2*size, maxFileBytes), size+1) {
		if err := src.checkMemory(int(size), 1); err != nil {
			return nil, err
		}
		data = slices.Grow(data, int(size)+1-len(data))
		// io.ReadFull would not distinguish the end of the data from a truncated gzip stream.
		for len(data) <= int(size) {
			n, err := reader.Read(data[len(data) : size+1])
			if data = data[:len(data)+n]; errors.Is(err, io.EOF) {
				return data, nil
			} else if err != nil {
				return nil, src.wrapOSError(err)
			}
		}
	}
	return nil, src.errorf("is larger than the limit of %d MiB", maxFileBytes>>20)
}

func decodeText(src source, data []byte) ([]byte, error) {
	const bytesPerByte = 10 // for copies of a long row, and for the growing slice of values
	if err := src.checkMemory(len(data), bytesPerByte); err != nil {
		return nil, err
	}
	data, err := text.Decode(data)
	switch {
	case err != nil:
		return nil, src.errorf("%v", err)
	case bytes.IndexByte(data, 0) >= 0:
		return nil, src.errorf("is not text (UTF-8, or UTF-16 with a byte-order mark), a .npy, .npz or IDX array, or a PNG, JPEG, GIF, BMP, TIFF or PBM image")
	case bytes.IndexByte(data, '\r') >= 0:
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return data, nil
}
