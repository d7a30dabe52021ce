//go:build !nogpu && (linux || darwin) && (amd64 || arm64)

package gpu

import (
	"runtime"

	"github.com/ebitengine/purego"
)

func openLibrary() (uintptr, error) {
	if runtime.GOOS == "darwin" {
		return purego.Dlopen("/System/Library/Frameworks/OpenCL.framework/OpenCL", purego.RTLD_NOW)
	}
	return purego.Dlopen("libOpenCL.so.1", purego.RTLD_NOW)
}
