// Package job prepares circuits for a device, and evaluates what comes back.
//
// [Target.Compile] and [Target.Prepare] turn a [Program] into a [Compiled] circuit,
// which reports its layouts and its cost, and can be simulated with the device's noise.
//
// [Experiment.Plan] compiles many programs into a [Record], whose jobs [Record.Submit] sends
// to a [Backend]: the [Simulator], or IBM's service through package ibm. [Record.Wait] collects
// the counts, and [Record.Compare] converts them to activations, with mitigation if it was planned.
//
// For circuits that are submitted by other means, [Batch.Write] compiles neurons into a
// directory with a [Manifest], which [Load] reads back. [Compare] and [Manifest.Compare] take
// the counts that a device returned, and report
// each measured activation next to the ideal and the predicted one.
package job
