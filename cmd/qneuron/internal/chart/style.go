package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Color is one of a set that color-blind readers can tell apart.
type Color uint8

// Auto gives the series of a panel Blue to Black in turn, and a note Black.
const (
	Auto Color = iota
	Blue
	Orange
	Green
	Red
	Purple
	Sky
	Black
	Gray
	White
)

// palette follows the palette of Okabe and Ito.
var palette = [...]color.RGBA{
	Auto:   {0x22, 0x22, 0x22, 0xff},
	Blue:   {0x00, 0x72, 0xb2, 0xff},
	Orange: {0xe6, 0x9f, 0x00, 0xff},
	Green:  {0x00, 0x9e, 0x73, 0xff},
	Red:    {0xd5, 0x5e, 0x00, 0xff},
	Purple: {0xcc, 0x79, 0xa7, 0xff},
	Sky:    {0x56, 0xb4, 0xe9, 0xff},
	Black:  {0x22, 0x22, 0x22, 0xff},
	Gray:   {0x99, 0x99, 0x99, 0xff},
	White:  {0xff, 0xff, 0xff, 0xff},
}

// lightenColor returns c blended with white, for filled areas.
func lightenColor(c Color) color.RGBA {
	lighten := func(v uint8) uint8 { return 0xff - (0xff-v)/8 }
	return color.RGBA{lighten(palette[c].R), lighten(palette[c].G), lighten(palette[c].B), 0xff}
}

// SeriesColor returns the color that Auto gives to series i, for series that should share it.
func SeriesColor(i int) Color { return Blue + Color(i%int(Black)) }

const pngDPI = 144

// Font sizes, in points.
const (
	headingSize = 13
	titleSize   = 11
	labelSize   = 10
	smallSize   = 9
)

func newTextStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color:   palette[Black],
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign:  x,
		YAlign:  y,
		Handler: plot.DefaultTextHandler,
	}
}

func newLineStyle(c Color, width vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: palette[c], Width: width}
}
