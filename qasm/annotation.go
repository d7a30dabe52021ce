package qasm

import (
	"math"
	"strconv"
	"strings"

	"github.com/qneuron/qneuron/circuit"
)

// maxAnnotatedBlocks is the maximum depth of blocks opened by annotation comments. The rest of
// [circuit.MaxNesting] is reserved for conditions.
const maxAnnotatedBlocks = circuit.MaxNesting / 4

// openBlockCount counts the blocks that annotation comments have opened within one pair of braces.
type openBlockCount int

// consumeAnnotations converts the pending annotation comments to statements. Malformed ones are
// ignored, like any other comment.
func (p *parser) consumeAnnotations(open *openBlockCount) (statements block) {
	for _, annotation := range p.scanner.annotations {
		switch verb, rest, _ := strings.Cut(annotation, " "); verb {
		case blockAnnotation:
			if name, err := strconv.Unquote(rest); err == nil {
				if *open++; *open <= maxAnnotatedBlocks {
					statements = append(statements, &marker{p.lookahead.lexeme, circuit.Op{Gate: circuit.Begin, Name: name}})
				}
			}
		case endAnnotation:
			if *open > 0 && rest == "" {
				if *open--; *open < maxAnnotatedBlocks {
					statements = append(statements, endMarker{})
				}
			}
		case scratchAnnotation:
			p.scratchNames[rest] = true
		case phaseAnnotation:
			if phase, err := strconv.ParseFloat(rest, 64); err == nil && math.Abs(phase) <= math.Pi {
				statements = append(statements, globalPhase(phase))
			}
		}
	}
	p.scanner.annotations = p.scanner.annotations[:0]
	return statements
}

// closeAll returns the statements that end the blocks still open.
func (open openBlockCount) closeAll() (statements block) {
	for range min(open, maxAnnotatedBlocks) {
		statements = append(statements, endMarker{})
	}
	return statements
}

type marker struct {
	at lexeme
	op circuit.Op
}

func (*marker) estimateSize(b *builder) { b.chargeSteps(1) }
func (m *marker) execute(b *builder)    { b.appendOp(&m.at, m.op) }

type endMarker struct{}

func (endMarker) estimateSize(b *builder) { b.chargeSteps(1) }
func (endMarker) execute(b *builder)      { b.appendOp(&b.currentStatement, circuit.Op{Gate: circuit.End}) }

type globalPhase float64

func (globalPhase) estimateSize(b *builder)  { b.chargeSteps(1) }
func (phase globalPhase) execute(b *builder) { b.phase += float64(phase) }
