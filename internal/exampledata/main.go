// Command exampledata writes the synthetic vectors and images of examples/data.
// It uses only integers and a fixed seed, so its output is the same on every machine.
package main

//go:generate go run . ../../examples/data

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/qneuron/qneuron/internal/stats"
)

const (
	imageSide    = 8
	maxLevel     = 16
	rowsPerDigit = 60
	// subpixels is the supersampling factor per axis, to shift and slant a glyph.
	subpixels = 4
)

// glyphs holds the ten digits side by side.
var glyphs = [imageSide]string{
	"..####.. ...##... ..####.. .#####.. ....##.. .######. ...###.. .######. ..####.. ..####..",
	".##..##. ..###... .##..##. .....##. ...###.. .##..... ..##.... .....##. .##..##. .##..##.",
	".##..##. .####... .....##. .....##. ..####.. .##..... .##..... ....##.. .##..##. .##..##.",
	".##..##. ...##... ....##.. ..####.. .##.##.. .#####.. .#####.. ....##.. ..####.. ..#####.",
	".##..##. ...##... ...##... .....##. ##..##.. .....##. .##..##. ...##... .##..##. .....##.",
	".##..##. ...##... ..##.... .....##. #######. .....##. .##..##. ...##... .##..##. .....##.",
	".##..##. ...##... .##..... .##..##. ....##.. .##..##. .##..##. ..##.... .##..##. ....##..",
	"..####.. ...##... .######. ..####.. ....##.. ..####.. ..####.. ..##.... ..####.. ..###...",
}

type bitmap [imageSide * imageSide]int

// renderDigit draws a digit shifted by dx and dy and slanted, all in subpixels, with
// the level of each pixel counting its covered subpixels.
func renderDigit(digit, dx, dy, slant int) (p bitmap) {
	for y := range imageSide * subpixels {
		for x := range imageSide * subpixels {
			u, v := x-dx+slant*(2*y-imageSide*subpixels)/(imageSide*subpixels), y-dy
			if u >= 0 && u < imageSide*subpixels && v >= 0 && v < imageSide*subpixels && glyphs[v/subpixels][digit*(imageSide+1)+u/subpixels] == '#' {
				p[y/subpixels*imageSide+x/subpixels]++
			}
		}
	}
	return p
}

// renderNoisyDigit draws a digit with a random shift, a random slant and pixel noise.
func renderNoisyDigit(digit int, rng *rand.Rand) bitmap {
	randomOffset := func(limit int) int { return rng.IntN(2*limit+1) - limit }
	p := renderDigit(digit, randomOffset(2), randomOffset(2), randomOffset(3))
	for j := range p {
		p[j] = min(max(p[j]+randomOffset(5)+randomOffset(4), 0), maxLevel)
	}
	return p
}

func (p bitmap) encodePNG() []byte {
	gray := image.NewGray(image.Rect(0, 0, imageSide, imageSide))
	for j, level := range p {
		gray.Pix[j] = uint8(255 * (maxLevel - level) / maxLevel)
	}
	var out bytes.Buffer
	if err := png.Encode(&out, gray); err != nil {
		log.Fatal(err)
	}
	return out.Bytes()
}

// formatTable lays out rows of numbers, each ending in its label, under a header.
func formatTable(rows [][]int) []byte {
	var out []byte
	for j := range len(rows[0]) - 1 {
		out = fmt.Appendf(out, "p%d,", j)
	}
	out = append(out, "label\n"...)
	for _, row := range rows {
		out = fmt.Appendln(out, strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), " ", ","))
	}
	return out
}

func generateDigits(countPerDigit int, rng *rand.Rand) []byte {
	rows := make([][]int, 10*countPerDigit)
	for i := range rows {
		p := renderNoisyDigit(i%10, rng)
		rows[i] = append(p[:], i%10)
	}
	return formatTable(rows)
}

// generateCrosses labels 4x4 patterns 1 where the quadratic neuron whose weights are a
// cross fires: within two pixels of the cross or of its negative.
func generateCrosses(rng *rand.Rand) []byte {
	const cross, pixels = 626, 16
	rows := make([][]int, 400)
	for i := range rows {
		flips := rng.IntN(pixels + 1)
		row := make([]int, pixels+1)
		for rank, j := range rng.Perm(pixels) {
			if row[j] = 1 - 2*(cross>>(pixels-1-j)&1); rank < flips {
				row[j] = -row[j]
			}
		}
		if min(flips, pixels-flips) <= 2 {
			row[pixels] = 1
		}
		rows[i] = row
	}
	return formatTable(rows)
}

func generateFiles() map[string][]byte {
	const seed = 1
	return map[string][]byte{
		"digits.csv":     generateDigits(rowsPerDigit, stats.NewRand(seed, 0)),
		"new_digits.csv": generateDigits(1, stats.NewRand(seed, 1)),
		"cross.csv":      generateCrosses(stats.NewRand(seed, 2)),
		"digit.png":      renderNoisyDigit(3, stats.NewRand(seed, 3)).encodePNG(),
		"seven.png":      renderNoisyDigit(7, stats.NewRand(seed, 4)).encodePNG(),
		"template.png":   renderDigit(3, 0, 0, 0).encodePNG(),
		"x.csv":          []byte("1,1,1,-1\n1,1,-1,1\n1,-1,-1,-1\n1,1,1,1\n"),
		"w.csv":          []byte("1,1,1,1\n1,1,-1,1\n1,-1,-1,-1\n1,1,-1,1\n"),
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: exampledata DIRECTORY")
	}
	for name, content := range generateFiles() {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
