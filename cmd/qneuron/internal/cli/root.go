// Package cli is the qneuron command line: one file for each command, plus the
// flags and output helpers that they share.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/internal/memory"
)

const (
	exitFailed      = 1
	exitInterrupted = 130
	// shutdownTimeout is the timeout for a command to return after Ctrl-C.
	// A command that is blocked on its input would otherwise never exit.
	shutdownTimeout = time.Second
)

// Main runs the process's command line and returns its exit status.
func Main() int {
	tuneGC()
	cobra.EnableCommandSorting = false
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- executeCommand(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }()

	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(shutdownTimeout):
			err = ctx.Err()
		}
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, strings.Join(strings.Fields(err.Error()), " "))
	return exitFailed
}

func executeCommand(ctx context.Context, args []string, stdin io.Reader, output, stderr io.Writer) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("internal error, please report it: %v", recovered)
		}
	}()
	// The buffer keeps the first write error, so commands need not check each line.
	stdout := bufio.NewWriterSize(cancelableWriter{ctx, output}, 1<<16)
	root := newRootCommand(args...)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err = root.ExecuteContext(ctx)
	if flushErr := stdout.Flush(); err == nil {
		err = flushErr
	}
	return err
}

// commands lists the subcommands in the order of the help.
var commands = []struct {
	name, group string
	build       func() *cobra.Command
}{
	{"run", "Circuits", newRunCommand},
	{"sweep", "Circuits", newSweepCommand},
	{"compile", "Circuits", newCompileCommand},
	{"count", "Circuits", newCountCommand},
	{"draw", "Circuits", newDrawCommand},
	{"hsgs", "Circuits", newHSGSCommand},
	{"train", "Experiments", newTrainCommand},
	{"classify", "Experiments", newClassifyCommand},
	{"batch", "Experiments", newBatchCommand},
	{"devices", "Hardware", newDevicesCommand},
	{"submit", "Hardware", newSubmitCommand},
	{"results", "Hardware", newResultsCommand},
	{"jobs", "Hardware", newJobsCommand},
	{"cancel", "Hardware", newCancelCommand},
	{"capacity", "Studies", newCapacityCommand},
	{"complexity", "Studies", newComplexityCommand},
	{"hopfield", "Studies", newHopfieldCommand},
}

// newRootCommand returns the command tree. If args starts with the name of a subcommand, it builds only
// that one, because registering every flag takes longer than a small simulation.
func newRootCommand(args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:   "qneuron",
		Short: "Compile, simulate and study quantum perceptrons and OpenQASM circuits",
		Example: `  qneuron run --input -+++ --weights --++
  qneuron compile --input -+++ --weights --++ --device heron -o neuron.qasm
  qneuron run neuron.qasm --shots 1000`,
		Version:           readVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: checkOutputs,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	selected := commands
	for i, entry := range commands {
		if len(args) > 0 && args[0] == entry.name {
			selected = commands[i : i+1]
		}
	}
	for _, entry := range selected {
		if !root.ContainsGroup(entry.group) {
			root.AddGroup(&cobra.Group{ID: entry.group, Title: entry.group + ":"})
		}
		command := entry.build()
		command.GroupID = entry.group
		root.AddCommand(command)
	}
	root.AddCommand(newServeCommand())
	addThreadsFlag(root)
	wrapCountFlags(root)
	// Cobra keeps each completion function and its flag forever, which would leak in "serve".
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		registerCompletions(root)
	}
	return root
}

// readVersion returns the module's version, which the go command takes from the git tag or commit.
func readVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// cancelableWriter is a writer that fails once ctx is canceled.
type cancelableWriter struct {
	ctx context.Context
	io.Writer
}

func (w cancelableWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

// requireArguments requires one positional argument for each name, and reports the missing ones.
func requireArguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return errors.New(cmd.CommandPath() + " needs " + strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q (see %s --help)", args[len(names)], cmd.CommandPath())
		}
		return nil
	}
}

// tuneGC defers garbage collection in a short command, and sets a soft memory
// limit from the available memory in a long one.
func tuneGC() {
	// The first collection starts at 32 MB instead of 4, and restores the previous GOGC.
	runtime.AddCleanup(new([64]byte), func(previous int) { debug.SetGCPercent(previous) }, debug.SetGCPercent(800))

	// A short command exits before the timer fires, and saves the cost of reading the system's limits.
	time.AfterFunc(20*time.Millisecond, func() {
		if free := memory.ReadAvailable().Bytes; !math.IsInf(free, 1) {
			debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(0.9*free)))
		}
	})
}
