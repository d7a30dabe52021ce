package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// decodeFile returns the pixels of a PNG file or the fields of a text file, since PNG
// compression and line endings may differ between machines.
func decodeFile(t *testing.T, name string, content []byte) any {
	t.Helper()
	if filepath.Ext(name) != ".png" {
		return bytes.Fields(content)
	}
	pixels, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return pixels
}

func TestShippedFilesAreTheGeneratedOnes(t *testing.T) {
	for name, content := range generateFiles() {
		shipped, err := os.ReadFile("../../examples/data/" + name)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(decodeFile(t, name, shipped), decodeFile(t, name, content)) {
			t.Errorf("examples/data/%s is out of date: run go generate here", name)
		}
	}
}
