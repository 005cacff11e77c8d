package permission

import (
	"maps"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const codexDefaultMode = "default_tools_approval_mode"

// readCodex reads the approval modes in each entry. A tool's own beats its server's.
func readCodex(s *Set) error {
	for _, e := range s.entries {
		for _, n := range e.Node.Get("tools").Items() {
			s.addCodexMode(n.Get("approval_mode"), e.Node.Key, n.Key)
		}
		s.addCodexMode(e.Node.Get(codexDefaultMode), e.Node.Key, "*")
	}
	return nil
}

func (s *Set) addCodexMode(mode *document.Node, server, pattern string) {
	if mode == nil {
		return
	}
	r := rule{node: mode, server: server, pattern: pattern, standing: policy.Prompts}
	switch mode.Text {
	case "auto":
		r.standing = policy.ByHints
	case "approve":
		r.standing = policy.Runs
	case "writes":
		reads := r
		reads.hints = map[string]string{"readOnlyHint": "true"}
		reads.standing = policy.Runs
		s.rules = append(s.rules, reads)
	}
	s.rules = append(s.rules, r)
}

func grantCodex(_ *Set, r Request) error {
	// A tool that a server gains must not run on its hints alone.
	if r.Direct && r.Rules.Has(policy.Prompts) {
		clients.Set(r.Launcher, codexDefaultMode, "prompt")
	}
	defaultMode := clients.Get[string](r.Launcher, codexDefaultMode)
	byHints := defaultMode == "" || defaultMode == "auto"
	settings := map[string]jsontext.Value{}
	maps.Copy(settings, clients.Get[map[string]jsontext.Value](r.Launcher, "tools"))
	for _, listed := range r.Listing {
		mode := "approve"
		if listed.Prompted {
			mode = "prompt"
		}
		// In the mode "prompt", Codex offers no "always allow", which for call_tool would cover every tool.
		hintsSuffice := byHints && listed.Name != "call_tool" && listed.Prompted != surface.Harmless(listed.Definition)
		switch {
		case settings[listed.Name] == nil && (hintsSuffice || mode == defaultMode):
		case hintsSuffice && listed.Prompted: // the user has allowed this one tool for good
		default:
			setting := rawjson.TextMember("approval_mode", mode)
			settings[listed.Name] = rawjson.With(settings[listed.Name], setting)
		}
	}
	clients.Set(r.Launcher, "tools", settings)
	return nil
}
