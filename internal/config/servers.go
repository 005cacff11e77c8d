package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joho/godotenv"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/storage/tilde"
)

func (c *Config) addServer(d *decoder, e *clients.Entry) {
	x := &expander{dir: cmp.Or(e.Project, d.dir)}
	off := e.Disabled || e.OnlyIn != "" && !worksIn(x.path(e.OnlyIn))
	if !off { // or else it is no reason to ask the keyring
		x.secrets = d.secrets
		d.fault(checkReferences(e))
	}
	server, err := resolve(e.Server, x)
	// Even a server that is off keeps its variables from the others.
	d.read = append(d.read, x.read...)
	d.files = append(d.files, x.files...)
	if off {
		c.Off = append(c.Off, e.Name)
	}
	if off || startsWicketOn(server, c.Path) {
		return
	}
	server.Name, server.Broken = e.Name, e.Unusable
	if server.Broken == nil && err != nil {
		server.Broken = mask(e.Node.Errorf("%w", err), x.stored)
	}
	c.Servers = append(c.Servers, server)
	if e.IncludeTools != nil || len(e.ExcludeTools) > 0 {
		c.Limits[e.Name] = &policy.Profile{
			Allow: toolScopes(e.Name, e.IncludeTools),
			Deny:  toolScopes(e.Name, e.ExcludeTools),
		}
	}
	c.Ignored = append(c.Ignored, e.Ignored...)
}

// worksIn reports whether the working directory is a folder, or is below it.
func worksIn(folder string) bool {
	dir, err := os.Getwd()
	for err == nil && !SameFile(dir, folder) {
		if dir == filepath.Dir(dir) {
			return false
		}
		dir = filepath.Dir(dir)
	}
	return err == nil
}

// Only returns the config with just the named servers and APIs on, in any letter case.
func (c *Config) Only(names ...string) (*Config, error) {
	narrow := *c
	narrow.Servers, narrow.APIs, narrow.Off = nil, nil, slices.Concat(c.Off, c.SourceNames())
	for _, name := range sortedSet(names) {
		if api, found := c.API(name); found {
			narrow.APIs = append(narrow.APIs, api)
			continue
		}
		domain := clients.DomainName(name)
		i := slices.IndexFunc(c.Servers, func(s upstream.Config) bool { return strings.EqualFold(s.Name, domain) })
		if i < 0 {
			return nil, noServer(name, c.SourceNames())
		}
		narrow.Servers = append(narrow.Servers, c.Servers[i])
	}
	return &narrow, nil
}

// ServerNames returns the names of the servers that are on.
func (c *Config) ServerNames() []string {
	names := make([]string, len(c.Servers))
	for i, server := range c.Servers {
		names[i] = server.Name
	}
	return names
}

// resolve expands an entry's variables and paths.
func resolve(written clients.Server, x *expander) (upstream.Config, error) {
	var faults []error
	var env map[string]string
	expand := func(inEnv bool) func(field, text string) string {
		return func(field, text string) string {
			if (field == "env") != inEnv {
				return text
			}
			// With "Authorization:${AUTH}" as an argument and AUTH in "env", a server
			// expands it itself, and the secret stays out of the process list.
			x.passed = func(name string) bool {
				own, set := env[name]
				return field == "args" && set && own != os.Getenv(name)
			}
			text, err := x.expand(text)
			faults = append(faults, err)
			return text
		}
	}
	s := written.Rewrite(expand(true))
	env = s.Env
	s = s.Rewrite(expand(false))

	server := upstream.Config{
		Description:   s.Description,
		Command:       tilde.Expand(s.Command),
		Args:          homeInArguments(s.Command, s.Args),
		Dir:           x.path(s.Cwd),
		URL:           strings.TrimSpace(s.URL),
		Headers:       s.Headers,
		HeadersHelper: s.HeadersHelper,
		SSE:           s.Type == "sse",
		Shared:        s.Shared,
		OAuth:         upstream.OAuth(s.OAuth),
	}
	server.Stored = sortedSet(x.stored)
	server.Timeout, _ = time.ParseDuration(s.Timeout) // checked when read
	// What is optional and unset is left out, not sent empty.
	maps.DeleteFunc(s.Headers, func(name, value string) bool { return value == "" && written.Headers[name] != "" })
	maps.DeleteFunc(s.Env, func(name, value string) bool { return value == "" && written.Env[name] == "${"+name+":-}" })
	var err error
	if written.URL != "" {
		err = checkURL(server.URL)
	}
	if err == nil && (written.URL == "" || written.HeadersHelper != "") {
		server.Env, err = environment(written, s, x)
	}
	return server, cmp.Or(firstOf(faults), err)
}

// firstOf picks one error, the same whatever order maps were walked in.
func firstOf(faults []error) error {
	faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil })
	if len(faults) == 0 {
		return nil
	}
	return slices.MinFunc(faults, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
}

func checkURL(address string) error {
	// The address is not quoted back, since it may hold a key.
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New(`"url" must be an address that starts with https:// or http://`)
	}
	return nil
}

// environment returns what a server's process gets on top of what it inherits.
func environment(written, s clients.Server, x *expander) (map[string]string, error) {
	env := map[string]string{}
	// No server inherits the variables that the config reads, but each may have its own.
	for _, name := range x.read {
		if value, set := os.LookupEnv(name); set && !isOrdinary(name) {
			env[name] = value
		}
	}
	if s.EnvFile != "" {
		text, err := x.readFile(s.EnvFile)
		if err != nil {
			return nil, fmt.Errorf("envFile: %w", err)
		}
		listed, err := parseEnvFile(text)
		if err != nil { // which quotes the file, secrets and all
			return nil, fmt.Errorf("envFile: %s must hold lines of NAME=VALUE", x.path(s.EnvFile))
		}
		maps.Copy(env, listed)
	}
	for name, value := range s.Env {
		if strings.HasPrefix(written.Env[name], "~") { // and not a secret that happens to start so
			value = homeInValue(value)
		}
		env[name] = value
	}
	return env, nil
}

// parseEnvFile expands ${NAME} alone. The library also takes the end of
// pa$WORD for a variable, and drops it.
func parseEnvFile(text string) (map[string]string, error) {
	const dollar = "\x00" // no value can hold one
	listed, err := godotenv.Unmarshal(strings.NewReplacer("${", "${", `\$`, `\$`, "$", dollar).Replace(text))
	for name, value := range listed {
		listed[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return listed, err
}

// toolScopes turns a client's list of tool names into scopes.
func toolScopes(server string, tools []string) []policy.Scope {
	if tools == nil {
		return nil
	}
	scopes := make([]policy.Scope, len(tools))
	for i, tool := range tools {
		scopes[i] = policy.ToolScope(server, clients.ToolName(tool))
	}
	return scopes
}

// isWicket reports whether a command line starts Wicket's server.
func isWicket(command string, args []string) bool {
	if !slices.Contains(args, "serve") {
		return false
	}
	self, _ := os.Executable()
	return programName(command) == "wicket" || command == self
}

// startsWicketOn reports whether a server is Wicket with the config at path.
func startsWicketOn(server upstream.Config, path string) bool {
	if !isWicket(server.Command, server.Args) {
		return false
	}
	flag := cmp.Or(lastValue(server.Args, "--config"), server.Env["WICKET_CONFIG"])
	if flag != "" && server.Dir != "" {
		flag = (&expander{dir: server.Dir}).path(flag)
	}
	other, err := Path(flag)
	return err == nil && SameFile(path, other)
}
