package synth

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/stats"
)

var update = flag.Bool("update", false, "search for the templates of catalog.csv, and rewrite it")

func buildSignState(signs uint64) []float64 {
	return (&vector{length: catalogEntries, signs: hsgs.FromWords(catalogEntries, []uint64{signs})}).amplitudes()
}

// searchCatalogLine returns the line of catalog.csv for a class.
func searchCatalogLine(t *testing.T, class uint16) string {
	line := fmt.Sprintf("%04x", class)
	for _, edges := range catalogGraphs {
		f := &fitter{ctx: t.Context(), rng: stats.NewRand(0, 0)}
		s, budget := f.startSearch(buildSignState(uint64(class)), edges), f.Effort.workBudget(catalogQubits)
		s.maxFailuresPerBlock = 96
		f.reduceBlockCount(s, budget)
		f.reduceDepth(s, f.solver.Work+budget)
		line += ","
		for _, block := range s.best.blocks {
			line += fmt.Sprint(slices.Index(edges, block.edge))
		}
	}
	return line + "\n"
}

func TestCatalog(t *testing.T) {
	members := map[uint16]uint64{} // a random member of each class
	for _, signs := range stats.NewRand(1, 0).Perm(1 << catalogEntries) {
		members[computeClass(buildSignState(uint64(signs)))] = uint64(signs)
	}
	if *update {
		var text []byte
		for _, class := range slices.Sorted(maps.Keys(members)) {
			text = append(text, searchCatalogLine(t, class)...)
		}
		if err := os.WriteFile("catalog.csv", text, 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	if len(getCatalog()) != len(members) {
		t.Fatalf("the catalog has %d classes, expected %d", len(getCatalog()), len(members))
	}
	f := &fitter{ctx: t.Context(), rng: stats.NewRand(0, 0)}
	for _, class := range slices.Sorted(maps.Keys(members)) {
		state := buildSignState(members[class])
		for graph := range catalogGraphs {
			if !f.fitWithRestarts(lookupTemplate(state, graph), objective{state: state}) {
				t.Errorf("the template of class %04x on graph %d does not fit the signs %04x", class, graph, members[class])
			}
		}
	}
}
