package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/draw"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/text"
	"github.com/qneuron/qneuron/job"
)

// drawingFlags holds the output flags that the draw commands share.
type drawingFlags struct {
	output, format string
	options        draw.Options
}

func (f *drawingFlags) register(cmd *cobra.Command) {
	addOutputFlag(cmd, &f.output, "output", "o", "write to this `file`, as SVG or PNG if it ends in .svg or .png", ".svg", ".png", ".txt")
	addChoiceFlag(cmd, &f.format, "format", "the output format, if the file extension does not determine it", "text", "svg", "png")
	cmd.Flags().IntVar(&f.options.Width, "width", 0, "wrap at this many `characters`, of 10 pixels in SVG (default: the terminal's, or 100; 120 in SVG)")
	cmd.Flags().StringVar(&f.options.Title, "title", "", "a `line` to print above the drawing")
	cmd.PreRunE = f.applyDefaults
}

// applyDefaults validates the flags and sets the format and the width, before any work.
func (f *drawingFlags) applyDefaults(cmd *cobra.Command, _ []string) error {
	if format := map[string]string{".txt": "text", ".svg": "svg", ".png": "png"}[strings.ToLower(filepath.Ext(f.output))]; format != "" {
		if format != f.format && cmd.Flags().Changed("format") {
			return fmt.Errorf("--format %s contradicts the extension of %s", f.format, f.output)
		}
		f.format = format
	}
	if f.format != "text" {
		f.options.Format = draw.SVG
	}
	if f.options.Width == 0 && f.options.Format == draw.Text && f.output == "" {
		// Without a terminal the width is 0, which selects the default.
		f.options.Width, _, _ = term.GetSize(int(os.Stdout.Fd()))
	}
	return nil
}

// writeDrawing writes the output of render, which it rasterizes for the format png.
func (f *drawingFlags) writeDrawing(cmd *cobra.Command, render func(io.Writer) error) error {
	if f.format != "png" {
		return writeOutput(cmd, f.output, render)
	}
	var svg bytes.Buffer
	if err := render(&svg); err != nil {
		return err
	}
	return writeOutput(cmd, f.output, func(w io.Writer) error { return chart.RasterizeSVG(w, svg.Bytes()) })
}

func newDrawCommand() *cobra.Command {
	var (
		source  = circuitFlags{gateBlocks: true}
		drawing drawingFlags
		blocks  string
	)
	cmd := &cobra.Command{
		Use:   "draw [FILE.qasm]",
		Short: "Draw a circuit, a hypergraph, counts or a device, as text, SVG or PNG",
		Long: `Draw a circuit as text, SVG or PNG, wrapped to the width. With --device, the circuit
that would run there is drawn, without its idle qubits.`,
		Example: `  qneuron draw --input -+++ --weights --++
  qneuron draw --input 626/16 --weights 626/16 --blocks folded -o neuron.svg
  qneuron draw --input -+++ --weights --++ --device heron`,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := source.load(cmd, args)
			if err != nil {
				return err
			}
			c, err := s.prepareCircuit(cmd.Context())
			if err != nil {
				return err
			}
			drawing.options.Blocks = map[string]draw.Blocks{"open": draw.OpenBlocks, "folded": draw.FoldedBlocks}[blocks]
			err = drawing.writeDrawing(cmd, func(w io.Writer) error { return draw.Circuit(w, c, drawing.options) })
			if errors.Is(err, draw.ErrTooLarge) {
				return fmt.Errorf("%w; qneuron count summarizes a circuit of any size", err)
			}
			return err
		},
	}
	source.register(cmd)
	drawing.register(cmd)
	addChoiceFlag(cmd, &blocks, "blocks", "show named blocks gate by gate, or as boxes; auto opens them up to 300 gates", "auto", "open", "folded")
	cmd.Flags().BoolVar(&drawing.options.IdleWires, "idle-wires", false, "keep the unused qubits of a device, or of a circuit with more than 32")
	cmd.AddCommand(newDrawHypergraphCommand(), newDrawCountsCommand(), newDrawDeviceCommand())
	return cmd
}

func newDrawHypergraphCommand() *cobra.Command {
	var (
		drawing drawingFlags
		input   string
	)
	cmd := &cobra.Command{
		Use:   "hypergraph --input V",
		Short: "Draw the hypergraph of a vector",
		Long: `Draw the hypergraph of a vector: a vertex for each qubit, and an edge for each
C^kZ gate. More than 1024 edges are shown as a histogram of their sizes.`,
		Example: `  qneuron draw hypergraph --input 626/16 -o cross.svg`,
		Args:    requireArguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if input == "" {
				return errors.New(cmd.CommandPath() + " needs --input")
			}
			vector, _, err := newReader(cmd).ReadVector(input)
			if err != nil {
				return err
			}
			return drawing.writeDrawing(cmd, func(w io.Writer) error { return draw.Hypergraph(w, hsgs.Compile(vector), drawing.options) })
		},
	}
	cmd.Flags().StringVarP(&input, "input", "i", "", "the `vector`")
	addReaderFlags(cmd)
	drawing.register(cmd)
	return cmd
}

func newDrawCountsCommand() *cobra.Command {
	var (
		drawing drawingFlags
		pick    string
	)
	cmd := &cobra.Command{
		Use:   "counts FILE.json",
		Short: "Draw a histogram of counts",
		Long: `Draw a histogram of the counts in a file, or on standard input for -: those of
qneuron run --json, of Qiskit, or of IBM's REST interface.`,
		Example: `  qneuron run --input -+++ --json | qneuron draw counts -
  echo '[{"0": 9, "1": 1}, {"0": 4, "1": 6}]' > batch.json
  qneuron draw counts batch.json --pick 2 -o second.svg`,
		Args: requireArguments("a file of counts"),
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, err := pickCounts(cmd, args[0], pick)
			if err != nil {
				return err
			}
			return drawing.writeDrawing(cmd, func(w io.Writer) error { return draw.Histogram(w, chosen.Outcomes.Map(), drawing.options) })
		},
	}
	cmd.Flags().StringVar(&pick, "pick", "", "select the circuit of a batch with this `name`, or at this position, counted from 1")
	drawing.register(cmd)
	return cmd
}

func pickCounts(cmd *cobra.Command, path, pick string) (chosen counts.Counts, err error) {
	all, err := readCounts(cmd, path)
	if err != nil {
		return chosen, err
	}
	if pick == "" && len(all) == 1 {
		return all[0], nil
	}
	if i := slices.IndexFunc(all, func(c counts.Counts) bool { return pick != "" && c.Name == pick }); i >= 0 {
		return all[i], nil
	}
	if position, err := strconv.Atoi(pick); err == nil && position >= 1 && position <= len(all) {
		return all[position-1], nil
	}
	return chosen, fmt.Errorf("%s holds the counts of %s: --pick takes the name of one, or a number from 1 to %d", path, text.Plural(len(all), "circuit"), len(all))
}

func newDrawDeviceCommand() *cobra.Command {
	var (
		source  circuitFlags
		drawing drawingFlags
	)
	cmd := &cobra.Command{
		Use:   "device [FILE.qasm] --device D",
		Short: "Draw a device, highlighting the qubits that a circuit uses",
		Long: `Draw the qubits and couplings of a device. If there is a circuit, it is compiled
for the device, unless it is already native, and its qubits and couplings are highlighted.`,
		Example: `  qneuron draw device --device heron
  qneuron draw device --device heron --input 626/16 --weights 626/16 -o layout.svg`,
		RunE: func(cmd *cobra.Command, args []string) error {
			t, c, err := loadPlacement(cmd, args, &source)
			if err != nil {
				return err
			}
			return drawing.writeDrawing(cmd, func(w io.Writer) error { return draw.Device(w, t.Device, c, drawing.options) })
		},
	}
	source.register(cmd)
	drawing.register(cmd)
	return cmd
}

// loadPlacement returns the device and, if a circuit was given, that circuit compiled for
// it.
func loadPlacement(cmd *cobra.Command, args []string, source *circuitFlags) (*job.Target, *circuit.Circuit, error) {
	if source.device == "" {
		return nil, nil, errors.New(cmd.CommandPath() + " needs --device")
	}
	if len(args) == 0 && source.input == "" && source.state == "" && source.weights == "" {
		t, err := source.openTarget(cmd)
		return t, nil, err
	}
	s, err := source.load(cmd, args)
	if err != nil {
		return nil, nil, err
	}
	c, err := s.prepareCircuit(cmd.Context())
	return s.target, c, err
}
