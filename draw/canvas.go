package draw

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// canvas is a grid of terminal cells that grows as it is written to.
type canvas struct{ lines [][]rune }

// continuationCell marks the second cell of a double-width character.
const continuationCell rune = -1

// drawVertical sets a cell of a vertical line to r, or to crossing where it crosses a wire.
func (c *canvas) drawVertical(x, y int, r, crossing rune) {
	if y < len(c.lines) && x < len(c.lines[y]) && c.lines[y][x] == '─' {
		r = crossing
	}
	c.setCell(x, y, r)
}

func (c *canvas) setCell(x, y int, r rune) {
	for len(c.lines) <= y {
		c.lines = append(c.lines, nil)
	}
	for len(c.lines[y]) <= x {
		c.lines[y] = append(c.lines[y], ' ')
	}
	c.lines[y][x] = r
}

// fillRow sets the cells [left, right) of row y to r.
func (c *canvas) fillRow(left, right, y int, r rune) {
	for x := left; x < right; x++ {
		c.setCell(x, y, r)
	}
}

func (c *canvas) writeString(x, y int, text string) {
	for _, r := range text {
		for i := range runeWidth(r) {
			c.setCell(x, y, [2]rune{r, continuationCell}[i])
			x++
		}
	}
}

// writeCentered writes text centered on column x of row y.
func (c *canvas) writeCentered(x, y int, text string) {
	c.writeString(x-(displayWidth(text)-1)/2, y, text)
}

func (c *canvas) String() string {
	var text strings.Builder
	for _, line := range c.lines {
		visible := slices.DeleteFunc(slices.Clone(line), func(r rune) bool { return r == continuationCell })
		text.WriteString(strings.TrimRight(string(visible), " ") + "\n")
	}
	return text.String()
}

// displayWidth returns the number of terminal cells that text occupies.
func displayWidth(text string) (n int) {
	for _, r := range text {
		n += runeWidth(r)
	}
	return n
}

func runeWidth(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	case unicode.Is(unicode.Mn, r):
		return 0
	}
	return 1
}

// formatHeading returns the title and caption lines of a text drawing.
func formatHeading(title, caption string) (text string) {
	if text = strings.Trim(sanitizeText(title, maxTitleLength)+"\n"+caption, "\n"); text != "" {
		text += "\n\n"
	}
	return text
}
