package replica

import (
	"crypto/rand"
	"net/url"
	"os/exec"
	"strings"

	"wicket.example/wicket/bench/harness"
)

// NewSchema returns the URL of an empty schema on a PostgreSQL server, and a function that drops it.
func NewSchema(server string) (address string, drop func()) {
	name := "bench_" + strings.ToLower(rand.Text())
	psql := func(statement string) { harness.Check(exec.Command("psql", server, "-c", statement).Run()) }
	psql("CREATE SCHEMA " + name)
	parsed := harness.Must(url.Parse(server))
	query := parsed.Query()
	query.Set("search_path", name)
	parsed.RawQuery = query.Encode()
	return parsed.String(), func() { psql("DROP SCHEMA " + name + " CASCADE") }
}
