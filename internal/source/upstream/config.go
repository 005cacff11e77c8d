// Package upstream turns MCP servers into domains: it connects to them,
// supervises them and relays calls.
package upstream

import "time"

// Config says how to reach one server. Its variables are already expanded.
type Config struct {
	Name        string
	Description string

	Command string
	Args    []string
	Env     map[string]string
	Dir     string

	URL     string
	Headers map[string]string
	// HeadersHelper is a shell command that prints further headers. It runs in Dir, with Env.
	HeadersHelper string
	// SSE asks for the old HTTP+SSE transport instead of trying the new one first.
	SSE   bool
	OAuth OAuth
	// Stored are the values of the stored secrets that the entry reads.
	Stored []string

	// Timeout limits one call; zero means the default.
	Timeout time.Duration
	// Shared lets all chats on the machine, or all HTTP callers, use one process.
	Shared bool
	// Broken, if set, is why this server cannot be started, such as a variable
	// that is not set. It affects no other server.
	Broken error
}

// OAuth holds what a login needs beyond what can be discovered.
type OAuth struct {
	ClientID     string   `json:"clientId"`
	ClientSecret string   `json:"clientSecret"`
	Scopes       []string `json:"scopes"`
	CallbackPort int      `json:"callbackPort"`
	// Issuer is accepted in the provider's metadata, though it is not the address where that was found.
	Issuer string `json:"issuer"`
	// AssumePKCE allows a provider whose metadata does not mention PKCE.
	AssumePKCE bool `json:"assumePkce"`
	// Resource replaces the name that the server gives itself. With "none", no resource is asked for.
	Resource string `json:"resource"`
}
