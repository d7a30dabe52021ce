package job

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/memory"
	"github.com/qneuron/qneuron/internal/text"
)

// ManifestName is the file name of the manifest in a batch directory.
const ManifestName = "manifest.json"

const (
	formatName       = "qneuron-batch"
	formatVersion    = 1
	maxManifestBytes = 256 << 20
)

// MaxCircuits limits a batch directory and an experiment. It is far above what a device accepts in one job.
const MaxCircuits = 1 << 20

// Manifest lists the neurons of a batch: every input with every weight vector.
type Manifest struct {
	Device  string   `json:"device,omitempty"`
	Inputs  []string `json:"inputs"`
	Weights []string `json:"weights"`
	// Circuits is ordered by input, then by weight vector.
	Circuits []Entry `json:"circuits"`
}

// Entry is one circuit file of a batch.
type Entry struct {
	File    string `json:"file"`
	Input   string `json:"input"`
	Weights string `json:"weights"`
}

// storedManifest is the content of a manifest file.
type storedManifest struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	*Manifest
}

// New returns the manifest for the named inputs and weight vectors. Its file names
// sort in circuit order.
func New(inputs, weights []string) (*Manifest, error) {
	pairCount := len(inputs) * len(weights)
	if pairCount == 0 || pairCount > MaxCircuits {
		return nil, fmt.Errorf("the batch has %d circuits, but a directory holds from 1 to %d", pairCount, MaxCircuits)
	}
	m := &Manifest{Inputs: inputs, Weights: weights}
	digits := max(len(fmt.Sprint(pairCount-1)), 4)
	for _, input := range inputs {
		for _, w := range weights {
			m.Circuits = append(m.Circuits, Entry{fmt.Sprintf("%0*d.qasm", digits, len(m.Circuits)), input, w})
		}
	}
	return m, nil
}

// Load reads the manifest of a batch directory.
func Load(directory string) (*Manifest, error) {
	path := filepath.Join(directory, ManifestName)
	data, err := readTextFile(path, maxManifestBytes)
	if err != nil {
		return nil, err
	}
	stored := storedManifest{Manifest: new(Manifest)}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("%s: not a batch manifest: %w", path, err)
	}
	if err := stored.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return stored.Manifest, nil
}

// readTextFile returns the file at path as UTF-8. It fails for a file of over maxBytes.
func readTextFile(path string, maxBytes int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	const memoryPerByte = 4 // for the growing buffer, and the decoded strings
	data, err := memory.ReadAll(text.NewReader(file), maxBytes, memoryPerByte)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func (m storedManifest) validate() error {
	switch {
	case m.Format != formatName:
		return fmt.Errorf("not a batch manifest: its format is %q, expected %q", m.Format, formatName)
	case m.Version != formatVersion:
		return fmt.Errorf("the manifest has version %d, and this qneuron reads version %d", m.Version, formatVersion)
	case len(m.Circuits) == 0 || len(m.Circuits) != len(m.Inputs)*len(m.Weights):
		return fmt.Errorf("%d circuits are listed for %d inputs and %d weights", len(m.Circuits), len(m.Inputs), len(m.Weights))
	}
	for i, c := range m.Circuits {
		if !filepath.IsLocal(c.File) {
			return fmt.Errorf("the file %q is outside the batch directory", c.File)
		}
		if c.Input != m.Inputs[i/len(m.Weights)] || c.Weights != m.Weights[i%len(m.Weights)] {
			return fmt.Errorf("%s is out of order", c.File)
		}
	}
	return nil
}

// Match returns the counts in the order of the manifest's circuits. Counts that are
// named after their files may come in any order; unnamed ones must be in circuit order.
func (m *Manifest) Match(returned []counts.Counts) ([]counts.Counts, error) {
	if len(returned) != len(m.Circuits) {
		return nil, fmt.Errorf("the batch has %d circuits, but there are counts for %d", len(m.Circuits), len(returned))
	}
	if returned[0].Name == "" {
		return returned, nil
	}
	trimPath := func(name string) string { return strings.TrimSuffix(filepath.Base(name), ".qasm") }
	unmatched := map[string]int{}
	for k, entry := range m.Circuits {
		unmatched[trimPath(entry.File)] = k
	}
	ordered := make([]counts.Counts, len(returned))
	for _, c := range returned {
		k, ok := unmatched[trimPath(c.Name)]
		if !ok {
			return nil, fmt.Errorf("%s: %q is listed twice, or is not a circuit of this batch", c.Position, c.Name)
		}
		ordered[k] = c
		delete(unmatched, trimPath(c.Name))
	}
	return ordered, nil
}
