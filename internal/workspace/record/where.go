package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"wicket.example/wicket/internal/workspace/fulltext"
)

// A Where is conditions on a table's rows, all of which must hold.
type Where struct {
	conditions []string
	Args       []any
	// facets repeats those conditions that the full-text index can apply itself.
	facets [][]string
	// narrow says that the caller gave a filter, which few rows may pass.
	narrow bool
	// date is the SQL expression that since and until test, if that is not the time of the last change.
	date string
}

// DatedBy returns no conditions yet, for rows whose since and until test an SQL expression.
func DatedBy(expression string) Where { return Where{date: expression} }

// And returns w with one more condition.
func (w Where) And(condition string, args ...any) Where {
	w.conditions = append(slices.Clip(w.conditions), condition)
	w.Args = append(slices.Clip(w.Args), args...)
	return w
}

// Only is like And for a condition that the caller asked for.
func (w Where) Only(condition string, args ...any) Where {
	w.narrow = true
	return w.And(condition, args...)
}

// Is returns w confined to rows whose column has the value, unless that is
// empty. The rows' search entries must have the column as a facet.
func (w Where) Is(column, value string) Where {
	if value == "" {
		return w
	}
	return w.Only(column+" = ?", value).facet(column, value)
}

func (w Where) facet(field string, values ...string) Where {
	group := make([]string, len(values))
	for i, value := range values {
		group[i] = fulltext.Facet(field, value)
	}
	w.facets = append(slices.Clip(w.facets), group)
	return w
}

// SQL returns the conditions as one.
func (w Where) SQL() string { return cmp.Or(strings.Join(w.conditions, " AND "), "TRUE") }

// Facets returns the facets of a record's search entries: its project, its tags,
// and the given pairs of a column and its value.
func (h *Head) Facets(pairs ...string) (facets []string) {
	pairs = append(pairs, "project", h.Project)
	for _, tag := range h.Tags {
		pairs = append(pairs, "tag", tag)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			facets = append(facets, fulltext.Facet(pair[0], pair[1]))
		}
	}
	return facets
}

// A Filter is the parameters that narrow any list or search.
type Filter struct {
	ProjectKey string   `json:"projectKey,omitzero" alias:"projectId,project" jsonschema:"only this project and its subprojects"`
	Tags       []string `json:"tags,omitzero" alias:"tag" jsonschema:"only those with all of these tags"`
	Since      Lookback `json:"since,omitzero" jsonschema:"only those from then on: an ISO 8601 date or time, or one such as 7d or last week"`
	Until      Lookback `json:"until,omitzero" jsonschema:"only those up to then, given likewise"`
}

// Where returns the filter's conditions on records that are not deleted.
func (f Filter) Where(s *Space) (Where, error) { return f.Narrow(s, Where{}.And("deleted = 0")) }

// Narrow returns w with the filter's conditions.
func (f Filter) Narrow(s *Space, w Where) (Where, error) {
	if strings.TrimSpace(f.ProjectKey) != "" {
		family, err := s.Family(f.ProjectKey)
		if err != nil {
			return w, err
		}
		if len(family) == 1 {
			w = w.Is("project", family[0])
		} else {
			w = w.Only("project IN (?)", family).facet("project", family...)
		}
	}
	tags, err := cleanTags(f.Tags)
	for _, tag := range tags {
		// A tag holds no comma, so within commas it can only match a whole item.
		quoted, _ := json.Marshal(tag)
		const items = `',' || substr(tags, 2, length(tags) - 2) || ','`
		w = w.Only(`replace(`+items+`, ?, '') <> `+items, ","+string(quoted)+",").facet("tag", tag)
	}
	date := cmp.Or(w.date, "updated")
	if f.Since.Start > s.Now {
		s.Note("since is in the future")
	}
	if f.Since.Start != 0 {
		w = w.Only(date+" >= ?", int64(f.Since.Start))
	}
	if f.Until.End != 0 {
		w = w.Only(date+" <= ?", int64(f.Until.End))
	}
	return w, err
}
