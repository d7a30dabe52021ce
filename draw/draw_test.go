package draw_test

import (
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/draw"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// drawing renders one input with any options.
type drawing func(w io.Writer, options draw.Options) error

func circuitDrawing(c *circuit.Circuit) drawing {
	return func(w io.Writer, options draw.Options) error { return draw.Circuit(w, c, options) }
}

func deviceDrawing(d *device.Device, c *circuit.Circuit) drawing {
	return func(w io.Writer, options draw.Options) error { return draw.Device(w, d, c, options) }
}

func hypergraphDrawing(v hsgs.Vector) drawing {
	return func(w io.Writer, options draw.Options) error { return draw.Hypergraph(w, hsgs.Compile(v), options) }
}

func histogramDrawing(counts map[string]int) drawing {
	return func(w io.Writer, options draw.Options) error { return draw.Histogram(w, counts, options) }
}

func (p drawing) render(t *testing.T, options draw.Options) string {
	t.Helper()
	var out strings.Builder
	if err := p(&out, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// parseSVG renders p, checks that it is well-formed XML, and returns its text content and
// the count of each element name.
func (p drawing) parseSVG(t *testing.T, options draw.Options) (content string, elements map[string]int) {
	t.Helper()
	options.Format = draw.SVG
	source := p.render(t, options)
	if strings.Contains(source, "NaN") || strings.Contains(source, "Inf") || strings.Contains(source, "%!") {
		t.Fatalf("invalid number in\n%s", source)
	}
	elements = map[string]int{}
	for decoder := xml.NewDecoder(strings.NewReader(source)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return content, elements
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, source)
		}
		switch token := token.(type) {
		case xml.StartElement:
			elements[token.Name.Local]++
		case xml.CharData:
			content += string(token)
		}
	}
}

func newNeuron(input, weights hsgs.Vector) *circuit.Circuit {
	return testkit.Must(circuit.Neuron(input, weights, circuit.NeuronOptions{}))
}

func compareWithFile(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expected := strings.ReplaceAll(string(testkit.Must(os.ReadFile(path))), "\r\n", "\n")
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("%s is out of date; go test ./draw -update rewrites it:\n%s", path, diff)
	}
}

func TestReadmePictureIsCurrent(t *testing.T) {
	c := newNeuron(hsgs.MustParse("+-++--+-+++-+--+"), hsgs.MustParse("+-+++-+-+++-+-++"))
	compareWithFile(t, "../docs/images/neuron.svg", circuitDrawing(c).render(t, draw.Options{Format: draw.SVG}))
}

// newAllSymbolsCircuit returns a circuit with every kind of symbol and frame.
func newAllSymbolsCircuit() *circuit.Circuit {
	c := circuit.New(3).Bits("m", 2).H(0).RZ(-3*math.Pi/4, 1).U(0.1234, math.Pi, 0, 2).
		Controlled(circuit.X, []circuit.Qubit{circuit.Not(0)}, 2).Swap(0, 1).
		Add(circuit.Op{Gate: circuit.ECR, Targets: []circuit.Qubit{2, 1}}).Barrier(0, 2).Measure(0, 1)
	c.If(1).Begin("变换").X(1).End().Else().Reset(2).End()
	c.Add(circuit.Op{Gate: circuit.If, Cond: &circuit.Condition{Width: 2, Relation: circuit.Less, Value: big.NewInt(3)}}).Else().CZ(0, 1).End()
	return c.Apply(circuit.Delay, 0, 1.5e-6).Apply(circuit.Depolarize, 1, 0.01)
}

func TestTextMatchesGoldenFile(t *testing.T) {
	placed := circuit.NewPhysical(12).SX(5).CZ(5, 6).CZ(6, 10).Barrier().MeasureInto("c", 10)
	gap := &circuit.Duration{Seconds: -20e-9, Terms: []circuit.DurationTerm{{Factor: 2, Stretch: &circuit.Stretch{Name: "gap"}}}}
	timed := circuit.New(2).Bits("m", 1).Bits("n", 3).Box(&circuit.Duration{Seconds: 1e-6}).DelayFor(gap, 0).End().Measure(1, 0).
		If(0).Store(1, 3, circuit.ReadBits(1, 3).Apply("+", circuit.Literal(1))).End().Measure(0, 1)
	var all string
	for _, test := range []struct {
		drawing
		options draw.Options
	}{
		{circuitDrawing(newAllSymbolsCircuit()), draw.Options{Title: "every kind", Width: 72}},
		{circuitDrawing(newAllSymbolsCircuit()), draw.Options{Title: "folded", Width: 140, Blocks: draw.FoldedBlocks}},
		{circuitDrawing(timed), draw.Options{Title: "assignments and durations"}},
		{circuitDrawing(placed), draw.Options{Title: "idle wires left out"}},
		{deviceDrawing(testkit.Must(device.Named("grid:3x4", device.Options{})), placed), draw.Options{}},
		{deviceDrawing(testkit.Must(device.Named("heron133", device.Options{})), nil), draw.Options{}},
		{deviceDrawing(testkit.Must(device.Named("line:20", device.Options{})), nil), draw.Options{}},
		{deviceDrawing(testkit.Must(device.Named("all:12", device.Options{})), placed), draw.Options{}},
		{deviceDrawing(newCoupledDevice(3, [][2]int{{0, 1}, {1, 2}, {2, 0}}), nil), draw.Options{}},
	} {
		all += test.render(t, test.options) + "\n"
		test.parseSVG(t, test.options)
	}
	compareWithFile(t, "testdata/pictures.txt", all)
}

// newCoupledDevice returns a device with cz on each of pairs.
func newCoupledDevice(qubits int, pairs [][2]int) *device.Device {
	conf := fmt.Sprintf(`{"backend_name": "made <up>", "n_qubits": %d, "basis_gates": ["cz", "rz", "sx", "x"], "coupling_map": %s}`,
		qubits, strings.ReplaceAll(fmt.Sprint(pairs), " ", ","))
	return testkit.Must(device.Read(strings.NewReader(conf), nil, device.Options{}))
}

func TestNothingIsLostAtAnyWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		c := testkit.RandomDynamicCircuit(rng, 4, 30, 2)
		var measurements, branches, openControls int
		previous := circuit.I
		for op := range c.Expanded() {
			if op.Gate == circuit.Measure {
				measurements++
			}
			if previous == circuit.If && op.Gate.Class() != circuit.Marker {
				branches++
			}
			previous = op.Gate
			for _, q := range op.Controls {
				if q.Negated() {
					openControls++
				}
			}
		}
		options := draw.Options{Width: 1 + rng.IntN(120)}
		text := circuitDrawing(c).render(t, options)
		if strings.Count(text, "M→") != measurements || strings.Count(text, "○") != openControls || strings.Count(text, "╔ if m") != branches {
			t.Fatalf("expected %d measurements, %d open controls and %d conditions:\n%s", measurements, openControls, branches, text)
		}
		if content, _ := circuitDrawing(c).parseSVG(t, options); strings.Count(content, "if m") < branches {
			t.Fatalf("expected %d conditions in %q", branches, content)
		}
	}
}

func TestLinesFitTheWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	v := testkit.RandomVector(rng, 64)
	for _, p := range []drawing{circuitDrawing(newNeuron(v, v)), circuitDrawing(testkit.RandomCircuit(rng, 5, 200, 3)), hypergraphDrawing(v), histogramDrawing(map[string]int{"01": 7})} {
		for line := range strings.Lines(p.render(t, draw.Options{Width: 50})) {
			if utf8.RuneCountInString(line) > 50+len("\n") {
				t.Errorf("too long: %s", line)
			}
		}
	}
}

func TestLargeInputsAreFoldedOrRejected(t *testing.T) {
	v := testkit.RandomVector(rand.New(rand.NewPCG(5, 6)), 1<<18)
	huge := newNeuron(v, v)
	if text := circuitDrawing(huge).render(t, draw.Options{}); !strings.Contains(text, fmt.Sprint(hsgs.Compile(v).Len()+18, " gates")) {
		t.Errorf("not folded:\n%s", text)
	}
	if text := hypergraphDrawing(v).render(t, draw.Options{}); !strings.Contains(text, "edges by their number of qubits") {
		t.Errorf("not summarized:\n%s", text)
	}
	long, tall := circuit.New(1), circuit.New(1000).H(circuit.Range(1000)...)
	for range 30_000 {
		long.H(0)
	}
	for range 2000 {
		tall.CZ(0, 999)
	}
	for _, p := range []drawing{
		circuitDrawing(huge), circuitDrawing(long), circuitDrawing(tall), circuitDrawing(circuit.New(5000).H(circuit.Range(5000)...)),
		deviceDrawing(testkit.Must(device.Named("line:10000", device.Options{})), nil),
	} {
		var out strings.Builder
		if err := p(&out, draw.Options{Blocks: draw.OpenBlocks}); !errors.Is(err, draw.ErrTooLarge) || out.Len() > 0 {
			t.Errorf("got %v after %d bytes", err, out.Len())
		}
	}
}

func TestUserTextIsEscaped(t *testing.T) {
	const name = "</text><script>&\x1b[2J\n"
	c := new(circuit.Circuit)
	testkit.Must(c.AddQubits(name, 1))
	c.Begin(name).H(0).End().MeasureInto(name, 0).If(0).X(0).End()
	for _, p := range []drawing{circuitDrawing(c), histogramDrawing(map[string]int{name: 1})} {
		for _, blocks := range []draw.Blocks{draw.OpenBlocks, draw.FoldedBlocks} {
			options := draw.Options{Title: name, Blocks: blocks}
			if content, elements := p.parseSVG(t, options); elements["script"] > 0 || !strings.Contains(content, "</text><script>&?[2J?") {
				t.Errorf("got %q", content)
			}
			if text := p.render(t, options); strings.Contains(text, "\x1b") {
				t.Errorf("got %q", text)
			}
		}
	}
}

func TestEmptyInputs(t *testing.T) {
	for _, p := range []drawing{
		circuitDrawing(circuit.New(0)), circuitDrawing(circuit.New(1)), circuitDrawing(circuit.NewPhysical(3).Barrier()),
		circuitDrawing(circuit.New(1).Begin("empty").End().Begin("unclosed").H(0)),
		hypergraphDrawing(hsgs.MustParse("+")), hypergraphDrawing(hsgs.MustParse("++")), hypergraphDrawing(hsgs.MustParse("+++-")),
		deviceDrawing(testkit.Must(device.Named("all:1", device.Options{})), nil), deviceDrawing(newCoupledDevice(4, [][2]int{{0, 3}}), nil),
	} {
		if p.render(t, draw.Options{Title: "title"}) == "" {
			t.Error("no text")
		}
		p.parseSVG(t, draw.Options{})
	}
}

func TestHistogram(t *testing.T) {
	many := map[string]int{}
	for i := range 100 {
		many[fmt.Sprintf("%07b", i)] = i + 1
	}
	content, elements := histogramDrawing(many).parseSVG(t, draw.Options{})
	if !strings.Contains(content, "the others total 666 shots") || elements["rect"] != 1+64 || strings.Contains(content, "0100011") {
		t.Errorf("got %d rectangles and %q", elements["rect"], content)
	}
	for expected, cases := range map[string][]map[string]int{
		"no shots":                     {nil, {"0": 0}},
		`outcome "1" has the count -1`: {{"0": 2, "1": -1}},
		"overflows the total":          {{"0": math.MaxInt, "1": 1}},
	} {
		for _, counts := range cases {
			if err := draw.Histogram(io.Discard, counts, draw.Options{}); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("%v: got %v, expected %q", counts, err, expected)
			}
		}
	}
}

func TestCircuitMustFitTheDevice(t *testing.T) {
	line := testkit.Must(device.Named("line:3", device.Options{}))
	for expected, c := range map[string]*circuit.Circuit{"qubit 3": circuit.New(4).X(3), "qubits 0 and 2": circuit.New(3).CZ(2, 0)} {
		if err := draw.Device(io.Discard, line, c, draw.Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}
