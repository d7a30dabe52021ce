package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/qneuron/qneuron/internal/memory"
)

// Error is an error in a file or a literal.
type Error struct {
	Source       string // the file's path, or the literal in quotes
	Line, Column int    // from 1; 0 if there is no position
	Msg          string
	Err          error // the operating system's error, if that is the cause
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Source + ": " + e.Msg
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.Source, e.Line, e.Column, e.Msg)
}

func (e *Error) Unwrap() error { return e.Err }

// cell is a token and its position. In a binary file the position is an index.
type cell struct {
	text         string
	line, column int
	index        string
}

// String names the cell for a message.
func (c cell) String() string {
	if c.index != "" {
		return c.text + " at " + c.index
	}
	return quoteToken(c.text)
}

// formatWithPosition is for an error that is reported at another cell.
func (c cell) formatWithPosition() string {
	if c.line == 0 {
		return c.String()
	}
	return fmt.Sprintf("%s at %d:%d", c, c.line, c.column)
}

// source is the name by which errors refer to a file or a literal.
type source string

func (s source) errorf(format string, args ...any) error {
	return s.errorAt(cell{}, format, args...)
}

func (s source) errorAt(c cell, format string, args ...any) error {
	return &Error{Source: string(s), Line: c.line, Column: c.column, Msg: fmt.Sprintf(format, args...)}
}

func (s source) checkMemory(items, bytes int) error {
	if err := memory.Require(float64(items) * float64(bytes)); err != nil {
		return s.errorf("%v", err)
	}
	return nil
}

// wrapOSError wraps an operating system error without repeating the path.
func (s source) wrapOSError(err error) error {
	cause := err
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathErr.Err
	}
	return &Error{Source: string(s), Msg: cause.Error(), Err: err}
}

func quoteToken(token string) string {
	const maxLength = 32
	if len(token) > maxLength {
		return strconv.Quote(token[:maxLength]) + "..."
	}
	return strconv.Quote(token)
}
