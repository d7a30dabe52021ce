package dataset

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/internal/parallel"
)

// dataExtensions select the files that are read from a directory.
var dataExtensions = []string{
	".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".pbm", ".pgm", ".ppm", ".pnm", ".npy", ".csv", ".tsv", ".txt",
}

func isDataFile(name string) bool {
	return slices.Contains(dataExtensions, strings.ToLower(path.Ext(name)))
}

// unsupportedExtensions are rejected, so that such images are not silently ignored.
var unsupportedExtensions = []string{".webp", ".heic", ".avif"}

// listDataFiles returns slash-separated paths relative to root.
func listDataFiles(root, subdirectory string) ([]string, error) {
	const maxDepth = 8 // ends a cycle of symbolic links
	dir := filepath.Join(root, subdirectory)
	if strings.Count(subdirectory, "/") >= maxDepth {
		return nil, source(dir).errorf("directories nest more than %d deep", maxDepth)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, source(dir).wrapOSError(err)
	}
	var names []string
	for _, entry := range entries {
		name, ext := path.Join(subdirectory, entry.Name()), strings.ToLower(path.Ext(entry.Name()))
		switch lower := strings.ToLower(entry.Name()); {
		case lower[0] == '.' || lower == "__macosx":
		case ext == ".txt" && (strings.HasPrefix(lower, "readme") || lower == "license.txt" || lower == "licence.txt"):
		case slices.Contains(unsupportedExtensions, ext):
			return nil, source(filepath.Join(root, name)).errorf("%s images are not supported: convert the file to PNG", ext)
		case isDataFile(name):
			names = append(names, name)
		case isDirectory(filepath.Join(root, name)):
			inner, err := listDataFiles(root, name)
			if err != nil {
				return nil, err
			}
			names = append(names, inner...)
		}
	}
	return names, nil
}

// loadDirectory reads one vector from each file below root, in name order. If all files are in
// subdirectories, the name of the innermost one is the label.
func (r Reader) loadDirectory(root string) (*array, error) {
	names, err := listDataFiles(root, "")
	if err != nil {
		return nil, err
	}
	if labelFile, err := os.Stat(r.LabelFile); err == nil {
		names = slices.DeleteFunc(names, func(name string) bool {
			info, err := os.Stat(filepath.Join(root, name))
			return err == nil && os.SameFile(info, labelFile)
		})
	}
	merged := &array{source: source(root), names: names}
	if len(names) == 0 {
		return nil, merged.errorf("holds no image, .npy, .csv or .txt file")
	}
	// Small batches bound the memory in use before the limit is checked.
	const batchSize = 8
	fileReader := Reader{Header: r.Header, Invert: r.Invert, OnSkip: r.OnSkip}
	var first *array
	for chunk := range slices.Chunk(names, batchSize) {
		parts := make([]*array, len(chunk))
		err := parallel.For(context.Background(), len(chunk), func(i int) (err error) {
			if parts[i], err = fileReader.loadFile(filepath.Join(root, chunk[i])); err != nil {
				return err
			}
			shape, err := parts[i].getVectorShape()
			if err == nil {
				_, err = r.resize(parts[i], 1, shape)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = parts[0]
		}
		for _, part := range parts {
			if err := merged.appendFile(part, first); err != nil {
				return nil, err
			}
		}
	}
	if c := &merged.stats; merged.kind == signValues && c.count[classZero]+c.count[classOther] > 0 {
		return nil, merged.errorf("holds images or signs beside %s: use one notation", cmp.Or(c.first[classOther], c.first[classZero]))
	}
	merged.vectorRows, merged.dims = true, []int{len(names), first.len()}
	if shape, _ := first.getVectorShape(); shape.Width > 0 {
		merged.dims = []int{len(names), shape.Height, shape.Width}
	}
	return merged, merged.labelBySubdirectory()
}

// appendFile appends the vector in part, which must have the same size as the one in first.
func (a *array) appendFile(part, first *array) error {
	shape, err := part.getVectorShape()
	if err != nil {
		return err
	}
	firstShape, _ := first.getVectorShape()
	if part.len() != first.len() || shape != firstShape && shape.Width > 0 && firstShape.Width > 0 {
		return part.errorf("has %s, but %s has %s", formatSize(shape, part.len()), first.source, formatSize(firstShape, first.len()))
	}
	if err := a.checkValueLimit(part.len(), cell{}); err != nil {
		return err
	}
	a.hasDecimals, a.fromImages = a.hasDecimals || part.hasDecimals, a.fromImages || part.fromImages
	if first.kind == pixelValues {
		return a.appendPixels(part)
	}
	entry := part.at
	if part.kind != numberValues {
		c, err := part.detectBinarizer()
		if err != nil {
			return err
		}
		packed := part.packVectors(c, 1)[0]
		entry, a.kind = func(j int) float64 { return float64(packed.At(j)) }, signValues
	}
	// The notation is detected over all files, since 1,1,1 alone is ambiguous.
	for j := range part.len() {
		a.appendValue(entry(j), func() cell {
			return cell{text: formatNumber(entry(j)), index: fmt.Sprintf("entry %d of %s", j+1, part.source)}
		})
	}
	return nil
}

// appendPixels appends part to a set of images, in which −1 is black and +1 is white.
func (a *array) appendPixels(part *array) error {
	a.kind, a.contrastErr = pixelValues, cmp.Or(a.contrastErr, part.contrastErr)
	if part.kind == pixelValues {
		a.int16s = append(a.int16s, part.int16s...)
		return nil
	}
	if c := &part.stats; c.count[classZero]+c.count[classOther] > 0 {
		return part.errorf("holds %s, while other files are images: use one notation", cmp.Or(c.first[classOther], c.first[classZero]))
	}
	for _, sign := range part.int16s {
		a.int16s = append(a.int16s, (1-sign)/2*maxIntensity)
	}
	return nil
}

func formatSize(shape Shape, n int) string {
	if shape.Width > 0 {
		return shape.String() + " pixels"
	}
	return fmt.Sprintf("%d entries", n)
}

func (a *array) labelBySubdirectory() error {
	inSubdirectory := func(name string) bool { return strings.Contains(name, "/") }
	if !slices.ContainsFunc(a.names, inSubdirectory) {
		return nil
	}
	a.labels = new(labelList)
	for _, name := range a.names {
		file := source(filepath.Join(string(a.source), name))
		if !inSubdirectory(name) {
			return file.errorf("has no label, while other files are in subdirectories that give theirs")
		}
		if err := a.labels.appendLabel(file, cell{text: path.Base(path.Dir(name))}); err != nil {
			return err
		}
	}
	return nil
}
