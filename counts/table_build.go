package counts

import (
	"cmp"
	"context"
	"slices"

	"github.com/qneuron/qneuron/internal/memory"
)

// NewTable returns an empty table with capacity for that many rows. While it is being built, rows may
// be unsorted and repeated: call [Table.Normalize] before looking up keys.
func NewTable[T int | float64](format KeyFormat, capacity int) Table[T] {
	return Table[T]{format: format, rows: memory.MakeLarge[uint64](capacity * format.WordCount())[:0], values: memory.MakeLarge[T](capacity)[:0]}
}

// TableFromRows returns a table that takes ownership of rows and values. rows holds
// format.WordCount() words for each value.
func TableFromRows[T int | float64](format KeyFormat, rows []uint64, values []T) Table[T] {
	return Table[T]{format: format, rows: rows, values: values}
}

// Values returns the values by row index. The slice aliases the table.
func (t *Table[T]) Values() []T { return t.values }

// Row returns the outcome of row i. The slice aliases the table.
func (t *Table[T]) Row(i int) Bits {
	words := t.format.WordCount()
	return t.rows[i*words : (i+1)*words]
}

// Append adds a row with a copy of outcome, and returns the copy.
func (t *Table[T]) Append(outcome Bits, value T) Bits {
	start := len(t.rows)
	for _, word := range outcome { // faster than copy for the usual single word
		t.rows = append(t.rows, word)
	}
	t.values = append(t.values, value)
	return t.rows[start:]
}

// Merge appends the rows of other, and may take ownership of its storage. It calls reserve before
// growing t, and stops if that fails. It normalizes whenever the row count has doubled, so memory is
// proportional to the number of distinct outcomes.
func (t *Table[T]) Merge(ctx context.Context, other *Table[T], reserve func(rowCount int) error) error {
	if other.Len() == 0 {
		return nil
	}
	if t.Len() == 0 {
		*t = *other
		return nil
	}
	if length := t.Len() + other.Len(); length > cap(t.values) {
		if err := reserve(length); err != nil {
			return err
		}
		t.rows, t.values = slices.Grow(t.rows, length*t.format.WordCount()), slices.Grow(t.values, length)
	}
	t.rows, t.values = append(t.rows, other.rows...), append(t.values, other.values...)
	if t.Len() > max(2*t.sortedLength, 1<<15) {
		return t.Normalize(ctx)
	}
	return nil
}

// Normalize sorts the rows by outcome and sums the values of equal outcomes.
func (t *Table[T]) Normalize(ctx context.Context) error {
	ascending, hasDuplicates := true, false
	for i := 1; i < t.Len() && ascending; i++ {
		order := t.Row(i - 1).compare(t.Row(i))
		ascending, hasDuplicates = order <= 0, hasDuplicates || order == 0
	}
	if !ascending {
		if err := t.sortRows(ctx); err != nil {
			return err
		}
	}
	if hasDuplicates || !ascending {
		kept := 0
		for i := 1; i < t.Len(); i++ {
			if t.Row(i).compare(t.Row(kept)) == 0 {
				t.values[kept] += t.values[i]
				continue
			}
			if kept++; kept < i {
				t.copyRow(kept, t, i)
			}
		}
		t.rows, t.values = t.rows[:(kept+1)*t.format.WordCount()], t.values[:kept+1]
	}
	t.sortedLength = t.Len()
	return nil
}

func (t *Table[T]) copyRow(to int, source *Table[T], from int) {
	if t.values[to] = source.values[from]; t.format.BitCount <= 64 {
		t.rows[to] = source.rows[from]
	} else {
		copy(t.Row(to), source.Row(from))
	}
}

// sortRows is a stable sort. Long tables take a radix sort of each row's highest 64 bits, and
// comparisons only among the rows that agree in those.
func (t *Table[T]) sortRows(ctx context.Context) error {
	const minRadixRows = 256
	wordCount, isLong := t.format.WordCount(), t.Len() >= minRadixRows
	if wordCount == 1 && isLong {
		t.rows, t.values = sortByRadix(ctx, t.rows, t.values, t.format.BitCount)
		return ctx.Err()
	}
	keys, order := make([]uint64, t.Len()), make([]int, t.Len())
	for i := range order {
		row, shift := t.Row(i), uint(-t.format.BitCount&63)
		if order[i] = i; isLong {
			keys[i] = row[wordCount-1]<<shift | row[wordCount-2]>>(64-shift)
		}
	}
	if isLong {
		keys, order = sortByRadix(ctx, keys, order, 64)
	}
	for first, end := 0, 1; first < len(order); first, end = end, end+1 {
		for end < len(order) && keys[end] == keys[first] {
			end++
		}
		if end > first+1 {
			slices.SortFunc(order[first:end], func(a, b int) int { return cmp.Or(t.Row(a).compare(t.Row(b)), a-b) })
		}
	}
	sorted := TableFromRows(t.format, memory.MakeLarge[uint64](len(t.rows)), memory.MakeLarge[T](t.Len()))
	for to, from := range order {
		sorted.copyRow(to, t, from)
	}
	*t = sorted
	return ctx.Err()
}

// sortByRadix stably sorts values by their keys of bitCount bits, and overwrites both arguments.
// It stops early if ctx is canceled.
func sortByRadix[T int | float64](ctx context.Context, keys []uint64, values []T, bitCount int) ([]uint64, []T) {
	const digitBits = 11
	nextKeys, nextValues := memory.MakeLarge[uint64](len(keys)), memory.MakeLarge[T](len(values))
	for shift := 0; shift < bitCount && ctx.Err() == nil; shift += digitBits {
		var starts [1 << digitBits]int
		for _, key := range keys {
			starts[key>>shift%(1<<digitBits)]++
		}
		sum := 0
		for digit, count := range starts {
			starts[digit], sum = sum, sum+count
		}
		for i, key := range keys {
			to := &starts[key>>shift%(1<<digitBits)]
			nextKeys[*to], nextValues[*to] = key, values[i]
			*to++
		}
		keys, values, nextKeys, nextValues = nextKeys, nextValues, keys, values
	}
	return keys, values
}
