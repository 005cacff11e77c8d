package preview

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
)

const (
	maxColumns = 500
	maxOmitted = 150 // tokens for the names of columns that are left out
	sampleRows = 20  // shown of a list that is too long to name every row
)

// A column is one field of every row. Fields of nested objects are columns of
// their own, unless the whole object is the same in every row.
type column struct {
	path        string           // as jq writes it, less the first dot
	cells       []jsontext.Value // nil where the row lacks the field
	same        bool
	identifying bool
	cost        int
	shown       bool
}

// table shows rows, which are the first of count, as
//
//	{"count":…,"same":{path:value},"columns":[path],"rows":[[value]],"omitted":[path]}
//
// It declines unless they are several objects with fields in common.
func (s *shrinker) table(rows []jsontext.Value, count, budget int) (jsontext.Value, bool) {
	if count < 2 || slices.ContainsFunc(rows, func(row jsontext.Value) bool { return row.Kind() != '{' }) {
		return nil, false
	}
	budget -= 2 * markerCost
	for len(rows) > 0 {
		t := tabulator{budget: budget}
		if !t.add("", rows, true, 0) {
			return nil, false
		}
		room := budget - len(rows)
		if len(rows) == count && !s.minimal && t.cost(func(*column) bool { return true }) <= room {
			t.fill(room)
			s.lossy = s.lossy || t.inexact
			return t.encode(len(rows), count, false), true
		}
		t.showIdentities(len(rows))
		needed := t.cost(func(c *column) bool { return c.shown })
		switch {
		case !s.minimal && len(rows) > sampleRows && (len(rows) < count || needed > room):
			rows = rows[:sampleRows]
		case needed > room:
			rows = rows[:min(len(rows)-1, len(rows)*budget/(needed+len(rows))*9/10)]
		default:
			if !s.minimal {
				t.fill(room - needed - min(room/8, maxOmitted))
			}
			s.lossy = true
			return t.encode(len(rows), count, !s.minimal), true
		}
	}
	return nil, false
}

type tabulator struct {
	budget  int
	columns []*column
	inexact bool // whether the table hides a difference between rows
}

// add makes columns of the fields of objects, unless they have too few in
// common. With own, they describe the row itself and not something it refers to.
func (t *tabulator) add(prefix string, objects []jsontext.Value, own bool, depth int) bool {
	var names []string
	filled, present := 0, 0
	fields := map[string][]jsontext.Value{}
	for i, object := range objects {
		present += min(len(object), 1)
		for name, value := range rawjson.Members(object) {
			cells, known := fields[string(name)]
			if !known {
				if len(names)+len(t.columns) >= maxColumns && depth > 0 || len(names) >= maxColumns {
					return false
				}
				cells = make([]jsontext.Value, len(objects))
				names = append(names, string(name))
				fields[string(name)] = cells
			}
			t.inexact = t.inexact || cells[i] != nil
			cells[i] = value
			filled++
		}
	}
	if len(names)*present > 8*filled {
		return false // their columns would be mostly nulls
	}
	for _, name := range names {
		c := &column{path: prefix + Step(name), cells: fields[name]}
		c.same = !slices.ContainsFunc(c.cells, func(cell jsontext.Value) bool { return !bytes.Equal(cell, c.cells[0]) })
		nested := !c.same && depth < 4 && !slices.ContainsFunc(c.cells, isLeaf)
		if nested && t.add(c.path+".", c.cells, own && wrapsRecord(name), depth+1) {
			continue
		}
		t.measure(c)
		identifiesRow := func(cell jsontext.Value) bool { return identifies(name, cell) }
		c.identifying = own && c.cost < 100*len(c.cells) && slices.ContainsFunc(c.cells, identifiesRow)
		t.columns = append(t.columns, c)
	}
	return true
}

// isLeaf reports whether a cell is present and has no fields to spread out.
func isLeaf(cell jsontext.Value) bool {
	for range rawjson.Members(cell) {
		return false
	}
	return cell != nil
}

func orNull(cell jsontext.Value) jsontext.Value {
	if cell == nil {
		return jsontext.Value("null")
	}
	return cell
}

func (t *tabulator) measure(c *column) {
	c.cost = tokens.Estimate(c.path) + 2
	absent, null := false, false
	for i, cell := range c.cells {
		absent = absent || cell == nil
		null = null || cell.Kind() == 'n'
		if (i == 0 || !c.same) && c.cost <= 2*t.budget {
			c.cost += Cost(orNull(cell), t.budget)
		} else if !c.same {
			c.cost += len(cell)/4 + 1
		}
	}
	if absent {
		c.path += "?" // null stands for absent
		t.inexact = t.inexact || null
	}
}

func (t *tabulator) cost(counted func(*column) bool) (total int) {
	for _, c := range t.columns {
		if counted(c) {
			total += c.cost
		}
	}
	return total
}

// fill shows as many more columns as there is room for: cheap ones first, and
// links, which say little and cost much, last.
func (t *tabulator) fill(room int) {
	rank := func(c *column) int {
		if bytes.HasPrefix(c.cells[0], []byte(`"http`)) {
			return c.cost + t.budget
		}
		return c.cost
	}
	byRank := func(a, b *column) int { return cmp.Compare(rank(a), rank(b)) }
	for _, c := range slices.SortedStableFunc(slices.Values(t.columns), byRank) {
		if !c.shown && c.cost <= room {
			c.shown = true
			room = room - c.cost
		}
	}
}

func (t *tabulator) encode(shown, count int, listOmitted bool) jsontext.Value {
	var same []rawjson.Member
	var names, omitted []jsontext.Value
	cells := make([][]jsontext.Value, shown)
	others := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.identifying })
	identifying := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return !c.identifying })
	for _, c := range slices.Concat(identifying, others) {
		switch {
		case !c.shown:
			omitted = append(omitted, rawjson.Quote(strings.TrimSuffix(c.path, "?")))
		case c.same:
			same = append(same, rawjson.Member{Name: c.path, Value: c.cells[0]})
		default:
			names = append(names, rawjson.Quote(c.path))
			for i, cell := range c.cells {
				cells[i] = append(cells[i], orNull(cell))
			}
		}
	}
	table := []rawjson.Member{{Name: "count", Value: jsontext.Value(strconv.Itoa(count))}}
	add := func(name string, value jsontext.Value) {
		table = append(table, rawjson.Member{Name: name, Value: value})
	}
	sameKey := "same"
	if shown < count {
		add("shown", jsontext.Value(strconv.Itoa(shown)))
		sameKey = "sameInShown" // lest it be taken for true of the rest
	}
	if same != nil {
		add(sameKey, rawjson.Object(same...))
	}
	if names != nil {
		rows := make([]jsontext.Value, shown)
		for i := range rows {
			rows[i] = rawjson.Array(cells[i])
		}
		add("columns", rawjson.Array(names))
		add("rows", rawjson.Array(rows))
	}
	if listOmitted && omitted != nil {
		named := 0
		room := min(t.budget/8, maxOmitted)
		for ; named < len(omitted) && Cost(omitted[named], room) <= room; named++ {
			room -= Cost(omitted[named], room)
		}
		if named < len(omitted) {
			omitted = append(omitted[:named], rawjson.Quote(fmt.Sprintf("<%d more>", len(omitted)-named)))
		}
		add("omitted", rawjson.Array(omitted))
	}
	return rawjson.Object(table...)
}

// Step writes a field's name as a step of a jq path, less the dot.
func Step(name string) string {
	for i, r := range name {
		isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || r == '_'
		isDigit := '0' <= r && r <= '9'
		if !isLetter && (i == 0 || !isDigit) {
			return string(rawjson.Quote(name))
		}
	}
	return cmp.Or(name, `""`)
}
