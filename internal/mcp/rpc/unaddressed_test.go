package rpc

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
)

type sentSignal chan struct{}

func (s sentSignal) Send(context.Context, Message) error {
	s <- struct{}{}
	return nil
}

func TestAnErrorWithoutAnIDFailsOnlyTheRequestThatItMustBeFor(t *testing.T) {
	// In a script, "?" sends a request, "n" a notification, a digit answers that request, and a capital is an error.
	several := errUnaddressed.Error()
	for script, want := range map[string]string{
		"?A":    "A",
		"A?1":   "ok",
		"??A1":  "ok A",
		"?A?2":  "A ok",
		"??AA":  "A A",
		"??AB":  several + " " + several,
		"n?A1":  "ok",
		"n?AB":  "B",
		"n?1?A": "ok A",
	} {
		var conn Conn
		var outcomes []chan string
		for _, step := range script {
			switch {
			case step == '?':
				sent, outcome := make(sentSignal), make(chan string, 1)
				outcomes = append(outcomes, outcome)
				go func() {
					_, err := conn.Call(context.Background(), sent, mcp.Request{Method: "tools/call"})
					outcome <- strings.Replace(fmt.Sprint(err), "<nil>", "ok", 1)
				}()
				<-sent
			case step == 'n':
				conn.Notifying()
			case step <= '9':
				conn.Resolve(jsontext.Value{byte(step)}, nil, nil)
			default:
				conn.Unaddressed(&mcp.Error{Message: string(step)})
			}
		}
		conn.Close(context.Canceled)
		var got []string
		for _, outcome := range outcomes {
			got = append(got, <-outcome)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", script, got, want)
		}
	}
}
