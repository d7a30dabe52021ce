// Qneuron compiles, simulates and studies quantum perceptrons and OpenQASM circuits.
// Run "qneuron help" for its commands.
package main

import (
	"os"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/cli"
)

func main() { os.Exit(cli.Main()) }
