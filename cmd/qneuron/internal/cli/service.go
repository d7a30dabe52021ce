package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/job/ibm"
)

// accountFlags selects an IBM account and one of its instances.
type accountFlags struct {
	account, instance string
	client            *ibm.Client
}

func (f *accountFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.account, "account", "", "the `name` of an IBM account that Qiskit has saved (default: Qiskit's)")
	cmd.Flags().StringVar(&f.instance, "instance", "", "the `name` or CRN of the IBM instance (default: the account's)")
}

// connect returns the command's client, which it creates on the first call.
func (f *accountFlags) connect() (*ibm.Client, error) {
	if f.client != nil {
		return f.client, nil
	}
	account, err := ibm.LoadAccount(f.account)
	if err == nil {
		account.Instance = cmp.Or(f.instance, account.Instance)
		f.client, err = ibm.NewClient(account)
	}
	return f.client, err
}

// openBackend returns the backend that holds the jobs of record. It needs no account if all have finished.
func (f *accountFlags) openBackend(record *job.Record) (job.Backend, error) {
	if record.Backend == (job.Simulator{}).Name() || record.IsFinal() {
		return job.Simulator{Device: record.Calibration}, nil
	}
	f.account, f.instance = cmp.Or(f.account, record.Account), cmp.Or(f.instance, record.Instance)
	return f.connect()
}

func newDevicesCommand() *cobra.Command {
	var account accountFlags
	var output tableFlags
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the IBM devices that your account can use",
		Long: `List the devices of IBM's service, with their status and queue length. Every command
accepts such a name after --device, and then downloads the current calibration.`,
		Example: "  qneuron devices",
		Args:    requireArguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := account.connect()
			if err != nil {
				return err
			}
			devices, err := client.Devices(cmd.Context())
			if err != nil {
				return err
			}
			t := &table{columns: []string{"name", "qubits", "status", "queue_length"}}
			for _, d := range devices {
				t.addRow(d.Name, d.QubitCount, d.Status.Name, d.QueueLength)
			}
			return output.write(cmd, t)
		},
	}
	account.register(cmd)
	output.register(cmd)
	return cmd
}

// jobsFlags holds the flags of the commands jobs and cancel.
type jobsFlags struct {
	accountFlags
	output tableFlags
	limit  int
}

func newJobsCommand() *cobra.Command {
	var f jobsFlags
	cmd := &cobra.Command{
		Use:   "jobs [RECORD]",
		Short: "Show the status of a record's jobs, or list your recent IBM jobs",
		Example: `  qneuron submit --input -+++ --weights --++ --device heron --simulate -o run.json
  qneuron jobs run.json
  qneuron jobs --limit 5`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return f.listJobs(cmd)
			}
			if err := rejectFlags(cmd, "and a RECORD are mutually exclusive", "limit"); err != nil {
				return err
			}
			return f.updateRecord(cmd, args[0], false)
		},
	}
	cmd.Flags().IntVar(&f.limit, "limit", 20, "list at most this many jobs")
	f.register(cmd)
	f.output.register(cmd)
	return cmd
}

func newCancelCommand() *cobra.Command {
	var f jobsFlags
	cmd := &cobra.Command{
		Use:   "cancel RECORD|JOB_ID",
		Short: "Cancel the unfinished jobs of a record, or one IBM job",
		Example: `  qneuron submit --input -+++ --weights --++ --device heron --simulate -o run.json
  qneuron cancel run.json`,
		Args: requireArguments("a record or a job ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := os.Stat(args[0]); !errors.Is(err, os.ErrNotExist) || strings.ContainsAny(args[0], `./\`) {
				return f.updateRecord(cmd, args[0], true)
			}
			client, err := f.connect()
			if err == nil {
				err = client.Cancel(cmd.Context(), args[0])
			}
			if err != nil {
				return err
			}
			status, err := client.Status(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return f.output.write(cmd, &table{[]string{"id", "state", "reason"}, [][]any{{args[0], status.State, status.Reason}}})
		},
	}
	f.register(cmd)
	f.output.register(cmd)
	return cmd
}

func (f *jobsFlags) listJobs(cmd *cobra.Command) error {
	client, err := f.connect()
	if err != nil {
		return err
	}
	jobs, err := client.Jobs(cmd.Context(), f.limit)
	if err != nil {
		return err
	}
	t := &table{columns: []string{"id", "device", "created", "state", "tags", "reason"}}
	for _, j := range jobs {
		t.addRow(j.ID, j.Device, j.Created, j.Status.State, strings.Join(j.Tags, " "), j.Status.Reason)
	}
	return f.output.write(cmd, t)
}

func (f *jobsFlags) updateRecord(cmd *cobra.Command, path string, cancel bool) error {
	record, err := job.LoadRecord(path)
	if err != nil {
		return err
	}
	backend, err := f.openBackend(record)
	if err != nil {
		return err
	}
	update := record.Refresh
	if cancel {
		update = record.Cancel
	}
	if err := update(cmd.Context(), backend, path); err != nil {
		return err
	}
	return f.output.write(cmd, buildJobTable(record))
}

func buildJobTable(record *job.Record) *table {
	t := &table{columns: []string{"id", "device", "state", "circuits", "shots", "estimated_seconds", "reason"}}
	for _, j := range record.Jobs {
		t.addRow(j.ID, record.Device, j.State, j.CircuitCount, j.ShotCount, roundSignificant(j.Seconds), j.Reason)
	}
	return t
}

// addRecordHint extends an error about an unfinished job with the next step.
func addRecordHint(err error) error {
	state := job.Completed
	if incomplete, ok := errors.AsType[*job.IncompleteError](err); ok {
		state = incomplete.Job.State
	}
	switch {
	case state == job.Submitting, errors.Is(err, job.ErrUnknownOutcome):
		return fmt.Errorf("%w; repeat the submit command to look for the job again, or add --resubmit if qneuron jobs does not list it", err)
	case state == job.Planned:
		return fmt.Errorf("%w; repeat the submit command to submit it", err)
	case !state.IsFinal():
		return fmt.Errorf("%w; add --wait to wait for it", err)
	}
	return err
}
