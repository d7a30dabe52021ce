//go:build !race

package cli

import (
	"testing"
)

func TestDrawRejectsInputThatExceedsTheMemoryLimit(t *testing.T) {
	for name, command := range map[string]string{
		"circuit": `echo 'qubit q; for int i in [0:10000000] U(0, 0, 0) q;' | qneuron draw -`,
		"counts":  `qneuron draw counts /dev/zero`,
		"vector":  `qneuron draw hypergraph --input /dev/zero`,
	} {
		t.Run(name, func(t *testing.T) {
			runInDataDirectory(t, "ulimit -d 400000; "+command+` 2>&1 | grep "is free under ulimit -d"`)
		})
	}
}
