package qasm

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// parser is a recursive descent parser. It produces one top-level statement at a time, with all
// names resolved, for the builder to execute.
type parser struct {
	scanner    *scanner
	lookahead  token // valid if peeked
	peeked     bool
	tokenCount int // tokens consumed

	options Options
	version Version
	builder builder

	libraries              []string        // the gate names of each built-in file that has been included
	hasClassicalExtensions bool            // version 2 has the conditions and assignments of hqslib1.inc
	scratchNames           map[string]bool // from annotation comments
	keywords               map[string]bool
	gates                  map[string]*definition
	symbols                map[string]*symbol
	localSymbols           []*symbol // the symbols of inner scopes, in the order declared
	scope                  int       // how many scopes are open; 0 at the top level
	depth                  int       // the recursion depth

	defining  *definition // the gate whose body is being parsed
	tokenText *[]byte     // if not nil, accumulates the text of consumed tokens
	// variableSizeCount counts the constructs parsed so far whose size depends on a variable.
	variableSizeCount int

	subroutine                     *subroutine // the def whose body is being parsed
	loopFlags                      *loopFlags  // of the innermost loop
	endFlag                        *variable   // nil until the first end statement
	raisedFlags                    []*variable // the flags of the jumps whose targets are still open
	assigned                       []*variable // the variables assigned in the open regions
	prelude                        block       // the statements hoisted from the current statement
	variableCount, imperativeCount int
	shortCircuitDepth              int // the number of && and || whose right operand is being parsed
	needsConstant                  bool

	inputs                     []string
	includeCount, includeDepth int
	otherFileBytes             int     // bytes read from files other than the current one
	checkCost                  float64 // the total cost of equivalence checks
	fastPath                   fastPathState
}

func newParser(ctx context.Context, source io.Reader, options Options) *parser {
	return &parser{
		scanner:      newScanner(ctx, newUTF8Reader(source), options.Name),
		options:      options,
		builder:      builder{ctx: ctx, circuit: circuit.New(0), dt: cmp.Or(options.DT, DefaultDT)},
		scratchNames: map[string]bool{},
		gates:        map[string]*definition{},
		symbols:      map[string]*symbol{},
		fastPath:     fastPathState{unreservedBytes: getSourceSize(source)},
	}
}

var keywordSets = map[Version]map[string]bool{
	V2: newWordSet(version2Keywords), V3: newWordSet(version2Keywords + " " + version3Keywords),
}

func newWordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (p *parser) setVersion(version Version) {
	if p.version, p.keywords = version, keywordSets[version]; version == V3 {
		p.defineConstants()
	} else {
		p.symbols["pi"] = constants["pi"]
	}
}

func (p *parser) peek() token {
	if !p.peeked {
		p.lookahead, p.peeked = p.scanner.scanToken(), true
	}
	return p.lookahead
}

// tokensPerCheck is the interval between checks of available memory. Definitions and loops are
// stored as statements, at about 100 bytes per token.
const tokensPerCheck = 1 << 15

func (p *parser) next() token {
	t := p.peek()
	p.peeked = false
	if p.tokenCount++; p.tokenCount%tokensPerCheck == 0 {
		requireMemory(t.lexeme, 32*tokensPerCheck)
	}
	if p.tokenText != nil {
		*p.tokenText = append(*p.tokenText, t.text...)
	}
	return t
}

// accept consumes the next token if it equals text, and reports whether it did.
func (p *parser) accept(text string) bool {
	if !p.peekIs(text) {
		return false
	}
	p.next()
	return true
}

// peekIs reports whether the next token is text.
func (p *parser) peekIs(text string) bool {
	if !p.peeked {
		p.peek()
	}
	return p.lookahead.text == text
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		found := p.peek()
		found.failf("expected %q, found %v", text, found)
	}
}

// parseList calls item for each entry of a comma-separated list, and stops before the token end. The
// list may be empty or have a trailing comma.
func (p *parser) parseList(end string, item func()) {
	for !p.peekIs(end) {
		item()
		if !p.accept(",") {
			return
		}
	}
}

// enterNesting increments the recursion depth, and leaveNesting decrements it.
func (p *parser) enterNesting() {
	if p.depth++; p.depth > maxNesting {
		t := p.peek()
		t.failf("%v is nested beyond the limit of %d levels", t, maxNesting)
	}
}

func (p *parser) leaveNesting() { p.depth-- }
