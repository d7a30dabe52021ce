package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// ReadAll reads r to its end. It fails as soon as the data exceeds maxBytes, or parsing it
// would exceed the available memory, at memoryPerByte bytes for each byte.
func ReadAll(r io.Reader, maxBytes, memoryPerByte int) ([]byte, error) {
	const chunkSize = 4 << 20
	var data bytes.Buffer
	for {
		_, err := io.CopyN(&data, r, chunkSize)
		switch memoryErr := Require(float64(memoryPerByte) * float64(data.Len())); {
		case data.Len() > maxBytes:
			return nil, fmt.Errorf("the data exceeds the limit of %s", FormatBytes(float64(maxBytes)))
		case memoryErr != nil:
			return nil, memoryErr
		case errors.Is(err, io.EOF):
			return data.Bytes(), nil
		case err != nil:
			return nil, err
		}
	}
}
