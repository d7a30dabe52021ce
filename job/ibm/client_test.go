package ibm

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/qneuron/qneuron/circuit"
	"github.com/qneuron/qneuron/hsgs"
	"github.com/qneuron/qneuron/internal/ibmtest"
	"github.com/qneuron/qneuron/internal/testkit"
	"github.com/qneuron/qneuron/job"
	"github.com/qneuron/qneuron/perceptron"
)

func expectError(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got error %v, expected %q", err, expected)
	}
}

func startServer(t *testing.T) (*ibmtest.Server, *Client) {
	server := ibmtest.Start(testkit.Must(os.ReadFile("../../examples/data/conf_demo.json")), testkit.Must(os.ReadFile("../../examples/data/props_demo.json")))
	t.Cleanup(server.Close)
	for name, value := range server.Environment() {
		t.Setenv(name, value)
	}
	return server, newTestClient()
}

func newTestClient() *Client {
	client := testkit.Must(NewClient(testkit.Must(LoadAccount(""))))
	client.RetryDelay = time.Millisecond
	return client
}

// planNeuron plans a neuron whose ideal activation is 1/4.
func planNeuron(t *testing.T, client *Client, shotCount int) *job.Record {
	target := &job.Target{Device: testkit.Must(client.OpenDevice(t.Context(), ibmtest.DeviceName, DeviceOptions{}))}
	program := job.Program{Input: hsgs.MustParse("-+++"), Model: perceptron.Quadratic{Weights: hsgs.MustParse("--++")}}
	return testkit.Must((&job.Experiment{Programs: []job.Program{program}, ShotCount: shotCount}).Plan(t.Context(), target, nil))
}

func TestFaultsNeverCreateASecondJob(t *testing.T) {
	for name, fault := range map[string]ibmtest.Fault{
		"expired token":        {Method: "POST", PathSuffix: "/jobs", StatusCode: 401},
		"rate limit":           {Method: "POST", PathSuffix: "/jobs", StatusCode: 429},
		"503 after acceptance": {Method: "POST", PathSuffix: "/jobs", StatusCode: 503, IsProcessed: true},
		"dropped response":     {Method: "POST", PathSuffix: "/jobs", IsProcessed: true},
		"502 on results":       {Method: "GET", PathSuffix: "/results", StatusCode: 502},
		"dropped status":       {Method: "GET", PathSuffix: "/jobs/job0"},
	} {
		t.Run(name, func(t *testing.T) {
			server, client := startServer(t)
			server.Inject(fault)
			path := filepath.Join(t.TempDir(), "run.json")
			var group sync.WaitGroup
			for range 3 { // as if the command were run several times at once
				record := planNeuron(t, client, 4000)
				group.Go(func() {
					if err := record.Submit(t.Context(), client, path, false); err != nil {
						t.Error(err)
					}
				})
			}
			group.Wait()
			record := testkit.Must(job.LoadRecord(path))
			if err := record.Wait(t.Context(), client, path, nil); err != nil {
				t.Fatal(err)
			}
			measured := testkit.Must(testkit.Must(job.LoadRecord(path)).Compare(t.Context(), nil))[0].Measured.Value
			if server.JobCount() != 1 || measured < 0.22 || measured > 0.3 {
				t.Errorf("%d jobs measured %v", server.JobCount(), measured)
			}
			if files := testkit.Must(os.ReadDir(filepath.Dir(path))); len(files) != 1 || strings.Contains(string(testkit.Must(os.ReadFile(path))), ibmtest.APIKey) {
				t.Errorf("the record holds the API key, or other files remain: %v", files)
			}
		})
	}
}

func TestDecoupledCircuitRunsAsItsOwnExperiment(t *testing.T) {
	_, client := startServer(t)
	target := &job.Target{Device: testkit.Must(client.OpenDevice(t.Context(), ibmtest.DeviceName, DeviceOptions{})), Decoupling: job.XY4}
	idle := circuit.New(1).X(0).Apply(circuit.Delay, 0, 1e-6).MeasureInto(circuit.Output, 0)
	experiment := &job.Experiment{Programs: []job.Program{{Circuit: idle}}, ShotCount: 1000}
	record, path := testkit.Must(experiment.Plan(t.Context(), target, nil)), filepath.Join(t.TempDir(), "run.json")
	if source := record.Circuits[0].QASM; strings.Count(source, "dt]") != 5 {
		t.Errorf("expected five delays in dt around the pulses:\n%s", source)
	}
	if err := errors.Join(record.Submit(t.Context(), client, path, false), record.Wait(t.Context(), client, path, nil)); err != nil {
		t.Fatal(err)
	}
	if result := testkit.Must(record.Compare(t.Context(), nil))[0]; result.Measured.Value < 0.9 || result.Warning != "" {
		t.Errorf("got %+v, expected an activation near 1", result)
	}
	target.Decoupling = job.NoDecoupling
	expectError(t, testkit.Must(experiment.Plan(t.Context(), target, nil)).Submit(t.Context(), client, path, false), "records another experiment")
}

func TestOnlyRejectedRequestsCountAsNotCreated(t *testing.T) {
	server, client := startServer(t)
	for code, expected := range map[int]bool{400: true, 403: true, 307: false, 408: false, 500: false, 0: false} {
		server.Inject(ibmtest.Fault{Method: "POST", PathSuffix: "/jobs", StatusCode: code})
		if _, err := client.Submit(t.Context(), &job.Request{}); err == nil || errors.Is(err, job.ErrNotCreated) != expected || server.JobCount() > 0 {
			t.Errorf("status %d: got %v, and %d jobs", code, err, server.JobCount())
		}
	}
	client.httpClient.CloseIdleConnections()
	server.Close()
	if _, err := client.Submit(t.Context(), &job.Request{}); !errors.Is(err, job.ErrNotCreated) {
		t.Errorf("without a connection: got %v", err)
	}
}

func TestCancelAndQuota(t *testing.T) {
	server, client := startServer(t)
	path := filepath.Join(t.TempDir(), "run.json")
	expectError(t, planNeuron(t, client, 5e6).Submit(t.Context(), client, path, false), "has used 0 s of its 600 s")
	record := planNeuron(t, client, 10)
	if err := errors.Join(record.Submit(t.Context(), client, path, false), record.Cancel(t.Context(), client, path)); err != nil {
		t.Fatal(err)
	}
	_, err := testkit.Must(job.LoadRecord(path)).Counts()
	expectError(t, err, "job 1 of 1 has the state canceled (ID job0)")
	if jobs := testkit.Must(client.Jobs(t.Context(), 10)); server.JobCount() != 1 || len(jobs) != 1 || jobs[0].Status.State != job.Canceled {
		t.Errorf("the service lists %+v", jobs)
	}
}

func TestKeyAppearsInNoErrorOrLog(t *testing.T) {
	startServer(t)
	const key = "wrong+key"
	t.Setenv("QISKIT_IBM_TOKEN", key)
	client := newTestClient()
	_, err := client.Devices(t.Context())
	expectError(t, err, "HTTP 400: unknown key [redacted]")
	if logged := fmt.Sprintf("%v %+v %#v %s", client, client.account, client.account, testkit.Must(json.Marshal(client.account))); strings.Contains(logged, key) {
		t.Errorf("the key is in %s", logged)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	startServer(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the key was sent to another server") }))
	defer other.Close()
	redirector := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer redirector.Close()
	t.Setenv("IAM_URL", redirector.URL)
	_, err := newTestClient().Devices(t.Context())
	expectError(t, err, "HTTP 307")
}

func TestDeviceCache(t *testing.T) {
	server, client := startServer(t)
	options := DeviceOptions{CacheDirectory: t.TempDir(), MaxAge: time.Hour}
	downloaded := testkit.Must(client.OpenDevice(t.Context(), ibmtest.DeviceName, options))
	_, err := client.OpenDevice(t.Context(), "ibm_missing", options)
	expectError(t, err, "the instance has no device ibm_missing")
	server.Close()
	if cached := testkit.Must(client.OpenDevice(t.Context(), ibmtest.DeviceName, options)); cached.Name() != ibmtest.DeviceName || cached.Qubit(3) != downloaded.Qubit(3) {
		t.Errorf("the cache gave %s", cached.Name())
	}
	options.MaxAge = 0
	_, err = client.OpenDevice(t.Context(), ibmtest.DeviceName, options)
	expectError(t, err, "/backends/ibm_fez/configuration")
	var staleErr error
	options.OnStale = func(err error) { staleErr = err }
	if _, err := client.OpenDevice(t.Context(), ibmtest.DeviceName, options); err != nil || staleErr == nil {
		t.Errorf("got %v, and OnStale got %v", err, staleErr)
	}
}

// This test computes addresses only, and sends no request.
func TestAddresses(t *testing.T) {
	t.Setenv("IAM_URL", "")
	frankfurt := strings.Replace(ibmtest.CRN, "us-east", "eu-de", 1)
	for expected, account := range map[string]Account{
		"https://iam.cloud.ibm.com/identity/token https://quantum.cloud.ibm.com/api/v1":                       {Instance: ibmtest.CRN},
		"https://iam.cloud.ibm.com/identity/token https://eu-de.quantum.cloud.ibm.com/api/v1":                 {Instance: frankfurt, URL: "https://cloud.ibm.com/"},
		"https://private.iam.cloud.ibm.com/identity/token https://private.eu-de.quantum.cloud.ibm.com/api/v1": {Instance: frankfurt, PrivateEndpoint: true},
	} {
		if actual := testkit.Must(account.findTokenURL()) + " " + testkit.Must(account.findAPIRoot(account.Instance)); actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
	for _, address := range []string{"http://cloud.example", "http://127.0.0.1.example", "ftp://localhost"} {
		_, err := parseSecureURL("url", address)
		expectError(t, err, "only https is allowed")
	}
	if region := parseRegion(strings.Replace(ibmtest.CRN, "us-east", "host.example/", 1)); region != "" {
		t.Errorf("got the region %q", region)
	}
}

func TestAccountPrecedence(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "QISKIT_IBM_TOKEN": ""} {
		t.Setenv(name, value)
	}
	_, err := LoadAccount("")
	expectError(t, err, "no IBM account")
	saveAccounts := func(content string) {
		if err := errors.Join(os.MkdirAll(filepath.Join(home, ".qiskit"), 0o700), os.WriteFile(filepath.Join(home, ".qiskit", "qiskit-ibm.json"), []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	accounts := `"default-ibm-cloud": {"channel": "ibm_cloud", "token": "0", "proxies": null}`
	for i, addition := range []string{
		``, `, "b": {"channel": "ibm_quantum_platform", "token": "1"}`, `, "default-ibm-quantum-platform": {"token": "2"}`, `, "a": {"token": "3", "is_default_account": true}`,
	} {
		accounts += addition
		saveAccounts("\ufeff{" + accounts + "}\r\n")
		if key := string(testkit.Must(LoadAccount("")).Key); key != fmt.Sprint(i) {
			t.Errorf("got the key %s, expected %d", key, i)
		}
	}
	t.Setenv("QISKIT_IBM_TOKEN", "4")
	if testkit.Must(LoadAccount("")).Key != "4" || testkit.Must(LoadAccount("b")).Key != "1" {
		t.Error("the variable must precede the default account, and a named account the variable")
	}
	saveAccounts(`{"a": {"token": secret}}`)
	_, err = LoadAccount("a")
	expectError(t, err, "is not a JSON object of accounts")
}

func TestStatusForms(t *testing.T) {
	for body, expected := range map[string]job.Status{
		`{"state": {"status": "FAILED", "reason": "bad\ngate", "reasonCode": 1517}}`: {State: job.Failed, Reason: "bad gate (code 1517)"},
		`{"status": "Cancelled - Ran too long"}`:                                     {State: job.Canceled, Reason: "Ran too long"},
		`{"state": {"status": "Validating"}}`:                                        {State: job.Running},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }))
		t.Setenv("IAM_URL", server.URL)
		client := testkit.Must(NewClient(Account{Key: "key", Instance: ibmtest.CRN, URL: server.URL + "/experimental"}))
		client.token, client.renewalTime = "token", time.Now().Add(time.Hour)
		if status := testkit.Must(client.Status(context.Background(), "id")); status != expected {
			t.Errorf("%s: got %+v", body, status)
		}
		server.Close()
	}
}
