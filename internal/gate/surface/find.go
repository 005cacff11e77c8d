package surface

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/gate/catalog"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/gate/signature"
	"wicket.example/wicket/internal/search/words"
)

const (
	defaultHits  = 8
	maxHits      = 100
	domainsAPage = 50
	maxQuery     = 8 << 10
	// So many hits show the shape of their results, in so many bytes. A hit by name has more room.
	shapedHits = defaultHits
	briefShape = 120
	wholeShape = 800
	// lastWait is how long a search with no hit waits for servers still loading.
	lastWait = 5 * time.Second
)

// A Query is what find_tool takes.
type Query struct {
	Query  string `json:"query,omitzero" alias:"q,search"`
	Domain string `json:"domain,omitzero" alias:"server"`
	Name   string `json:"name,omitzero" alias:"tool"`
	Limit  int    `json:"limit,omitzero" alias:"topK"`
	Cursor string `json:"cursor,omitzero"`
}

// Found is the answer to a Query.
type Found struct {
	Hits []*catalog.Entry
	// Whole is set when one operation was asked for by name.
	Whole bool
	// Domains answers a query that asks for nothing in particular.
	Domains []DomainSummary
	Next    string
	Notes   []string
	// Returns has the shapes of the first hits' results, where they are known.
	Returns map[*catalog.Entry]string

	runnerFor func(*catalog.Entry) string // nil unless the hits are for a model
}

// A DomainSummary is one domain as a caller sees it.
type DomainSummary struct {
	Name        string `json:"name"`
	Tools       int    `json:"tools"`
	Description string `json:"description,omitempty"`
}

// Find searches, browses or looks up the operations that the caller may see.
func (s *Surface) Find(ctx context.Context, session dispatch.Session, q Query) (*Found, error) {
	found, err := s.find(ctx, session, q)
	if err != nil {
		return nil, err
	}
	if s.Notice != nil && s.Notice() != "" {
		found.Notes = append(found.Notes, s.Notice())
	}
	if s.Returns == nil {
		return found, nil
	}
	budget := briefShape
	if found.Whole {
		budget = wholeShape
	}
	found.Returns = map[*catalog.Entry]string{}
	for _, e := range found.Hits[:min(shapedHits, len(found.Hits))] {
		if e.Foreign || found.Whole { // built-in operations all answer in one form
			found.Returns[e] = s.Returns(session, e, budget)
		}
	}
	return found, nil
}

func (s *Surface) find(ctx context.Context, session dispatch.Session, q Query) (*Found, error) {
	from, err := strconv.Atoi(cmp.Or(q.Cursor, "0"))
	switch {
	case err != nil || from < 0 || from > 1<<30:
		return nil, wicket.Errorf(wicket.Invalid, "cursor %q is not from an earlier reply", clip.To(q.Cursor, 40))
	case len(q.Query) > maxQuery:
		return nil, wicket.Errorf(wicket.TooLarge, "the query is over %d bytes", maxQuery).
			WithHint("describe the task in a sentence")
	case q.Name != "":
		return s.lookUp(ctx, session, q)
	}
	var section *catalog.Section
	if q.Domain == "" {
		s.dispatcher.WaitBriefly(ctx)
	} else if section, err = s.section(ctx, session, q.Domain); err != nil {
		return nil, err
	}
	q.Limit = min(q.Limit, maxHits)
	if q.Limit <= 0 {
		q.Limit = defaultHits
	}
	var found *Found
	switch {
	case strings.Trim(q.Query, " *") != "":
		found = s.view(session).search(ctx, q, section, from)
		if len(found.Hits) == 0 && section == nil && len(s.dispatcher.Catalog.Missing()) > 0 {
			loading, cancel := context.WithTimeout(ctx, lastWait)
			defer cancel()
			s.dispatcher.Catalog.Wait(loading)
			found = s.view(session).search(ctx, q, nil, from)
		}
		if len(found.Hits) == 0 && from == 0 && s.Advice != nil {
			if advice := s.Advice(session); advice != "" {
				found.Notes = append(found.Notes, advice)
			}
		}
	case section != nil:
		found = s.view(session).browse(section, from, q.Limit)
	default:
		found = s.view(session).domains(from)
	}
	if note := s.dispatcher.Unsearched(session); note != "" && section == nil {
		found.Notes = append(found.Notes, note+" Give domain to wait for one or try it again.")
	}
	return found, nil
}

// browse returns a page of one domain's operations.
func (v *view) browse(section *catalog.Section, from, limit int) *Found {
	entries := v.access.Visible(section.Entries)
	found := &Found{Notes: []string{fmt.Sprintf("%d tools in all.", len(entries))}}
	found.Hits, found.Next = page(entries, from, limit)
	if from > 0 {
		return found
	}
	var others []string // so that a model need not page to see what there is
	for _, e := range entries[len(found.Hits):] {
		others = append(others, clip.OneLine(e.Name))
	}
	if others != nil {
		found.Notes[0] += " The others: " + signature.Enumerate(others) + "."
	}
	found.Notes = append(found.Notes, instructions(section.Domain, len(section.Instructions))...)
	return found
}

// domains returns a page of the caller's domains.
func (v *view) domains(from int) *Found {
	sections, next := page(v.sections, from, domainsAPage)
	found := &Found{Next: next}
	for _, section := range sections {
		found.Domains = append(found.Domains, DomainSummary{
			Name:        section.Name,
			Tools:       len(v.access.Visible(section.Entries)),
			Description: signature.Summary(section.Description),
		})
	}
	return found
}

func (s *Surface) lookUp(ctx context.Context, session dispatch.Session, q Query) (*Found, error) {
	if q.Domain != "" && !strings.HasPrefix(strings.ToLower(q.Name), strings.ToLower(q.Domain)+"/") {
		q.Name = q.Domain + "/" + q.Name
	}
	target := s.dispatcher.Resolve(ctx, session, q.Name)
	if name, path, isPart := strings.Cut(q.Name, "#"); isPart && target.Err != nil && s.Part != nil {
		target = s.dispatcher.Resolve(ctx, session, name)
		if target.Err == nil {
			text, err := s.Part(ctx, target.Entry, path)
			return &Found{Notes: []string{text}}, err
		}
	}
	if target.Err != nil {
		return nil, target.Err
	}
	e := target.Entry
	notes := instructions(e.Domain, len(e.Domain.Instructions))
	return &Found{Hits: []*catalog.Entry{e}, Whole: true, Notes: notes}, nil
}

func (s *Surface) section(ctx context.Context, session dispatch.Session, name string) (*catalog.Section, error) {
	section, err := s.dispatcher.Reach(ctx, session, name)
	if section != nil || err != nil {
		return section, err
	}
	names := sectionNames(s.view(session).sections)
	if near := words.Near(name, names, 3); len(near) > 0 {
		names = near
	}
	return nil, wicket.Errorf(wicket.NotFound, "no domain %q", clip.To(name, 200)).
		WithHint("use one of: %s", signature.Enumerate(names))
}

func (v *view) search(ctx context.Context, q Query, section *catalog.Section, from int) *Found {
	among := v.visible()
	if section != nil {
		among = slices.Clone(among)
		for i, e := range v.access.Catalog.Entries {
			among[i] = among[i] && e.Domain.Name == section.Name
		}
	}
	hits, note := v.access.Catalog.Search(ctx, q.Query, among, from+q.Limit+1)
	found := &Found{}
	found.Hits, found.Next = page(hits, from, q.Limit)
	if len(found.Hits) == 0 {
		domains := signature.Enumerate(sectionNames(v.sections))
		found.Notes = []string{"No tool fits. Try other words, or browse with domain alone: " + domains + "."}
	} else if from == 0 {
		// A model often goes from the best hit straight to the call.
		found.Notes = instructions(found.Hits[0].Domain, 600)
	}
	if note != "" {
		found.Notes = append(found.Notes, note)
	}
	return found
}

func instructions(domain *wicket.Domain, limit int) []string {
	if domain.Instructions == "" {
		return nil
	}
	text := clip.To(domain.Instructions, limit)
	if len(domain.Instructions) > limit {
		text += " (domain alone gives the rest)"
	}
	return []string{"Instructions of " + domain.Name + ": " + text}
}

func page[T any](all []T, from, limit int) (items []T, next string) {
	if from+limit < len(all) {
		return all[from : from+limit], strconv.Itoa(from + limit)
	}
	return all[min(from, len(all)):], ""
}

func sectionNames(sections []*catalog.Section) []string {
	names := make([]string, len(sections))
	for i, s := range sections {
		names[i] = s.Name
	}
	return names
}
