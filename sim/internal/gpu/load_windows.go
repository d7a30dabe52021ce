//go:build !nogpu && (amd64 || arm64)

package gpu

import "golang.org/x/sys/windows"

func openLibrary() (uintptr, error) {
	library, err := windows.LoadLibraryEx("OpenCL.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(library), err
}
