package rpc

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/sim"
)

// A Simulation is a circuit with the settings that a request's flags select.
type Simulation struct {
	Circuit *circuit.Circuit
	Target  *job.Target    // nil without a device
	Noise   *noise.Options // nil if ideal
	Options sim.Options
}

// decodePoints returns the parameter values of each point, from the second part of r.
func (s *Simulation) decodePoints(r *request) ([][]float64, error) {
	const maxPointCount, bytesPerResult = 1 << 24, 512
	width := len(s.Circuit.Parameters())
	if r.PointCount < 0 || r.PointCount > maxPointCount || len(r.parts) < 2 || len(r.parts[1]) != 8*width*r.PointCount {
		return nil, fmt.Errorf("expected at most %d points of %d parameter values, got %d points", maxPointCount, width, r.PointCount)
	}
	if err := memory.Require(float64(r.PointCount) * float64(8*width+bytesPerResult)); err != nil {
		return nil, fmt.Errorf("%d points: %w", r.PointCount, err)
	}
	values, points := decodeArray[float64](r.parts[1]), make([][]float64, r.PointCount)
	for i := range points {
		points[i] = values[i*width:][:width]
	}
	return points, nil
}

// simulatePoints uses the seed as the command sweep does or, for a circuit without parameters, as run does.
func (s *Simulation) simulatePoints(ctx context.Context, compiled *job.Compiled, points [][]float64, firstPoint int) ([]*sim.Result, error) {
	if firstPoint == 0 && len(points) == 1 && len(points[0]) == 0 {
		result, err := compiled.Simulate(ctx, s.Noise, s.Options)
		return []*sim.Result{result}, err
	}
	return compiled.Sweep(ctx, s.Noise, points, sim.SweepOptions{Options: s.Options, FirstPoint: firstPoint})
}

// serveSample returns a part for each register: the shots of every point in random order,
// each as a big-endian integer of whole bytes.
func serveSample(ctx context.Context, s *Simulation, r *request) (reply, error) {
	points, err := s.decodePoints(r)
	if err != nil {
		return reply{}, err
	}
	var rowBytes int
	for _, bits := range r.Registers {
		if rowBytes += (len(bits) + 7) / 8; slices.ContainsFunc(bits, func(bit int) bool { return bit < 0 || bit >= s.Circuit.Clbits() }) {
			return reply{}, fmt.Errorf("a register names a classical bit outside the circuit's %d", s.Circuit.Clbits())
		}
	}
	if r.Shots < 1 {
		return reply{}, fmt.Errorf("shots must be positive, not %d", r.Shots)
	}
	if err := memory.Require(float64(r.Shots) * (16 + float64(r.PointCount)*float64(rowBytes))); err != nil {
		return reply{}, fmt.Errorf("%d shots of %d points: %w", r.Shots, r.PointCount, err)
	}
	response := reply{parts: make([][]byte, len(r.Registers))}
	for k, bits := range r.Registers {
		response.parts[k] = make([]byte, r.PointCount*r.Shots*((len(bits)+7)/8))
	}
	if s.Circuit.Count().Measurements == 0 { // the simulator would measure every qubit
		return response, nil
	}
	compiled, err := s.Target.Prepare(ctx, job.Program{Circuit: s.Circuit})
	if err != nil {
		return reply{}, err
	}
	s.Options.Shots = r.Shots
	results, err := s.simulatePoints(ctx, compiled, points, 0)
	if err != nil {
		return reply{}, err
	}
	return response, parallel.For(ctx, len(results), func(point int) error {
		table := &results[point].Counts
		rows := counts.ShuffleShots(table, stats.NewRand(^s.Options.Seed, uint64(point)))
		for k, bits := range r.Registers {
			size := (len(bits) + 7) / 8
			encoded := make([]byte, table.Len()*size)
			for row := range table.Len() {
				for i, bit := range bits {
					if table.Row(row).IsSet(bit) {
						encoded[(row+1)*size-1-i/8] |= 1 << (i % 8)
					}
				}
			}
			shots := response.parts[k][point*r.Shots*size:]
			for shot, row := range rows {
				copy(shots[shot*size:], encoded[row*size:][:size])
			}
		}
		return nil
	})
}

// decodeObservables takes three parts for each sum: a byte for the X bit of each qubit of
// each term, the same for the Z bits, and the coefficients.
func (s *Simulation) decodeObservables(parts [][]byte) (sums []pauli.Sum, err error) {
	for encoded := range slices.Chunk(parts, 3) {
		if len(encoded) != 3 || len(encoded[0]) != len(encoded[1]) || len(encoded[0]) != len(encoded[2])/8*s.Circuit.Qubits() {
			return nil, fmt.Errorf("observable %d does not match the circuit's %d qubits", len(sums), s.Circuit.Qubits())
		}
		sum := make(pauli.Sum, len(encoded[2])/8)
		for i, coefficient := range decodeArray[float64](encoded[2]) {
			sum[i].Coefficient = coefficient
			for q := range s.Circuit.Qubits() {
				if bits := encoded[0][i*s.Circuit.Qubits()+q]&1 | encoded[1][i*s.Circuit.Qubits()+q]&1<<1; bits != 0 {
					sum[i].String.Set(q, [...]pauli.Operator{1: pauli.X, 2: pauli.Z, 3: pauli.Y}[bits])
				}
			}
		}
		sums = append(sums, sum)
	}
	return sums, nil
}

// serveEstimate returns the expectation values and their standard errors. The observables follow
// the parameter values, and the last part lists the pairs of a point and an observable to evaluate.
func serveEstimate(ctx context.Context, s *Simulation, r *request) (reply, error) {
	points, err := s.decodePoints(r)
	if err != nil {
		return reply{}, err
	}
	if len(r.parts) < 3 {
		return reply{}, errors.New("estimate needs a list of pairs")
	}
	observables, err := s.decodeObservables(r.parts[2 : len(r.parts)-1])
	if err != nil {
		return reply{}, err
	}
	compiled, err := s.Target.Prepare(ctx, job.Program{Circuit: s.Circuit, KeepState: true})
	if err != nil {
		return reply{}, err
	}
	pairs := decodeArray[uint32](r.parts[len(r.parts)-1])
	requested := make([][]int, len(points)) // the indices of each point's pairs
	for i := range len(pairs) / 2 {
		if int(pairs[2*i]) >= len(points) || int(pairs[2*i+1]) >= len(observables) {
			return reply{}, fmt.Errorf("pair %d names a missing point or observable", i)
		}
		requested[pairs[2*i]] = append(requested[pairs[2*i]], i)
	}
	means, errorBounds := make([]float64, len(pairs)/2), make([]float64, len(pairs)/2)
	// Consecutive points with the same observables form one sweep.
	for first, end := 0, 0; first < len(points); first = end {
		for end < len(points) && slices.EqualFunc(requested[first], requested[end], func(i, j int) bool { return pairs[2*i+1] == pairs[2*j+1] }) {
			end++
		}
		s.Options.Observables = nil
		for _, i := range requested[first] {
			s.Options.Observables = append(s.Options.Observables, observables[pairs[2*i+1]])
		}
		results, err := s.simulatePoints(ctx, compiled, points[first:end], first)
		if err != nil {
			return reply{}, err
		}
		for point, result := range results {
			for k, i := range requested[first+point] {
				if means[i] = result.Expectations[k]; result.Trajectories > 0 {
					errorBounds[i] = 2 * result.MaxStandardError() * s.Options.Observables[k].Norm()
				}
			}
		}
	}
	return reply{parts: [][]byte{encodeFloats(means), encodeFloats(errorBounds)}}, nil
}

// serveGradient returns the expectation value of one observable at one point, and its gradient.
func serveGradient(ctx context.Context, s *Simulation, r *request) (reply, error) {
	points, err := s.decodePoints(r)
	if err != nil {
		return reply{}, err
	}
	observables, err := s.decodeObservables(r.parts[2:])
	if err != nil {
		return reply{}, err
	}
	if len(observables) != 1 || len(points) != 1 {
		return reply{}, errors.New("a gradient takes one observable and one point")
	}
	if s.Noise != nil || s.Target != nil {
		return reply{}, errors.New("a gradient needs a unitary circuit, and takes neither a device nor noise")
	}
	value, gradient, err := sim.Gradient(ctx, s.Circuit, observables[0], points[0], s.Options)
	return reply{value, [][]byte{encodeFloats(gradient)}}, err
}
