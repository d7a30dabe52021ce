package draw

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/internal/text"
)

const (
	maxBars      = 64
	maxKeyLength = 64
)

// Histogram draws the shot count of each outcome, sorted by outcome. If counts has more
// than 64 outcomes, it shows the 64 most frequent and the total count of the others. In
// SVG each bar has a 95% confidence interval.
func Histogram(w io.Writer, counts map[string]int, options Options) error {
	var h histogram
	for key, n := range counts {
		if n < 0 || n > math.MaxInt-h.total {
			return fmt.Errorf("outcome %q has the count %d, which is negative or overflows the total", key, n)
		}
		h.bars, h.total = append(h.bars, bar{key, n}), h.total+n
	}
	if h.total == 0 {
		return errors.New("there are no shots to draw")
	}
	h.caption = text.Plural(h.total, "shot") + ", " + text.Plural(len(h.bars), "outcome")
	byKey := func(a, b bar) int { return strings.Compare(a.label, b.label) }
	if len(h.bars) > maxBars {
		slices.SortFunc(h.bars, func(a, b bar) int { return cmp.Or(cmp.Compare(b.count, a.count), byKey(a, b)) })
		rest := 0
		for _, b := range h.bars[maxBars:] {
			rest += b.count
		}
		h.bars = h.bars[:maxBars]
		h.caption += fmt.Sprintf("; the %d most frequent are shown, and the others total %s", maxBars, text.Plural(rest, "shot"))
	}
	slices.SortFunc(h.bars, byKey)
	for i := range h.bars {
		h.bars[i].label = sanitizeText(h.bars[i].label, maxKeyLength)
	}
	h.sampled, h.xLabel, h.yLabel = true, "outcome", "fraction of shots, with 95% interval"
	return h.writeChart(w, options)
}

type histogram struct {
	bars    []bar
	total   int
	caption string
	// xLabel and yLabel are the axis labels in SVG.
	xLabel, yLabel string
	sampled        bool // the counts are samples, and get confidence intervals
}

type bar struct {
	label string
	count int
}

func (h *histogram) fraction(b bar) float64 { return float64(b.count) / float64(h.total) }

// computeExtent returns the display width of the longest label, and the highest count.
func (h *histogram) computeExtent() (longest, highest int) {
	for _, b := range h.bars {
		longest, highest = max(longest, displayWidth(b.label)), max(highest, b.count)
	}
	return longest, highest
}

func (h *histogram) writeChart(w io.Writer, options Options) error {
	if options.Format == SVG {
		return h.writeSVG(w, options)
	}
	longest, highest := h.computeExtent()
	digits := len(strconv.Itoa(highest))
	barWidth := min(max(options.wrapWidth()-longest-digits-len("    100.0% "), 10), 60)
	var text strings.Builder
	text.WriteString(formatHeading(options.Title, h.caption))
	for _, b := range h.bars {
		eighths := int(math.Ceil(8 * float64(barWidth) * (float64(b.count) / float64(highest))))
		blocks := strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
		line := fmt.Sprintf("%*s%s  %*d  %5.1f%% %s", longest-displayWidth(b.label), "", b.label, digits, b.count, 100*h.fraction(b), blocks)
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (h *histogram) writeSVG(w io.Writer, options Options) error {
	const height, left = 240.0, margin + 62.0
	var s svgDocument
	longest, highest := h.computeExtent()
	pitch := min(max((float64(options.wrapWidth())-left-margin)/float64(len(h.bars)), 14), 84, max(560/float64(len(h.bars)), 16))
	right := left + pitch*float64(len(h.bars))
	bottom := s.drawHeading(options.Title, h.caption) + 16 + height

	yMax := h.fraction(bar{count: highest})
	if h.sampled {
		_, yMax = stats.Wilson(highest, h.total)
	}
	step := roundTickStep(yMax / 4)
	steps := math.Ceil(yMax/step - 1e-9)
	toY := func(fraction float64) float64 { return bottom - height*fraction/(steps*step) }
	for i := range int(steps) + 1 {
		y := toY(float64(i) * step)
		s.drawLine(left, y, right, y, strokeStyle(paleGray, 1.5))
		s.drawText(left-8, y, smallFont, gray, anchorEnd, strconv.FormatFloat(100*float64(i)*step, 'g', 6, 64)+"%")
	}

	labelWidth := textWidth("0", smallFont) * float64(longest)
	horizontalLabels := labelWidth < pitch-4
	for i, b := range h.bars {
		x, top := left+pitch*(float64(i)+0.5), toY(h.fraction(b))
		s.drawRect(x-0.36*pitch, top, 0.72*pitch, bottom-top, 2, tintStyle(indigo, 0.45, 1))
		if h.sampled {
			low, high := stats.Wilson(b.count, h.total)
			top = toY(high)
			s.printf("<path d=\"M%v %vh6m-3 0V%vm-3 0h6\" %s/>\n", x-3, top, toY(low), outlineStyle("none", darkGray, 1))
		}
		if textWidth(strconv.Itoa(highest), smallFont) < pitch {
			s.drawText(x, top-9, smallFont, darkGray, anchorMiddle, strconv.Itoa(b.count))
		}
		if horizontalLabels {
			s.drawText(x, bottom+14, smallFont, darkGray, anchorMiddle, b.label)
			continue
		}
		s.drawVerticalText(x, bottom+8, smallFont, anchorEnd, b.label)
	}
	s.drawLine(left, bottom, right, bottom, strokeStyle(gray, 1))
	if horizontalLabels {
		labelWidth = 12
	}
	s.drawVerticalText(margin+fontSize/2, bottom-height/2, fontSize, anchorMiddle, h.yLabel)
	s.drawText((left+right)/2, bottom+labelWidth+24, fontSize, darkGray, anchorMiddle, h.xLabel)
	return s.writeDocument(w, right+margin, bottom+labelWidth+30+margin, "A histogram of "+h.caption)
}

// roundTickStep rounds x up to 1, 2, 2.5 or 5 times a power of ten.
func roundTickStep(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 2.5, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}
