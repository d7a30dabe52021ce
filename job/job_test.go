package job

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
)

func TestManifestRoundTrip(t *testing.T) {
	written := testkit.Must(New([]string{"a", "b", "c"}, []string{"v", "w"}))
	directory := filepath.Join(t.TempDir(), "job")
	err := written.Write(t.Context(), directory, qasm.V2, func(input, weights int) (*circuit.Circuit, error) {
		return circuit.New(1 + 10*input + weights), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	loaded := testkit.Must(Load(directory))
	if diff := cmp.Diff(written, loaded); diff != "" {
		t.Error(diff)
	}
	entry := loaded.Circuits[5]
	if c := testkit.Must(qasm.ReadFile(t.Context(), filepath.Join(directory, entry.File), qasm.Options{})); entry.Input != "c" || entry.Weights != "w" || c.Qubits() != 22 {
		t.Errorf("the last entry is %v, with %d qubits", entry, c.Qubits())
	}
}

func TestFailedWriteLeavesNoFiles(t *testing.T) {
	parent, broken := t.TempDir(), errors.New("broken")
	err := testkit.Must(New([]string{"a", "b"}, []string{"w"})).Write(t.Context(), filepath.Join(parent, "job"), qasm.V3,
		func(input, _ int) (*circuit.Circuit, error) { return circuit.New(1), []error{nil, broken}[input] })
	if left := testkit.Must(os.ReadDir(parent)); !errors.Is(err, broken) || len(left) > 0 {
		t.Errorf("error %v, and %v left", err, left)
	}
}

// The directory testdata/v1 and the results for v1_counts.json were written by commit
// 0333387. Users keep such directories, so every later version must agree.
func TestVersion1BatchGivesTheSameResults(t *testing.T) {
	manifest := testkit.Must(Load("testdata/v1"))
	expectedManifest := &Manifest{"demo", []string{"near", "same"}, []string{"--++"}, []Entry{{"0000.qasm", "near", "--++"}, {"0001.qasm", "same", "--++"}}}
	if diff := cmp.Diff(expectedManifest, manifest); diff != "" {
		t.Error(diff)
	}
	var rows []struct {
		Shots                                                                                         int
		Ideal, Predicted, Measured, MeasuredLow, MeasuredHigh, Corrected, CorrectedLow, CorrectedHigh float64
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile("testdata/v1_results.json")), &rows, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	var expected []Comparison
	for _, r := range rows {
		expected = append(expected, Comparison{r.Shots, r.Ideal, counts.Estimate{Value: r.Measured, Low: r.MeasuredLow, High: r.MeasuredHigh},
			r.Predicted, counts.Estimate{Value: r.Corrected, Low: r.CorrectedLow, High: r.CorrectedHigh}, nil, ""})
	}
	actual := testkit.Must(manifest.Compare(t.Context(), testkit.Must(counts.Load("testdata/v1_counts.json")), loadDemoDevice(), func(entry Entry) (*circuit.Circuit, error) {
		return qasm.ReadFile(t.Context(), filepath.Join("testdata/v1", entry.File), qasm.Options{})
	}))
	if diff := cmp.Diff(expected, actual, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}

func TestPrepareCompilesOnlyWhatDoesNotFit(t *testing.T) {
	target := &Target{Device: loadDemoDevice()}
	native := circuit.New(2).SX(0).CZ(0, 1).MeasureAll()
	if prepared := testkit.Must(target.Prepare(t.Context(), Program{Circuit: native})); prepared.Circuit != native {
		t.Error("a native circuit was compiled again")
	}
	prepared := testkit.Must(target.Prepare(t.Context(), Program{Circuit: circuit.New(2).H(0).CX(0, 1).MeasureAll()}))
	if cost := prepared.Cost(); target.Check(prepared.Circuit) != nil || cost.TwoQubitGates != 1 || cost.Estimate == nil || len(cost.InitialLayout) != 2 {
		t.Errorf("the Bell circuit has the cost %+v", cost)
	}
}

func TestNilTargetKeepsTheLogicalCircuit(t *testing.T) {
	var target *Target
	compiled := testkit.Must(target.Compile(t.Context(), Program{Input: hsgs.MustParse("-+++"), Model: perceptron.Quadratic{Weights: hsgs.MustParse("--++")}}))
	if result := testkit.Must(compiled.Simulate(t.Context(), nil, sim.Options{Activation: true})); math.Abs(result.Activation-0.25) > 1e-12 {
		t.Errorf("the activation is %v, expected 0.25", result.Activation)
	}
	if _, err := compiled.Simulate(t.Context(), &noise.Options{}, sim.Options{}); err == nil || !strings.Contains(err.Error(), "requires a calibrated device") {
		t.Errorf("got error %v", err)
	}
}

func loadDemoDevice() *device.Device {
	return testkit.Must(device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{}))
}

// Counts at exactly the rate Read1Given0 must be corrected to an activation of 0.
func TestCompareUsesTheMeasuredQubit(t *testing.T) {
	d := loadDemoDevice()
	for q := range 3 {
		errorRate := d.Qubit(q).Read1Given0
		ones := int(math.Round(errorRate * 1e9))
		returned := testkit.Must(counts.Read("counts", strings.NewReader(fmt.Sprintf(`{"0": %d, "1": %d}`, int(1e9)-ones, ones))))
		got := testkit.Must(Compare(t.Context(), circuit.NewPhysical(3).MeasureInto(circuit.Output, circuit.Qubit(q)), returned[0], d))
		if got.Ideal != 0 || got.Corrected.Value > 1e-8 || got.Corrected.High == 0 || math.Abs(got.Predicted-errorRate) > 1e-12 {
			t.Errorf("qubit %d, readout error %v: %+v", q, errorRate, got)
		}
	}
}
