package rawjson

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A Member is one member of an object. One with no Value is left out.
type Member struct {
	Name  string
	Value jsontext.Value
}

// TextMember returns a member whose value is a string.
func TextMember(name, text string) Member { return Member{name, Quote(text)} }

// With returns a copy of an object in which the given members are set, each in
// its old place or else at the end. Any other value counts as an empty object.
func With(object jsontext.Value, members ...Member) jsontext.Value {
	size := len(object) + 2
	for _, m := range members {
		size += len(m.Name) + len(m.Value) + 4
	}
	out := append(make([]byte, 0, size), '{')
	placed := make([]bool, len(members))
	for name, value := range Members(object) {
		if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == string(name) }); i >= 0 {
			if placed[i] {
				continue
			}
			value = members[i].Value
			placed[i] = true
		}
		out = appendMember(out, name, value)
	}
	for i, m := range members {
		if !placed[i] {
			out = appendMember(out, m.Name, m.Value)
		}
	}
	return append(out, '}')
}

// Object returns an object of the given members.
func Object(members ...Member) jsontext.Value { return With(nil, members...) }

// Array returns an array of the given elements.
func Array(elements []jsontext.Value) jsontext.Value {
	size := 2
	for _, element := range elements {
		size += len(element) + 1
	}
	out := append(make([]byte, 0, size), '[')
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, element...)
	}
	return append(out, ']')
}

func appendMember[Name string | []byte](out []byte, name Name, value jsontext.Value) []byte {
	if len(value) == 0 {
		return out
	}
	if len(out) > 1 {
		out = append(out, ',')
	}
	out, _ = jsontext.AppendQuote(out, name)
	return append(append(out, ':'), value...)
}

// MapMembers returns an object with each member's value replaced by what change returns for it, and without the
// members for which that is nil. If nothing changes, as with any other value, it returns the value itself.
func MapMembers(object jsontext.Value, change func(name []byte, value jsontext.Value) jsontext.Value) jsontext.Value {
	var out []byte
	unchanged := 0
	for name, value := range Members(object) {
		changed := change(name, value)
		if out == nil && bytes.Equal(changed, value) {
			unchanged++
			continue
		}
		if out == nil {
			out = firstMembers(object, unchanged)
		}
		out = appendMember(out, name, changed)
	}
	if out == nil {
		return object
	}
	return append(out, '}')
}

// WithoutNulls returns an object without its members that are null.
func WithoutNulls(object jsontext.Value) jsontext.Value {
	return MapMembers(object, func(_ []byte, value jsontext.Value) jsontext.Value {
		if value.Kind() == 'n' {
			return nil
		}
		return value
	})
}

// firstMembers returns the start of an object, up to the end of so many members.
func firstMembers(object jsontext.Value, count int) []byte {
	out := append(make([]byte, 0, len(object)), '{')
	for name, value := range Members(object) {
		if count == 0 {
			break
		}
		out = appendMember(out, name, value)
		count--
	}
	return out
}

// MapElements is [MapMembers] for the elements of an array.
func MapElements(array jsontext.Value, change func(element jsontext.Value) jsontext.Value) jsontext.Value {
	var elements []jsontext.Value
	same := true
	for element := range Elements(array) {
		changed := change(element)
		same = same && bytes.Equal(changed, element)
		if changed != nil {
			elements = append(elements, changed)
		}
	}
	if same {
		return array
	}
	return Array(elements)
}
