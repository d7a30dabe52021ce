package sim

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/internal/stats"
)

func TestKeysOfRegistersThatStraddleWords(t *testing.T) {
	rng := stats.NewRand(1, 12)
	for range 100 {
		c, words := circuit.New(2).X(1), []string(nil)
		for range 1 + rng.IntN(5) {
			first, word := c.Clbits(), ""
			c.Bits("r", 1+rng.IntN(90))
			for clbit := first; clbit < c.Clbits(); clbit++ {
				bit := rng.IntN(2)
				c.Measure(circuit.Qubit(bit), clbit)
				word = "01"[bit:bit+1] + word
			}
			words = slices.Insert(words, 0, word)
		}
		key, table := strings.Join(words, " "), mustRun(t, c, Options{Shots: 3}).Counts
		if !maps.Equal(table.Map(), map[string]int{key: 3}) || table.Get(key) != 3 || table.Get("2") != 0 {
			t.Fatalf("the counts are %v, expected 3 of %s", table, key)
		}
	}
}

func TestTableIsSortedAndRoundTripsThroughJSON(t *testing.T) {
	c := appendLayers(circuit.New(13), 2, func(_, _ circuit.Qubit) {}).MeasureInto("a", 12, 3, 7, 0, 5).MeasureInto("b", 1, 11, 2, 4, 10, 6, 8, 9)
	result := mustRun(t, c, Options{Shots: 20000, Probabilities: true})
	var decoded struct {
		Counts        map[string]int
		Probabilities map[string]float64
	}
	text, err := json.Marshal(result)
	if err == nil {
		err = json.Unmarshal(text, &decoded)
	}
	if err != nil || !maps.Equal(decoded.Counts, result.Counts.Map()) || !maps.Equal(decoded.Probabilities, result.Probabilities.Map()) {
		t.Fatalf("the tables changed in a JSON round trip; error %v", err)
	}
	var entries []counts.Entry[int]
	for key, count := range result.Counts.All() {
		if len(entries) > 0 && entries[len(entries)-1].Key >= key {
			t.Fatalf("%s comes after %s", key, entries[len(entries)-1].Key)
		}
		entries = append(entries, counts.Entry[int]{Key: key, Value: count})
	}
	slices.SortStableFunc(entries, func(a, b counts.Entry[int]) int { return b.Value - a.Value })
	for _, n := range []int{1, 100, 1 << 20} {
		if !reflect.DeepEqual(result.Counts.Top(n), entries[:min(n, len(entries))]) {
			t.Errorf("the top %d are wrong", n)
		}
	}
}

func TestUnmeasuredCircuitsReadEveryQubit(t *testing.T) {
	got, err := Probabilities(t.Context(), circuit.New(5).Bits("unused", 2).X(1).H(3).CX(3, 4))
	if err != nil || len(got) != 2 {
		t.Fatal(got, err)
	}
	assertNear(t, "00010", got["00010"], 0.5, 1e-15)
	assertNear(t, "11010", got["11010"], 0.5, 1e-15)
	if table := mustRun(t, circuit.New(0), Options{Shots: 2}).Counts; table.Get("") != 2 {
		t.Errorf("an empty circuit gave %v", table)
	}
}
