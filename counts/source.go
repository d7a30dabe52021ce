package counts

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"
)

// source is a JSON file that is being read. The reader uses jsontext rather than
// Unmarshal because errors need positions, and member order is register order.
type source struct {
	name string
	data []byte
	// The last position that was formatted, from which a later one is counted.
	offset, line, column int
}

// node is a validated JSON value with its location in the source.
type node struct {
	value       jsontext.Value
	key         string // the member name, if the parent is an object
	offset      int    // of the key, or of the value if there is none
	valueOffset int
}

// newDecoder leaves duplicate names to the caller, whose error names the outcome.
func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// readNode reads the next value from decoder, whose input starts at baseOffset of the source.
func (s *source) readNode(decoder *jsontext.Decoder, baseOffset int) (node, error) {
	value, err := decoder.ReadValue()
	end := baseOffset + int(decoder.InputOffset())
	start := end - len(value)
	return node{value: s.data[start:end], offset: start, valueOffset: start}, err
}

// readRoots validates the file and returns its top-level values. JSON Lines has several.
func (s *source) readRoots() (roots []node, err error) {
	for decoder := newDecoder(s.data); ; {
		root, err := s.readNode(decoder, 0)
		if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, s.errorf(int(syntaxErr.ByteOffset), "invalid JSON: %v", syntaxErr.Err)
		} else if errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, s.errorf(0, "%v", err)
		}
		roots = append(roots, root)
	}
}

// iterateChildren yields the members or elements of parent, if it is of the given kind.
// It ignores decoder errors, since readRoots has validated parent.
func (s *source) iterateChildren(parent node, kind jsontext.Kind) iter.Seq[node] {
	return func(yield func(node) bool) {
		decoder := newDecoder(parent.value)
		if token, _ := decoder.ReadToken(); token.Kind() != kind {
			return
		}
		for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
			child, _ := s.readNode(decoder, parent.valueOffset)
			if kind == '{' {
				key, _ := jsontext.AppendUnquote(nil, child.value)
				keyOffset := child.offset
				child, _ = s.readNode(decoder, parent.valueOffset)
				child.key, child.offset = string(key), keyOffset
			}
			if !yield(child) {
				return
			}
		}
	}
}

func findMember(members []node, key string) (node, bool) {
	for _, member := range members {
		if member.key == key {
			return member, true
		}
	}
	return node{}, false
}

// formatPosition returns offset as FILE:LINE:COLUMN.
func (s *source) formatPosition(offset int) string {
	if s.line == 0 || offset < s.offset {
		s.offset, s.line, s.column = 0, 1, 1
	}
	skipped := s.data[s.offset:offset]
	if last := bytes.LastIndexByte(skipped, '\n'); last >= 0 {
		s.line, s.column, skipped = s.line+bytes.Count(skipped, []byte("\n")), 1, skipped[last+1:]
	}
	s.offset, s.column = offset, s.column+utf8.RuneCount(skipped)
	return fmt.Sprintf("%s:%d:%d", s.name, s.line, s.column)
}

func (s *source) errorf(offset int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", s.formatPosition(offset), fmt.Sprintf(format, args...))
}
