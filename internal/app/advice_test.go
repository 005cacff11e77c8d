package app

import (
	"testing"

	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/search/vectors"
)

func TestOnlyAChatOnThisMachineIsPointedToTheModel(t *testing.T) {
	a := &App{Vectors: vectors.New(nil, func() embed.Model { return nil })}
	defer a.Vectors.Close()
	if a.searchAdvice(dispatch.NewChat(nil)) == "" {
		t.Error("a local chat got no advice")
	}
	if advice := a.searchAdvice(dispatch.Session{Caller: "ann", Workspace: "team"}); advice != "" {
		t.Errorf("a caller over HTTP got %q", advice)
	}
}
