package upstream

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/upstream/child"
)

// lineageVariable lists a digest of the servers of each Wicket above a process.
// A Wicket that finds its own there was started by itself, through some wrapper.
const lineageVariable = "WICKET_LINEAGE"

func lineageOf(configs []Config) string {
	digest := sha256.New()
	for _, c := range configs {
		fmt.Fprintf(digest, "%q %q %q\n", c.Name, c.Command, c.Args)
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

func descendsFrom(lineage string) bool { return strings.Contains(os.Getenv(lineageVariable), lineage) }

// environment returns Wicket's own, less the secrets, plus a server's variables.
func (p *Pool) environment(c Config) []string {
	p.mu.Lock()
	secrets, lineage := p.secrets, p.lineage
	p.mu.Unlock()
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(secrets, func(secret string) bool { return child.SameName(secret, name) })
	})
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		env = append(env, name+"="+c.Env[name])
	}
	return append(env, lineageVariable+"="+strings.TrimSpace(os.Getenv(lineageVariable)+" "+lineage))
}

func (c Config) equal(other Config) bool {
	if fmt.Sprint(c.Broken) != fmt.Sprint(other.Broken) {
		return false
	}
	c.Broken, other.Broken = nil, nil
	return reflect.DeepEqual(c, other)
}
