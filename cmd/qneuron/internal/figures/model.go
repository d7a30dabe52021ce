package figures

import (
	"strings"

	"github.com/qneuron/qneuron/capacity"
)

// A Model holds the presentation metadata of a model of package capacity.
type Model struct {
	Parameter string  // the name of its parameter, as a flag and as a column
	Typical   float64 // a value of the parameter near the maximum capacity

	meaning, title string
}

// Models holds the models by name.
var Models = map[string]Model{
	"sign":      {"kappa", 0, "margin", "Classical neuron: y h > κ"},
	"quadratic": {"kappa", 0.455, "threshold", "Quadratic neuron: h² > κ"},
	"sine":      {"lambda", 2, "frequency", "Sine neuron: y sin(λh) > 0"},
	"hopfield":  {"temperature", 0, "temperature", "Hopfield network"},
}

const breaksBound = "breaks_bound"

var (
	claimKinds   = []capacity.Kind{capacity.KindPublished, capacity.KindReconstructed, capacity.KindReplica, capacity.KindBound}
	claimColumns = []string{"published", "reconstructed", "replica", "bound", breaksBound}
)

// addClaims adds the theoretical capacities of model to r, and lists those that exceed
// the bound. A measurement in r exceeds it if its entire confidence interval does.
func (r row) addClaims(model capacity.Model, binary bool) error {
	claims, err := capacity.ClaimsOn(model, binary)
	r[string(capacity.KindReplica)] = nil
	var violations []string
	for _, kind := range claimKinds {
		if load, claimed := claims[kind]; claimed {
			if r[string(kind)] = load; claims.RulesOut(load) {
				violations = append(violations, string(kind))
			}
		}
	}
	if claims.RulesOut(r.getNumber("low")) {
		violations = append(violations, string(capacity.KindMeasured))
	}
	if violations != nil {
		r[breaksBound] = strings.Join(violations, ",")
	} else if _, bounded := claims[capacity.KindBound]; bounded {
		r[breaksBound] = nil
	}
	return err
}
