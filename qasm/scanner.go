package qasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken      tokenKind = iota
	nameToken               // also keywords
	numberToken             // with its unit, if it has one: 1.5us
	stringToken             // with its quotes
	physicalToken           // $5
	punctuationToken
)

type token struct {
	lexeme
	kind tokenKind
}

// scanner splits a stream into tokens, using a sliding window.
type scanner struct {
	ctx    context.Context
	source io.Reader // nil after EOF
	file   *string

	window         []byte
	offset         int // the first byte of window not yet scanned
	discardedBytes int // bytes dropped from the start of window

	line int
	// lineStart is the offset of the current line in window, adjusted for multi-byte characters so that
	// offset − lineStart is the column.
	lineStart int

	annotations []string // annotation comments that the parser has not consumed
}

const windowSize = 4 * maxTokenBytes

func newScanner(ctx context.Context, source io.Reader, file string) *scanner {
	return &scanner{ctx: ctx, source: source, file: &file, line: 1}
}

// peekBytes returns the unscanned bytes: more than maxTokenBytes, or all that remain.
func (s *scanner) peekBytes() []byte {
	if len(s.window)-s.offset <= maxTokenBytes && s.source != nil {
		s.refillWindow()
	}
	return s.window[s.offset:]
}

// getTerminatedWindow returns the window followed by a NUL sentinel.
func (s *scanner) getTerminatedWindow() []byte { return append(s.window, 0) }

func (s *scanner) refillWindow() {
	if err := s.ctx.Err(); err != nil {
		panic(bailout{err})
	}
	s.window = s.window[:copy(s.window, s.window[s.offset:])]
	s.discardedBytes += s.offset
	s.lineStart -= s.offset
	s.offset = 0
	for len(s.window) < windowSize {
		// Grow the window on demand, and keep one byte of capacity for the sentinel.
		s.window = slices.Grow(s.window, min(len(s.window)+512, windowSize-len(s.window))+1)
		n, err := s.source.Read(s.window[len(s.window):min(cap(s.window)-1, windowSize)])
		s.window = s.window[:len(s.window)+n]
		if errors.Is(err, io.EOF) {
			s.source = nil
			return
		}
		if err != nil {
			panic(bailout{fmt.Errorf("reading OpenQASM: %w", err)})
		}
	}
}

// newLexeme returns text with the position of the next unscanned byte.
func (s *scanner) newLexeme(text string) lexeme {
	return lexeme{text, s.file, s.line, s.offset - s.lineStart + 1}
}

// advance skips n bytes that contain no line break.
func (s *scanner) advance(n int) {
	s.lineStart += n - utf8.RuneCount(s.window[s.offset:s.offset+n])
	s.offset += n
}

// skipSpace skips white space and comments.
func (s *scanner) skipSpace() {
	for rest := s.peekBytes(); len(rest) > 0; rest = s.peekBytes() {
		switch c := rest[0]; {
		case c == ' ' || c == '\t':
			s.offset++
		case c == '\n' || c == '\r':
			s.skipLineBreak(rest)
		case c == '/' && bytes.HasPrefix(rest, []byte("//")):
			s.skipLineComment()
		case c == '/' && bytes.HasPrefix(rest, []byte("/*")):
			s.skipBlockComment()
		case c > ' ' && c < utf8.RuneSelf:
			return
		default:
			r, n := utf8.DecodeRune(rest)
			if !unicode.IsSpace(r) {
				return
			}
			s.advance(n)
		}
	}
}

// skipLineBreak skips the LF, CRLF or CR at the start of rest.
func (s *scanner) skipLineBreak(rest []byte) {
	if bytes.HasPrefix(rest, []byte("\r\n")) {
		s.offset++
	}
	s.offset++
	s.line++
	s.lineStart = s.offset
}

func (s *scanner) skipLineComment() {
	for rest := s.peekBytes(); len(rest) > 0; rest = s.peekBytes() {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		if annotation, ok := bytes.CutPrefix(rest[:end], []byte(annotationPrefix)); ok {
			s.annotations = append(s.annotations, string(bytes.TrimSpace(annotation)))
		}
		s.advance(end)
		if end < len(rest) {
			return
		}
	}
}

// scanRestOfLine skips to the end of the line, and returns up to maxTokenBytes of it.
func (s *scanner) scanRestOfLine() string {
	rest := s.peekBytes()
	rest = rest[:min(len(rest), maxTokenBytes)]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	line := string(rest)
	s.skipLineComment()
	return line
}

func (s *scanner) skipBlockComment() {
	start := s.newLexeme("/*")
	s.offset += len("/*")
	for rest := s.peekBytes(); !bytes.HasPrefix(rest, []byte("*/")); rest = s.peekBytes() {
		switch {
		case len(rest) == 0:
			start.failf("the comment that %v opens is never closed", start)
		case rest[0] == '\n' || rest[0] == '\r':
			s.skipLineBreak(rest)
		default:
			_, n := utf8.DecodeRune(rest)
			s.advance(n)
		}
	}
	s.offset += len("*/")
}

func isLongPunctuation(pair []byte) bool {
	switch string(pair) {
	case "->", "==", "!=", "<=", ">=", "**", "++", "&&", "||", "<<", ">>":
		return true
	}
	return false
}

// scanToken returns the next token.
func (s *scanner) scanToken() token {
	rest := s.peekBytes()
	if len(rest) == 0 || rest[0] <= ' ' || rest[0] == '/' || rest[0] >= utf8.RuneSelf {
		s.skipSpace()
		rest = s.peekBytes()
	}
	kind, n := punctuationToken, 1
	switch {
	case len(rest) == 0:
		return token{s.newLexeme(""), endToken}
	case isDigit(rest[0]) || rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		kind, n = numberToken, scanNumber(rest)
		n += scanName(rest[n:])
	case rest[0] == '$':
		kind, n = physicalToken, 1+scanName(rest[1:])
	case rest[0] == '"' || rest[0] == '\'':
		kind, n = stringToken, s.scanString(rest)
	case isNameByte(rest[0]) || rest[0] >= utf8.RuneSelf && scanName(rest) > 0:
		kind, n = nameToken, scanName(rest)
	case rest[0] < ' ' || rest[0] > '~':
		_, n = utf8.DecodeRune(rest)
		invalid := s.newLexeme(string(rest[:n]))
		invalid.failf("the character %v is not valid in OpenQASM", invalid)
	case len(rest) > 1 && isLongPunctuation(rest[:2]):
		n = 2
	}
	t := token{s.newLexeme(string(rest[:n])), kind}
	if n > maxTokenBytes {
		t.failf("%v is longer than the limit of %d bytes", t, maxTokenBytes)
	}
	if n == 1 {
		s.offset++
	} else {
		s.advance(n)
	}
	return t
}

func (s *scanner) scanString(rest []byte) int {
	end := 1 + bytes.IndexAny(rest[1:], string(rest[:1])+"\r\n")
	if end == 0 || rest[end] != rest[0] {
		quote := s.newLexeme(string(rest[:1]))
		quote.failf("the string that %v opens does not end on its line", quote)
	}
	return end + 1
}

func isDigit(c byte) bool { return c-'0' < 10 }

// isNameByte reports whether c is an ASCII letter, digit or underscore.
func isNameByte(c byte) bool { return nameBytes[c] }

var nameBytes = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = (c|0x20)-'a' < 26 || isDigit(c) || c == '_'
	}
	return table
}()

// scanName returns the length in bytes of the identifier characters at the start of b.
func scanName(b []byte) int {
	n := 0
	for n < len(b) {
		if isNameByte(b[n]) {
			n++
			continue
		}
		r, size := utf8.DecodeRune(b[n:])
		if r < utf8.RuneSelf || !unicode.In(r, unicode.L, unicode.Nl) {
			break
		}
		n += size
	}
	return n
}

// scanNumber returns the length in bytes of the decimal number at the start of b, such as 1_000 or .5e-3.
func scanNumber(b []byte) int {
	digits := func(n int) int {
		for n < len(b) && (isDigit(b[n]) || b[n] == '_') {
			n++
		}
		return n
	}
	n := digits(0)
	if n < len(b) && b[n] == '.' {
		n = digits(n + 1)
	}
	if n+1 < len(b) && b[n]|0x20 == 'e' {
		exponent := n + 1
		if b[exponent] == '+' || b[exponent] == '-' {
			exponent++
		}
		if end := digits(exponent); end > exponent {
			return end
		}
	}
	return n
}
