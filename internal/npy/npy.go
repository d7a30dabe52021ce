// Package npy reads and writes NumPy's .npy format. It replaces npyio's reader,
// which panics on a malformed header and allocates whatever size a header claims.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy/float16"
)

const (
	magic = "\x93NUMPY"
	// MaxElements bounds an array. A state vector of this length takes 256 GiB.
	MaxElements int64 = 1 << 34
	maxAxes           = 16
	maxItemSize       = 1 << 16
)

// HasMagic reports whether data starts with the signature of a .npy file.
func HasMagic(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// WriteHeader writes the version 1.0 header of a row-major array with the given
// dtype, such as "<c16", and shape. The caller then writes the elements.
func WriteHeader(w io.Writer, dtype string, shape ...int) error {
	const prefix, alignment = magic + "\x01\x00", 64
	tuple := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", dtype, tuple)
	dict += strings.Repeat(" ", -(len(prefix)+2+len(dict)+1)&(alignment-1)) + "\n"
	_, err := w.Write(append(binary.LittleEndian.AppendUint16([]byte(prefix), uint16(len(dict))), dict...))
	return err
}

// WriteFloats writes values, in row-major order, as a float64 array of the given shape.
func WriteFloats(w io.Writer, values []float64, shape ...int) error {
	if err := WriteHeader(w, "<f8", shape...); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}

// Header describes the elements of a .npy file.
type Header struct {
	Kind         byte // NumPy's type code: b, i, u, f or U
	ItemSize     int  // bytes per element
	BigEndian    bool
	FortranOrder bool
	Shape        []int
	Count        int // the number of elements
	DataOffset   int // the byte offset of the first element
}

var errMalformed = errors.New("the .npy header is malformed")

// ParseHeader parses the header in prefix, the start of a file of fileSize bytes.
func ParseHeader(prefix []byte, fileSize int64) (*Header, error) {
	if len(prefix) < 12 {
		return nil, errMalformed
	}
	start, length := 10, int64(binary.LittleEndian.Uint16(prefix[8:]))
	if majorVersion := prefix[6]; majorVersion > 1 {
		start, length = 12, int64(binary.LittleEndian.Uint32(prefix[8:]))
	}
	if length > int64(len(prefix)-start) {
		return nil, errMalformed
	}
	h := &Header{DataOffset: start + int(length), Count: 1}
	dict := strings.NewReplacer(" ", "", `"`, "'").Replace(string(prefix[start:h.DataOffset]))
	dtype, hasType := cutBetween(dict, "'descr':'", "'")
	shape, hasShape := cutBetween(dict, "'shape':(", ")")
	h.FortranOrder = strings.Contains(dict, "'fortran_order':True")
	switch {
	case !hasShape || !h.FortranOrder && !strings.Contains(dict, "'fortran_order':False"):
		return nil, errMalformed
	case strings.HasSuffix(dtype, "f16") || strings.HasSuffix(dtype, "f12"):
		return nil, errors.New("the dtype is long double, whose format depends on the platform: save the array with astype(float)")
	case dtype == "|O" || strings.HasPrefix(dtype, "|S"):
		return nil, fmt.Errorf("the dtype %.32q holds Python objects or bytes: save the array with astype(float), or labels with astype(str)", dtype)
	case !hasType || !h.parseType(dtype):
		return nil, fmt.Errorf("the dtype %.32q is not boolean, integer or real", dtype)
	}
	for field := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r == ',' || r == 'L' }) {
		n, err := strconv.Atoi(field)
		switch {
		case err != nil || n < 0 || len(h.Shape) > maxAxes:
			return nil, errMalformed
		case n == 0:
			return nil, errors.New("the array is empty")
		case int64(n) > MaxElements/int64(h.Count):
			return nil, fmt.Errorf("the shape %.64q exceeds the limit of %d entries", shape, MaxElements)
		}
		h.Shape, h.Count = append(h.Shape, n), h.Count*n
	}
	if h.Shape == nil {
		h.Shape = []int{1}
	}
	if expected, actual := int64(h.Count)*int64(h.ItemSize), fileSize-int64(h.DataOffset); actual != expected {
		return nil, fmt.Errorf("the shape %v needs %d bytes of data, but the file has %d", h.Shape, expected, actual)
	}
	return h, nil
}

func cutBetween(s, opening, closing string) (string, bool) {
	_, rest, opened := strings.Cut(s, opening)
	inside, _, closed := strings.Cut(rest, closing)
	return inside, opened && closed
}

// parseType sets the element type from dtype, and reports whether it is supported.
func (h *Header) parseType(dtype string) bool {
	if len(dtype) < 3 || !strings.ContainsAny(dtype[:1], "<>|=") {
		return false
	}
	h.BigEndian, h.Kind = dtype[0] == '>', dtype[1]
	h.ItemSize, _ = strconv.Atoi(dtype[2:])
	switch h.Kind {
	case 'b':
		return h.ItemSize == 1
	case 'i', 'u', 'f':
		return h.ItemSize == 2 || h.ItemSize == 4 || h.ItemSize == 8 || h.ItemSize == 1 && h.Kind != 'f'
	case 'U': // UTF-32
		h.ItemSize *= 4
		return h.ItemSize > 0 && h.ItemSize < maxItemSize
	}
	return false
}

// convertByteOrder converts an element between the array's byte order and little-endian.
func (h *Header) convertByteOrder(raw uint64) uint64 {
	if h.BigEndian {
		return bits.ReverseBytes64(raw) >> (64 - 8*h.ItemSize)
	}
	return raw
}

// EncodeInteger returns the bytes of the numeric element that equals n, as a little-endian integer.
func (h *Header) EncodeInteger(n int) uint64 {
	raw := uint64(n) & (math.MaxUint64 >> (64 - 8*h.ItemSize))
	switch {
	case h.Kind != 'f':
	case h.ItemSize == 8:
		raw = math.Float64bits(float64(n))
	case h.ItemSize == 4:
		raw = uint64(math.Float32bits(float32(n)))
	default:
		raw = uint64(float16.New(float32(n)).Uint16())
	}
	return h.convertByteOrder(raw)
}

// DecodeNumber returns the numeric element of file that has the row-major index i.
func (h *Header) DecodeNumber(file []byte, i int) float64 {
	var raw uint64
	switch element := h.sliceElement(file, i); h.ItemSize {
	case 1:
		raw = uint64(element[0])
	case 2:
		raw = uint64(binary.LittleEndian.Uint16(element))
	case 4:
		raw = uint64(binary.LittleEndian.Uint32(element))
	default:
		raw = binary.LittleEndian.Uint64(element)
	}
	raw = h.convertByteOrder(raw)
	switch {
	case h.Kind == 'i':
		unusedBits := 64 - 8*h.ItemSize
		return float64(int64(raw<<unusedBits) >> unusedBits)
	case h.Kind != 'f':
		return float64(raw)
	case h.ItemSize == 8:
		return math.Float64frombits(raw)
	case h.ItemSize == 4:
		return float64(math.Float32frombits(uint32(raw)))
	}
	return float64(float16.Float16Frombits(uint16(raw)).Float32())
}

// DecodeString is [Header.DecodeNumber] for an array of kind U.
func (h *Header) DecodeString(file []byte, i int) string {
	var runes []rune
	for unit := range slices.Chunk(h.sliceElement(file, i), 4) {
		code := binary.LittleEndian.Uint32(unit)
		if h.BigEndian {
			code = bits.ReverseBytes32(code)
		}
		runes = append(runes, rune(code))
	}
	return strings.TrimRight(string(runes), "\x00")
}

func (h *Header) sliceElement(file []byte, i int) []byte {
	if h.FortranOrder {
		stored := 0
		for axis := len(h.Shape) - 1; axis >= 0; axis-- {
			stored, i = stored*h.Shape[axis]+i%h.Shape[axis], i/h.Shape[axis]
		}
		i = stored
	}
	return file[h.DataOffset+i*h.ItemSize:][:h.ItemSize]
}

// UnravelIndex converts the row-major index i to one index per axis.
func (h *Header) UnravelIndex(i int) []int {
	index := make([]int, len(h.Shape))
	for axis, n := range slices.Backward(h.Shape) {
		index[axis], i = i%n, i/n
	}
	return index
}
