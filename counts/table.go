package counts

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"

	"github.com/qneuron/qneuron/internal/stats"
)

// Table maps outcomes to counts or probabilities, sorted by key. Outcomes are stored as packed bits,
// so a table of millions of rows needs no strings.
type Table[T int | float64] struct {
	format       KeyFormat
	rows         []uint64 // format.WordCount() words per outcome
	values       []T
	sortedLength int // the row count after the last Normalize
}

// Entry is one row of a [Table].
type Entry[T int | float64] struct {
	Key   string
	Value T
}

// Len returns the number of outcomes.
func (t Table[T]) Len() int { return len(t.values) }

// Get returns the value of an outcome, such as "01 1", or 0 if there is none.
func (t Table[T]) Get(key string) T {
	if outcome, ok := t.format.Parse(key); ok {
		if i, found := sort.Find(t.Len(), func(i int) int { return outcome.compare(t.Row(i)) }); found {
			return t.values[i]
		}
	}
	return 0
}

// All yields the outcomes in ascending order.
func (t Table[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		var key []byte
		for i, value := range t.values {
			if key = t.format.appendKey(key[:0], t.Row(i)); !yield(string(key), value) {
				return
			}
		}
	}
}

// Keys yields the outcomes in ascending order, without their values.
func (t Table[T]) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		t.All()(func(key string, _ T) bool { return yield(key) })
	}
}

// Map returns the table as a map.
func (t Table[T]) Map() map[string]T { return maps.Collect(t.All()) }

// Top returns the n largest entries in descending order. Ties are ordered by key.
func (t Table[T]) Top(n int) []Entry[T] {
	if n = min(n, t.Len()); n <= 0 {
		return nil
	}
	best, least := make([]int, 0, 2*n), T(-1)
	keepLargest := func() {
		slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(t.values[b], t.values[a]) })
		best = best[:n]
		least = t.values[best[n-1]]
	}
	for i, value := range t.values {
		if value > least {
			if best = append(best, i); len(best) == cap(best) {
				keepLargest()
			}
		}
	}
	keepLargest()
	entries := make([]Entry[T], n)
	for k, i := range best {
		entries[k] = Entry[T]{string(t.format.appendKey(nil, t.Row(i))), t.values[i]}
	}
	return entries
}

// String returns the table as fmt prints a map.
func (t Table[T]) String() string { return fmt.Sprint(t.Map()) }

// WriteJSON streams the table to w as one JSON object.
func (t Table[T]) WriteJSON(w io.Writer) error {
	const bufferSize = 1 << 16
	text := append(make([]byte, 0, min(bufferSize, 64*t.Len())+256), '{')
	for i, value := range t.values {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(t.format.appendKey(append(text, '"'), t.Row(i)), '"', ':')
		switch value := any(value).(type) {
		case int:
			text = strconv.AppendInt(text, int64(value), 10)
		case float64:
			text = strconv.AppendFloat(text, value, 'g', -1, 64)
		}
		if len(text) >= bufferSize {
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	_, err := w.Write(append(text, '}'))
	return err
}

// MarshalJSON returns what [Table.WriteJSON] writes.
func (t Table[T]) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	err := t.WriteJSON(&text)
	return text.Bytes(), err
}

// EstimateProportion returns hits/shots with its 95% Wilson score interval.
func EstimateProportion(hits, shots int) Estimate {
	low, high := stats.Wilson(hits, shots)
	return Estimate{float64(hits) / float64(max(shots, 1)), low, high}
}

// ShuffleShots returns the row of each shot of table, in a random order.
func ShuffleShots(table *Table[int], rng *rand.Rand) (rows []int) {
	for row, count := range table.Values() {
		for range count {
			rows = append(rows, row)
		}
	}
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows
}
