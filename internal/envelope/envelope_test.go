package envelope

import (
	"strings"
	"testing"

	"wicket.example/wicket"
)

func TestAnErrorThatQuotesALongInputKeepsItsEnds(t *testing.T) {
	got := Failure("get", wicket.Errorf(wicket.NotFound, "no doc %q here", strings.Repeat("é", 1<<20)))
	if text := string(got); len(text) > 17<<10 || !got.IsValid() || !strings.Contains(text, "no doc") || !strings.HasSuffix(text, ` here"}}`) {
		t.Errorf("got %d bytes: %.100s", len(text), text)
	}
}
