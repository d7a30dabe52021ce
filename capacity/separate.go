package capacity

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/num"
)

// A Separation says whether a plane through the origin separates labeled
// inputs, and proves it. With y = ±1 for the label of an input x:
type Separation struct {
	Separable bool
	// If so, Weights is the unit vector with the maximum margin, and y·(Weights·x) ≥ Margin > 0.
	Weights []float64
	Margin  float64
	// If not, Certificate holds a coefficient a ≥ 0 for each input, with Σa = 1
	// and Σ a·y·x = 0, so that no weights can make every y·(w·x) positive. The
	// 0 holds to within 1e-9 of the largest input norm.
	Certificate []float64
}

// Separate decides whether the classical perceptron without a threshold can assign labels
// to inputs. To include a threshold, append 1 to each input. The returned weights or
// certificate have been verified against inputs.
func Separate(ctx context.Context, inputs [][]float64, labels []bool) (Separation, error) {
	if len(inputs) == 0 || len(inputs[0]) == 0 {
		return Separation{}, errors.New("there are no inputs to separate")
	}
	if len(labels) != len(inputs) {
		return Separation{}, fmt.Errorf("%d inputs have %d labels", len(inputs), len(labels))
	}
	maxNorm := 1e-300
	for i, x := range inputs {
		if len(x) != len(inputs[0]) {
			return Separation{}, fmt.Errorf("input %d has %d entries, but input 1 has %d", i+1, len(x), len(inputs[0]))
		}
		length := floats.Norm(x, 2)
		if math.IsNaN(length) || math.IsInf(length, 0) {
			return Separation{}, fmt.Errorf("input %d has an entry that is not a finite number", i+1)
		}
		maxNorm = max(maxNorm, length)
	}
	s := newSeparator(len(inputs[0]), maxNorm)
	for i, x := range inputs {
		s.addPattern(x, labels[i])
	}
	return s.findSeparation(ctx)
}

// A separator finds the point nearest to the origin in the convex hull of the
// vectors y·x, as the least squares problem min |Σ a·y·x|² + (Σa − 1)², a ≥ 0.
// That point is either the origin or the weights of the maximum margin.
type separator struct {
	inputCount int
	scale      float64     // a typical norm of the inputs
	columns    [][]float64 // y·x/scale, followed by 1
	nnls       *num.NNLS
}

func newSeparator(n int, unit float64) *separator {
	b := make([]float64, n+1)
	b[n] = 1
	return &separator{inputCount: n, scale: unit, nnls: num.NewNNLS(b)}
}

func (s *separator) addPattern(x []float64, label bool) {
	column := make([]float64, s.inputCount+1)
	floats.ScaleTo(column[:s.inputCount], num.ToBipolar(label)/s.scale, x)
	column[s.inputCount] = 1
	s.columns = append(s.columns, column)
	s.nnls.Append(column)
}

func (s *separator) truncatePatterns(patterns int) {
	s.columns = s.columns[:patterns]
	s.nnls.Truncate(patterns)
}

func (s *separator) findSeparation(ctx context.Context) (Separation, error) {
	if err := s.nnls.Solve(ctx); err != nil {
		return Separation{}, err
	}
	w := slices.Clone(s.nnls.Residual()[:s.inputCount])
	if length := floats.Norm(w, 2); length >= num.ResidualTolerance {
		floats.Scale(-1/length, w)
		margin := math.Inf(1)
		for _, column := range s.columns {
			margin = min(margin, floats.Dot(w, column[:s.inputCount]))
		}
		if margin > 0 {
			return Separation{Separable: true, Weights: w, Margin: margin * s.scale}, nil
		}
	}
	a, sum := s.nnls.Solution(), make([]float64, s.inputCount)
	floats.Scale(1/floats.Sum(a), a)
	for i, column := range s.columns {
		floats.AddScaled(sum, a[i], column[:s.inputCount])
	}
	if !(floats.Norm(sum, 2) <= 10*num.ResidualTolerance) {
		return Separation{}, fmt.Errorf("%w: the inputs are within rounding error of separable, and neither certificate is valid", num.ErrNoConvergence)
	}
	return Separation{Certificate: a}, nil
}

// runSeparabilityTrial returns the number of patterns of stream that the sign perceptron
// stores. Starting just below the expected count, it adds patterns in strides until the
// set is not separable, and then removes them, since a removal takes only a few pivots.
func runSeparabilityTrial(ctx context.Context, sign Sign, stream *patternStream) (int, error) {
	limit, err := Replica(sign)
	if err != nil {
		return 0, err
	}
	root := math.Sqrt(float64(stream.inputCount))
	s := newSeparator(stream.inputCount, root)
	stored, failed := 0, math.MaxInt
	for count := max(int(limit*(float64(stream.inputCount)-root/2)), 1); stored+1 < failed; {
		for len(s.columns) < count {
			s.addPattern(stream.drawPattern())
		}
		s.truncatePatterns(count)
		result, err := s.findSeparation(ctx)
		if err != nil {
			return 0, err
		}
		if result.Separable && result.Margin > sign.Kappa*(1+1e-12) { // a tie is a failure
			stored, count = count, count+1+int(root/2)
			continue
		}
		// The patterns after the last nonzero coefficient do not contribute to the failure.
		support := s.nnls.Solution()
		for failed = count; support[failed-1] == 0; {
			failed--
		}
		count = failed - 1
	}
	return stored, nil
}
