// Package ibmtest serves the IBM Quantum REST API on loopback, for tests. It has one device,
// and runs sampler jobs on [job.Simulator].
package ibmtest

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/qasm"
)

// The server's credentials and device.
const (
	APIKey     = "secret-test-key"
	CRN        = "crn:v1:bluemix:public:quantum-computing:us-east:a/test:test::"
	DeviceName = "ibm_fez"
)

const apiRoot = "/experimental/api/v1"

// Fault disturbs the next request with the given method whose path ends in PathSuffix.
type Fault struct {
	Method, PathSuffix string
	StatusCode         int  // the status to send, or 0 to close the connection
	IsProcessed        bool // whether the request takes effect first
}

// Server is a running server.
type Server struct {
	*httptest.Server
	conf, props []byte
	mutex       sync.Mutex
	faults      []Fault
	jobs        []*storedJob
}

type storedJob struct {
	ID      string   `json:"id"`
	Backend string   `json:"backend"`
	Tags    []string `json:"tags"`
	Status  string   `json:"status"`
	Params  struct {
		PUBs [][]any `json:"pubs"`
	} `json:"params"`
}

// Start serves the device with the given conf and props files under the name [DeviceName].
func Start(conf, props []byte) *Server {
	s := &Server{conf: conf, props: props}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serveRequest))
	return s
}

// Environment returns the variables that direct a client to the server.
func (s *Server) Environment() map[string]string {
	return map[string]string{"IAM_URL": s.URL, "GLOBAL_SEARCH_URL": s.URL, "QISKIT_IBM_URL": s.URL + apiRoot, "QISKIT_IBM_TOKEN": APIKey, "QISKIT_IBM_INSTANCE": "auto"}
}

// Inject queues faults, each of which applies once.
func (s *Server) Inject(faults ...Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults = append(s.faults, faults...)
}

// JobCount returns the number of jobs that have been created.
func (s *Server) JobCount() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.jobs)
}

func (s *Server) serveRequest(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var status int
	var response any
	if i := slices.IndexFunc(s.faults, func(f Fault) bool { return f.Method == r.Method && strings.HasSuffix(r.URL.Path, f.PathSuffix) }); i < 0 {
		status, response = s.routeRequest(r)
	} else {
		fault := s.faults[i]
		if s.faults = slices.Delete(s.faults, i, i+1); fault.IsProcessed {
			s.routeRequest(r)
		}
		if fault.StatusCode == 0 {
			panic(http.ErrAbortHandler)
		}
		status, response = fault.StatusCode, object{"errors": []object{{"message": "injected fault"}}}
	}
	w.WriteHeader(status)
	if raw, ok := response.([]byte); ok {
		_, _ = w.Write(raw)
	} else {
		_ = json.MarshalWrite(w, response)
	}
}

type object = map[string]any

func (s *Server) routeRequest(r *http.Request) (status int, response any) {
	route := r.Method + " " + strings.TrimPrefix(r.URL.Path, apiRoot)
	switch {
	case route == "POST /identity/token" && r.PostFormValue("apikey") == APIKey:
		return 200, object{"access_token": "token", "expires_in": 3600}
	case route == "POST /identity/token":
		return 400, object{"errorMessage": "unknown key " + r.PostFormValue("apikey")}
	case r.Header.Get("Authorization") != "Bearer token":
		return 401, "no token"
	case route == "POST /v3/resources/search":
		return 200, object{"items": []object{{"crn": CRN, "name": "test", "doc": object{"extensions": object{}}}}}
	case r.Header.Get("Service-CRN") != CRN:
		return 403, "unknown instance"
	}
	switch route {
	case "GET /instances/usage":
		return 200, object{"usage_consumed_seconds": 0, "usage_limit_seconds": 600}
	case "GET /backends":
		return 200, object{"devices": []object{{"name": DeviceName, "qubits": 12, "queue_length": 0, "status": object{"name": "online"}}}}
	case "GET /backends/" + DeviceName + "/configuration":
		return 200, s.conf
	case "GET /backends/" + DeviceName + "/properties":
		return 200, s.props
	case "POST /jobs":
		created := &storedJob{ID: fmt.Sprint("job", len(s.jobs)), Status: "Queued"}
		if err := json.UnmarshalRead(r.Body, created); err != nil {
			return 400, err.Error()
		}
		s.jobs = append(s.jobs, created)
		return 200, object{"id": created.ID}
	case "GET /jobs":
		tag := r.FormValue("tags")
		matches := slices.DeleteFunc(slices.Clone(s.jobs), func(j *storedJob) bool { return tag != "" && !slices.Contains(j.Tags, tag) })
		return 200, object{"jobs": matches, "count": len(matches)}
	}
	for _, j := range s.jobs {
		switch route {
		case "GET /jobs/" + j.ID: // each poll advances the job
			if next, ok := map[string]string{"Queued": "Running", "Running": "Completed"}[j.Status]; ok {
				j.Status = next
			}
			return 200, j
		case "GET /jobs/" + j.ID + "/results":
			return s.runJob(r, j)
		case "POST /jobs/" + j.ID + "/cancel":
			if j.Status == "Completed" {
				return 409, "the job has finished"
			}
			j.Status = "Cancelled"
			return 200, nil
		}
	}
	return 404, "no such resource"
}

func (s *Server) runJob(r *http.Request, j *storedJob) (status int, response any) {
	d, err := device.Read(bytes.NewReader(s.conf), bytes.NewReader(s.props), device.Options{})
	if err != nil {
		return 500, err.Error()
	}
	request := new(job.Request)
	for _, pub := range j.Params.PUBs {
		request.Circuits, request.ShotCount = append(request.Circuits, pub[0].(string)), int(pub[2].(float64))
	}
	all, err := job.Simulator{Device: d}.Results(r.Context(), j.ID, request)
	if err != nil {
		return 400, err.Error()
	}
	var results []object
	for k, c := range all {
		parsed, err := qasm.Read(r.Context(), strings.NewReader(request.Circuits[k]), qasm.Options{DT: d.DT()})
		if err != nil {
			return 400, err.Error()
		}
		data := object{}
		for _, register := range parsed.ClbitRegisters() {
			marginal, _ := c.Register(parsed, register.Name)
			var samples []string
			for key, shotCount := range marginal.Outcomes.All() {
				value, _ := new(big.Int).SetString(key, 2)
				samples = append(samples, slices.Repeat([]string{"0x" + value.Text(16)}, shotCount)...)
			}
			data[register.Name] = object{"samples": samples, "num_bits": register.Size}
		}
		results = append(results, object{"data": data})
	}
	return 200, object{"results": results}
}
