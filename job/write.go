package job

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/internal/atomicfile"
	"github.com/qneuron/qneuron/internal/parallel"
	"github.com/qneuron/qneuron/perceptron"
	"github.com/qneuron/qneuron/qasm"
)

// A Builder returns the circuit for the input and the weight vector with the given
// indices in a manifest. It must be safe for concurrent use.
type Builder func(input, weights int) (*circuit.Circuit, error)

// Write atomically creates a directory with the manifest and its circuits, which
// it builds in parallel.
func (m *Manifest) Write(ctx context.Context, directory string, version qasm.Version, build Builder) error {
	return m.writeCompiled(ctx, directory, version, func(input, weights int) (*Compiled, error) {
		c, err := build(input, weights)
		return &Compiled{Circuit: c}, err
	})
}

func (m *Manifest) writeCompiled(ctx context.Context, directory string, version qasm.Version, build func(input, weights int) (*Compiled, error)) error {
	encoded, err := json.Marshal(storedManifest{formatName, formatVersion, m}, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return atomicfile.WriteDirectory(directory, func(staging string) error {
		if err := os.WriteFile(filepath.Join(staging, ManifestName), append(encoded, '\n'), 0o666); err != nil {
			return err
		}
		return parallel.For(ctx, len(m.Circuits), func(k int) error {
			entry := m.Circuits[k]
			c, err := build(k/len(m.Weights), k%len(m.Weights))
			if err != nil {
				return fmt.Errorf("input %s, weights %s: %w", entry.Input, entry.Weights, err)
			}
			file, err := os.Create(filepath.Join(staging, entry.File))
			if err != nil {
				return err
			}
			return errors.Join(c.WriteQASM(file, version), file.Close())
		})
	})
}

// Batch is the neuron of every input with every model.
type Batch struct {
	Inputs []perceptron.Input
	Models []perceptron.Model
	// InputNames and WeightNames label Inputs and Models in the manifest.
	InputNames, WeightNames []string
}

// Write compiles the batch for target, which may be nil, and stores it as [Manifest.Write]
// does. If onCompiled is not nil, it is called concurrently with each circuit and
// its index in the manifest.
func (b *Batch) Write(ctx context.Context, directory string, target *Target, version qasm.Version, onCompiled func(int, Entry, *Compiled)) error {
	if len(b.InputNames) != len(b.Inputs) || len(b.WeightNames) != len(b.Models) {
		return fmt.Errorf("the batch has %d InputNames for %d Inputs and %d WeightNames for %d Models", len(b.InputNames), len(b.Inputs), len(b.WeightNames), len(b.Models))
	}
	manifest, err := New(b.InputNames, b.WeightNames)
	if err != nil {
		return err
	}
	if target != nil {
		manifest.Device, target = target.Name(), target.withCache()
	}
	return manifest.writeCompiled(ctx, directory, version, func(input, weights int) (*Compiled, error) {
		compiled, err := target.Compile(ctx, Program{Input: b.Inputs[input], Model: b.Models[weights]})
		if err != nil {
			return nil, err
		}
		if index := input*len(b.Models) + weights; onCompiled != nil {
			onCompiled(index, manifest.Circuits[index], compiled)
		}
		return compiled, nil
	})
}
