package classify

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

// annealingRule trains the quadratic neuron by simulated annealing. It minimizes a
// class-balanced logistic loss of |w·ξ| − θ, since the error count is rugged and overfits.
type annealingRule struct{}

// The constants were tuned on handwritten digits, and are scaled by N and the
// number of rows so that they generalize.
const (
	// The loss's slope in |w·ξ|, per copy and times √N, is slopeLimit − slopeDrop/copies:
	// coarse weights do better with a softer loss.
	slopeLimit, slopeDrop = 6.0, 3.2
	weightDecay           = 16.0     // the L2 penalty on the weights, as scaled in the loss's argument
	initialTemperature    = 1.0 / 45 // per row and squared step of the loss's argument
	finalTemperatureRatio = 0.05     // relative to the initial temperature
	// The sweep count is visitBudget over the size of the data, within these bounds. Many
	// rows make the loss smooth, and more sweeps then gain nothing.
	visitBudget, minSweeps, maxSweeps = 1 << 24, 25, 100
)

func (annealingRule) trainNeuron(ctx context.Context, p *binaryProblem) ([]snapshot, error) {
	rows, n := len(p.vectors), p.vectors[0].Len()
	sweeps := cmp.Or(p.Epochs, min(max(visitBudget/(rows*n), minSweeps), maxSweeps))
	a := newAnnealer(p)
	var history []snapshot
	lastExact, lastFiring := -1, 0
	for sweep := range sweeps + 1 {
		if sweep > 0 {
			if err := a.runSweep(ctx, float64(sweep)/float64(sweeps)); err != nil {
				return nil, err
			}
			p.addProgress(1 / float64(sweeps))
		}
		threshold, exact := a.chooseThreshold()
		// The loss may be lowest where no positive row fires, or even with weights that cancel.
		if largest := a.findLargestPositiveField(); largest > 0 {
			threshold, lastFiring = min(threshold, largest-1), sweep
		}
		history = append(history, snapshot{sweep, a.buildNeuron(threshold)})
		if exact {
			lastExact = sweep
		}
	}
	// The soft loss may trade a few errors for margin. But if plain ±1 weights
	// classified every row correctly, the data most likely came from such a neuron.
	if lastExact >= 0 && a.copies == 1 {
		history[sweeps].Neuron = history[lastExact].Neuron
	} else {
		history[sweeps].Neuron = history[lastFiring].Neuron
	}
	return history, nil
}

// findLargestPositiveField returns the largest |w·ξ| of a positive row. For the initial weights it is above 0.
func (a *annealer) findLargestPositiveField() (largest int) {
	for i, field := range a.fields {
		if a.targets[i] {
			largest = max(largest, int(field), int(-field))
		}
	}
	return largest
}

// annealer is the state of one annealing run: the sum of the copies' weights for each input,
// and the local field w·ξ of each row.
type annealer struct {
	*binaryProblem
	copies, maxField int // maxField is the largest |w·ξ|, and θ lies from 0 to it
	weights          []int
	threshold        int
	thresholdDrift   []int // how θ follows each weight: ±1 for an input that is nearly constant

	fields  []int32
	offsets []int32   // for each row, the index in losses of a zero margin
	losses  []float32 // by class and |w·ξ| − θ
	loss    float64

	slope float64
}

func newAnnealer(p *binaryProblem) *annealer {
	n, rows, copies := p.vectors[0].Len(), len(p.vectors), p.classifier.Copies
	a := &annealer{binaryProblem: p, copies: copies, maxField: n * copies, weights: make([]int, n), thresholdDrift: make([]int, n)}
	a.fields, a.offsets = make([]int32, rows), make([]int32, rows)
	for j, v := range findLeadingEigenvector(p) {
		a.weights[j] = copies * int(math.Copysign(1, v))
		a.updateFields(p.columns()[j], a.weights[j])
	}
	for i, positive := range p.targets {
		if a.offsets[i] = int32(a.maxField); positive {
			a.offsets[i] += int32(2*a.maxField + 1)
		}
	}
	for j, column := range p.columns() {
		mean := 0.0
		for i, x := range column {
			mean += p.getRowWeight(p.targets[i]) * float64(int(x)*cmp.Compare(a.fields[i], 0))
		}
		a.thresholdDrift[j] = int(math.Round(mean / float64(rows)))
	}
	a.slope = (slopeLimit - slopeDrop/float64(copies)) / math.Sqrt(float64(n)) / float64(copies)
	a.tabulateLoss()
	return a
}

// transposeVectors returns entry j of every vector, for each j.
func transposeVectors(vectors []hsgs.Vector) [][]int8 {
	flat := make([]int8, len(vectors)*vectors[0].Len())
	columns := slices.Collect(slices.Chunk(flat, len(vectors)))
	const block = 256 // rows that stay in the cache while every column takes its entry
	for start := 0; start < len(vectors); start += block {
		for j, column := range columns {
			for i, v := range vectors[start:min(start+block, len(vectors))] {
				column[start+i] = 1 - 2*int8(v.Words()[j/64]>>(j%64)&1)
			}
		}
	}
	return columns
}

// findLeadingEigenvector returns the leading eigenvector of the positive rows' second moment,
// by power iteration. Their mean is unsuitable, since the activation is the same for ξ and −ξ.
func findLeadingEigenvector(p *binaryProblem) []float64 {
	const iterations = 30
	var positives []hsgs.Vector
	for i, v := range p.vectors {
		if p.targets[i] {
			positives = append(positives, v)
		}
	}
	m := newSignMatrix(positives)
	direction, fields := positives[p.rng.IntN(len(positives))].Floats(), make([]float64, len(positives))
	for range iterations {
		m.multiply(fields, direction)
		m.multiplyTransposed(direction, fields)
		floats.Scale(1/floats.Norm(direction, 2), direction)
	}
	return direction
}

// tabulateLoss fills a.losses, and optimizes the threshold for the initial weights.
func (a *annealer) tabulateLoss() {
	for _, positive := range []bool{false, true} {
		for excess := -a.maxField; excess <= a.maxField; excess++ {
			loss, _ := computeLogisticLoss(a.slope*float64(excess), positive)
			a.losses = append(a.losses, float32(a.getRowWeight(positive)*loss))
		}
	}
	a.loss = a.computeLoss(a.columns()[0], 0, a.threshold)
	for step := a.maxField / 2; step > 0; step /= 2 {
		a.optimizeThreshold(step)
	}
}

// optimizeThreshold moves θ in steps of the given size while the loss, which is convex in θ,
// decreases.
func (a *annealer) optimizeThreshold(size int) {
	for _, step := range []int{size, -size} {
		for next := a.threshold + step; next >= 0 && next <= a.maxField; next += step {
			loss := a.computeLoss(a.columns()[0], 0, next)
			if loss >= a.loss {
				break
			}
			a.threshold, a.loss = next, loss
		}
	}
}

// computeLoss returns the loss at threshold if the weight of column changed by step. It is the
// hot loop of training.
func (a *annealer) computeLoss(column []int8, step, threshold int) float64 {
	fields, offsets, losses := a.fields[:len(column)], a.offsets[:len(column)], a.losses
	getLoss := func(i int) float32 {
		field := fields[i] + int32(step)*int32(column[i])
		return losses[offsets[i]+max(field, -field)-int32(threshold)]
	}
	sum, i := 0.0, 0
	for ; i+4 <= len(column); i += 4 {
		sum += float64((getLoss(i) + getLoss(i+1)) + (getLoss(i+2) + getLoss(i+3)))
	}
	for ; i < len(column); i++ {
		sum += float64(getLoss(i))
	}
	return sum
}

func (a *annealer) updateFields(column []int8, step int) {
	for i, x := range column {
		a.fields[i] += int32(step) * int32(x)
	}
}

// runSweep proposes one Metropolis flip for each input. stage is the position in the cooling
// schedule, from 0 to 1.
func (a *annealer) runSweep(ctx context.Context, stage float64) error {
	temperature := initialTemperature * float64(len(a.fields)) * (2 * a.slope) * (2 * a.slope) * math.Pow(finalTemperatureRatio, stage)
	if stage == 1 {
		temperature = 0
	}
	penalty := weightDecay * a.slope * a.slope
	for j, column := range a.columns() {
		if j%64 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		w, step := a.weights[j], 2
		if w == a.copies || w > -a.copies && a.rng.IntN(2) == 0 {
			step = -2
		}
		threshold := min(max(a.threshold+step*a.thresholdDrift[j], 0), a.maxField)
		loss := a.computeLoss(column, step, threshold)
		if loss-a.loss+penalty*float64(step*(2*w+step)) < temperature*a.rng.ExpFloat64() {
			a.weights[j], a.threshold, a.loss = w+step, threshold, loss
			a.updateFields(column, step)
		}
	}
	a.optimizeThreshold(1)
	return nil
}

// chooseThreshold returns the value of |w·ξ| above which the neuron fires, with a parity that
// no input can have, and whether it classifies every row correctly.
//
// It is the loss's θ, unless another value separates the rows. Even then it rises only if
// several positive rows share the lowest field: a boundary set by a single row would overfit.
func (a *annealer) chooseThreshold() (threshold int, exact bool) {
	const minEdgeRows = 3                         // rows, or else a quarter of the positives
	highest, lowest, atLowest := 0, a.maxField, 0 // of the negatives, and of the positives
	for i, field := range a.fields {
		switch size := int(max(field, -field)); {
		case !a.targets[i]:
			highest = max(highest, size)
		case size < lowest:
			lowest, atLowest = size, 1
		case size == lowest:
			atLowest++
		}
	}
	roundToOppositeParity := func(level int) int { return level - (a.maxField-level+1)%2 }
	threshold = roundToOppositeParity(a.threshold)
	hasSharpBoundary := atLowest >= minEdgeRows || 4*atLowest >= a.positiveCount
	if highest < lowest && (threshold > lowest || threshold < highest && hasSharpBoundary) {
		threshold = roundToOppositeParity((highest + lowest) / 2)
	}
	return threshold, highest < threshold && threshold < lowest
}

func (a *annealer) buildNeuron(threshold int) Neuron {
	overlap := max(float64(threshold), 0.5) / float64(a.maxField)
	n := len(a.weights)
	weights := hsgs.FromFunc(a.maxField, func(j int) bool { return j/n < (a.copies-a.weights[j%n])/2 })
	return Neuron{Model: perceptron.Quadratic{Weights: weights}, Threshold: overlap * overlap}
}
