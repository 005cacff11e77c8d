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
		s.checkFamilies()
		for _, t := range s.tools {
			s.checkDescription(t)
			s.checkAnnotations(t)
			s.checkSchema(t)
		}
		for _, errors := range []bool{true, false} {
			findings = append(findings, slices.DeleteFunc(slices.Clone(s.findings), func(f Finding) bool { return f.Error != errors })...)
		}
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
		s.places[f.Message], s.findings = place, append(s.findings, f)
	}
	s.findings[place].Tools = append(s.findings[place].Tools, tools...)
}

func (s *server) checkNames() {
	seen := map[string]bool{}
	for _, t := range s.tools {
		if seen[t.Name] {
			s.report(Finding{Rule: "name", Error: true, Message: "Two tools have one name, so one of them cannot be called.", Remedy: "Rename or remove one."}, t.Name)
		}
		seen[t.Name] = true
		if len(t.Name) > maxName || strings.Trim(t.Name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
			s.report(Finding{Rule: "name", Error: true, Message: "Model APIs refuse this name.", Remedy: "Use up to 64 ASCII letters, digits, _ and -."}, t.Name)
		}
	}
}

// maxDescription is where Claude Code cuts a description off.
const maxDescription = 2048

func (s *server) checkDescription(t *tool) {
	switch length := utf8.RuneCountInString(strings.TrimSpace(t.Description)); {
	case length == 0:
		s.report(Finding{Rule: "description", Message: "There is no description, so models and search have only the name.",
			Remedy: "Say in one sentence what the tool does and returns."}, t.Name)
	case length > maxDescription:
		s.report(Finding{Rule: "oversize", Message: "The description is over 2,048 characters: every request pays for it, and Claude Code cuts it there.",
			Remedy: "Keep what the tool does and when to choose it. Move the rest to parameters' descriptions, a resource or error messages."},
			fmt.Sprintf("%s (%d)", t.Name, length))
	}
}

func (s *server) checkAnnotations(t *tool) {
	readOnly, destructive := rawjson.Get(t.Definition, "annotations", "readOnlyHint").Kind(), rawjson.Get(t.Definition, "annotations", "destructiveHint").Kind()
	switch verb, _ := t.verb(); {
	case t.Definition == nil:
	case readOnly == 't' && (destructive == 't' || slices.Contains([]string{"create", "update", "delete"}, verb)):
		s.report(Finding{Rule: "annotations", Message: "The tool is marked read-only, so clients run it unasked, but its name or destructiveHint says that it changes something.",
			Remedy: "Correct whichever is wrong."}, t.Name)
	case readOnly == 0 && destructive == 0:
		s.report(Finding{Rule: "annotations", Message: "There is no readOnlyHint or destructiveHint, so clients must treat the tool as destructive.",
			Remedy: "Set readOnlyHint: true on reads, and destructiveHint: false on writes that only add."}, t.Name)
	}
}
