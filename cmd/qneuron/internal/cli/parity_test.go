package cli

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
	"github.com/qneuron/qneuron/transpile"
)

// checkCommand compares expected with the values of key in the command's JSON, one for each row.
func checkCommand[T any](t *testing.T, line, key string, expected ...T) {
	t.Helper()
	var stdout bytes.Buffer
	if err := executeCommand(t.Context(), strings.Fields(line+" --json"), nil, &stdout, io.Discard); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	var rows []map[string]any
	testkit.Must(0, json.Unmarshal([]byte("["+strings.Trim(stdout.String(), "[]\n")+"]"), &rows))
	actual := make([]T, len(rows))
	for i, row := range rows {
		testkit.Must(0, json.Unmarshal(testkit.Must(json.Marshal(row[key])), &actual[i]))
	}
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Errorf("%s: %s differs (-Go +command):\n%s", line, key, diff)
	}
}

// TestCommandsMatchTheGoAPI uses default options and one seed on both sides.
// python/tests/test_parity.py compares the commands with the Python package.
func TestCommandsMatchTheGoAPI(t *testing.T) {
	directory := t.TempDir()
	testkit.Must(0, os.CopyFS(directory, os.DirFS("../../../../examples/data")))
	t.Chdir(directory)
	ctx, options := t.Context(), sim.Options{Shots: 1024, Seed: 7}
	const demoFlags = " --device conf_demo.json --calibration props_demo.json"
	demo := testkit.Must(device.Load("conf_demo.json", "props_demo.json", device.Options{}))

	file := testkit.Must(qasm.ReadFile(ctx, "circuit.qasm", qasm.Options{}))
	checkCommand(t, "run circuit.qasm --seed 7", "counts", testkit.Must(sim.Run(ctx, file, options)).Counts.Map())
	transpiled := testkit.Must(transpile.Run(ctx, file, demo, transpile.Options{})).Circuit
	checkCommand(t, "count circuit.qasm"+demoFlags, "gates", transpiled.Count().Gates)
	checkCommand(t, "run circuit.qasm --seed 7 --noise"+demoFlags, "counts", testkit.Must(sim.Run(ctx, testkit.Must(noise.Apply(transpiled, demo, noise.Options{})), options)).Counts.Map())

	ansatz := testkit.Must(qasm.ReadFile(ctx, "ansatz.qasm", qasm.Options{}))
	swept := testkit.Must(sim.Sweep(ctx, ansatz, [][]float64{{1, 0}, {2, 0}}, sim.SweepOptions{Options: options}))
	checkCommand(t, "sweep ansatz.qasm --vary theta=1,2 --vary phi=0 --seed 7", "counts", swept[0].Counts.Map(), swept[1].Counts.Map())

	input, model := hsgs.MustParse("-+++"), perceptron.Quadratic{Weights: hsgs.MustParse("--++")}
	compiled := testkit.Must(compile.Neuron(ctx, model, input, demo, compile.Options{})).Circuit
	checkCommand(t, "compile -i -+++ -w --++"+demoFlags, "qasm", testkit.Must(qasm.String(compiled, qasm.V3)))
	sampled := testkit.Must(perceptron.Activations(ctx, perceptron.Shots(100), []perceptron.Model{model}, testkit.Must(dataset.Vectors("all/4")).Vectors, 7))
	checkCommand(t, "batch -i all/4 -w --++ --shots 100 --seed 7", "sampled", slices.Concat(sampled...)...)

	trained := testkit.Must(classify.Train(ctx, testkit.Must(dataset.Labelled("cross.csv")), classify.Options{Seed: 7, Holdout: 0.2}))
	checkCommand(t, "train cross.csv --seed 7 -o model.json", "classes", trained.Classifier.Classes())
	var activations [][]float64
	for _, p := range testkit.Must(trained.Classifier.Predict(ctx, perceptron.Shots(100), testkit.Must(dataset.Labelled("cross.csv")).Vectors, 7)) {
		activations = append(activations, p.Activations)
	}
	checkCommand(t, "classify model.json cross.csv --shots 100 --seed 7", "activations", activations)

	pattern := testkit.Must(dataset.Vector("digit.png"))
	recall := testkit.Must(testkit.Must(perceptron.NewHopfield(pattern)).Recall(ctx, pattern, perceptron.RecallOptions{Flip: 0.2, Temperature: 0.9, Seed: 7}))
	checkCommand(t, "hopfield digit.png --temperature 0.9 --seed 7", "state", recall.State.String())

	sweep := capacity.Sweep{Experiments: []capacity.Experiment{{Model: capacity.Sign{}, Inputs: 10}}, Trials: 100, Seed: 7}
	checkCommand(t, "capacity measure sign --inputs 10 --seed 7 --checkpoint trials.jsonl", "capacity", testkit.Must(sweep.Run(ctx, capacity.Options{}))[0].Capacity.Load)
}
