package ibm

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qneuron/qneuron/internal/text"
)

// APIKey is an IBM Cloud API key. It formats as a placeholder, so that no log shows it.
type APIKey string

// Format writes the placeholder, for every verb.
func (APIKey) Format(state fmt.State, _ rune) { _, _ = state.Write([]byte(redacted)) }

// MarshalText returns the placeholder.
func (APIKey) MarshalText() ([]byte, error) { return []byte(redacted), nil }

const redacted = "[redacted]"

// Account is an entry of the file in which Qiskit saves accounts.
type Account struct {
	Key APIKey `json:"token"`
	// Instance is a CRN or an instance's name. If it is empty or "auto", the account must have one instance.
	Instance string `json:"instance"`
	// Region, if not empty, restricts the search for an instance.
	Region          string `json:"region"`
	URL             string `json:"url"` // the cloud's root, by default https://cloud.ibm.com
	Channel         string `json:"channel"`
	PrivateEndpoint bool   `json:"private_endpoint"`
	IsDefault       bool   `json:"is_default_account"`
	Proxies         struct {
		URLs map[string]string `json:"urls"` // by scheme
	} `json:"proxies"`
}

// LoadAccount returns the account of the given name from ~/.qiskit/qiskit-ibm.json. If name
// is empty, it follows Qiskit: the variables QISKIT_IBM_TOKEN, QISKIT_IBM_INSTANCE and
// QISKIT_IBM_URL take precedence over the file's default account.
func LoadAccount(name string) (Account, error) {
	if key := os.Getenv("QISKIT_IBM_TOKEN"); key != "" && name == "" {
		return Account{Key: APIKey(key), Instance: os.Getenv("QISKIT_IBM_INSTANCE"), URL: os.Getenv("QISKIT_IBM_URL"), Channel: os.Getenv("QISKIT_IBM_CHANNEL")}, nil
	}
	home, err := os.UserHomeDir()
	path := filepath.Join(home, ".qiskit", "qiskit-ibm.json")
	var data []byte
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err == nil {
		data, err = text.Decode(data)
	}
	if err != nil {
		return Account{}, fmt.Errorf("no IBM account: set QISKIT_IBM_TOKEN, or save one with QiskitRuntimeService.save_account: %w", err)
	}
	var accounts map[string]Account
	if json.Unmarshal(data, &accounts) != nil { // whose error may quote the key
		return Account{}, fmt.Errorf("%s is not a JSON object of accounts", path)
	}
	names := slices.Sorted(maps.Keys(accounts)) // which is the order that Qiskit saves
	if account, ok := accounts[cmp.Or(name, chooseDefaultAccount(accounts, names))]; ok {
		return account, nil
	}
	return Account{}, fmt.Errorf("%s has no account %q, only %q", path, cmp.Or(name, "default-ibm-quantum-platform"), names)
}

func chooseDefaultAccount(accounts map[string]Account, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return accounts[name].IsDefault }); i >= 0 {
		return names[i]
	}
	for _, channel := range []string{"ibm_quantum_platform", "ibm_cloud"} {
		if name := "default-" + strings.ReplaceAll(channel, "_", "-"); slices.Contains(names, name) {
			return name
		}
		for _, name := range slices.Backward(names) {
			if accounts[name].Channel == channel {
				return name
			}
		}
	}
	return ""
}

// parseSecureURL parses the value of a setting, and accepts only HTTPS, or HTTP on loopback.
func parseSecureURL(setting, value string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimRight(strings.TrimSpace(value), "/"))
	if err != nil || parsed.Host == "" || parsed.User != nil {
		return nil, fmt.Errorf("%s is not a URL of the form https://HOST", setting)
	}
	address, _ := netip.ParseAddr(parsed.Hostname())
	if isLoopback := address.IsLoopback() || parsed.Hostname() == "localhost"; parsed.Scheme != "https" && (parsed.Scheme != "http" || !isLoopback) {
		return nil, fmt.Errorf("%s gives the address %s, but only https is allowed, except on loopback", setting, parsed)
	}
	return parsed, nil
}

// findServiceRoot returns the root URL of an IBM Cloud service, which the environment variable overrides.
func (a *Account) findServiceRoot(variable, hostPrefix string) (string, error) {
	root, err := a.parseCloudURL()
	if err != nil {
		return "", err
	}
	if override := os.Getenv(variable); variable != "" && override != "" {
		root, err = parseSecureURL(variable, override)
	} else {
		root, err = parseSecureURL("the account's url", root.Scheme+"://"+hostPrefix+root.Host)
	}
	if err != nil {
		return "", err
	}
	return root.String(), nil
}

func (a *Account) parseCloudURL() (*url.URL, error) {
	return parseSecureURL("the account's url", cmp.Or(a.URL, "https://cloud.ibm.com"))
}

func (a *Account) findTokenURL() (string, error) {
	prefix := "iam."
	if a.PrivateEndpoint {
		prefix = "private.iam."
	}
	root, err := a.findServiceRoot("IAM_URL", prefix)
	return root + "/identity/token", err
}

var crnPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^crn:(?:[^:\s]*:){4}([a-z0-9-]+):\S*$`)
})

// parseRegion returns the sixth field of a CRN, or "" if instance is not a CRN.
func parseRegion(instance string) string {
	if match := crnPattern().FindStringSubmatch(instance); match != nil {
		return match[1]
	}
	return ""
}

// findAPIRoot returns the root URL of the quantum API for the instance with the given CRN.
func (a *Account) findAPIRoot(crn string) (string, error) {
	if strings.Contains(a.URL, "experimental") { // Qiskit uses such a URL as it is
		root, err := a.parseCloudURL()
		return fmt.Sprint(root), err
	}
	prefix := "quantum."
	switch region := parseRegion(crn); {
	case region == "":
		return "", errors.New("the instance's CRN has no region")
	case a.PrivateEndpoint:
		prefix = "private." + region + "." + prefix
	case region != "us-east":
		prefix = region + "." + prefix
	}
	root, err := a.findServiceRoot("", prefix)
	return root + "/api/v1", err
}
