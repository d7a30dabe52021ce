package device_test

import (
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/testkit"
)

func newECR(a, b circuit.Qubit) circuit.Op { return device.ECR.Op([]circuit.Qubit{a, b}) }

func TestCheck(t *testing.T) {
	irregular := testkit.Must(readDevice(irregularConf, irregularProps, device.Options{}))
	line := testkit.Must(device.Named("line:5", device.Options{Fractional: true}))
	basis := testkit.Must(device.FromBasisGates("cz", 5))
	c := func() *circuit.Circuit { return circuit.New(5).Bits("c", 40) }
	wide := circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{Width: 33, Value: big.NewInt(1)}}
	for i, test := range []struct {
		dev      *device.Device
		c        *circuit.Circuit
		expected string
	}{
		{irregular, c().Begin("b").SX(0).End().Add(newECR(1, 0)).CX(1, 2).Barrier().Measure(0, 0), ""},
		{irregular, c().Add(newECR(0, 1)), "not in that order"},
		{irregular, c().Add(newECR(2, 3)), "ecr on qubits [2 3] is faulty"},
		{irregular, c().SX(4), "sx on qubit 4 is faulty"},
		{irregular, c().H(0), "h on qubit 0 is not an instruction"},
		{irregular, c().CX(circuit.Not(1), 2), "negatively controlled x"},
		{irregular, c().Reset(0), "uses reset"},
		{irregular, c().If(0).End(), "uses if"},
		{irregular, circuit.New(6), "6 qubits"},
		{line, c().RZZ(math.Pi/2, 0, 1).If(0).RX(-7, 0).Else().CZ(1, 0).End(), ""},
		{line, c().RZZ(1.5708, 0, 1), "0 to π/2"},
		{line, c().If(0).CZ(0, 2).End(), "not coupled"},
		{line, c().If(0).Begin("b").Measure(0, 0).End().End(), "measure inside an if"},
		{line, c().If(0).If(1).End().End(), "if inside an if"},
		{line, c().Add(wide).End(), "33 bits"},
		{line, c().Bits("lambda", 1), `"lambda"`},
		{line, c().Bits("size", 1), `"size"`},
		{basis, c().Bits("size", 1).Add(wide).If(0).Reset(0).CZ(0, 4).End().End(), ""},
	} {
		err := test.dev.Check(test.c)
		if (err == nil) != (test.expected == "") || err != nil && !strings.Contains(err.Error(), test.expected) {
			t.Errorf("case %d: got %v, expected %q", i, err, test.expected)
		}
	}
}

func TestEstimate(t *testing.T) {
	d := testkit.Must(readDevice(irregularConf, irregularProps, device.Options{}))
	c := circuit.New(2).SX(0, 0, 1).Add(newECR(1, 0)).MeasureAll()
	got := testkit.Must(d.Estimate(c))
	if !isClose(got.Duration, (50+50+500+2000)*1e-9) || !isClose(got.Success, 0.999*0.999*0.99*0.97*0.98) {
		t.Errorf("got %+v", got)
	}
	if _, err := testkit.Must(device.Named("line:2", device.Options{})).Estimate(c); !errors.Is(err, device.ErrNoCalibration) {
		t.Errorf("got %v", err)
	}
}

func TestConditionWaitsForItsBit(t *testing.T) {
	d := testkit.Must(device.Load(demoConf, demoProps, device.Options{}))
	c := circuit.New(2).MeasureInto("c", 0).If(0).X(1).End()
	if got := testkit.Must(d.Estimate(c)).Duration; !isClose(got, (1560+24)*1e-9) {
		t.Errorf("duration %v", got)
	}
}
