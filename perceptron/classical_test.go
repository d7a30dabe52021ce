package perceptron_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/perceptron"
)

var unitSquare = [][]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}

func ExampleClassicalRule_Learn() {
	inputs := [][]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}
	and, xor := []bool{false, false, false, true}, []bool{false, true, true, false}
	for _, targets := range [][]bool{and, xor} {
		_, converged, err := perceptron.ClassicalRule{}.Learn(context.Background(), inputs, targets)
		fmt.Println(converged, err)
	}
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleClassicalQuadratic() {
	xor, nand, and := perceptron.QuadraticXOR(), perceptron.QuadraticNAND(), perceptron.QuadraticAND()
	for _, x := range [][]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
		fmt.Println(x, xor.Fires(x), nand.Fires(x), and.Fires(x))
	}
	// Output:
	// [-1 -1] false true false
	// [-1 1] true true false
	// [1 -1] true true false
	// [1 1] false false true
}

func ExampleXORNetwork() {
	for _, x := range [][]float64{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
		fmt.Println(x, perceptron.XORNetwork().Outputs(x))
	}
	// Output:
	// [-1 -1] [-1]
	// [-1 1] [1]
	// [1 -1] [1]
	// [1 1] [-1]
}

func TestClassicalRuleLearnsTheSeparableGates(t *testing.T) {
	for rule, expected := range map[perceptron.ClassicalRule]int{{}: 14, {NoThreshold: true}: 4} {
		learned := 0
		for table := range 16 {
			targets := []bool{table&1 != 0, table&2 != 0, table&4 != 0, table&8 != 0}
			c, converged, err := rule.Learn(t.Context(), unitSquare, targets)
			if err != nil || converged != (c.Margin(unitSquare, targets) > 0) {
				t.Fatalf("table %04b: converged %v with margin %g, error %v", table, converged, c.Margin(unitSquare, targets), err)
			}
			if converged {
				learned++
			}
		}
		if learned != expected {
			t.Errorf("%+v learned %d gates of two inputs, expected %d", rule, learned, expected)
		}
	}
}

func TestClassicalRuleReachesTheMarginInAnyUnit(t *testing.T) {
	teacher := perceptron.Classical{Weights: []float64{0.6, -0.8, 0}, Threshold: 0.5}
	for _, unit := range []float64{1e-6, 1, 1e6} {
		rng := stats.NewRand(1, 0)
		var inputs [][]float64
		var targets []bool
		for len(inputs) < 100 {
			if x := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}; math.Abs(teacher.Field(x)) > 0.3 {
				inputs, targets = append(inputs, []float64{unit * x[0], unit * x[1], unit * x[2]}), append(targets, teacher.Fires(x))
			}
		}
		c, converged, err := perceptron.ClassicalRule{Margin: 0.25 * unit}.Learn(t.Context(), inputs, targets)
		if margin := c.Margin(inputs, targets) / unit; err != nil || !converged || margin <= 0.25 {
			t.Errorf("unit %g: converged %v with margin %g, error %v", unit, converged, margin, err)
		}
	}
}

func TestClassicalRuleRejectsInvalidData(t *testing.T) {
	for message, inputs := range map[string][][]float64{
		"no inputs":                                 nil,
		"1 inputs have 2 targets":                   {{1}},
		"input 2 has 2 entries":                     {{1}, {1, 2}},
		"input 2 has an entry that is not a number": {{1}, {math.NaN()}},
		"input 1 has an entry that is not a number": {{math.Inf(-1)}, {1}},
	} {
		if _, _, err := (perceptron.ClassicalRule{}).Learn(t.Context(), inputs, []bool{true, false}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%v: got error %v, expected %q", inputs, err, message)
		}
	}
}
