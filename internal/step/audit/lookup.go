package audit

import (
	"time"

	"wicket.example/wicket/internal/gate/dispatch"
)

const lookupOpen = `{"lookup":"`

// Lookup records the tokens that a model spent on a search or on help. Those run no
// operation and so are no calls, but they are the price of a short tool list.
func (l *Log) Lookup(session dispatch.Session, tokens int) {
	if l == nil || l.backedUp.Load() {
		return
	}
	line := appendTime(make([]byte, 0, 128), lookupOpen, time.Now())
	line = appendText(line, `,"caller":`, session.Caller, maxName)
	line = appendText(line, `,"workspace":`, session.Workspace, maxName)
	line = appendTokens(line, dispatch.Tokens{Sent: tokens})
	l.enqueue(append(line, '\n'), false)
}
