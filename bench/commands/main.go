//go:build unix

// Command commands times every qneuron command, and the equivalent Go and Python calls, on a
// small input, a typical one and one about ten times larger.
//
//	go install ./cmd/qneuron && go run ./bench/commands
//
// It runs in the repository's root, and prints the table of docs/performance.md. Python needs
// NumPy. The flag -only selects rows by a regular expression, and -sizes 1 checks every row quickly.
// Jobs for IBM's service go to a mock on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/qneuron/qneuron/internal/ibmtest"
)

const (
	maxRuns         = 5
	repeatBudget    = time.Second // no run is repeated after this much time
	childSubcommand = "measure-one"
)

func main() {
	log.SetFlags(0)
	binary := flag.String("qneuron", "qneuron", "the program to time")
	only := flag.String("only", "", "a regular expression for the rows to time")
	interpreter := flag.String("python", "python3", "the Python interpreter")
	sizeCount := flag.Int("sizes", 3, "time this many of each row's three sizes")
	flag.Parse()
	var err error
	if flag.Arg(0) == childSubcommand {
		err = runChild(flag.Args()[1:])
	} else {
		err = printTable(findProgram(*binary), findProgram(*interpreter), regexp.MustCompile(*only), min(max(*sizeCount, 1), 3))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// findProgram returns an absolute path, which stays valid in the temporary directory.
func findProgram(name string) string { return must(filepath.Abs(must(exec.LookPath(name)))) }

func printTable(binary, interpreter string, only *regexp.Regexp, sizeCount int) (err error) {
	packageDirectory, directory := must(filepath.Abs("python/src")), must(os.MkdirTemp("", "qneuron"))
	defer func() { _ = os.RemoveAll(directory) }()
	if err := errors.Join(os.CopyFS(directory, os.DirFS("examples/data")), os.Chdir(directory), os.Setenv("XDG_CACHE_HOME", directory)); err != nil {
		return err
	}
	service := ibmtest.Start(must(os.ReadFile("conf_demo.json")), must(os.ReadFile("props_demo.json")))
	defer service.Close()
	for name, value := range service.Environment() {
		must(0, os.Setenv(name, value))
	}
	python, err := startPython(interpreter, packageDirectory, binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, python.stop()) }()
	fmt.Print("| Work | Size | Command, ms | Go, ms | Python, ms | Peak, MiB |\n|---|---|---|---|---|---|\n")
	for _, w := range workloads {
		if only.MatchString(w.name) {
			if err := w.printRow(binary, python, sizeCount); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w workload) printRow(binary string, python *pythonProcess, sizeCount int) error {
	var sizes, peaks []string
	var times [3][]string
	for _, size := range w.sizes[:sizeCount] {
		t := w.prepare(size)
		var peakBytes int64
		for i, run := range []func() (time.Duration, error){
			func() (elapsed time.Duration, err error) {
				elapsed, peakBytes, err = measureCommand(binary, t.arguments)
				return elapsed, err
			},
			t.timeCalls,
			func() (time.Duration, error) { return python.timeExpression(t.python) },
		} {
			elapsed, err := measureMinimum(run)
			if err != nil {
				return fmt.Errorf("%s, size %d, %s: %w", w.name, size, []string{"qneuron " + t.arguments, "in Go", t.python}[i], err)
			}
			times[i] = append(times[i], groupDigits(formatMilliseconds(elapsed)))
		}
		sizes, peaks = append(sizes, groupDigits(strconv.Itoa(size))), append(peaks, fmt.Sprint(peakBytes>>20))
	}
	join := func(values []string) string { return strings.Join(values, " / ") }
	fmt.Printf("| %s | %s %s | %s | %s | %s | %s |\n", w.name, join(sizes), w.unit, join(times[0]), join(times[1]), join(times[2]), join(peaks))
	return nil
}

// groupDigits inserts thousands separators into an integer, and returns a fraction unchanged.
func groupDigits(number string) string {
	for i := len(number) - 3; i > 0 && !strings.Contains(number, "."); i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

func (t task) timeCalls() (time.Duration, error) {
	runtime.GC()
	start := time.Now()
	err := t.calls(context.Background())
	return time.Since(start), err
}

// measureMinimum returns the shortest time of up to maxRuns calls of run.
func measureMinimum(run func() (time.Duration, error)) (best time.Duration, err error) {
	var total time.Duration
	for i := 0; err == nil && i < maxRuns && total < repeatBudget; i++ {
		var elapsed time.Duration
		if elapsed, err = run(); i == 0 || elapsed < best {
			best = elapsed
		}
		total += elapsed
		err = errors.Join(err, os.RemoveAll(scratchPath))
	}
	return best, err
}

// measureCommand runs binary as the child of a new process of this program, because Linux
// includes the peak resident size of a parent in that of its child.
func measureCommand(binary, arguments string) (elapsed time.Duration, peakBytes int64, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, 0, err
	}
	output, err := exec.Command(self, append([]string{childSubcommand, binary}, strings.Fields(arguments)...)...).CombinedOutput()
	if err != nil {
		return 0, 0, errors.New(string(output))
	}
	_, err = fmt.Sscan(string(output), &elapsed, &peakBytes)
	return elapsed, peakBytes, err
}

func runChild(arguments []string) error {
	var stderr strings.Builder
	command := exec.Command(arguments[0], arguments[1:]...)
	command.Stdout, command.Stderr = io.Discard, &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, stderr.String())
	}
	elapsed, peak := time.Since(start), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	fmt.Println(elapsed.Nanoseconds(), peak)
	return nil
}

// formatMilliseconds rounds d to two significant digits, the precision of the
// measurements.
func formatMilliseconds(d time.Duration) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", d.Seconds()*1e3), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
