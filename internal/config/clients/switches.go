package clients

import (
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/document"
)

// switches say which servers a client has switched off outside their entries.
type switches struct {
	only []string // if there are any, all others are off
	off  []string
}

func (s switches) isOff(server string) bool {
	isServer := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), server) }
	return slices.ContainsFunc(s.off, isServer) || len(s.only) > 0 && !slices.ContainsFunc(s.only, isServer)
}

func (f *File) switches() switches {
	s := switches{
		only: append(f.Root.Get("mcp", "allowed").Strings(), f.Root.Get("allowMCPServers").Strings()...),
		off:  append(f.Root.Get("mcp", "excluded").Strings(), f.Root.Get("excludeMCPServers").Strings()...),
	}
	// A copy of a client's file, kept elsewhere, is not subject to the client's other files.
	if f.Project == "" && !slices.Contains(f.Client.UserFiles(), f.Path) {
		return s
	}
	folder := f.Client.Folder()
	switch f.Client {
	case Gemini:
		for _, server := range rootOf(folder, "mcp-server-enablement.json").Items() {
			if server.Get("enabled").Says("false") {
				s.off = append(s.off, server.Key)
			}
		}
	case Copilot:
		s.off = append(s.off, rootOf(folder, "settings.json").Get("disabledMcpServers").Strings()...)
	case ClaudeCode:
		if f.Project == "" {
			break
		}
		for _, settings := range []*document.Node{
			rootOf(folder, "settings.json"),
			rootOf(f.Project, ".claude", "settings.json"),
			rootOf(f.Project, ".claude", "settings.local.json"),
			rootOf(f.Client.UserFile()).Get("projects", filepath.ToSlash(f.Project)),
		} {
			s.off = append(s.off, settings.Get("disabledMcpjsonServers").Strings()...)
		}
	}
	return s
}

// rootOf returns what a file holds, or nil if the client could not read it either.
func rootOf(path ...string) *document.Node {
	doc, err := document.Read(filepath.Join(path...))
	if err != nil {
		return nil
	}
	return doc.Root
}
