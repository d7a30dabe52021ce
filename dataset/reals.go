package dataset

import "slices"

// Levels gives the real values of entries that are not written as numbers. Gray pixels
// are interpolated between White and Black.
type Levels struct {
	Plus, Minus  float64 // for signs, joined truth tables and integer labels
	White, Black float64
}

// Reals is a list of real vectors of equal length.
type Reals struct {
	Rows  [][]float64
	Names []string // as in [Set]
	Shape Shape
}

// ReadReals reads real vectors: many, in the layouts of [Reader.ReadVectors], or else one.
// Numbers are taken as written, also if all are 0 or 1. Other entries follow levels.
func (r Reader) ReadReals(arg string, many bool, levels Levels) (*Reals, error) {
	a, count, shape, err := r.loadReals(arg, many)
	if err == nil && a.kind == numberValues {
		err = a.checkSequence()
	}
	if err == nil {
		err = a.checkMemory(a.len(), 8)
	}
	if err != nil {
		return nil, err
	}
	values := make([]float64, a.len())
	for i := range values {
		switch values[i] = a.at(i); {
		case a.kind == pixelValues:
			values[i] = levels.White + (levels.Black-levels.White)*values[i]/maxIntensity
		case a.kind == signValues && values[i] < 0:
			values[i] = levels.Minus
		case a.kind == signValues:
			values[i] = levels.Plus
		}
	}
	return &Reals{Rows: slices.Collect(slices.Chunk(values, len(values)/count)), Names: a.getRowNames(count), Shape: shape}, nil
}

func (r Reader) loadReals(arg string, many bool) (a *array, count int, shape Shape, err error) {
	if _, isAll := ParseAll(arg); isAll && many {
		set, err := r.ReadVectors(arg)
		if err != nil {
			return nil, 0, shape, err
		}
		a = &array{source: source(arg), kind: signValues}
		for _, v := range set.Vectors {
			for j := range v.Len() {
				a.appendSign(v.At(j) < 0)
			}
		}
		return a, len(set.Vectors), shape, nil
	}
	if !many {
		a, shape, err = r.loadOne(arg)
		return a, 1, shape, err
	}
	if a, err = r.loadMany(arg); err != nil {
		return nil, 0, shape, err
	}
	count, shape = a.countVectors()
	shape, err = r.resize(a, count, shape)
	return a, count, shape, err
}
