// Package lint finds what makes a server's tools hard for models and clients to use.
package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/search/tools"
	"wicket.example/wicket/internal/search/words"
)

// A Finding is one fault, however many of a server's tools have it.
type Finding struct {
	Server string `json:"server"`
	Rule   string `json:"rule"`
	// Error is set when a major client refuses the tool, or the server's whole list.
	Error   bool     `json:"error"`
	Message string   `json:"message"`
	Tools   []string `json:"tools"` // names, each followed by any particulars in brackets
	Remedy  string   `json:"remedy"`
}

// Check returns the findings, server by server, errors first.
func Check(all []tools.Tool) []Finding {
	var servers []*server
	byDomain := map[*wicket.Domain]*server{}
	for _, t := range all {
		if byDomain[t.Domain] == nil {
			byDomain[t.Domain] = &server{name: t.Domain.Name, places: map[string]int{}}
			servers = append(servers, byDomain[t.Domain])
		}
		byDomain[t.Domain].tools = append(byDomain[t.Domain].tools, newTool(t.Operation))
	}
	var findings []Finding
	for _, s := range servers {
		s.checkNames()
		s.checkConfusion()
		s.checkSiblings()
		s.checkKinds()
		for _, t := range s.tools {
			s.checkDescription(t)
			s.checkAnnotations(t)
			s.checkSchema(t)
		}
		isError := func(f Finding) bool { return f.Error }
		isWarning := func(f Finding) bool { return !f.Error }
		errors := slices.DeleteFunc(slices.Clone(s.findings), isWarning)
		findings = append(findings, errors...)
		findings = append(findings, slices.DeleteFunc(s.findings, isError)...)
	}
	return findings
}

type server struct {
	name     string
	tools    []*tool
	findings []Finding
	places   map[string]int // in findings, by message
}

type tool struct {
	*wicket.Operation
	words      []string // of the name
	parameters []string // sorted
}

// maxName is the length of the longest name that model APIs take.
const maxName = 64

func newTool(op *wicket.Operation) *tool {
	t := &tool{Operation: op, words: words.Parts(op.Name)}
	t.words = t.words[:min(len(t.words), maxName)] // comparing names takes the square of their words
	for name := range rawjson.Members(rawjson.Get(op.Schema(), "properties")) {
		t.parameters = append(t.parameters, string(name))
	}
	slices.Sort(t.parameters)
	return t
}

// report adds tools to the finding with f's message.
func (s *server) report(f Finding, tools ...string) {
	place, ok := s.places[f.Message]
	if !ok {
		f.Server, place = s.name, len(s.findings)
		s.places[f.Message] = place
		s.findings = append(s.findings, f)
	}
	s.findings[place].Tools = append(s.findings[place].Tools, tools...)
}

func (s *server) checkNames() {
	const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	seen := map[string]bool{}
	for _, t := range s.tools {
		if seen[t.Name] {
			s.report(repeatedName, t.Name)
		}
		seen[t.Name] = true
		if len(t.Name) > maxName || strings.Trim(t.Name, nameCharacters) != "" {
			s.report(badName, t.Name)
		}
	}
}

// maxDescription is where Claude Code cuts a description off.
const maxDescription = 2048

func (s *server) checkDescription(t *tool) {
	switch length := utf8.RuneCountInString(strings.TrimSpace(t.Description)); {
	case length == 0:
		s.report(noDescription, t.Name)
	case length > maxDescription:
		s.report(longDescription, fmt.Sprintf("%s (%d)", t.Name, length))
	}
}

func (s *server) checkAnnotations(t *tool) {
	readOnly := rawjson.Get(t.Definition, "annotations", "readOnlyHint").Kind()
	destructive := rawjson.Get(t.Definition, "annotations", "destructiveHint").Kind()
	switch verb, _ := t.verb(); {
	case t.Definition == nil:
	case readOnly == 't' && (destructive == 't' || changes(verb)):
		s.report(falseReadOnly, t.Name)
	case readOnly == 0 && destructive == 0:
		s.report(noHints, t.Name)
	}
}
