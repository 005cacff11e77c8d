package hydration

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

type setPreferencesParams struct {
	Key    string                    `json:"key,omitzero" alias:"name"`
	Value  jsontext.Value            `json:"value,omitzero"`
	Values map[string]jsontext.Value `json:"values,omitzero" alias:"preferences" jsonschema:"several keys and their values, in place of key and value"`
	record.Guard
}

func (d *domain) setPreferences(s *record.Space, p setPreferencesParams) (*wicket.Result, error) {
	one := p.Key != "" || p.Value != nil
	several := len(p.Values) > 0
	switch {
	case one == several || one && p.Value == nil:
		return nil, wicket.Errorf(wicket.Invalid, "give key and value, or else values")
	case one:
		p.Values = map[string]jsontext.Value{p.Key: p.Value}
	case len(p.Values) > record.MaxItems:
		return nil, wicket.Errorf(wicket.TooLarge, "values: the limit is %d at once", record.MaxItems)
	}
	var last *trait
	for _, key := range slices.Sorted(maps.Keys(p.Values)) {
		value := p.Values[key]
		if err := record.Required("key", key); err != nil {
			return nil, err
		}
		if err := value.Compact(); err != nil {
			return nil, err
		}
		var err error
		last, err = d.traits(preference).save(s, key, p.Guard, func(t *trait) error {
			return record.SetText(&t.Body, new(string(value)), "value", record.MaxRemark)
		})
		if err != nil {
			return nil, err
		}
	}
	if one {
		return d.table.Reply(s, last, record.Written), nil
	}
	return s.Reply(map[string]int{"set": len(p.Values)}), nil
}

type getPreferencesParams struct {
	Key string `json:"key,omitzero" alias:"name"`
}

func (d *domain) getPreferences(s *record.Space, p getPreferencesParams) (*wicket.Result, error) {
	if p.Key != "" {
		return d.traits(preference).get(s, getParams{p.Key})
	}
	all, total, err := d.preferences(s, record.MaxRows)
	values := map[string]jsontext.Value{}
	room := s.Budget()
	for _, t := range all {
		if room.Take([]any{t.Title, jsontext.Value(t.Body)}) {
			values[t.Title] = jsontext.Value(t.Body)
		}
	}
	if total > len(values) {
		s.Note("%d more are left out: preferences_list pages through all", total-len(values))
	}
	return s.Reply(values), err
}

func (d *domain) preferences(s *record.Space, limit int) ([]trait, int, error) {
	where := record.Where{}.And("kind = ? AND deleted = 0", string(preference))
	return d.table.Some(s, where, "updated DESC, id", limit)
}
