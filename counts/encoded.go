package counts

import (
	"compress/zlib"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/npy"
)

// maxPackedShots is above IBM's ten million shots per job.
const maxPackedShots = 1 << 24

// readPackedColumn reads a register whose shots are a compressed array: an Executor
// tensor, or a BitArray as Qiskit's RuntimeEncoder saves it.
func (s *source) readPackedColumn(register node, members []node) (c column, err error) {
	var shotCount int
	var getBit func(shot, bit int) byte
	if array, ok := findMember(members, "array"); ok {
		bitCount, _ := findMember(members, "num_bits")
		c.width, _ = parseCount(bitCount)
		shotCount, getBit, err = decodeBitArray(s.unwrapTagged(array), c.width)
	} else {
		shotCount, c.width, getBit, err = decodeTensor(register)
	}
	if err != nil {
		return c, s.errorf(register.offset, "register %q: %v", register.key, err)
	}
	if shotCount > maxPackedShots {
		return c, s.errorf(register.offset, "register %q has %d shots, and the limit is %d", register.key, shotCount, maxPackedShots)
	}
	c.name = register.key
	indices, key := map[string]int32{}, make([]byte, c.width)
	for shot := range shotCount {
		for bit := range key {
			key[len(key)-1-bit] = '0' + getBit(shot, bit)
		}
		c.appendShot(indices, key, register.offset)
	}
	return c, nil
}

// decodeBitArray decodes a .npy array with a row of big-endian bytes for each shot.
func decodeBitArray(array node, width int) (shotCount int, getBit func(shot, bit int) byte, err error) {
	var encoded string
	if json.Unmarshal(array.value, &encoded) != nil {
		return 0, nil, errors.New(`"array" is not an encoded NumPy array`)
	}
	data, err := decompress(encoded)
	if err != nil {
		return 0, nil, err
	}
	header, err := npy.ParseHeader(data, int64(len(data)))
	if err != nil {
		return 0, nil, err
	}
	if len(header.Shape) != 2 || header.ItemSize != 1 || width < 1 || header.Shape[1] != (width+7)/8 || header.Shape[0] == 0 {
		return 0, nil, fmt.Errorf("the array has the shape %v, expected one row of %d bits for each shot", header.Shape, width)
	}
	return header.Shape[0], func(shot, bit int) byte {
		return byte(int(header.DecodeNumber(data, (shot+1)*header.Shape[1]-1-bit/8))) >> (bit % 8) & 1
	}, nil
}

// decodeTensor decodes a boolean tensor of shape [shots, bits], packed without row padding.
func decodeTensor(register node) (shotCount, width int, getBit func(shot, bit int) byte, err error) {
	var tensor struct {
		DType string `json:"dtype"`
		Shape []int  `json:"shape"`
		Data  string `json:"data"`
	}
	if json.Unmarshal(register.value, &tensor) != nil || tensor.DType != "bool" || len(tensor.Shape) != 2 || slices.Min(tensor.Shape) < 1 {
		return 0, 0, nil, errors.New(`expected a tensor with the dtype "bool" and the shape [shots, bits]`)
	}
	data, err := decompress(tensor.Data)
	if shotCount, width = tensor.Shape[0], tensor.Shape[1]; err == nil && shotCount > 8*len(data)/width {
		err = fmt.Errorf("%d bytes are too few for the shape %v", len(data), tensor.Shape)
	}
	return shotCount, width, func(shot, bit int) byte {
		index := shot*width + bit
		return data[index/8] >> (index % 8) & 1
	}, err
}

// decompress decodes base64, then zlib.
func decompress(encoded string) ([]byte, error) {
	reader, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil, err
	}
	return memory.ReadAll(reader, maxPackedBytes, memoryPerByte)
}
