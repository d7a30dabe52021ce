package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/job/ibm"
	"github.com/qneuron/qneuron/perceptron"
)

// deviceFlags selects a device and the compilation options.
type deviceFlags struct {
	accountFlags
	requireFresh                    bool // download the calibration of an IBM device, and never use the cache
	device, calibration, decoupling string
	fractional                      bool
	target                          job.Target
}

func (f *deviceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.device, "device", "d", "", "a `device`: "+device.Names+", an IBM name such as ibm_fez, or IBM's conf file")
	flags.StringVar(&f.calibration, "calibration", "", "IBM's props `file` for the device")
	flags.BoolVar(&f.fractional, "fractional", false, "also use the device's rx and rzz gates")
	flags.Var(&f.target.Options.Effort, "effort", "the optimization `level`: low, normal, high or max")
	flags.Var(&f.target.Options.Synthesis, "synthesis", "the `method` that prepares a vector's state: auto, closed-form, hsgs or sign-flips")
	addChoiceFlag(cmd, &f.decoupling, "decouple", "the dynamical decoupling sequence for idle qubits", "off", string(job.XX), string(job.XY4))
	f.accountFlags.register(cmd)
	addCompletions(cmd, "effort", "low", "normal", "high", "max")
	addCompletions(cmd, "synthesis", "auto", "closed-form", "hsgs", "sign-flips")
}

// openTarget returns the target that the flags select, or nil without --device.
func (f *deviceFlags) openTarget(cmd *cobra.Command) (*job.Target, error) {
	if f.device == "" {
		return nil, rejectFlags(cmd, "needs --device", "calibration", "fractional", "decouple")
	}
	if f.target.Device != nil {
		return &f.target, nil
	}
	if f.decoupling != "off" {
		f.target.Decoupling = job.Decoupling(f.decoupling)
	}
	options := device.Options{Fractional: f.fractional}
	_, err := os.Stat(f.device)
	if ibm.IsDeviceName(f.device) && errors.Is(err, os.ErrNotExist) {
		f.target.Device, err = f.downloadDevice(cmd, options)
	} else {
		f.target.Device, err = device.Open(f.device, f.calibration, options)
	}
	return &f.target, err
}

// maxCacheAge is how long a downloaded calibration is reused. IBM updates parts of it hourly.
const maxCacheAge = time.Hour

// downloadDevice returns a device of IBM's service, and prints the age of its calibration.
func (f *deviceFlags) downloadDevice(cmd *cobra.Command, deviceOptions device.Options) (*device.Device, error) {
	if err := rejectFlags(cmd, "needs a conf file, since --device "+f.device+" downloads its calibration", "calibration"); err != nil {
		return nil, err
	}
	client, err := f.connect()
	if err != nil {
		return nil, fmt.Errorf("--device %s: %w", f.device, err)
	}
	options := ibm.DeviceOptions{Options: deviceOptions}
	if directory, err := os.UserCacheDir(); err == nil {
		options.CacheDirectory = filepath.Join(directory, "qneuron", "devices")
	}
	if !f.requireFresh {
		options.MaxAge = maxCacheAge
		options.OnStale = func(err error) { printNote(cmd, "using the cached calibration, since the download failed: %v", err) }
	}
	d, err := client.OpenDevice(cmd.Context(), f.device, options)
	if err != nil {
		return nil, err
	}
	switch age := time.Since(d.CalibrationTime()); {
	case d.CalibrationTime().IsZero():
		printNote(cmd, "%s: the calibration has no date", d.Name())
	case age < 48*time.Hour:
		printNote(cmd, "%s: calibration of %s, %.1f hours old", d.Name(), d.CalibrationDate(), age.Hours())
	default:
		printNote(cmd, "%s: calibration of %s, %.0f days old", d.Name(), d.CalibrationDate(), age.Hours()/24)
	}
	return d, nil
}

// checkNoiseTarget rejects --noise unless target, which may be nil, has a calibration.
func checkNoiseTarget(target *job.Target) error {
	switch {
	case target == nil:
		return errors.New("--noise needs --device CONF and --calibration PROPS")
	case !target.Calibrated():
		return fmt.Errorf("%s has no calibration, which --noise needs: pass IBM's files as --device CONF --calibration PROPS", target.Name())
	}
	return nil
}

// backendFlags selects how activations are simulated: exactly or by sampling,
// and ideally or with a device's noise.
type backendFlags struct {
	deviceFlags
	shots           int
	noise, mitigate bool
}

var backendOptions = []string{"shots", "noise", "mitigate", "device", "calibration"}

func (f *backendFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.shots, "shots", 0, "sample each activation from this many shots (default: exact)")
	cmd.Flags().BoolVar(&f.noise, "noise", false, "simulate each activation with the calibrated device's noise")
	cmd.Flags().BoolVar(&f.mitigate, "mitigate", false, "with --noise: mitigate each activation with reference circuits")
	f.deviceFlags.register(cmd)
}

func (f *backendFlags) newBackend(cmd *cobra.Command) (perceptron.Backend, error) {
	target, err := f.openTarget(cmd)
	switch {
	case err != nil:
		return nil, err
	case f.noise && f.mitigate:
		return target.NewMitigatedBackend(f.shots), checkNoiseTarget(target)
	case f.noise:
		return target.NewNoisyBackend(f.shots), checkNoiseTarget(target)
	}
	return perceptron.Shots(f.shots), rejectFlags(cmd, "needs --noise", "device", "mitigate")
}
