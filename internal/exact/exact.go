// Package exact converts real weights to integers, so that the sign of their sum
// involves no rounding.
package exact

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Integers returns the smallest integers with the same ratios as values. Each value is
// read as its shortest round-trip decimal, so 0.1 + 0.2 − 0.3 is exactly 0.
func Integers(values []float64) ([]*big.Int, error) {
	integers, exponents := make([]*big.Int, len(values)), make([]int, len(values))
	minExponent := math.MaxInt
	for i, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("weight %d is %v, not a finite number", i+1, v)
		}
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
		integerPart, fraction, _ := strings.Cut(mantissa, ".")
		integers[i], _ = new(big.Int).SetString(integerPart+fraction, 10)
		exponents[i], _ = strconv.Atoi(exponent)
		exponents[i] -= len(fraction)
		minExponent = min(minExponent, exponents[i])
	}
	divisor, ten, power := new(big.Int), big.NewInt(10), new(big.Int)
	for i, n := range integers {
		n.Mul(n, power.Exp(ten, big.NewInt(int64(exponents[i]-minExponent)), nil))
		divisor.GCD(nil, nil, divisor, n)
	}
	if divisor.Sign() != 0 {
		for _, n := range integers {
			n.Quo(n, divisor)
		}
	}
	return integers, nil
}
