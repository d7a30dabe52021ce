package counts_test

import (
	"encoding/json/v2"
	"fmt"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
)

func Example() {
	all, err := counts.Read("job.json", strings.NewReader(`{"0": 730, "1": 270}`))
	if err != nil {
		log.Fatal(err)
	}
	corrected, err := all[0].CorrectedActivation([]counts.Readout{{Read1Given0: 0.03, Read0Given1: 0.01}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n%.3f\n", all[0].Activation(), corrected)
	// Output:
	// {0.270 0.243 0.298}
	// {0.250 0.222 0.280}
}

func readString(text string) ([]counts.Counts, error) {
	return counts.Read("f", strings.NewReader(text))
}

// Each file holds three shots of a circuit with registers m[1] and c[3], in which c read 001, 001 and 010.
var equivalentFiles = []string{
	`{"001": 2, "010": 1}`,
	"\ufeff{\r\n'001': 2.0,\r\n'010': 1}\r\n",
	`{"001 0": 1, "001 1": 1, "010 1": 1}`,
	`{"0010": 1, "0011": 1, "0101": 1}`,
	`{"0x2": 2, "0x5": 1}`,
	`{"seed": 1, "counts": {"001": 2, "010": 1}}`,
	`[{"001": 2, "010": 1}]`,
	`{"a.qasm": {"001": 2, "010": 1}}`,
	`{"results": [{"data": {"counts": {"0x2": 2, "0x5": 1}}}]}`,
	`{"results": [{"data": {"c": {"samples": ["0x1", "0x2", "0x1"], "num_bits": 3}, "m": {"samples": ["0x0", "0x0", "0x1"]}}}]}`,
	`{"results": [{"data": {"c": {"samples": ["0x1", "0x2", "0x1"]}}, "metadata": {}}], "metadata": {"version": 2}}`,
	`{"results": [{"data": {"data": {"samples": ["0x0", "0x0", "0x0"]}, "c": {"samples": ["0x1", "0x2", "0x1"]}}}]}`,
	`{"schema_version": "v2.0", "data": [{"results": {"c": {"dtype": "bool", "shape": [3, 3], "data": "eJwLZAAAAKQAUg=="}}}]}`,
	`{"__type__": "PrimitiveResult", "__value__": {"pub_results": [{"__type__": "SamplerPubResult", "__value__": {"data": {"__type__": "DataBin", "__value__": {"shape": [],
	 "fields": {"c": {"__type__": "BitArray", "__value__": {"num_bits": 3, "array": {"__type__": "ndarray", "__value__": "eJyb7BfqGxDJyFDGUK2eklqcXKRupaBeU2qorqOgnpZfVFKUmBefX5SSChJ3S8wpTgWKF2ckFqQC+RrGOgqGmjoKtQpkAy5GJkYAyRwbuw=="}}}}}}}}]}}`,
	"outcome,count\n001,2\n010,1\n",
	"Results of Monday\r,Count,Outcome,note\r0,2,001,a\r1,1,010,b",
	"\ufeff'001;2;\r\n\r\n\"010\";1.0;",
	"circuit\toutcome\tcount\na\t001 0\t2\na\t010 1\t1",
}

func newTwoRegisterCircuit() *circuit.Circuit { return circuit.New(1).Bits("m", 1).Bits("c", 3) }

func TestEveryFormGivesTheSameCounts(t *testing.T) {
	for _, text := range equivalentFiles {
		all, err := readString(text)
		if err != nil || len(all) != 1 {
			t.Errorf("%s: %v, %v", text, all, err)
			continue
		}
		got, err := all[0].Register(newTwoRegisterCircuit(), "c")
		if err != nil || !maps.Equal(got.Outcomes.Map(), map[string]int{"001": 2, "010": 1}) {
			t.Errorf("%s: %v, %v", text, got.Outcomes, err)
		}
	}
}

func TestBatchesKeepTheirOrderAndNames(t *testing.T) {
	all, err := readString("{\"b\": {\"1\": 1},\n \"a\": {\"0\": 2}}\n{\"1\": 3}")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range all {
		got = append(got, fmt.Sprint(c.Name, "@", c.Position, "=", c.Shots()))
	}
	if expected := "b@f:1:2=1 a@f:2:2=2 @f:3:1=3"; strings.Join(got, " ") != expected {
		t.Errorf("got %v, expected %s", got, expected)
	}
}

func TestErrorsNameThePosition(t *testing.T) {
	for text, expected := range map[string]string{
		"":                          "f:1:1: the file contains no counts",
		"[]":                        "f:1:1: the file contains no counts",
		"{}":                        "f:1:1: the counts contain no shots",
		"{\"0\": 1,\n \"1\": 0.25}": `f:2:2: outcome "1" has the value 0.25, expected a shot count`,
		"1,2\n10,1":                 `f:2:1: outcome "10" differs in width from "1"`,
		"0,many\n1,1":               `f:1:1: outcome "0" has the value many`,
		"0,1\n1":                    "f:2:1: the row has 1 column,",
		`{"data": [{"results": {"c": {"dtype": "bool", "shape": [9, 3], "data": "eJwDAAAAAAE="}}}]}`: "0 bytes are too few for the shape [9 3]",
		`{"0": 1, "2": 1}`:          `f:1:10: "2" is not an outcome`,
		`{"0": 1, "10": 1}`:         `f:1:10: outcome "10" differs in width from "0"`,
		`{"0": 1, "0": 1}`:          `f:1:10: duplicate outcome "0"`,
		`{"0": 1 "1": 1}`:           "f:1:9: invalid JSON",
		strings.Repeat("[", 20_000): "max depth",
		`{"0": 1, "1"`:              "f:1:13: invalid JSON: unexpected EOF",
		`{"0": "17"}`:               `outcome "0" has the value "17",`,
		`{"0": null}`:               `outcome "0" has the value null,`,
		`{"data": {"c": {"samples": ["0x1", 2]}}}`:                    `f:1:36: "2" is not an outcome`,
		`{"data": {"c": {"samples": ["0x1"]}, "m": {"samples": []}}}`: `register "c" has 1 samples, but "m" has 0`,
		`{"11111": 1}`:                                         "f:1:1: the counts belong to another circuit: they have bit[5], but the circuit measures c[3] m[1]",
		`{"1 111": 1}`:                                         "another circuit",
		`{"data": {"c": {"bits": 1}}}`:                         `f:1:11: register "c" has no "samples" array`,
		`{"data": {"meas": {"samples": ["0x1"]}}}`:             "they have meas[1]",
		`{"data": {"c": {"samples": ["0x8"], "num_bits": 3}}}`: "f:1:29: 0x8 does not fit in 3 bits",
	} {
		all, err := readString(text)
		if err == nil {
			_, err = all[0].Register(newTwoRegisterCircuit(), "c")
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40s: got %v, expected %q", text, err, expected)
		}
	}
}

func TestCorrectedIntervalCoversTheTrueValue(t *testing.T) {
	const trials, shots, trueValue = 400, 500, 0.3
	rng, readouts := rand.New(rand.NewPCG(1, 1)), []counts.Readout{{Read1Given0: 0.02, Read0Given1: 0.2}, {Read1Given0: 0.1, Read0Given1: 0.05}}
	covered, mean := 0, 0.0
	for range trials {
		histogram := map[string]int{}
		for range shots {
			outcome := 3
			if rng.Float64() > trueValue {
				outcome = rng.IntN(2)
			}
			for bit, r := range readouts {
				if rng.Float64() < [2]float64{r.Read1Given0, r.Read0Given1}[outcome>>bit&1] {
					outcome ^= 1 << bit
				}
			}
			histogram[fmt.Sprintf("%02b", outcome)]++
		}
		file, _ := json.Marshal(histogram)
		all, err := readString(string(file))
		if err != nil {
			t.Fatal(err)
		}
		estimate, err := all[0].CorrectedActivation(readouts)
		if err != nil {
			t.Fatal(err)
		}
		mean += estimate.Value / trials
		if estimate.Low <= trueValue && trueValue <= estimate.High {
			covered++
		}
	}
	if math.Abs(mean-trueValue) > 0.005 || covered < 0.92*trials || covered > 0.98*trials {
		t.Errorf("mean %v, and %d of %d intervals cover %v", mean, covered, trials, trueValue)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range equivalentFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		all, err := readString(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Fatalf("%q does not name the file", err)
			}
			return
		}
		if c, err := all[0].Register(newTwoRegisterCircuit(), "c"); err == nil && c.Shots() != all[0].Shots() {
			t.Fatal("shots were lost")
		}
	})
}

func BenchmarkReadSamples(b *testing.B) {
	file := `{"results": [{"data": {"c": {"samples": [` + strings.Repeat(`"0x1", "0x0", `, 100_000) + `"0x1"], "num_bits": 1}}}]}`
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		if _, err := counts.Read("f", strings.NewReader(file)); err != nil {
			b.Fatal(err)
		}
	}
}

func TestCSVIsNotMisread(t *testing.T) {
	for content, expected := range map[string]string{
		"outcome,shots,count\n0,10,7\n1,10,3\n": "map[0:7 1:3]",
		",0\n0,7\n1,3\n":                        "map[0:7 1:3]",
		"0,976\n1,1,024\n":                      "without grouped digits",
		"0;24\n1;1.000\n":                       "could be a decimal mark or group thousands",
	} {
		all, err := counts.Read("x", strings.NewReader(content))
		actual := fmt.Sprint(err)
		if err == nil {
			actual = fmt.Sprint(all[0].Outcomes.Map())
		}
		if !strings.Contains(actual, expected) {
			t.Errorf("%q: got %s, expected %s", content, actual, expected)
		}
	}
}
