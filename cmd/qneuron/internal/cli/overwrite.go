package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// writesFile is the annotation of a flag that names a file to write.
const writesFile = "writes-file"

// addOutputFlag adds a flag that names an output file, which must differ from the command's
// other files. extensions lists the formats that the command can write to it.
func addOutputFlag(cmd *cobra.Command, path *string, name, shorthand, usage string, extensions ...string) {
	cmd.Flags().StringVarP(path, name, shorthand, "", usage)
	cobra.CheckErr(cmd.Flags().SetAnnotation(name, writesFile, extensions))
}

// checkOutputs runs before every command. It rejects outputs that would overwrite an
// input or each other, or whose directory is missing, before any computation.
func checkOutputs(cmd *cobra.Command, args []string) error {
	inputs := slices.Clone(args)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if _, writes := flag.Annotations[writesFile]; writes {
			return
		}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			inputs = append(inputs, list.GetSlice()...)
		} else if flag.Value.Type() == "string" {
			inputs = append(inputs, flag.Value.String())
		}
	})
	if err := rejectOverwrite(cmd, inputs...); err != nil {
		return err
	}
	outputs := listOutputFlags(cmd)
	for i, flag := range outputs {
		path := filepath.Clean(flag.Value.String())
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: directory %s does not exist", flag.Value, filepath.Dir(path))
		}
		for _, other := range outputs[:i] {
			if path == filepath.Clean(other.Value.String()) {
				return fmt.Errorf("--%s and --%s both name %s", other.Name, flag.Name, flag.Value)
			}
		}
	}
	for _, flag := range outputs {
		if err := checkExtension(cmd, flag); err != nil {
			return err
		}
	}
	return nil
}

// knownExtensions are those from which other programs infer a file's format.
var knownExtensions = strings.Fields(`.json .jsonl .csv .tsv .npy .npz .qasm .qpy .svg .png .jpg .jpeg .gif .bmp .tif .tiff .webp .pdf .eps
	.html .xml .yaml .yml .xls .xlsx .parquet .h5 .hdf5 .mat .pkl .pickle .pt .tex .gz .bz2 .xz .zst .zip`)

// checkExtension rejects an output file whose extension contradicts its content.
func checkExtension(cmd *cobra.Command, flag *pflag.Flag) error {
	extension, supported := strings.ToLower(filepath.Ext(flag.Value.String())), flag.Annotations[writesFile]
	switch {
	case !slices.Contains(knownExtensions, extension) || supported == nil:
		return nil
	case !slices.Contains(supported, extension):
		return fmt.Errorf("--%s %s: cannot write the format %s, only %s", flag.Name, flag.Value, extension, strings.Join(supported, " or "))
	}
	// With other extensions, --json and --csv select the format of stdout.
	for _, format := range []string{"json", "csv"} {
		if flag.Name == "output" && cmd.Flags().Changed(format) && extension != "."+format && extension != ".qasm" {
			return fmt.Errorf("--%s contradicts the extension of --output %s", format, flag.Value)
		}
	}
	return nil
}

// listOutputFlags returns the flags that were given a file to write.
func listOutputFlags(cmd *cobra.Command) (outputs []*pflag.Flag) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, writes := flag.Annotations[writesFile]; writes && flag.Changed && flag.Value.String() != "-" {
			outputs = append(outputs, flag)
		}
	})
	return outputs
}

func rejectOverwrite(cmd *cobra.Command, inputs ...string) error {
	for _, flag := range listOutputFlags(cmd) {
		for _, input := range inputs {
			if wouldOverwrite(flag.Value.String(), input) {
				return fmt.Errorf("--%s %s would overwrite the input %s", flag.Name, flag.Value, input)
			}
		}
	}
	return nil
}

// wouldOverwrite reports whether writing to path would replace what an argument names:
// a file, the model of MODEL:LABEL, a file within a directory, or for "-" standard input.
func wouldOverwrite(path, argument string) bool {
	inputInfo, err := os.Stat(argument)
	if argument == "-" {
		inputInfo, err = os.Stdin.Stat()
	}
	if err != nil {
		colon := strings.LastIndexByte(argument, ':')
		return colon > 0 && wouldOverwrite(path, argument[:colon])
	}
	if path, err = filepath.EvalSymlinks(path); err != nil || !inputInfo.Mode().IsRegular() && !inputInfo.IsDir() {
		return false
	}
	for path, _ = filepath.Abs(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		if outputInfo, err := os.Stat(path); err == nil && os.SameFile(inputInfo, outputInfo) {
			return true
		}
	}
	return false
}
