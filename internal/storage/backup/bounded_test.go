package backup

import (
	"strings"
	"testing"
)

func TestOnlyASingleValuePastTheLimitIsRefused(t *testing.T) {
	decoder := boundedDecoder(strings.NewReader(strings.Repeat(`"`+strings.Repeat("a", 990)+`" `, 100)+`"`+strings.Repeat("a", 100_000)+`"`), 1000)
	for range 100 {
		if _, err := decoder.ReadValue(); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := decoder.ReadValue(); err == nil || !strings.Contains(err.Error(), "a value of over") {
		t.Errorf("got %v", err)
	}
}
