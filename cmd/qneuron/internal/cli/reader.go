package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/dataset"
)

// addReaderFlags adds the flags for reading any data file.
func addReaderFlags(cmd *cobra.Command) {
	cmd.Flags().Bool("header", false, "the first row of each table is a header; with --header=false it is data (default: detected)")
	cmd.Flags().Bool("invert", false, "read the light pixels of each image as -1, instead of the dark ones")
	cmd.Flags().Var(new(sizeFlag), "resize", "resample each image to this `size`, such as 8x8")
	cmd.Flags().Bool("clip", false, "accept values far outside a model's training range, and clip them to it")
}

// sizeFlag is an image size, written as WIDTHxHEIGHT or as the side of a square.
type sizeFlag struct{ dataset.Shape }

func (f *sizeFlag) Type() string { return "size" }

func (f *sizeFlag) String() string {
	if f.Width == 0 {
		return ""
	}
	return f.Shape.String()
}

func (f *sizeFlag) Set(value string) error {
	width, height, found := strings.Cut(strings.ToLower(value), "x")
	if !found {
		height = width
	}
	var widthErr, heightErr error
	f.Width, widthErr = strconv.Atoi(width)
	if f.Height, heightErr = strconv.Atoi(height); widthErr != nil || heightErr != nil || min(f.Width, f.Height) < 1 {
		return errors.New("expected a size such as 8x8")
	}
	return nil
}

// getOptionalBool returns the value of a boolean flag, or nil if it was not given.
func getOptionalBool(cmd *cobra.Command, name string) *bool {
	if !cmd.Flags().Changed(name) {
		return nil
	}
	return new(cmd.Flag(name).Value.String() == "true")
}

// newReader returns a reader that follows the flags of addReaderFlags, and reports
// skipped rows and columns on stderr.
func newReader(cmd *cobra.Command) dataset.Reader {
	reader := dataset.Reader{Header: getOptionalBool(cmd, "header"), Invert: getOptionalBool(cmd, "invert")}
	reader.Shape, reader.Resize = cmd.Flag("resize").Value.(*sizeFlag).Shape, cmd.Flags().Changed("resize")
	reader.Clip = cmd.Flag("clip").Value.String() == "true"
	reader.OnSkip = func(message string) { printNote(cmd, "%s", message) }
	return reader
}

// dataFlags are the flags for reading labeled data.
type dataFlags struct {
	labelColumn, labelFile string
	threshold              float64
}

func (f *dataFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.labelColumn, "label-column", "", `the label column: a `+"`name`"+`, a number from 1, or "last" (default "label")`)
	flags.StringVar(&f.labelFile, "labels", "", "a text or array `file` with a label for each vector, in order or beside its name")
	flags.Float64Var(&f.threshold, "grey-threshold", 0, "binarize a table: the `value` at or above which an entry is -1 (default: midway between the training data's extremes, or each column's median)")
	addReaderFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("label-column", "labels")
}

// buildReader returns the reader that the flags describe.
func (f *dataFlags) buildReader(cmd *cobra.Command) (dataset.Reader, error) {
	reader := newReader(cmd)
	reader.LabelColumn, reader.LabelFile = f.labelColumn, f.labelFile
	if cmd.Flags().Changed("grey-threshold") {
		if math.IsNaN(f.threshold) || math.IsInf(f.threshold, 0) {
			return reader, fmt.Errorf("--grey-threshold is %v, not a finite number", f.threshold)
		}
		reader.Grey = &dataset.ThresholdRule{Threshold: f.threshold}
	}
	return reader, nil
}
