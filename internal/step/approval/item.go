package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

// An Item is a question for a person.
type Item struct {
	ID string `json:"id"`
	Asker
	Title   string         `json:"title"`
	Body    string         `json:"body"`
	Verdict wicket.Verdict `json:"verdict"`
	Created time.Time      `json:"created"`
	Expires time.Time      `json:"expires"`
	// Digest identifies what was shown, so that a verdict cannot land on anything else.
	Digest string         `json:"-"`
	Resume jsontext.Value `json:"-"`
}

func newItem(asker Asker, r wicket.Review) Item {
	return Item{
		ID: r.ID, Asker: asker, Title: r.Title, Body: r.Body, Resume: r.Resume,
		Verdict: wicket.Pending, Digest: digest(asker.Tool, r.Title, r.Body),
	}
}

// Heading returns the title, with the target if there is one to show.
func (i Item) Heading() string {
	if i.Target.Text == "" {
		return i.Title
	}
	return i.Title + ", for " + i.Target.Text
}

// Stamp identifies one asking as it is shown. The same call, sent again after a verdict, has another.
func (i Item) Stamp() string {
	return digest(i.Workspace, i.ID, i.Digest, i.Target.Key, strconv.FormatInt(i.Created.UnixMilli(), 10))
}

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

func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
