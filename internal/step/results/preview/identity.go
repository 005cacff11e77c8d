package preview

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// identifies reports whether a field is one by which APIs name their records.
func identifies(name string, value jsontext.Value) bool {
	if kind := value.Kind(); kind != '"' && kind != '0' || len(name) > len("display_name") {
		return false
	}
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "id", "iid", "uuid", "number", "key", "identifier", "sha", "slug", "path", "filename", "namespace",
		"name", "fullname", "displayname", "title", "subject", "label", "login", "username":
		return true
	}
	return false
}

// wrapsRecord reports whether a field is one in which APIs nest a record's own fields.
func wrapsRecord(name string) bool {
	switch name {
	case "metadata", "attributes", "fields", "properties", "node", "data", "_source":
		return true
	}
	return false
}

// showIdentities shows the identifying columns and then, while two rows look
// alike, the column that tells the most apart for its cost.
func (t *tabulator) showIdentities(rows int) {
	groups := make([]int, rows)
	distinct := 1
	for _, c := range t.columns {
		if c.identifying {
			c.shown = true
			groups, distinct = split(groups, c)
		}
	}
	for range 4 {
		var best *column
		var bestGain float64
		for _, c := range t.columns {
			if distinct == rows || c.shown || c.same || c.cost > 100*rows {
				continue
			}
			// Squaring prefers one column that does it all to several cheap ones.
			_, n := split(groups, c)
			if gain := float64(n-distinct) * float64(n-distinct) / float64(c.cost); gain > bestGain {
				best, bestGain = c, gain
			}
		}
		if best == nil {
			return
		}
		best.shown = true
		groups, distinct = split(groups, best)
	}
}

// split divides groups of rows that look alike by one more column.
func split(groups []int, c *column) (finer []int, distinct int) {
	type look struct {
		group int
		cell  string
	}
	numbers := make(map[look]int)
	finer = make([]int, len(groups))
	for i, group := range groups {
		key := look{group, string(c.cells[i])}
		if _, seen := numbers[key]; !seen {
			numbers[key] = len(numbers)
		}
		finer[i] = numbers[key]
	}
	return finer, len(numbers)
}
