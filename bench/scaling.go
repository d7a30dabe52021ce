package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/cpu"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/sim"
	"gonum.org/v1/gonum/stat"
)

// A task is one row of a scaling table.
type task struct {
	name string
	run  func() error
}

// printScaling prints the time of every circuit in single precision, and of other kinds of
// work, with a column for each thread count.
func (s settings) printScaling(ctx context.Context, out *log.Logger, groups [][]workload) error {
	var threadCounts []int
	for field := range strings.SplitSeq(s.threads, ",") {
		count, err := strconv.Atoi(field)
		if err != nil || count < 1 {
			return fmt.Errorf("-threads takes positive integers, not %q", field)
		}
		threadCounts = append(threadCounts, count)
	}
	out.Printf("Milliseconds with the %s kernels on %d cores, by thread count", cpu.Name(), runtime.NumCPU())
	for _, group := range groups {
		var tasks []task
		for _, load := range group {
			options := sim.Options{Precision: sim.Single, Amplitudes: []string{strings.Repeat("0", load.Qubits())}}
			tasks = append(tasks, newSimulationTask(ctx, load.name, load.Circuit, options))
		}
		if err := s.printScalingTable(out, tasks, threadCounts); err != nil {
			return err
		}
	}
	return s.printScalingTable(out, s.listOtherTasks(ctx), threadCounts)
}

func (s settings) printScalingTable(out *log.Logger, tasks []task, threadCounts []int) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	out.Println()
	printRow(out, "threads", "%12d", threadCounts)
	columns := make([][]float64, len(threadCounts))
	row := make([]float64, len(threadCounts))
	for _, t := range tasks {
		for i, count := range threadCounts {
			runtime.GOMAXPROCS(count)
			minimum, err := s.measureMinimum(t.run)
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			row[i] = 1000 * minimum.Seconds()
			columns[i] = append(columns[i], row[i])
		}
		printRow(out, t.name, "%12.3f", row)
	}
	for i, column := range columns {
		row[i] = stat.GeometricMean(column, nil)
	}
	printRow(out, "geometric mean", "%12.3f", row)
	return nil
}

func newSimulationTask(ctx context.Context, name string, c *circuit.Circuit, options sim.Options) task {
	options.Accelerator, options.Method = sim.CPU, cmp.Or(options.Method, sim.MethodStatevector)
	return task{name, func() error {
		_, err := sim.Run(ctx, c, options)
		return err
	}}
}

// listOtherTasks returns the work that is parallel over shots, trajectories, points or inputs.
// It is in double precision.
func (s settings) listOtherTasks(ctx context.Context) []task {
	brickwork := family{build: builder.buildBrickwork}
	noisy := func(qubits int) *circuit.Circuit {
		source := brickwork.newCircuit(qubits, s.seed)
		c := source.CopyEmpty()
		for _, op := range source.All() {
			if c.Add(op); op.Width() == 2 {
				c.Add(circuit.Op{Gate: circuit.Depolarize, Targets: []circuit.Qubit{op.Operand(0), op.Operand(1)}, Params: []float64{0.01}})
			}
		}
		return c.MeasureAll()
	}
	rng := rand.New(rand.NewPCG(s.seed, 0))
	ansatz, points := brickwork.newCircuit(14, s.seed).ApplyExpr(circuit.RY, 0, circuit.Param("theta")), make([][]float64, 512)
	for i := range points {
		points[i] = []float64{rng.Float64()}
	}
	inputs := make([]hsgs.Vector, 20_000)
	for i := range inputs {
		inputs[i] = hsgs.FromFunc(256, func(int) bool { return rng.IntN(2) == 0 })
	}
	return []task{
		newSimulationTask(ctx, "1e6 shots, 20 q", brickwork.newCircuit(20, s.seed), sim.Options{Shots: 1e6}),
		newSimulationTask(ctx, "density, 10 q", noisy(10), sim.Options{Shots: 1e4, Method: sim.MethodDensity}),
		newSimulationTask(ctx, "2000 noisy, 14 q", noisy(14), sim.Options{Shots: 2000}),
		newSimulationTask(ctx, "500 noisy, 16 q", noisy(16), sim.Options{Shots: 500}),
		newSimulationTask(ctx, "50 noisy, 20 q", noisy(20), sim.Options{Shots: 50}),
		{"512 points, 14 q", func() error {
			_, err := sim.Sweep(ctx, ansatz, points, sim.SweepOptions{Paulis: []string{"Z0 X7"}})
			return err
		}},
		{"20000 neurons", func() error {
			models := []perceptron.Model{perceptron.Quadratic{Weights: inputs[0]}}
			_, err := perceptron.Activations(ctx, perceptron.StateVector{}, models, inputs, 1)
			return err
		}},
	}
}
