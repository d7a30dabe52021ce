package dataset

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxNesting bounds the parser's recursion. A stack of images needs three levels.
const maxNesting = 16

// listPattern matches the start of a list as Python, NumPy, PyTorch or JSON print it. Its
// group captures any comments, notebook prompt or assignment before the list.
var listPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\s*(?:(?:# |` + "```" + `).*\n\s*)*(?:Out\[\d+\]:\s*|\w+\s*=\s*)?)(?:[a-z.]+\(\[|[\[({])`)
})

// findListStart returns the byte offset of the list in data, or −1 if data is not a list.
func findListStart(data []byte) int {
	head := data[:min(len(data), 4096)]
	if !bytes.ContainsAny(head, "[({") { // most data, for which the pattern need not be compiled
		return -1
	}
	if match := listPattern().FindSubmatchIndex(head); match != nil {
		return match[3]
	}
	return -1
}

func isBracketed(data []byte) bool { return findListStart(data) >= 0 }

// bracketParser is a recursive-descent parser for nested lists of rectangular shape.
type bracketParser struct {
	*tokenReader
	source
	text            string
	pos             int
	line, lineStart int
	token           cell
}

// parseBrackets parses one list, or consecutive lists as the rows of a matrix.
func parseBrackets(src source, data []byte) (*array, error) {
	before := data[:findListStart(data)]
	p := &bracketParser{
		source: src, text: strings.TrimRight(string(data), "` \t\n"), pos: len(before),
		line: 1 + bytes.Count(before, []byte("\n")), lineStart: 1 + bytes.LastIndexByte(before, '\n'),
	}
	p.nextToken()
	dims, err := p.parseItems("", 0)
	if err != nil {
		return nil, err
	}
	if p.tokenReader == nil {
		return nil, src.errorf("holds no values")
	}
	if p.dims = dims; dims[0] == 1 && len(dims) > 1 {
		p.dims = dims[1:]
	}
	return p.array, nil
}

// The bytes that end a token in a list.
var (
	isSpace       = [256]bool{' ': true, '\t': true, '\n': true, '\r': true}
	isPunctuation = [256]bool{'[': true, ']': true, '(': true, ')': true, '{': true, '}': true, ',': true}
)

func (p *bracketParser) nextToken() {
	for ; p.pos < len(p.text) && isSpace[p.text[p.pos]]; p.pos++ {
		if p.text[p.pos] == '\n' {
			p.line, p.lineStart = p.line+1, p.pos+1
		}
	}
	end := p.pos
	for end < len(p.text) && !isSpace[p.text[end]] && !isPunctuation[p.text[end]] {
		end++
	}
	end = min(max(end, p.pos+1), len(p.text))
	p.token.text, p.token.line, p.token.column = p.text[p.pos:end], p.line, p.pos-p.lineStart+1
	p.pos = end
}

func (p *bracketParser) parseItems(closing string, depth int) ([]int, error) {
	var inner []int
	count := 0
	for ; p.token.text != closing; count++ {
		start := p.token
		dims, err := p.parseItem(depth)
		switch {
		case err != nil:
			return nil, err
		case dims == nil && depth == 0:
			return nil, p.errorAt(start, "%s is outside the brackets", start)
		case count > 0 && !slices.Equal(dims, inner):
			return nil, p.errorAt(start, "%s starts an item of shape %v, but the first has shape %v", start, dims, inner)
		}
		inner = dims
		if p.token.text == "," {
			p.nextToken()
		}
	}
	if count == 0 {
		return nil, p.errorAt(p.token, "the list is empty")
	}
	p.nextToken()
	return append([]int{count}, inner...), nil
}

func (p *bracketParser) parseItem(depth int) ([]int, error) {
	c := p.token
	if depth > maxNesting {
		return nil, p.errorAt(c, "brackets nest more than %d deep", maxNesting)
	}
	p.nextToken()
	switch c.text {
	case "":
		return nil, p.errorAt(c, "a bracket is not closed")
	case "]", ")", "}", ",":
		return nil, p.errorAt(c, "expected a value, found %s", c)
	case "[":
		return p.parseItems("]", depth+1)
	case "{":
		return p.parseItems("}", depth+1)
	case "(":
		dims, err := p.parseItems(")", depth+1)
		if slices.Equal(dims, []int{1}) {
			return nil, p.errorAt(c, "a single value in parentheses could be negative, as in accounting: write its sign")
		}
		return dims, err
	}
	if p.token.text == "(" && isConstructor(c.text) {
		return p.parseCall(depth)
	}
	return nil, p.parseValue(c)
}

// isConstructor reports whether a call of this name only wraps its first argument.
func isConstructor(name string) bool {
	name = strings.TrimRight(name[strings.LastIndexByte(name, '.')+1:], "0123456789_")
	return slices.Contains([]string{"array", "tensor", "matrix", "int", "uint", "float", "bool"}, name)
}

// parseCall parses array([...], dtype=int8) or np.int64(1) as its first argument.
func (p *bracketParser) parseCall(depth int) ([]int, error) {
	p.nextToken()
	dims, err := p.parseItem(depth + 1)
	if err != nil {
		return nil, err
	}
	for p.token.text == "," || strings.Contains(p.token.text, "=") {
		p.nextToken()
	}
	if p.token.text != ")" {
		return nil, p.errorAt(p.token, "expected \")\", found %s", p.token)
	}
	p.nextToken()
	return dims, nil
}

func (p *bracketParser) parseValue(c cell) error {
	if p.tokenReader == nil {
		n := numberTokens
		if isBoolean(c.text) {
			n = booleanTokens
		} else if consistsOf(normalizeMinus(c.text), "+-") {
			n = signTokens
		}
		p.tokenReader = newTokenReader(p.source, n)
	}
	if p.syntax == signTokens && len(normalizeMinus(c.text)) > 1 {
		return p.errorAt(c, "%s: write joined signs without brackets", c)
	}
	if err := p.checkValueLimit(1, c); err != nil {
		return err
	}
	return p.readToken(c.text, func() cell { return c })
}
