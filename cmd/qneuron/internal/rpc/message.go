package rpc

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/qneuron/qneuron/internal/memory"
)

// Limits on a request. Each observable takes three parts.
const (
	maxPartCount    = 1 << 22
	maxMessageBytes = 16 << 30
)

var errTruncated = errors.New("the input ends inside a message")

// A message has either at least one part, or the reason why its parts were discarded.
type message struct {
	parts     [][]byte
	rejection error
}

// readMessage reads the number of parts, their lengths, and the parts. Each number is a
// little-endian uint64. It returns io.EOF if r ends before the message starts.
// A message that does not fit in memory is skipped, so that the next one can be read.
func readMessage(r io.Reader, maxBytes uint64) (m message, err error) {
	var partCount uint64
	if err := binary.Read(r, binary.LittleEndian, &partCount); err != nil {
		return m, err
	}
	if partCount < 1 || partCount > min(maxPartCount, maxBytes/8) {
		return m, fmt.Errorf("a message has %d parts, not 1 to %d: qneuron serve reads the Python package's binary protocol", partCount, maxPartCount)
	}
	lengths := make([]uint64, partCount)
	if binary.Read(r, binary.LittleEndian, lengths) != nil {
		return m, errTruncated
	}
	var total uint64
	for _, length := range lengths {
		if total += min(length, maxBytes+1); total > maxBytes {
			return m, fmt.Errorf("a message exceeds the limit of %s", memory.FormatBytes(float64(maxBytes)))
		}
	}
	// Decoding makes one copy of each array.
	if err := memory.Require(2 * float64(total)); err != nil {
		if _, err := io.CopyN(io.Discard, r, int64(total)); err != nil {
			return m, errTruncated
		}
		return message{rejection: fmt.Errorf("the request: %w", err)}, nil
	}
	data := make([]byte, total)
	if _, err := io.ReadFull(r, data); err != nil {
		return m, errTruncated
	}
	for _, length := range lengths {
		m.parts, data = append(m.parts, data[:length:length]), data[length:]
	}
	return m, nil
}

func writeMessage(w *bufio.Writer, parts [][]byte) error {
	header := binary.LittleEndian.AppendUint64(nil, uint64(len(parts)))
	for _, part := range parts {
		header = binary.LittleEndian.AppendUint64(header, uint64(len(part)))
	}
	for _, part := range slices.Insert(parts, 0, header) {
		_, _ = w.Write(part) // Flush returns the first error
	}
	return w.Flush()
}

// decodeArray converts little-endian bytes to numbers.
func decodeArray[T float64 | uint32](data []byte) []T {
	values := make([]T, len(data)/binary.Size(T(0)))
	_, _ = binary.Decode(data, binary.LittleEndian, values) // values fits by construction
	return values
}

func encodeFloats(values []float64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // float64 has a fixed size
	return data
}
