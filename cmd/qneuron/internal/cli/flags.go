package cli

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// choice is a flag value that is one of a fixed list.
type choice struct {
	value   *string
	choices []string
}

// addChoiceFlag adds a flag that takes one of the choices. The first is the default.
func addChoiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	*value = choices[0]
	cmd.Flags().Var(choice{value, choices}, name, usage)
	addCompletions(cmd, name, choices...)
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.choices, "|") }

func (c choice) Set(text string) error {
	if !slices.Contains(c.choices, text) {
		return fmt.Errorf("expected one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = text
	return nil
}

// countValue is a non-negative int flag that also accepts scientific notation, such as 1e6.
type countValue struct{ pflag.Value }

func (n countValue) Set(text string) error {
	const maxCount = 1e15 // exact as a float64
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || value != math.Trunc(value) || value < 0 || value > maxCount {
		return fmt.Errorf("expected an integer from 0 to %g", maxCount)
	}
	return n.Value.Set(strconv.FormatFloat(value, 'f', 0, 64))
}

// wrapCountFlags wraps every int flag of cmd and its subcommands in a countValue.
func wrapCountFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "int" {
			flag.Value = countValue{flag.Value}
		}
	})
	for _, child := range cmd.Commands() {
		wrapCountFlags(child)
	}
}

// completionsAnnotation is the annotation that lists the values of a flag for shell completion.
const completionsAnnotation = "completions"

func addCompletions(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.Flags().SetAnnotation(flag, completionsAnnotation, choices))
}

// registerCompletions registers the annotated values of every flag of cmd and its subcommands.
func registerCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if choices := flag.Annotations[completionsAnnotation]; choices != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
		}
	})
	for _, child := range cmd.Commands() {
		registerCompletions(child)
	}
}

// addSeedFlag adds --seed. Without it every run draws a new seed, which the
// command should print so that the run can be repeated.
func addSeedFlag(cmd *cobra.Command, seed *uint64) {
	cmd.Flags().Uint64Var(seed, "seed", 0, "the random seed (default: a new one for each run)")
	*seed = uint64(rand.Uint32())
}

// rejectFlags fails if one of the flags was given, since it would have no effect.
// A boolean flag that is set to false counts as absent.
func rejectFlags(cmd *cobra.Command, reason string, flags ...string) error {
	for _, flag := range flags {
		if f := cmd.Flags().Lookup(flag); f != nil && f.Changed && (f.Value.Type() != "bool" || f.Value.String() == "true") {
			return fmt.Errorf("--%s %s", flag, reason)
		}
	}
	return nil
}
