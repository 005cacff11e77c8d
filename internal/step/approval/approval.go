// Package approval gets a person's decision on a change: at once if the client
// can ask, else by keeping the question until someone answers it.
package approval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

// An Asker is the call on whose behalf a person is asked.
type Asker struct {
	Caller    string `json:"caller"`
	Workspace string `json:"workspace"`
	Tool      string `json:"tool"`
	Target    Target `json:"target"`
}

// A Target is what a tool acts on: a server, some folders or a model. One name
// stands for other targets under other configs, and a verdict holds for one only.
type Target struct {
	Text string `json:"text"` // for the person
	Key  string `json:"key"`  // a digest of all that makes it this target, secrets too
}

// NewTarget returns the target that the given parts identify.
func NewTarget(text string, parts ...string) Target {
	return Target{Text: strings.ToValidUTF8(text, "?"), Key: digest(parts...)}
}

// Review returns the verdict on a change, asking for one if there is none.
func (s *Store) Review(ctx context.Context, asker Asker, review wicket.Review) (wicket.Verdict, error) {
	return s.settle(ctx, newItem(asker, review), false)
}

// Permit returns nil if a person allows this one call, with exactly these arguments.
func (s *Store) Permit(ctx context.Context, asker Asker, arguments jsontext.Value) error {
	body := slices.Clone(arguments)
	// Indenting can multiply the size.
	layout := jsontext.Multiline(false)
	if len(body) <= maxElicited {
		layout = jsontext.WithIndent("  ")
	}
	// A model that repeats a call may order its arguments otherwise.
	if err := body.Format(jsontext.ReorderRawObjects(true), layout); err != nil {
		return wicket.Errorf(wicket.Invalid, "the arguments cannot be shown for approval: %v", err)
	}
	id := digest(asker.Caller, asker.Tool, asker.Target.Key, string(body))[:10]
	review := wicket.Review{ID: id, Title: "Run " + asker.Tool, Body: string(body)}
	verdict, err := s.settle(ctx, newItem(asker, review), true)
	switch {
	case err != nil:
		return err
	case verdict == wicket.Pending:
		return wicket.Errorf(wicket.Refused, "%s needs a person's approval, and is pending as %s", asker.Tool, review.ID).
			WithHint("ask the user to run `wicket approve %s`, then repeat this exact call", review.ID)
	case verdict == wicket.Rejected:
		return wicket.Errorf(wicket.Refused, "a person rejected this call of %s", asker.Tool)
	}
	return nil
}

// settle looks for a stored verdict, else asks the client, else leaves the item
// pending. With once, a verdict is used up by being returned.
func (s *Store) settle(ctx context.Context, item Item, once bool) (wicket.Verdict, error) {
	if s == nil {
		if verdict := elicit(ctx, item); verdict != wicket.Pending {
			return verdict, nil
		}
		return "", wicket.Errorf(wicket.Unavailable, "%s needs a person's approval, and this client did not get one", item.Tool)
	}
	verdict, err := s.verdict(ctx, item, once)
	if err != nil || verdict != wicket.Pending {
		return verdict, err
	}
	if item.Verdict = elicit(ctx, item); item.Verdict != wicket.Pending && once {
		return item.Verdict, s.forget(ctx, item)
	}
	return item.Verdict, s.put(ctx, item)
}

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
