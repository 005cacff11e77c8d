package clients

import (
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
)

var (
	bareVariable     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[A-Za-z_]\w*`) })
	percentVariable  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%([A-Za-z_]\w*)%`) })
	openCodeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{(?:env|file):[^}]+\}`) })
)

// portable rewrites the variables that only one client, or only one place,
// gives a meaning to. The rest stay as they are written.
func (f *File) portable(text, field, project string) string {
	client := f.Client
	if client == OpenCode {
		text = openCodeVariable().ReplaceAllStringFunc(text, f.fromOpenCode)
	}
	if client == Gemini && field == "env" && runtime.GOOS == "windows" {
		text = percentVariable().ReplaceAllString(text, "$${$1}")
	}
	if !strings.Contains(text, "$") {
		return text
	}
	if project != "" {
		text = strings.NewReplacer(
			"${workspaceFolder}", project,
			"${workspaceRoot}", project,
			"${workspaceFolderBasename}", filepath.Base(project),
		).Replace(text)
	}
	return bareVariable().ReplaceAllStringFunc(text, func(bare string) string {
		name := bare[1:]
		capitals := name == strings.ToUpper(name)
		switch {
		// Gemini CLI's files look like any other, and nobody means "$TOKEN" as a token.
		case capitals && (field == "env" || field == "headers") && strings.TrimPrefix(text, "Bearer ") == bare:
			return "${" + name + "}"
		case client == Gemini, client == Copilot: // they leave the name of an unset variable in place
			return "${" + name + ":-" + bare + "}"
		}
		return bare
	})
}

// fromOpenCode rewrites {env:NAME}, which is empty if unset, and {file:PATH}, which starts from the file's folder.
func (f *File) fromOpenCode(reference string) string {
	kind, name, _ := strings.Cut(strings.Trim(reference, "${}"), ":")
	switch {
	case kind == "env":
		return "${" + name + ":-}"
	case filepath.IsAbs(name) || strings.HasPrefix(name, "~"):
		return "${file:" + name + "}"
	}
	return "${file:" + filepath.Join(filepath.Dir(f.Path), name) + "}"
}

// InputVariable names the variable that stands in for one of VS Code's prompts.
func InputVariable(id string) string {
	return "WICKET_INPUT_" + strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, strings.ToUpper(id))
}

// editorVariable returns how an editor's file refers to a variable: by the
// prompt that it stands in for, if the file has that.
func (f *File) editorVariable(name string) string {
	for _, input := range f.Root.Get("inputs").Items() {
		if id := input.Get("id"); id != nil && InputVariable(id.Text) == name {
			return "${input:" + id.Text + "}"
		}
	}
	return "${env:" + name + "}"
}
