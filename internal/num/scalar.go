// Package num holds the numerical methods that gonum lacks: roots and minima
// of a function of one variable, averages over a normal variable, and
// non-negative least squares.
package num

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

// ErrNoConvergence is wrapped by the error of a method that found no answer.
var ErrNoConvergence = errors.New("the solver did not converge")

// maxIterations is several times the number of bisections that maxAbsZ machine precision.
const maxIterations = 400

// FindRoot returns a zero of f between a and b, where f must differ in sign, to
// about 14 digits. A NaN from f is an error. The method is Chandrupatla's:
// inverse quadratic interpolation where that is safe, and bisection elsewhere.
func FindRoot(f func(float64) float64, a, b float64) (float64, error) {
	fa, fb := f(a), f(b)
	if !(fa <= 0 && fb >= 0 || fa >= 0 && fb <= 0) {
		return 0, fmt.Errorf("%w: no change of sign between %g and %g", ErrNoConvergence, a, b)
	}
	t := 0.5 // the next point, as a fraction of the way from a, the latest, to b
	for range maxIterations {
		best, bestValue := a, fa
		if math.Abs(fb) < math.Abs(fa) {
			best, bestValue = b, fb
		}
		limit := 2e-15 * math.Abs(best/(b-a))
		if bestValue == 0 || limit > 0.5 {
			return best, nil
		}
		x := a + min(max(t, limit), 1-limit)*(b-a)
		fx := f(x)
		if math.IsNaN(fx) {
			break
		}
		c, fc := a, fa
		if (fx < 0) != (fa < 0) {
			c, fc, b, fb = b, fb, a, fa
		}
		a, fa = x, fx
		t = 0.5
		if xi, phi := (a-b)/(c-b), (fa-fb)/(fc-fb); phi*phi < xi && (1-phi)*(1-phi) < 1-xi {
			t = fa/(fb-fa)*fc/(fb-fc) + (c-a)/(b-a)*fa/(fc-fa)*fb/(fc-fb)
		}
	}
	return 0, fmt.Errorf("%w near %g", ErrNoConvergence, a)
}

// FindMinimum returns the minimizer x and the minimum fx of f, which must be unimodal between
// a and b. Golden-section search narrows the interval by a factor of 1e9. A NaN from f is
// an error.
func FindMinimum(f func(float64) float64, a, b float64) (x, fx float64, err error) {
	const (
		section        = 2 - math.Phi
		iterationCount = 44
	)
	x = a + section*(b-a)
	fx = f(x)
	for range iterationCount { // x is nearer to a than to b, whether a < b or a > b
		y := x + section*(b-x)
		switch fy := f(y); {
		case math.IsNaN(fx) || math.IsNaN(fy):
			return 0, 0, fmt.Errorf("%w near %g", ErrNoConvergence, y)
		case fy < fx:
			a, x, fx = x, y, fy
		default:
			a, b = y, a
		}
	}
	return x, fx, nil
}

// RoundSignificant rounds x to the given number of significant decimal digits.
func RoundSignificant(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // cannot fail on FormatFloat's output
	return x
}

// ToBipolar returns 1 for true and −1 for false.
func ToBipolar(b bool) float64 {
	if b {
		return 1
	}
	return -1
}
