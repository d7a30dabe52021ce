//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package gpu

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

// loadDriver binds the functions of the system's OpenCL library.
func loadDriver() (*driver, error) {
	library, err := openLibrary()
	if err != nil {
		return nil, fmt.Errorf("%w: no OpenCL driver is installed: %w", ErrDevice, err)
	}
	d := new(driver)
	for field, function := range reflect.ValueOf(d).Elem().Fields() {
		purego.RegisterLibFunc(function.Addr().Interface(), library, "cl"+field.Name)
	}
	return d, nil
}
