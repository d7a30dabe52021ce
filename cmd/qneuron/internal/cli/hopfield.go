package cli

import (
	"cmp"
	"fmt"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/chart"
	"github.com/qneuron/qneuron/dataset"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/perceptron"
)

type hopfieldCommand struct {
	reportFlags
	probes   []string
	dynamics perceptron.RecallOptions
	recalled string
}

func newHopfieldCommand() *cobra.Command {
	var h hopfieldCommand
	cmd := &cobra.Command{
		Use:   "hopfield PATTERNS...",
		Short: "Store patterns or images in a Hopfield network, and recall them",
		Long: `Store patterns in a Hopfield network by Hebb's rule, then start it from each probe
and report the stored pattern nearest to where it ends. An overlap of 1 is that
pattern exactly, and -1 is its negative.

PATTERNS and --probe are literals, images, directories of images, or tables with a
pattern in each row. Without --probe, each stored pattern is a probe, with a fifth
of its entries flipped. Put -- before a literal that starts with a minus sign.`,
		Example: `  qneuron hopfield ++++++------ +-+-+-+-+-+- --probe +++-++----+-
  qneuron hopfield digit.png template.png --flip 0.1 --temperature 0.2 --plot recall.png
  qneuron hopfield template.png --probe digit.png --recalled clean.png`,
		RunE: h.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&h.probes, "probe", nil, "`patterns` to start from; may be repeated")
	flags.Float64Var(&h.dynamics.Flip, "flip", 0, "`fraction` of each probe's entries to flip first (default 0.2 without --probe)")
	flags.Float64Var(&h.dynamics.Temperature, "temperature", 0, "noise in the updates; nothing is recalled from 1 up")
	flags.IntVar(&h.dynamics.Sweeps, "sweeps", 0, "maximum number of passes through the units (default: until nothing changes, or 100 at a temperature)")
	addSeedFlag(cmd, &h.dynamics.Seed)
	addOutputFlag(cmd, &h.recalled, "recalled", "", "write the state recalled from the one probe to this .png `file`", ".png")
	addReaderFlags(cmd)
	h.register(cmd)
	return cmd
}

// readPatterns joins the patterns of several arguments.
func readPatterns(reader dataset.Reader, args []string) (*dataset.Set, error) {
	all := &dataset.Set{}
	for _, arg := range args {
		set, err := reader.ReadVectors(arg)
		if err != nil {
			return nil, err
		}
		if all.Vectors != nil {
			if err := checkSameSize(arg, set, args[0], all); err != nil {
				return nil, err
			}
		}
		for _, name := range set.Names {
			if len(set.Names) == 1 {
				name = arg
			} else if len(args) > 1 {
				name = arg + ":" + name
			}
			all.Names = append(all.Names, name)
		}
		all.Vectors, all.Shape = append(all.Vectors, set.Vectors...), cmp.Or(all.Shape, set.Shape)
	}
	return all, nil
}

func checkSameSize(name string, set *dataset.Set, otherName string, other *dataset.Set) error {
	if set.Shape != other.Shape && set.Shape.Width > 0 && other.Shape.Width > 0 {
		return fmt.Errorf("%s is %v, but %s is %v", name, set.Shape, otherName, other.Shape)
	}
	if n, m := set.Vectors[0].Len(), other.Vectors[0].Len(); n != m {
		return fmt.Errorf("%s has %d entries, but %s has %d", name, n, otherName, m)
	}
	return nil
}

func (h *hopfieldCommand) readArguments(cmd *cobra.Command, args []string) (stored, probes *dataset.Set, err error) {
	switch {
	case len(args) == 0:
		return nil, nil, fmt.Errorf("%s needs PATTERNS to store", cmd.CommandPath())
	case h.recalled != "" && !hasExtension(h.recalled, ".png"):
		return nil, nil, fmt.Errorf("%s: the name for --recalled must end in .png", h.recalled)
	}
	if stored, err = readPatterns(newReader(cmd), args); err != nil {
		return nil, nil, err
	}
	probes = stored
	if h.probes != nil {
		if probes, err = readPatterns(newReader(cmd), h.probes); err == nil {
			err = checkSameSize(h.probes[0], probes, args[0], stored)
		}
	} else if !cmd.Flags().Changed("flip") {
		h.dynamics.Flip = 0.2
	}
	if err == nil && h.recalled != "" && len(probes.Vectors) > 1 {
		err = fmt.Errorf("--recalled takes one probe, not %d: use --plot to see them all", len(probes.Vectors))
	}
	return stored, probes, err
}

func (h *hopfieldCommand) run(cmd *cobra.Command, args []string) error {
	stored, probes, err := h.readArguments(cmd, args)
	if err != nil {
		return err
	}
	net, err := perceptron.NewHopfield(stored.Vectors...)
	if err != nil {
		return err
	}
	results := make([]perceptron.Recall, len(probes.Vectors))
	if err := parallel.For(cmd.Context(), len(results), func(i int) (err error) {
		opts := h.dynamics
		opts.Seed += uint64(i)
		results[i], err = net.Recall(cmd.Context(), probes.Vectors[i], opts)
		return err
	}); err != nil {
		return err
	}
	t := &table{columns: []string{"probe", "nearest", "overlap", "wrong", "sweeps", "settled", "energy", "seed"}}
	const maxShownEntries = 64 // a longer state makes a text table unreadable
	showState := net.Units() <= maxShownEntries || h.json || h.csv || h.path != ""
	if showState {
		t.columns = append(t.columns, "state")
	}
	for i, r := range results {
		nearest, overlap := net.FindNearest(r.State)
		wrong := r.State.Product(stored.Vectors[nearest]).Negatives()
		t.addRow(probes.Names[i], stored.Names[nearest], overlap, wrong, r.Sweeps, r.Converged, net.Energy(r.State), h.dynamics.Seed)
		if showState {
			t.rows[i] = append(t.rows[i], r.State.String())
		}
	}
	shape := cmp.Or(stored.Shape, probes.Shape, findSquarestShape(net.Units()))
	if h.recalled != "" {
		if err := writeOutput(cmd, h.recalled, func(w io.Writer) error { return png.Encode(w, dataset.RenderImage(results[0].State, shape)) }); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(stored.Vectors, func(v hsgs.Vector) bool { return net.CountUnstable(v) > 0 }); i >= 0 {
		printNote(cmd, "the network cannot hold %s exactly: for Hebb's rule the patterns are too many or too alike", stored.Names[i])
	}
	return h.writeReport(cmd, t, func() (chart.Figure, error) { return buildRecallFigure(net, stored, results, shape), nil })
}

// findSquarestShape returns the shape nearest to a square that has n cells.
func findSquarestShape(n int) dataset.Shape {
	height := int(math.Sqrt(float64(n)))
	for n%height != 0 {
		height--
	}
	return dataset.Shape{Width: n / height, Height: height}
}

// buildRecallFigure has a column for each of the first probes: the probe, what was
// recalled, and the nearest stored pattern.
func buildRecallFigure(net *perceptron.Hopfield, stored *dataset.Set, results []perceptron.Recall, shape dataset.Shape) chart.Figure {
	const maxColumns = 10
	figure := chart.Figure{Columns: min(len(results), maxColumns)}
	if len(results) > maxColumns {
		figure.Title = fmt.Sprintf("The first %d of %d probes", maxColumns, len(results))
	}
	newImagePanel := func(title string, v hsgs.Vector) chart.Panel {
		rows := slices.Collect(slices.Chunk(v.Floats(), shape.Width))
		return chart.Panel{Title: title, Heat: &chart.HeatMap{Values: rows, Min: -1, Max: 1, Image: true}}
	}
	var rows [3][]chart.Panel
	for _, r := range results[:figure.Columns] {
		nearest, overlap := net.FindNearest(r.State)
		rows[0] = append(rows[0], newImagePanel("probe", r.Start))
		rows[1] = append(rows[1], newImagePanel(fmt.Sprintf("recalled, overlap %.2f", overlap), r.State))
		rows[2] = append(rows[2], newImagePanel(fmt.Sprintf("nearest: %.16s", filepath.Base(stored.Names[nearest])), stored.Vectors[nearest]))
	}
	if figure.Panels = slices.Concat(rows[:]...); len(results) == 1 {
		figure.Columns = len(rows)
	}
	return figure
}
