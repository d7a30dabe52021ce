package cli

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/sim"
)

// decisionConfidence is the confidence level of the "shots needed" row.
const decisionConfidence = 0.95

// runReport holds the results of the run command.
type runReport struct {
	*sim.Result
	options     sim.Options
	observables []string // the names of the expectation values

	source    *circuit.Circuit
	compiled  *job.Compiled
	ideal     *sim.Result // the noiseless result, with --noise
	mitigated *sim.Result // the activation and expectation values, with --mitigate
	threshold float64
	// hasNoiseModel reports that the noise, if any, is from flags rather than a calibration.
	hasNoiseModel bool

	largestAmplitudes []basisAmplitude // of a small circuit without measurements
	nonzeroCount      int              // the number of nonzero amplitudes
}

type basisAmplitude struct {
	state     string
	amplitude complex128
}

func (r *runReport) computeShotsNeeded() float64 {
	return noise.ShotsToDecide(r.Activation, r.threshold, decisionConfidence)
}

// writeJSON streams the outcome tables directly, since a JSON encoder would validate and copy
// millions of outcomes again.
func (r *runReport) writeJSON(w io.Writer) (err error) {
	separator := "{"
	add := func(include bool, name string, value any) {
		if !include || err != nil {
			return
		}
		printf(w, "%s%q:", separator, name)
		separator = ","
		if table, ok := value.(interface{ WriteJSON(io.Writer) error }); ok {
			err = table.WriteJSON(w)
		} else {
			err = json.MarshalWrite(w, value, json.Deterministic(true))
		}
	}
	hasActivation, shots := r.options.Activation, r.options.Shots
	add(hasActivation, "activation", roundSignificant(r.Activation))
	add(hasActivation && shots > 0, "fired", r.AllOnesCount)
	add(hasActivation && shots > 0, "interval", [2]float64{r.SampledActivation.Low, r.SampledActivation.High})
	if r.ideal != nil {
		add(hasActivation, "ideal_activation", roundSignificant(r.ideal.Activation))
		add(hasActivation, "threshold", r.threshold)
		add(hasActivation && !math.IsInf(r.computeShotsNeeded(), 0), "shots_needed", r.computeShotsNeeded())
		add(true, "trajectories", r.Trajectories)
		add(r.options.Probabilities, "ideal_probabilities", r.ideal.Probabilities)
	}
	if r.compiled.Device != nil {
		add(true, "two_qubit_gates", r.compiled.Circuit.Count().TwoQubitGates)
		add(true, "source_two_qubit_gates", r.source.Count().TwoQubitGates)
		add(true, "physical_qubits", r.compiled.Circuit.UsedQubits())
	}
	amplitudes := map[string][2]float64{}
	for i, z := range r.Amplitudes {
		amplitudes[r.options.Amplitudes[i]] = [2]float64{real(z), imag(z)}
	}
	add(len(amplitudes) > 0, "amplitudes", amplitudes)
	addExpectations := func(name string, result *sim.Result) {
		byName := map[string]float64{}
		for i, mean := range result.Expectations {
			byName[r.observables[i]] = mean
		}
		add(len(byName) > 0, name, byName)
	}
	if addExpectations("expectations", r.Result); r.ideal != nil {
		addExpectations("ideal_expectations", r.ideal)
	}
	if r.mitigated != nil {
		add(hasActivation, "mitigated_activation", roundSignificant(r.mitigated.Activation))
		addExpectations("mitigated_expectations", r.mitigated)
	}
	add(true, "method", r.Method)
	add(isTruncated(&r.options), "discarded_weight", r.DiscardedWeight)
	add(true, "shots", shots)
	add(true, "accelerator", r.Accelerator)
	add(true, "seed", r.options.Seed)
	add(true, "counts", r.Counts)
	add(r.options.Probabilities, "probabilities", r.Probabilities)
	printf(w, "}\n")
	return err
}

// writeText writes the nonempty sections, with at most top rows of outcomes.
func (r *runReport) writeText(w io.Writer, top int) error {
	separator := ""
	for _, section := range []*table{r.buildSummary(), r.buildAmplitudeTable(), r.buildExpectationTable()} {
		if len(section.rows) == 0 {
			continue
		}
		printf(w, "%s", separator)
		separator = "\n"
		if err := section.writeText(w); err != nil {
			return err
		}
	}
	if r.options.Shots == 0 && !r.options.Probabilities {
		return nil
	}
	printf(w, "%s", separator)
	return r.writeOutcomes(w, top)
}

func (r *runReport) buildSummary() *table {
	t, shots := new(table), r.options.Shots
	if shots > 0 && !containsGate(r.source, circuit.Measure) {
		t.addRow("measured", "nothing, so the shots read every qubit")
	}
	if r.compiled.Device != nil {
		t.addRow("compiled", describeCompilation(r.source, r.compiled.Circuit))
	}
	if r.ideal != nil {
		source, method := "uniform model", "exact"
		if !r.hasNoiseModel {
			source = r.compiled.Device.Name()
		}
		if r.Method == sim.MethodDensity {
			method = "exact density matrix"
		}
		if r.Trajectories > 0 {
			method = fmt.Sprintf("mean of %d trajectories, standard error at most %.2g", r.Trajectories, r.MaxStandardError())
		}
		t.addRow("noise", source+", "+method)
	}
	if isTruncated(&r.options) {
		t.addRow("method", fmt.Sprintf("%s, truncated, discarded weight %.3g", r.Method, r.DiscardedWeight))
	} else {
		t.addRow("method", string(r.Method))
	}
	switch {
	case r.options.Activation && r.ideal != nil:
		t.addRow("ideal activation", r.ideal.Activation)
		t.addRow("predicted activation", r.Activation)
		if r.mitigated != nil {
			t.addRow("mitigated activation", r.mitigated.Activation)
		}
		t.addRow("shots needed", r.describeDecision())
	case r.options.Activation:
		t.addRow("activation", r.Activation)
	}
	if shots > 0 {
		t.addRow("shots", fmt.Sprintf("%d, seed %d", shots, r.options.Seed))
	}
	if sampled := r.SampledActivation; shots > 0 && r.options.Activation {
		digits := max(len(strconv.Itoa(shots))/2+1, 3)
		t.addRow("fired", fmt.Sprintf("%d = %.*f, 95%% interval %.*f to %.*f", r.AllOnesCount, digits, sampled.Value, digits, sampled.Low, digits, sampled.High))
	}
	return t
}

func (r *runReport) describeDecision() string {
	if math.IsInf(r.computeShotsNeeded(), 0) {
		return fmt.Sprintf("unbounded: the predicted activation equals the threshold %.6g", r.threshold)
	}
	side := "below"
	if perceptron.Fires(r.Activation, r.threshold) {
		side = "above"
	}
	text := fmt.Sprintf("%.9g to read %s the threshold %.6g with %g%% confidence", r.computeShotsNeeded(), side, r.threshold, 100*decisionConfidence)
	if perceptron.Fires(r.Activation, r.threshold) != perceptron.Fires(r.ideal.Activation, r.threshold) {
		text += "; the ideal neuron decides the other way"
	}
	return text
}

func (r *runReport) buildAmplitudeTable() *table {
	t, rows := &table{columns: []string{"state", "amplitude", "probability"}}, slices.Clone(r.largestAmplitudes)
	for i, z := range r.Amplitudes {
		rows = append(rows, basisAmplitude{r.options.Amplitudes[i], z})
	}
	for _, row := range rows {
		re, im := real(row.amplitude), imag(row.amplitude)
		scale := math.Hypot(re, im)
		t.addRow(row.state, fmt.Sprintf("% .6g %+.6gi", dropRoundoff(re, scale), dropRoundoff(im, scale)), re*re+im*im)
	}
	if more := r.nonzeroCount - len(r.largestAmplitudes); more > 0 {
		t.addRow(fmt.Sprintf("(%d more)", more))
	}
	return t
}

func (r *runReport) buildExpectationTable() *table {
	t := &table{columns: []string{"observable", "expectation"}}
	if r.ideal != nil {
		t.columns = append(t.columns, "ideal")
	}
	for i, mean := range r.Expectations {
		if t.addRow(r.observables[i], dropRoundoff(mean, 1)); r.ideal != nil {
			t.rows[i] = append(t.rows[i], dropRoundoff(r.ideal.Expectations[i], 1))
		}
	}
	if r.mitigated != nil {
		t.addColumn("mitigated", func(k int) any { return r.mitigated.Expectations[k] })
	}
	return t
}
