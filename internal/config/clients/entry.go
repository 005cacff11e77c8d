package clients

import (
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"wicket.example/wicket/internal/config/document"
)

// An Entry is one server in a file.
type Entry struct {
	Server
	// Name is the entry's key, less the characters that mean something in a scope.
	Name string
	Node *document.Node
	// Project is the folder of the project that the entry belongs to, if any.
	Project string
	// Unusable, if set, says what the entry asks for that only its client can do.
	Unusable error
	// Ignored are the keys that mean nothing to Wicket or to any client it knows.
	Ignored []*document.Node

	client     Client
	timeoutKey string // under which the file has Timeout
	faults     []error
}

// DomainName returns the name under which Wicket serves the server with this key.
func DomainName(key string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("/:*?[]{}", r) || r < ' ' {
			return '-'
		}
		return r
	}, strings.TrimSpace(key))
}

func (f *File) readEntry(n *document.Node, project string) (*Entry, error) {
	e := &Entry{Name: DomainName(n.Key), Node: n, Project: project, client: f.Client}
	if e.Name == "" {
		return nil, n.Errorf("a server needs a name")
	}
	e.members(n, e.read)
	switch {
	case e.Command != "" && e.URL != "":
		e.unusable(n, `has both "command" and "url"; keep one`)
	case e.Command == "" && e.URL == "":
		e.unusable(n, `has no "command" or "url"`)
	}
	untyped := n.Get("type") == nil && n.Get("transportType") == nil && n.Get("transport") == nil
	if e.client == Cline && e.URL != "" && untyped {
		e.Type = "sse"
	}
	if e.client == OpenCode && e.Cwd != "" && !filepath.IsAbs(e.Cwd) && !strings.HasPrefix(e.Cwd, "{") {
		e.Cwd = "${workspaceFolder}/" + e.Cwd
	}
	if (e.Command != "" || e.HeadersHelper != "") && e.Cwd == "" {
		e.Cwd = project
	}
	e.Server = e.Rewrite(func(field, text string) string { return f.portable(text, field, project) })
	return e, document.Join(e.faults)
}

// read takes in one key of an entry, under any client's name for it.
func (e *Entry) read(n *document.Node) {
	switch n.Key {
	case "command":
		e.readCommand(n)
	case "path":
		if e.Node.Get("command", "path") == n {
			e.Command = e.text(n)
		}
	case "args":
		e.Args = e.list(n)
	case "env", "environment":
		e.members(n, func(v *document.Node) { put(&e.Env, v.Key, e.text(v)) })
	case "env_vars": // Codex: passed on if set
		for _, v := range n.Children {
			if name := v.Get("name"); name != nil {
				v = name
			}
			if name := e.text(v); e.Node.Get("env", name) == nil {
				put(&e.Env, name, "${"+name+":-}")
			}
		}
	case "envFile":
		e.EnvFile = e.text(n)
	case "cwd":
		e.Cwd = e.text(n)
	case "url", "serverUrl":
		if e.Node.Get("httpUrl") == nil {
			e.URL = e.text(n)
		}
	case "httpUrl":
		e.URL = e.text(n)
	case "type", "transport", "transportType":
		if n.Kind == document.Object { // Cline
			e.members(n, e.read)
			return
		}
		e.readType(n)
	case "headers", "http_headers":
		e.members(n, func(h *document.Node) { put(&e.Headers, h.Key, e.text(h)) })
	case "env_http_headers":
		e.members(n, func(h *document.Node) { put(&e.Headers, h.Key, "${"+e.text(h)+":-}") })
	case "headersHelper", "http_headers_helper":
		e.HeadersHelper = e.text(n)
	case "bearer_token_env_var":
		put(&e.Headers, "Authorization", "Bearer ${"+e.text(n)+"}")
	case "oauth", "auth", "oauthClient":
		// Cline keeps its own tokens under "oauth".
		if n.Kind == document.Object && (e.client != Cline || n.Key != "oauth") {
			e.members(n, e.readOAuth)
		}
	case "scopes", "oauthScopes", "oauthClientId", "oauth_resource":
		e.readOAuth(n)
	case "description":
		e.Description = e.text(n)
	case "timeout", "tool_timeout_sec", "timeoutSeconds":
		e.readTimeout(n)
	case "includeTools", "enabledTools", "enabled_tools", "allowedTools":
		e.IncludeTools = e.list(n)
	case "tools": // a list in Copilot's files, and settings for single tools in others
		if n.Kind == document.List {
			e.IncludeTools = e.list(n)
		}
	case "excludeTools", "disabledTools", "disabled_tools":
		e.ExcludeTools = append(e.ExcludeTools, e.list(n)...)
	case "disabled":
		e.Disabled = e.flag(n) || e.Disabled
	case "enabled":
		e.Disabled = !e.flag(n) || e.Disabled
	case "onlyIn":
		e.OnlyIn = e.text(n)
	case "shared":
		e.Shared = e.flag(n)
	default:
		e.readForeign(n)
	}
}

func (e *Entry) readCommand(n *document.Node) {
	switch n.Kind {
	case document.Object: // older Zed
		e.members(n, e.read)
	case document.List: // OpenCode
		if e.Node.Get("args") != nil {
			e.fault(n.Errorf(`is a list, so put what "args" holds in it`))
		}
		if words := e.list(n); len(words) > 0 {
			e.Command, e.Args = words[0], words[1:]
		}
	default:
		e.Command = e.text(n)
	}
}

// readForeign takes in a key that Wicket has no use for.
func (e *Entry) readForeign(n *document.Node) {
	switch n.Key {
	case "sandboxEnabled", "tcp", "authProviderType", "experimental_environment", "environment_id":
		// Without these the server would run with less protection, or in another place.
		if !slices.Contains([]string{"", "false", "dynamic_discovery", "local"}, n.Text) {
			e.unusable(n, "only the client can do this")
		}
	case "autoApprove", "alwaysAllow", "alwaysLoad", "trust", "source", "settings", "gallery", "version", "dev", "name",
		"required", "startup_timeout_sec", "startup_timeout_ms", "default_tools_approval_mode",
		"supports_parallel_tool_calls", "remote", "sandbox", "omit_tools_from", "deferTools", "disableToolCache",
		"displayName", "oauthPublicClient", "metadata", "remoteConfigured", "forceAllToolsEager":
	default:
		e.unknown(n, "command", "args", "env", "envFile", "cwd", "url", "type", "headers", "headersHelper", "oauth",
			"description", "timeout", "includeTools", "excludeTools", "enabledTools", "disabledTools",
			"disabled", "enabled", "shared", "onlyIn")
		if looksLikeLimit(n) {
			e.unusable(n, `looks like a limit that would not be kept; write "includeTools" or "excludeTools"`)
		}
	}
}

// looksLikeLimit reports whether an unknown key seems to restrict the server's tools.
func looksLikeLimit(n *document.Node) bool {
	key := strings.ToLower(n.Key)
	if n.Kind != document.List || isRemark(key) || strings.Contains(key, "approv") {
		return false
	}
	return strings.Contains(key, "tool") || key == "allow" || key == "deny" || key == "ask"
}

func (e *Entry) readOAuth(n *document.Node) {
	switch n.Key {
	case "clientId", "client_id", "CLIENT_ID", "oauthClientId":
		e.OAuth.ClientID = e.text(n)
	case "clientSecret", "client_secret", "CLIENT_SECRET":
		e.OAuth.ClientSecret = e.text(n)
	case "scopes", "scope", "oauthScopes":
		if n.Kind == document.String {
			e.OAuth.Scopes = strings.Fields(n.Text)
		} else {
			e.OAuth.Scopes = e.list(n)
		}
	case "callbackPort", "callback_port":
		port, err := strconv.ParseUint(e.text(n), 10, 16)
		if err != nil {
			e.fault(n.Errorf("must be a port, from 0 to 65535"))
		}
		e.OAuth.CallbackPort = int(port)
	case "redirectUri":
		if address, err := url.Parse(e.text(n)); err == nil {
			e.OAuth.CallbackPort, _ = strconv.Atoi(address.Port())
		}
	case "issuer":
		e.OAuth.Issuer = e.text(n)
	case "assumePkce":
		e.OAuth.AssumePKCE = e.flag(n)
	case "resource", "oauth_resource":
		e.OAuth.Resource = e.text(n)
	case "enabled":
	default:
		e.unknown(n, "clientId", "clientSecret", "scopes", "callbackPort", "issuer", "assumePkce", "resource")
	}
}

func (e *Entry) readType(n *document.Node) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(e.text(n))) {
	case "sse":
		e.Type = "sse"
	case "", "stdio", "local", "http", "streamablehttp", "remote":
	default:
		e.unusable(n, strconv.Quote(n.Text)+" is not one of stdio, http, sse")
	}
}

// Timeout reads the "timeout" of an entry in Wicket's own config.
func Timeout(n *document.Node) (time.Duration, error) {
	var e Entry
	e.readTimeout(n)
	limit, _ := time.ParseDuration(e.Timeout) // a fault is among the entry's
	return limit, document.Join(e.faults)
}

// readTimeout reads a time, or a number. Some clients count seconds and some
// milliseconds, and nobody means to allow a call less than a second.
func (e *Entry) readTimeout(n *document.Node) {
	text := e.text(n)
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		if number >= 1000 && !e.client.countsSeconds(n.Key) {
			number /= 1000
		}
		text = strconv.FormatFloat(number, 'f', -1, 64) + "s"
	}
	if limit, err := time.ParseDuration(text); err != nil || limit < 0 {
		e.fault(n.Errorf(`must be a time, such as "90s" or "5m"`))
	}
	e.Timeout = text
	e.timeoutKey = n.Key
}

// countsSeconds reports whether the number under a key for a time limit is seconds, and not milliseconds.
func (c Client) countsSeconds(key string) bool { return key != "timeout" || c == Cline || c == Zed }

func (e *Entry) members(n *document.Node, read func(*document.Node)) {
	if e.fault(n.Expect(document.Object)) {
		return
	}
	for _, member := range n.Children {
		if member.Kind != document.Null {
			read(member)
		}
	}
}

// text reads a string. People leave the quotes off ports and switches.
func (e *Entry) text(n *document.Node) string {
	if n.Kind != document.Number && n.Kind != document.Bool {
		e.fault(n.Expect(document.String))
	}
	return n.Text
}

func (e *Entry) list(n *document.Node) []string {
	texts := []string{}
	if !e.fault(n.Expect(document.List)) {
		for _, item := range n.Children {
			texts = append(texts, e.text(item))
		}
	}
	return texts
}

func (e *Entry) flag(n *document.Node) bool {
	return !e.fault(n.Expect(document.Bool)) && n.Text == "true"
}

// unknown refuses a key that looks like a slip for a known one, and ignores any other.
func (e *Entry) unknown(n *document.Node, known ...string) {
	if !isRemark(n.Key) && !e.fault(n.Misspells(known)) {
		e.Ignored = append(e.Ignored, n)
	}
}

// fault records err, and reports whether there was one.
func (e *Entry) fault(err error) bool {
	if err != nil {
		e.faults = append(e.faults, err)
	}
	return err != nil
}

func (e *Entry) unusable(n *document.Node, why string) {
	if e.Unusable == nil {
		e.Unusable = n.Errorf("%s", why)
	}
}

func put(into *map[string]string, key, value string) {
	if *into == nil {
		*into = map[string]string{}
	}
	(*into)[key] = value
}
