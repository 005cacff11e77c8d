package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
)

const careful = `"profiles":{"careful":{"ask":["db","*:destructive"]}}`

func TestAnApprovalHoldsOnlyForWhatItWasShownFor(t *testing.T) {
	t.Parallel()
	config := func(stage string) string {
		return fmt.Sprintf(`{"domains":["files","database"],"mcpServers":{"db":{"command":"mcptest","env":{"KEY":"%s-secret"}}},
			"databases":{"main":{"path":"%[1]s.db","writable":true}},%s}`, stage, careful)
	}
	d := newDesk(t, `{}`)
	staging := d.folder("one", "staging.json", config("staging"))
	production := d.folder("one", "production.json", config("production"))
	elsewhere := d.folder("two", "staging.json", config("staging"))
	staging.write("../staging.db", "")
	for _, c := range []struct {
		name, arguments, shown, done string
		other                        folder
	}{
		{"db/env", `{"name":"KEY"}`, "staging.json", "staging-secret", production},
		{"db/env", `{"name":"KEY"}`, "one", "staging-secret", elsewhere},
		{"database/exec", `{"database":"main","sql":"create table t(x)"}`, "staging.json", `"ok":true`, production},
		{"files/delete", `{"path":"notes.txt"}`, "one", `"ok":true`, elsewhere},
	} {
		call := []string{"call", "--profile", "careful", c.name, c.arguments}
		shown := c.other.run("approve", pendingID(t, staging.run(call...)), "--yes")
		holds(t, shown, string(filepath.Separator)+c.shown)
		lacks(t, shown, "secret")
		holds(t, c.other.run(call...), "needs a person's approval")
		holds(t, staging.run(call...), c.done)
	}
	holds(t, elsewhere.read("notes.txt"), "notes of two")
}

func TestAnApprovalHoldsOnlyForTheVariablesThatItsServerInherits(t *testing.T) {
	t.Parallel()
	here := newDesk(t, `{}`).folder("one", "c.json", `{"mcpServers":{"db":{"command":"mcptest"}},`+careful+`}`)
	call := func(variables ...string) string {
		command := here.command("call", "--profile", "careful", "db/env", `{"name":"STAGE"}`)
		command.Env = append(command.Env, variables...)
		out, _ := command.CombinedOutput()
		return string(out)
	}
	here.run("approve", pendingID(t, call("STAGE=staging", "TERM_SESSION_ID=1")), "--yes")
	holds(t, call("STAGE=production", "TERM_SESSION_ID=1"), "needs a person's approval")
	holds(t, call("STAGE=staging", "TERM_SESSION_ID=2"), "staging")
}

func TestACallThatAnEarlierReleaseLeftPendingIsApprovedForThePersonsProject(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	const config = `{"profiles":{"careful":{"ask":["files"]}}}`
	here, there := d.folder("here", "c.json", config), d.folder("there", "c.json", config)
	call := []string{"call", "--profile", "careful", "files/delete", `{"path":"notes.txt"}`}
	pendingID(t, here.run(call...))
	store := db.New(filepath.Join(d.home, "data"), "")
	defer store.Close()
	if _, err := store.Exec(t.Context(), `UPDATE approvals SET id = 'old', target = '', target_key = ''`); err != nil {
		t.Fatal(err)
	}
	holds(t, here.run("approve", "old", "--yes"), string(filepath.Separator)+"here", "old is approved")
	holds(t, there.run(call...), "needs a person's approval")
	holds(t, here.run(call...), `"ok":true`)
}

// approveForm returns what a browser sends for the Approve button of the one pending item.
func approveForm(t *testing.T, address string) url.Values {
	form := url.Values{"verdict": {"approved"}}
	page := fetch(t.Context(), http.MethodGet, address, nil)
	for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="(\w+)"`).FindAllStringSubmatch(page, -1) {
		form.Set(field[1], field[2])
	}
	return form
}

func fetch(ctx context.Context, method, address string, form url.Values) string {
	request, _ := http.NewRequestWithContext(ctx, method, address+"approvals", strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}

func TestReloadingTheConsoleApprovesNothingUnseen(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"profiles":{"careful":{"ask":["tasks"]}}}`)
	call := []string{"call", "--profile", "careful", "tasks/upsert", `{"title":"Ship it"}`}
	d.want("wicket approve", call...)
	address := d.console()
	form := approveForm(t, address)
	d.want("wicket approve", call...) // an agent that tries again does not spoil the page
	holds(t, fetch(t.Context(), http.MethodPost, address, form), "is approved")
	d.want(`"ok":true`, call...)
	d.want("wicket approve", call...)

	page := fetch(t.Context(), http.MethodPost, address, form)
	holds(t, page, "Ship it")
	lacks(t, page, "is approved")
	d.want("wicket approve", call...)
}

const tagOrders = `{"intent":"Tag","operations":[{"op":"create","at":"component/orders/metadata/tags/sql"}]}`

func modelConfig(dir string) string {
	return fmt.Sprintf(`{"model":{"dir":%q,"pack":"backstage"},"profiles":{"careful":{"ask":["model"]}}}`, dir)
}

func TestADoubleClickCommitsAChangeSetOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modelConfig("catalog"))
	f := folder{d, d.home, "config.json"}
	f.run("model", "init")
	pendingID(t, f.run("call", "model/change_set", tagOrders))
	address := d.console()
	form := approveForm(t, address)

	// Holding the journal keeps the commit waiting, as a large model does.
	busy, err := filetx.New(filepath.Join(d.home, "data")).Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	first, abandon := context.WithCancel(t.Context())
	abandoned := make(chan string)
	go func() { abandoned <- fetch(first, http.MethodPost, address, form) }()
	for !strings.Contains(f.run("approve"), "Nothing is pending") {
		continue
	}
	abandon()
	<-abandoned
	holds(t, fetch(t.Context(), http.MethodGet, address, nil), "Nothing is waiting")
	busy.Close()

	holds(t, fetch(t.Context(), http.MethodPost, address, form), "is approved")
	if got := f.read("catalog/catalog-info.yaml"); strings.Count(got, "- sql") != 1 {
		t.Errorf("the model is now:\n%s", got)
	}
}

func TestAChangeSetThatCannotBeWrittenFromHereStaysPending(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	agent := d.folder("one", "one.json", modelConfig("one/catalog"))
	other := d.folder("two", "two.json", modelConfig("two/catalog"))
	agent.run("model", "init")
	other.run("model", "init")
	id := pendingID(t, agent.run("call", "model/change_set", tagOrders))
	holds(t, other.run("approve", id, "--yes"), "stays pending", filepath.Join("one", "catalog"))

	// The person is not asked a second time, whatever their profile.
	holds(t, agent.run("approve", id, "--yes", "--profile", "careful"), `"committed"`)
	holds(t, agent.read("catalog/catalog-info.yaml"), "- sql")
	lacks(t, other.read("catalog/catalog-info.yaml"), "- sql")
}

func TestAKeyThatIsGivenTwiceIsRefused(t *testing.T) {
	t.Parallel()
	f := newDesk(t, `{}`).folder("one", "c.json", `{"mcpServers":{"up":{"command":"mcptest"}},"pin":["up/echo"]}`)
	agent := f.chat()
	for _, arguments := range []string{`{"a":1,"a":2}`, `{"a":1,"\u0061":2}`, `{"rows":[{"a":1,"a":2}]}`} {
		holds(t, agent.call("up/echo", arguments), "a: given twice")
		holds(t, agent("echo", arguments), "a: given twice")
	}
	holds(t, agent("call_tool", `{"name":"up/echo","a":1,"a":2}`), "a: given twice")
	holds(t, agent("call_tool", `{"name":"up/pid","name":"up/echo"}`), "name: given twice")
	lacks(t, agent.call("up/echo", `{"a":{"a":1},"b":{"a":2}}`), "given twice")
}
