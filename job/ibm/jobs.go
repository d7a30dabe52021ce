package ibm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/qneuron/qneuron/counts"
	"github.com/qneuron/qneuron/job"
)

var _ job.Backend = (*Client)(nil)

// Name returns "ibm".
func (*Client) Name() string { return "ibm" }

// CheckQuota returns an error if the instance has less than that many seconds of usage left.
// If the account may not read the usage, it leaves the check to the service.
func (c *Client) CheckQuota(ctx context.Context, seconds float64) error {
	var usage struct {
		Consumed     float64 `json:"usage_consumed_seconds"`
		Limit        float64 `json:"usage_limit_seconds"`
		LimitReached bool    `json:"usage_limit_reached"`
	}
	err := c.getJSON(ctx, "/instances/usage", &usage)
	if hasStatus(err, http.StatusForbidden) || hasStatus(err, http.StatusNotFound) {
		return nil
	}
	if err == nil && (usage.LimitReached || usage.Limit > 0 && usage.Consumed+seconds > usage.Limit) {
		err = fmt.Errorf("the jobs need about %.0f s of device time, but the instance has used %.0f s of its %.0f s", seconds, usage.Consumed, usage.Limit)
	}
	return err
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.StatusCode == code
}

type object = map[string]any

// Submit creates a job. It repeats the request only after a response of 401 or 429, or after
// a failure to connect. The service stops the job after five times its estimated device time
// plus two minutes.
func (c *Client) Submit(ctx context.Context, submission *job.Request) (id string, err error) {
	const maxCostSeconds = 3 * 3600
	params, err := c.buildParams(submission)
	var r request
	if err == nil {
		r, err = c.newAPIRequest(ctx, http.MethodPost, "/jobs")
	}
	if r.createsJob = true; err != nil {
		return "", r.wrapError(err, false)
	}
	body := object{"program_id": c.Program, "backend": submission.Device, "params": params,
		"tags": []string{"qneuron", submission.Tag}, "cost": int(min(5*submission.Seconds+120, maxCostSeconds))}
	var created JobInfo
	if err = c.exchangeJSON(ctx, r, body, &created); err == nil && created.ID == "" {
		err = fmt.Errorf("POST %s: the response has no id", r.url)
	}
	return created.ID, err
}

func (c *Client) buildParams(r *job.Request) (object, error) {
	switch {
	case c.Program == Sampler:
		var pubs [][]any
		for _, source := range r.Circuits {
			pubs = append(pubs, []any{source, nil, r.ShotCount})
		}
		options := object{}
		if r.Twirl {
			options["twirling"] = object{"enable_gates": true, "enable_measure": true}
		}
		return object{"version": 2, "support_qiskit": false, "pubs": pubs, "options": options}, nil
	case c.Program != Executor:
		return nil, fmt.Errorf("the program is %q, expected %s or %s", c.Program, Sampler, Executor)
	case r.Twirl:
		return nil, errors.New("the program executor does not offer twirling")
	}
	const noArguments = "eJwDAAAAAAE=" // zero bytes, in zlib and base64
	item := object{"item_type": "circuit", "shape": []int{}, "circuit_arguments": object{"dtype": "f64", "shape": []int{0}, "data": noArguments}}
	program := object{"shots": r.ShotCount, "circuits": object{"data": r.Circuits}, "items": slices.Repeat([]object{item}, len(r.Circuits))}
	return object{"schema_version": "v2.0", "options": object{}, "quantum_program": program}, nil
}

// JobInfo describes a job of the service.
type JobInfo struct {
	ID      string     `json:"id"`
	Device  string     `json:"backend"`
	Created string     `json:"created"`
	Tags    []string   `json:"tags"`
	Status  job.Status `json:"-"`
}

// jobResponse is a job as the service returns it. Names match in snake case and in camel case.
type jobResponse struct {
	JobInfo
	Summary string `json:"status"`
	State   struct {
		Status     string `json:"status"`
		Reason     string `json:"reason"`
		ReasonCode any    `json:"reason_code"`
		Solution   string `json:"reason_solution"`
	} `json:"state"`
}

func (c *Client) convertJob(response jobResponse) JobInfo {
	info, state := response.JobInfo, response.State
	word, detail, _ := strings.Cut(cmp.Or(state.Status, response.Summary), " - ")
	states := map[string]job.State{"queued": job.Queued, "completed": job.Completed, "failed": job.Failed, "cancelled": job.Canceled}
	reason := strings.TrimSpace(cmp.Or(state.Reason, detail) + " " + state.Solution)
	if state.ReasonCode != nil {
		reason += fmt.Sprintf(" (code %v)", state.ReasonCode)
	}
	// Any other status is treated as not final, so that the job stays tracked.
	info.Status = job.Status{State: cmp.Or(states[strings.ToLower(word)], job.Running), Reason: c.sanitizeMessage(reason)}
	return info
}

// Jobs returns the instance's most recent jobs, up to limit, that have all the given tags.
func (c *Client) Jobs(ctx context.Context, limit int, tags ...string) (jobs []JobInfo, err error) {
	const maxPageSize = 200
	for len(jobs) < limit {
		var page struct {
			Jobs  []jobResponse `json:"jobs"`
			Count int           `json:"count"`
		}
		query := url.Values{"limit": {fmt.Sprint(min(limit-len(jobs), maxPageSize))}, "offset": {fmt.Sprint(len(jobs))}, "tags": tags, "exclude_params": {"true"}}
		if err := c.getJSON(ctx, "/jobs?"+query.Encode(), &page); err != nil {
			return nil, err
		}
		for _, response := range page.Jobs {
			jobs = append(jobs, c.convertJob(response))
		}
		if len(page.Jobs) == 0 || len(jobs) >= page.Count {
			break
		}
	}
	return jobs, nil
}

// Find returns the ID of the job with the given tag, or "" if the service lists none.
func (c *Client) Find(ctx context.Context, tag string) (id string, err error) {
	jobs, err := c.Jobs(ctx, 200, tag)
	for _, info := range jobs {
		if slices.Contains(info.Tags, tag) {
			return info.ID, nil
		}
	}
	return "", err
}

// Status returns the state of a job.
func (c *Client) Status(ctx context.Context, id string) (job.Status, error) {
	var response jobResponse
	if err := c.getJSON(ctx, "/jobs/"+url.PathEscape(id)+"?exclude_params=true", &response); err != nil {
		return job.Status{}, err
	}
	return c.convertJob(response).Status, nil
}

// Results returns the counts of a completed job of either program. It ignores the request.
func (c *Client) Results(ctx context.Context, id string, _ *job.Request) ([]counts.Counts, error) {
	body, err := c.callAPI(ctx, http.MethodGet, "/jobs/"+url.PathEscape(id)+"/results")
	if err != nil {
		return nil, err
	}
	if len(body) == 0 {
		return nil, errors.New("the service has no results for the job")
	}
	return counts.Read("results", bytes.NewReader(body))
}

// Cancel cancels a job. It does nothing if the job has finished.
func (c *Client) Cancel(ctx context.Context, id string) error {
	_, err := c.callAPI(ctx, http.MethodPost, "/jobs/"+url.PathEscape(id)+"/cancel")
	if hasStatus(err, http.StatusConflict) {
		if status, statusErr := c.Status(ctx, id); statusErr == nil && status.State.IsFinal() {
			return nil
		}
	}
	return err
}
