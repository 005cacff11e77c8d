package console

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"wicket.example/wicket/internal/storage/diff"
)

// fields are what a person can edit of a record.
type fields struct{ Title, Status, Body string }

// fieldsOf returns a record's fields as a browser sends them back if they are not touched.
func fieldsOf(r record) fields { return fields{r.Title, r.Status, r.Body}.normal() }

func (f fields) normal() fields {
	oneLine := strings.NewReplacer("\r", "", "\n", "", "\x00", "\uFFFD")
	lineFeeds := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")
	return fields{strings.TrimSpace(oneLine.Replace(f.Title)), f.Status, lineFeeds.Replace(f.Body)}
}

func (f fields) digests() fields { return fields{digest(f.Title), digest(f.Status), digest(f.Body)} }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// A form is a record as it is being edited. It remembers what it was filled
// from, so that the person's changes can be told from those made meanwhile.
type form struct {
	fields
	ID, Version, ReplacedBy int64
	// Was holds the digests of the fields as they were stored.
	Was fields
}

func newForm(r record) *form {
	stored := fieldsOf(r)
	return &form{fields: stored, ID: r.ID, Version: r.Version, ReplacedBy: r.ReplacedBy, Was: stored.digests()}
}

func readForm(r *http.Request) *form {
	return &form{
		fields:     fields{r.FormValue("title"), r.FormValue("status"), r.FormValue("body")}.normal(),
		ID:         number(r, "id"),
		Version:    number(r, "version"),
		ReplacedBy: number(r, "replacedBy"),
		Was:        fields{r.FormValue("wasTitle"), r.FormValue("wasStatus"), r.FormValue("wasBody")},
	}
}

// isStale reports whether another has changed any of the fields since the form was filled.
func (f *form) isStale(stored record) bool {
	return stored.ID != f.ID || fieldsOf(stored).digests() != f.Was
}

// over returns the form of a record as it is now, with the fields that the person changed.
func (f *form) over(stored record) *form {
	merged, typed := newForm(stored), f.digests()
	if typed.Title != f.Was.Title {
		merged.Title = f.Title
	}
	if typed.Status != f.Was.Status {
		merged.Status = f.Status
	}
	if typed.Body != f.Was.Body {
		merged.Body = f.Body
	}
	return merged
}

// changes returns the parameters that write the fields in which the form differs from a record.
func (f *form) changes(stored record) params {
	p, old := params{ID: stored.ID, IfVersion: stored.Version}, fieldsOf(stored)
	if f.Title != old.Title {
		p.Title = &f.Title
	}
	if f.Status != old.Status {
		p.Status = f.Status
	}
	if f.Body != old.Body {
		p.Body = new(f.Body)
		if strings.Contains(stored.Body, "\r\n") {
			*p.Body = strings.ReplaceAll(f.Body, "\n", "\r\n")
		}
	}
	return p
}

// A difference is what saving a form would do to one field.
type difference struct{ Field, Diff string }

func (f *form) differences(stored record) (all []difference) {
	add := func(field, before, after string) {
		if before != after {
			before, after = before+"\n", after+"\n"
			all = append(all, difference{field, diff.Unified("stored", "yours", before, diff.Edits(before, after))})
		}
	}
	old := fieldsOf(stored)
	add("Title", old.Title, f.Title)
	add("Status", old.Status, f.Status)
	add("Body", old.Body, f.Body)
	return all
}
