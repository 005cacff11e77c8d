// Package preview fits JSON and text into a budget of tokens. JSON stays valid
// and keeps its shape: a value is shown whole or replaced by its size.
package preview

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
)

const (
	maxDepth = 12 // each level reads its value again
	// bytesPerToken is more than even indented JSON holds, so a longer value is
	// over its budget without being read.
	bytesPerToken = 32
	// markerCost is about what a note such as "<list of 12>" costs, with its name.
	markerCost = 12
	moreKey    = "…"
)

// JSON fits a valid value into the budget, with lists of objects as tables,
// and reports whether all of it is there.
func JSON(value jsontext.Value, budget int) (shown jsontext.Value, whole bool) {
	var s shrinker
	return Compact(s.shrink(value, budget, 0)), !s.lossy
}

// Identities is like [JSON], but keeps only what tells each row from the others.
func Identities(value jsontext.Value, budget int) jsontext.Value {
	s := shrinker{minimal: true}
	return Compact(s.shrink(value, budget, 0))
}

// Compact returns a valid value without its white space and needless escapes.
func Compact(value jsontext.Value) jsontext.Value {
	compact, _ := jsontext.AppendFormat(nil, value, rawjson.Lenient())
	return compact
}

// Cost estimates the tokens of a value and its comma. Beyond the budget it only
// promises to be beyond the budget.
func Cost(value jsontext.Value, budget int) int {
	kind := value.Kind()
	switch {
	case len(value)/bytesPerToken > budget:
		return len(value) / 4
	case kind == '{', kind == '[', bytes.Contains(value, []byte(`\u`)):
		return tokens.Estimate(Compact(value))
	case kind == '"':
		return max(tokens.Estimate(value)-1, 1) // "," is one token
	}
	return tokens.Estimate(value) + 1
}

type shrinker struct {
	minimal bool
	lossy   bool
}

func (s *shrinker) shrink(value jsontext.Value, budget, depth int) jsontext.Value {
	kind := value.Kind()
	nested := kind == '{' || kind == '['
	if s.minimal && !nested {
		budget = min(budget, 100)
	}
	switch {
	case len(value) <= 24, (!s.minimal || !nested) && Cost(value, budget) <= budget:
		return value
	case !nested || depth == maxDepth || budget < 2*markerCost:
		s.lossy = true
		return marker(value)
	case kind == '{':
		return s.object(value, budget, depth)
	}
	return s.array(value, budget, depth)
}

func marker(value jsontext.Value) jsontext.Value {
	switch value.Kind() {
	case '{':
		return rawjson.Quote(fmt.Sprintf("<object of %d bytes>", len(value)))
	case '[':
		_, count := firstElements(value, 0)
		return rawjson.Quote(fmt.Sprintf("<list of %d>", count))
	}
	return rawjson.Quote(fmt.Sprintf("<%s of %d bytes>", value.Kind(), len(value)))
}

// object shares the budget among the members, smallest first, so that what a
// small one leaves goes to the large ones.
func (s *shrinker) object(object jsontext.Value, budget, depth int) jsontext.Value {
	members, count := s.chooseMembers(object, budget)
	order := make([]*rawjson.Member, len(members))
	for i := range members {
		order[i] = &members[i]
		budget -= tokens.Estimate(members[i].Name) + 1
	}
	slices.SortStableFunc(order, func(a, b *rawjson.Member) int { return cmp.Compare(len(a.Value), len(b.Value)) })
	for i, m := range order {
		m.Value = s.shrink(m.Value, budget/(len(order)-i), depth+1)
		budget -= Cost(m.Value, budget)
	}
	if count > len(members) {
		s.lossy = true
		marker := fmt.Sprintf("<%d more fields>", count-len(members))
		members = append(members, rawjson.TextMember(moreKey, marker))
	}
	return rawjson.Object(members...)
}

// chooseMembers returns the members that there is room to name, and how many
// there are in all. A record's identifying fields are always among them.
func (s *shrinker) chooseMembers(object jsontext.Value, budget int) (members []rawjson.Member, count int) {
	record := false
	for name, value := range rawjson.Members(object) {
		count++
		identifying := identifies(string(name), value)
		record = record || identifying
		budget -= tokens.Estimate(name) + 1 + min(len(value)/3+1, markerCost)
		if budget > 0 || identifying && budget > -1000 {
			members = append(members, rawjson.Member{Name: string(name), Value: value})
		}
	}
	if s.minimal && record {
		members = slices.DeleteFunc(members, func(m rawjson.Member) bool {
			return !identifies(m.Name, m.Value) && (m.Value.Kind() == '"' || 2*len(m.Value) < len(object))
		})
	}
	return members, count
}

func (s *shrinker) array(array jsontext.Value, budget, depth int) jsontext.Value {
	elements, count := firstElements(array, budget/2)
	if table, ok := s.table(elements, count, budget); ok {
		return table
	}
	var shown []jsontext.Value
	budget -= markerCost
	for i, element := range elements {
		if i == 0 || s.minimal {
			element = s.shrink(element, budget, depth+1)
		}
		budget -= Cost(element, budget)
		if budget < 0 && i > 0 {
			break
		}
		shown = append(shown, element)
	}
	if len(shown) < count {
		s.lossy = true
		shown = append(shown, rawjson.Quote("<"+strconv.Itoa(count-len(shown))+" more items>"))
	}
	return rawjson.Array(shown)
}

// firstElements returns up to n elements, and the number of all of them.
func firstElements(array jsontext.Value, n int) (elements []jsontext.Value, count int) {
	for element := range rawjson.Elements(array) {
		count++
		if count <= n {
			elements = append(elements, element)
		}
	}
	return elements, count
}
