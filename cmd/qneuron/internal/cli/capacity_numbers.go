package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/cmd/qneuron/internal/figures"
)

// numberList is a flag's value: numbers and ranges FROM:TO[:STEP], joined by commas.
type numberList[T int | float64] []T

func addNumbersFlag[T int | float64](cmd *cobra.Command, values *[]T, name, usage string) {
	cmd.Flags().Var((*numberList[T])(values), name, usage)
}

func (n *numberList[T]) Type() string   { return "numbers" }
func (n *numberList[T]) String() string { return "" }

func (n *numberList[T]) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		values, err := parseRange(item, figures.MaxPoints-len(*n))
		if err != nil {
			return err
		}
		for _, value := range values {
			if _, isInteger := any(T(0)).(int); isInteger && (value != math.Trunc(value) || math.Abs(value) > math.MaxInt32) {
				return fmt.Errorf("expected an integer of at most 31 bits, got %g", value)
			}
			*n = append(*n, T(value))
		}
	}
	return nil
}

// parseRange parses item as one number, or as a range of at most maxCount values.
func parseRange(item string, maxCount int) ([]float64, error) {
	bounds := []float64{0, 0, 1}
	fields := strings.Split(item, ":")
	for i, field := range fields {
		value, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || i >= len(bounds) || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("%q is neither a finite number nor a range such as 0:2:0.1", item)
		}
		bounds[i] = value
	}
	from, to, step := bounds[0], bounds[1], bounds[2]
	switch {
	case len(fields) == 1:
		return []float64{from + 0}, nil // the addition converts −0 to 0
	case !(step > 0 && from <= to):
		return nil, fmt.Errorf("the range %q must ascend, with a positive step", item)
	case len(fields) == 2 && to-from != math.Trunc(to-from):
		return nil, fmt.Errorf("the range %q needs a step, as in 0:2:0.1", item)
	case !((to-from)/step < float64(maxCount)):
		return nil, fmt.Errorf("the range %q has more than %d values", item, figures.MaxPoints)
	}
	return figures.Steps(from, to, step), nil
}

// orDefault returns a flag's values, or the defaults if it was not given.
func orDefault[T any](values []T, defaults ...T) []T {
	if len(values) == 0 {
		return defaults
	}
	return values
}
