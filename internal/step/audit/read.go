package audit

import (
	"bytes"
	"context"
	"iter"
	"time"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// clockSlack is how far out of order records may be: replicas' clocks differ,
// and a store that was down gets its records late.
const clockSlack = 24 * time.Hour

// Calls yields each matching call once, newest first. It passes over damaged
// lines, which [Log.Verify] reports.
func (l *Log) Calls(ctx context.Context, q Query) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		reached := q.OlderThan == ""
		count := 0
		for r, err := range l.records(ctx, q.Since) {
			switch {
			case err != nil:
				yield(Call{}, err)
				return
			case !reached:
				reached = r.Cursor == q.OlderThan
			case r.isCall() && q.matches(&r.Call):
				count++
				if !yield(r.Call, nil) || count == q.Limit {
					return
				}
			}
		}
	}
}

// A stored record is a line that tells of a call or a lookup.
type stored struct {
	Call
	// Lookup is the time of a lookup, and zero for a call.
	Lookup time.Time `json:"lookup"`
	// ended marks the line that began a call, if a later one has its outcome.
	ended bool
}

// isCall holds for exactly one line of each call.
func (r *stored) isCall() bool { return r.Lookup.IsZero() && !r.ended }

// records yields the log's records, newest first, until the rest are sure to be from before a time.
func (l *Log) records(ctx context.Context, since time.Time) iter.Seq2[*stored, error] {
	return func(yield func(*stored, error) bool) {
		if l == nil {
			return
		}
		_ = l.write(ctx, 0) // what is stored can be read even so
		// Going backward, a call's end comes before its beginning.
		ended := map[string]bool{}
		for segment, err := range l.store.Segments(ctx, true) {
			if err != nil {
				yield(nil, err)
				return
			}
			var latest time.Time
			for line := range backward(segment.Lines) {
				r, ok := parse(line)
				if !ok {
					continue
				}
				if r.Time.After(latest) {
					latest = r.Time
				}
				if r.Unfinished {
					r.ended = ended[r.ID]
					delete(ended, r.ID)
				} else if r.ID != "" {
					ended[r.ID] = true
				}
				if !yield(r, nil) {
					return
				}
			}
			if !latest.IsZero() && latest.Add(clockSlack).Before(since) {
				return
			}
		}
	}
}

func isCall(line []byte) bool { return bytes.HasPrefix(line, []byte(`{"time":`)) }

func parse(line []byte) (*stored, bool) {
	_, hash, sealed := unseal(line)
	if !sealed || !isCall(line) && !bytes.HasPrefix(line, []byte(lookupOpen)) {
		return nil, false
	}
	r := new(stored)
	if json.Unmarshal(line, r, rawjson.Lenient()) != nil {
		return nil, false
	}
	r.Cursor = string(hash[:16])
	if r.Lookup.IsZero() {
		r.Unfinished = r.Outcome == ""
	} else {
		r.Time = r.Lookup
	}
	return r, true
}
