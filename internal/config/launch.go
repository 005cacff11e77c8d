package config

import (
	"os"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/gate/policy"
	"wicket.example/wicket/internal/gate/surface"
	"wicket.example/wicket/internal/source/upstream"
)

// A Launch is those flags of `wicket serve` that shape what one client gets.
type Launch struct {
	Profile   string
	Expose    surface.Mode
	Rules     policy.Rules
	NoScripts bool
}

const noScripts = "--no-scripts"

// launch returns the flags in args, with those that the target sets in their place.
func (p *planner) launch(args []string) (Launch, error) {
	launch := Launch{Profile: lastValue(args, "--profile"), Expose: surface.Mode(lastValue(args, "--expose"))}
	if p.target.Profile != nil {
		launch.Profile = *p.target.Profile
	}
	if p.target.Expose != nil {
		launch.Expose = *p.target.Expose
	}
	launch.NoScripts = p.target.Client.RunsScripts() || slices.Contains(args, noScripts)
	_, rules := cutFlag(args, "--rule")
	var err error
	launch.Rules, err = policy.ParseRules(rules)
	return launch, err
}

// into returns args with the launch's flags in place of their own.
func (l Launch) into(args []string) []string {
	args = withFlag(args, "--profile", l.Profile)
	args = withFlag(args, "--expose", string(l.Expose))
	args, _ = cutFlag(args, "--rule")
	if l.NoScripts && !slices.Contains(args, noScripts) {
		args = append(args, noScripts)
	}
	for _, rule := range l.Rules {
		args = append(args, "--rule", rule.String())
	}
	return args
}

// serveArgs returns the arguments that start Wicket. It keeps what the user added to an earlier entry.
func (p *planner) serveArgs(earlier *clients.Entry) []string {
	args := []string{"serve"}
	if earlier != nil && StartsWicket(earlier, p.cfg.Path) {
		args = slices.Clone(earlier.Args)
	} else if earlier != nil { // its rules are all that is left of the client's own
		_, rules := cutFlag(earlier.Args, "--rule")
		for _, rule := range rules {
			args = append(args, "--rule", rule)
		}
	}
	// A client may start Wicket with another environment, and so another config folder.
	if _, err := os.Stat(p.cfg.Path); err == nil {
		args = withFlag(args, "--config", p.cfg.Path)
	}
	if p.target.DataDir != "" {
		args = withFlag(args, "--data", p.target.DataDir)
	}
	return args
}

// variables returns those that the config reads and that are set.
func (p *planner) variables() []string {
	return slices.DeleteFunc(slices.Clone(p.cfg.Secrets), func(name string) bool { return os.Getenv(name) == "" })
}

// cutFlag returns args without a flag, and the values that it had.
func cutFlag(args []string, flag string) (rest, values []string) {
	for i := 0; i < len(args); i++ {
		value, joined := strings.CutPrefix(args[i], flag+"=")
		switch {
		case joined:
			values = append(values, value)
		case args[i] == flag && i+1 < len(args):
			i++
			values = append(values, args[i])
		default:
			rest = append(rest, args[i])
		}
	}
	return rest, values
}

func lastValue(args []string, flag string) string {
	if _, values := cutFlag(args, flag); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// withFlag returns args with a flag set, or without it if the value is empty.
func withFlag(args []string, flag, value string) []string {
	if lastValue(args, flag) == value {
		return args
	}
	args, _ = cutFlag(args, flag)
	if value == "" {
		return args
	}
	return append(args, flag, value)
}

// StartsWicket reports whether a client's entry starts Wicket with the config at path.
func StartsWicket(e *clients.Entry, path string) bool {
	return startsWicketOn(upstream.Config{Command: e.Command, Args: e.Args, Env: e.Env, Dir: e.Cwd}, path)
}

// EnvironmentOf returns the variables with which a client starts one of its
// entries, if the client itself is started with those of this process.
func EnvironmentOf(client clients.Client, e *clients.Entry) []string {
	env := client.Inherited()
	for name, text := range e.Env {
		if client != clients.ClaudeDesktop { // which knows no variables
			text, _ = (&expander{}).expand(text) // one that is unset is empty there too
		}
		if text != "" {
			env = append(env, name+"="+text)
		}
	}
	return env
}
