package classify

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/internal/text"
	"github.com/qneuron/qneuron/perceptron"
)

// WeightOptions configures [LoadWeights].
type WeightOptions struct {
	// Kind is any but [Classical], by default [Quadratic], and Lambda is the sine neuron's
	// frequency. Bias, if not nil, is that of [perceptron.AddBias]. A model file overrides all three.
	Kind   Kind
	Lambda float64
	Bias   *float64
	// Layer selects the neurons of a model file that holds a network.
	Layer Layer
	// Reader reads the weights and the inputs.
	Reader dataset.Reader
	// Input, if not empty, is the argument that [Weights.ReadInputs] will get. Its length decides
	// whether a 0 at the top of a column of weights is a header.
	Input string
	// Many reads a vector from each row or file, and every neuron of a model file.
	// Otherwise the weights and the inputs are one vector each.
	Many bool
}

// Layer is a part of a trained network, to be run one circuit per neuron.
type Layer string

// The layers. The zero value is the entire network.
const (
	HiddenLayer Layer = "hidden" // its neurons are labeled 0, 1 and so on
	OutputLayer Layer = "output" // of a separate network; its inputs are the hidden activations
)

// Inputs holds vectors as the models of some [Weights] take them.
type Inputs struct {
	Vectors []perceptron.Input
	Names   []string
	Labels  []string // nil unless the data has them
}

// Weights holds the neurons of a literal, a data file or a model file.
type Weights struct {
	Source     string        // the argument of [LoadWeights]
	Neurons    []Neuron      // outside a model file, each Label is the name of the vector
	Shape      dataset.Shape // of the weights or the training data, if they are images
	Classifier *Classifier   // nil unless Source is a model file

	options    WeightOptions
	inputCount int // the length of an input, before any bias entries or copies
}

// LoadWeights loads neurons from arg: vectors as the dataset package reads them, the
// PATH of a model file, or PATH:LABEL for the one neuron of a model that fires for LABEL.
func LoadWeights(arg string, options WeightOptions) (*Weights, error) {
	w := &Weights{Source: arg, options: options}
	w.options.Reader.GetLength = options.readInputLength
	defer func() { w.options.Reader.GetLength = func() int { return w.inputCount } }()
	var err error
	switch kind := cmp.Or(options.Kind, Quadratic); {
	case IsModelFile(arg):
		return w, w.loadModelFile()
	case options.Layer != "":
		err = fmt.Errorf("the layer %q needs the model file of a network, not %s", options.Layer, text.Abbreviate(arg))
	case kind.IsContinuous():
		err = w.loadContinuous()
	case kind == Quadratic:
		err = w.loadSigns()
	case kind == Sine || kind == Sign:
		err = w.loadReals()
	default:
		err = fmt.Errorf("a vector of weights makes a %s, %s, %s, %s or %s neuron, not %q", Quadratic, Phase, Amplitude, Sine, Sign, kind)
	}
	if err != nil {
		return nil, err
	}
	w.inputCount = w.Neurons[0].Model.Inputs()
	for k := 0; options.Bias != nil && k < len(w.Neurons); k++ {
		if w.Neurons[k].Model, err = perceptron.AddBias(w.Neurons[k].Model, *options.Bias); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// readInputLength returns the number of entries of an input, or 0 if o.Input is invalid, or is a
// pipe that cannot be read twice.
func (o WeightOptions) readInputLength() int {
	if info, err := os.Stat(o.Input); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return 0
	}
	o.Reader.OnSkip = nil
	inputs, err := o.Reader.ReadReals(o.Input, o.Many, dataset.Levels{})
	if err != nil {
		return 0
	}
	return len(inputs.Rows[0])
}

func (w *Weights) loadModelFile() (err error) {
	path, label, hasLabel := splitLabel(w.Source)
	if w.Classifier, err = Load(path); err != nil {
		return err
	}
	w.Neurons, w.Shape = slices.Clone(w.Classifier.Neurons), w.Classifier.Shape
	if w.inputCount = w.Classifier.InputCount; w.options.Layer != "" {
		if err := w.selectLayer(); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	labels := make([]string, len(w.Neurons))
	for k, neuron := range w.Neurons {
		labels[k] = neuron.Label
	}
	switch k := slices.Index(labels, dataset.NormalizeLabel(label)); {
	case hasLabel && k < 0:
		return fmt.Errorf("%s: no neuron fires for the label %q, only for %s", path, label, formatLabels(labels))
	case hasLabel:
		w.Neurons = w.Neurons[k : k+1]
	case len(labels) > 1 && !w.options.Many:
		return fmt.Errorf("%s: has %d neurons: choose one by its label, as in %s:%s", path, len(labels), path, labels[0])
	}
	return nil
}

// selectLayer replaces the networks in w.Neurons by the neurons of w.options.Layer.
func (w *Weights) selectLayer() error {
	network, ok := w.Neurons[0].Model.(perceptron.Network)
	switch layer := w.options.Layer; {
	case !ok || layer != HiddenLayer && (layer != OutputLayer || !network.IsSeparate()):
		return fmt.Errorf("has no layer %q that runs on its own", layer)
	case layer == HiddenLayer:
		w.Neurons = nil
		for j, model := range network.HiddenNeurons() {
			w.Neurons = append(w.Neurons, Neuron{strconv.Itoa(j), model, perceptron.DefaultThreshold})
		}
		return nil
	}
	w.inputCount, w.Shape = len(network.Hidden), dataset.Shape{}
	for k, neuron := range w.Neurons {
		w.Neurons[k].Model = neuron.Model.(perceptron.Network).OutputNeuron()
	}
	return nil
}

// GetLevels returns the real values that signs and pixels have for a neuron of this kind.
// As a phase, +1 and white are 0, and −1 and black are π. As an amplitude, a pixel is its darkness.
func (k Kind) GetLevels() dataset.Levels {
	if k == Phase {
		return dataset.Levels{Minus: math.Pi, Black: math.Pi}
	}
	return dataset.Levels{Plus: 1, Minus: -1, Black: 1}
}

func (w *Weights) readReals(arg string) (*dataset.Reals, error) {
	reals, err := w.options.Reader.ReadReals(arg, w.options.Many, w.options.Kind.GetLevels())
	if err == nil {
		nameSingleVector(reals.Names, arg)
	}
	return reals, err
}

func (w *Weights) loadContinuous() error {
	reals, err := w.readReals(w.Source)
	if err != nil {
		return err
	}
	w.Shape = reals.Shape
	for i, row := range reals.Rows {
		var model perceptron.Model = perceptron.Amplitude{Weights: row}
		if w.options.Kind == Phase {
			model = perceptron.Phase{Weights: row}
		}
		w.Neurons = append(w.Neurons, Neuron{reals.Names[i], model, perceptron.DefaultThreshold})
	}
	return nil
}

func (w *Weights) loadSigns() error {
	set, err := w.readVectors(w.options.Reader, w.Source)
	if err != nil {
		return err
	}
	w.Shape = set.Shape
	for i, signs := range set.Vectors {
		w.Neurons = append(w.Neurons, Neuron{set.Names[i], perceptron.Quadratic{Weights: signs}, perceptron.DefaultThreshold})
	}
	return nil
}

func (w *Weights) loadReals() (err error) {
	rows, names := make([][]float64, 1), []string{w.Source}
	if w.options.Many {
		rows, names, err = w.options.Reader.ReadWeightRows(w.Source)
		nameSingleVector(names, w.Source)
	} else {
		rows[0], err = w.options.Reader.ReadWeights(w.Source)
	}
	for i, row := range rows {
		var model perceptron.Model = perceptron.Sign{Weights: row}
		if w.options.Kind == Sine {
			model = perceptron.Sine{Weights: row, Lambda: w.options.Lambda}
		}
		w.Neurons = append(w.Neurons, Neuron{names[i], model, perceptron.DefaultThreshold})
	}
	return err
}

// ReadInputs reads the vectors of arg and encodes them as the neurons' models take
// them. It rejects vectors whose length or image shape differs from the weights'.
func (w *Weights) ReadInputs(arg string) (*Inputs, error) {
	if w.options.Layer == OutputLayer || w.Classifier == nil && w.options.Kind.IsContinuous() {
		return w.readRealInputs(arg)
	}
	reader := w.options.Reader
	if w.Classifier != nil {
		reader = w.Classifier.configureReader(reader)
	}
	set, err := w.readVectors(reader, arg)
	if err == nil {
		err = w.checkSize(arg, set.Vectors[0].Len(), set.Shape)
	}
	if err != nil {
		return nil, err
	}
	inputs := &Inputs{Names: set.Names, Labels: set.Labels}
	if w.Classifier != nil {
		inputs.Vectors, err = w.Classifier.EncodeSet(set)
		return inputs, err
	}
	inputs.Vectors = make([]perceptron.Input, len(set.Vectors))
	for i, v := range set.Vectors {
		inputs.Vectors[i] = perceptron.Pad(w.Neurons[0].Model, v)
	}
	return inputs, nil
}

func (w *Weights) readRealInputs(arg string) (*Inputs, error) {
	reals, err := w.readReals(arg)
	if err == nil {
		err = w.checkSize(arg, len(reals.Rows[0]), reals.Shape)
	}
	if err != nil {
		return nil, err
	}
	inputs := &Inputs{Names: reals.Names}
	for i, row := range reals.Rows {
		if w.options.Layer == OutputLayer {
			if low, high := slices.Min(row), slices.Max(row); low < 0 || high > 1+1e-9 {
				return nil, fmt.Errorf("--input %s: row %d ranges from %g to %g, but the output layer takes activations from 0 to 1", text.Abbreviate(arg), i+1, low, high)
			}
			row = perceptron.EncodeActivations(row)
		}
		inputs.Vectors = append(inputs.Vectors, perceptron.Pad(w.Neurons[0].Model, perceptron.Values(row)))
	}
	return inputs, nil
}

func (w *Weights) checkSize(arg string, length int, shape dataset.Shape) error {
	isGrid := func(s dataset.Shape) bool { return min(s.Width, s.Height) > 1 }
	switch input, weights := text.Abbreviate(arg), text.Abbreviate(w.Source); {
	case length != w.inputCount:
		return fmt.Errorf("--input %s has %d entries but --weights %s has %d", input, length, weights, w.inputCount)
	case isGrid(shape) && isGrid(w.Shape) && shape != w.Shape:
		return fmt.Errorf("--input %s is %v but --weights %s is %v, so their pixels do not correspond", input, shape, weights, w.Shape)
	}
	return nil
}

func (w *Weights) readVectors(reader dataset.Reader, arg string) (*dataset.Set, error) {
	if !w.options.Many {
		return reader.ReadOne(arg)
	}
	set, err := reader.ReadVectors(arg)
	if err == nil {
		nameSingleVector(set.Names, arg)
	}
	return set, err
}

// nameSingleVector replaces the row number of a single unnamed vector by arg.
func nameSingleVector(names []string, arg string) {
	if len(names) == 1 && names[0] == "0" {
		names[0] = text.Abbreviate(arg)
	}
}

// IsModelFile reports whether arg, as PATH or PATH:LABEL, names a regular file
// that starts as a JSON object.
func IsModelFile(arg string) bool {
	path, _, _ := splitLabel(arg)
	if !isRegularFile(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	prefix, _ := io.ReadAll(io.LimitReader(text.NewReader(file), 256))
	rest, isObject := bytes.CutPrefix(bytes.TrimSpace(prefix), []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// splitLabel splits PATH:LABEL after the longest prefix that names a regular file.
func splitLabel(arg string) (path, label string, found bool) {
	const maxPathLength = 4096
	for i := len(arg); i > 0 && len(arg) < maxPathLength; i = strings.LastIndexByte(arg[:i], ':') {
		if isRegularFile(arg[:i]) {
			return arg[:i], strings.TrimPrefix(arg[i:], ":"), i < len(arg)
		}
	}
	return arg, "", false
}
