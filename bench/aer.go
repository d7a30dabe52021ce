package main

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/qasm"
)

//go:embed aer.py
var aerScript string

// timeAer returns Aer's run time on c. It fails unless the magnitude of Aer's first
// amplitude matches that of amplitude; OpenQASM 2 does not keep the global phase.
func (s settings) timeAer(ctx context.Context, c *circuit.Circuit, amplitude complex128) (seconds float64, err error) {
	text, err := qasm.String(c, qasm.V2)
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, s.python, "-c", aerScript, fmt.Sprint(s.budget.Seconds()))
	cmd.Stdin, cmd.Stderr = strings.NewReader(text), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("running Aer: %w", err)
	}
	var aerMagnitude float64
	if _, err := fmt.Sscan(string(output), &seconds, &aerMagnitude); err != nil {
		return 0, fmt.Errorf("reading Aer's output %q: %w", output, err)
	}
	if math.Abs(aerMagnitude-cmplx.Abs(amplitude)) > 1e-10 {
		return 0, fmt.Errorf("the first amplitude has magnitude %g in qneuron and %g in Aer", cmplx.Abs(amplitude), aerMagnitude)
	}
	return seconds, nil
}
