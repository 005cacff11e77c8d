package audit

import (
	"bytes"
	"context"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A Query picks calls. A field left empty picks all.
type Query struct {
	Tool       string // a glob over domain/name; with no slash, over domains
	Caller     string
	Workspace  string
	Outcome    Outcome
	Unfinished bool // only calls that began and have not ended
	Since      time.Time
	Limit      int
}

func (q Query) matchesTool(tool string) bool {
	if q.Tool == "" || policy.Match(q.Tool, tool) {
		return true
	}
	return !strings.Contains(q.Tool, "/") && policy.Match(q.Tool+"/*", tool)
}

func (q Query) matches(c *Call) bool {
	return q.matchesTool(c.Tool) &&
		(q.Caller == "" || q.Caller == c.Caller) &&
		(q.Workspace == "" || q.Workspace == c.Workspace) &&
		(q.Outcome == "" || q.Outcome == c.Outcome) &&
		(!q.Unfinished || c.Unfinished) &&
		!c.Time.Before(q.Since)
}

// clockSlack is how far out of order records may be: replicas' clocks differ,
// and a store that was down gets its records late.
const clockSlack = 24 * time.Hour

// Calls yields each matching call once, newest first. It passes over damaged
// lines, which [Log.Verify] reports.
func (l *Log) Calls(ctx context.Context, q Query) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		if l == nil {
			return
		}
		_ = l.write(ctx, 0) // what is stored can be read even so
		// Going backward, a call's end comes before its beginning.
		ended, count := map[string]bool{}, 0
		for segment, err := range l.store.Segments(ctx, true) {
			if err != nil {
				yield(Call{}, err)
				return
			}
			var latest time.Time
			for line := range backward(segment.Lines) {
				call, ok := parse(line)
				if !ok {
					continue
				}
				if call.Time.After(latest) {
					latest = call.Time
				}
				if call.Unfinished && ended[call.ID] {
					delete(ended, call.ID)
					continue
				}
				if call.ID != "" && !call.Unfinished {
					ended[call.ID] = true
				}
				if q.matches(&call) {
					count++
					if !yield(call, nil) || count == q.Limit {
						return
					}
				}
			}
			if !latest.IsZero() && latest.Add(clockSlack).Before(q.Since) {
				return
			}
		}
	}
}

func isCall(line []byte) bool { return bytes.HasPrefix(line, []byte(`{"time":`)) }

func parse(line []byte) (call Call, ok bool) {
	ok = isCall(line) && bytes.HasSuffix(line, []byte(sealClose)) &&
		json.Unmarshal(line, &call, rawjson.Lenient()) == nil
	call.Unfinished = call.Outcome == ""
	return call, ok
}
