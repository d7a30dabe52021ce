package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/internal/text"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/job/ibm"
)

type submitFlags struct {
	source                            circuitFlags
	experiment                        job.Experiment
	path, program                     string
	batch, simulate, dryRun, resubmit bool
	asJSON                            bool
}

func newSubmitCommand() *cobra.Command {
	var f submitFlags
	cmd := &cobra.Command{
		Use:   "submit [FILE.qasm] --device NAME -o RECORD",
		Short: "Compile circuits and submit them to an IBM device, or to the simulator",
		Long: `Compile a circuit for a device, submit it, and write a record that "qneuron results"
reads. --input and --weights may also hold many vectors, as in "qneuron batch", and
--weights may be a trained model. A job costs device time, which is estimated first.

With an existing record, submit only completes it: no job is created twice. IBM's
service is accessed with the account that Qiskit has saved.`,
		Example: `  qneuron submit --input -+++ --weights --++ --device ibm_fez --dry-run
  qneuron submit --input all/4 --weights --++ --device conf_demo.json --calibration props_demo.json --mitigate --simulate -o run.json
  qneuron results run.json --wait`,
		RunE: f.run,
	}
	f.source.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.batch, "batch", false, "read a vector from each row of --input and --weights; --batch=false reads each as one vector")
	flags.IntVar(&f.experiment.ShotCount, "shots", 4096, "the number of shots for each circuit")
	flags.BoolVar(&f.experiment.Mitigate, "mitigate", false, "add reference circuits for neurons, or zero-noise extrapolation for other circuits")
	flags.BoolVar(&f.experiment.Twirl, "twirl", false, "have the service apply Pauli twirling to gates and measurements")
	addChoiceFlag(cmd, &f.program, "program", "the service's program that runs the job", string(ibm.Sampler), string(ibm.Executor))
	flags.BoolVar(&f.simulate, "simulate", false, "run on the simulator, with the noise of the device's calibration")
	addSeedFlag(cmd, &f.experiment.Seed)
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the jobs and their estimated device time, and submit nothing")
	flags.BoolVar(&f.resubmit, "resubmit", false, "repeat a request whose outcome is unknown, at the risk of a second job")
	addJSONFlag(cmd, &f.asJSON)
	addOutputFlag(cmd, &f.path, "output", "o", "the record `file`", ".json")
	cobra.CheckErr(cmd.MarkFlagRequired("device"))
	return cmd
}

func (f *submitFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(cmd); err != nil {
		return err
	}
	f.source.requireFresh = !f.simulate
	target, err := f.loadExperiment(cmd, args)
	if err != nil {
		return err
	}
	record, err := f.planOrResume(cmd, target)
	if err != nil {
		return err
	}
	if !f.dryRun {
		if err := f.submitRecord(cmd, record); err != nil {
			return addRecordHint(err)
		}
	}
	return (&tableFlags{json: f.asJSON}).write(cmd, buildJobTable(record))
}

func (f *submitFlags) validate(cmd *cobra.Command) error {
	switch {
	case !f.dryRun && (f.path == "" || f.path == "-"):
		return errors.New("submit needs --output RECORD, the file that tracks the jobs, or --dry-run")
	case f.experiment.Twirl && f.program == string(ibm.Executor):
		return errors.New("--twirl and --program executor are mutually exclusive")
	case f.simulate:
		return rejectFlags(cmd, "and --simulate are mutually exclusive", "program", "resubmit")
	}
	return rejectFlags(cmd, "needs --simulate", "seed")
}

// loadExperiment fills f.experiment from the one circuit or the batch that the arguments specify.
func (f *submitFlags) loadExperiment(cmd *cobra.Command, args []string) (*job.Target, error) {
	source, isExplicit := &f.source, cmd.Flags().Changed("batch")
	if len(args) > 0 || source.weights == "" || source.input == "" || isExplicit && !f.batch {
		if f.batch {
			return nil, errors.New("--batch needs --input and --weights")
		}
		return f.loadCircuit(cmd, args)
	}
	if err := cmp.Or(source.checkCombination(cmd, args), source.checkTarget(cmd)); err != nil {
		return nil, err
	}
	target, err := source.openTarget(cmd)
	if err != nil {
		return nil, err
	}
	batchErr := f.loadBatch(cmd)
	batch := f.experiment
	if isExplicit || batchErr == nil && (len(batch.Programs) == 1 || batch.Classifier != nil) {
		return target, batchErr
	}
	// A table can also be one vector, such as the pixels of an image.
	if _, err := f.loadCircuit(cmd, args); err != nil {
		f.experiment = batch
		return target, batchErr
	}
	if batchErr == nil {
		return nil, fmt.Errorf("--input and --weights hold either one pair of vectors or %d: choose with --batch=false or --batch", len(batch.Programs))
	}
	return target, nil
}

func (f *submitFlags) loadCircuit(cmd *cobra.Command, args []string) (*job.Target, error) {
	s, err := f.source.load(cmd, args)
	if err != nil {
		return nil, err
	}
	e := &f.experiment
	e.Programs = []job.Program{s.buildProgram()}
	e.Description = job.Description{InputNames: args, WeightNames: []string{text.Abbreviate(f.source.weights)}}
	if len(args) == 0 {
		e.InputNames = []string{text.Abbreviate(f.source.input + f.source.state)}
	}
	if s.neuron != nil {
		e.Thresholds = []float64{s.neuron.Threshold}
	}
	return s.target, nil
}

func (f *submitFlags) loadBatch(cmd *cobra.Command) error {
	if err := checkPairLimit(countAll(f.source.input), countAll(f.source.weights)); err != nil {
		return err
	}
	weights, err := f.source.modelFlags.load(cmd, true, true)
	if err != nil {
		return err
	}
	inputs, err := weights.ReadInputs(f.source.input)
	if err != nil {
		return err
	}
	if pairCount := len(inputs.Names) * len(weights.Neurons); pairCount > job.MaxCircuits {
		return fmt.Errorf("--input and --weights make %d circuits, and the limit is %d", pairCount, job.MaxCircuits)
	}
	e := &f.experiment
	e.InputNames = inputs.Names
	for _, neuron := range weights.Neurons {
		e.WeightNames, e.Thresholds = append(e.WeightNames, neuron.Label), append(e.Thresholds, neuron.Threshold)
	}
	for _, input := range inputs.Vectors {
		for _, neuron := range weights.Neurons {
			e.Programs = append(e.Programs, job.Program{Input: input, Model: neuron.Model})
		}
	}
	if c := weights.Classifier; c != nil && f.source.layer != "hidden" && len(c.Neurons) == len(weights.Neurons) {
		var model bytes.Buffer
		err = c.Write(&model)
		e.Classifier, e.Labels = model.Bytes(), inputs.Labels
	}
	return err
}

// planOrResume returns the existing record of the experiment, or else compiles a new one.
func (f *submitFlags) planOrResume(cmd *cobra.Command, target *job.Target) (*job.Record, error) {
	record, err := job.LoadRecord(f.path)
	switch {
	case errors.Is(err, job.ErrNotRecord):
		return nil, fmt.Errorf("--output %s exists and is not a job record", f.path)
	case errors.Is(err, os.ErrNotExist):
		bar := startProgress("compiling")
		record, err = f.experiment.Plan(cmd.Context(), target, func() { bar.advance(len(f.experiment.Programs)) })
		if bar.stop(); err == nil {
			printNote(cmd, "%s: %s of %s in %s, estimated device time %.0f s", record.Device, text.Plural(len(record.Circuits), "circuit"),
				text.Plural(f.experiment.ShotCount, "shot"), text.Plural(len(record.Jobs), "job"), record.Seconds())
		}
	case err == nil:
		var fingerprint string
		if fingerprint, err = f.experiment.Fingerprint(target); err == nil && fingerprint != record.Fingerprint {
			return nil, fmt.Errorf("--output %s records another experiment: choose another file", f.path)
		}
		printNote(cmd, "%s exists: %d of its %s remain to be submitted", f.path, record.CountJobs(job.Planned), text.Plural(len(record.Jobs), "job"))
	}
	return record, err
}

func (f *submitFlags) submitRecord(cmd *cobra.Command, record *job.Record) error {
	ctx := cmd.Context()
	if f.simulate {
		if record.Calibration == nil {
			printNote(cmd, "%s has no calibration, so the simulation has no noise", record.Device)
		}
		backend := job.Simulator{Device: record.Calibration}
		if err := record.Submit(ctx, backend, f.path, false); err != nil {
			return err
		}
		if !cmd.Flags().Changed("seed") {
			printNote(cmd, "seed %d", record.Seed)
		}
		return record.Refresh(ctx, backend, f.path)
	}
	if record.Calibration == nil || !ibm.IsDeviceName(record.Device) {
		return fmt.Errorf("--device %s is not a calibrated IBM device: name one from qneuron devices, or add --simulate", f.source.device)
	}
	account := &f.source.accountFlags
	if record.Instance != "" { // the jobs of a record stay in one instance
		*account = accountFlags{account: cmp.Or(account.account, record.Account), instance: record.Instance}
	}
	client, err := account.connect()
	if err != nil {
		return err
	}
	client.Program, record.Account = ibm.Program(f.program), account.account
	if record.Instance, err = client.Instance(ctx); err != nil {
		return err
	}
	return record.Submit(ctx, client, f.path, f.resubmit)
}
