package classify

import (
	"cmp"
	"fmt"
	"math"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/internal/text"
)

// configureReader returns reader with the encoding and the labels of the training
// data. A threshold rule or a size that reader already has takes precedence.
func (c *Classifier) configureReader(reader dataset.Reader) dataset.Reader {
	given := reader.Encoding
	reader.Encoding, reader.KnownLabels, reader.DefaultLabelColumn = c.Encoding, c.Labels, c.LabelColumn
	reader.Grey, reader.SingleColumn = cmp.Or(given.Grey, c.Grey), c.InputCount == 1
	reader.GetLength = func() int { return c.InputCount }
	if given.Resize {
		reader.Shape, reader.Resize = given.Shape, true
	}
	return reader
}

// NewSet encodes rows of values in memory as the training data was encoded, for
// [Classifier.PredictSet]. labels is nil, or has one label per row.
func (c *Classifier) NewSet(rows [][]float64, labels []string) (*dataset.Set, error) {
	return c.configureReader(dataset.Reader{}).FromRows(rows, labels)
}

// ReadTrainingSet reads labeled data for [Train], in the [dataset.Mode] that options needs.
func ReadTrainingSet(reader dataset.Reader, arg string, options Options) (*dataset.Set, error) {
	switch kind := options.getFixedKind(); {
	case kind == "":
		reader.Mode = dataset.Automatic
	case kind.IsContinuous():
		reader.Mode = dataset.Continuous
	}
	return reader.ReadLabeled(arg)
}

// ReadData reads the vectors of arg with the encoding of the training data. It rejects
// vectors of another length and, unless reader.IgnoreLabels is set, unknown labels.
func (c *Classifier) ReadData(reader dataset.Reader, arg string) (*dataset.Set, error) {
	set, err := c.configureReader(reader).ReadVectors(arg)
	if err != nil {
		return nil, err
	}
	if n := set.Vectors[0].Len(); n != c.InputCount {
		hint := ""
		if n == c.InputCount+1 && set.Labels == nil {
			hint = "; if one is a label, give --label-column"
		}
		return nil, fmt.Errorf("%s: has vectors of %d entries, but the model has %d inputs%s", text.Abbreviate(arg), n, c.InputCount, hint)
	}
	return set, nil
}

// ReadTestSet reads labeled data for [Options.Test], as [Classifier.ReadData] would
// for a classifier that was trained on training with options. Any reader.LabelFile must be
// that of the test data.
func ReadTestSet(reader dataset.Reader, arg string, training *dataset.Set, options Options) (*dataset.Set, error) {
	if err := options.applyDefaults(training); err != nil {
		return nil, err
	}
	reader.Grey = nil // training has it, with the range of its values
	set, err := newUntrained(training, options).ReadData(reader, arg)
	if err == nil && set.Labels == nil {
		return nil, fmt.Errorf("%s: the test data has no labels: give --test-labels, or a label column", text.Abbreviate(arg))
	}
	return set, err
}

// newUntrained returns a classifier for set that has no neurons yet. options must have its defaults.
func newUntrained(set *dataset.Set, options Options) *Classifier {
	c := &Classifier{Kind: options.Kind, Labels: set.Classes(), InputCount: set.Vectors[0].Len(), Copies: 1, Encoding: set.Encoding, LabelColumn: set.LabelColumn}
	if c.BiasInputs = options.countBiasInputs(c.InputCount); c.Kind == Phase {
		c.AngleRange = math.Pi
	}
	if !c.Kind.IsContinuous() {
		c.Scaling = nil
	} else if c.Scaling != nil {
		c.Grey, c.Notation = nil, ""
	}
	// Without a bias, the quadratic neuron is invariant under negation of its input.
	if c.Kind != Quadratic || c.BiasInputs > 0 {
		c.Polarity = dataset.MeasurePolarity(set.Vectors)
	}
	return c
}
