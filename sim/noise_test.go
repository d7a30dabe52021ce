package sim

import (
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
)

func newChannel(g circuit.Gate, params []float64, targets ...circuit.Qubit) circuit.Op {
	return circuit.Op{Gate: g, Params: params, Targets: targets}
}

func TestChannelsHaveTheirAnalyticValues(t *testing.T) {
	c := circuit.New(4).X(0).H(1).H(2).CX(2, 3).
		Add(newChannel(circuit.ThermalRelaxation, []float64{0.8, 0.5}, 0)).
		Add(newChannel(circuit.ThermalRelaxation, []float64{0.8, 0.5}, 1)).
		Add(newChannel(circuit.Depolarize, []float64{0.3}, 2, 3)).
		MeasureInto("c", 0).Add(circuit.Op{Gate: circuit.ReadoutError, Params: []float64{0.1, 0.25}})
	got := mustRun(t, c, Options{Activation: true, Paulis: []string{"X1", "Z1", "Y2 Y3"}})
	assertNear(t, "the activation", got.Activation, 0.8*0.75+0.2*0.1, 1e-14)
	for i, expected := range []float64{0.5, 0.2, -0.7} {
		assertNear(t, "an expectation value", got.Expectations[i], expected, 1e-14)
	}
}

func TestDensityMatrixHoldsOnlyTheQubitsInUse(t *testing.T) {
	const qubits, p = 60, 0.01
	c := circuit.New(qubits).X(0)
	for q := range circuit.Qubit(qubits - 1) {
		c.CX(q, q+1).Add(newChannel(circuit.Depolarize, []float64{p}, q, q+1))
	}
	got := mustRun(t, c.MeasureInto("c", qubits-1), Options{Activation: true})
	assertNear(t, "the activation", got.Activation, (1+math.Pow(1-p, qubits-1))/2, 1e-13)
}

func TestThreeQubitGatesUseTrajectories(t *testing.T) {
	c := circuit.New(3).X(0, 1).CCX(0, 1, 2).Add(newChannel(circuit.Depolarize, []float64{0.4}, 0, 1, 2)).MeasureInto("c", 0, 1, 2)
	for shots, trajectories := range map[int]int{0: minTrajectories, 5: minTrajectories, 20000: 20000} {
		got := mustRun(t, c, Options{Shots: shots, Activation: true})
		assertNear(t, "the trajectories", float64(got.Trajectories), float64(trajectories), 0)
		assertNear(t, "the activation", got.Activation, 0.6+0.4/8, 2/math.Sqrt(float64(trajectories)))
	}
	if _, err := Run(t.Context(), c, Options{Shots: MaxTrajectories + 1}); err == nil || !strings.Contains(err.Error(), "10000001 shots exceed the limit of 10000000") {
		t.Errorf("MaxTrajectories+1 shots returned error %v", err)
	}
}

// Teleporting a state back and forth has four branches per round, which a density matrix merges.
func TestLongDynamicCircuitsAreExact(t *testing.T) {
	const angle, strength, roundCount = 0.8, 0.01, 50
	for _, isNoisy := range []bool{false, true} {
		c, contrast := circuit.New(3).Bits("m", 2).Bits("c", 1).RY(angle, 0), 1.0
		for round := range roundCount {
			from, to := circuit.Qubit(round%2*2), circuit.Qubit(2-round%2*2)
			c.Reset(1).Reset(to).H(1).CX(1, to).CX(from, 1).H(from).Measure(from, 0).Measure(1, 1).If(1).X(to).End().If(0).Z(to).End()
			if isNoisy {
				contrast *= 1 - strength
				c.Add(newChannel(circuit.Depolarize, []float64{strength}, to))
			}
		}
		c.Measure(0, 2)
		got := mustRun(t, c, Options{Activation: true, Paulis: []string{"X0"}})
		assertNear(t, "the activation", got.Activation, (1-contrast*math.Cos(angle))/2, 1e-13)
		assertNear(t, "X0", got.Expectations[0], contrast*math.Sin(angle), 1e-13)
		assertMethod(t, mustRun(t, c, Options{Shots: 5000}), MethodDensity)
	}
}

// The three-qubit gate rules out a density matrix.
func TestReadoutErrorsAloneAreExact(t *testing.T) {
	const qubitCount, flipProbability = 17, 0.01
	c := circuit.New(qubitCount).H(0).CX(0, 1)
	for q := range circuit.Qubit(qubitCount - 2) {
		c.Add(circuit.Op{Gate: circuit.X, Controls: []circuit.Qubit{q, q + 1}, Targets: []circuit.Qubit{q + 2}})
	}
	c.Bits("c", qubitCount)
	for q := range qubitCount {
		c.Measure(circuit.Qubit(q), q).Add(circuit.Op{Gate: circuit.ReadoutError, Clbit: q, Params: []float64{0, flipProbability}})
	}
	got := mustRun(t, c, Options{Activation: true, Shots: 10})
	assertNear(t, "the activation", got.Activation, math.Pow(1-flipProbability, qubitCount)/2, 1e-12)
	if got.Trajectories != 0 {
		t.Errorf("an exact result reports %d trajectories", got.Trajectories)
	}
}
