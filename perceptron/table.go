package perceptron

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// A Shard is a Backend for part of a list of inputs, which starts at index FirstInput. Given
// the same seed, [Activations] returns for that part the rows that it returns for the whole list.
type Shard struct {
	Backend
	FirstInput int
	// Progress, if not nil, is called concurrently by [Activations] with the number of neurons
	// that it has evaluated, and their total.
	Progress func(done, total int)
}

// MaxActivations bounds the table that [Activations] returns, at 2 GiB.
const MaxActivations = 1 << 28

// Activations evaluates every model on every input in parallel, and returns one row per
// input and one column per model. Each pair has its own random stream, so the table for a
// seed does not depend on the thread count.
//
// With [StateVector] or [Shots], models whose circuits start with the same input block share
// its simulation, and the rest of each model's circuit is simulated once for all inputs.
func Activations[T Input](ctx context.Context, b Backend, models []Model, inputs []T, seed uint64) ([][]float64, error) {
	shard, isShard := b.(Shard)
	if !isShard {
		shard.Backend = b
	}
	hidden, outputs := splitLayers(models)
	e := &tableEvaluator{Shard: shard, inputCount: len(inputs), neuronCount: len(hidden) + len(models)}
	getInput := func(i int) Input { return inputs[i] }
	if hidden == nil {
		return e.evaluateLayer(ctx, models, getInput, seed)
	}
	table, err := e.evaluateLayer(ctx, hidden, getInput, stats.DeriveSeed(seed, 0))
	if err != nil {
		return nil, err
	}
	return e.evaluateLayer(ctx, outputs, func(i int) Input { return EncodeActivations(table[i]) }, stats.DeriveSeed(seed, 1))
}

// tableEvaluator holds the state of one call of [Activations].
type tableEvaluator struct {
	Shard
	inputCount, neuronCount int
	doneCount               atomic.Int64
}

// evaluateLayer returns the activation of each of the models on each input.
func (e *tableEvaluator) evaluateLayer(ctx context.Context, models []Model, getInput func(int) Input, seed uint64) ([][]float64, error) {
	width := len(models)
	if width > MaxActivations/max(e.inputCount, 1) {
		return nil, fmt.Errorf("%d inputs by %d weight vectors are over the limit of %d activations", e.inputCount, width, MaxActivations)
	}
	if err := memory.Require(float64(e.inputCount) * float64(8*width+24)); err != nil {
		return nil, fmt.Errorf("a table of %d by %d activations %w", e.inputCount, width, err)
	}
	flat := make([]float64, e.inputCount*width)
	if len(flat) == 0 {
		return make([][]float64, e.inputCount), nil
	}
	getSeed := func(pair int) uint64 { return stats.DeriveSeed(seed, uint64(e.FirstInput*width+pair)) }
	// A task is one pair, or one row if its models share the simulation of the input.
	taskSize, runTask := 1, func(pair int, input Input) (err error) {
		flat[pair], err = e.Activation(ctx, models[pair%width], input, getSeed(pair))
		return err
	}
	if shots, isIdeal := getIdealShots(e.Backend); isIdeal && canShareInput(models) {
		layer, err := newCutLayer(ctx, models, getInput(0))
		if err != nil {
			return nil, err
		}
		taskSize, runTask = width, func(first int, input Input) error {
			row := flat[first:][:width]
			err := layer.computeRow(ctx, row, input)
			for k := 0; shots > 0 && k < width; k++ {
				row[k] = shots.sampleActivation(row[k], getSeed(first+k))
			}
			return err
		}
	}
	// Chunks of several tasks amortize the scheduling cost of cheap ones.
	const chunkCount = 1024
	chunkSize := (len(flat)/taskSize/chunkCount + 1) * taskSize
	err := parallel.For(ctx, (len(flat)+chunkSize-1)/chunkSize, func(chunk int) error {
		var input Input // converted once per row, since that may allocate
		for pair := chunk * chunkSize; pair < min((chunk+1)*chunkSize, len(flat)); pair += taskSize {
			if input == nil || pair%width == 0 {
				input = getInput(pair / width)
			}
			if err := runTask(pair, input); err != nil {
				return err
			}
			if e.Progress != nil {
				e.Progress(int(e.doneCount.Add(int64(taskSize))), e.inputCount*e.neuronCount)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(flat, width)), nil
}

// getIdealShots returns the shot count of b, and whether b simulates circuits without noise.
func getIdealShots(b Backend) (shots Shots, isIdeal bool) {
	shots, isSampled := b.(Shots)
	_, isExact := b.(StateVector)
	return shots, isExact || isSampled && shots.isValid()
}
