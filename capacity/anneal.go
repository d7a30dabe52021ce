package capacity

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/qneuron/qneuron/internal/num"
)

// A bandedNeuron allows, for each label, the fields inside or outside a periodic band. The
// annealer depends only on this interface.
type bandedNeuron interface {
	Neuron
	getAllowedBand(label bool) band
	// getAnnealingScales returns the period, the energy scale that is the unit of temperature,
	// and the margin by which each field must lie inside its allowed set.
	getAnnealingScales() (period, energyScale, margin float64)
}

type band struct {
	center, halfWidth float64
	outside           bool
}

// longPeriod is a period so long that no field reaches the band's next repetition.
const longPeriod = 64

func (q Quadratic) getAllowedBand(label bool) band { return band{0, math.Sqrt(q.Kappa), label} }

func (q Quadratic) getAnnealingScales() (period, energyScale, margin float64) {
	k := math.Sqrt(q.Kappa)
	return longPeriod, k, min(1, k) / 100
}

func (s Sine) getAllowedBand(label bool) band {
	period, _, _ := s.getAnnealingScales()
	return band{center: num.ToBipolar(label) * period / 4, halfWidth: period / 4}
}

func (s Sine) getAnnealingScales() (period, energyScale, margin float64) {
	a := s.computeHalfPeriod()
	return min(2*a, longPeriod), min(2, a/2), min(1, a) / 100
}

// An annealer runs simulated annealing on the sphere to find weights that store all its
// patterns. The energy is the sum of the fields' distances from their allowed sets. A move
// is a Givens rotation of two weights, which preserves the norm. Fields are stored in
// units of the period.
//
// Explicit conversions of the products in a move prevent FMA instructions, so that every
// processor follows the same trajectory.
type annealer struct {
	neuron                      bandedNeuron
	period, energyScale, margin float64
	rng                         *rand.Rand
	w                           []float64
	angle                       float64 // tangent of half the largest rotation

	stream       *patternStream
	patterns     [][]float64
	labels       []bool
	patternCount int // number of patterns that must be stored
	// These have one entry per pattern, padded to a multiple of num.HingeLanes.
	hinge                  num.Hinge
	inputs                 [][]float32 // the derivative of the fields by each weight
	origin                 []float32   // the fields at w = 0, relative to their bands
	fields, proposedFields []float32
}

// runAnnealingTrial returns the number of patterns of stream that annealing stores. A
// cooling run costs the same for one new pattern as for several, so it adds stride
// patterns at a time and halves stride after a failure. A failure at stride 1 ends the
// trial.
func runAnnealingTrial(ctx context.Context, neuron bandedNeuron, sweeps int, stream *patternStream, rng *rand.Rand) (int, error) {
	a := &annealer{neuron: neuron, stream: stream, rng: rng, angle: 0.1, w: make([]float64, stream.inputCount), inputs: make([][]float32, stream.inputCount)}
	a.period, a.energyScale, a.margin = neuron.getAnnealingScales()
	for i := range a.w { // random initial weights, so that ±1 inputs cause no ties
		a.w[i] = float64(rng.Int32()>>12) - 1<<18 + 0.5
	}
	floats.Scale(math.Sqrt(float64(stream.inputCount)/floats.Dot(a.w, a.w)), a.w)
	for stored, stride := 0, max(stream.inputCount/20, 1); ; {
		a.setPatternCount(stored + stride)
		attempts := 3
		if stride == 1 {
			attempts = 20
		}
		switch solved, err := a.findSolution(ctx, sweeps, attempts); {
		case solved:
			stored += stride
		case stride == 1 || err != nil:
			return stored, err
		default:
			stride /= 2
		}
	}
}

func (a *annealer) setPatternCount(count int) {
	for len(a.patterns) < count {
		a.addPattern(a.stream.drawPattern())
	}
	padded := (count + num.HingeLanes - 1) / num.HingeLanes * num.HingeLanes
	a.patternCount, a.hinge = count, num.Hinge{Slope: make([]float32, padded), Offset: make([]float32, padded)}
	for mu, label := range a.labels[:count] {
		b := a.neuron.getAllowedBand(label)
		slope := num.ToBipolar(!b.outside)
		a.hinge.Slope[mu], a.hinge.Offset[mu] = float32(slope), float32((slope*b.halfWidth-a.margin)/a.period)
	}
}

func (a *annealer) addPattern(x []float64, label bool) {
	mu := len(a.patterns)
	a.patterns, a.labels = append(a.patterns, x), append(a.labels, label)
	if mu%num.HingeLanes == 0 {
		var padding [num.HingeLanes]float32
		for _, s := range []*[]float32{&a.origin, &a.fields, &a.proposedFields} {
			*s = append(*s, padding[:]...)
		}
		for i := range a.inputs {
			a.inputs[i] = append(a.inputs[i], padding[:]...)
		}
	}
	for i, entry := range x {
		a.inputs[i][mu] = float32(entry / (math.Sqrt(float64(len(x))) * a.period))
	}
	a.origin[mu] = float32(-a.neuron.getAllowedBand(label).center / a.period)
}

// storesAll reports whether the weights store every required pattern under the neuron's
// exact rule, in double precision.
func (a *annealer) storesAll() bool {
	for mu := a.patternCount - 1; mu >= 0; mu-- {
		if !a.neuron.storesPattern(floats.Dot(a.w, a.patterns[mu]), len(a.w), a.labels[mu]) {
			return false
		}
	}
	return true
}

// findSolution reports whether it found weights that store all patterns within attempts
// cooling runs. It first refines the previous solution at low temperature. Each later
// attempt reheats to find another basin, quenches it, and refines it only if the quenched
// energy is low. Temperatures are in units of energyScale. At N = 32 this finds about
// three times as many solutions as plain cooling runs of the same total length.
func (a *annealer) findSolution(ctx context.Context, sweeps, attempts int) (bool, error) {
	polishThreshold := 0.015 * float64(max(len(a.w), 32)) * a.energyScale / a.period
	for attempt := 0; attempt < attempts && !a.storesAll() && ctx.Err() == nil; attempt++ {
		if attempt > 0 {
			a.runCooling(ctx, 0.4, 0.15, sweeps)
			if energy := a.runCooling(ctx, 0.15, 0.01, sweeps/6+1); float64(energy) > polishThreshold {
				continue
			}
		}
		a.runCooling(ctx, 0.05, 0.001, sweeps)
	}
	if err := ctx.Err(); err != nil {
		return false, err
	}
	return a.storesAll(), nil
}

// runCooling lowers the temperature geometrically over the given number of sweeps and
// returns the final energy. It stops early at energy 0, or when ctx is canceled.
func (a *annealer) runCooling(ctx context.Context, startTemperature, endTemperature float64, sweeps int) (energy float32) {
	const refreshInterval = 64 // sweeps between recomputations of the fields, which remove rounding drift
	temperature, ratio := startTemperature*a.energyScale/a.period, math.Pow(endTemperature/startTemperature, 1/float64(sweeps))
	for sweep := range sweeps {
		if sweep%refreshInterval == 0 {
			if ctx.Err() != nil {
				break
			}
			copy(a.fields, a.origin)
			for i, w := range a.w {
				energy = a.hinge.Step(a.fields, a.fields, a.inputs[i], a.inputs[i], float32(w), 0)
			}
		}
		if energy = a.runSweep(energy, temperature); energy == 0 {
			break
		}
		temperature *= ratio
	}
	return energy
}

// runSweep proposes N Metropolis moves, adapts the angle toward an acceptance rate of ½,
// and returns the new energy.
func (a *annealer) runSweep(energy float32, temperature float64) float32 {
	n, accepted := uint64(len(a.w)), 0
	for move := uint64(0); move < n && energy > 0; move++ {
		bits := a.rng.Uint64()
		i, j := move, move+1+(bits&math.MaxUint32)*(n-1)>>32
		if j >= n {
			j -= n
		}
		t := a.angle * float64(int32(bits>>32)) / (1 << 31)
		sin := 2 * t / (1 + float64(t*t))
		di := sin * (a.w[j] - float64(t*a.w[i])) // cos − 1 = −t·sin
		dj := -sin * (a.w[i] + float64(t*a.w[j]))
		limit := float64(energy) + float64(temperature*a.rng.ExpFloat64())
		if next := a.hinge.Step(a.proposedFields, a.fields, a.inputs[i], a.inputs[j], float32(di), float32(dj)); float64(next) <= limit {
			a.w[i] += float64(di)
			a.w[j] += float64(dj)
			a.fields, a.proposedFields, energy = a.proposedFields, a.fields, next
			accepted++
		}
	}
	if 2*accepted >= len(a.w) {
		a.angle = min(a.angle*1.05, 1)
	} else {
		a.angle = max(a.angle/1.05, 1e-6)
	}
	return energy
}
