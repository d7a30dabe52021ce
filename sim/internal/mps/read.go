package mps

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/pauli"
)

var pauliMatrices = [4]circuit.Matrix2{identity, circuit.X.Matrix2(), circuit.Y.Matrix2(), circuit.Z.Matrix2()}

// Weights returns the squared norms of the projections of qubit on |0⟩ and |1⟩.
func (s *State) Weights(qubit int) (weights [2]float64) {
	s.moveCenter(s.siteOf[qubit], false)
	m := s.sites[s.center].groupLeft()
	for i := range m.rows {
		weights[i&1] += computeSquaredNorm(m.row(i))
	}
	return weights
}

// findSpan returns the first and last site on which observable acts. last is −1 for the identity.
func (s *State) findSpan(observable pauli.String) (first, last int) {
	first, last = len(s.sites), -1
	for qubit := range observable.Factors() {
		first, last = min(first, s.siteOf[qubit]), max(last, s.siteOf[qubit])
	}
	return first, last
}

// EstimateExpectation returns a lower bound on the cost of [State.Expectation].
func (s *State) EstimateExpectation(observable pauli.String) (cost float64) {
	for site, last := s.findSpan(observable); site <= last; site++ {
		cost += estimateDecomposition(2*s.sites[site].left, s.sites[site].right)
	}
	return cost
}

// Expectation returns the expectation value of observable in the normalized state.
func (s *State) Expectation(observable pauli.String) float64 {
	first, last := s.findSpan(observable)
	if last < 0 || !s.moveCenter(min(max(s.center, first), last), false) {
		return 1
	}
	// The environment contracts the bra (rows) with the ket (columns) up to the current bond.
	var environment matrix
	for site := first; site <= last && s.chargeDecomposition(2*s.sites[site].left, s.sites[site].right); site++ {
		bra, ket := s.sites[site].groupLeft().transpose(), s.sites[site].transform(&pauliMatrices[observable.At(s.qubitAt[site])])
		for i, z := range bra.data {
			bra.data[i] = cmplx.Conj(z)
		}
		if site > first {
			ket.data = multiplyMatrices(environment, ket.groupRight()).data
		}
		environment = multiplyMatrices(bra, ket.groupLeft())
	}
	trace := 0.0
	for i := range environment.rows {
		trace += real(environment.row(i)[i])
	}
	return trace / computeSquaredNorm(s.sites[s.center].data)
}

// Amplitude returns the amplitude of the basis state in which qubit q has the value isOne(q).
func (s *State) Amplitude(isOne func(qubit int) bool) complex128 {
	vector := []complex128{1}
	for site, t := range s.sites {
		both := make([]complex128, 2*t.right)
		multiplyVector(both, vector, t.groupRight())
		if vector = both[:t.right]; isOne(s.qubitAt[site]) {
			vector = both[t.right:]
		}
	}
	return vector[0]
}

// Sampler draws outcomes from a state, which must not change while it is in use. Its
// methods may run concurrently.
type Sampler struct {
	sites       []tensor // from the first to the last measured site
	bitOf       []int    // by index into sites: its bit in an outcome, or −1
	bitCount    int
	bondWeights []float64 // the distribution of the left bond index of sites[0]
}

// NewSampler prepares to sample qubits, which must be distinct. Bit k of an outcome is qubits[k].
// It charges the budget for chargedShots shots.
func (s *State) NewSampler(qubits []int, chargedShots float64) (*Sampler, error) {
	first, last := len(s.sites)-1, 0
	if len(qubits) == 0 {
		first = s.center
	}
	for _, qubit := range qubits {
		first, last = min(first, s.siteOf[qubit]), max(last, s.siteOf[qubit])
	}
	s.moveCenter(first, false)
	p := &Sampler{sites: s.sites[first : max(first, last)+1], bitCount: len(qubits)}
	elementCount := 0
	for _, t := range p.sites {
		p.bitOf, elementCount = append(p.bitOf, -1), elementCount+len(t.data)
	}
	for k, qubit := range qubits {
		p.bitOf[s.siteOf[qubit]-first] = k
	}
	for m, i := p.sites[0].groupRight(), 0; i < m.rows; i++ {
		p.bondWeights = append(p.bondWeights, computeSquaredNorm(m.row(i)))
	}
	const costPerElement = 1
	s.charge(costPerElement * float64(elementCount) * chargedShots)
	return p, s.err
}

// Sample draws shotCount shots, and calls emit with outcomes and their counts. An
// outcome may recur, and is valid only during the call.
func (p *Sampler) Sample(rng *rand.Rand, shotCount int, emit func(outcome []uint64, count int) error) error {
	t := traversal{p, rng, emit, make([]uint64, p.bitCount/64+1), make([][]complex128, len(p.sites))}
	elementCount := 0
	for _, site := range p.sites {
		elementCount += 2 * site.right
	}
	storage := make([]complex128, elementCount)
	for i, site := range p.sites {
		t.vectors[i], storage = storage[:2*site.right], storage[2*site.right:]
	}
	// The sites to the left are orthonormal, so tracing them out samples the bond index.
	for index, count := range stats.SampleMultinomial(rng, shotCount, p.bondWeights) {
		vector := make([]complex128, len(p.bondWeights))
		vector[index] = 1
		if err := t.descend(0, vector, count); err != nil {
			return err
		}
	}
	return nil
}

// traversal is a depth-first walk over the tree of outcome prefixes.
type traversal struct {
	*Sampler
	rng     *rand.Rand
	emit    func(outcome []uint64, count int) error
	outcome []uint64
	vectors [][]complex128 // by site: the right bond vectors for the values 0 and 1
}

// descend samples the sites from index site on, for count shots whose prefix contracts to vector.
func (t *traversal) descend(site int, vector []complex128, count int) error {
	for ; site < len(t.sites); site++ {
		m, both := &t.sites[site], t.vectors[site]
		var weights [2]float64
		if m.left == 2 && m.right == 2 { // the commonest shape, unrolled
			a, b, d, both := vector[0], vector[1], (*[8]complex128)(m.data), (*[4]complex128)(both)
			both[0], both[1], both[2], both[3] = a*d[0]+b*d[4], a*d[1]+b*d[5], a*d[2]+b*d[6], a*d[3]+b*d[7]
			weights = [2]float64{computeSquaredNorm(both[:2]), computeSquaredNorm(both[2:])}
		} else {
			clear(both)
			multiplyVector(both, vector, m.groupRight())
			weights = [2]float64{computeSquaredNorm(both[:m.right]), computeSquaredNorm(both[m.right:])}
		}
		total, value := weights[0]+weights[1], 0
		if total < 1e-100 { // prevent underflow on long chains
			scaleVector(both, 1/math.Sqrt(total))
		}
		if count == 1 {
			if t.rng.Float64()*total < weights[1] {
				value = 1
			}
		} else if ones := stats.SampleBinomial(t.rng, count, weights[1]/total); ones == count {
			value = 1
		} else if ones > 0 {
			t.setBit(site, 1)
			if err := t.descend(site+1, both[m.right:], ones); err != nil {
				return err
			}
			count -= ones
		}
		t.setBit(site, value)
		vector = both[value*m.right:][:m.right]
	}
	return t.emit(t.outcome, count)
}

func (t *traversal) setBit(site, value int) {
	if k := t.bitOf[site]; k >= 0 {
		t.outcome[k>>6] = t.outcome[k>>6]&^(1<<(k&63)) | uint64(value)<<(k&63)
	}
}
