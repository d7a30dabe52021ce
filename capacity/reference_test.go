package capacity

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/internal/num"
	"github.com/qneuron/qneuron/internal/testkit"
)

// arguments are those of one reference value. A missing one is 0.
type arguments struct {
	P, N                       int
	Kappa, Lambda, Alpha, Q, T float64
	BitError                   float64 `json:"P_e"`
}

func computeReconstructed(lambda float64) (load, slope float64) {
	load, slope, err := Sine{lambda}.Reconstructed()
	return testkit.Must(load, err), slope
}

// findMaximum returns the maximizer and the maximum of f between a and b.
func findMaximum(f func(float64) float64, a, b float64) (x, fx float64) {
	x, least, err := num.FindMinimum(func(x float64) float64 { return -f(x) }, a, b)
	return testkit.Must(x, err), -least
}

// findStationaryPoint returns the zero of f's numerical derivative, which is more precise
// than findMaximum.
func findStationaryPoint(f func(float64) float64, a, b float64) float64 {
	const h = 1e-3
	return testkit.Must(num.FindRoot(func(x float64) float64 { return 8*(f(x+h)-f(x-h)) - f(x+2*h) + f(x-2*h) }, a, b))
}

func computeRetrievalLoad(t float64) float64 { return testkit.Must(Hopfield{t}.RetrievalLoad()) }
func computeAnnealedLoad(k float64) float64  { return testkit.Must(BinaryBound(Quadratic{Kappa: k})) }

// listQuantities computes each quantity of testdata/reference.json, whose values
// come from an independent implementation on SciPy and mpmath.
func listQuantities(a arguments) map[string]func() float64 {
	sign, sine, net := Sign{a.Kappa}, Sine{a.Lambda}, Hopfield{a.T}
	quadratic, allOnes := Quadratic{Kappa: a.Kappa}, Quadratic{a.Kappa, true}
	return map[string]func() float64{
		"cover_fraction":  func() float64 { return testkit.Must(CoverFraction(a.P, a.N)) },
		"gardner_alpha":   func() float64 { return testkit.Must(Replica(sign)) },
		"gardner_kappa":   func() float64 { return testkit.Must(MarginAt(a.Alpha)) },
		"gardner_q":       func() float64 { return testkit.Must(SaddleAtLoad(sign, a.Alpha)).Overlap },
		"gardner_entropy": func() float64 { return testkit.Must(SaddleAtLoad(sign, a.Alpha)).Entropy },
		"gardner_G": func() float64 {
			return testkit.Must(SaddleAtLoad(sign, a.Alpha)).Entropy + math.Log(2*math.Pi*math.E)/2
		},

		"hopfield_error_probability": func() float64 { return testkit.Must(BitError(a.Alpha)) },
		"hopfield_alpha_for_error":   func() float64 { return testkit.Must(LoadAtBitError(a.BitError)) },
		"hopfield_m_alpha0":          func() float64 { return testkit.Must(net.Retrieval(0)).Overlap },
		"hopfield_mixture3_T":        func() float64 { return testkit.Must(findMixtureTemperature()) },
		"hopfield_mixture3_m":        func() float64 { m, _, err := net.Mixture(); return testkit.Must(m, err) },
		"hopfield_retrieval_m":       func() float64 { return testkit.Must(net.Retrieval(a.Alpha)).Overlap },
		"hopfield_retrieval_q":       func() float64 { return testkit.Must(net.Retrieval(a.Alpha)).EdwardsAnderson },
		"hopfield_retrieval_r":       func() float64 { return testkit.Must(net.Retrieval(a.Alpha)).Noise },
		"hopfield_retrieval_f":       func() float64 { return testkit.Must(net.Retrieval(a.Alpha)).FreeEnergy },
		"hopfield_glass_q":           func() float64 { return testkit.Must(net.Glass(a.Alpha)).EdwardsAnderson },
		"hopfield_glass_r":           func() float64 { return testkit.Must(net.Glass(a.Alpha)).Noise },
		"hopfield_glass_f":           func() float64 { return testkit.Must(net.Glass(a.Alpha)).FreeEnergy },
		"hopfield_alpha_c":           func() float64 { return computeRetrievalLoad(0) },
		"hopfield_m_c":               func() float64 { return testkit.Must(net.Retrieval(computeRetrievalLoad(0))).Overlap },
		"hopfield_alpha_M":           func() float64 { return computeRetrievalLoad(a.T) },
		"hopfield_alpha_first_order": func() float64 { return testkit.Must(net.FirstOrderLoad()) },
		"hopfield_alpha_M_max":       func() float64 { _, load := findMaximum(computeRetrievalLoad, 0, 0.1); return load },
		"hopfield_T_at_alpha_M_max":  func() float64 { t, _ := findMaximum(computeRetrievalLoad, 0, 0.1); return t },
		"hopfield_T_M":               func() float64 { return testkit.Must(RetrievalTemperature(a.Alpha)) },
		"hopfield_T_c":               func() float64 { return testkit.Must(FirstOrderTemperature(a.Alpha)) },
		"hopfield_T_glass":           func() float64 { return testkit.Must(GlassTemperature(a.Alpha)) },

		"quadratic_published":           func() float64 { return testkit.Must(quadratic.Published()) },
		"quadratic_rs_all_ones":         func() float64 { return testkit.Must(Replica(allOnes)) },
		"quadratic_bound_all_ones":      func() float64 { return testkit.Must(Bound(allOnes)) },
		"quadratic_rs_random":           func() float64 { return testkit.Must(Replica(quadratic)) },
		"quadratic_bound_cells":         func() float64 { return testkit.Must(quadratic.computeCellBound()) },
		"quadratic_bound_random":        func() float64 { return testkit.Must(Bound(quadratic)) },
		"quadratic_saddle_alpha_random": func() float64 { return testkit.Must(SaddleAt(quadratic, a.Q)).Load },
		"quadratic_rs_random_max": func() float64 {
			_, load := findMaximum(func(k float64) float64 { return testkit.Must(Replica(Quadratic{Kappa: k})) }, 0, 2)
			return load
		},

		"sine_published":            func() float64 { load, _ := computeReconstructed(a.Lambda); return load },
		"sine_published_derivative": func() float64 { _, slope := computeReconstructed(a.Lambda); return slope },
		"sine_rs":                   func() float64 { return testkit.Must(Replica(sine)) },
		"sine_rs_derivative":        func() float64 { return testkit.Must(sine.ReplicaSlope()) },
		"sine_bound":                func() float64 { return testkit.Must(Bound(sine)) },
		"sine_saddle_alpha":         func() float64 { return testkit.Must(SaddleAt(sine, a.Q)).Load },
		"sine_at_q":                 func() float64 { return testkit.Must(SymmetryBreaking(sine)).Overlap },
		"sine_at_alpha":             func() float64 { return testkit.Must(SymmetryBreaking(sine)).Load },
		"sine_lambda_published_exceeds_bound": func() float64 {
			return testkit.Must(num.FindRoot(func(l float64) float64 {
				load, _ := computeReconstructed(l)
				return load - testkit.Must(Bound(Sine{l}))
			}, 3, 20))
		},

		"binary_sign_capacity":        func() float64 { return testkit.Must(BinaryReplica(sign)).Load },
		"binary_sign_q":               func() float64 { return testkit.Must(BinaryReplica(sign)).Overlap },
		"binary_sine_rs":              func() float64 { return testkit.Must(BinaryReplica(sine)).Load },
		"binary_quadratic_rs":         func() float64 { return testkit.Must(BinaryReplica(quadratic)).Load },
		"binary_quadratic_annealed":   func() float64 { return computeAnnealedLoad(a.Kappa) },
		"binary_quadratic_best_kappa": func() float64 { return findStationaryPoint(computeAnnealedLoad, 0.1, 1) },
		"binary_quadratic_kappa_star": func() float64 { // where the overlap leaves 0 just as the solutions run out
			return testkit.Must(num.FindRoot(func(k float64) float64 {
				return computeAnnealedLoad(k)*computeAverages(Quadratic{Kappa: k}.listLabelClasses(), 0).curvature - 1
			}, 0.46, 2))
		},
	}
}

func TestReferenceValues(t *testing.T) {
	var rows []struct {
		Quantity  string
		Args      arguments
		Value     jsontext.Value
		Tolerance float64 `json:"rel_tol"`
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile("testdata/reference.json")), &rows, json.MatchCaseInsensitiveNames(true)); err != nil || len(rows) != 434 {
		t.Fatalf("read %d values, error %v", len(rows), err)
	}
	for _, row := range rows {
		t.Run(row.Quantity, func(t *testing.T) {
			if row.Quantity == "cover_count" {
				if got := testkit.Must(CoverCount(row.Args.P, row.Args.N)); got.String() != strings.Trim(string(row.Value), `"`) {
					t.Errorf("%+v: got %v, expected %v", row.Args, got, row.Value)
				}
				return
			}
			got, expected := listQuantities(row.Args)[row.Quantity](), testkit.Must(strconv.ParseFloat(string(row.Value), 64))
			if !(math.Abs(got-expected) <= row.Tolerance*math.Abs(expected)) {
				t.Errorf("%+v: got %.14g, expected %.14g", row.Args, got, expected)
			}
		})
	}
}

// findMixtureTemperature returns the temperature, 0.46, above which the mixture of
// three patterns is unstable at load 0.
func findMixtureTemperature() (float64, error) {
	return num.FindRoot(func(t float64) float64 {
		m, _, err := Hopfield{t}.Mixture()
		if err != nil {
			return math.NaN()
		}
		return computeMixtureMargin(m, t)
	}, 0.3, 0.6)
}
