//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/qneuron/qneuron/capacity"
	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/compile"
	"github.com/qneuron/qneuron/complexity"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/draw"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/ibmtest"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/job/ibm"
	"github.com/qneuron/qneuron/noise"
	"github.com/qneuron/qneuron/pauli"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
	"github.com/qneuron/qneuron/sim"
	"github.com/qneuron/qneuron/transpile"
)

// workload is a row of the table.
type workload struct {
	name, unit string
	sizes      [3]int
	prepare    func(size int) task
}

// task is one computation in three forms: command-line arguments that name files, an expression
// for time_calls.py, and Go calls. The last two start from values in memory.
type task struct {
	arguments, python string
	calls             func(context.Context) error
}

const (
	scratchPath = "scratch" // removed after every run
	demoFlags   = " -d conf_demo.json --calibration props_demo.json"
	cross       = "++++++-++---++-+"
)

var crossModels = []perceptron.Model{perceptron.Quadratic{Weights: hsgs.MustParse(cross)}}

var workloads = []workload{
	{"`hsgs`, random signs", "entries", [3]int{100, 1e5, 1e6}, func(n int) task {
		v := writeSigns("x.txt", n, 0.5)
		return task{"hsgs -i x.txt", "hsgs(x)", func(context.Context) error { hsgs.Compile(v); return nil }}
	}},
	{"`run`, two images", "pixels", [3]int{64, 1e6, 1e7}, func(n int) task {
		return task{"run -i x.png -w w.png", "run(neuron(x, w))", simulateNeuron(perceptron.Quadratic{Weights: writeImage("w.png", n)}, writeImage("x.png", n))}
	}},
	{"`run`, sparse vectors", "entries", [3]int{101, 1e6 + 3, 1e7 + 19}, func(n int) task {
		return task{"run -i x.txt -w w.txt", "run(neuron(x, w))", simulateNeuron(perceptron.Quadratic{Weights: writeSigns("w.txt", n, 0.01)}, writeSigns("x.txt", n, 0.01))}
	}},
	{"`run`, sine neuron", "inputs", [3]int{15, 1e4, 1e5}, func(n int) task {
		return task{"run -i x.txt -w w.txt --model sine", "run(neuron(x, w, model='sine'))", simulateNeuron(perceptron.Sine{Weights: writeWeights("w.txt", n), Lambda: 1}, writeSigns("x.txt", n, 0.5))}
	}},
	{"`run`, sign neuron", "inputs", [3]int{15, 1e3, 1e4}, func(n int) task {
		return task{"run -i x.txt -w w.txt --model sign", "run(neuron(x, w, model='sign'))", simulateNeuron(perceptron.Sign{Weights: writeWeights("w.txt", n)}, writeSigns("x.txt", n, 0.5))}
	}},
	{"`run`, phase neuron", "inputs", [3]int{15, 1e4, 1e5}, func(n int) task {
		model := perceptron.Phase{Weights: writeWeights("w.txt", n)}
		return task{"run -i x.txt -w w.txt --model phase", "run(neuron(x, w, model='phase'))", simulateNeuron(model, perceptron.Values(writeWeights("x.txt", n)))}
	}},
	{"`run`, amplitude neuron", "inputs", [3]int{15, 1e4, 1e5}, func(n int) task {
		model := perceptron.Amplitude{Weights: writeWeights("w.txt", n)}
		return task{"run -i x.txt -w w.txt --model amplitude", "run(neuron(x, w, model='amplitude'))", simulateNeuron(model, perceptron.Values(writeWeights("x.txt", n)))}
	}},
	{"`run`, deep on 8 qubits", "gates", [3]int{100, 1e5, 1e6}, func(n int) task {
		return task{"run c.qasm", "run(c)", simulateCircuit(writeBrickwork("c.qasm", 8, n))}
	}},
	{"`run`, 40 layers", "qubits", [3]int{10, 20, 23}, func(n int) task {
		return task{"run c.qasm", "run(c)", simulateCircuit(writeBrickwork("c.qasm", n, 60*(n-1)))}
	}},
	{"`run`, 6 layers, by MPS", "qubits", [3]int{30, 100, 1000}, func(n int) task {
		return task{"run c.qasm", "run(c)", simulateCircuit(writeBrickwork("c.qasm", n, 9*(n-1)))}
	}},
	{"`run`, 20 Clifford layers", "qubits", [3]int{30, 300, 3000}, func(n int) task {
		return task{"run c.qasm", "run(c)", simulateCircuit(writeClifford("c.qasm", n, 20))}
	}},
	{"`run`, dynamic on 5 qubits", "rounds", [3]int{3, 100, 1000}, func(n int) task {
		return task{"run c.qasm", "run(c)", simulateCircuit(writeDynamic("c.qasm", n))}
	}},
	{"`run --hamiltonian`, 16 qubits", "terms", [3]int{10, 1000, 10000}, func(n int) task {
		c, options := writeBrickwork("c.qasm", 16, 400), sim.Options{Observables: []pauli.Sum{writeHamiltonian("terms.txt", 16, n)}}
		return task{"run c.qasm --shots 0 --hamiltonian terms.txt", "run(c, shots=0, hamiltonian='terms.txt')", func(ctx context.Context) error {
			return discardResult(sim.Run(ctx, c, options))
		}}
	}},
	{"`sweep`, 10 qubits, 30 parameters", "points", [3]int{10, 1000, 10000}, func(n int) task {
		c, points := writeAnsatz("c.qasm", 10, 30), writePoints("x.npy", n, 30)
		options := sim.SweepOptions{Observables: []pauli.Sum{writeHamiltonian("terms.txt", 10, 20)}}
		return task{"sweep c.qasm --points x.npy --hamiltonian terms.txt --csv", "sweep(c, x, hamiltonian='terms.txt')", func(ctx context.Context) error {
			return discardResult(sim.Sweep(ctx, c, points, options))
		}}
	}},
	{"`sweep --gradient`, 14 qubits", "parameters", [3]int{28, 280, 2800}, func(n int) task {
		c, points, observable := writeAnsatz("c.qasm", 14, n), writePoints("x.npy", 1, n), writeHamiltonian("terms.txt", 14, 20)
		return task{"sweep c.qasm --points x.npy --hamiltonian terms.txt --gradient --csv", "sweep(c, x, hamiltonian='terms.txt', gradient=True)", func(ctx context.Context) error {
			return discardResult(sim.SweepGradient(ctx, c, observable, points, sim.SweepOptions{}))
		}}
	}},
	{"`run --depolarizing`, 8 qubits", "gates", [3]int{30, 1000, 10000}, func(n int) task {
		c, model := writeBrickwork("c.qasm", 8, n), noise.Model{Depolarizing: noise.PerGate{"all": 0.001}}
		return task{"run c.qasm --depolarizing 0.001", "run(c, depolarizing=0.001)", func(ctx context.Context) error {
			return simulateCircuit(must(model.Apply(c, noise.ALAP)))(ctx)
		}}
	}},
	{"`run --noise`, compiling included", "entries", [3]int{4, 13, 128}, func(n int) task {
		d, model, x := loadDemoDevice(), perceptron.Quadratic{Weights: writeSigns("w.txt", n, 0.5)}, writeSigns("x.txt", n, 0.5)
		return task{"run -i x.txt -w w.txt --noise" + demoFlags, "run(neuron(x, w), noise=True, **demo)", func(ctx context.Context) error {
			return simulateCircuit(must(noise.Apply(must(compile.Neuron(ctx, model, x, d, compile.Options{})).Circuit, d, noise.Options{})))(ctx)
		}}
	}},
	{"`compile`, logical", "pixels", [3]int{64, 1e4, 1e5}, func(n int) task {
		model, x := perceptron.Quadratic{Weights: writeImage("w.png", n)}, writeImage("x.png", n)
		return task{"compile -i x.png -w w.png", "compile(neuron(x, w))", func(context.Context) error { return qasm.Write(io.Discard, must(model.Circuit(x)), qasm.V3) }}
	}},
	{"`compile` for Heron, two images", "pixels", [3]int{16, 100, 1024}, func(n int) task {
		return task{"compile -i x.png -w w.png -d heron", "compile(neuron(x, w), device='heron')", compileNeuron(writeImage("w.png", n), writeImage("x.png", n))}
	}},
	{"`compile` for Heron, sparse vectors", "entries", [3]int{61, 5003, 50021}, func(n int) task {
		return task{"compile -i x.txt -w w.txt -d heron", "compile(neuron(x, w), device='heron')", compileNeuron(writeSigns("w.txt", n, 0.02), writeSigns("x.txt", n, 0.02))}
	}},
	{"`compile` for Heron, deep on 8 qubits", "gates", [3]int{100, 1e4, 1e5}, func(n int) task { return compileFile(writeBrickwork("c.qasm", 8, n)) }},
	{"`compile` for Heron, 4 layers", "qubits", [3]int{5, 15, 150}, func(n int) task { return compileFile(writeBrickwork("c.qasm", n, 6*(n-1))) }},
	{"`count`, two images", "pixels", [3]int{64, 1e5, 1e6}, func(n int) task {
		model, x := perceptron.Quadratic{Weights: writeImage("w.png", n)}, writeImage("x.png", n)
		return task{"count -i x.png -w w.png", "count(neuron(x, w))", func(context.Context) error { must(model.Circuit(x)).Count(); return nil }}
	}},
	{"`draw`, SVG of 8 qubits", "gates", [3]int{30, 500, 5000}, func(n int) task {
		c := writeBrickwork("c.qasm", 8, n)
		return task{"draw c.qasm --format svg", "draw(c, format='svg')", func(context.Context) error { return draw.Circuit(io.Discard, c, draw.Options{Format: draw.SVG}) }}
	}},
	{"`batch`, 16 inputs", "pairs", [3]int{16, 65536, 655360}, func(n int) task {
		inputs := writeVectorTable("x.txt", n)
		return task{"batch -i x.txt --csv -w " + cross, "batch(x, '" + cross + "')", func(ctx context.Context) error {
			return discardResult(perceptron.Activations(ctx, perceptron.StateVector{}, crossModels, inputs.Vectors, 1))
		}}
	}},
	{"`batch --qasm-dir`, 16 inputs", "circuits", [3]int{1, 10, 100}, func(n int) task {
		return task{"batch -i x.txt --qasm-dir " + scratchPath + " -w " + cross + demoFlags, "batch(x, '" + cross + "', qasm_dir='" + scratchPath + "', **demo)", writeJob(scratchPath, n)}
	}},
	{"`batch --mitigate`, 16 inputs", "pairs", [3]int{1, 4, 40}, func(n int) task {
		inputs, target := writeVectorTable("x.txt", n), &job.Target{Device: loadDemoDevice()}
		return task{"batch -i x.txt --noise --mitigate -w " + cross + demoFlags, "batch(x, '" + cross + "', noise=True, mitigate=True, **demo)", func(ctx context.Context) error {
			return discardResult(perceptron.Activations(ctx, target.NewMitigatedBackend(0), crossModels, inputs.Vectors, 1))
		}}
	}},
	{"`submit` to a mock, 16 inputs", "circuits", [3]int{1, 6, 60}, submitJob},
	{"`results`, with the prediction", "circuits", [3]int{1, 10, 100}, compareJob},
	{"`train`, 10 labels, 64 inputs", "rows", [3]int{100, 2000, 20000}, func(n int) task { return trainModel(n, 0) }},
	{"`train --hidden 16`", "rows", [3]int{100, 500, 5000}, func(n int) task { return trainModel(n, 16) }},
	{"`classify`, 10 labels, 64 inputs", "rows", [3]int{100, 2000, 20000}, func(n int) task { return classifyRows(n, 0) }},
	{"`classify`, 16 hidden neurons", "rows", [3]int{10, 300, 3000}, func(n int) task { return classifyRows(n, 16) }},
	{"`complexity`, on Heron", "qubits at most", [3]int{3, 5, 8}, func(n int) task {
		study := complexity.Study{Device: loadHeron(), Methods: []compile.Synthesis{compile.Auto}, Qubits: n, Samples: 1, Seed: 1}
		return task{fmt.Sprint("complexity -d heron --methods auto --samples 1 --max-qubits ", n), fmt.Sprintf("complexity(device='heron', methods='auto', samples=1, max_qubits=%d)", n), func(ctx context.Context) error {
			return discardResult(study.Run(ctx))
		}}
	}},
	{"`capacity theory sine`", "points", [3]int{2, 80, 800}, func(n int) task {
		step := 8 / float64(n)
		return task{fmt.Sprintf("capacity theory sine --lambda %v:8:%[1]v", step), fmt.Sprintf("capacity.theory('sine', lambda_=np.linspace(%v, 8, %d))", step, n), func(ctx context.Context) error {
			return parallel.For(ctx, n, func(i int) error {
				neuron := capacity.Sine{Lambda: step * float64(i+1)}
				must(capacity.Bound(neuron))
				must(capacity.Replica(neuron))
				_, _, err := neuron.Reconstructed()
				return err
			})
		}}
	}},
	{"`capacity measure sign`, 10 trials", "inputs", [3]int{10, 100, 1000}, func(n int) task { return measureCapacity("sign", 0, n) }},
	{"`capacity measure quadratic`, 10 trials", "inputs", [3]int{4, 12, 40}, func(n int) task { return measureCapacity("quadratic", 0.455, n) }},
	{"`hopfield`, two images", "pixels", [3]int{64, 1e5, 1e6}, func(n int) task {
		a, b, probe := writeImage("a.png", n), writeImage("b.png", n), writeImage("x.png", n)
		return task{"hopfield a.png b.png --probe x.png --seed 1", "hopfield(a, b, probe=x, seed=1)", func(ctx context.Context) error {
			return discardResult(must(perceptron.NewHopfield(a, b)).Recall(ctx, probe, perceptron.RecallOptions{Seed: 1}))
		}}
	}},
}

func loadHeron() *device.Device { return must(device.Named("heron", device.Options{})) }

func loadDemoDevice() *device.Device {
	return must(device.Load("conf_demo.json", "props_demo.json", device.Options{}))
}

func simulateCircuit(c *circuit.Circuit) func(context.Context) error {
	return func(ctx context.Context) error {
		return discardResult(sim.Run(ctx, c, sim.Options{Shots: 1024}))
	}
}

func simulateNeuron(model perceptron.Model, input perceptron.Input) func(context.Context) error {
	return func(ctx context.Context) error { return simulateCircuit(must(model.Circuit(input)))(ctx) }
}

func compileNeuron(weights, input hsgs.Vector) func(context.Context) error {
	d := loadHeron()
	return func(ctx context.Context) error {
		return discardResult(compile.Neuron(ctx, perceptron.Quadratic{Weights: weights}, input, d, compile.Options{}))
	}
}

func compileFile(c *circuit.Circuit) task {
	d := loadHeron()
	return task{"compile c.qasm -d heron", "compile(c, device='heron')", func(ctx context.Context) error {
		return discardResult(transpile.Run(ctx, c, d, transpile.Options{}))
	}}
}

func writeJob(directory string, circuits int) func(context.Context) error {
	inputs, target := writeVectorTable("x.txt", circuits), &job.Target{Device: loadDemoDevice()}
	batch := job.Batch{Inputs: toInputs(inputs.Vectors), InputNames: inputs.Names, Models: crossModels, WeightNames: []string{cross}}
	return func(ctx context.Context) error { return batch.Write(ctx, directory, target, qasm.V3, nil) }
}

func compareJob(n int) task {
	must(0, os.RemoveAll("job"))
	must(0, writeJob("job", n)(context.Background()))
	const one = `{"0": 700, "1": 324}`
	writeFile("counts.json", []byte("["+strings.Repeat(one+",", n-1)+one+"]"))
	d, returned := loadDemoDevice(), must(counts.Load("counts.json"))
	var circuits []*circuit.Circuit
	for _, entry := range must(job.Load("job")).Circuits {
		circuits = append(circuits, must(qasm.ReadFile(context.Background(), filepath.Join("job", entry.File), qasm.Options{})))
	}
	return task{"results counts.json job" + demoFlags, "results('counts.json', 'job', **demo)", func(ctx context.Context) error {
		return parallel.For(ctx, n, func(k int) error {
			return discardResult(job.Compare(ctx, circuits[k], returned[k], d))
		})
	}}
}

// submitJob uses the account of the environment, which printTable directs to the mock.
func submitJob(n int) task {
	experiment := job.Experiment{ShotCount: 4096}
	for _, input := range writeVectorTable("x.txt", n).Vectors {
		experiment.Programs = append(experiment.Programs, job.Program{Input: input, Model: crossModels[0]})
	}
	return task{
		fmt.Sprintf("submit -i x.txt -w %s --batch -d %s -o %s", cross, ibmtest.DeviceName, scratchPath),
		fmt.Sprintf("submit(neuron(x, %q), batch=True, device=%q, output=%q)", cross, ibmtest.DeviceName, scratchPath),
		func(ctx context.Context) error {
			client := must(ibm.NewClient(must(ibm.LoadAccount(""))))
			target := &job.Target{Device: must(client.OpenDevice(ctx, ibmtest.DeviceName, ibm.DeviceOptions{}))}
			return must(experiment.Plan(ctx, target, nil)).Submit(ctx, client, scratchPath, false)
		},
	}
}

func trainModel(rowCount, hiddenCount int) task {
	set, flag, keyword := writeLabeledTable("set.csv", rowCount), "", ""
	if hiddenCount > 0 {
		flag, keyword = fmt.Sprint(" --hidden ", hiddenCount), fmt.Sprint(", hidden=", hiddenCount)
	}
	return task{"train set.csv --seed 1 --holdout 0" + flag, "train(set, np.arange(len(set)) % 10, seed=1, holdout=0" + keyword + ")", func(ctx context.Context) error {
		return discardResult(classify.Train(ctx, set, classify.Options{Seed: 1, Hidden: hiddenCount}))
	}}
}

func classifyRows(rowCount, hiddenCount int) task {
	model := must(classify.Train(context.Background(), writeLabeledTable("set.csv", 500), classify.Options{Seed: 1, Hidden: hiddenCount})).Classifier
	var file bytes.Buffer
	writeFile("model.json", must(&file, model.Write(&file)).Bytes())
	set := writeLabeledTable("set.csv", rowCount)
	return task{"classify model.json set.csv", "classify('model.json', set)", func(ctx context.Context) error {
		return discardResult(model.PredictSet(ctx, perceptron.StateVector{}, set, 1))
	}}
}

func measureCapacity(model string, kappa float64, inputCount int) task {
	sweep := capacity.Sweep{Experiments: []capacity.Experiment{{Model: must(capacity.NewModel(model, kappa)), Inputs: inputCount}}, Trials: 10, Seed: 1}
	return task{
		fmt.Sprintf("capacity measure %s --kappa %v --inputs %d --trials 10 --seed 1", model, kappa, inputCount),
		fmt.Sprintf("capacity.measure(%q, kappa=%v, inputs=%d, trials=10, seed=1)", model, kappa, inputCount),
		func(ctx context.Context) error { return discardResult(sweep.Run(ctx, capacity.Options{})) },
	}
}

func discardResult[T any](_ T, err error) error { return err }

func toInputs(vectors []hsgs.Vector) (inputs []perceptron.Input) {
	for _, v := range vectors {
		inputs = append(inputs, v)
	}
	return inputs
}
