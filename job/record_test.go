package job

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
)

func expectError(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got error %v, expected %q", err, expected)
	}
}

func planCircuits(t *testing.T, shotCount int, circuits ...*circuit.Circuit) (*Record, error) {
	experiment := Experiment{ShotCount: shotCount}
	for _, c := range circuits {
		experiment.Programs = append(experiment.Programs, Program{Circuit: c})
	}
	return experiment.Plan(t.Context(), &Target{Device: loadDemoDevice()}, nil)
}

func newCoinCircuit() *circuit.Circuit { return circuit.New(1).SX(0).MeasureInto(circuit.Output, 0) }

// lossyBackend creates jobs, loses the responses, and lists the jobs only once isListing is set.
type lossyBackend struct {
	Simulator
	path         string
	requestCount int
	isListing    bool
}

func (b *lossyBackend) Submit(context.Context, *Request) (string, error) {
	if b.requestCount++; testkit.Must(LoadRecord(b.path)).Jobs[0].State != Submitting {
		panic("the record was not saved before the request")
	}
	return "", errors.New("timeout")
}

func (b *lossyBackend) Find(_ context.Context, tag string) (string, error) {
	if b.isListing {
		return tag, nil
	}
	return "", nil
}

func TestUnknownOutcomeIsRepeatedOnlyOnRequest(t *testing.T) {
	record := testkit.Must(planCircuits(t, 100, newCoinCircuit()))
	backend := &lossyBackend{path: filepath.Join(t.TempDir(), "run.json")}
	synctest.Test(t, func(t *testing.T) {
		for attempt, expectedCount := range []int{1, 1, 2} {
			if err := record.Submit(t.Context(), backend, backend.path, attempt == 2); !errors.Is(err, ErrUnknownOutcome) || backend.requestCount != expectedCount {
				t.Errorf("attempt %d: got %v after %d requests", attempt, err, backend.requestCount)
			}
		}
		backend.isListing = true
		if err := record.Submit(t.Context(), backend, backend.path, true); err != nil || backend.requestCount != 2 || testkit.Must(LoadRecord(backend.path)).Jobs[0].State != Queued {
			t.Errorf("got %v after %d requests", err, backend.requestCount)
		}
	})
	expectError(t, testkit.Must(planCircuits(t, 101, newCoinCircuit())).Submit(t.Context(), backend, backend.path, false), "records another experiment")
}

func TestJobsStayWithinTheLimits(t *testing.T) {
	conditional := circuit.New(2).MeasureInto(circuit.Output, 0)
	for range 1000 {
		conditional.If(0).X(1).End()
	}
	slow := circuit.New(1).Apply(circuit.Delay, 0, 1).MeasureAll()
	for _, test := range []struct {
		shotCount, expectedJobCount int
		circuit                     *circuit.Circuit
	}{{100, 1, newCoinCircuit()}, {4e6, 2, newCoinCircuit()}, {25e6 + 1, 9, newCoinCircuit()}, {1, 2, conditional}, {1500, 2, slow}} {
		record := testkit.Must(planCircuits(t, test.shotCount, test.circuit, test.circuit, test.circuit))
		var shotCounts [3]int
		for _, j := range record.Jobs {
			for k := range j.CircuitCount {
				shotCounts[j.FirstCircuit+k] += j.ShotCount
			}
			if j.CircuitCount*j.ShotCount > maxExecutions || j.Seconds > maxJobSeconds {
				t.Errorf("%+v exceeds a limit", j)
			}
		}
		if len(record.Jobs) != test.expectedJobCount || shotCounts != [3]int{test.shotCount, test.shotCount, test.shotCount} {
			t.Errorf("%d shots: %d jobs run %v shots", test.shotCount, len(record.Jobs), shotCounts)
		}
	}
	_, err := planCircuits(t, 1, circuit.New(1).X(0))
	expectError(t, err, "has no measurement")
}

func TestShotsOfSeveralJobsAreSummed(t *testing.T) {
	const shotCount = 25e6
	record, path := testkit.Must(planCircuits(t, shotCount, newCoinCircuit())), filepath.Join(t.TempDir(), "run.json")
	backend := Simulator{}
	if err := errors.Join(record.Submit(t.Context(), backend, path, false), record.Wait(t.Context(), backend, path, nil)); err != nil {
		t.Fatal(err)
	}
	result := testkit.Must(testkit.Must(LoadRecord(path)).Compare(t.Context(), nil))[0]
	if result.ShotCount != shotCount || math.Abs(result.Measured.Value-0.5) > 1e-3 || string(record.Jobs[1].Counts[0]) == string(record.Jobs[2].Counts[0]) {
		t.Errorf("got %+v", result)
	}
}

// Users keep records, so every later version must read this one.
func TestVersion1Record(t *testing.T) {
	result := testkit.Must(testkit.Must(LoadRecord("testdata/v1_record.json")).Compare(t.Context(), nil))[0]
	if result.ShotCount != 4096 || math.Abs(result.Ideal-0.25) > 1e-9 || result.Mitigated.Low > 0.25 || result.Mitigated.High < 0.25 || result.Warning != "" {
		t.Errorf("got %+v", result)
	}
	original := string(testkit.Must(os.ReadFile("testdata/v1_record.json")))
	for _, edit := range [][3]string{
		{`"version": 1`, `"version": 2`, "has version 2"}, {`"qneuron-job"`, `"other"`, "not a job record"},
		{`"circuit_count": 3`, `"circuit_count": 4`, "circuits that the record lacks"}, {`"auxiliary"`, `"other"`, "auxiliary circuits []"},
		{`"completed"`, `"done"`, `unknown state "done"`}, {`"references"`, `"zne"`, `the mitigation is "zne"`},
		{`"jobs": [`, `"jobs": `, "invalid character"},
	} {
		path := filepath.Join(t.TempDir(), "run.json")
		if err := os.WriteFile(path, []byte(strings.Replace(original, edit[0], edit[1], 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := LoadRecord(path)
		expectError(t, err, edit[2])
	}
}

func TestCalibrationSurvivesTheRecord(t *testing.T) {
	original := testkit.Must(device.Load("../examples/data/conf_demo.json", "../examples/data/props_demo.json", device.Options{Fractional: true}))
	var restored device.Device
	if err := restored.UnmarshalJSON(testkit.Must(original.Subset([]int{1, 2}).MarshalJSON())); err != nil {
		t.Fatal(err)
	}
	c := circuit.New(3).Reset(1).RX(1, 1).SX(2).RZZ(1, 1, 2).CZ(2, 1).MeasureInto(circuit.Output, 1).If(0).X(2).End()
	if testkit.Must(restored.Estimate(c)) != testkit.Must(original.Estimate(c)) || restored.Qubit(2) != original.Qubit(2) || restored.CalibrationDate() != original.CalibrationDate() {
		t.Errorf("got %+v, expected %+v", restored.Qubit(2), original.Qubit(2))
	}
	expectError(t, restored.Check(circuit.New(1).SX(0)), "is faulty")
}
