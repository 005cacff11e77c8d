package dispatch

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/mcp"
)

// A Session is one chat. Whatever must not cross between chats, projects or
// callers is keyed by the part of it that matters. The zero Session may run nothing.
type Session struct {
	Caller    string
	Workspace string
	// Holder, if set, tells apart callers who have one name, such as a revoked token and its successor.
	Holder string
	// Since, if set, is when the caller got its name. What is kept under that name from before is another's.
	Since time.Time
	// Grant names the profile. [Dispatcher.Access] looks it up in the config of the moment.
	Grant *policy.Grant
	// Chat tells the chat from its caller's others. If it is empty, the caller is the chat.
	Chat string
	// Dir is the working directory. Callers over HTTP have none.
	Dir string
	// Client sent the request that is being served. It may be nil.
	Client *mcp.Client
}

// Key is what the caller's processes, sessions and catalogs are kept under.
func (s Session) Key() string { return cmp.Or(s.Holder, s.Caller) }

// Local returns a session of the person who runs the process, with no chat or directory.
func Local(grant *policy.Grant) Session {
	return Session{Caller: "local", Workspace: "default", Grant: grant}
}

// NewChat returns a chat of its own for the person who runs the process, in its working directory.
func NewChat(grant *policy.Grant) Session {
	dir, err := os.Getwd()
	if err != nil {
		// The top folder is never a project, so it stands in for one that is gone.
		dir, _ = filepath.Abs("/")
	}
	session := Local(grant)
	session.Chat, session.Dir = rand.Text(), dir
	return session
}
