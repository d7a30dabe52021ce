//go:build nogpu || !(linux || darwin || windows) || !(amd64 || arm64)

package gpu

import "fmt"

func loadDriver() (*driver, error) {
	return nil, fmt.Errorf("%w: this is the static, CPU-only build of qneuron", ErrDevice)
}
