package rpc

import (
	"errors"
	"slices"

	"github.com/qneuron/qneuron/device"
)

// serveDescribe lists the qubits of a device, and the instructions that are not faulty.
func serveDescribe(s *Simulation) (reply, error) {
	if s.Target == nil {
		return reply{}, errors.New("describe needs --device")
	}
	d := s.Target.Device
	gates := map[string][]any{}
	addGate := func(g device.Gate, qubits ...int) {
		if properties, ok := d.Properties(g, qubits...); ok && !properties.Faulty() && !slices.ContainsFunc(qubits, func(q int) bool { return !d.Operational(q) }) {
			gates[g.String()] = append(gates[g.String()], map[string]any{"qubits": qubits, "error": properties.Error, "duration": properties.Duration})
		}
	}
	var qubits []any
	for q := range d.NumQubits() {
		qubits = append(qubits, map[string]float64{"t1": d.Qubit(q).T1, "t2": d.Qubit(q).T2})
		for _, g := range d.Gates() {
			addGate(g, q)
			for _, neighbor := range d.Neighbours(q) {
				addGate(g, q, neighbor)
			}
		}
	}
	return reply{result: map[string]any{"name": d.Name(), "dt": d.DT(), "qubits": qubits, "gates": gates, "has_conditions": d.HasConditions()}}, nil
}
