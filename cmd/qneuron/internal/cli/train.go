package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/perceptron"
)

type trainFlags struct {
	dataFlags
	backendFlags
	options              classify.Options
	hybrid               classify.Hybrid
	margin               float64
	model, rule, network string
	output, testPath     string
	testLabelFile        string
	plot                 plotFlag
	json                 bool
}

func newTrainCommand() *cobra.Command {
	f := trainFlags{hybrid: classify.NewHybrid(nil)}
	cmd := &cobra.Command{
		Use:   "train DATA -o MODEL",
		Short: "Train neurons on labeled data",
		Long: `Fit weights and thresholds, measure their accuracy on held-out rows, and save a
model that classify and every --weights accept.

DATA is a table with a "label" column, a .npy, .npz or IDX array, or a directory
with one subdirectory of images per label. Two-valued data gets quadratic neurons,
and other data phase neurons. Two labels take one neuron, and more take one
each, unless --positive selects one label against the rest. Classes have equal
weight, whatever their sizes.

The default rule anneals the quadratic neuron's ±1 weights, and fits real weights
by gradient descent. "hybrid" is the rule of Tacchino and others, on simulated
activations. "perceptron" is Rosenblatt's, for the classical and sign neurons.`,
		Example: `  qneuron train digits.csv -o digits.json
  qneuron train digits.csv --hidden 16 -o network.json
  qneuron train digits.csv --positive 7 --copies 1 -o seven.json --plot curve.png
  qneuron train cross.csv --rule hybrid --shots 1024 -o cross.json`,
		Args: requireArguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	addOutputFlag(cmd, &f.output, "output", "o", "write the model to this `file` (default: only report)", ".json")
	addChoiceFlag(cmd, &f.model, "model", "the kind of neuron; auto is quadratic for two-valued data, and otherwise phase", "auto", "quadratic", "phase", "amplitude", "sine", "sign", "classical")
	flags.IntVar(&o.Hidden, "hidden", 0, "train a network with this many hidden phase neurons")
	addChoiceFlag(cmd, &f.network, "network", "with --hidden: one circuit per neuron, one unitary circuit, or one with measurements and resets", "separate", "coherent", "dynamic")
	flags.Bool("bias", false, "give each neuron a bias, or with --bias=false none (default: sign, amplitude and most phase neurons have one)")
	addChoiceFlag(cmd, &f.rule, "rule", "the learning rule", "default", "hybrid", "perceptron")
	flags.StringVar(&o.Positive, "positive", "", "train one neuron, for this `label` against the rest")
	flags.IntVar(&o.Copies, "copies", 0, "quadratic: give each input this many weights; 1 is the smallest circuit (default: 1, or 8 if that makes fewer errors)")
	flags.Float64Var(&o.Lambda, "lambda", 0, "sine: the frequency λ (default: learned)")
	flags.IntVar(&o.Epochs, "epochs", 0, "the maximum number of passes through the data (default: depends on the rule)")
	flags.Float64Var(&o.Holdout, "holdout", 0.2, "`fraction` of the rows to hold out for validation, before retraining on all rows")
	flags.StringVar(&f.testPath, "test", "", "validate on this labeled `data` instead of held-out rows")
	flags.StringVar(&f.testLabelFile, "test-labels", "", "with --test: a `file` of its labels, as --labels is for DATA")
	f.dataFlags.register(cmd)
	flags.Float64Var(&f.hybrid.Threshold, "threshold", f.hybrid.Threshold, "hybrid: the activation above which the neuron fires")
	flags.Float64Var(&f.hybrid.FalsePositiveFlipRate, "flip-agreeing", f.hybrid.FalsePositiveFlipRate, "hybrid: `fraction` of the agreeing weights to flip on a false positive")
	flags.Float64Var(&f.hybrid.FalseNegativeFlipRate, "flip-differing", f.hybrid.FalseNegativeFlipRate, "hybrid: `fraction` of the differing weights to flip on a false negative")
	f.backendFlags.register(cmd)
	flags.Float64Var(&f.margin, "margin", 0, "perceptron: the minimum distance of a row from the separating hyperplane")
	addSeedFlag(cmd, &o.Seed)
	f.plot.register(cmd, "draw the learning curve and the confusion matrix")
	addJSONFlag(cmd, &f.json)
	cmd.MarkFlagsMutuallyExclusive("holdout", "test")
	return cmd
}

func (f *trainFlags) run(cmd *cobra.Command, path string) error {
	if err := f.chooseRule(cmd); err != nil {
		return err
	}
	set, err := f.readData(cmd, path)
	if err != nil {
		return err
	}
	bar := startProgress("training")
	f.options.Progress = bar.setFraction
	result, err := classify.Train(cmd.Context(), set, f.options)
	bar.stop()
	if err != nil {
		return fmt.Errorf("cannot train on %s: %w", path, err)
	}
	if f.output != "" {
		if err := writeOutput(cmd, f.output, result.Classifier.Write); err != nil {
			return err
		}
	}
	return f.reportResult(cmd, result)
}

// chooseRule sets the kind and the rule in f.options, and rejects flags that would have no effect.
func (f *trainFlags) chooseRule(cmd *cobra.Command) error {
	if f.options.Bias = getOptionalBool(cmd, "bias"); f.model != "auto" {
		f.options.Kind = classify.Kind(f.model)
	}
	if f.options.Hidden > 0 {
		f.options.Network = perceptron.NetworkForm(f.network)
	} else if err := rejectFlags(cmd, "requires --hidden", "network"); err != nil {
		return err
	}
	for _, flag := range []string{"copies", "lambda", "epochs", "hidden"} {
		if cmd.Flags().Changed(flag) && cmd.Flag(flag).Value.String() == "0" {
			return fmt.Errorf("--%s is 0, but must be positive", flag)
		}
	}
	if err := rejectFlags(cmd, "requires --model sine", "lambda"); f.model != "sine" && err != nil {
		return err
	}
	notHybrid := rejectFlags(cmd, "requires --rule hybrid", append(backendOptions, "fractional", "threshold", "flip-agreeing", "flip-differing")...)
	notPerceptron := rejectFlags(cmd, "requires --rule perceptron", "margin")
	switch f.rule {
	case "hybrid":
		backend, err := f.newBackend(cmd)
		f.hybrid.Backend = backend
		f.options.Rule = f.hybrid
		return errors.Join(err, notPerceptron)
	case "perceptron":
		f.options.Rule = classify.Rosenblatt{Margin: f.margin}
		return notHybrid
	}
	return errors.Join(notHybrid, notPerceptron)
}

// readData reads the training data, and any test data with the same encoding.
func (f *trainFlags) readData(cmd *cobra.Command, path string) (*dataset.Set, error) {
	reader, err := f.buildReader(cmd)
	if err != nil {
		return nil, err
	}
	if err := rejectFlags(cmd, "requires --test", "test-labels"); f.testPath == "" && err != nil {
		return nil, err
	}
	set, err := classify.ReadTrainingSet(reader, path, f.options)
	if err != nil || f.testPath == "" {
		return set, err
	}
	if reader.LabelFile = f.testLabelFile; f.testLabelFile != "" {
		reader.LabelColumn = ""
	}
	f.options.Test, err = classify.ReadTestSet(reader, f.testPath, set, f.options)
	return set, err
}
