package qasm

import (
	"fmt"
	"strings"
)

// Error is a syntax or semantic error in a program, with its source position.
type Error struct {
	File   string // as given in [Options], or the path of an included file
	Line   int    // from 1
	Column int    // from 1, in characters
	Token  string // the offending token; empty at the end of the file
	Reason string // one line that names Token
}

// Error returns "FILE:LINE:COLUMN: reason".
func (e *Error) Error() string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Reason), ":")
}

// bailout is the panic value that carries an error from the parser to [Read].
type bailout struct{ err error }

// lexeme is the text of a token and its source position.
type lexeme struct {
	text         string
	file         *string
	line, column int
}

// String quotes the text for an error message, truncated to 60 characters.
func (w lexeme) String() string {
	if w.text == "" {
		return "the end of the file"
	}
	const longest = 60
	if runes := []rune(w.text); len(runes) > longest {
		return fmt.Sprintf("%q", string(runes[:longest])+"…")
	}
	return fmt.Sprintf("%q", w.text)
}

// failf aborts parsing with an [Error] at w.
func (w lexeme) failf(format string, args ...any) {
	panic(bailout{&Error{*w.file, w.line, w.column, w.text, fmt.Sprintf(format, args...)}})
}
