package main

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

const (
	searchTool = "tool_search"
	searchHits = 5
)

// searchDefinition is the one tool that a client with a search of its own lists.
func searchDefinition(servers []string) string {
	return `{"name":"` + searchTool + `","description":"Search for tools by keywords. Those that it returns ` +
		`can then be called by name. Servers: ` + strings.Join(servers, ", ") + `",` +
		`"inputSchema":{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}}`
}

// search returns the whole definitions that best fit a query, by BM25.
func search(definitions map[string]string, query string) string {
	const k, b = 1.2, 0.75
	texts, length := map[string][]string{}, 0
	for name, definition := range definitions {
		texts[name] = words(definition)
		length += len(texts[name])
	}
	all, scores := float64(len(texts)), map[string]float64{}
	for _, word := range words(query) {
		counts := map[string]float64{}
		for name, text := range texts {
			for _, other := range text {
				if other == word {
					counts[name]++
				}
			}
		}
		rarity := math.Log((all + 1) / (float64(len(counts)) + 0.5))
		for name, count := range counts {
			relativeLength := float64(len(texts[name])) * all / float64(length)
			scores[name] += rarity * count * (k + 1) / (count + k*(1-b+b*relativeLength))
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(x, y string) int {
		return cmp.Or(cmp.Compare(scores[y], scores[x]), cmp.Compare(x, y))
	})
	var hits []string
	for _, name := range best[:min(searchHits, len(best))] {
		hits = append(hits, definitions[name])
	}
	return strings.Join(hits, "\n")
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) })
}
