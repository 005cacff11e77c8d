package upstream

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
)

const (
	plainClient = `{}`
	formClient  = `{"elicitation":{}}`
	pageClient  = `{"extensions":{"io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}}}`
)

// chats runs one Wicket after another on the same data.
type chats struct {
	t           *testing.T
	dir, starts string
	config      Config
}

func newChats(t *testing.T, flags ...string) chats {
	c := chats{t: t, dir: t.TempDir(), starts: filepath.Join(t.TempDir(), "starts")}
	c.config = testServer("s", append(flags, "-starts", c.starts)...)
	return c
}

// sees reports whether a client has a tool, and whether the server had to be started to find out.
func (c chats) sees(capabilities, tool string) (seen, started bool) {
	before := lines(c.starts)
	f := start(c.t, Options{Dir: c.dir}, c.config)
	defer f.Close()
	f.Greet("local", &mcp.Client{Capabilities: jsontext.Value(capabilities), Sole: true})
	return f.operation("s/"+tool) != nil, lines(c.starts) > before
}

func (c chats) expect(capabilities, tool string, wantStart bool) {
	c.t.Helper()
	if seen, started := c.sees(capabilities, tool); !seen || started != wantStart {
		c.t.Errorf("a client with %s: sees %s: %v; the server was started: %v", capabilities, tool, seen, started)
	}
}

// atTerminal saves the catalog with no client, as import does.
func (c chats) atTerminal() {
	p := New([]Config{c.config}, Options{Dir: c.dir})
	defer p.Close()
	p.Wait(c.t.Context())
}

func TestACatalogSavedForOneClientHidesNothingFromAnother(t *testing.T) {
	t.Parallel()
	c := newChats(t, "-adapts")
	c.atTerminal()
	f := start(t, Options{Dir: c.dir}, c.config)
	client := &mcp.Client{Capabilities: jsontext.Value(plainClient), Sole: true}
	f.Greet("local", client)
	f.as("local", client).pid("s")
	f.Close()

	c.expect(plainClient, "without_form", false)
	c.expect(formClient, "with_form", true)
	c.expect(formClient, "with_form", false)
	c.expect(plainClient, "without_form", true)
}

func TestAServerThatListsAlikeIsStartedOnceForEachKindOfClient(t *testing.T) {
	t.Parallel()
	c := newChats(t)
	c.atTerminal()
	c.expect(plainClient, "echo", false)
	c.expect(formClient, "echo", false)
	c.expect(pageClient, "echo", true) // a terminal draws no pages
	for _, client := range []string{plainClient, pageClient, formClient} {
		c.expect(client, "echo", false)
	}
}

func TestACatalogThatNamesNoClientsStillOpens(t *testing.T) {
	t.Parallel()
	c := newChats(t)
	c.atTerminal()
	path := catalogPath(c.dir, c.config)
	saved, _ := os.ReadFile(path)
	old := regexp.MustCompile(`,"clients":\[[^]]*]`).ReplaceAll(saved, nil)
	if err := os.WriteFile(path, old, 0o600); err != nil || bytes.Equal(old, saved) {
		t.Fatalf("could not take the clients out of %.200s: %v", saved, err)
	}
	c.expect(plainClient, "echo", false)
	c.expect(formClient, "echo", true)
	c.expect(formClient, "echo", false)
}
