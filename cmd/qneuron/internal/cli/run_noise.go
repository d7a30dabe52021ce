package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/noise"
)

var (
	idleSchedules   = map[string]noise.Schedule{"late": noise.ALAP, "early": noise.ASAP, "off": noise.Unscheduled}
	noiseModelFlags = []string{"depolarizing", "readout-error", "t1", "t2", "gate-time"}
)

// noiseFlags selects the noise of run: a device's calibration, a model, or none.
type noiseFlags struct {
	calibrated              bool
	idle                    string
	depolarizing, gateTimes []string
	readoutErrors           []float64
	t1, t2                  secondsValue
}

func (f *noiseFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.calibrated, "noise", false, "simulate the noise of the device's calibration")
	flags.StringSliceVar(&f.depolarizing, "depolarizing", nil, "add depolarizing noise of this `strength` after each gate, such as 0.01 or 1q=0.001,2q=0.01,rz=0")
	flags.Float64SliceVar(&f.readoutErrors, "readout-error", nil, "flip each measured bit with this `probability`, or give P(1|0),P(0|1)")
	flags.Var(&f.t1, "t1", "add thermal relaxation with this T1, such as 100us")
	flags.Var(&f.t2, "t2", "add dephasing with this T2, such as 80us (default: twice --t1)")
	flags.StringSliceVar(&f.gateTimes, "gate-time", nil, "with --t1 or --t2: the `duration` of each gate, such as 50ns or 1q=35ns,2q=300ns,measure=1us")
	addChoiceFlag(cmd, &f.idle, "idle", "with noise: the schedule that sets idle times: ALAP, ASAP, or no idle noise", "late", "early", "off")
	flags.Lookup("readout-error").DefValue = ""
}

// secondsValue is a flag that takes a duration with its unit.
type secondsValue float64

func (s *secondsValue) Type() string   { return "duration" }
func (s *secondsValue) String() string { return "" }

func (s *secondsValue) Set(text string) error {
	seconds, err := parseSeconds(text)
	*s = secondsValue(seconds)
	return err
}

// parseSeconds parses a number and its unit. time.ParseDuration would truncate 35.5ns to an
// integer number of nanoseconds, and reject 1e-4s.
func parseSeconds(text string) (float64, error) {
	number := strings.TrimRight(text, "nuµμms")
	divisor := map[string]float64{"ns": 1e9, "us": 1e6, "µs": 1e6, "μs": 1e6, "ms": 1e3, "s": 1}[text[len(number):]]
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || divisor == 0 && value != 0 {
		return 0, errors.New("expected a number with the unit ns, us, ms or s")
	}
	return value / max(divisor, 1), nil
}

// buildOptions returns nil if no noise is selected.
func (f *noiseFlags) buildOptions(cmd *cobra.Command) (options *noise.Options, err error) {
	options = &noise.Options{Schedule: idleSchedules[f.idle]}
	switch {
	case f.calibrated:
		return options, rejectFlags(cmd, "and --noise are mutually exclusive, since --noise uses the calibration", noiseModelFlags...)
	case !slices.ContainsFunc(noiseModelFlags, cmd.Flags().Changed):
		return nil, rejectFlags(cmd, "needs --noise", "idle", "threshold")
	case f.gateTimes != nil && f.t1 == 0 && f.t2 == 0:
		return nil, errors.New("--gate-time needs --t1 or --t2")
	case len(f.readoutErrors) > 2:
		return nil, fmt.Errorf("--readout-error takes one or two probabilities, not %d", len(f.readoutErrors))
	}
	m := &noise.Model{T1: float64(f.t1), T2: float64(f.t2)}
	if n := len(f.readoutErrors); n > 0 {
		m.Read1Given0, m.Read0Given1 = f.readoutErrors[0], f.readoutErrors[n-1]
	}
	parseNumber := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	if m.Depolarizing, err = parsePerGate("--depolarizing", "a number", f.depolarizing, parseNumber); err != nil {
		return nil, err
	}
	if m.Duration, err = parsePerGate("--gate-time", "a duration with its unit, such as 35ns", f.gateTimes, parseSeconds); err != nil {
		return nil, err
	}
	options.Model = m
	return options, m.Validate()
}

// parsePerGate reads entries of the form GATE=VALUE, or VALUE for all gates.
func parsePerGate(flag, expected string, entries []string, parse func(string) (float64, error)) (noise.PerGate, error) {
	values := noise.PerGate{}
	for _, entry := range entries {
		key, text, hasKey := strings.Cut(entry, "=")
		if key = strings.ToLower(strings.TrimSpace(key)); !hasKey {
			key, text = "all", entry
		}
		if _, isRepeated := values[key]; isRepeated {
			return nil, fmt.Errorf("%s has two values for %q; name the gates, as in 1q=VALUE,2q=VALUE", flag, key)
		}
		value, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("%s: expected %s, found %q", flag, expected, text)
		}
		values[key] = value
	}
	return values, nil
}
