package chart

import (
	"bytes"
	"image/color"
	"image/png"
	"strings"
	"testing"
)

func TestRasterizeSVG(t *testing.T) {
	const svg = `<svg width="60" height="40"><rect width="60" height="40" fill="#fff"/>
<g transform="translate(10 0)"><circle cx="0" cy="10" r="4" fill="#ff0000"/></g>
<svg x="20" y="0" width="5" height="40"><rect x="20" y="5" width="20" height="10" rx="0" fill="#000000" fill-opacity="0.5"/></svg>
<path d="M0 35a10 10 0 0 1 20 0Z" fill="#0000ff"/>
<text x="58" y="38" font-size="20" fill="#00ff00" text-anchor="end">█<tspan dy="-20">█</tspan></text></svg>`
	var file bytes.Buffer
	if err := RasterizeSVG(&file, []byte(svg)); err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	white := color.RGBA{255, 255, 255, 255}
	for point, expected := range map[[2]int]color.RGBA{
		{10, 10}: {255, 0, 0, 255}, {1, 10}: white, // the translated circle
		{22, 10}: {128, 128, 128, 255}, {28, 10}: white, // the clipped, translucent rectangle
		{10, 28}: {0, 0, 255, 255}, {10, 38}: white, // the upper half of a disk
		{36, 30}: {0, 255, 0, 255}, {52, 10}: {0, 255, 0, 255}, {52, 34}: white, // the text and its superscript
	} {
		if got := color.RGBAModel.Convert(img.At(rasterScale*point[0], rasterScale*point[1])); got != expected {
			t.Errorf("the color at %v is %v, expected %v", point, got, expected)
		}
	}
	for svg, expected := range map[string]string{
		`<svg width="9000" height="9000"/>`:                    "over the limit",
		`<svg width="9" height="9"><ellipse/></svg>`:           `element "ellipse"`,
		`<svg width="9" height="9"><path d="Q1 2 3 4"/></svg>`: "path command Q",
	} {
		if err := RasterizeSVG(&file, []byte(svg)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", svg, err, expected)
		}
	}
}
