package chart

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"github.com/qneuron/qneuron/internal/num"
)

// maxMagnitude bounds the values on an axis, so that its length and limits stay finite.
const maxMagnitude = 1e150

// canDisplay reports whether v is in the domain of the axis scale.
func (a Axis) canDisplay(v float64) bool {
	return math.Abs(v) <= maxMagnitude && (!a.Log || v >= 1/maxMagnitude)
}

// computeRange returns the limits of the axis: Min and Max if they differ, or else the
// range of values, extended at each end by the fraction pad.
func (a Axis) computeRange(values []float64, pad float64) (lo, hi float64) {
	switch {
	case a.Min != a.Max:
		return a.Min, a.Max
	case a.Names != nil:
		return -0.5, float64(len(a.Names)) - 0.5
	}
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if a.canDisplay(v) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	if lo > hi {
		lo, hi = 1, 1
	}
	if a.Log {
		lo, hi = padRange(math.Log(lo), math.Log(hi), pad)
		return math.Exp(lo), math.Exp(hi)
	}
	return padRange(lo, hi, pad)
}

func padRange(lo, hi, pad float64) (float64, float64) {
	padding := pad * (hi - lo)
	if size := max(-lo, hi); hi-lo <= 1e-9*size+1/maxMagnitude {
		padding = max(0.5, size/20)
	}
	return lo - padding, hi + padding
}

// configurePlotAxis gives dst the label, ticks and scale of a, and the limits lo and hi.
func (a Axis) configurePlotAxis(dst *plot.Axis, lo, hi float64) {
	dst.Min, dst.Max = lo, hi
	dst.Padding = 0
	dst.Width = 0 // drawFrame draws the axis line
	dst.Label.Text = a.Label
	dst.Label.Padding = 4
	dst.Label.TextStyle.Font = newTextStyle(labelSize, 0, 0).Font
	dst.Tick.Label.Font = newTextStyle(smallSize, 0, 0).Font
	dst.Tick.Length = 4
	dst.Tick.Marker = plot.TickerFunc(computeLinearTicks)
	switch {
	case a.Names != nil:
		ticks := make(plot.ConstantTicks, len(a.Names))
		for i, name := range a.Names {
			ticks[i] = plot.Tick{Value: float64(i), Label: name}
		}
		dst.Tick.Marker = ticks
	case a.Log:
		dst.Scale = plot.LogScale{}
		dst.Tick.Marker = plot.TickerFunc(computeLogTicks)
	}
}

// computeLinearTicks marks the multiples of 1, 2 or 5 times a power of ten. The
// library's own choice is often three labels at steps such as 0.7.
func computeLinearTicks(lo, hi float64) []plot.Tick {
	const maxSteps = 8
	decade := math.Pow(10, math.Floor(math.Log10((hi-lo)/maxSteps)))
	step := 10 * decade
	for _, m := range []float64{5, 2, 1} {
		if (hi-lo)/(m*decade) <= maxSteps {
			step = m * decade
		}
	}
	var ticks []plot.Tick
	first := math.Ceil(lo/step - 1e-9)
	for i := range maxSteps + 1 {
		if v := (first + float64(i)) * step; v <= hi+1e-9*step {
			ticks = append(ticks, plot.Tick{Value: min(max(v, lo), hi), Label: formatTick(v)})
		}
	}
	return ticks
}

// computeLogTicks labels the powers of ten, and on a short axis 2 and 5 times them.
func computeLogTicks(lo, hi float64) []plot.Tick {
	decades := math.Log10(hi) - math.Log10(lo)
	if decades < 0.7 {
		return computeLinearTicks(lo, hi)
	}
	stride := int(decades/8) + 1
	var ticks []plot.Tick
	for e := int(math.Floor(math.Log10(lo))); math.Pow10(e) <= hi; e++ {
		for m := 1; m < 10 && (m == 1 || stride == 1); m++ {
			tick := plot.Tick{Value: float64(m) * math.Pow10(e)}
			if m == 1 && e%stride == 0 || decades < 3 && (m == 2 || m == 5) {
				tick.Label = formatTick(tick.Value)
			}
			if lo <= tick.Value && tick.Value <= hi {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

func formatTick(v float64) string {
	return strings.ReplaceAll(strconv.FormatFloat(num.RoundSignificant(v, 12), 'g', -1, 64), "-", "−")
}
