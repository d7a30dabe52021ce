package device_test

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
)

const (
	demoConf  = "../examples/data/conf_demo.json"
	demoProps = "../examples/data/props_demo.json"
)

// A line of five qubits with the irregularities of real files: a directed ecr, a cx
// among them, an uncalibrated edge, a faulty qubit, and missing properties.
const irregularConf = `{"backend_name": "odd", "n_qubits": 5, "basis_gates": ["ecr", "cx", "id", "rz", "sx", "x"],
 "supported_instructions": ["measure", "measure_2", "delay"], "processor_type": {"family": "Eagle", "revision": 3},
 "coupling_map": [[1, 0], [1, 2], [2, 1], [2, 3], [3, 4]], "hamiltonian": {"vars": {"w": NaN, "s": "a\"b"}},
 "gates": [{"name": "sx", "parameters": [], "coupling_map": [[0], [1]]}, {"name": "rz", "parameters": ["theta"]},
  {"name": "ecr", "coupling_map": [[1, 0], [2, 3], [3, 4]]}, {"name": "cx", "coupling_map": [[1, 2], [2, 1]]}]}`

const irregularProps = `{"backend_name": "odd", "last_update_date": "2025-02-26 15:16:25-05:00", "qubits": [
 [{"name": "T1", "unit": "\u00b5s", "value": 100}, {"name": "T2", "unit": "µs", "value": 250},
  {"name": "readout_error", "unit": "", "value": 0.03}, {"name": "prob_meas0_prep1", "value": 0.04},
  {"name": "prob_meas1_prep0", "value": 0.01}, {"value": 1000, "unit": "ns", "name": "readout_length"}],
 [{"name": "readout_error", "value": 0.02}, {"name": "T1", "value": null}], [], [], []],
 "gates": [
  {"gate": "sx", "qubits": [0], "parameters": [{"name": "gate_error", "value": 0.001}, {"name": "gate_length", "value": 50}]},
  {"gate": "sx", "qubits": [1]}, {"gate": "sx", "qubits": [2]}, {"gate": "sx", "qubits": [3]},
  {"gate": "sx", "qubits": [4], "parameters": [{"name": "gate_error", "value": 1}]},
  {"gate": "x", "qubits": [0]}, {"gate": "x", "qubits": [1]}, {"gate": "x", "qubits": [2]}, {"gate": "x", "qubits": [3]},
  {"gate": "rx", "qubits": [0]}, {"gate": "measure_2", "qubits": [0]},
  {"gate": "measure", "qubits": [1], "parameters": [{"name": "gate_length", "unit": "us", "value": 2}]},
  {"gate": "ecr", "name": "ecr1_0", "qubits": [1, 0], "parameters": [{"name": "gate_error", "value": 0.01}, {"name": "gate_length", "value": 500}]},
  {"gate": "cx", "qubits": [1, 2], "parameters": [{"name": "gate_error", "value": 0.03}]},
  {"gate": "cx", "qubits": [2, 1], "parameters": [{"name": "gate_error", "value": 0.02}]},
  {"gate": "ecr", "qubits": [3, 4], "parameters": [{"name": "gate_error", "value": 0.01}]}]}`

func readDevice(conf, props string, opts device.Options) (*device.Device, error) {
	if props == "" {
		return device.Read(strings.NewReader(conf), nil, opts)
	}
	return device.Read(strings.NewReader(conf), strings.NewReader(props), opts)
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }

func TestIrregularFiles(t *testing.T) {
	d := testkit.Must(readDevice(irregularConf, irregularProps, device.Options{}))
	for q, expected := range [][]int{{1}, {0, 2}, {1}, nil, nil} {
		if got := d.Neighbours(q); !slices.Equal(got, expected) {
			t.Errorf("neighbors of %d = %v, expected %v", q, got, expected)
		}
	}
	if edge, _ := d.BestEdge(0, 1); edge.Gate != device.ECR || edge.From != 1 || !isClose(edge.Duration, 500e-9) {
		t.Errorf("edge 0-1 = %+v", edge)
	}
	if edge, _ := d.BestEdge(1, 2); edge.Gate != device.CX || edge.From != 2 {
		t.Errorf("edge 1-2 = %+v, expected the better direction", edge)
	}
	if q := d.Qubit(0); !isClose(q.T1, 100e-6) || !isClose(q.T2, 250e-6) || q.ReadoutError != 0.03 || !isClose(q.Read0Given1, 0.048) {
		t.Errorf("qubit 0 = %+v", q)
	}
	if q := d.Qubit(1); q != (device.Qubit{ReadoutError: 0.02, Read0Given1: 0.02, Read1Given0: 0.02}) {
		t.Errorf("qubit 1 = %+v", q)
	}
	if q, _ := d.Properties(device.Measure, 1); q.Error != 0.02 || !isClose(q.Duration, 2e-6) {
		t.Errorf("measure on 1 = %+v", q)
	}
	if d.Operational(4) || !d.Operational(3) || d.Has(device.RX) || d.Has(device.Reset) {
		t.Errorf("wrong instructions: %v", d.Gates())
	}
	if uncalibrated := testkit.Must(readDevice(irregularConf, "", device.Options{})); uncalibrated.Calibrated() || len(uncalibrated.Neighbours(3)) != 2 {
		t.Error("without props every edge is operational, and nothing is calibrated")
	}
}

func TestEncodings(t *testing.T) {
	expected := testkit.Must(readDevice(irregularConf, irregularProps, device.Options{}))
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, props := range []string{"\ufeff" + irregularProps, testkit.Must(utf16.String(irregularProps)), strings.NewReplacer("\n", "\r\n", "[1, 0]", "[1.0, 0e0]").Replace(irregularProps)} {
		if got := testkit.Must(readDevice(irregularConf, props, device.Options{})); got.Qubit(0) != expected.Qubit(0) || !slices.Equal(got.Edges(), expected.Edges()) {
			t.Errorf("%.10q reads differently", props)
		}
	}
}

func TestFractionalGatesAreOptIn(t *testing.T) {
	for _, fractional := range []bool{false, true} {
		d := testkit.Must(device.Open(demoConf, demoProps, device.Options{Fractional: fractional}))
		if q, ok := d.Properties(device.RZZ, 0, 1); ok != fractional || d.Has(device.RX) != fractional || ok && q.Error == 0 {
			t.Errorf("fractional %v: rzz %v %v", fractional, q, ok)
		}
	}
	if _, err := readDevice(irregularConf, irregularProps, device.Options{Fractional: true}); err == nil || !strings.Contains(err.Error(), "has no fractional gates") {
		t.Errorf("an Eagle with fractional gates: got %v", err)
	}
}

func TestInvalidFiles(t *testing.T) {
	edit := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	for _, c := range []struct{ conf, props, expected string }{
		{irregularProps, irregularConf, "swapped"},
		{irregularProps, "", "is a calibration (props) file"},
		{irregularConf, irregularConf, "props is a conf file"},
		{"{}", "", "not an IBM conf file"},
		{irregularConf, "{}", "not an IBM props file"},
		{irregularConf, edit(irregularProps, `"odd"`, `"other"`), `calibrates "other"`},
		{edit(irregularConf, `: 5`, `: 6`), irregularProps, "has 6 qubits, but props calibrates 5"},
		{edit(irregularConf, `: 5`, `: 4`), "", "joins qubits 3 and 4"},
		{edit(irregularConf, `: 5`, `: 9999999999`), "", `conf:1:37: expected an integer`},
		{edit(irregularConf, `: 5`, `: "5"`), "", `found the string "5"`},
		{edit(irregularConf, `: 5`, `: 5.5`), "", `found "5.5"`},
		{edit(irregularConf, `"sx", "x"`, `"u2", "u3"`), "", "retired gate set"},
		{irregularConf, edit(irregularProps, "0.03", "NaN"), `props:3:50: expected a finite number, found "NaN"`},
		{irregularConf, edit(irregularProps, "0.03", "3"), "readout_error is 3"},
		{irregularConf, edit(irregularProps, "250", "-1"), "negative time"},
		{irregularConf, edit(irregularProps, `"ns"`, `"dt"`), `unit "dt"`},
		{irregularConf, edit(irregularProps, "[3, 4]", "[3, 9]"), "ecr on qubit 9"},
		{irregularConf, irregularProps[:200], "props:3:"},
		{irregularConf + "}", "", "expected the end of the file"},
		{"", "", "conf:1:1: expected an object, but the file ends"},
		{`{"a":` + strings.Repeat("[", 1000), "", "unclosed bracket"},
	} {
		if _, err := readDevice(c.conf, c.props, device.Options{}); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("got %v, expected %q", err, c.expected)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(irregularConf, irregularProps)
	f.Add(`{"n_qubits": 1, "basis_gates": ["rz", "sx"], "coupling_map": null}`, "")
	f.Fuzz(func(t *testing.T, conf, props string) {
		d, err := readDevice(conf, props, device.Options{})
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("the error has several lines: %v", err)
			}
			return
		}
		for q := range d.NumQubits() {
			for _, other := range d.Neighbours(q) {
				if _, ok := d.BestEdge(q, other); !ok {
					t.Errorf("neighbors %d and %d have no edge", q, other)
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	conf, props := string(testkit.Must(os.ReadFile(demoConf))), string(testkit.Must(os.ReadFile(demoProps)))
	b.SetBytes(int64(len(conf) + len(props)))
	for b.Loop() {
		testkit.Must(readDevice(conf, props, device.Options{}))
	}
}
