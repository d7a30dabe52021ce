package classify

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/perceptron"
)

// versionOne pins the format: files like this must stay readable.
const versionOne = `{"format":"qneuron-model","version":1,"model":"quadratic","inputs":2,"copies":2,` +
	`"shape":{"width":2,"height":1},"grey":{"threshold":8,"low":0,"high":16},"labels":["a","b:c","7"],"neurons":[
{"label":"a","threshold":0.5,"signs":"++++"},
{"label":"b:c","threshold":0.25,"signs":"+-+-"},
{"label":"7","threshold":0.1,"signs":"++-+"}
]}
`

func roundTrip(t *testing.T, c *Classifier) string {
	t.Helper()
	var out bytes.Buffer
	if err := c.Write(&out); err != nil {
		t.Fatal(err)
	}
	if reloaded, err := readModel("m", bytes.NewReader(out.Bytes())); err != nil || !reflect.DeepEqual(reloaded.Neurons, c.Neurons) {
		t.Fatalf("%s came back as %+v, %v", &out, reloaded, err)
	}
	return out.String()
}

// roundTripModel returns c as it is after saving and loading, which must not change it.
func roundTripModel(t *testing.T, c *Classifier) *Classifier {
	t.Helper()
	reloaded, err := Read(strings.NewReader(roundTrip(t, c)))
	if err != nil || !reflect.DeepEqual(reloaded, c) {
		t.Fatalf("%+v came back as %+v, %v", c, reloaded, err)
	}
	return reloaded
}

func TestVersionOne(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"m.json": "\ufeff" + versionOne, "list": "{1, -1}"} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	weights, err := LoadWeights("m.json:b:c", WeightOptions{})
	if err != nil {
		t.Fatal(err)
	}
	c, expected := weights.Classifier, []Neuron{{"b:c", perceptron.Quadratic{Weights: hsgs.MustParse("+-+-")}, 0.25}}
	if !reflect.DeepEqual(weights.Neurons, expected) || !reflect.DeepEqual(*c.Grey, dataset.ThresholdRule{Threshold: 8, High: 16}) {
		t.Errorf("read %+v of %+v", weights.Neurons, c)
	}
	if got := roundTrip(t, c); got != strings.NewReplacer(`"version":1`, `"version":2`, "\n", "").Replace(versionOne)+"\n" {
		t.Errorf("wrote %s", got)
	}
	for arg, expected := range map[string]bool{"m.json": true, "m.json:7": true, "list": false, "+-": false, ".": false} {
		if IsModelFile(arg) != expected {
			t.Errorf("IsModelFile(%q) is not %v", arg, expected)
		}
	}
	for arg, expected := range map[string]string{"m.json": "as in m.json:a", "m.json:z": "only for a, b:c, 7"} {
		if _, err := LoadWeights(arg, WeightOptions{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", arg, err, expected)
		}
	}
}

// The first release wrote the models in testdata/v1. expected.json has its predictions
// for every row of digits.csv, and its activations for the first three.
func TestReleasedModelsPredictTheSame(t *testing.T) {
	var released map[string]struct {
		Predictions []int       `json:"predictions"`
		Activations [][]float64 `json:"activations"`
	}
	data, err := os.ReadFile("testdata/v1/expected.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &released); err != nil || len(released) != 4 {
		t.Fatalf("read %d models, error %v", len(released), err)
	}
	for name, expected := range released {
		c, err := Load("testdata/v1/" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		set, err := c.ReadData(dataset.Reader{}, "../examples/data/digits.csv")
		if err != nil {
			t.Fatal(err)
		}
		predictions, err := c.Predict(t.Context(), perceptron.Formula{}, set.Vectors, 0)
		if err != nil || len(predictions) != len(expected.Predictions) {
			t.Fatalf("%s: %d predictions, error %v", name, len(predictions), err)
		}
		for i, p := range predictions {
			if p.Class != expected.Predictions[i] || i < len(expected.Activations) && !floats.EqualApprox(p.Activations, expected.Activations[i], 1e-9) {
				t.Fatalf("%s: row %d gives %+v, expected class %d", name, i, p, expected.Predictions[i])
			}
		}
	}
}

func TestWeightsReadMatchingInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("m.json", []byte(versionOne), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		weights, input string
		options        WeightOptions
		expected       string
	}{
		{"+-", "1,-1", WeightOptions{}, "1 +- 0.5 [+-]"},
		{"all/2", "all/2", WeightOptions{Many: true}, "4 0 0.5 [++ +- -+ --]"},
		{"0.5,2", "+-", WeightOptions{Kind: Sine, Lambda: 1, Many: true}, "1 0.5,2 0.5 [+-]"},
		{"m.json:7", "3,12", WeightOptions{}, "1 7 0.1 [+-+-]"}, // binarized at 8, then copied
		{"+-", "+-+", WeightOptions{}, "--input +-+ has 3 entries but --weights +- has 2"},
		{"+-", "+-", WeightOptions{Kind: Classical}, `a vector of weights makes a quadratic, phase, amplitude, sine or sign neuron, not "classical"`},
	} {
		var inputs *Inputs
		weights, err := LoadWeights(test.weights, test.options)
		if err == nil {
			inputs, err = weights.ReadInputs(test.input)
		}
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d %s %g %v", len(weights.Neurons), weights.Neurons[0].Label, weights.Neurons[0].Threshold, inputs.Vectors)
		}
		if got != test.expected {
			t.Errorf("%s against %s: got %s, expected %s", test.input, test.weights, got, test.expected)
		}
	}
}

func TestMalformedFiles(t *testing.T) {
	for _, c := range [][3]string{
		{`"version":1`, `"version":3`, "has version 3"},
		{`"version":1`, `"version":"1"`, `field "version": unexpected JSON string`},
		{`qneuron-model`, `other`, "not a model file"},
		{`"copies":2`, `"copies":0`, `"copies" cannot be 0`},
		{`"++-+"`, `"++-"`, `neuron 3: "signs" has 3 entries, not 4`},
		{`"++-+"`, `"++x+"`, "neuron 3: entry 3"},
		{`"threshold":0.25,`, ``, `neuron 2: "threshold" is missing`},
		{`0.25`, `2.5`, "not from 0 to 1"},
		{`0.25`, `null`, `m:3:28: field "neurons/1/threshold": null is not allowed`},
		{`"signs":"+-+-"`, `"weights":[1,null]`, `field "neurons/1/weights/1": null is not allowed`},
		{`"copies":2`, `"copies":2,"notation":"octal"`, `"notation" cannot be "octal"`},
		{versionOne, "[1]", "m:1:1: not a model file"},
		{`"label":"a"`, `"label":"7"`, "does not match"},
		{"\n]}", "", "m:5:1: not a model file"},
	} {
		if _, err := readModel("m", strings.NewReader(strings.Replace(versionOne, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, expected %q", c[1], err, c[2])
		}
	}
}

func FuzzModelFile(f *testing.F) {
	f.Add([]byte(versionOne))
	for _, kind := range []string{"sine", "sign", "classical"} {
		f.Add([]byte(`{"format":"qneuron-model","version":1,"model":"` + kind + `","inputs":2,"copies":1,"labels":["0","1"],` +
			`"neurons":[{"label":"1","threshold":0.5,"lambda":2,"weights":[0.5,-1]}]}`))
	}
	f.Add([]byte(`{"format":"qneuron-model","version":2,"model":"phase","inputs":1,"copies":1,"bias_inputs":1,"angle_range":3,"logit_scale":9,` +
		`"scaling":{"low":[0],"high":[2]},"labels":["0","1"],"network":"dynamic","hidden":[[1,2],[3,4]],"neurons":[{"label":"1","threshold":0.5,"weights":[0.5,-1]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := readModel("m", bytes.NewReader(data))
		if err != nil {
			return
		}
		roundTrip(t, c)
		predictions, err := c.Predict(t.Context(), perceptron.Formula{}, []hsgs.Vector{hsgs.Ones(c.InputCount)}, 0)
		if err == nil && predictions[0].Class >= len(c.Classes()) {
			t.Fatalf("predicted class %d of %v", predictions[0].Class, c.Classes())
		}
	})
}
