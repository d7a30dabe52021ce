package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/qasm"
)

func encodeMessage(parts ...[]byte) []byte {
	var encoded bytes.Buffer
	_ = writeMessage(bufio.NewWriter(&encoded), parts) // a Buffer does not fail
	return encoded.Bytes()
}

// encodeHeader returns a header with the given additional members, each followed by a comma.
func encodeHeader(method, members string) []byte {
	return []byte(`{"version":1,` + members + `"method":"` + method + `"}`)
}

const rotation = `OPENQASM 3.0; include "stdgates.inc"; input float a; qubit q; bit c; ry(a) q; c = measure q;`

// sendRequest returns the response to a request whose first part is the program rotation.
func sendRequest(ctx context.Context, header []byte, parts ...[]byte) [][]byte {
	commandLine := CommandLine{Load: func(ctx context.Context, _ []string, program io.Reader, _ io.Writer) (*Simulation, error) {
		c, err := qasm.Read(ctx, program, qasm.Options{})
		return &Simulation{Circuit: c}, err
	}}
	return commandLine.handleMessage(ctx, message{parts: append([][]byte{header, []byte(rotation)}, parts...)})
}

func TestGradientOfRotation(t *testing.T) {
	response := sendRequest(t.Context(), encodeHeader("gradient", `"point_count":1,`), encodeFloats([]float64{0.3}), []byte{0}, []byte{1}, encodeFloats([]float64{2}))
	if len(response) != 2 || math.Abs(decodeArray[float64](response[1])[0]+2*math.Sin(0.3)) > 1e-12 {
		t.Errorf("got %q, expected the derivative of 2cos(a) at 0.3", response)
	}
}

func TestInvalidRequests(t *testing.T) {
	point := encodeFloats([]float64{1})
	for expected, parts := range map[string][][]byte{
		"protocol version 2":          {[]byte(`{"version":2}`)},
		`unknown method \"run\"`:      {encodeHeader("run", "")},
		"points of 1 parameter value": {encodeHeader("sample", `"point_count":2,`), point},
		"outside the circuit's 1":     {encodeHeader("sample", `"registers":[[1]],`), nil},
		"shots of 1 points":           {encodeHeader("sample", `"point_count":1,"shots":1000000000000000,`), point},
		"does not match the circuit":  {encodeHeader("estimate", ""), nil, {0}, {0, 0}, nil, nil},
		"needs --device":              {encodeHeader("transpile", "")},
	} {
		if response := sendRequest(t.Context(), parts[0], parts[1:]...); !strings.Contains(string(response[0]), expected) {
			t.Errorf("got %s, expected %q", response[0], expected)
		}
	}
}

func TestMessageLimits(t *testing.T) {
	for expected, numbers := range map[string][]uint64{
		"has 4194305 parts":           {maxPartCount + 1},
		"exceeds the limit of 16 GiB": {2, 1, math.MaxUint64},
		"ends inside a message":       {1, 5},
	} {
		data, _ := binary.Append(nil, binary.LittleEndian, numbers)
		if err := Serve(t.Context(), bytes.NewReader(data), io.Discard, CommandLine{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestEndOfInputCancelsTheCall(t *testing.T) {
	canceled := make(chan error, 1)
	execute := func(ctx context.Context, _ []string, _ io.Reader, _, _ io.Writer) error {
		<-ctx.Done()
		canceled <- ctx.Err()
		return ctx.Err()
	}
	err := Serve(t.Context(), bytes.NewReader(encodeMessage(encodeHeader("command", ""), nil)), io.Discard, CommandLine{Execute: execute})
	if cause := <-canceled; err != nil || !errors.Is(cause, context.Canceled) {
		t.Errorf("Serve returned %v, and the call saw %v", err, cause)
	}
}

func FuzzReadMessage(f *testing.F) {
	f.Add(encodeMessage([]byte("{}"), nil, []byte("data")))
	f.Add(append(encodeFloats([]float64{5e-324, 1e300}), "text"...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := readMessage(bytes.NewReader(data), 1<<16); err == nil && !bytes.HasPrefix(data, encodeMessage(m.parts...)) {
			t.Errorf("%q was read as %q", data, m.parts)
		}
	})
}

// FuzzDecodeArrays checks that no combination of counts and binary parts causes a panic.
func FuzzDecodeArrays(f *testing.F) {
	point := encodeFloats([]float64{0.5})
	f.Add(int16(1), int8(0), uint8(5), point, []byte{1}, []byte{1}, point, make([]byte, 8))
	f.Fuzz(func(t *testing.T, pointCount int16, bit int8, partCount uint8, values, x, z, coefficients, pairs []byte) {
		members := fmt.Sprintf(`"point_count":%d,"shots":%d,"registers":[[%d]],`, pointCount, partCount, bit)
		parts := [][]byte{values, x, z, coefficients, pairs}[:partCount%6]
		for _, method := range []string{"sample", "estimate", "gradient"} {
			if header := sendRequest(t.Context(), encodeHeader(method, members), parts...)[0]; bytes.Contains(header, []byte("internal error")) {
				t.Errorf("%s: %s", method, header)
			}
		}
	})
}
