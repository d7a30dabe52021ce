// Package perceptron holds quantum and classical models of a neuron.
//
// A [Model] is a quantum neuron with its weights: [Quadratic], [Sine] or [Sign].
// It gives its circuit for an input, and its activation in closed form. A
// [Backend] evaluates a model by [Formula], by simulating its [StateVector], or
// by [Shots], and [Activations] does so for many models and inputs on all cores.
//
// [Classical] is Rosenblatt's perceptron, and [Hopfield] an associative memory.
package perceptron
