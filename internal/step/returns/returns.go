// Package returns knows the shape of what each operation returns: from its output schema, or else from its replies.
package returns

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/results"
	"wicket.example/wicket/internal/step/returns/shape"
)

const (
	// lastSample is the number of an operation's last reply that is learned from.
	lastSample = 16
	// maxCounted is how many counts of calls are kept before all start again.
	maxCounted = 10_000
	// maxSample spares a very large reply the copies that reading its value takes.
	maxSample = 8 << 20
	// maxSaved keeps a tool whose every reply has other fields from growing its shape for ever.
	maxSaved = 64 << 10
)

// Shapes keeps what has been learned in a folder, which is only a cache. Each caller has its own, in each project.
type Shapes struct {
	// ConfigPath keeps apart the shapes of two configs, whose servers of one name may hold other data.
	ConfigPath string

	dir string

	mu    sync.Mutex
	calls map[key]uint
}

type key struct{ workspace, caller, operation string }

// New returns the shapes under a data folder.
func New(dataDir string) *Shapes {
	return &Shapes{dir: filepath.Join(dataDir, "returns"), calls: map[key]uint{}}
}

// Of writes the shape of an operation's [results.Value] in about budget bytes. It is empty if that is not known.
func (s *Shapes) Of(session dispatch.Session, e *catalog.Entry, budget int) string {
	known := declared(e)
	if known == nil {
		known = load(s.path(session, e))
	}
	if known == nil {
		return ""
	}
	return known.Short(budget)
}

// declared returns nil unless the operation's schema says something.
func declared(e *catalog.Entry) *shape.Shape {
	if e.OutputSchema == nil {
		return unwrapped(shape.FromSchema(rawjson.Get(e.Definition, "outputSchema")))
	}
	data := shape.FromSchema(e.OutputSchema())
	switch {
	case data.Fields == nil && data.Items == nil:
		return nil
	case e.Foreign:
		return data
	}
	return inEnvelope(data)
}

// unwrapped removes the same wrappers from a tool's structured content as [results.Value] does.
func unwrapped(structured *shape.Shape) *shape.Shape {
	if len(structured.Fields) == 0 {
		return nil
	}
	first := structured.Fields[0]
	if len(structured.Fields) == 1 && (first.Name == "result" || first.Name == "content" && first.Shape.IsText()) {
		return first.Shape
	}
	return structured
}

// inEnvelope returns the shape of a built-in operation's reply, without the fields that all have.
func inEnvelope(data *shape.Shape) *shape.Shape {
	reply := shape.FromSchema(jsontext.Value(`{"properties":{"data":{}},"required":["data"]}`))
	reply.Fields[0].Shape = data
	return reply
}

// Step learns from an operation's first reply in this process, its second, its fourth, and so on up to lastSample.
func (s *Shapes) Step(ctx context.Context, _ *wicket.Call, next wicket.Next) (*wicket.Result, error) {
	result, err := next(ctx)
	if err != nil {
		return nil, err
	}
	running := dispatch.Running(ctx)
	session, e := running.Session, running.Target.Entry
	usualForm := e.NeedsShortening || running.Detail == wicket.Standard
	if usualForm && !e.Granted && s.isDue(session, e) && declared(e) == nil {
		s.learn(session, e, result)
	}
	return result, nil
}

// isDue counts a call, and reports whether its reply is one to learn from.
func (s *Shapes) isDue(session dispatch.Session, e *catalog.Entry) bool {
	k := key{session.Workspace, session.Key(), e.ID}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.calls) >= maxCounted {
		clear(s.calls)
	}
	s.calls[k]++
	return s.calls[k] <= lastSample && bits.OnesCount(s.calls[k]) == 1
}

func (s *Shapes) learn(session dispatch.Session, e *catalog.Entry, result *wicket.Result) {
	raw, err := envelope.ToolResult(e.Name, result)
	if err != nil || len(raw) > maxSample || mcp.IsError(raw) || rawjson.Get(raw, "content") == nil {
		return
	}
	path := s.path(session, e)
	known := load(path)
	before, _ := json.Marshal(known)
	about := e.Name + " " + e.Description
	after, err := json.Marshal(shape.Merge(known, shape.Of(results.Value(raw), about)))
	if err != nil || len(after) > maxSaved || bytes.Equal(after, before) {
		return
	}
	// A shape that cannot be saved is only not shown.
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = atomic.WriteFile(path, bytes.NewReader(after))
	}
}

// path depends on the definition, so that another server's tool of the same name starts anew.
func (s *Shapes) path(session dispatch.Session, e *catalog.Entry) string {
	owner := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", session.Workspace, session.Key(), s.ConfigPath, session.Dir))
	operation := sha256.Sum256([]byte(e.ID + "\x00" + string(e.Definition)))
	return filepath.Join(s.dir, fmt.Sprintf("%x", owner[:16]), fmt.Sprintf("%x.json", operation[:16]))
}

func load(path string) (known *shape.Shape) {
	saved, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(saved, &known) != nil {
		return nil
	}
	return known
}
