package hsgs_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/testkit"
)

func ExampleCompile() {
	graph := hsgs.Compile(hsgs.MustParse("-+++"))
	fmt.Println("sign", graph.Sign())
	for edge := range graph.Edges() {
		fmt.Println(slices.Collect(edge.Qubits()))
	}
	fmt.Println(graph.Vector())
	// Output:
	// sign -1
	// [0]
	// [1]
	// [0 1]
	// -+++
}

func TestWorkedExamples(t *testing.T) {
	for signs, expected := range map[string][]hsgs.Edge{
		"-+++":     {1, 2, 3},
		"+-+-++--": {1, 5, 6},
		"++--+-++": {2, 5, 6, 7},
		"-----":    nil,
	} {
		if got := slices.Collect(hsgs.Compile(hsgs.MustParse(signs)).Edges()); !slices.Equal(got, expected) {
			t.Errorf("%s has edges %v, expected %v", signs, got, expected)
		}
	}
}

// checkOnVectors checks a property on seeded vectors of odd lengths, some of them periodic.
func checkOnVectors(t *testing.T, property func(t *testing.T, v hsgs.Vector, rng *rand.Rand)) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		period := testkit.RandomVector(rng, 1+rng.IntN(1<<(seed%10)))
		v := hsgs.FromFunc(period.Len()*(1+rng.IntN(9)), func(j int) bool { return period.At(j%period.Len()) < 0 })
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { property(t, v, rng) })
	}
}

func TestGatesGiveTheVector(t *testing.T) {
	checkOnVectors(t, func(t *testing.T, v hsgs.Vector, _ *rand.Rand) {
		graph := hsgs.Compile(v)
		edges, signs := slices.Collect(graph.Edges()), graph.Signs()
		if len(edges) != graph.Len() || len(edges) >= v.Len() {
			t.Fatalf("%d edges, Len %d, for %d entries", len(edges), graph.Len(), v.Len())
		}
		for j := range 1 << v.Qubits() {
			sign := 1
			for _, e := range edges {
				if hsgs.Edge(j)&e == e {
					sign = -sign
				}
			}
			if signs.At(j) != sign || j < v.Len() && v.At(j) != sign*graph.Sign() {
				t.Fatalf("entry %d is wrong", j)
			}
		}
		rebuilt, err := hsgs.FromEdges(v.Len(), graph.Sign(), edges)
		if err != nil || !rebuilt.Vector().Equal(v) {
			t.Fatalf("the edges do not give the vector back: %v", err)
		}
	})
}

func TestVectorArithmetic(t *testing.T) {
	checkOnVectors(t, func(t *testing.T, v hsgs.Vector, rng *rand.Rand) {
		w := testkit.RandomVector(rng, v.Len())
		product, dot := v.Product(w), 0
		for j := range v.Len() {
			dot += v.At(j) * w.At(j)
			if product.At(j) != v.At(j)*w.At(j) {
				t.Fatalf("entry %d of the product is wrong", j)
			}
		}
		fromFloats, err := hsgs.FromSigns(v.Floats())
		if err != nil || v.Dot(w) != dot || !fromFloats.Equal(v) || !hsgs.MustParse(v.String()).Equal(v) {
			t.Fatalf("dot %d, expected %d; or a round trip failed: %v", v.Dot(w), dot, err)
		}
	})
}

func TestCompleteIsTheWorstCase(t *testing.T) {
	for _, n := range []int{2, 7, 64, 100} {
		if got := hsgs.Compile(hsgs.Complete(n).Vector()).Len(); got != n-1 {
			t.Errorf("N = %d: %d edges", n, got)
		}
	}
}

func TestInvalidArgumentsAreRejected(t *testing.T) {
	_, stray := hsgs.Parse("+-x")
	_, empty := hsgs.Parse("")
	_, zero := hsgs.FromSigns([]int{1, 0})
	_, wide := hsgs.FromEdges(4, 1, []hsgs.Edge{4})
	for expected, err := range map[string]error{"entry 3 is 'x'": stray, "empty": empty, "entry 2 is 0": zero, "edge [2]": wide} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected an error with %q", err, expected)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, q := range []int{4, 16, 24} {
		v := testkit.RandomVector(rand.New(rand.NewPCG(1, 1)), 1<<q)
		b.Run(fmt.Sprint("q=", q), func(b *testing.B) {
			for b.Loop() {
				hsgs.Compile(v)
			}
		})
	}
}
