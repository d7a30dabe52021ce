package device

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/qneuron/qneuron/device/internal/jsonscan"
)

// document holds the relevant fields of a conf or a props file. One type reads both,
// so that swapped files can be recognized.
type document struct {
	file    string
	backend string
	gates   []gateEntry

	// In a conf file.
	qubitCount       int
	dt               float64
	alignment        int
	repetitionDelay  float64
	family           string
	basis, supported map[string]bool
	couplings        [][2]int

	// In a props file.
	date   string
	qubits []qubitEntry
}

// gateEntry is an element of "gates": a coupling map in a conf file, and one
// gate's calibration in a props file.
type gateEntry struct {
	gate      Gate
	couplings [][2]int
	arity     int
	qubits    [2]int
	InstructionProperties
}

type qubitEntry struct {
	Qubit
	readout InstructionProperties
}

func (doc *document) isConf() bool  { return doc.qubitCount > 0 && len(doc.basis) > 0 }
func (doc *document) isProps() bool { return len(doc.qubits) > 0 && !doc.isConf() }

func (doc *document) hasCalibration(g Gate) bool {
	return slices.ContainsFunc(doc.gates, func(e gateEntry) bool { return e.gate == g })
}

func (doc *document) scanFields(s *jsonscan.Scanner) {
	for key := range s.Object() {
		switch string(key) {
		case "backend_name":
			doc.backend = string(s.String())
		case "last_update_date":
			doc.date = string(s.String())
		case "n_qubits":
			doc.qubitCount = s.Int(MaxQubits)
		case "dt":
			if offset := s.Offset(); !s.Null() {
				doc.dt = property{name: key, value: s.Number(), offset: offset}.toSeconds(s, 1e-9)
			}
		case "default_rep_delay":
			if offset := s.Offset(); !s.Null() {
				doc.repetitionDelay = property{name: key, value: s.Number(), offset: offset}.toSeconds(s, 1e-6)
			}
		case "timing_constraints":
			doc.alignment = scanAlignment(s)
		case "basis_gates":
			doc.basis = scanNames(s)
		case "supported_instructions":
			doc.supported = scanNames(s)
		case "coupling_map":
			doc.couplings = scanPairs(s)
		case "processor_type":
			doc.family = scanFamily(s)
		case "qubits":
			for q := range s.Array() {
				if q == MaxQubits {
					s.FailAt(s.Offset(), "more than %d qubits", MaxQubits)
				}
				doc.qubits = append(doc.qubits, scanQubit(s))
			}
		case "gates":
			for range s.Array() {
				if entry, known := scanGate(s); known {
					doc.gates = append(doc.gates, entry)
				}
			}
		default:
			s.Skip()
		}
	}
}

func scanNames(s *jsonscan.Scanner) map[string]bool {
	names := map[string]bool{}
	for range s.Array() {
		names[string(s.String())] = true
	}
	return names
}

// scanAlignment returns the least common multiple of the timing constraints, in units of dt.
func scanAlignment(s *jsonscan.Scanner) int {
	const maxConstraint = 1 << 10
	alignment := 1
	for key := range s.Object() {
		switch string(key) {
		case "granularity", "pulse_alignment", "acquire_alignment":
			if s.Null() {
				continue
			}
			constraint, step := max(s.Int(maxConstraint), 1), alignment
			for alignment%constraint != 0 && alignment < maxConstraint*maxConstraint {
				alignment += step
			}
		default:
			s.Skip()
		}
	}
	return alignment
}

func scanFamily(s *jsonscan.Scanner) (family string) {
	for key := range s.Object() {
		if string(key) == "family" {
			family = string(s.String())
		} else {
			s.Skip()
		}
	}
	return family
}

// scanOperands returns the first two qubits of a list, and its length.
func scanOperands(s *jsonscan.Scanner) (qubits [2]int, n int) {
	for i := range s.Array() {
		if q := s.Int(MaxQubits); i < len(qubits) {
			qubits[i] = q
		}
		n++
	}
	return qubits, n
}

// scanPairs reads a coupling map. That of a one-qubit gate has no pairs.
func scanPairs(s *jsonscan.Scanner) (pairs [][2]int) {
	for range s.Array() {
		if pair, n := scanOperands(s); n == 2 {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func scanGate(s *jsonscan.Scanner) (entry gateEntry, known bool) {
	var gate, name []byte
	operational := true
	for key := range s.Object() {
		switch string(key) {
		case "gate":
			gate = s.String()
		case "name":
			name = s.String()
		case "qubits":
			entry.qubits, entry.arity = scanOperands(s)
		case "coupling_map":
			entry.couplings = scanPairs(s)
		case "parameters":
			if _, native := lookupGate(string(gate)); len(gate) > 0 && !native {
				s.Skip()
				continue
			}
			for range s.Array() {
				switch p := scanProperty(s); string(p.name) {
				case "gate_error":
					entry.Error = p.toProbability(s)
				case "gate_length":
					entry.Duration = p.toSeconds(s, 1e-9)
				case "operational":
					operational = p.value != 0
				}
			}
		default:
			s.Skip()
		}
	}
	if !operational {
		entry.Error = 1
	}
	if len(gate) == 0 { // in a props file the name is a label, such as cz0_1
		gate = name
	}
	entry.gate, known = lookupGate(string(gate))
	return entry, known
}

func scanQubit(s *jsonscan.Scanner) qubitEntry {
	const unknown = -1
	q, operational := qubitEntry{ReadoutError: unknown, Read0Given1: unknown, Read1Given0: unknown}, true
	var errorDate, flipDate time.Time
	for range s.Array() {
		switch p := scanProperty(s); string(p.name) {
		case "T1":
			q.T1 = p.toSeconds(s, 1e-6)
		case "T2":
			q.T2 = p.toSeconds(s, 1e-6)
		case "readout_length":
			q.readout.Duration = p.toSeconds(s, 1e-9)
		case "readout_error":
			q.ReadoutError, errorDate = p.toProbability(s), parseDate(string(p.date))
		case "prob_meas0_prep1":
			q.Read0Given1, flipDate = p.toProbability(s), parseDate(string(p.date))
		case "prob_meas1_prep0":
			q.Read1Given0 = p.toProbability(s)
		case "operational":
			operational = p.value != 0
		}
	}
	asymmetric := q.Read0Given1 != unknown && q.Read1Given0 != unknown
	if q.ReadoutError == unknown {
		q.ReadoutError = (max(q.Read0Given1, 0) + max(q.Read1Given0, 0)) / 2
	}
	// IBM updates readout_error more often than the two flip probabilities. The newer
	// value sets the mean, and the flip probabilities keep their ratio.
	switch mean := (q.Read0Given1 + q.Read1Given0) / 2; {
	case !asymmetric || mean == 0:
		q.Read0Given1, q.Read1Given0 = q.ReadoutError, q.ReadoutError
	case flipDate.After(errorDate):
		q.ReadoutError = mean
	case math.Abs(mean-q.ReadoutError) > 1e-12:
		q.Read0Given1 = min(max(q.Read0Given1*q.ReadoutError/mean, 2*q.ReadoutError-1), 1)
		q.Read1Given0 = 2*q.ReadoutError - q.Read0Given1
	}
	if q.readout.Error = q.ReadoutError; !operational {
		q.readout.Error = 1
	}
	return q
}

// property is one {name, value, unit} record. Its name is nil if the value is missing or null.
type property struct {
	name, unit, date []byte
	value            float64
	offset           int
}

func scanProperty(s *jsonscan.Scanner) (p property) {
	if !s.AtObject() { // a conf file's "parameters" are plain names
		s.Skip()
		return p
	}
	hasValue := false
	for key := range s.Object() {
		switch string(key) {
		case "name":
			p.name = s.String()
		case "date":
			if !s.Null() {
				p.date = s.String()
			}
		case "unit":
			p.unit = s.String()
		case "value":
			if p.offset, hasValue = s.Offset(), !s.Null(); hasValue {
				p.value = s.Number()
			}
		default:
			s.Skip()
		}
	}
	if !hasValue {
		p.name = nil
	}
	return p
}

// parseDate returns the zero time if text is not a date.
func parseDate(text string) time.Time {
	date, _ := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1))
	return date
}

func (p property) toProbability(s *jsonscan.Scanner) float64 {
	if p.value < 0 || p.value > 1 {
		s.FailAt(p.offset, "%s is %g, expected a probability from 0 to 1", p.name, p.value)
	}
	return p.value
}

// toSeconds converts a time to seconds. defaultUnit, in seconds, applies if the record has no unit.
func (p property) toSeconds(s *jsonscan.Scanner, defaultUnit float64) float64 {
	if p.value < 0 {
		s.FailAt(p.offset, "%s is %g, expected a non-negative time", p.name, p.value)
	}
	switch string(p.unit) {
	case "":
		return p.value * defaultUnit
	case "s":
		return p.value
	case "ms":
		return p.value * 1e-3
	case "us", "\u00b5s", "\u03bcs": // the micro sign, and the Greek letter
		return p.value * 1e-6
	case "ns":
		return p.value * 1e-9
	}
	s.FailAt(p.offset, "%s has the unit %.24q, expected s, ms, us or ns", p.name, p.unit)
	return 0
}
