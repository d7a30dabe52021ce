package device

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
)

// Subset returns a copy of d in which every qubit outside qubits is faulty, so that
// a compiler stays on those. If measured is not empty, the other qubits get a readout
// error of 1/2, so that placement prefers the measured ones for its outputs.
func (d *Device) Subset(qubits []int, measured ...int) *Device {
	subset := *d
	subset.qubits = make([]physicalQubit, len(d.qubits))
	isKept := make([]bool, len(d.qubits))
	for _, q := range qubits {
		isKept[q] = true
	}
	for q := range subset.qubits {
		qubit := &subset.qubits[q]
		if !isKept[q] {
			qubit.oneQubit[SX].Error = 1
			continue
		}
		qubit.Qubit, qubit.oneQubit = d.qubits[q].Qubit, d.qubits[q].oneQubit
		qubit.edges = slices.DeleteFunc(slices.Clone(d.qubits[q].edges), func(e Edge) bool { return !isKept[e.To] })
		if len(measured) > 0 && !slices.Contains(measured, q) {
			qubit.ReadoutError, qubit.oneQubit[Measure].Error = 0.5, max(0.5, qubit.oneQubit[Measure].Error)
		}
	}
	subset.findNeighbors()
	return &subset
}

// snapshot is the JSON form of a [Device].
type snapshot struct {
	Conf  jsontext.Value `json:"conf"`
	Props jsontext.Value `json:"props,omitzero"`
}

type jsonObject = map[string]any

// MarshalJSON returns an object with the members "conf" and "props", in IBM's formats.
// It omits the calibration of faulty qubits, so a [Device.Subset] is small.
// An all-to-all device has no such form, and loses its couplings.
func (d *Device) MarshalJSON() ([]byte, error) {
	var basis []string
	for _, g := range d.Gates() {
		basis = append(basis, g.String())
	}
	if d.supportsIf {
		basis = append(basis, "if_else")
	}
	newProperty := func(name string, value float64, unit string) jsonObject {
		return jsonObject{"name": name, "value": value, "unit": unit}
	}
	var calibrations, couplingMaps []jsonObject
	addCalibration := func(g Gate, p InstructionProperties, qubits ...int) {
		parameters := []jsonObject{newProperty("gate_error", p.Error, ""), newProperty("gate_length", p.Duration, "s")}
		calibrations = append(calibrations, jsonObject{"gate": g.String(), "qubits": qubits, "parameters": parameters})
	}
	qubits := make([][]jsonObject, len(d.qubits))
	var pairs [gateCount][][2]int
	for index, q := range d.qubits {
		if !d.Operational(index) {
			continue
		}
		qubits[index] = []jsonObject{
			newProperty("T1", q.T1, "s"), newProperty("T2", q.T2, "s"), newProperty("readout_error", q.ReadoutError, ""),
			newProperty("prob_meas0_prep1", q.Read0Given1, ""), newProperty("prob_meas1_prep0", q.Read1Given0, ""),
			newProperty("readout_length", q.oneQubit[Measure].Duration, "s"),
		}
		for g := range oneQubitGateCount {
			if d.gates[g] && g != Measure {
				addCalibration(g, q.oneQubit[g], index)
			}
		}
		for _, edge := range q.edges {
			addCalibration(edge.Gate, edge.InstructionProperties, edge.From, edge.To)
			pairs[edge.Gate] = append(pairs[edge.Gate], [2]int{edge.From, edge.To})
		}
	}
	for g := oneQubitGateCount; g < gateCount; g++ {
		couplingMaps = append(couplingMaps, jsonObject{"name": g.String(), "coupling_map": pairs[g]})
	}
	files := jsonObject{"conf": jsonObject{
		"backend_name": d.name, "n_qubits": len(d.qubits), "basis_gates": basis, "gates": couplingMaps, "dt": d.dt * 1e9,
		"timing_constraints": jsonObject{"granularity": d.Alignment()}, "default_rep_delay": d.repetitionDelay * 1e6,
	}}
	if d.calibrated {
		files["props"] = jsonObject{"last_update_date": d.date, "qubits": qubits, "gates": calibrations}
	}
	return json.Marshal(files, json.Deterministic(true))
}

// UnmarshalJSON reads what [Device.MarshalJSON] writes.
func (d *Device) UnmarshalJSON(data []byte) error {
	var files snapshot
	if err := json.Unmarshal(data, &files); err != nil {
		return err
	}
	conf, err := readDocument("conf", bytes.NewReader(files.Conf), 0)
	if err != nil {
		return err
	}
	var props *document
	if files.Props != nil {
		if props, err = readDocument("props", bytes.NewReader(files.Props), 0); err != nil {
			return err
		}
	}
	loaded, err := buildDevice(conf, props, Options{Fractional: conf.basis["rx"] || conf.basis["rzz"]})
	if err == nil {
		*d = *loaded
	}
	return err
}
