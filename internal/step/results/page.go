package results

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/results/preview"
)

// A pager cuts one page from a saved result.
type pager struct {
	from     int
	limit    int
	budget   int
	query    []byte // in lower case
	selected string // the filter that led to the value, ready to be continued
}

// A list is the part of a value that is paged: an array's elements, which have
// no names, or an object's members.
type list struct {
	path   string // in jq
	value  jsontext.Value
	around func(jsontext.Value) jsontext.Value // puts a page back in its place
}

// mainList looks through small wrappers, such as {"total":…,"items":[…]}, for
// the array that a value mostly is. Failing that, it is the value itself.
func mainList(value jsontext.Value, budget int) list {
	itself := list{value: value, around: func(page jsontext.Value) jsontext.Value { return page }}
	for l, depth := itself, 0; l.value.Kind() == '{' && depth < 4; depth++ {
		var members []rawjson.Member
		largest := 0
		for name, member := range rawjson.Members(l.value) {
			members = append(members, rawjson.Member{Name: string(name), Value: member})
			if len(members) > budget {
				return itself
			}
			if len(member) > len(members[largest].Value) {
				largest = len(members) - 1
			}
		}
		if members == nil || 2*len(members[largest].Value) < len(l.value) {
			break
		}
		outer := l.around
		l.path += "." + preview.Step(members[largest].Name)
		l.value = members[largest].Value
		l.around = func(page jsontext.Value) jsontext.Value {
			members[largest].Value = page
			return outer(rawjson.Object(members...))
		}
		if l.value.Kind() == '[' && preview.Cost(l.around(jsontext.Value("[]")), budget) <= budget/4 {
			return l
		}
	}
	return itself
}

func (l list) rows() iter.Seq2[[]byte, jsontext.Value] {
	if l.value.Kind() == '{' {
		return rawjson.Members(l.value)
	}
	return func(yield func([]byte, jsontext.Value) bool) {
		rawjson.Elements(l.value)(func(row jsontext.Value) bool { return yield(nil, row) })
	}
}

func (l list) pathOf(name []byte, index int) string {
	switch {
	case l.value.Kind() == '{':
		return "." + preview.Step(string(name))
	case l.path == "":
		return fmt.Sprintf(".[%d]", index)
	}
	return fmt.Sprintf("%s[%d]", l.path, index)
}

func (l list) page(rows []rawjson.Member) jsontext.Value {
	if l.value.Kind() == '{' {
		return rawjson.Object(rows...)
	}
	elements := make([]jsontext.Value, len(rows))
	for i, row := range rows {
		elements[i] = row.Value
	}
	return l.around(rawjson.Array(elements))
}

// json returns the value with only a page of its main list.
func (p pager) json(value jsontext.Value) *wicket.Result {
	kind := value.Kind()
	if kind == '"' {
		return p.text(textOf(value))
	}
	if kind != '{' && kind != '[' {
		return &wicket.Result{Data: verbatim(value)}
	}
	l := mainList(value, p.budget)
	var result wicket.Result
	var rows []rawjson.Member
	room := p.budget - preview.Cost(l.page(nil), p.budget)
	index := -1
	total := 0
	for name, row := range l.rows() {
		index++
		if !p.matches(name) && !p.matches(row) {
			continue
		}
		total++
		if index < p.from || result.Next != "" {
			continue
		}
		room -= preview.Cost(row, room) + len(name)/3
		if len(rows) == p.limit || room < 0 && rows != nil {
			result.Next = strconv.Itoa(index)
			continue
		}
		if room < 0 {
			row, _ = preview.JSON(row, p.budget*3/4)
			result.Note = "; this one is shortened, and select " + p.selected + l.pathOf(name, index) + " reads it"
		}
		rows = append(rows, rawjson.Member{Name: string(name), Value: row})
	}
	result.Data = verbatim(l.page(rows))
	result.Count = new(len(rows))
	if total > len(rows) || result.Note != "" {
		result.Note = fmt.Sprintf("%d in all%s", total, result.Note)
	}
	return &result
}

// verbatim prepares a value for the envelope, which refuses an object that
// repeats a name. Such a value is sent as text, so that it loses neither.
func verbatim(value jsontext.Value) any {
	value = preview.Compact(value)
	if value.IsValid() {
		return value
	}
	return string(value)
}

func (p pager) matches(value []byte) bool {
	if len(p.query) == 0 || bytes.Contains(bytes.ToLower(value), p.query) {
		return true
	}
	if !slices.Contains(value, '\\') {
		return false
	}
	quoted := rawjson.Quote(string(p.query))
	return bytes.Contains(bytes.ToLower(preview.Compact(value)), quoted[1:len(quoted)-1])
}
