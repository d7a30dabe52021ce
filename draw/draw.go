// Package draw renders, as terminal text or as SVG, a [Circuit], the [Hypergraph] of a
// vector, a [Histogram] of counts, or a [Device] with the qubits that a circuit uses.
//
// A large input is folded or summarized. If it still exceeds the size limits, it is
// rejected with [ErrTooLarge] before anything is written.
package draw

import (
	"cmp"
	"errors"
	"strings"
	"unicode"
)

// Format is the kind of output.
type Format uint8

// The formats.
const (
	Text Format = iota // UTF-8 with box-drawing characters
	SVG
)

// Blocks selects how the named blocks of a circuit are drawn.
type Blocks uint8

// The ways to show blocks.
const (
	AutoBlocks   Blocks = iota // open in a circuit of up to 300 gates, and otherwise folded
	OpenBlocks                 // gate by gate, inside a frame
	FoldedBlocks               // each as one box
)

// Options configures a drawing. The zero value selects text, 100 characters wide.
type Options struct {
	Format Format
	// Width is the width to wrap at, in characters, of which each is 10 pixels in
	// SVG. The default is 100 for text and 120 for SVG.
	Width int
	// Title, if not empty, is printed above the drawing.
	Title string

	Blocks Blocks
	// IdleWires keeps the qubits that no gate acts on. By default they are omitted from
	// physical circuits and from circuits of more than 32 qubits.
	IdleWires bool
}

// ErrTooLarge is wrapped by the error for a drawing that exceeds the size limits.
var ErrTooLarge = errors.New("too large to draw")

// pixelsPerCharacter converts Options.Width for SVG.
const pixelsPerCharacter = 10

// wrapWidth returns the line width, in characters for text and in pixels for SVG.
func (o Options) wrapWidth() int {
	const maxWidth = 1 << 20
	width := min(max(o.Width, 0), maxWidth)
	if o.Format == SVG {
		return cmp.Or(width, 120) * pixelsPerCharacter
	}
	return cmp.Or(width, 100)
}

// sanitizeText replaces the unprintable characters of text, which a terminal could
// interpret and XML forbids, and elides its middle if it has more than limit runes.
func sanitizeText(text string, limit int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
}

// The maximum displayed lengths of an expression in a gate, of a name and of a title, in runes.
const (
	maxExprLength  = 32
	maxNameLength  = 40
	maxTitleLength = 100
)
