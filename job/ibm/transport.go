package ibm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/qneuron/qneuron/job"
)

const (
	apiVersion       = "2026-04-15"
	requestTimeout   = 10 * time.Minute // results can be 70 MB
	responseTimeout  = 2 * time.Minute  // from the end of a request to the response's header
	maxResponseBytes = 256 << 20
	maxRetryDelay    = 2 * time.Minute
	maxRetryCount    = 4
	// With the default RetryDelay, these retries outlast IBM's window of five submissions per minute.
	maxRateLimitRetryCount = 9
)

// StatusError is an HTTP response with a status other than 2xx.
type StatusError struct {
	StatusCode int
	Message    string
	retryAfter time.Duration
}

func (e *StatusError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.StatusCode, e.Message) }

// request describes one call.
type request struct {
	method, url, contentType string
	body                     []byte
	crn                      string // the instance, for the quantum API
	isAnonymous              bool   // send no bearer token
	createsJob               bool   // repeat it only if it certainly had no effect
}

// send performs a request with retries, and returns the response's body.
func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	hasRenewed := false
	for attempt := 0; ; attempt++ {
		var token string
		var err error
		if !r.isAnonymous {
			if token, err = c.getToken(ctx); err != nil {
				return nil, r.wrapError(err, false)
			}
		}
		body, wasSent, err := c.sendOnce(ctx, r, token)
		if err == nil {
			return body, nil
		}
		delay, retryLimit := c.RetryDelay<<attempt, maxRetryCount
		mayHaveActed, isTransient := wasSent, true
		if status, ok := errors.AsType[*StatusError](err); ok {
			code := status.StatusCode
			mayHaveActed, isTransient = code/100 != 4 || code == http.StatusRequestTimeout, code >= 500
			switch delay = max(delay, status.retryAfter); {
			case code == http.StatusTooManyRequests:
				isTransient, retryLimit = true, maxRateLimitRetryCount
			case code == http.StatusUnauthorized && !r.isAnonymous && !hasRenewed:
				c.discardToken()
				hasRenewed = true
				continue
			}
		}
		if isTransient && attempt < retryLimit && (!r.createsJob || !mayHaveActed) {
			select {
			case <-time.After(min(delay, maxRetryDelay)):
				continue
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		address, _, _ := strings.Cut(r.url, "?")
		return nil, r.wrapError(fmt.Errorf("%s %s: %w", r.method, address, err), mayHaveActed)
	}
}

func (r request) wrapError(err error, mayHaveActed bool) error {
	if r.createsJob && !mayHaveActed {
		return fmt.Errorf("%w; %w", err, job.ErrNotCreated)
	}
	return err
}

// sendOnce also reports whether any of the request may have reached the server.
func (c *Client) sendOnce(ctx context.Context, r request, token string) (body []byte, wasSent bool, err error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	httpRequest, err := http.NewRequestWithContext(ctx, r.method, r.url, bytes.NewReader(r.body))
	if err != nil {
		return nil, false, err
	}
	header := httpRequest.Header
	header.Set("Accept", "application/json")
	header.Set("User-Agent", "qneuron")
	header.Set("Content-Type", cmp.Or(r.contentType, "application/json"))
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	if r.crn != "" {
		header.Set("Service-CRN", r.crn)
		header.Set("IBM-API-Version", apiVersion)
	}
	response, err := c.httpClient.Do(httpRequest)
	if err != nil {
		return nil, connected.Load(), errors.Unwrap(err) // without the URL, which send adds
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes))
	if response.StatusCode/100 != 2 {
		message := c.sanitizeMessage(cmp.Or(parseErrorMessage(body), http.StatusText(response.StatusCode)), token)
		err = &StatusError{response.StatusCode, message, parseRetryAfter(response.Header.Get("Retry-After"))}
	}
	return body, true, err
}

func parseRetryAfter(value string) time.Duration {
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(value, 10, 16)
	return time.Duration(seconds) * time.Second
}

// parseErrorMessage returns the messages in an error body of the quantum API or of IAM, or else the body.
func parseErrorMessage(body []byte) string {
	type entry struct {
		Message string `json:"message"`
	}
	var parsed struct {
		Errors     []entry `json:"errors"`
		Error      entry   `json:"error"`
		IAMMessage string  `json:"errorMessage"`
	}
	_ = json.Unmarshal(body, &parsed) // any other body is shown as it is
	var messages []string
	for _, e := range parsed.Errors {
		messages = append(messages, e.Message)
	}
	return cmp.Or(strings.Join(messages, "; "), parsed.Error.Message, parsed.IAMMessage, string(body))
}

// sanitizeMessage makes a server's text safe to print: short, on one line, and without secrets.
func (c *Client) sanitizeMessage(message string, secrets ...string) string {
	key := string(c.account.Key)
	for _, secret := range append(secrets, key, url.QueryEscape(key)) {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, redacted)
		}
	}
	words := strings.FieldsFunc(message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return fmt.Sprintf("%.500s", strings.Join(words, " "))
}

// getToken returns a bearer token, which it renews after 80% of its lifetime. This is the
// only request that contains the API key.
func (c *Client) getToken(ctx context.Context) (string, error) {
	c.tokenMutex.Lock()
	defer c.tokenMutex.Unlock()
	if time.Now().Before(c.renewalTime) {
		return c.token, nil
	}
	form := url.Values{"grant_type": {"urn:ibm:params:oauth:grant-type:apikey"}, "apikey": {string(c.account.Key)}}
	body, err := c.send(ctx, request{method: http.MethodPost, url: c.tokenURL, contentType: "application/x-www-form-urlencoded", body: []byte(form.Encode()), isAnonymous: true})
	if err != nil {
		return "", fmt.Errorf("cannot log in to IBM Cloud: %w", err)
	}
	var response struct {
		Token    string `json:"access_token"`
		Lifetime int32  `json:"expires_in"`
	}
	if json.Unmarshal(body, &response) != nil || response.Token == "" {
		return "", fmt.Errorf("cannot log in to IBM Cloud: the response of %s has no access_token", c.tokenURL)
	}
	c.token, c.renewalTime = response.Token, time.Now().Add(time.Duration(response.Lifetime)*time.Second/5*4).Round(0)
	return c.token, nil
}

func (c *Client) discardToken() {
	c.tokenMutex.Lock()
	defer c.tokenMutex.Unlock()
	c.renewalTime = time.Time{}
}
