// Package rpc serves the Python package over a pair of streams. docs/python.md
// specifies the protocol.
package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/qneuron/qneuron/internal/memory"
)

const (
	protocolVersion = 1
	// shutdownTimeout is how long a canceled call may take to remove its temporary files.
	shutdownTimeout = time.Second
)

// CommandLine holds the functions that interpret a request's arguments.
type CommandLine struct {
	// Execute runs a command.
	Execute func(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error
	// Load reads an OpenQASM program, and the flags for compiling and simulating it.
	Load func(ctx context.Context, args []string, program io.Reader, stderr io.Writer) (*Simulation, error)
}

// A request is a decoded message.
type request struct {
	Version int      `json:"version"`
	Method  string   `json:"method"`
	Args    []string `json:"args"`
	// Directory and Environment are the client's. Environment is nil if it has not changed.
	Directory   string            `json:"directory"`
	Environment map[string]string `json:"environment"`

	PointCount int     `json:"point_count"`
	Shots      int     `json:"shots"`
	Registers  [][]int `json:"registers"` // the classical bits of each register to sample

	// parts starts with the standard input, which for every method but "command" is an OpenQASM program.
	parts [][]byte
}

// A reply is a method's JSON result and its binary parts.
type reply struct {
	result any
	parts  [][]byte
}

// Serve answers the requests of input one at a time. When input ends, it cancels any
// call in progress and returns, so the engine never outlives its client.
func Serve(ctx context.Context, input io.Reader, output io.Writer, commandLine CommandLine) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	reader, writer := bufio.NewReaderSize(input, 1<<16), bufio.NewWriterSize(output, 1<<16)
	requests, finished := make(chan message), make(chan struct{})
	go func() {
		for ctx.Err() == nil {
			if m, err := readMessage(reader, maxMessageBytes); err != nil {
				cancel(err)
			} else {
				requests <- m
			}
		}
		close(requests)
	}()
	go func() {
		defer close(finished)
		for m := range requests {
			if err := writeMessage(writer, commandLine.handleMessage(ctx, m)); err != nil {
				cancel(err)
			}
		}
	}()
	<-ctx.Done()
	select {
	case <-finished:
	case <-time.After(shutdownTimeout):
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// handleMessage returns the parts of the response, whose header has the notes and either the result or the error.
func (c CommandLine) handleMessage(ctx context.Context, m message) [][]byte {
	var notes outputBuffer
	var header []byte
	r, err := c.dispatchMessage(ctx, m, &notes)
	if err == nil {
		header, err = json.Marshal(map[string]any{"result": r.result, "notes": string(notes.data)}, allowInvalidUTF8)
	}
	if err != nil {
		header, _ = json.Marshal(map[string]string{"error": err.Error(), "notes": string(notes.data)}, allowInvalidUTF8) // a string always encodes
		r.parts = nil
	}
	return append([][]byte{header}, r.parts...)
}

var allowInvalidUTF8 = jsontext.AllowInvalidUTF8(true)

func (c CommandLine) dispatchMessage(ctx context.Context, m message, notes io.Writer) (_ reply, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("internal error, please report it: %v", recovered)
		}
	}()
	r, err := decodeRequest(m)
	if err != nil {
		return reply{}, err
	}
	if err := r.applyEnvironment(); err != nil {
		return reply{}, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0)) // --threads changes it for one request
	if r.Method == "command" {
		var stdout outputBuffer
		err := c.Execute(ctx, r.Args, bytes.NewReader(r.parts[0]), &stdout, notes)
		return reply{parts: [][]byte{stdout.data}}, err
	}
	s, err := c.Load(ctx, r.Args, bytes.NewReader(r.parts[0]), notes)
	if err != nil {
		return reply{}, err
	}
	switch r.Method {
	case "sample":
		return serveSample(ctx, s, r)
	case "estimate":
		return serveEstimate(ctx, s, r)
	case "gradient":
		return serveGradient(ctx, s, r)
	case "transpile":
		return serveTranspile(ctx, s)
	case "describe":
		return serveDescribe(s)
	}
	return reply{}, fmt.Errorf("unknown method %q", r.Method)
}

func decodeRequest(m message) (*request, error) {
	if m.rejection != nil {
		return nil, m.rejection
	}
	r := &request{parts: m.parts[1:]}
	switch err := json.Unmarshal(m.parts[0], r, allowInvalidUTF8); {
	case err != nil:
		return nil, fmt.Errorf("invalid request: %w", err)
	case r.Version != protocolVersion:
		return nil, fmt.Errorf("the client uses protocol version %d, but this engine uses version %d", r.Version, protocolVersion)
	case len(r.parts) == 0:
		return nil, errors.New("invalid request: it has only a header")
	}
	return r, nil
}

// applyEnvironment gives the process the client's working directory and environment variables.
func (r *request) applyEnvironment() error {
	if r.Environment != nil {
		os.Clearenv()
	}
	for name, value := range r.Environment {
		_ = os.Setenv(name, value) // no command reads a variable whose name is invalid
	}
	if r.Directory == "" {
		return nil
	}
	return os.Chdir(r.Directory)
}

// An outputBuffer collects a command's output, from any goroutine, while memory is available.
type outputBuffer struct {
	mu   sync.Mutex
	data []byte
}

func (b *outputBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if size := len(b.data) + len(p); size > cap(b.data) {
		if err := memory.Require(2 * float64(size)); err != nil {
			return 0, fmt.Errorf("the output: %w", err)
		}
		b.data = slices.Grow(b.data, size)
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
