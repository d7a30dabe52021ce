package device_test

import (
	"strings"
	"testing"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
)

func TestNamed(t *testing.T) {
	for _, c := range []struct {
		name          string
		qubits, edges int
		path          []int
	}{
		{"heron", 156, 176, []int{3, 16, 23}},
		{"heron133", 133, 150, []int{0, 15, 19}},
		{"Nighthawk", 120, 218, []int{8, 9, 19}},
		{"line:1", 1, 0, nil},
		{"line:5", 5, 4, []int{4, 3, 2}},
		{"grid:3x4", 12, 17, []int{0, 4, 5}},
		{"all:6", 6, 15, []int{0, 5, 2}},
	} {
		d := testkit.Must(device.Named(c.name, device.Options{}))
		degreeSum := 0
		for q := range d.NumQubits() {
			degreeSum += len(d.Neighbours(q))
		}
		if d.NumQubits() != c.qubits || degreeSum != 2*c.edges || d.Calibrated() {
			t.Errorf("%s has %d qubits and %d edges", c.name, d.NumQubits(), degreeSum/2)
		}
		for i := 1; i < len(c.path); i++ {
			if _, ok := d.BestEdge(c.path[i-1], c.path[i]); !ok {
				t.Errorf("%s does not join %d to %d", c.name, c.path[i-1], c.path[i])
			}
		}
	}
}

func TestOpenErrors(t *testing.T) {
	for name, expected := range map[string]string{
		"eagle": "conf file", "line": "line:8", "line:0": "line:8", "grid:3": "grid:3x4", "all:-1": "all:8",
		"grid:99999999999x99999999999": "1 to 65536", "herron": "no such conf file",
	} {
		if _, err := device.Open(name, "", device.Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", name, err, expected)
		}
	}
	if _, err := device.Open("heron", demoProps, device.Options{}); err == nil || !strings.Contains(err.Error(), "takes no calibration") {
		t.Errorf("a built-in device with a calibration: got %v", err)
	}
}

func TestFromBasisGates(t *testing.T) {
	d := testkit.Must(device.FromBasisGates("CX, rz,sx", 1000))
	if edge, ok := d.BestEdge(999, 0); !ok || edge.Gate != device.CX || edge.From != 999 || d.Name() != "rz,sx,x,cx" {
		t.Errorf("%s has edge %+v", d.Name(), edge)
	}
	for gates, expected := range map[string]string{"rz,sx": "needs one of cz", "cx,t": `"t" is not one of`} {
		if _, err := device.FromBasisGates(gates, 2); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", gates, err, expected)
		}
	}
}
