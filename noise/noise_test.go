package noise_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/sim"
)

const (
	t1, t2             = 100e-6, 60e-6
	gateLength         = 1e-6
	readoutTime        = 5e-6
	oneQubitError      = 0.01
	twoQubitError      = 0.03
	p1Given0, p0Given1 = 0.02, 0.07
	pairConfiguration  = `{"backend_name": "pair", "n_qubits": 2, "basis_gates": ["rz", "sx", "x", "cz"], "coupling_map": [[0, 1]], "supported_instructions": ["rz", "sx", "x", "cz", "measure", "reset", "delay", "if_else"]}`
	propertyFormat     = `{"name": %q, "value": %v, "unit": %q}`
)

// newPairDevice returns a device of two identical qubits with t2 in seconds.
func newPairDevice(t *testing.T, t2 float64) *device.Device {
	t.Helper()
	value := func(name string, v float64, unit string) string { return fmt.Sprintf(propertyFormat, name, v, unit) }
	qubit := "[" + strings.Join([]string{
		value("T1", t1*1e6, "us"), value("T2", t2*1e6, "us"), value("readout_error", 0.5*(p1Given0+p0Given1), ""),
		value("prob_meas1_prep0", p1Given0, ""), value("prob_meas0_prep1", p0Given1, ""), value("readout_length", readoutTime*1e9, "ns"),
	}, ",") + "]"
	gate := func(name, qubits string, err, duration float64) string {
		return fmt.Sprintf(`{"gate": %q, "qubits": [%s], "parameters": [%s, %s]}`,
			name, qubits, value("gate_error", err, ""), value("gate_length", duration*1e9, "ns"))
	}
	gates := []string{gate("cz", "0,1", twoQubitError, gateLength)}
	for _, q := range []string{"0", "1"} {
		gates = append(gates, gate("rz", q, 0, 0), gate("sx", q, oneQubitError, gateLength), gate("x", q, oneQubitError, gateLength), gate("reset", q, 0, gateLength))
	}
	props := fmt.Sprintf(`{"backend_name": "pair", "qubits": [%s, %s], "gates": [%s]}`, qubit, qubit, strings.Join(gates, ","))
	d, err := device.Read(strings.NewReader(pairConfiguration), strings.NewReader(props), device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func runNoisy(t *testing.T, c *circuit.Circuit, d *device.Device, schedule noise.Schedule, options sim.Options) *sim.Result {
	t.Helper()
	noisy, err := noise.Apply(c, d, noise.Options{Schedule: schedule})
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(t.Context(), noisy, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func assertNear(t *testing.T, what string, got, expected float64) {
	t.Helper()
	if !(math.Abs(got-expected) < 1e-12) {
		t.Errorf("%s is %v, expected %v", what, got, expected)
	}
}

func appendXGates(c *circuit.Circuit, q circuit.Qubit, gates int) *circuit.Circuit {
	for range gates {
		c.X(q)
	}
	return c
}

// While qubit 1 runs 20 gates, qubit 0 keeps e^(−t/T1) of its population and
// e^(−t/T2) of its coherence.
func TestIdleQubitsRelax(t *testing.T) {
	const wait = 20 * gateLength
	observe := sim.Options{Paulis: []string{"Z0", "Y0"}}
	for _, published := range []float64{t2, 3 * t1} {
		d := newPairDevice(t, published)
		before := runNoisy(t, circuit.New(2).SX(0), d, noise.ALAP, observe).Expectations
		for name, test := range map[string]struct {
			c        *circuit.Circuit
			schedule noise.Schedule
			seconds  float64
		}{
			"between barriers": {appendXGates(circuit.New(2).SX(0).Barrier(), 1, 20).Barrier(), noise.ALAP, wait},
			"ASAP":             {appendXGates(circuit.New(2).SX(0), 1, 21).Barrier(), noise.ASAP, wait},
			"ALAP":             {appendXGates(circuit.New(2).SX(0), 1, 21).Barrier(), noise.ALAP, 0},
			"unscheduled":      {appendXGates(circuit.New(2).SX(0).Barrier(), 1, 20).Barrier(), noise.Unscheduled, 0},
			"in a delay":       {circuit.New(2).SX(0).Apply(circuit.Delay, 0, wait), noise.Unscheduled, wait},
			"for a measurement and a branch that is not taken": {
				circuit.New(2).Bits("c", 2).SX(0).Barrier().Measure(1, 0).Barrier().If(1).X(0).X(0).End(), noise.ALAP, readoutTime + 2*gateLength,
			},
		} {
			after := runNoisy(t, test.c, d, test.schedule, observe).Expectations
			assertNear(t, "the population "+name, 1-after[0], (1-before[0])*math.Exp(-test.seconds/t1))
			assertNear(t, "the coherence "+name, after[1], before[1]*math.Exp(-test.seconds/min(published, 2*t1)))
		}
	}
}

func TestReadoutIsAsymmetric(t *testing.T) {
	d, options := newPairDevice(t, t2), sim.Options{Activation: true, Paulis: []string{"Z0"}}
	assertNear(t, "reading 1 from |0⟩", runNoisy(t, circuit.New(1).MeasureInto("c", 0), d, noise.ALAP, options).Activation, p1Given0)
	got := runNoisy(t, circuit.New(1).X(0).MeasureInto("c", 0), d, noise.ALAP, options)
	one := (1 - got.Expectations[0]) / 2
	assertNear(t, "reading 1 after x", got.Activation, one*(1-p0Given1)+(1-one)*p1Given0)
}

// The trace of the noise's Pauli transfer matrix gives its average fidelity.
func TestGateNoiseHasThePublishedError(t *testing.T) {
	for expected, c := range map[float64]*circuit.Circuit{oneQubitError: circuit.New(1).SX(0), twoQubitError: circuit.New(2).CZ(0, 1)} {
		noisy, err := noise.Apply(c, newPairDevice(t, t2), noise.Options{})
		if err != nil {
			t.Fatal(err)
		}
		kept, trace, dimension := 1-noisy.At(1).Params[0], 1.0, float64(2*c.Qubits())
		for i := 2; i < noisy.Len(); i++ {
			trace *= 1 + noisy.At(i).Params[0] + 2*noisy.At(i).Params[1]
		}
		assertNear(t, "the error", 1-((1+kept*(trace-1))/dimension+1)/(dimension+1), expected)
	}
}

func TestApplyRejectsUnsuitableInput(t *testing.T) {
	line, _ := device.Named("line:2", device.Options{})
	if _, err := noise.Apply(circuit.New(1).X(0), line, noise.Options{}); !errors.Is(err, device.ErrNoCalibration) {
		t.Errorf("a built-in device gave %v", err)
	}
	if _, err := noise.Apply(circuit.New(1).H(0), newPairDevice(t, t2), noise.Options{}); err == nil || !strings.Contains(err.Error(), "h on qubit 0") {
		t.Errorf("an unsupported gate returned error %v", err)
	}
}

func TestShotsToDecideIsATightBound(t *testing.T) {
	for _, test := range [][2]float64{{0.6, 0.5}, {0.25, 0.5}, {0.12, 0.1}, {0.97, 0.5}} {
		activation, threshold := test[0], test[1]
		errorProbability := func(shots float64) float64 {
			below := distuv.Binomial{N: shots, P: activation}.CDF(threshold * shots)
			return min(below, 1-below)
		}
		shots := noise.ShotsToDecide(activation, threshold, 0.95)
		if errorProbability(shots) > 0.05 || shots > 10 && errorProbability(shots) < 0.002 {
			t.Errorf("%v against %v: %v shots are wrong with probability %v", activation, threshold, shots, errorProbability(shots))
		}
	}
	for activation, expected := range map[float64]float64{0: 1, 1: 1, 0.5: math.Inf(1)} {
		if got := noise.ShotsToDecide(activation, 0.5, 0.95); got != expected {
			t.Errorf("%v against 0.5 takes %v shots, expected %v", activation, got, expected)
		}
	}
	// At a threshold of 0 or 1, one shot with the other outcome decides: 0.9^29 < 0.05.
	for _, test := range [][3]float64{{0.1, 0, 29}, {0.9, 1, 29}, {0, 0, math.Inf(1)}, {1, 1, math.Inf(1)}, {1, 0, 1}} {
		if got := noise.ShotsToDecide(test[0], test[1], 0.95); got != test[2] {
			t.Errorf("%v against %v takes %v shots, expected %v", test[0], test[1], got, test[2])
		}
	}
}
