// Package capacity computes and measures how many random patterns a perceptron
// or a Hopfield network can store.
//
// With N inputs and p patterns, the load is α = p/N. The capacity is the load
// at which half of the random problems can be solved, as N grows. Weights lie
// on the sphere |w|² = N, or are binary (±1), and a neuron sees only the field
// h = w·x/√N.
//
// # Theory
//
// A [Neuron] is the set of fields that it allows for each label. [Replica],
// [SaddleAt], [BinaryReplica] and the related functions are one Gardner
// calculation over that set, for [Sign], [Quadratic] and [Sine]. [CoverCount] is
// exact at any size, and [Hopfield] has the mean-field theory of the network.
//
// These values differ in rigor. The replica value is the capacity of the
// sign perceptron, but only an upper bound for the other two. [Bound] is a
// counting argument that holds without replicas. [Quadratic.Published] and
// [Sine.Reconstructed] are claims from the literature, and exceed that bound
// for some parameters. [ClaimsOn] returns all of them by [Kind].
//
// # Measurement
//
// A [Sweep] runs trials of each [Experiment] on all cores, and gives the 50%
// load with an interval. It can resume from a file, and be split over machines
// and merged by [Merge]; the result is the same in every case. [Separate]
// decides one linear separability problem, with a certificate for either answer.
//
// A parameter out of range, or a solver that does not converge, returns an error.
package capacity
