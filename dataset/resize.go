package dataset

import "math"

// resize resamples the count images of the given shape in a to r.Shape by area averaging,
// if r.Resize is set. Vectors without a shape are taken to be square. It returns the new shape.
func (r Reader) resize(a *array, count int, shape Shape) (Shape, error) {
	length, target := a.len()/count, r.Shape
	switch side := int(math.Sqrt(float64(length))); {
	case !r.Resize || shape == target:
		return shape, nil
	case target.Width < 1 || target.Height < 1 || target.Width > maxPixels/target.Height || target.Width*target.Height > maxValues/count:
		return shape, a.errorf("cannot be resized to %v: an image has from 1 to %d pixels, and a data set at most %d", target, maxPixels, maxValues)
	case shape.Width > 0:
	case length == target.Width*target.Height:
		return target, nil
	case side*side != length:
		return shape, a.errorf("cannot be resized to %v, since its vectors of %d entries are not square images", target, length)
	default:
		shape = Shape{side, side}
	}
	if err := a.checkMemory(count*target.Width*target.Height, 2+8); err != nil {
		return shape, err
	}
	original := *a
	getValue := original.at
	// Averages of a binary notation are not in that notation, so it is converted to pixels.
	if rule, _, err := a.selectBinarizer(r.Notation); err == nil && a.kind != pixelValues && r.Grey == nil && (r.Scaling == nil || a.kind == signValues || r.Scaling.High[0] == maxIntensity) {
		signs := a.packVectors(rule, 1)[0]
		a.kind, getValue = pixelValues, func(i int) float64 { return float64(1-signs.At(i)) / 2 * maxIntensity }
	}
	a.int16s, a.float64s, a.stats, a.columns, a.vectorRows = nil, nil, valueStats{}, nil, false
	if a.dims = []int{count, target.Height, target.Width}; count == 1 && a.kind == pixelValues {
		a.dims = a.dims[1:]
	}
	columns, rows := findOverlaps(shape.Width, target.Width), findOverlaps(shape.Height, target.Height)
	for image := range count {
		for _, row := range rows {
			for _, column := range columns {
				sum := 0.0
				for _, y := range row {
					for _, x := range column {
						sum += y.length * x.length * getValue(image*length+y.index*shape.Width+x.index)
					}
				}
				mean := sum / float64(length)
				if a.kind == pixelValues {
					mean = math.Round(mean)
				}
				a.appendValue(mean, func() cell { return cell{text: formatNumber(mean), index: "a resized pixel"} })
			}
		}
	}
	return target, nil
}

// overlap is the part of a source pixel that a target pixel covers along one axis. A source
// pixel is as many units long as the target has pixels, so that every length is an integer.
type overlap struct {
	index  int
	length float64
}

// findOverlaps returns the overlaps of each target pixel along an axis.
func findOverlaps(sourceCount, targetCount int) [][]overlap {
	overlaps := make([][]overlap, targetCount)
	for k := range overlaps {
		start, end := k*sourceCount, (k+1)*sourceCount
		for i := start / targetCount; i*targetCount < end; i++ {
			overlaps[k] = append(overlaps[k], overlap{i, float64(min(end, (i+1)*targetCount) - max(start, i*targetCount))})
		}
	}
	return overlaps
}
