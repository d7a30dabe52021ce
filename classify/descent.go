package classify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/qneuron/qneuron/perceptron"
)

// descentRule trains real weights by L-BFGS on the class-balanced logistic loss. A parameter
// vector (point) is the N weights followed by the threshold.
type descentRule struct{}

const (
	descentEpochs = 200
	// ridgePenalty is the L2 penalty on the weights as scaled in the loss's argument, relative to
	// a loss that is summed over the rows.
	ridgePenalty = 4.0
	// sineSlope scales the sine, which spans only −1 to 1, into the loss's argument.
	sineSlope = 10.0
	// sineRestarts bounds the random restarts while some row is misclassified, since the sine's
	// loss has many local minima.
	sineRestarts = 3
)

// computeLogisticLoss returns the loss of a row whose score is z, and its derivative.
func computeLogisticLoss(z float64, positive bool) (loss, derivative float64) {
	sign := 1.0
	if positive {
		sign = -1
	}
	z *= sign
	small := math.Exp(-math.Abs(z))
	derivative = 1 / (1 + small)
	if z < 0 {
		derivative *= small
	}
	return max(z, 0) + math.Log1p(small), sign * derivative
}

// objective is the loss of a neuron that fires when response(w·ξ) is above its threshold.
type objective struct {
	*binaryProblem
	matrix     signMatrix
	response   func(field float64) (value, derivative float64)
	slope      float64
	norm       float64 // the fixed norm of the weights, or 0 if it is free
	fields     []float64
	errorCount int // misclassified rows at the last point evaluated
}

func (descentRule) trainNeuron(ctx context.Context, p *binaryProblem) ([]snapshot, error) {
	defer p.addProgress(1)
	o := &objective{binaryProblem: p, matrix: newSignMatrix(p.vectors), fields: make([]float64, len(p.vectors)), slope: 1}
	o.response = func(field float64) (float64, float64) { return field, 1 }
	path, _, err := o.minimizeLoss(ctx, make([]float64, p.vectors[0].Len()+1))
	if err == nil && p.Kind == Sine {
		path, err = o.minimizeSineLoss(ctx, path[len(path)-1])
	}
	history := make([]snapshot, len(path))
	for epoch, point := range path {
		weights, threshold := o.splitPoint(point)
		history[epoch] = snapshot{epoch, buildRealNeuron(p, weights, threshold)}
	}
	return history, err
}

// minimizeSineLoss starts from the linear fit, scaled so that every row's angle is within
// ±π/2.
func (o *objective) minimizeSineLoss(ctx context.Context, linear []float64) ([][]float64, error) {
	n := len(linear) - 1
	o.matrix.multiply(o.fields, linear[:n])
	start := slices.Clone(linear)
	if maxAbsField := floats.Norm(o.fields, math.Inf(1)); maxAbsField > 1e-6 {
		floats.Scale(math.Pi/2/maxAbsField, start)
		start[n] = math.Sin(start[n])
	} else {
		o.randomizePoint(start)
	}
	o.response, o.slope, o.norm = math.Sincos, sineSlope, o.Lambda
	var best [][]float64
	minError := math.Inf(1)
	for range 1 + sineRestarts {
		path, loss, err := o.minimizeLoss(ctx, start)
		if err != nil {
			return nil, err
		}
		if loss < minError {
			best, minError = path, loss
		}
		if o.errorCount == 0 {
			break
		}
		o.randomizePoint(start)
	}
	return best, nil
}

// randomizePoint sets weights of norm about 1, and a threshold of 0.
func (o *objective) randomizePoint(point []float64) {
	n := len(point) - 1
	for j := range n {
		point[j] = o.rng.NormFloat64() / math.Sqrt(float64(n))
	}
	point[n] = 0
}

func (o *objective) splitPoint(point []float64) (weights []float64, threshold float64) {
	n := len(point) - 1
	weights = slices.Clone(point[:n])
	if o.norm > 0 {
		floats.Scale(o.norm/floats.Norm(weights, 2), weights)
	}
	return weights, point[n]
}

// evaluateLoss returns the loss per row at a point, and sets its gradient.
func (o *objective) evaluateLoss(gradient, point []float64) float64 {
	n := len(point) - 1
	weights, threshold := o.splitPoint(point)
	penalty := ridgePenalty * o.slope * o.slope
	total := penalty * floats.Dot(weights, weights)
	o.matrix.multiply(o.fields, weights)
	gradient[n], o.errorCount = 0, 0
	for i, positive := range o.targets {
		value, responseSlope := o.response(o.fields[i])
		loss, derivative := computeLogisticLoss(o.slope*(value-threshold), positive)
		weight := o.getRowWeight(positive)
		total += weight * loss
		o.fields[i] = weight * derivative * o.slope * responseSlope
		if o.Kind != Sign {
			gradient[n] -= weight * derivative * o.slope
		}
		if value > threshold != positive {
			o.errorCount++
		}
	}
	weightGradient := gradient[:n]
	o.matrix.multiplyTransposed(weightGradient, o.fields)
	floats.AddScaled(weightGradient, 2*penalty, weights)
	if o.norm > 0 { // project onto the tangent space of the sphere
		floats.AddScaled(weightGradient, -floats.Dot(weightGradient, weights)/(o.norm*o.norm), weights)
		floats.Scale(o.norm/floats.Norm(point[:n], 2), weightGradient)
	}
	floats.Scale(1/float64(len(o.targets)), gradient)
	return total / float64(len(o.targets))
}

type pathRecorder struct{ points [][]float64 }

func (*pathRecorder) Init() error { return nil }

func (r *pathRecorder) Record(at *optimize.Location, op optimize.Operation, _ *optimize.Stats) error {
	if op == optimize.MajorIteration {
		r.points = append(r.points, slices.Clone(at.X))
	}
	return nil
}

// minimizeLoss returns the iterates from start to a local minimum, and the loss there.
func (o *objective) minimizeLoss(ctx context.Context, start []float64) ([][]float64, float64, error) {
	// The optimizer requests the loss and the gradient separately, but one pass computes both.
	var at []float64
	var loss float64
	gradient := make([]float64, len(start))
	computeLoss := func(point []float64) float64 {
		if !slices.Equal(at, point) {
			at, loss = append(at[:0], point...), o.evaluateLoss(gradient, point)
		}
		return loss
	}
	path := &pathRecorder{points: [][]float64{slices.Clone(start)}}
	// A line search fails once rounding error exceeds its progress, which counts as convergence.
	_, _ = optimize.Minimize(optimize.Problem{
		Func:   computeLoss,
		Grad:   func(dst, point []float64) { computeLoss(point); copy(dst, gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}, start, &optimize.Settings{
		MajorIterations:   cmp.Or(o.Epochs, descentEpochs) + 2,
		GradientThreshold: 1e-4,
		Recorder:          path,
	}, &optimize.LBFGS{})
	points := slices.CompactFunc(path.points, slices.Equal)
	return points, computeLoss(points[len(points)-1]), ctx.Err()
}

// buildRealNeuron returns the neuron of kind p.Kind. It rounds the weights, which keeps model
// files and the sign neuron's adder small.
func buildRealNeuron(p *binaryProblem, weights []float64, threshold float64) Neuron {
	// Zero weights, as on data that no plane separates, could never fire.
	if floats.Norm(weights, math.Inf(1)) < 1e-9 && math.Abs(threshold) < 1e-9 {
		weights[0] = 1
	}
	switch p.Kind {
	case Sine:
		// The angle is λ w·ξ/√N, with w of squared norm N.
		lambda := cmp.Or(p.Lambda, floats.Norm(weights, 2))
		if lambda > 0 {
			floats.Scale(math.Sqrt(float64(len(weights)))/lambda, weights)
		}
		model := perceptron.Sine{Weights: roundWeights(weights), Lambda: lambda}
		return Neuron{Model: model, Threshold: min(max((1+threshold)/2, 0), 1)}
	case Classical:
		weights = append(weights, -threshold)
	}
	return Neuron{Model: perceptron.Sign{Weights: roundWeights(weights)}, Threshold: 0.5}
}

// roundWeights rounds values, in place, to the decimal position of the largest value's fifth
// significant digit.
func roundWeights(values []float64) []float64 {
	largest := floats.Norm(values, math.Inf(1))
	if largest < 1e-9 {
		return make([]float64, len(values))
	}
	scale := math.Pow10(max(4-int(math.Floor(math.Log10(largest))), 0))
	for j, v := range values {
		values[j] = math.Round(v*scale)/scale + 0 // no negative zero
	}
	return values
}
