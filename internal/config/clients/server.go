package clients

import "strings"

// A Server is an entry of "mcpServers" as Wicket writes it, with its variables
// still unexpanded. Every client's form is read into this one.
type Server struct {
	Description string `json:"description,omitzero" jsonschema:"a few words on what the server is for"`

	Command string            `json:"command,omitzero" jsonschema:"the program to start"`
	Args    []string          `json:"args,omitempty" jsonschema:"its arguments"`
	Env     map[string]string `json:"env,omitempty" jsonschema:"variables to set for it"`
	EnvFile string            `json:"envFile,omitzero" jsonschema:"a .env file of further variables"`
	Cwd     string            `json:"cwd,omitzero" jsonschema:"the folder to start it in"`

	URL     string            `json:"url,omitzero" jsonschema:"the address of a remote server"`
	Type    string            `json:"type,omitzero" jsonschema:"sse for the old HTTP transport; stdio and http are implied"`
	Headers map[string]string `json:"headers,omitempty" jsonschema:"headers to send with each request"`
	OAuth   OAuth             `json:"oauth,omitzero" jsonschema:"a client registered beforehand, for wicket login"`
	// HeadersHelper is a line for a shell, which expands its variables itself.
	HeadersHelper string `json:"headersHelper,omitzero" jsonschema:"a shell command that prints further headers as a JSON object"`

	Timeout      string   `json:"timeout,omitzero" jsonschema:"the limit on one call: a time such as 90s, or a number, which is seconds below 1000 and milliseconds from there"`
	IncludeTools []string `json:"includeTools,omitzero" jsonschema:"the only tools that any caller may use"`
	ExcludeTools []string `json:"excludeTools,omitempty" jsonschema:"tools that no caller may use"`
	Shared       bool     `json:"shared,omitzero" jsonschema:"run one process for all chats on the machine, or for all HTTP callers"`
	OnlyIn       string   `json:"onlyIn,omitzero" jsonschema:"a project's folder; the server is off for a Wicket that is started outside it"`
	Disabled     bool     `json:"disabled,omitzero" jsonschema:"keep the entry but do not use it"`
}

// ToolName returns the name in an item of a list of tools. Gemini CLI allows tool(arguments).
func ToolName(listed string) string {
	name, _, _ := strings.Cut(listed, "(")
	return name
}

// OAuth is what an authorization server was told of a client registered by hand.
type OAuth struct {
	ClientID     string   `json:"clientId,omitzero" jsonschema:"the client's id, or the https address of its metadata document"`
	ClientSecret string   `json:"clientSecret,omitzero" jsonschema:"the client's secret, if it has one"`
	Scopes       []string `json:"scopes,omitzero" jsonschema:"the scopes to ask for, in place of those that the server names"`
	CallbackPort int      `json:"callbackPort,omitzero" jsonschema:"the port of http://localhost:PORT/callback, if the client was registered with one"`
	Issuer       string   `json:"issuer,omitzero" jsonschema:"an issuer to accept in the provider's metadata, though it is not the provider's address"`
	AssumePKCE   bool     `json:"assumePkce,omitzero" jsonschema:"log in though the provider's metadata does not say that it supports PKCE"`
	Resource     string   `json:"resource,omitzero" jsonschema:"the resource to ask a token for, in place of the server's own name; none sends no resource"`
}

// Rewrite replaces each string that may hold variables. It tells change which
// field the string is in, by its JSON name.
func (s Server) Rewrite(change func(field, text string) string) Server {
	inMap := func(field string, old map[string]string) map[string]string {
		if old == nil {
			return nil
		}
		changed := make(map[string]string, len(old))
		for key, text := range old {
			changed[key] = change(field, text)
		}
		return changed
	}
	s.Env = inMap("env", s.Env)
	s.Headers = inMap("headers", s.Headers)
	var args []string
	for _, arg := range s.Args {
		args = append(args, change("args", arg))
	}
	s.Args = args
	s.Command = change("command", s.Command)
	s.URL = change("url", s.URL)
	s.Cwd = change("cwd", s.Cwd)
	s.EnvFile = change("envFile", s.EnvFile)
	s.OAuth.ClientID = change("oauth", s.OAuth.ClientID)
	s.OAuth.ClientSecret = change("oauth", s.OAuth.ClientSecret)
	return s
}
