package wicket

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
)

// A Call tells an operation who is calling, and lets it reach back to them.
type Call struct {
	// Operation is what is called, as domain/name.
	Operation string
	Effect    Effect
	// Arguments is the JSON object that the operation was given.
	Arguments jsontext.Value
	// Caller names who is calling: "local", or the holder of a token.
	Caller string
	// Workspace is the caller's share of stored data. Keep workspaces apart.
	Workspace string
	// Chat tells one of the caller's chats from the others. It is empty where
	// that cannot be known, and the caller is then the chat.
	Chat string
	// Dir is the chat's working directory. It is empty over HTTP.
	Dir    string
	Detail Detail
	// MaxTokens is the size to which an operation that pages its own reply keeps. It is 0 for the default.
	MaxTokens int
	// Progress reports on long work. A total of 0 means unknown.
	Progress func(done, total float64, message string)
	// Review asks a person about a change: at once if the client can ask, else
	// by leaving it pending. Asking again about the same review returns what
	// has been decided since.
	Review func(context.Context, Review) (Verdict, error)
	// Invoke calls another operation, by its domain/name, for the same caller.
	// Scopes, validation and approval hold as for any call, and the audit log names
	// this call as its parent. Its effect cannot be stronger than this operation's.
	Invoke func(ctx context.Context, operation string, arguments jsontext.Value) (*Result, error)
}

// A Review is a change for a person to approve. An approval holds for this
// exact ID, Title and Body only.
type Review struct {
	ID    string // short, and unique in the workspace; the person types it
	Title string // the intent, in one line
	Body  string // the exact change, as text or a unified diff
	// Resume, if set, holds the arguments with which the same operation is
	// called as soon as a pending review is approved.
	Resume jsontext.Value
}

// A Verdict is the state of a [Review].
type Verdict string

// The states of a review.
const (
	Pending  Verdict = "pending"
	Approved Verdict = "approved"
	Rejected Verdict = "rejected"
)
