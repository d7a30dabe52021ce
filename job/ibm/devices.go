package ibm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/qneuron/qneuron/device"
	"github.com/qneuron/qneuron/internal/atomicfile"
)

// DeviceInfo is an entry of the service's list of devices.
type DeviceInfo struct {
	Name        string `json:"name"`
	QubitCount  int    `json:"qubits"`
	QueueLength int    `json:"queue_length"`
	Status      struct {
		Name   string `json:"name"` // online, paused or offline
		Reason string `json:"reason"`
	} `json:"status"`
}

// Devices returns the devices that the instance can use.
func (c *Client) Devices(ctx context.Context) ([]DeviceInfo, error) {
	var response struct {
		Devices []DeviceInfo `json:"devices"`
	}
	err := c.getJSON(ctx, "/backends", &response)
	return response.Devices, err
}

var deviceNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(ibm|mock)_[a-z0-9_]+$`)
})

// IsDeviceName reports whether name has the form of the name of an IBM device, such as ibm_fez.
func IsDeviceName(name string) bool { return deviceNamePattern().MatchString(name) }

// DeviceOptions configures [Client.OpenDevice].
type DeviceOptions struct {
	device.Options
	// CacheDirectory, if not empty, keeps the downloaded files.
	CacheDirectory string
	// MaxAge is how long after a download the cache is used without a request.
	MaxAge time.Duration
	// OnStale, if not nil, allows an older cache if the download fails, and receives that error.
	OnStale func(error)
}

// OpenDevice returns the named device with its calibration, from the service or from the cache.
func (c *Client) OpenDevice(ctx context.Context, name string, options DeviceOptions) (*device.Device, error) {
	if !IsDeviceName(name) {
		return nil, fmt.Errorf("%q is not the name of an IBM device, such as ibm_fez", name)
	}
	options.Name = name
	if options.CacheDirectory == "" {
		d, _, err := c.downloadDevice(ctx, name, options.Options)
		return d, err
	}
	// Each cloud has its own cache, so that a test server's devices never replace the real ones.
	cloud := sha256.Sum256([]byte(c.tokenURL))
	directory := filepath.Join(options.CacheDirectory, fmt.Sprintf("%x", cloud[:4]))
	paths := [2]string{filepath.Join(directory, "conf_"+name+".json"), filepath.Join(directory, "props_"+name+".json")}
	if info, err := os.Stat(paths[1]); err == nil && time.Since(info.ModTime()).Abs() < options.MaxAge {
		if d, err := device.Load(paths[0], paths[1], options.Options); err == nil {
			return d, nil
		}
	}
	d, files, err := c.downloadDevice(ctx, name, options.Options)
	if err != nil {
		cached, cacheErr := device.Load(paths[0], paths[1], options.Options)
		if options.OnStale == nil || cacheErr != nil || ctx.Err() != nil {
			return nil, err
		}
		options.OnStale(err)
		return cached, nil
	}
	// A cache that cannot be written only costs another download.
	if os.MkdirAll(directory, 0o777) == nil {
		for i, path := range paths {
			_ = atomicfile.Write(path, func(w io.Writer) error { _, err := w.Write(files[i]); return err })
		}
	}
	return d, nil
}

// downloadDevice also returns the conf and the props file.
func (c *Client) downloadDevice(ctx context.Context, name string, options device.Options) (d *device.Device, files [2][]byte, err error) {
	for i, document := range [2]string{"configuration", "properties"} {
		if files[i], err = c.callAPI(ctx, http.MethodGet, "/backends/"+name+"/"+document); hasStatus(err, http.StatusNotFound) {
			err = fmt.Errorf("the instance has no device %s: %w", name, err)
		}
		if err != nil {
			return nil, files, err
		}
	}
	d, err = device.Read(bytes.NewReader(files[0]), bytes.NewReader(files[1]), options)
	return d, files, err
}
