package spec

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// readAlike reads a file with so many operations, which all have one id.
func readAlike(count int) (*API, error) {
	text := []byte(`{"openapi":"3.0.0","paths":{"/":{"get":{"operationId":"get_3"}}`)
	for i := range count - 1 {
		text = fmt.Appendf(text, `,"/%d":{"get":{"operationId":"get"}}`, i)
	}
	return Read(&url.URL{Scheme: "file"}, func(*url.URL) ([]byte, error) { return append(text, "}}"...), nil }, nil)
}

func TestOperationsOfOneNameAreNumbered(t *testing.T) {
	api, err := readAlike(5)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"get_3", "get", "get_2", "get_4", "get_5"} {
		if got := api.Operations[i].Name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTooManyOperationsAreRefused(t *testing.T) {
	if _, err := readAlike(maxOperations + 1); err == nil || !strings.Contains(err.Error(), "over 100000 operations") {
		t.Errorf("got %v", err)
	}
}
