package qasm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/text"
)

// DefaultDT is the default of [Options.DT]: the sample period of IBM's Heron devices, in seconds.
const DefaultDT = 4e-9

// Options configures [Read]. The zero value is ready to use.
type Options struct {
	// Name is the file name that errors show.
	Name string
	// Dir is the directory against which includes are resolved. If it is empty, only the two standard
	// files can be included, and nothing is read from disk.
	Dir string
	// OnInclude, if not nil, is called before a file is included. An error rejects the include.
	OnInclude func(path string) error
	// Inputs maps inputs to their values. An undeclared name is an error. A float or angle
	// input without a value becomes an unbound parameter of the circuit.
	Inputs map[string]float64
	// DT is the length in seconds of the unit dt, by default [DefaultDT].
	DT float64
	// GateBlocks wraps every call of a user-defined gate in a block of that name, which a diagram shows
	// as one box. By default only gates on three or more qubits are wrapped.
	GateBlocks bool
}

// Read parses an OpenQASM 2 or 3 program, in UTF-8 or, with a byte-order mark, in UTF-16. An invalid
// program is reported as an [*Error].
func Read(ctx context.Context, source io.Reader, options Options) (c *circuit.Circuit, err error) {
	defer recoverBailout(&err)
	source, again := teeSource(source)
	p := newParser(ctx, source, options)
	if p.parseProgram(); p.builder.mode == modeEstimateOnly {
		requireMemory(p.peek().lexeme, p.builder.stepCount)
		p = newParser(ctx, again, options)
		p.builder.mode = modeSizeKnown
		p.parseProgram()
	}
	for _, name := range slices.Sorted(maps.Keys(options.Inputs)) {
		if !slices.Contains(p.inputs, name) {
			return nil, errNoSuchInput(cmp.Or(options.Name, "the program"), name, p.inputs)
		}
	}
	return p.builder.circuit, nil
}

// teeSource returns two readers of source. The second may be used after the first reaches EOF. Only
// a non-seekable source is buffered in memory.
func teeSource(source io.Reader) (first, second io.Reader) {
	if file, ok := source.(interface {
		io.Seeker
		io.ReaderAt
	}); ok {
		if start, err := file.Seek(0, io.SeekCurrent); err == nil {
			return source, io.NewSectionReader(file, start, math.MaxInt64)
		}
	}
	buffer := new(bytes.Buffer)
	return io.TeeReader(source, buffer), buffer
}

// ReadFile is [Read] for a file. By default, includes are resolved against its directory.
func ReadFile(ctx context.Context, path string, options Options) (*circuit.Circuit, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	options.Name, options.Dir = cmp.Or(options.Name, path), cmp.Or(options.Dir, filepath.Dir(path))
	return Read(ctx, file, options)
}

// Parse is [Read] for a program that needs no options.
func Parse(program string) (*circuit.Circuit, error) {
	return Read(context.Background(), strings.NewReader(program), Options{})
}

// Evaluate returns the value of a constant expression such as "3*pi/4". Division is in floating
// point, so 1/2 is 0.5, and both ^ and ** are exponentiation.
func Evaluate(expression string) (x float64, err error) {
	defer recoverBailout(&err)
	p := newParser(context.Background(), strings.NewReader(expression), Options{})
	p.setVersion(V2)
	p.defineConstants()
	x = p.parseExpression().evaluateNumber()
	if t := p.peek(); t.kind != endToken {
		t.failf("expected an operator, found %v", t)
	}
	return x, nil
}

// recoverBailout stores the error of a bailout panic in *err, and re-raises any other panic.
func recoverBailout(err *error) {
	switch stop := recover().(type) {
	case nil:
	case bailout:
		*err = stop.err
	default:
		panic(stop)
	}
}

func errNoSuchInput(file, name string, inputs []string) error {
	if len(inputs) == 0 {
		return fmt.Errorf("%s has no input %q: it declares no inputs", file, name)
	}
	return fmt.Errorf("%s has no input %q: its inputs are %s", file, name, strings.Join(inputs, ", "))
}

// newUTF8Reader decodes source to UTF-8. It buffers source, because the decoder makes small reads.
func newUTF8Reader(source io.Reader) io.Reader {
	return text.NewReader(bufio.NewReaderSize(source, min(cmp.Or(getSourceSize(source), maxTokenBytes), maxTokenBytes)))
}

// getSourceSize returns the size in bytes of a file or in-memory reader, up to maxReservedBytes, and
// 0 for a stream.
func getSourceSize(source io.Reader) int {
	switch source := source.(type) {
	case interface{ Len() int }:
		return min(source.Len(), maxReservedBytes)
	case *os.File:
		if info, err := source.Stat(); err == nil {
			return int(min(info.Size(), maxReservedBytes))
		}
	}
	return 0
}
