// Package ibm is a client of the IBM Quantum REST API, and a [job.Backend].
//
// [LoadAccount] reads the account that Qiskit has saved, and [NewClient] connects with it.
// The API key goes only to the token endpoint, and appears in no error. Every address must
// be HTTPS, except on loopback, and redirects are not followed.
//
// The package follows IBM's documentation and the source of IBM's client. It has been tested
// against mock servers only, and never against the real service.
package ibm

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Program is the service's program that runs a job.
type Program string

// The programs.
const (
	Sampler  Program = "sampler"
	Executor Program = "executor" // in beta, and without twirling
)

// Client calls the service for one account. Its methods are safe for concurrent use.
type Client struct {
	// Program is [Sampler] by default.
	Program Program
	// RetryDelay is the pause before the first retry of a request. It doubles with each one.
	RetryDelay time.Duration

	account    Account
	httpClient *http.Client
	tokenURL   string

	tokenMutex  sync.Mutex
	token       string
	renewalTime time.Time

	instanceMutex sync.Mutex
	crn           string
}

// NewClient returns a client for account. It sends no request. The environment variables
// IAM_URL and GLOBAL_SEARCH_URL override the addresses of those services, as in Qiskit.
func NewClient(account Account) (*Client, error) {
	account.Key, account.Instance = APIKey(strings.TrimSpace(string(account.Key))), strings.TrimSpace(account.Instance)
	switch {
	case account.Channel == "ibm_quantum":
		return nil, errors.New(`the account has the channel "ibm_quantum", which IBM has retired: save an account for ibm_quantum_platform`)
	case account.Key == "":
		return nil, errors.New("the account has no token")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: responseTimeout, ResponseHeaderTimeout: responseTimeout, IdleConnTimeout: 10 * time.Second}
	if address := account.Proxies.URLs["https"]; address != "" {
		proxy, err := url.Parse(address)
		if err != nil {
			return nil, errors.New("the account's https proxy is not a URL")
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	c := &Client{Program: Sampler, RetryDelay: 250 * time.Millisecond, account: account}
	c.httpClient = &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if parseRegion(account.Instance) != "" {
		c.crn = account.Instance
	}
	var err error
	if c.tokenURL, err = account.findTokenURL(); err != nil {
		return nil, err
	}
	return c, nil
}

// Format writes a fixed text, so that no log shows the client's credentials.
func (*Client) Format(state fmt.State, _ rune) { _, _ = state.Write([]byte("ibm.Client")) }

// Instance returns the CRN of the client's instance, and searches for it if the account has none.
func (c *Client) Instance(ctx context.Context) (crn string, err error) {
	c.instanceMutex.Lock()
	defer c.instanceMutex.Unlock()
	if c.crn == "" {
		c.crn, err = c.searchInstance(ctx)
	}
	return c.crn, err
}

func (c *Client) searchInstance(ctx context.Context) (string, error) {
	const maxPageCount = 100
	root, err := c.account.findServiceRoot("GLOBAL_SEARCH_URL", "api.global-search-tagging.")
	if err != nil {
		return "", err
	}
	query := map[string]any{"query": "service_name:quantum-computing", "fields": []string{"crn", "name", "doc"}}
	name := c.account.Instance
	var names, matches []string
	for range maxPageCount {
		var page struct {
			Items []struct {
				CRN  string `json:"crn"`
				Name string `json:"name"`
				Doc  struct {
					Extensions any `json:"extensions"`
				} `json:"doc"`
			} `json:"items"`
			Cursor string `json:"search_cursor"`
		}
		if err := c.exchangeJSON(ctx, request{method: http.MethodPost, url: root + "/v3/resources/search?limit=100"}, query, &page); err != nil {
			return "", err
		}
		for _, item := range page.Items {
			if region := parseRegion(item.CRN); item.Doc.Extensions != nil && region != "" && (c.account.Region == "" || c.account.Region == region) {
				if names = append(names, item.Name); name == "" || name == "auto" || name == item.Name {
					matches = append(matches, item.CRN)
				}
			}
		}
		if query["search_cursor"] = page.Cursor; page.Cursor == "" || len(page.Items) == 0 {
			break
		}
	}
	// Instances are billed separately, so there is no default among several.
	if len(matches) != 1 {
		return "", fmt.Errorf("%d of the account's instances %q match, expected 1: name one with --instance or QISKIT_IBM_INSTANCE", len(matches), names)
	}
	return matches[0], nil
}

// newAPIRequest returns a request to the quantum API.
func (c *Client) newAPIRequest(ctx context.Context, method, path string) (r request, err error) {
	if r.crn, err = c.Instance(ctx); err == nil {
		r.url, err = c.account.findAPIRoot(r.crn)
	}
	r.method, r.url = method, r.url+path
	return r, err
}

// exchangeJSON sends input, unless it is nil, and decodes the response into output.
func (c *Client) exchangeJSON(ctx context.Context, r request, input, output any) (err error) {
	if input != nil {
		if r.body, err = json.Marshal(input, json.Deterministic(true)); err != nil {
			return r.wrapError(err, false)
		}
	}
	body, err := c.send(ctx, r)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, output, json.MatchCaseInsensitiveNames(true)); err != nil {
		return fmt.Errorf("%s %s: unexpected response: %s", r.method, r.url, c.sanitizeMessage(err.Error()))
	}
	return nil
}

func (c *Client) getJSON(ctx context.Context, path string, output any) error {
	r, err := c.newAPIRequest(ctx, http.MethodGet, path)
	if err != nil {
		return err
	}
	return c.exchangeJSON(ctx, r, nil, output)
}

// callAPI sends a request without a body to the quantum API, and returns the response's body.
func (c *Client) callAPI(ctx context.Context, method, path string) ([]byte, error) {
	r, err := c.newAPIRequest(ctx, method, path)
	if err != nil {
		return nil, err
	}
	return c.send(ctx, r)
}
