package dataset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const npyMagic = "\x93NUMPY"

// writeFile writes a file relative to the working directory, which must be temporary.
func writeFile[T string | []byte](t testing.TB, name string, content T) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// encodeNPY lays out an array as numpy.save does.
func encodeNPY(descr string, fortran bool, shape string, elements any) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, map[bool]string{true: "True", false: "False"}[fortran], shape)
	header += strings.Repeat(" ", 63-(10+len(header))%64) + "\n"
	data := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	var order binary.ByteOrder = binary.LittleEndian
	if descr[0] == '>' {
		order = binary.BigEndian
	}
	data, err := binary.Append(append(data, header...), order, elements)
	if err != nil {
		panic(err)
	}
	return data
}

func encodePNG(img image.Image) []byte {
	var out bytes.Buffer
	if err := png.Encode(&out, img); err != nil {
		panic(err)
	}
	return out.Bytes()
}

func encodeGrayPNG(width int, levels ...uint8) []byte {
	return encodePNG(&image.Gray{Pix: levels, Stride: width, Rect: image.Rect(0, 0, width, len(levels)/width)})
}

func expectError(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v, expected one line with %q", err, expected)
	}
}
