//go:build unix

package main

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

//go:embed time_calls.py
var pythonScript string

// pythonProcess is an interpreter that has imported qneuron and started its engine.
type pythonProcess struct {
	command *exec.Cmd
	stdin   io.WriteCloser
	stdout  *bufio.Reader
}

// startPython uses the package in packageDirectory, with binary as its engine.
func startPython(interpreter, packageDirectory, binary string) (*pythonProcess, error) {
	command := exec.Command(interpreter, "-W", "ignore", "-c", pythonScript)
	command.Env, command.Stderr = append(os.Environ(), "PYTHONPATH="+packageDirectory, "QNEURON="+binary), os.Stderr
	stdin, stdinErr := command.StdinPipe()
	stdout, stdoutErr := command.StdoutPipe()
	return &pythonProcess{command, stdin, bufio.NewReader(stdout)}, errors.Join(stdinErr, stdoutErr, command.Start())
}

func (p *pythonProcess) timeExpression(expression string) (elapsed time.Duration, err error) {
	if _, err = fmt.Fprintln(p.stdin, expression); err == nil {
		_, err = fmt.Fscanln(p.stdout, &elapsed)
	}
	return elapsed, err
}

func (p *pythonProcess) stop() error { return errors.Join(p.stdin.Close(), p.command.Wait()) }
