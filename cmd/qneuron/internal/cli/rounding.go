package cli

import (
	"math"

	"github.com/qneuron/qneuron/internal/num"
)

// These functions remove a simulation's round-off, so that 0 and 1/4 print exactly.

// roundSignificant keeps 14 significant digits.
func roundSignificant(x float64) float64 { return num.RoundSignificant(x, 14) }

// dropRoundoff returns 0 if x is only round-off relative to scale, and otherwise x.
func dropRoundoff(x, scale float64) float64 {
	if math.Abs(x) <= 1e-14*scale {
		return 0
	}
	return x
}

// roundProbability keeps 14 decimals, at less cost than [roundSignificant].
func roundProbability(p float64) float64 { return math.Round(p*1e14) / 1e14 }
