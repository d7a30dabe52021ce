// Package classify trains neurons on labeled data, applies them, and stores them in
// model files. [LoadWeights] also builds neurons from plain vectors of weights.
//
// [Train] fits a [Classifier] to a [dataset.Set]. Two labels take one neuron, which fires
// when its activation exceeds a threshold. More labels take one neuron each (one-vs-rest),
// and the neuron with the largest margin over its threshold wins. A tie goes to the first.
//
// Two-valued data gets quadratic neurons by default. Other data gets phase neurons, with
// the range of each column stored in the classifier, and optionally a hidden layer.
//
// Classes have equal weight whatever their sizes: training minimizes a class-balanced
// loss, and [Confusion.BalancedAccuracy] is the mean of the classes' recalls.
//
// The same seed gives the same classifier on any number of threads.
package classify
