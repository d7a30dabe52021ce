package qasm

import (
	"math"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/recognize"
)

// A definition named after a gate of the table, such as "ecr", "c5z" or Qiskit's "mcphase", is read
// as that gate if its body is equivalent to it.

// candidate is the gate that a definition is named after, pending an equivalence check.
type candidate struct {
	gateKind
	callCount int
}

// matchDefinition compares tokenText, the tokens of d, with the definition that [Write] emits for
// that name. If they differ, it sets d.candidate for a check by simulation.
func (p *parser) matchDefinition(d *definition, tokenText []byte) {
	callsStandard := d.standard
	d.standard = false
	k, ok := parseGateKind(d.name)
	if k.controlCount == anyControls {
		k.controlCount = d.qubitCount - k.gate.Targets()
	}
	if !ok || k.controlCount < 0 || k.countQubits() != d.qubitCount || k.gate.Params() != d.paramCount {
		return
	}
	if p.version == V2 && callsStandard && k.controlCount <= maxV2Controls+1 && k.formatName() == d.name && !containsWord(d.name, qelib1Gates) {
		if text, _ := formatDefinition(k); strings.Join(strings.Fields(text), "") == string(tokenText) {
			d.standard = true
			d.setNative(newNativeGate(k))
			return
		}
	}
	if !d.nonAnalytic && d.qubitCount <= maxCheckQubits {
		d.candidate = &candidate{gateKind: k}
	}
}

// An equivalence check costs the gate count of the body times 2^qubits. Each call of the gate adds
// checkBudgetPerCall, a few milliseconds, to its budget, so a wide gate with few calls is expanded
// instead. maxCheckCost bounds the total of all checks.
const (
	maxCheckQubits     = 18
	checkBudgetPerCall = 1 << 22
	maxCheckCost       = 1 << 28
	checkTolerance     = 1e-11
)

// verifyCandidate checks the gate that c calls against its candidate, if the budget allows.
func (p *parser) verifyCandidate(c *gateCall) {
	d, k := c.gate, c.gate.candidate.gateKind
	d.candidate.callCount++
	cost := d.steps * float64(max(1<<d.qubitCount, 64))
	if cost > float64(d.candidate.callCount)*checkBudgetPerCall || p.checkCost+cost > maxCheckCost {
		return
	}
	// An arithmetic body is analytic in its parameters, so equivalence at two generic points implies
	// equivalence everywhere.
	points := [][]float64{{0.7390851332, 2.2360679775, -1.3247179572}, {-14.134725142, 0.5772156649, 4.6692016091}}
	if d.ignoresParams {
		// Qiskit inlines the angle of one call in the body, and also passes it as an argument.
		points = [][]float64{nil}
		for _, e := range c.args {
			if !e.isConstant() || e.value.symbolic != nil {
				return
			}
			points[0] = append(points[0], e.evaluateNumber())
		}
	}
	p.checkCost += cost
	d.candidate = nil

	var phases []float64
	for _, point := range points {
		phase, equivalent := checkEquivalence(&p.builder, c, k, point[:d.paramCount])
		if p.version == V2 || math.Abs(phase) < checkTolerance {
			phase = 0 // version 2 defines gates only up to a phase
		}
		if phases = append(phases, phase); !equivalent || math.Abs(math.Remainder(phase-phases[0], 2*math.Pi)) > checkTolerance {
			return
		}
	}
	d.setNative(newVerifiedGate(k, d.ignoresParams, points[0][:d.paramCount], phases[0]))
}

// newVerifiedGate returns k with a global phase. If fixed is true, every call uses params.
func newVerifiedGate(k gateKind, fixed bool, params []float64, phase float64) *nativeGate {
	if fixed && k.gate == circuit.P && math.Abs(params[0]) == math.Pi {
		k.gate = circuit.Z
	}
	n := newNativeGate(k)
	n.globalPhase = phase
	if fixed && len(params) > 0 {
		n.convert = &argumentMap{constants: params[:k.gate.Params()]}
	}
	return n
}

// checkEquivalence reports whether the body of the gate that c calls equals k at
// point, and returns the global phase between them.
func checkEquivalence(b *builder, c *gateCall, k gateKind, point []float64) (phase float64, equivalent bool) {
	var params []value
	for _, x := range point {
		params = append(params, newFloat(x))
	}
	probe, qubits := recognize.NewProbe(k.countQubits()), circuit.Range(k.countQubits())
	phase = b.captureGates(probe.Apply, func() {
		b.applyDefinition(&c.at, c.gate, params, qubits)
		b.inverted = true
		b.applyNative(&c.at, newNativeGate(k), params, qubits)
	})
	residualPhase, equivalent := probe.GlobalPhase(checkTolerance)
	return math.Remainder(phase+residualPhase, 2*math.Pi), equivalent
}
