package memory

import (
	"strings"
	"testing"
)

func TestReadAllEnforcesTheLimit(t *testing.T) {
	if data, err := ReadAll(strings.NewReader("abcd"), 4, 1); string(data) != "abcd" || err != nil {
		t.Errorf("got %q and %v at the limit", data, err)
	}
	if _, err := ReadAll(strings.NewReader("abcde"), 4, 1); err == nil || !strings.Contains(err.Error(), "exceeds the limit") {
		t.Errorf("got error %v above the limit", err)
	}
}
