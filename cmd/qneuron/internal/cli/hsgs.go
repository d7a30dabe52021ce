package cli

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/classify"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/text"
)

func newHSGSCommand() *cobra.Command {
	var input, path, model string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "hsgs --input V",
		Short: "List the C^kZ gates that make a vector's hypergraph state",
		Long: `List the C^kZ gates that turn the uniform superposition into a ±1 vector's
hypergraph state, each with its qubits, and the overall sign that they leave out.
With --model phase, list the multi-controlled phase gates for a vector of angles.`,
		Example: `  qneuron hsgs --input -+++
  qneuron hsgs --input 626/16 --json
  qneuron hsgs --model phase --input 0.1,0.7,1.2,1.5`,
		Args: requireArguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if input == "" {
				return errors.New("qneuron hsgs needs a vector: give --input")
			}
			asJSON = asJSON || hasExtension(path, ".json")
			if model == "phase" {
				angles, err := newReader(cmd).ReadReals(input, false, classify.Phase.GetLevels())
				if err != nil {
					return err
				}
				return writeOutput(cmd, path, func(w io.Writer) error { return writePhases(w, hsgs.CompilePhases(angles.Rows[0]), asJSON) })
			}
			vector, _, err := newReader(cmd).ReadVector(input)
			if err != nil {
				return err
			}
			write := writeEdges
			if asJSON {
				write = writeEdgesJSON
			}
			return writeOutput(cmd, path, func(w io.Writer) error { return write(w, hsgs.Compile(vector)) })
		},
	}
	cmd.Flags().StringVarP(&input, "input", "i", "", "the `vector`: signs, numbers, a truth table, a label or a file")
	addChoiceFlag(cmd, &model, "model", "the neuron whose state it is: a vector of signs, or of angles in radians", "quadratic", "phase")
	addJSONFlag(cmd, &asJSON)
	addOutputFlag(cmd, &path, "output", "o", "write to this `file`, as JSON if it ends in .json", ".json", ".txt")
	addReaderFlags(cmd)
	return cmd
}

func writePhases(w io.Writer, phases hsgs.Phases, asJSON bool) error {
	qubitCount, edges, angles := bits.Len(uint(len(phases)-1)), [][]int{}, []float64{}
	for edge, angle := range phases.Gates() {
		edges, angles = append(edges, slices.Collect(edge.Qubits())), append(angles, angle)
	}
	if asJSON {
		return writeJSON(w, map[string]any{"phase": phases[0], "qubits": qubitCount, "edges": edges, "angles": angles})
	}
	printf(w, "global phase %.6g, %s on %s\n", phases[0], text.Plural(len(edges), "gate"), text.Plural(qubitCount, "qubit"))
	for k, qubits := range edges {
		printf(w, "%s(%.6g) %s\n", circuit.P.Kind(len(qubits)-1), angles[k], strings.Trim(fmt.Sprint(qubits), "[]"))
	}
	return nil
}

// Both forms are streamed, since a long vector has millions of edges.

func writeEdges(w io.Writer, graph *hsgs.Hypergraph) error {
	printf(w, "sign %+d, %s on %s\n", graph.Sign(), text.Plural(graph.Len(), "gate"), text.Plural(graph.Qubits(), "qubit"))
	kinds := make([]string, graph.Qubits())
	for controls := range kinds {
		kinds[controls] = fmt.Sprintf("%-5s", circuit.Z.Kind(controls))
	}
	var line []byte
	formatter := edgeFormatter{separator: ' '}
	for edge := range graph.Edges() {
		line = append(formatter.appendEdge(append(line[:0], kinds[edge.Size()-1]...), edge), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

func writeEdgesJSON(w io.Writer, graph *hsgs.Hypergraph) error {
	printf(w, `{"sign":%d,"qubits":%d,"edges":[`, graph.Sign(), graph.Qubits())
	var item []byte
	formatter := edgeFormatter{separator: ','}
	for edge := range graph.Edges() {
		item = append(formatter.appendEdge(append(item, '['), edge), ']')
		if _, err := w.Write(item); err != nil {
			return err
		}
		item = append(item[:0], ',')
	}
	printf(w, "]}\n")
	return nil
}

// edgeFormatter formats the qubits of edges. It caches the text of the qubits from 8 up,
// which consecutive edges share.
type edgeFormatter struct {
	separator byte
	high      hsgs.Edge
	highText  []byte
}

func (s *edgeFormatter) appendEdge(text []byte, edge hsgs.Edge) []byte {
	const low = 0xff
	if edge&^low != s.high {
		s.high, s.highText = edge&^low, s.highText[:0]
		for q := range s.high.Qubits() {
			s.highText = append(strconv.AppendInt(s.highText, int64(q), 10), s.separator)
		}
	}
	for q := range (edge & low).Qubits() {
		text = append(text, '0'+byte(q), s.separator)
	}
	text = append(text, s.highText...)
	return text[:len(text)-1]
}
