// Package text decodes text files to UTF-8, and pluralizes nouns in messages.
package text

import (
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader strips a byte-order mark from r, and decodes UTF-16 if the mark indicates it.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] for text that is already in memory.
func Decode(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded, err
}

// Plural returns "1 gate" or "2 gates".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// CutComment splits line at the # that starts a comment. A spreadsheet's error value, such as
// #N/A or #DIV/0!, is not a comment, so that its row is rejected instead of being skipped.
func CutComment(line string) (content, comment string) {
	content, comment, _ = strings.Cut(line, "#")
	for _, code := range [...]string{"N/A", "DIV/0!", "VALUE!", "NUM!", "REF!", "NAME?", "NULL!"} {
		if strings.HasPrefix(comment, code) {
			return line, ""
		}
	}
	return content, comment
}
