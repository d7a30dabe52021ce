package cli

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/perceptron"
)

// modelFlags chooses a neuron and its weights.
type modelFlags struct {
	variantFlags
	weights, model, layer string
	lambda, bias          float64
}

// modelOptions are the flags of modelFlags that require --weights.
var modelOptions = []string{"model", "lambda", "bias", "layer", "merge", "readout", "form"}

func (f *modelFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.weights, "weights", "w", "", "the neuron's weights: a `vector`, or a trained model's file")
	addChoiceFlag(cmd, &f.model, "model", "the kind of neuron", "quadratic", "phase", "amplitude", "sine", "sign")
	flags.Float64Var(&f.bias, "bias", 0, "add this `number` to w·ξ; for the phase neuron, the weight of a reference phase")
	flags.Float64Var(&f.lambda, "lambda", 1, "sine: the frequency λ")
	addChoiceFlag(cmd, &f.layer, "layer", "of a trained network: all of it, its hidden neurons, or its output neurons on hidden activations", "all", "hidden", "output")
	f.variantFlags.register(cmd)
	addReaderFlags(cmd)
}

// load reads one neuron or, if many is set, one for each row, file or label of --weights.
// With onDevice, each model has the form that is compiled.
func (f *modelFlags) load(cmd *cobra.Command, many, onDevice bool) (*classify.Weights, error) {
	var err error
	if classify.IsModelFile(f.weights) {
		err = rejectFlags(cmd, "is set by the model file "+f.weights, "model", "lambda", "bias")
	} else if f.model != "sine" {
		err = rejectFlags(cmd, "is for --model sine only", "lambda")
	} else if math.IsNaN(f.lambda) || math.IsInf(f.lambda, 0) {
		err = fmt.Errorf("--lambda is %v, not a finite number", f.lambda)
	}
	if err != nil {
		return nil, err
	}
	options := classify.WeightOptions{Kind: classify.Kind(f.model), Lambda: f.lambda, Reader: newReader(cmd), Input: cmd.Flag("input").Value.String(), Many: many}
	if cmd.Flags().Changed("bias") {
		options.Bias = &f.bias
	}
	if f.layer != "all" {
		options.Layer = classify.Layer(f.layer)
	}
	weights, err := classify.LoadWeights(f.weights, options)
	if err != nil {
		return nil, err
	}
	for i := range weights.Neurons {
		neuron := &weights.Neurons[i]
		if neuron.Model, err = f.configureModel(cmd, neuron.Model); err != nil {
			return nil, err
		}
		if onDevice {
			neuron.Model = compile.SelectForm(neuron.Model)
		}
	}
	return weights, nil
}

// variantFlags selects among the circuits of a model, which all have the same activation.
type variantFlags struct {
	readout, form string
	merge         bool
}

func (f *variantFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.merge, "merge", false, "quadratic, phase: combine the input and the weights classically, for half the gates")
	addChoiceFlag(cmd, &f.readout, "readout", "quadratic, phase, amplitude: measure the AND of the data qubits, or each of them", "ancilla", "direct")
	addChoiceFlag(cmd, &f.form, "form", "sine: one qubit per input, or two in total as on a device; network: one unitary circuit, or measurements and resets", "auto", "wide", "two-qubit", "coherent", "dynamic")
}

// configureModel applies the flags to model, and rejects those of other models.
func (f *variantFlags) configureModel(cmd *cobra.Command, model perceptron.Model) (perceptron.Model, error) {
	mergeErr := rejectFlags(cmd, "is for the quadratic and phase models only", "merge")
	readoutErr := rejectFlags(cmd, "is for the quadratic, phase and amplitude models only", "readout")
	var formErr error
	isNetworkForm, direct := f.form == "coherent" || f.form == "dynamic", f.readout == "direct"
	if isNetworkForm {
		formErr = fmt.Errorf("--form %s is for a network that was trained with --network coherent or dynamic", f.form)
	} else if f.form != "auto" {
		formErr = fmt.Errorf("--form %s is for --model sine only", f.form)
	}
	switch m := model.(type) {
	case perceptron.Quadratic:
		m.Merge, m.Direct = f.merge, direct
		return m, formErr
	case perceptron.Phase:
		m.Merge, m.Direct = f.merge, direct
		return m, formErr
	case perceptron.Amplitude:
		m.Direct = direct
		return m, cmp.Or(mergeErr, formErr)
	case perceptron.Network:
		if m.Merge, m.Direct = f.merge, direct; isNetworkForm && !m.IsSeparate() {
			m.Form, formErr = perceptron.NetworkForm(f.form), nil
		}
		return m, formErr
	case perceptron.Sine:
		if !isNetworkForm {
			m.Form, formErr = map[string]perceptron.SineForm{"wide": perceptron.WideForm, "two-qubit": perceptron.TwoQubitForm}[f.form], nil
		}
		model = m
	}
	return model, cmp.Or(mergeErr, readoutErr, formErr)
}
