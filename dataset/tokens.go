package dataset

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// tokenSyntax is the syntax of the entries in a text, which must be the same throughout.
type tokenSyntax int

const (
	numberTokens  tokenSyntax = iota
	signTokens                // -++-
	bitTokens                 // 0110
	labelTokens               // 626/16
	booleanTokens             // True, False
)

// normalizeMinus replaces the Unicode minus sign by a hyphen. Dashes remain errors, since word
// processors convert two hyphens to one dash.
func normalizeMinus(token string) string { return strings.ReplaceAll(token, "−", "-") }

func consistsOf(token, alphabet string) bool {
	return token != "" && strings.Trim(token, alphabet) == ""
}
func isDigits(token string) bool  { return consistsOf(token, "0123456789") }
func isBits(token string) bool    { return len(token) > 1 && consistsOf(token, "01") }
func isTrue(token string) bool    { return strings.EqualFold(token, "true") }
func isBoolean(token string) bool { return isTrue(token) || strings.EqualFold(token, "false") }

func isMissing(token string) bool {
	marks := []string{"", "nan", "na", "<na>", "n/a", "null", "none", "inf", "infinity", "?"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.EqualFold(token, mark) }) ||
		strings.HasPrefix(token, "#") && (strings.HasSuffix(token, "!") || strings.HasSuffix(token, "?") || token == "#N/A")
}

// classifyToken returns the syntax of token, and whether it is valid in any. Joined bits count
// as a number here, since only the surrounding tokens can distinguish them.
func classifyToken(token string) (tokenSyntax, bool) {
	token = normalizeMinus(token)
	if _, ok := parseNumber(strings.Replace(token, ",", ".", 1)); ok || isBits(token) {
		return numberTokens, true
	}
	if k, n, ok := strings.Cut(token, "/"); ok && isDigits(n) && (isDigits(k) || strings.HasPrefix(k, "0x")) {
		return labelTokens, true
	}
	if isBoolean(token) {
		return booleanTokens, true
	}
	return signTokens, consistsOf(token, "+-")
}

func isValue(token string) bool {
	_, ok := classifyToken(token)
	return ok
}

func parseNumber(token string) (float64, bool) {
	if v, ok := parseSmallInteger(token); ok {
		return v, true
	}
	for i := range len(token) {
		if c := token[i]; (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	v, err := strconv.ParseFloat(token, 64)
	return v, err == nil && !math.IsInf(v, 0)
}

// parseSmallInteger is the fast path of parseNumber, for integers of at most nine digits.
func parseSmallInteger(token string) (float64, bool) {
	digits := strings.TrimPrefix(token, "-")
	if digits == "" || len(digits) > 9 {
		return 0, false
	}
	n := 0
	for i := range len(digits) {
		d := digits[i] - '0'
		if d > 9 {
			return 0, false
		}
		n = n*10 + int(d)
	}
	if len(digits) < len(token) {
		n = -n
	}
	return float64(n), true
}

// tokenReader appends the tokens of a text to an array.
type tokenReader struct {
	*array
	syntax tokenSyntax
	// The first decimal point, the first comma that must be decimal, and the
	// first comma that may group thousands.
	point, comma, ambiguousComma *cell
}

func newTokenReader(src source, n tokenSyntax) *tokenReader {
	w := &tokenReader{array: &array{source: src, kind: signValues}, syntax: n}
	if n == numberTokens {
		w.kind = numberValues
	}
	return w
}

// readToken appends the entries of one token. It calls getCell only if it needs the position.
func (w *tokenReader) readToken(token string, getCell func() cell) error {
	if w.syntax == numberTokens {
		v, ok := parseSmallInteger(token)
		if !ok {
			return w.readReal(getCell())
		}
		w.hasIntegers = true
		w.appendValue(v, getCell)
		return nil
	}
	switch c := getCell(); w.syntax {
	case signTokens:
		return w.readCharacters(c, '+', '-')
	case bitTokens:
		return w.readCharacters(c, '0', '1')
	case labelTokens:
		return w.readIntegerLabel(c)
	default:
		if !isBoolean(token) {
			return w.errorAt(c, "%s is not True or False", c)
		}
		w.appendSign(isTrue(token))
		return nil
	}
}

func (w *tokenReader) readReal(c cell) error {
	token := normalizeMinus(c.text)
	integer, fraction, hasComma := strings.Cut(token, ",")
	if hasComma {
		token = integer + "." + fraction
	}
	v, ok := parseNumber(token)
	switch {
	case c.text == "":
		return w.errorAt(c, "a value is missing")
	case c.text == "...":
		return w.errorAt(c, "%s stands for entries that NumPy omitted when printing: save the array with numpy.save", c)
	case !ok:
		return w.errorAt(c, "%s is not a finite number", c)
	}
	integer = strings.TrimLeft(integer, "+-")
	switch {
	case hasComma && len(fraction) == 3 && isDigits(fraction) && isDigits(integer) && len(integer) <= 3 && integer[0] != '0':
		setIfNil(&w.ambiguousComma, c)
	case hasComma:
		setIfNil(&w.comma, c)
	case strings.Contains(token, "."):
		setIfNil(&w.point, c)
	}
	isDecimal := strings.ContainsAny(token, ".eE")
	w.hasDecimals, w.hasIntegers = w.hasDecimals || isDecimal, w.hasIntegers || !isDecimal
	w.appendValue(v, func() cell { return c })
	return nil
}

func setIfNil(kept **cell, c cell) {
	if *kept == nil {
		*kept = new(c)
	}
}

// checkDecimalMarks rejects commas and points that could be thousands separators. Semicolons
// as delimiters indicate a locale with decimal commas.
func (w *tokenReader) checkDecimalMarks(semicolons bool) error {
	if w.comma == nil && w.ambiguousComma != nil {
		if c := *w.ambiguousComma; !semicolons || w.point != nil {
			return w.errorAt(c, "the comma in %s could be a decimal mark or group thousands: write a decimal point, or no comma", c)
		}
	}
	if w.comma != nil && w.point != nil {
		return w.errorAt(*w.point, "%s has a point, but %s has a decimal comma: use one of the two", *w.point, w.comma.formatWithPosition())
	}
	return nil
}

func (w *tokenReader) readCharacters(c cell, plus, minus rune) error {
	if c.text == "" {
		return w.errorAt(c, "a value is missing")
	}
	if err := w.checkValueLimit(len(c.text), c); err != nil {
		return err
	}
	if cap(w.int16s)-len(w.int16s) < len(c.text) { // double the capacity; append would add only a quarter
		w.int16s = slices.Grow(w.int16s, max(len(c.text), len(w.int16s)))
	}
	for _, r := range c.text {
		if r == '−' {
			r = '-'
		}
		if int64(r-plus)*int64(r-minus) != 0 { // a single branch, which is predictable even for random signs
			if len(c.text) > utf8.RuneLen(r) {
				return w.errorAt(c, "%q in %s is not %c or %c", r, quoteToken(c.text), plus, minus)
			}
			return w.errorAt(c, "%s is not %c or %c", c, plus, minus)
		}
		w.appendSign(r == minus)
		c.column++
	}
	return nil
}

// readIntegerLabel reads k/N: the N bits of k, most significant first, as a truth table.
func (w *tokenReader) readIntegerLabel(c cell) error {
	digits, width, _ := strings.Cut(c.text, "/")
	n, err := strconv.Atoi(width)
	if err != nil || n < 1 || n > maxLabelBits {
		return w.errorAt(c, "%s is not an integer label k/N with N from 1 to %d", c, maxLabelBits)
	}
	base := 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	k := new(big.Int)
	if len(digits) > maxLabelBits {
		k.Lsh(big.NewInt(1), maxLabelBits)
	} else if _, ok := k.SetString(digits, base); !ok || k.Sign() < 0 {
		return w.errorAt(c, "%s is not an integer label k/N", c)
	}
	if k.BitLen() > n {
		return w.errorAt(c, "the label in %s does not fit in %d bits", c, n)
	}
	if err := w.checkValueLimit(n, c); err != nil {
		return err
	}
	for j := range n {
		w.appendSign(k.Bit(n-1-j) == 1)
	}
	return nil
}
