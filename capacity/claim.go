package capacity

import (
	"cmp"
	"errors"
)

// A Kind is the provenance of a value, which determines how reliable it is.
type Kind string

// The kinds of value.
const (
	KindPublished     Kind = "published"     // as stated in a source, whether or not it is correct
	KindReconstructed Kind = "reconstructed" // inferred from the prose of a source
	KindReplica       Kind = "replica"       // from the replica-symmetric equations
	KindBound         Kind = "bound"         // an upper bound, by counting
	KindMeasured      Kind = "measured"      // from trials at a finite size
)

// Claims maps each applicable kind to its theoretical value of a model's capacity.
type Claims map[Kind]float64

// ClaimsOn returns every claim on a model with spherical or with binary weights.
// The sources treat spherical weights only.
func ClaimsOn(model Model, binary bool) (Claims, error) {
	c := Claims{}
	var sourceErr, replicaErr, boundErr error
	switch neuron, isNeuron := model.(Neuron); {
	case isNeuron && binary:
		var saddle Saddle
		saddle, replicaErr = BinaryReplica(neuron)
		if c[KindReplica] = saddle.Load; errors.Is(replicaErr, ErrNoSolution) {
			delete(c, KindReplica)
			replicaErr = nil
		}
		c[KindBound], boundErr = BinaryBound(neuron)
	case isNeuron:
		c[KindReplica], replicaErr = Replica(neuron)
		c[KindBound], boundErr = Bound(neuron)
		switch n := neuron.(type) {
		case Quadratic:
			c[KindPublished], sourceErr = n.Published()
		case Sine:
			c[KindReconstructed], _, sourceErr = n.Reconstructed()
		}
	case binary:
		return nil, errors.New("binary does not apply to the hopfield model, which has Hebbian weights")
	default:
		c[KindReplica], replicaErr = Hopfield{model.Parameter()}.RetrievalLoad()
	}
	if err := cmp.Or(replicaErr, boundErr, sourceErr); err != nil {
		return nil, err
	}
	return c, nil
}

// RulesOut reports whether load exceeds the bound by more than rounding error.
func (c Claims) RulesOut(load float64) bool {
	bound, bounded := c[KindBound]
	return bounded && load > bound*(1+1e-9)
}
