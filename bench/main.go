// Command bench times qneuron's state vector, and optionally Qiskit Aer, on eight
// families of circuits or on OpenQASM files.
//
//	go run ./bench -qubits 20,24 -python python3
//
// Each timing is the minimum of several runs that allocate the state, simulate the circuit
// and read one amplitude. docs/performance.md has the results.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/atomicfile"
	"github.com/qneuron/qneuron/internal/cpu"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
	"gonum.org/v1/gonum/stat"
)

type settings struct {
	qubits, families        string
	seed                    uint64
	budget                  time.Duration
	python, outputDirectory string
	accelerator, threads    string
	files                   []string
}

func main() {
	var s settings
	flag.StringVar(&s.qubits, "qubits", "12,20,24", "comma-separated qubit counts")
	flag.StringVar(&s.families, "families", strings.Join(familyNames(), ","), "families to run, if no files are named")
	flag.Uint64Var(&s.seed, "seed", 1, "seed of the circuits")
	flag.DurationVar(&s.budget, "time", time.Second, "how long to repeat each timing")
	flag.StringVar(&s.python, "python", "", "a Python with qiskit-aer, to time Aer too")
	flag.StringVar(&s.outputDirectory, "save", "", "a directory to write the circuits to as OpenQASM 2, for other simulators")
	flag.StringVar(&s.accelerator, "accelerator", "cpu", "auto, cpu or gpu")
	flag.StringVar(&s.threads, "threads", "", "comma-separated thread counts: print how the families, shots, noise and batches scale")
	flag.Parse()
	s.files = flag.Args()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := s.runBenchmarks(ctx, log.New(os.Stdout, "", 0))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

type workload struct {
	name string
	*circuit.Circuit
}

func (s settings) runBenchmarks(ctx context.Context, out *log.Logger) error {
	groups, err := s.loadWorkloads(ctx)
	if err != nil {
		return err
	}
	if s.threads != "" {
		return s.printScaling(ctx, out, groups)
	}
	out.Printf("Milliseconds with the %s kernels and GOMAXPROCS=%d", cpu.Name(), runtime.GOMAXPROCS(0))
	for _, group := range groups {
		if err := s.printTable(ctx, out, group); err != nil {
			return err
		}
	}
	return nil
}

// loadWorkloads returns the files as one group, or else a group for each width.
func (s settings) loadWorkloads(ctx context.Context) (groups [][]workload, err error) {
	if len(s.files) > 0 {
		group := make([]workload, len(s.files))
		for i, path := range s.files {
			group[i].name = strings.TrimSuffix(filepath.Base(path), ".qasm")
			if group[i].Circuit, err = qasm.ReadFile(ctx, path, qasm.Options{}); err != nil {
				return nil, err
			}
		}
		return [][]workload{group}, nil
	}
	for width := range strings.SplitSeq(s.qubits, ",") {
		n, err := strconv.Atoi(width)
		if err != nil || n < minQubits || n > maxQubits {
			return nil, fmt.Errorf("-qubits takes integers from %d to %d, not %q", minQubits, maxQubits, width)
		}
		var group []workload
		for name := range strings.SplitSeq(s.families, ",") {
			i := slices.Index(familyNames(), name)
			if i < 0 {
				return nil, fmt.Errorf("-families: unknown family %q; choose from %s", name, strings.Join(familyNames(), ", "))
			}
			group = append(group, workload{fmt.Sprintf("%s_%d", name, n), families[i].newCircuit(n, s.seed)})
		}
		groups = append(groups, group)
	}
	return groups, nil
}

// printTable prints each row as soon as it is measured, then the geometric means.
func (s settings) printTable(ctx context.Context, out *log.Logger, group []workload) error {
	headings := []string{"64-bit", "32-bit"}
	if s.python != "" {
		headings = append(headings, "Aer 64-bit")
	}
	out.Println()
	printRow(out, "circuit", "%12s", headings)
	columns := make([][]float64, len(headings))
	for _, load := range group {
		row, err := s.timeWorkload(ctx, load)
		if err != nil {
			return fmt.Errorf("%s: %w", load.name, err)
		}
		printRow(out, load.name, "%12.3f", row)
		for i, ms := range row {
			columns[i] = append(columns[i], ms)
		}
	}
	var means []float64
	for _, column := range columns {
		means = append(means, stat.GeometricMean(column, nil))
	}
	printRow(out, "geometric mean", "%12.3f", means)
	return nil
}

func printRow[T any](out *log.Logger, name, format string, cells []T) {
	line := fmt.Appendf(nil, "%-20s", name)
	for _, cell := range cells {
		line = fmt.Appendf(line, format, cell)
	}
	out.Printf("%s", line)
}

// timeWorkload returns the time of each column, in milliseconds.
func (s settings) timeWorkload(ctx context.Context, load workload) (row []float64, err error) {
	if s.outputDirectory != "" {
		write := func(w io.Writer) error { return qasm.Write(w, load.Circuit, qasm.V2) }
		if err := atomicfile.Write(filepath.Join(s.outputDirectory, load.name+".qasm"), write); err != nil {
			return nil, err
		}
	}
	var amplitude complex128
	for _, precision := range []sim.Precision{sim.Double, sim.Single} {
		options := sim.Options{Method: sim.MethodStatevector, Precision: precision, Accelerator: sim.Accelerator(s.accelerator), Amplitudes: []string{strings.Repeat("0", load.Qubits())}}
		minimum, err := s.measureMinimum(func() error {
			result, err := sim.Run(ctx, load.Circuit, options)
			if err == nil && precision == sim.Double {
				amplitude = result.Amplitudes[0]
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		row = append(row, 1000*minimum.Seconds())
	}
	if s.python == "" {
		return row, nil
	}
	seconds, err := s.timeAer(ctx, load.Circuit, amplitude)
	return append(row, 1000*seconds), err
}

// measureMinimum returns the shortest time of job, which it repeats for s.budget and at
// least twice, because a virtual machine can take seconds to fault in memory for the first
// time.
func (s settings) measureMinimum(job func() error) (time.Duration, error) {
	minimum := time.Duration(math.MaxInt64)
	for runs, began := 0, time.Now(); runs < 2 || time.Since(began) < s.budget; runs++ {
		start := time.Now()
		if err := job(); err != nil {
			return 0, err
		}
		minimum = min(minimum, time.Since(start))
	}
	return minimum, nil
}
