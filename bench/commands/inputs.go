//go:build unix

package main

import (
	"bytes"
	"fmt"
	"image/png"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/npy"
)

// Each write function saves an input file in the working directory, and returns its Go
// value. Vectors are also saved as an array of the same base name, for Python.

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func writeFile(path string, content []byte) { must(0, os.WriteFile(path, content, 0o666)) }

func writeArray(path string, values []float64, shape ...int) {
	var file bytes.Buffer
	must(0, npy.WriteFloats(&file, values, shape...))
	writeFile(strings.TrimSuffix(path, filepath.Ext(path))+".npy", file.Bytes())
}

// writeSet saves the vectors of set as the rows of an array.
func writeSet(path string, set *dataset.Set) *dataset.Set {
	var values []float64
	for _, v := range set.Vectors {
		values = append(values, v.Floats()...)
	}
	writeArray(path, values, len(set.Vectors), set.Vectors[0].Len())
	return set
}

// newRand seeds a generator from path alone, so that an input does not depend on which
// rows run.
func newRand(path string) *rand.Rand {
	var seed [32]byte
	copy(seed[:], path)
	return rand.New(rand.NewChaCha8(seed))
}

// writeImage writes a square image of about n pixels, with a dark ring at a random
// position.
func writeImage(path string, n int) hsgs.Vector {
	random, side := newRand(path), int(math.Round(math.Sqrt(float64(n))))
	x, y := 0.3+0.4*random.Float64(), 0.3+0.4*random.Float64()
	v := hsgs.FromFunc(side*side, func(j int) bool {
		return math.Abs(math.Hypot(float64(j%side)/float64(side)-x, float64(j/side)/float64(side)-y)-0.3) < 0.1
	})
	var file bytes.Buffer
	must(0, png.Encode(&file, dataset.RenderImage(v, dataset.Shape{Width: side, Height: side})))
	writeFile(path, file.Bytes())
	writeArray(path, v.Floats(), v.Len())
	return v
}

// writeSigns writes a vector of n entries, each −1 with probability negative.
func writeSigns(path string, n int, negative float64) hsgs.Vector {
	random := newRand(path)
	v := hsgs.FromFunc(n, func(int) bool { return random.Float64() < negative })
	writeFile(path, []byte(v.String()))
	writeArray(path, v.Floats(), n)
	return v
}

func writeWeights(path string, n int) []float64 {
	random, weights := newRand(path), make([]float64, n)
	for j := range weights {
		weights[j] = math.Round(100*random.NormFloat64()) / 100
	}
	writeFile(path, []byte(strings.Trim(fmt.Sprint(weights), "[]")))
	writeArray(path, weights, n)
	return weights
}

// writeLabeledTable writes noisy copies of ten patterns of 64 entries, with the row index
// modulo 10 as the label.
func writeLabeledTable(path string, rows int) *dataset.Set {
	random, patterns := newRand(path), make([]uint64, 10)
	for i := range patterns {
		patterns[i] = random.Uint64()
	}
	var file []byte
	for j := range 64 {
		file = fmt.Appendf(file, "x%d,", j)
	}
	file = append(file, "label\n"...)
	for row := range rows {
		bits := patterns[row%10] ^ random.Uint64()&random.Uint64()
		for j := range 64 {
			file = fmt.Appendf(file, "%d,", 1-2*int(bits>>j&1))
		}
		file = fmt.Appendln(file, row%10)
	}
	writeFile(path, file)
	return writeSet(path, must(dataset.Labelled(path)))
}

// writeVectorTable writes a table with one random vector of 16 entries per row.
func writeVectorTable(path string, rows int) *dataset.Set {
	random := newRand(path)
	var file []byte
	for range rows {
		file = fmt.Appendln(file, hsgs.FromWords(16, []uint64{random.Uint64()}))
	}
	writeFile(path, file)
	return writeSet(path, must(dataset.Vectors(path)))
}
