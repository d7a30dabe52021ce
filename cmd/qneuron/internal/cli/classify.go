package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/perceptron"
)

type classifyFlags struct {
	dataFlags
	backendFlags
	variantFlags
	output                tableFlags
	plot                  plotFlag
	shard                 shardFlag
	seed                  uint64
	formula, ignoreLabels bool
}

func newClassifyCommand() *cobra.Command {
	var f classifyFlags
	cmd := &cobra.Command{
		Use:   "classify MODEL DATA",
		Short: "Apply a trained model to data",
		Long: `Simulate the model's neurons on each vector of DATA, and print the predictions.
If DATA has labels, also print the accuracy and the confusion matrix. --csv, --json
and -o add every activation, and --json the scores and probabilities of the classes.

DATA is one vector or image, or a table, a .npy array or a directory of them.
Values are encoded as in training. A model of one label against several others
predicts 1 for that label and 0 for the rest.`,
		Example: `  qneuron train digits.csv --positive 7 --copies 1 -o seven.json
  qneuron classify seven.json seven.png
  qneuron classify seven.json new_digits.csv --shots 1000 -o predictions.csv`,
		Args: requireArguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.dataFlags.register(cmd)
	flags.BoolVar(&f.ignoreLabels, "ignore-labels", false, "ignore the data's labels, which may then be unknown to the model")
	flags.BoolVar(&f.formula, "formula", false, "compute activations in closed form, which is faster than simulating")
	f.variantFlags.register(cmd)
	f.backendFlags.register(cmd)
	addSeedFlag(cmd, &f.seed)
	f.shard.register(cmd, "data")
	f.plot.register(cmd, "draw the confusion matrix")
	f.output.register(cmd)
	return cmd
}

// classification is a model's predictions for a set.
type classification struct {
	model       *classify.Classifier
	set         *dataset.Set
	predictions []classify.Prediction
	score       *score // nil without labels
}

func (f *classifyFlags) run(cmd *cobra.Command, modelPath, dataPath string) error {
	model, err := classify.Load(modelPath)
	if err != nil {
		return err
	}
	backend, err := f.selectBackend(cmd, model.Kind)
	if err != nil {
		return err
	}
	for k := range model.Neurons {
		if model.Neurons[k].Model, err = f.configureModel(cmd, model.Neurons[k].Model); err != nil {
			return err
		}
	}
	c := &classification{model: model}
	if c.set, err = f.readData(cmd, model, dataPath); err != nil {
		return err
	}
	first, end, err := f.shard.selectRange(cmd, len(c.set.Vectors), f.shots)
	if err != nil {
		return err
	}
	if end-first < len(c.set.Vectors) {
		indices := make([]int, end-first)
		for i := range indices {
			indices[i] = first + i
		}
		c.set = c.set.Subset(indices)
	}
	if err := c.predictRows(cmd.Context(), backend, f.seed, first); err != nil {
		return err
	}
	if f.shots > 0 && !cmd.Flags().Changed("seed") {
		printNote(cmd, "seed %d", f.seed)
	}
	if err := f.writeResult(cmd, c); err != nil {
		return err
	}
	return f.plot.save(func() chart.Figure {
		return chart.Figure{Panels: []chart.Panel{c.score.buildConfusionPanel("Confusion matrix", getClassNames(model))}}
	})
}

func (f *classifyFlags) selectBackend(cmd *cobra.Command, kind classify.Kind) (perceptron.Backend, error) {
	switch {
	case kind == classify.Classical:
		return perceptron.Formula{}, rejectFlags(cmd, "requires a quantum neuron, but the model is classical", backendOptions...)
	case f.formula:
		return perceptron.Formula{}, rejectFlags(cmd, "and --formula are mutually exclusive", backendOptions...)
	}
	return f.newBackend(cmd)
}

func (f *classifyFlags) readData(cmd *cobra.Command, model *classify.Classifier, path string) (*dataset.Set, error) {
	reader, err := f.buildReader(cmd)
	if err != nil {
		return nil, err
	}
	reader.IgnoreLabels = f.ignoreLabels
	set, err := model.ReadData(reader, path)
	if err == nil && set.Labels == nil && f.plot.path != "" {
		return nil, errors.New("--plot draws the confusion matrix, which needs labeled data")
	}
	return set, err
}

func (c *classification) predictRows(ctx context.Context, backend perceptron.Backend, seed uint64, firstRow int) (err error) {
	bar := startProgress("classifying")
	defer bar.stop()
	if _, isFormula := backend.(perceptron.Formula); !isFormula {
		backend = perceptron.Shard{Backend: backend, FirstInput: firstRow, Progress: bar.setCount}
	}
	c.predictions, err = c.model.PredictSet(ctx, backend, c.set, seed)
	for _, p := range c.predictions {
		for k, activation := range p.Activations {
			p.Activations[k] = roundSignificant(activation)
		}
	}
	if err != nil || c.set.Labels == nil {
		return err
	}
	confusion, err := c.model.Compare(c.predictions, c.set.Labels)
	c.score = newScore(confusion)
	return err
}

func (f *classifyFlags) writeResult(cmd *cobra.Command, c *classification) error {
	printSummary := f.output.path != "" && f.output.path != "-"
	var err error
	switch {
	case f.output.isJSON():
		err = writeOutput(cmd, f.output.path, c.writeJSON)
	case f.output.path != "" || f.output.csv:
		err = f.output.write(cmd, c.buildTable(true))
	default:
		printSummary, err = true, f.output.write(cmd, c.buildTable(c.score == nil || len(c.model.Neurons) == 1))
		if c.score != nil {
			printf(cmd.OutOrStdout(), "\n")
		}
	}
	if err != nil || !printSummary || c.score == nil {
		return err
	}
	printf(cmd.OutOrStdout(), "%v\n", c.score)
	return c.score.writeConfusion(cmd.OutOrStdout(), getClassNames(c.model))
}

// convertLabels returns labels as numbers if all of them are, so that they are
// written without quotes.
func convertLabels(labels []string) []any {
	numeric := !slices.ContainsFunc(labels, func(label string) bool {
		var number float64
		return label == "null" || json.Unmarshal([]byte(label), &number) != nil
	})
	typed := make([]any, len(labels))
	for i, label := range labels {
		if typed[i] = label; numeric {
			typed[i] = json.Number(label)
		}
	}
	return typed
}

func (c *classification) buildTable(withActivations bool) *table {
	t := &table{columns: []string{"name", "prediction"}}
	if c.score != nil {
		t.columns = append(t.columns, "label")
	}
	if len(c.model.Neurons) == 1 {
		t.columns = append(t.columns, "activation")
	} else if withActivations {
		for k := range c.model.Neurons {
			t.columns = append(t.columns, "activation_"+c.model.Labels[k])
		}
	}
	classes, labels := convertLabels(c.model.Classes()), convertLabels(c.set.Labels)
	for i, p := range c.predictions {
		row := []any{c.set.Names[i], classes[p.Class]}
		if c.score != nil {
			row = append(row, labels[i])
		}
		for _, activation := range p.Activations[:len(t.columns)-len(row)] {
			row = append(row, activation)
		}
		t.addRow(row...)
	}
	return t
}

func (c *classification) writeJSON(w io.Writer) error {
	out := struct {
		Classes       []any       `json:"classes"`
		Names         []string    `json:"names"`
		Predictions   []any       `json:"predictions"`
		Activations   [][]float64 `json:"activations"`
		Scores        [][]float64 `json:"scores"`
		Probabilities [][]float64 `json:"probabilities,omitempty"`
		*score
	}{Classes: convertLabels(c.model.Classes()), Names: c.set.Names, score: c.score}
	for _, p := range c.predictions {
		out.Predictions, out.Activations = append(out.Predictions, out.Classes[p.Class]), append(out.Activations, p.Activations)
		if out.Scores = append(out.Scores, p.Scores); c.model.LogitScale > 0 {
			out.Probabilities = append(out.Probabilities, c.model.ComputeProbabilities(p))
		}
	}
	return writeJSON(w, out)
}
