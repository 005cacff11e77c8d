package shape

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// How much of a value is looked at.
const (
	maxRows   = 20
	maxValues = 20_000
)

// Of returns the shape of a value, without the keys that may be data. A key that is
// made of words in about, such as a tool's description, is taken for a field's name.
func Of(value jsontext.Value, about string) *Shape {
	reader := &valueReader{keys: newKeyJudge(about)}
	return reader.read(value, 0, nil)
}

// Describe tells a caller what it was given. It is for that caller's eyes alone, so a text's start is in it.
func Describe(value jsontext.Value) string {
	const shown, budget = 120, 400
	if value.Kind() != '"' {
		reader := &valueReader{}
		return reader.read(value, 0, nil).Short(budget)
	}
	return "the string " + strconv.Quote(clip.To(rawjson.Text(value), shown))
}

type valueReader struct {
	keys   *keyJudge // nil if every key may be shown
	values int
}

type member struct {
	key   string
	value jsontext.Value
}

// read returns the shape of a value. See [keyJudge.names] for rowsWith.
func (r *valueReader) read(value jsontext.Value, depth int, rowsWith map[string]int) *Shape {
	r.values++
	s := &Shape{Types: typeOf(value)}
	switch {
	case depth > 2*maxDepth || r.values > maxValues:
	case s.Types == array:
		s.Items = r.readRows(value, depth)
	case s.Types == object:
		members := membersOf(value)
		for i, isName := range r.keys.names(members, rowsWith) {
			inner := r.read(members[i].value, depth+1, nil)
			if isName {
				s.Fields = append(s.Fields, Field{Name: fieldName(members[i].key), Shape: inner})
			} else {
				s.Others = Merge(s.Others, inner)
			}
		}
	}
	return s
}

func (r *valueReader) readRows(list jsontext.Value, depth int) (items *Shape) {
	var rows []jsontext.Value
	rowsWith := map[string]int{}
	for row := range rawjson.Elements(list) {
		rows = append(rows, row)
		for _, m := range membersOf(row) {
			rowsWith[m.key]++
		}
		if len(rows) == maxRows {
			break
		}
	}
	for _, row := range rows {
		items = Merge(items, r.read(row, depth+1, rowsWith))
	}
	return items
}

func membersOf(value jsontext.Value) (members []member) {
	for key, inner := range rawjson.Members(value) {
		members = append(members, member{string(key), inner})
		if len(members) == maxFields {
			break
		}
	}
	return members
}

// fieldName keeps a name short and on one line.
func fieldName(key string) string { return clip.To(clip.OneLine(key), maxKey) }

func typeOf(value jsontext.Value) types {
	switch value.Kind() {
	case '{':
		return object
	case '[':
		return array
	case '"':
		return text
	case '0':
		return number
	case 't', 'f':
		return boolean
	}
	return null
}
