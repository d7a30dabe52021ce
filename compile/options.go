package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/synth"
	"github.com/qneuron/qneuron/transpile"
)

// Options configures a compilation. The zero value is the default.
type Options struct {
	Effort    synth.Effort
	Synthesis Synthesis
	// NoOptimize lowers, places and routes the logical circuit, and removes no gate.
	NoOptimize bool
	// Cache, if not nil, lets the neurons of a batch share the synthesis of their weights.
	Cache *synth.Cache
}

// Transpile returns the equivalent options for transpiling a general circuit.
func (o Options) Transpile() transpile.Options {
	return transpile.Options{Effort: o.Effort, DisableDiagonalSynthesis: o.Synthesis.isTextbook(), NoOptimize: o.NoOptimize}
}

// Synthesis is how the state of a vector is prepared. It is a [flag.Value].
type Synthesis uint8

// The kinds of synthesis.
const (
	Auto       Synthesis = iota // the method with the fewest two-qubit gates
	ClosedForm                  // a multiplexed rotation, with no search
	HSGS                        // the textbook list of C^kZ gates, routed
	SignFlips                   // brute force: a C^kZ on all qubits for each sign, routed
)

var synthesisNames = []string{Auto: "auto", ClosedForm: "closed-form", HSGS: "hsgs", SignFlips: "sign-flips"}

// String returns the name that [Synthesis.Set] reads.
func (s Synthesis) String() string {
	if s > SignFlips {
		return fmt.Sprint(uint8(s))
	}
	return synthesisNames[s]
}

// Set reads auto, closed-form, hsgs or sign-flips.
func (s *Synthesis) Set(name string) error {
	i := slices.Index(synthesisNames, name)
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(synthesisNames, ", "))
	}
	*s = Synthesis(i)
	return nil
}

// Type returns the valid names, for a flag's help text.
func (*Synthesis) Type() string { return strings.Join(synthesisNames, "|") }

// Signs returns the sign method of the logical circuit.
func (s Synthesis) Signs() circuit.SignMethod {
	if s == SignFlips {
		return circuit.SignFlips
	}
	return circuit.HSGS
}

func (s Synthesis) isTextbook() bool { return s == HSGS || s == SignFlips }
