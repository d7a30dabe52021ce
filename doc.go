// Package qneuron is a quantum circuit compiler and simulator, centred on quantum
// perceptrons. It holds no code of its own. Start with one of these:
//
//   - [github.com/qneuron/qneuron/circuit] builds circuits and neurons.
//   - [github.com/qneuron/qneuron/sim] simulates them.
//   - [github.com/qneuron/qneuron/compile] makes a neuron short for a device.
//   - [github.com/qneuron/qneuron/transpile] does so for any circuit.
//   - [github.com/qneuron/qneuron/qasm] reads and writes OpenQASM.
//   - [github.com/qneuron/qneuron/classify] trains neurons on data.
//   - [github.com/qneuron/qneuron/capacity] studies how much they store.
package qneuron
