package capacity

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/qneuron/qneuron/internal/num"
	"github.com/qneuron/qneuron/internal/parallel"
)

// A Phase is a region of the Hopfield network's phase diagram.
type Phase string

// The phases, in order of decreasing temperature at a small load.
const (
	Paramagnet Phase = "paramagnet" // the units flip freely
	SpinGlass  Phase = "glass"      // the units freeze in a state unrelated to any pattern
	Metastable Phase = "metastable" // patterns are recalled, though the glass has the lower free energy
	Retrieval  Phase = "retrieval"  // the patterns have the lowest free energy
)

// A PhasePoint is one cell of a phase diagram.
type PhasePoint struct {
	Phase   Phase
	Overlap float64 // of the retrieval state, or 0 where there is none
}

// PhaseDiagram returns a row for each temperature, with a point for each load.
func PhaseDiagram(ctx context.Context, loads, temperatures []float64) ([][]PhasePoint, error) {
	for _, load := range loads {
		if err := checkLoad(load); err != nil {
			return nil, err
		}
	}
	rows := make([][]PhasePoint, len(temperatures))
	err := parallel.For(ctx, len(rows), func(i int) (err error) {
		rows[i], err = Hopfield{temperatures[i]}.computePhaseRow(ctx, loads)
		return err
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

func (h Hopfield) computePhaseRow(ctx context.Context, loads []float64) ([]PhasePoint, error) {
	f, fold, err := h.solveFold()
	if err != nil {
		return nil, err
	}
	firstOrder := 0.0 // computed on first use
	row := make([]PhasePoint, len(loads))
	for i, load := range loads {
		if h.Temperature >= 1 || load > fold.load() {
			row[i].Phase = SpinGlass
			if load <= h.computeGlassLoad() {
				row[i].Phase = Paramagnet
			}
			continue
		}
		if load > 0 && firstOrder == 0 {
			if firstOrder, err = f.findFirstOrderLoad(fold); err != nil {
				return nil, err
			}
		}
		p, err := f.solveRetrieval(load, fold)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		row[i] = PhasePoint{Retrieval, p.m}
		if load > firstOrder {
			row[i].Phase = Metastable
		}
	}
	return row, nil
}

// GlassTemperature returns the temperature, 1 + √load, below which the spin glass exists.
func GlassTemperature(load float64) (float64, error) {
	if err := checkLoad(load); err != nil {
		return 0, err
	}
	return 1 + math.Sqrt(load), nil
}

// RetrievalTemperature returns the highest temperature at which
// [Hopfield.RetrievalLoad] is the given load, or [ErrNoSolution].
func RetrievalTemperature(load float64) (float64, error) {
	return findHighestTemperature(Hopfield.RetrievalLoad, load, 1)
}

// FirstOrderTemperature returns the highest temperature at which
// [Hopfield.FirstOrderLoad] is the given load, or [ErrNoSolution].
func FirstOrderTemperature(load float64) (float64, error) {
	return findHighestTemperature(Hopfield.FirstOrderLoad, load, maxFirstOrderTemperature)
}

// findHighestTemperature inverts a line of the phase diagram above its peak. Below
// the peak both lines bend back, which is an artifact of replica symmetry.
func findHighestTemperature(line func(Hopfield) (float64, error), load, upper float64) (float64, error) {
	if err := checkLoad(load); err != nil {
		return 0, err
	}
	if load == 0 {
		return 1, nil
	}
	excessLoad := func(temperature float64) float64 {
		highest, err := line(Hopfield{temperature})
		if err != nil {
			return math.NaN()
		}
		return load - highest
	}
	if excessLoad(upper) < 0 {
		return 0, newPrecisionError(fmt.Sprintf("the line's temperature at load %g", load))
	}
	const pastPeak = 0.15
	lower := pastPeak
	if excessLoad(lower) > 0 {
		peak, least, err := num.FindMinimum(excessLoad, 0, pastPeak)
		if err != nil {
			return 0, err
		}
		if least > 0 {
			return 0, fmt.Errorf("%w: the line reaches only load %.6g", ErrNoSolution, load-least)
		}
		lower = peak
	}
	return num.FindRoot(excessLoad, lower, upper)
}
