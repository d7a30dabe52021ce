package jsonscan

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// decodeValue builds what encoding/json would.
func decodeValue(s *Scanner) any {
	switch s.peekByte() {
	case '{':
		object := map[string]any{}
		for key := range s.Object() {
			object[string(key)] = decodeValue(s)
		}
		return object
	case '[':
		array := []any{}
		for range s.Array() {
			array = append(array, decodeValue(s))
		}
		return array
	case '"':
		return string(s.String())
	case 't', 'f':
		start := s.Offset()
		s.Skip()
		return s.data[start] == 't'
	}
	if s.Null() {
		return nil
	}
	return s.Number()
}

// Whatever encoding/json accepts reads the same, and can be skipped. Nothing else may hang or panic.
func FuzzAgainstStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e-3, 1E+2, null, true, false], "b": {"": "µs", "c": []}}`,
		"\r\n[\t\"\\u00b5s \\ud83d\\ude00\", \"a long text with ] and \\\" and \\\\\", {}] ",
		`"\\"`, `0`, `[[[`, `{"a" 1}`, `["\`, `[1,]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		reader, skipper := New(data), New(data)
		got := decodeValue(reader)
		skipper.Skip()
		readErr, skipErr := reader.Finish(), skipper.Finish()
		var expected any
		if json.Unmarshal(data, &expected) != nil || !utf8.Valid(data) {
			return
		}
		if readErr != nil || skipErr != nil || !reflect.DeepEqual(got, expected) {
			t.Errorf("got %#v with errors %v and %v, expected %#v", got, readErr, skipErr, expected)
		}
	})
}

func TestErrorsHaveAPosition(t *testing.T) {
	for data, expected := range map[string]string{
		``:                  `1:1: expected a finite number, but the file ends`,
		"{\"µ\": 1\n \"b\"": `2:2: expected "," or "}", found the string "b"`,
		`{"µ" 1}`:           `1:6: expected ":", found "1"`,
		`[1, NaN]`:          `1:5: expected a finite number, found "NaN"`,
		`[1e999]`:           `1:2: expected a finite number, found "1e999"`,
		`{'a': 1}`:          `1:2: expected a quoted string, found "'"`,
		`["a\q"]`:           `1:2: malformed or unterminated string`,
		`[] []`:             `1:4: expected the end of the file, found "["`,
	} {
		s := New([]byte(data))
		decodeValue(s)
		if err := s.Finish(); err == nil || err.Error() != expected {
			t.Errorf("%s: got %v, expected %s", data, err, expected)
		}
	}
}

func TestSkipNeedsNoStack(t *testing.T) {
	const depth = 1 << 20
	s := New([]byte(strings.Repeat("[", depth) + "NaN" + strings.Repeat("]", depth)))
	if s.Skip(); s.Finish() != nil {
		t.Error(s.Finish())
	}
}
