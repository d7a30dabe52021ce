package classify

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/text"
	"github.com/qneuron/qneuron/perceptron"
)

const (
	fileFormat  = "qneuron-model"
	fileVersion = 2 // version 1 has no bias, continuous neurons, notation or polarity
	// MaxFileBytes bounds a model file; it holds about 30 million real weights.
	MaxFileBytes = 256 << 20
)

// modelFile is the JSON form of a classifier.
type modelFile struct {
	Format     string  `json:"format"`
	Version    int     `json:"version"`
	Model      Kind    `json:"model"`
	Inputs     int     `json:"inputs"`
	Copies     int     `json:"copies"`
	BiasInputs int     `json:"bias_inputs,omitzero"`
	AngleRange float64 `json:"angle_range,omitzero"`
	LogitScale float64 `json:"logit_scale,omitzero"`
	dataset.Encoding
	LabelColumn string                 `json:"label_column,omitempty"`
	Labels      []string               `json:"labels"`
	Network     perceptron.NetworkForm `json:"network,omitzero"`
	Hidden      [][]float64            `json:"hidden,omitempty"`
	Neurons     []neuronFile           `json:"neurons"`
}

// neuronFile has signs for the quadratic neuron, and weights for the others. The
// classical neuron's threshold is that of w·ξ; the others' is that of the activation.
type neuronFile struct {
	Label     string    `json:"label"`
	Threshold *float64  `json:"threshold"`
	Lambda    *float64  `json:"lambda,omitempty"`
	Signs     string    `json:"signs,omitempty"`
	Weights   []float64 `json:"weights,omitempty"`
}

// Write writes the classifier as a model file, which is one line of JSON.
func (c *Classifier) Write(w io.Writer) error {
	f := modelFile{
		Format: fileFormat, Version: fileVersion, Model: c.Kind, Inputs: c.InputCount, Copies: max(c.Copies, 1),
		Encoding: c.Encoding, LabelColumn: c.LabelColumn, Labels: c.Labels,
		BiasInputs: c.BiasInputs, AngleRange: c.AngleRange, LogitScale: c.LogitScale,
	}
	for _, neuron := range c.Neurons {
		entry := neuronFile{Label: neuron.Label, Threshold: &neuron.Threshold}
		switch m := neuron.Model.(type) {
		case perceptron.Quadratic:
			entry.Signs = m.Weights.String()
		case perceptron.Sine:
			entry.Weights, entry.Lambda = m.Weights, &m.Lambda
		case perceptron.Phase:
			entry.Weights = m.Weights
		case perceptron.Amplitude:
			entry.Weights = m.Weights
		case perceptron.Network:
			entry.Weights, f.Hidden, f.Network = m.Output, m.Hidden, cmp.Or(m.Form, perceptron.Separate)
		case perceptron.Sign:
			if entry.Weights = m.Weights; c.Kind == Classical {
				entry.Weights, entry.Threshold = m.Weights[:c.InputCount], new(0-m.Weights[c.InputCount])
			}
		default:
			return fmt.Errorf("a model file cannot hold a %T", m)
		}
		f.Neurons = append(f.Neurons, entry)
	}
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), f)
}

// Load reads a model file.
func Load(path string) (*Classifier, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, &dataset.Error{Source: path, Msg: errors.Unwrap(err).Error(), Err: err}
	}
	defer func() { _ = file.Close() }() // it was only read
	return readModel(path, file)
}

// Read reads the content of a model file from r.
func Read(r io.Reader) (*Classifier, error) { return readModel("model", r) }

func readModel(path string, r io.Reader) (*Classifier, error) {
	const memoryPerByte = 8 // for the growing buffer, and for weights of two bytes of text each
	data, err := memory.ReadAll(text.NewReader(r), MaxFileBytes, memoryPerByte)
	if err != nil {
		return nil, &dataset.Error{Source: path, Msg: cmp.Or(errors.Unwrap(err), err).Error(), Err: err}
	}
	// The version is read first, since a later one may change the types of other fields.
	var identity struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	switch err := json.Unmarshal(data, &identity); {
	case err != nil:
		return nil, locateError(path, data, err)
	case identity.Format != fileFormat:
		return nil, fmt.Errorf("%s: not a model file: its \"format\" is not %q", path, fileFormat)
	case identity.Version < 1 || identity.Version > fileVersion:
		return nil, fmt.Errorf("%s: the model file has version %d, and this qneuron reads versions 1 to %d", path, identity.Version, fileVersion)
	}
	var f modelFile
	if err := json.Unmarshal(data, &f, json.WithUnmarshalers(json.UnmarshalFromFunc(rejectNull))); err != nil {
		return nil, locateError(path, data, err)
	}
	c, err := f.buildClassifier()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// rejectNull fails on a JSON null, which would otherwise be read as a weight of zero.
func rejectNull(decoder *jsontext.Decoder, _ any) error {
	if decoder.PeekKind() == 'n' {
		return errors.New("null is not allowed")
	}
	return errors.ErrUnsupported // selects the default behavior
}

// locateError adds the path, line and column to an error from unmarshaling data.
func locateError(path string, data []byte, err error) error {
	var offset int64
	message := err.Error()
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, message = e.ByteOffset, fmt.Sprintf("not a model file: %v", e.Err)
	} else if e, ok := errors.AsType[*json.SemanticError](err); ok && e.JSONPointer == "" {
		message = "not a model file: it is not a JSON object"
	} else if ok {
		offset, message = e.ByteOffset, fmt.Sprintf("field %q: %v", e.JSONPointer[1:], cmp.Or(e.Err, fmt.Errorf("unexpected JSON %v", e.JSONKind)))
	}
	before := data[:offset]
	return &dataset.Error{Source: path, Line: bytes.Count(before, []byte("\n")) + 1, Column: len(before) - bytes.LastIndexByte(before, '\n'), Msg: message}
}

func (f *modelFile) buildClassifier() (*Classifier, error) {
	switch distinct := slices.Compact(slices.Sorted(slices.Values(f.Labels))); {
	case f.Model.validate() != nil:
		return nil, f.Model.validate()
	case f.Inputs < 1 || f.Inputs > MaxFileBytes:
		return nil, fmt.Errorf("\"inputs\" cannot be %d", f.Inputs)
	case f.Copies < 1 || f.Copies > MaxCopies || f.Copies > 1 && f.Model != Quadratic:
		return nil, fmt.Errorf("\"copies\" cannot be %d", f.Copies)
	case f.BiasInputs < 0 || f.BiasInputs > f.Inputs+2 || f.BiasInputs > 0 && f.Model == Classical:
		return nil, fmt.Errorf("\"bias_inputs\" cannot be %d", f.BiasInputs)
	case f.Model == Phase && !(f.AngleRange > 0 && f.AngleRange <= 2*math.Pi):
		return nil, fmt.Errorf("\"angle_range\" is %g, but must be above 0 and at most 2π", f.AngleRange)
	case f.LogitScale < 0 || f.LogitScale > 1e9:
		return nil, fmt.Errorf("\"logit_scale\" cannot be %g", f.LogitScale)
	case (f.Hidden != nil || f.Network != "") && (f.Model != Phase || len(f.Hidden) < 2 || !isNetworkForm(f.Network)):
		return nil, errors.New("a network needs the \"model\" phase, at least 2 \"hidden\" neurons, and a \"network\" form")
	case slices.ContainsFunc(f.Hidden, func(weights []float64) bool { return len(weights) != f.Inputs+f.BiasInputs }):
		return nil, fmt.Errorf("every \"hidden\" neuron must have %d weights", f.Inputs+f.BiasInputs)
	case f.Scaling != nil && (!f.Model.IsContinuous() || f.Scaling.Validate(f.Inputs) != nil):
		return nil, errors.New("\"scaling\" needs a phase or amplitude model, and one range or a range for each input")
	case len(distinct) < 2 || len(distinct) != len(f.Labels) || len(distinct) > MaxLabels:
		return nil, fmt.Errorf("\"labels\" must list from 2 to %d different labels", MaxLabels)
	case len(f.Neurons) != 1 && len(f.Neurons) != len(f.Labels):
		return nil, fmt.Errorf("there are %d neurons for %d labels", len(f.Neurons), len(f.Labels))
	case len(f.Columns) != 0 && len(f.Columns) != f.Inputs:
		return nil, fmt.Errorf("there are %d columns for %d inputs", len(f.Columns), f.Inputs)
	case !slices.Contains([]dataset.Notation{"", dataset.PlusMinusOne, dataset.ZeroOne, dataset.Symbolic}, f.Notation):
		return nil, fmt.Errorf("\"notation\" cannot be %q", f.Notation)
	case f.Grey != nil && (f.Grey.Low > f.Grey.High || f.Grey.Low == f.Grey.High && f.Grey.Threshold == 0 || f.Grey.PerColumn != nil && len(f.Grey.PerColumn) != f.Inputs):
		return nil, errors.New("\"grey\" must have a threshold, a low value at most its high value, and any \"per_column\" rule for each input")
	}
	c := &Classifier{
		Kind: f.Model, Labels: f.Labels, InputCount: f.Inputs, Copies: f.Copies,
		Encoding: f.Encoding, LabelColumn: f.LabelColumn,
		BiasInputs: f.BiasInputs, AngleRange: f.AngleRange, LogitScale: f.LogitScale,
	}
	for k, entry := range f.Neurons {
		if index := slices.Index(f.Labels, entry.Label); index < 0 || len(f.Neurons) > 1 && index != k {
			return nil, fmt.Errorf("neuron %d has the label %q, which does not match \"labels\"", k+1, entry.Label)
		}
		neuron, err := f.buildNeuron(entry)
		if err != nil {
			return nil, fmt.Errorf("neuron %d: %w", k+1, err)
		}
		c.Neurons = append(c.Neurons, neuron)
	}
	return c, nil
}

func (f *modelFile) buildNeuron(entry neuronFile) (Neuron, error) {
	weightCount := cmp.Or(len(f.Hidden), (f.Inputs+f.BiasInputs)*f.Copies)
	switch {
	case entry.Threshold == nil:
		return Neuron{}, errors.New("\"threshold\" is missing")
	case f.Model != Classical && math.Abs(*entry.Threshold-0.5) > 0.5:
		return Neuron{}, fmt.Errorf("the threshold %g is not from 0 to 1", *entry.Threshold)
	case f.Model == Sine && entry.Lambda == nil:
		return Neuron{}, errors.New("\"lambda\" is missing")
	case f.Model == Quadratic && len(entry.Signs) != weightCount:
		return Neuron{}, fmt.Errorf("\"signs\" has %d entries, not %d", len(entry.Signs), weightCount)
	case f.Model != Quadratic && len(entry.Weights) != weightCount:
		return Neuron{}, fmt.Errorf("\"weights\" has %d entries, not %d", len(entry.Weights), weightCount)
	}
	neuron := Neuron{Label: entry.Label, Threshold: *entry.Threshold}
	switch f.Model {
	case Quadratic:
		signs, err := hsgs.Parse(entry.Signs)
		neuron.Model = perceptron.Quadratic{Weights: signs}
		return neuron, err
	case Sine:
		neuron.Model = perceptron.Sine{Weights: entry.Weights, Lambda: *entry.Lambda}
	case Phase:
		if neuron.Model = (perceptron.Phase{Weights: entry.Weights}); f.Hidden != nil {
			neuron.Model = perceptron.Network{Hidden: f.Hidden, Output: entry.Weights, Form: f.Network}
		}
	case Amplitude:
		neuron.Model = perceptron.Amplitude{Weights: entry.Weights}
	case Sign:
		neuron.Model = perceptron.Sign{Weights: entry.Weights}
	case Classical:
		neuron.Model, neuron.Threshold = perceptron.Sign{Weights: append(entry.Weights, 0-*entry.Threshold)}, 0.5
	}
	return neuron, nil
}
