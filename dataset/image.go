package dataset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	_ "image/gif"  // registers the format
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"math"
	"slices"

	_ "golang.org/x/image/bmp"  // registers the format
	_ "golang.org/x/image/tiff" // registers the format

	"github.com/qneuron/qneuron/hsgs"
)

// RenderImage renders v as a black and white image that reads back as v: −1 is black. It panics
// unless shape has exactly v.Len() pixels.
func RenderImage(v hsgs.Vector, shape Shape) image.Image {
	if shape.Width*shape.Height != v.Len() {
		panic("dataset: the shape " + shape.String() + " does not fit the vector")
	}
	img := image.NewPaletted(image.Rect(0, 0, shape.Width, shape.Height), color.Palette{color.White, color.Black})
	for j := range img.Pix {
		if v.At(j) < 0 {
			img.Pix[j] = 1
		}
	}
	return img
}

func checkPixelCount(src source, width, height int) error {
	if width < 1 || height < 1 || width > maxPixels/height {
		return src.errorf("the image is %dx%d, but must have from 1 to %d pixels", width, height, maxPixels)
	}
	return src.checkMemory(width*height, 10) // four channels of two bytes, and the intensity
}

func parseImage(src source, data []byte) (a *array, isImage bool, err error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, false, nil
	}
	var img image.Image
	if err == nil {
		if err := checkPixelCount(src, config.Width, config.Height); err != nil {
			return nil, true, err
		}
		img, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, true, src.errorf("the %s image cannot be read: %v", format, err)
	}
	a, err = convertToIntensities(src, img.(image.RGBA64Image), Shape{config.Width, config.Height})
	if err == nil {
		a.applyOrientation(readOrientation(findExif(format, data)))
	}
	return a, true, err
}

// convertToIntensities composites img over a white background of the given size, and returns
// the intensity (darkness) of each pixel.
func convertToIntensities(src source, img image.RGBA64Image, size Shape) (*array, error) {
	a := newPixelArray(src, size)
	var transparent, visible bool
	bounds := img.Bounds() // smaller than size in some GIFs
	for y := range size.Height {
		for x := range size.Width {
			var p color.RGBA64
			if image.Pt(x, y).In(bounds) {
				p = img.RGBA64At(x, y)
			}
			// The weights are those of color.GrayModel; the colors are premultiplied by alpha.
			luminance := (19595*uint32(p.R)+38470*uint32(p.G)+7471*uint32(p.B)+1<<15)>>16 + uint32(^p.A)
			a.int16s = append(a.int16s, computeIntensity(int(luminance), math.MaxUint16))
			transparent, visible = transparent || p.A == 0, visible || p.A > 0
		}
	}
	if transparent && visible && float64(slices.Max(a.int16s)) < pixelBinarizer.Threshold {
		return nil, src.errorf("the image is light on a transparent background, which is read as white, so it would be blank: make the background opaque")
	}
	return a, a.checkContrast()
}

// computeIntensity converts a level from 0 (black) to maxLevel (white) to an intensity. Exact
// mid-gray is below the threshold. Only level 0 gives maxIntensity, so that checkContrast can
// detect the dimmest image.
func computeIntensity(level, maxLevel int) int16 {
	return int16(maxIntensity - max((2*maxIntensity*level+maxLevel)/(2*maxLevel), min(level, 1)))
}

func newPixelArray(src source, size Shape) *array {
	return &array{source: src, kind: pixelValues, fromImages: true, dims: []int{size.Height, size.Width}, int16s: make([]int16, 0, size.Width*size.Height)}
}

// checkContrast detects an image whose content the mid-gray threshold would erase, such as a
// mask of 0 and 1, or 12-bit levels in a 16-bit file. It returns an error if the image is
// nearly blank even as continuous values, and otherwise only sets a.contrastErr. A uniform
// image with noise passes.
func (a *array) checkContrast() error {
	const maxNoise = maxIntensity / 8
	darkest, lightest := maxIntensity-slices.Max(a.int16s), maxIntensity-slices.Min(a.int16s)
	straddles, uniform := darkest <= maxIntensity/2 && lightest > maxIntensity/2, lightest-darkest <= maxNoise && lightest <= 2*darkest
	if straddles || uniform {
		return nil
	}
	color := "black"
	if darkest > maxIntensity/2 {
		color = "white"
	}
	a.contrastErr = a.errorf("the image's levels range from %d to %d of %d, so it would be all %s: scale them to the full range", darkest, lightest, maxIntensity, color)
	if lightest-darkest > maxNoise {
		return nil
	}
	return a.contrastErr
}

// findExif returns the TIFF structure that holds an image's orientation tag, or nil.
func findExif(format string, data []byte) []byte {
	switch format {
	case "tiff":
		return data
	case "png": // each chunk is a length, a type, its data and a checksum
		for offset := 8; offset+8 <= len(data); offset += 12 + int(binary.BigEndian.Uint32(data[offset:])) {
			if string(data[offset+4:offset+8]) == "eXIf" {
				return data[offset+8:]
			}
		}
	case "jpeg": // each segment is a marker, a length and its data
		const app1, startOfScan = 0xe1, 0xda
		for offset := 2; offset+4 <= len(data) && data[offset+1] != startOfScan; offset += 2 + int(binary.BigEndian.Uint16(data[offset+2:])) {
			if exif, ok := bytes.CutPrefix(data[offset+4:], []byte("Exif\x00\x00")); ok && data[offset+1] == app1 {
				return exif
			}
		}
	}
	return nil
}

// readOrientation returns the orientation tag, from 1 to 8, in the first directory
// of a TIFF structure. Without the tag it returns 1, which is upright.
func readOrientation(tiff []byte) int {
	const orientationTag, entrySize = 0x0112, 12
	if len(tiff) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.LittleEndian
	if tiff[0] == 'M' {
		order = binary.BigEndian
	}
	offset := int(order.Uint32(tiff[4:]))
	if offset+2 > len(tiff) {
		return 1
	}
	entries := tiff[offset+2:]
	for entry := range slices.Chunk(entries[:min(len(entries), entrySize*int(order.Uint16(tiff[offset:])))], entrySize) {
		if len(entry) == entrySize && order.Uint16(entry) == orientationTag {
			return int(order.Uint16(entry[8:]))
		}
	}
	return 1
}

// applyOrientation rearranges the pixels of an image as a viewer displays them.
func (a *array) applyOrientation(orientation int) {
	height, width := a.dims[0], a.dims[1]
	if slices.Contains([]int{2, 3, 7, 8}, orientation) {
		for row := range slices.Chunk(a.int16s, width) {
			slices.Reverse(row)
		}
	}
	if slices.Contains([]int{3, 4, 6, 7}, orientation) {
		slices.Reverse(a.int16s)
		for row := range slices.Chunk(a.int16s, width) {
			slices.Reverse(row)
		}
	}
	if orientation >= 5 && orientation <= 8 {
		transposed := make([]int16, len(a.int16s))
		for i, pixel := range a.int16s {
			transposed[i%width*height+i/width] = pixel
		}
		a.int16s, a.dims = transposed, []int{width, height}
	}
}
