// Package jsonscan reads selected values of a JSON document without building a tree.
//
// A calibration file is 600 KB, of which a few thousand numbers matter.
// Decoding it by reflection takes longer than compiling a small circuit, so
// this scanner lets the caller read some values and skip the rest. Unlike jsontext,
// it skips the NaN literals that IBM's files contain.
package jsonscan

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"
)

// Scanner is a cursor in a document. After the first error every method
// returns a zero value and every loop ends, so callers need only check Finish.
type Scanner struct {
	data []byte
	pos  int
	err  error
}

// New returns a scanner at the start of data.
func New(data []byte) *Scanner { return &Scanner{data: data} }

// Finish returns the first error, as LINE:COLUMN: MESSAGE. Trailing data is an error.
func (s *Scanner) Finish() error {
	if s.peekByte(); s.pos < len(s.data) {
		s.failExpected("the end of the file")
	}
	return s.err
}

// Offset is the position of the next value, for FailAt.
func (s *Scanner) Offset() int {
	s.peekByte()
	return s.pos
}

// FailAt records an error at an offset, unless there is one already.
func (s *Scanner) FailAt(offset int, format string, args ...any) {
	if s.err == nil {
		before := s.data[:offset]
		line, column := 1+bytes.Count(before, []byte{'\n'}), 1+utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
		s.err = fmt.Errorf("%d:%d: %s", line, column, fmt.Sprintf(format, args...))
	}
	s.pos = len(s.data)
}

// Object yields each key of an object. The loop's body must consume the
// key's value and must not break. Null counts as an empty object.
func (s *Scanner) Object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := s.enterContainer('{', '}', "an object"); more; more = s.advanceElement('}') {
			if !yield(s.readKey()) {
				return
			}
		}
	}
}

// Array yields each index of an array, under the same rules as Object.
func (s *Scanner) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, s.enterContainer('[', ']', "an array"); more; i, more = i+1, s.advanceElement(']') {
			if !yield(i) {
				return
			}
		}
	}
}

// AtObject reports whether an object comes next.
func (s *Scanner) AtObject() bool { return s.peekByte() == '{' }

// Null consumes a null, if that comes next.
func (s *Scanner) Null() bool {
	if s.peekByte() != 'n' || !bytes.HasPrefix(s.data[s.pos:], []byte("null")) {
		return false
	}
	s.pos += len("null")
	return true
}

// String returns the bytes of a string, which the caller must not change.
// Null counts as empty.
func (s *Scanner) String() []byte {
	if s.peekByte() != '"' {
		if !s.Null() {
			s.failExpected("a quoted string")
		}
		return nil
	}
	start := s.pos + 1
	if end := findQuoteOrEscape(s.data, start); end < len(s.data) && s.data[end] == '"' {
		s.pos = end + 1
		return s.data[start:end]
	}
	return s.readEscapedString()
}

// findQuoteOrEscape returns the position of the next quote or backslash, or
// len(data). It tests eight bytes at a time, which covers most keys at once.
func findQuoteOrEscape(data []byte, i int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(data); i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		quotes, escapes := word^('"'*ones), word^('\\'*ones)
		if found := ((quotes-ones)&^quotes | (escapes-ones)&^escapes) & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return i
}

func (s *Scanner) readEscapedString() []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(s.data[s.pos:]), jsontext.AllowInvalidUTF8(true))
	token, err := decoder.ReadToken()
	if err != nil {
		s.FailAt(s.pos, "malformed or unterminated string")
		return nil
	}
	s.pos += int(decoder.InputOffset())
	return []byte(token.String())
}

// Number returns a finite number.
func (s *Scanner) Number() float64 {
	start := s.Offset()
	value, err := strconv.ParseFloat(string(s.readLiteral()), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		s.pos = start
		s.failExpected("a finite number")
		return 0
	}
	return value
}

// Int returns an integer from 0 to limit, which may be written as 12.0.
func (s *Scanner) Int(limit int) int {
	start := s.Offset()
	literal := s.readLiteral()
	if value, err := strconv.Atoi(string(literal)); err == nil && value >= 0 && value <= limit {
		return value
	}
	value, err := strconv.ParseFloat(string(literal), 64)
	if err != nil || value != math.Trunc(value) || value < 0 || value > float64(limit) {
		s.pos = start
		s.failExpected(fmt.Sprintf("an integer from 0 to %d", limit))
		return 0
	}
	return int(value)
}

// Skip consumes one value. It checks only that strings and brackets close,
// so the NaN that Python writes in a field that is skipped is harmless.
func (s *Scanner) Skip() {
	switch s.peekByte() {
	case '{', '[':
		s.skipBrackets()
	case '"':
		s.String()
	default:
		if len(s.readLiteral()) == 0 {
			s.failExpected("a value")
		}
	}
}

func (s *Scanner) skipBrackets() {
	data, depth := s.data, 0
	for i := s.pos; i < len(data); i++ {
		switch b := data[i]; {
		case b == '"':
			for i = findQuoteOrEscape(data, i+1); i < len(data) && data[i] != '"'; {
				i = findQuoteOrEscape(data, i+2)
			}
		case b < '[':
		case b == '[', b == '{':
			depth++
		case b == ']', b == '}':
			if depth--; depth == 0 {
				s.pos = i + 1
				return
			}
		}
	}
	s.FailAt(s.pos, "unclosed bracket")
}

// peekByte skips white space and returns the next byte, or 0 at the end.
func (s *Scanner) peekByte() byte {
	data := s.data
	for i := s.pos; i < len(data); i++ {
		if b := data[i]; b > ' ' {
			s.pos = i
			return b
		}
	}
	s.pos = len(data)
	return 0
}

// readLiteral consumes a number or a bare literal.
func (s *Scanner) readLiteral() []byte {
	rest := s.data[s.pos:]
	for i, b := range rest {
		if b-'0' > 9 && (b|0x20)-'a' > 'z'-'a' && b != '.' && b != '-' && b != '+' {
			rest = rest[:i]
			break
		}
	}
	s.pos += len(rest)
	return rest
}

func (s *Scanner) readKey() []byte {
	key := s.String()
	if s.peekByte() != ':' {
		s.failExpected(`":"`)
		return nil
	}
	s.pos++
	return key
}

// enterContainer enters an object or array and reports whether it has any element.
func (s *Scanner) enterContainer(opening, closing byte, description string) bool {
	if s.peekByte() != opening {
		if !s.Null() {
			s.failExpected(description)
		}
		return false
	}
	if s.pos++; s.peekByte() == closing {
		s.pos++
		return false
	}
	return true
}

// advanceElement consumes the separator after an element and reports whether another follows.
func (s *Scanner) advanceElement(closing byte) bool {
	switch s.peekByte() {
	case ',':
		s.pos++
		return true
	case closing:
		s.pos++
	default:
		s.failExpected(fmt.Sprintf(`"," or "%c"`, closing))
	}
	return false
}

func (s *Scanner) failExpected(expected string) {
	start := s.pos
	if start == len(s.data) {
		s.FailAt(start, "expected %s, but the file ends", expected)
		return
	}
	if s.data[start] == '"' {
		s.FailAt(start, "expected %s, found the string %.24q", expected, s.String())
		return
	}
	found := s.readLiteral()
	if len(found) == 0 {
		_, size := utf8.DecodeRune(s.data[start:])
		found = s.data[start : start+size]
	}
	s.FailAt(start, "expected %s, found %.24q", expected, found)
}
