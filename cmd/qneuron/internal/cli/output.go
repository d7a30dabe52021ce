package cli

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/internal/atomicfile"
)

// writeOutput calls fill with a writer that atomically replaces the file at path, or
// with stdout if path is empty or "-". The writer's first error is sticky, so fill
// need not check each write.
func writeOutput(cmd *cobra.Command, path string, fill func(io.Writer) error) error {
	if path == "" || path == "-" {
		return fill(cmd.OutOrStdout())
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if err := fill(cancelableWriter{cmd.Context(), w}); err != nil {
			return err
		}
		return cmd.Context().Err()
	})
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// addJSONFlag adds --json.
func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON, for programs")
}

// jsonOptions sort map keys, and accept file names that are not UTF-8.
var jsonOptions = json.JoinOptions(json.Deterministic(true), json.FormatNilSliceAsNull(true), jsontext.AllowInvalidUTF8(true))

// writeJSON writes a value on one line.
func writeJSON(w io.Writer, value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsonOptions), value, jsonOptions)
}

// printf writes to a writer of [writeOutput] or to stdout, whose errors surface
// when they are flushed.
func printf(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// printNote writes a diagnostic line to stderr.
func printNote(cmd *cobra.Command, format string, args ...any) {
	printf(cmd.ErrOrStderr(), format+"\n", args...)
}
