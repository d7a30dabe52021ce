package classify

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/num"
	"github.com/qneuron/qneuron/perceptron"
)

// A layer evaluates phase or amplitude neurons in closed form, on inputs that are real vectors:
// the N cosines and then the N sines of the angles, or the N normalized amplitudes. The real
// and imaginary parts of each overlap are then dot products with the rows of a matrix.
type layer struct {
	isPhase bool
	weights [][]float64 // of each neuron
	matrix  [][]float64 // two rows per phase neuron, and one per amplitude neuron
}

// newLayer returns a layer that shares weights with the caller.
func newLayer(isPhase bool, weights [][]float64) *layer {
	l := &layer{isPhase: isPhase, weights: weights}
	l.matrix = newMatrix(l.countParts()*len(weights), l.countParts()*len(weights[0]))
	for k := range weights {
		l.updateMatrix(k)
	}
	return l
}

func newMatrix(rowCount, columnCount int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rowCount*columnCount), columnCount))
}

// countParts returns the number of real parts of an overlap.
func (l *layer) countParts() int {
	if l.isPhase {
		return 2
	}
	return 1
}

// updateMatrix sets the rows of neuron k from its weights.
func (l *layer) updateMatrix(k int) {
	weights, n := l.weights[k], len(l.weights[k])
	if !l.isPhase {
		floats.ScaleTo(l.matrix[k], 1/floats.Norm(weights, 2), weights)
		return
	}
	re, im := l.matrix[2*k], l.matrix[2*k+1]
	for j, angle := range weights {
		sin, cos := math.Sincos(angle)
		re[j], re[n+j] = cos/float64(n), sin/float64(n)
		im[j], im[n+j] = -re[n+j], re[j]
	}
}

// encodeInput converts the N entries at the start of x, in place, to the layer's input.
func (l *layer) encodeInput(x []float64) {
	if !l.isPhase {
		floats.Scale(1/math.Sqrt(floats.Dot(x, x)), x)
		return
	}
	n, table := len(x)/2, getSineTable()
	for j, angle := range x[:n] {
		// This is math.Sincos to about 1e-15 for angles of a few turns, in a fraction of the time:
		// the nearest table entry, rotated by the Taylor series of the remainder.
		const step = 2 * math.Pi / sineTableSize
		k := int(angle*(1/step)+0.5+4*sineTableSize) - 4*sineTableSize
		entry, d := table[k&(sineTableSize-1)], angle-float64(k)*step
		sin, cos := d-d*d*d*(1.0/6), 1-d*d*(0.5-d*d*(1.0/24))
		x[j], x[n+j] = real(entry)*cos-imag(entry)*sin, imag(entry)*cos+real(entry)*sin
	}
}

const sineTableSize = 1024

// getSineTable returns the roots of unity, exp(2πik/sineTableSize).
var getSineTable = sync.OnceValue(func() *[sineTableSize]complex128 {
	table := new([sineTableSize]complex128)
	for k := range table {
		table[k] = cmplx.Rect(1, 2*math.Pi*float64(k)/sineTableSize)
	}
	return table
})

// layerState holds the values of a layer on one row of data.
type layerState struct {
	input, overlaps, activations []float64
	gradient                     []float64 // of the loss, by each activation
}

func (l *layer) newState() layerState {
	count := len(l.weights)
	return layerState{make([]float64, len(l.matrix[0])), make([]float64, len(l.matrix)), make([]float64, count), make([]float64, count)}
}

// computeActivations sets the overlaps and the activations of s from its input.
func (l *layer) computeActivations(s layerState) {
	clear(s.activations)
	for r, row := range l.matrix {
		s.overlaps[r] = num.Dot(row, s.input)
		s.activations[r/l.countParts()] += s.overlaps[r] * s.overlaps[r]
	}
}

// computeGradient sets gradient to the derivative of the loss, summed over states, by each weight
// of neuron k. sums is scratch space with one row per part of an overlap.
func (l *layer) computeGradient(gradient []float64, k int, states []layerState, sums [][]float64) {
	for _, sum := range sums {
		clear(sum)
	}
	for _, s := range states {
		// Most rows are already far from a neuron's threshold, and contribute nothing.
		const negligibleGradient = 1e-6
		if math.Abs(s.gradient[k]) < negligibleGradient {
			continue
		}
		for part, sum := range sums {
			num.AddScaled(sum, 2*s.gradient[k]*s.overlaps[len(sums)*k+part], s.input)
		}
	}
	if !l.isPhase { // project onto the tangent space of the sphere
		floats.AddScaledTo(gradient, sums[0], -floats.Dot(sums[0], l.matrix[k]), l.matrix[k])
		floats.Scale(1/floats.Norm(l.weights[k], 2), gradient)
		return
	}
	n, re, im := len(gradient), l.matrix[2*k], l.matrix[2*k+1]
	for j := range gradient {
		gradient[j] = sums[0][j]*im[j] + sums[0][n+j]*im[n+j] - sums[1][j]*re[j] - sums[1][n+j]*re[n+j]
	}
}

// layerStack is the one or two layers of a classifier of phase or amplitude neurons.
type layerStack struct {
	layers     []*layer
	isSeparate bool
}

func newLayerStack(c *Classifier) *layerStack {
	stack := new(layerStack)
	var outputs [][]float64
	for k, neuron := range c.Neurons {
		switch m := neuron.Model.(type) {
		case perceptron.Phase:
			outputs = append(outputs, m.Weights)
		case perceptron.Amplitude:
			outputs = append(outputs, m.Weights)
		case perceptron.Network:
			if outputs = append(outputs, m.Output); k == 0 {
				stack.layers, stack.isSeparate = []*layer{newLayer(true, m.Hidden)}, m.IsSeparate()
			}
		}
	}
	stack.layers = append(stack.layers, newLayer(c.Kind == Phase, outputs))
	return stack
}

// newStates returns a state for each layer.
func (t *layerStack) newStates() (states []layerState) {
	for _, l := range t.layers {
		states = append(states, l.newState())
	}
	return states
}

// propagateForward evaluates the model's input at the start of states[0].input, and returns
// the activations of the last layer.
func (t *layerStack) propagateForward(states []layerState) []float64 {
	t.layers[0].encodeInput(states[0].input)
	t.layers[0].computeActivations(states[0])
	if len(states) == 1 {
		return states[0].activations
	}
	hidden, output, variance := states[0].activations, states[1], 0.0
	for j, a := range hidden {
		if t.isSeparate {
			output.input[len(hidden)+j], output.input[j] = math.Sincos(perceptron.Gain * a)
		} else { // the mean and the variance of a sign that is −1 with probability a
			output.input[j], variance = 1-2*a, variance+4*a*(1-a)
		}
	}
	t.layers[1].computeActivations(output)
	floats.AddConst(variance/float64(len(hidden)*len(hidden)), output.activations)
	return output.activations
}

// propagateBackward sets the gradient of the hidden layer's state from that of the output layer's.
func (t *layerStack) propagateBackward(hidden, output layerState) {
	n, total := len(hidden.activations), floats.Sum(output.gradient)
	for j, a := range hidden.activations {
		var byCosine, bySine float64
		for r, row := range t.layers[1].matrix {
			factor := 2 * output.gradient[r/2] * output.overlaps[r]
			byCosine, bySine = byCosine+factor*row[j], bySine+factor*row[n+j]
		}
		if t.isSeparate {
			hidden.gradient[j] = perceptron.Gain * (bySine*output.input[j] - byCosine*output.input[n+j])
		} else {
			hidden.gradient[j] = total*4*(1-2*a)/float64(n*n) - 2*byCosine
		}
	}
}
