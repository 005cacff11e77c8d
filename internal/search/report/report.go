// Package report counts what tools cost a model, with the gateway and without.
package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/search/tools"
	"wicket.example/wicket/internal/search/words"
)

// A Cost is in o200k tokens, which are paid on every request.
type Cost struct {
	Name   string `json:"name,omitzero"`
	Tools  int    `json:"tools"`
	Before int    `json:"before"` // with every tool listed
	After  int    `json:"after"`  // as the gateway lists them
}

// A Report is the cost of a whole catalog.
type Report struct {
	Cost
	Listed  int    `json:"listed"`  // how many tools the gateway lists
	Servers []Cost `json:"servers"` // dearest first
	// Shared is the part of After that is no one server's, such as find_tool and the instructions.
	Shared int   `json:"shared"`
	Pins   []Pin `json:"pins"`
}

// A Pin is a tool that is called so often that listing it would save searches.
type Pin struct {
	Tool   string `json:"tool"`
	Calls  int    `json:"calls"`
	Tokens int    `json:"tokens"` // what listing it adds
}

// A tool is worth pinning from this many calls, and this share of all.
const minCalls, minShare, maxPins = 5, 0.05, 8

// New compares all tools with the definitions and instructions that are sent for
// them. calls counts, by domain/name, the calls that went through search.
func New(all []tools.Tool, listed []jsontext.Value, instructions string, calls map[string]int) *Report {
	r := &Report{Listed: len(listed), Shared: tokens.Count(instructions)}
	r.Tools, r.After = len(all), r.Shared
	places := r.addBefore(all)
	direct := r.addAfter(all, listed, places)
	r.Pins = pins(all, direct, calls)
	slices.SortStableFunc(r.Servers, func(a, b Cost) int { return cmp.Compare(b.Before, a.Before) })
	return r
}

// addBefore counts every tool as if it were listed, and returns each server's place in r.Servers.
func (r *Report) addBefore(all []tools.Tool) map[string]int {
	places := map[string]int{}
	for _, t := range all {
		if _, ok := places[t.Domain.Name]; !ok {
			places[t.Domain.Name] = len(r.Servers)
			r.Servers = append(r.Servers, Cost{Name: t.Domain.Name})
		}
		server, cost := &r.Servers[places[t.Domain.Name]], price(t)
		server.Tools++
		server.Before += cost
		r.Before += cost
	}
	return places
}

// addAfter counts what is listed, and returns the tools that are listed directly.
// Such a tool is known by its description, and a facade by its name.
func (r *Report) addAfter(all []tools.Tool, listed []jsontext.Value, places map[string]int) map[string]bool {
	byDescription := map[string][]tools.Tool{}
	for _, t := range all {
		byDescription[t.Operation.Description] = append(byDescription[t.Operation.Description], t)
	}
	direct := map[string]bool{}
	for _, definition := range listed {
		name := rawjson.Text(rawjson.Get(definition, "name"))
		description := rawjson.Text(rawjson.Get(definition, "description"))
		owner := strings.TrimSuffix(name, "_write")
		for _, t := range byDescription[description] {
			if !direct[t.Name()] && (name == t.Operation.Name || words.Squash(name) == words.Squash(t.Name())) {
				owner = t.Domain.Name
				direct[t.Name()] = true
				break
			}
		}
		cost := count(name, description, rawjson.Get(definition, "inputSchema"))
		if place, ok := places[owner]; ok {
			r.Servers[place].After += cost
		} else {
			r.Shared += cost
		}
		r.After += cost
	}
	return direct
}

// pins returns the tools that are worth listing, the most called first.
func pins(all []tools.Tool, direct map[string]bool, calls map[string]int) []Pin {
	total := 0
	for _, n := range calls {
		total += n
	}
	var worth []Pin
	for _, t := range all {
		if n := calls[t.Name()]; n >= minCalls && float64(n) >= minShare*float64(total) && !direct[t.Name()] {
			worth = append(worth, Pin{t.Name(), n, price(t)})
		}
	}
	slices.SortStableFunc(worth, func(a, b Pin) int { return cmp.Compare(b.Calls, a.Calls) })
	return worth[:min(len(worth), maxPins)]
}

func price(t tools.Tool) int {
	return count(t.Operation.Name, t.Operation.Description, t.Operation.Schema())
}

// count returns the tokens of the parts of a tool that reach the model, as compact JSON.
func count(name, description string, schema jsontext.Value) int {
	text := rawjson.Object(
		rawjson.Member{Name: "name", Value: rawjson.Quote(name)},
		rawjson.Member{Name: "description", Value: rawjson.Quote(description)},
		rawjson.Member{Name: "inputSchema", Value: schema})
	_ = text.Format(rawjson.Lenient()) // drops spaces and needless escapes
	return tokens.Count(string(text))
}
