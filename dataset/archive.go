package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qneuron/qneuron/internal/npy"
)

// decompress returns the content of data if it is gzip-compressed, and otherwise data.
func decompress(src source, data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		return data, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, src.wrapOSError(err)
	}
	return readLimited(src, reader, int64(len(data)))
}

// parseArrayHeader returns the header of a .npy or IDX file, or nil if data is neither.
func parseArrayHeader(src source, data []byte) (*npy.Header, error) {
	if npy.HasMagic(data) {
		h, err := npy.ParseHeader(data, int64(len(data)))
		if err != nil {
			return nil, src.errorf("%v", err)
		}
		return h, nil
	}
	// An IDX file starts with two zero bytes, a type code, the number of axes and their lengths.
	const typeCodes, kinds, itemSizes = "\x08\x09\x0b\x0c\x0d\x0e", "uiiiff", "\x01\x01\x02\x04\x04\x08"
	if len(data) < 4 || data[0] != 0 || data[1] != 0 || data[3] == 0 || strings.IndexByte(typeCodes, data[2]) < 0 {
		return nil, nil
	}
	k := strings.IndexByte(typeCodes, data[2])
	h := &npy.Header{Kind: kinds[k], ItemSize: int(itemSizes[k]), BigEndian: true, Count: 1, DataOffset: 4 + 4*int(data[3])}
	if len(data) < h.DataOffset {
		return nil, src.errorf("the IDX header is truncated")
	}
	for field := range slices.Chunk(data[4:h.DataOffset], 4) {
		n := int(binary.BigEndian.Uint32(field))
		h.Shape, h.Count = append(h.Shape, n), min(h.Count*n, len(data))
	}
	if h.Count == 0 || h.Count*h.ItemSize != len(data)-h.DataOffset {
		return nil, src.errorf("the IDX shape %v does not match the file's %d bytes of data", h.Shape, len(data)-h.DataOffset)
	}
	return h, nil
}

// archive is a .npz file: a zip archive of .npy files.
type archive struct {
	source
	names []string // of the arrays, without the extension
	files []*zip.File
}

func isZip(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

func openArchive(src source, data []byte) (*archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, src.errorf("the zip archive cannot be read: %v", err)
	}
	z := &archive{source: src}
	for _, file := range reader.File {
		if name, ok := strings.CutSuffix(file.Name, ".npy"); ok {
			z.names, z.files = append(z.names, name), append(z.files, file)
		}
	}
	if z.names == nil {
		return nil, src.errorf("is a zip archive without .npy arrays, such as .xlsx: save the data as .npy or CSV")
	}
	return z, nil
}

// readArray returns the .npy file of the named array.
func (z *archive) readArray(name string) ([]byte, error) {
	i := slices.Index(z.names, name)
	if i < 0 {
		return nil, z.errorf("has no array %s, only %.200q", quoteToken(name), z.names)
	}
	file, err := z.files[i].Open()
	if err != nil {
		return nil, z.wrapOSError(err)
	}
	defer func() { _ = file.Close() }()
	return readLimited(z.source, file, int64(min(z.files[i].UncompressedSize64, maxFileBytes+1)))
}

// labelArrayPattern matches the usual names of label arrays, such as y, y_train and test_labels.
var labelArrayPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|_)(y|labels?|targets?|class(es)?)(_|$)`)
})

// isMetadata reports whether an array holds the names of columns or classes, as in scikit-learn's data sets.
func isMetadata(name string) bool { return strings.HasSuffix(name, "_names") }

// selectArray returns name or, if it is empty, the only array that does or does not hold labels.
func (z *archive) selectArray(name string, forLabels bool) (string, error) {
	candidates := slices.DeleteFunc(slices.Clone(z.names), func(n string) bool { return isMetadata(n) || labelArrayPattern().MatchString(n) != forLabels })
	switch {
	case name != "":
		return name, nil
	case len(z.names) == 1:
		return z.names[0], nil
	case len(candidates) == 1:
		return candidates[0], nil
	}
	return "", z.errorf("has the arrays %.200q: select one, as in %s:%s", z.names, z.source, strings.Trim(quoteToken(z.names[0]), `"`))
}

// findLabelArray returns the name of the label array that goes with the array name, or "".
// In an archive with several, such as x_train, y_train, x_test and y_test, it is the one
// that shares a part of that name.
func (z *archive) findLabelArray(name string) string {
	var all, related []string
	for _, other := range z.names {
		if other == name || isMetadata(other) || !labelArrayPattern().MatchString(other) {
			continue
		}
		all = append(all, other)
		if slices.ContainsFunc(strings.Split(other, "_"), func(part string) bool { return slices.Contains(strings.Split(name, "_"), part) }) {
			related = append(related, other)
		}
	}
	if len(related) == 1 {
		return related[0]
	}
	if len(all) == 1 && !strings.Contains(all[0], "_") {
		return all[0]
	}
	return ""
}

// splitArrayName splits FILE.npz:NAME, unless a file has that entire name.
func splitArrayName(arg string) (path, name string) {
	if i := strings.LastIndex(strings.ToLower(arg), ".npz:"); i >= 0 && i < len(arg)-4 && !pathExists(arg) {
		return arg[:i+4], arg[i+5:]
	}
	return arg, ""
}

// readSource returns the content of the file that arg names, decompressed. For a .npz file it
// returns one array, and the argument that names that array's labels, if it has any.
func readSource(arg string, forLabels bool) (data []byte, labelArg string, err error) {
	path, name := splitArrayName(arg)
	if data, err = readFile(path); err != nil {
		return nil, "", err
	}
	if !isZip(data) {
		data, err = decompress(source(path), data)
		return data, "", err
	}
	z, err := openArchive(source(path), data)
	if err != nil {
		return nil, "", err
	}
	if name, err = z.selectArray(name, forLabels); err != nil {
		return nil, "", err
	}
	if labelName := z.findLabelArray(name); labelName != "" && strings.HasSuffix(strings.ToLower(path), ".npz") {
		labelArg = path + ":" + labelName
	}
	data, err = z.readArray(name)
	return data, labelArg, err
}
