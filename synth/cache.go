package synth

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/internal/stats"
)

// Cache holds fitted weight vectors, so that a batch of neurons fits each of them only once.
// The zero value is empty, and it is safe for concurrent use.
//
// With a Cache the qubit order is chosen for the weights alone, so a circuit may differ from
// the one that is synthesized without it. It does not depend on what the Cache already holds.
type Cache struct {
	mu      sync.Mutex
	entries map[[sha256.Size]byte]func() lineFit
}

const (
	maxCacheEntries = 1 << 12
	// maxJointQubits is the most qubits for which real vectors are always fitted together. On so
	// few, an order that suits both vectors saves a noticeable part of the gates.
	maxJointQubits = 5
)

// A lineFit is a vector's preparation, or nil, for an order of the qubits along a line.
type lineFit struct {
	order       []int
	preparation sequence
}

// fitVectors returns an order of the qubits along a line with the given edges, and a
// preparation or nil for each vector that is not a product state.
func (p *planner) fitVectors(ctx context.Context, edges []edge) (order []int, preparations []sequence, err error) {
	vectors := slices.DeleteFunc(slices.Clone(p.vectors), (*vector).isProduct)
	weights := p.vectors[len(p.vectors)-1]
	if order, preparations = p.fitFromCatalog(ctx, vectors, edges); order != nil {
		return order, preparations, nil
	}
	switch {
	case slices.ContainsFunc(vectors, func(v *vector) bool { return v.isComplex }):
		order = identityOrder(p.qubits)
	case p.Cache != nil && len(vectors) == 2 && p.qubits > maxJointQubits:
		weightFit := p.fitCached(ctx, weights, nil, edges)
		return weightFit.order, []sequence{p.fitVector(ctx, vectors[0], weightFit.order, edges).preparation, weightFit.preparation}, ctx.Err()
	default:
		c := successiveHalving{Options: p.Options, edges: edges}
		for _, v := range vectors {
			c.states = append(c.states, v.amplitudes())
		}
		return c.findBestOrder(ctx)
	}
	preparations = make([]sequence, len(vectors))
	err = parallel.For(ctx, len(vectors), func(k int) error {
		fitVector := p.fitVector
		if vectors[k] == weights {
			fitVector = p.fitCached
		}
		preparations[k] = fitVector(ctx, vectors[k], order, edges).preparation
		return ctx.Err()
	})
	return order, preparations, err
}

// fitVector fits v alone. If order is nil, it also chooses the order. A complex vector has
// the identity order.
func (p *planner) fitVector(ctx context.Context, v *vector, order []int, edges []edge) lineFit {
	if v.isComplex {
		f := &fitter{Options: p.Options, ctx: ctx, rng: stats.NewRand(0, 0), retryLimit: p.Effort.workBudget(p.qubits + 1)}
		return lineFit{order, f.fitComplexState(v.state)}
	}
	c := successiveHalving{Options: p.Options, edges: edges, states: [][]float64{v.amplitudes()}, fixedOrder: order}
	order, preparations, _ := c.findBestOrder(ctx) // fitVectors reports the context's error
	return lineFit{order, preparations[0]}
}

// fitCached is fitVector through p.Cache, if there is one.
func (p *planner) fitCached(ctx context.Context, v *vector, order []int, edges []edge) lineFit {
	c := p.Cache
	if c == nil {
		return p.fitVector(ctx, v, order, edges)
	}
	data := fmt.Append(nil, p.Effort, p.Fractional, order, edges, v.length, v.signs.Words())
	data, _ = binary.Append(data, binary.LittleEndian, v.state) // a slice of complex128 is always valid
	key := sha256.Sum256(data)
	c.mu.Lock()
	if c.entries == nil || len(c.entries) >= maxCacheEntries {
		c.entries = map[[sha256.Size]byte]func() lineFit{}
	}
	entry := c.entries[key]
	if entry == nil {
		entry = sync.OnceValue(func() lineFit {
			result := p.fitVector(ctx, v, order, edges)
			if ctx.Err() != nil { // the result is incomplete
				c.mu.Lock()
				delete(c.entries, key)
				c.mu.Unlock()
			}
			return result
		})
		c.entries[key] = entry
	}
	c.mu.Unlock()
	return entry()
}
