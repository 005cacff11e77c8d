package clients

import (
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Launcher is a client's entry that starts Wicket.
type Launcher struct {
	client  Client
	command string
	args    []string
	// settings are its other keys.
	settings map[string]jsontext.Value
}

// Launcher returns the entry, in the client's form, that runs a command and hands it the
// named variables. It keeps the other settings of an earlier entry, which may be nil.
func (f *File) Launcher(command string, args, variables []string, earlier *Entry) *Launcher {
	l := &Launcher{client: f.Client, command: command, args: args, settings: map[string]jsontext.Value{}}
	if earlier != nil {
		for _, n := range slices.Concat(earlier.Node.Get("transport").Items(), earlier.Node.Children) {
			if !slices.Contains([]string{"type", "command", "args", "transport"}, n.Key) {
				l.settings[n.Key] = n.JSON()
			}
		}
	}
	if f.Client == Copilot && l.settings["tools"] == nil {
		Set(l, "tools", []string{"*"})
	}
	for _, name := range variables {
		f.passOn(l, name)
	}
	return l
}

// Get returns one of a launcher's settings, or the zero value if it has none of that type.
func Get[T any](l *Launcher, key string) T {
	var value T
	if json.Unmarshal(l.settings[key], &value) != nil {
		return *new(T)
	}
	return value
}

// Set gives a launcher a setting. An empty value takes the setting away.
func Set[T any](l *Launcher, key string, value T) {
	text, _ := json.Marshal(value, json.Deterministic(true)) // settings are plain data
	l.settings[key] = text
	if slices.Contains([]string{`""`, "[]", "{}", "false"}, string(text)) {
		delete(l.settings, key)
	}
}

// passOn names a variable in the entry, for the clients that pass on only those.
func (f *File) passOn(l *Launcher, name string) {
	env := Get[map[string]jsontext.Value](l, "env")
	if env[name] != nil {
		return
	}
	var reference string
	switch f.Client {
	case Codex:
		names, quoted := Get[[]jsontext.Value](l, "env_vars"), jsontext.Value(`"`+name+`"`)
		if !slices.ContainsFunc(names, func(other jsontext.Value) bool { return slices.Equal(other, quoted) }) {
			Set(l, "env_vars", append(names, quoted))
		}
		return
	case Gemini, Copilot, Kiro:
		reference = "${" + name + "}"
	case Cursor, Windsurf, VSCode:
		reference = f.editorVariable(name)
	default:
		// The rest pass on everything, or have no way to name a variable. Cline's
		// extension has one, but its terminal program would take that for the value.
		return
	}
	if env == nil {
		env = map[string]jsontext.Value{}
	}
	env[name], _ = jsontext.AppendQuote(nil, reference)
	Set(l, "env", env)
}

// WaitAsFor keeps the client waiting for Wicket at least as long as it did for an entry. The limit then
// covers all of Wicket's servers, so it is never set below any client's default. Wicket keeps each server's own.
func (l *Launcher) WaitAsFor(e *Entry) {
	const shortestDefault, longestDefault = time.Minute, 10 * time.Minute
	limit, _ := time.ParseDuration(e.Timeout) // it is zero if the entry has none
	if limit <= shortestDefault {
		return
	}
	unit := time.Millisecond
	if l.client.countsSeconds(e.timeoutKey) {
		unit = time.Second
	}
	needed := float64(max(limit, longestDefault) / unit)
	if Get[float64](l, e.timeoutKey) < needed {
		Set(l, e.timeoutKey, needed)
	}
}

// LoadAtOnce keeps a client that searches tools from hiding the named ones, which stand
// for many and so could not be found by what they do. With no names it leaves that to the client.
func (l *Launcher) LoadAtOnce(tools []string) {
	switch l.client {
	case Codex:
		omitted := Get[[]string](l, "omit_tools_from")
		omitted = slices.DeleteFunc(omitted, func(list string) bool { return list == "deferred" })
		if len(tools) > 0 {
			omitted = append(omitted, "deferred")
		}
		Set(l, "omit_tools_from", omitted)
	case Copilot:
		Set(l, "deferTools", "")
		if len(tools) > 0 {
			Set(l, "deferTools", "never")
		}
	case Antigravity:
		eager := map[string]map[string]bool{}
		for _, name := range tools {
			eager[name] = map[string]bool{"eager": true}
		}
		Set(l, "tools", eager)
	}
}

// MarshalJSON writes the entry as its client reads it.
func (l *Launcher) MarshalJSON() ([]byte, error) {
	kind := map[Client]string{ClaudeCode: "stdio", VSCode: "stdio", Copilot: "local", OpenCode: "local"}[l.client]
	if l.client == OpenCode {
		return json.Marshal(struct {
			Type     string                    `json:"type"`
			Command  []string                  `json:"command"`
			Settings map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // the library knows this option
		}{kind, append([]string{l.command}, l.args...), l.settings}, json.Deterministic(true))
	}
	return json.Marshal(struct {
		Type     string                    `json:"type,omitzero"`
		Command  string                    `json:"command"`
		Args     []string                  `json:"args"`
		Settings map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // the library knows this option
	}{kind, l.command, l.args, l.settings}, json.Deterministic(true))
}

// Matches reports whether an entry of the same file already does what l does.
func (l *Launcher) Matches(f *File, e *Entry) bool {
	same := func(a, b jsontext.Value) bool {
		a, b = a.Clone(), b.Clone()
		return a.Canonicalize() == nil && b.Canonicalize() == nil && slices.Equal(a, b)
	}
	written := f.Launcher(e.Command, e.Args, nil, e)
	return l.command == e.Command && slices.Equal(l.args, e.Args) && maps.EqualFunc(l.settings, written.settings, same)
}
