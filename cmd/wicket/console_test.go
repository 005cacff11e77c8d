package main

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// A desk is one user's folders, with a config.
type desk struct {
	t    *testing.T
	home string
}

func newDesk(t *testing.T, config string) desk {
	d := desk{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(d.home, "config.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command("wicket", append(args, "--config", "config.json")...)
	cmd.Dir, cmd.Env = d.home, cleanEnv(d.home)
	return cmd
}

// want runs wicket, whose output must hold text.
func (d desk) want(text string, args ...string) {
	d.t.Helper()
	if out, _ := d.command(args...).CombinedOutput(); !strings.Contains(string(out), text) {
		d.t.Fatalf("wicket %q: %s lacks %s", args, out, text)
	}
}

// console starts the console and returns its address.
func (d desk) console(flags ...string) string {
	cmd := d.command(append([]string{"ui", "--no-browser"}, flags...)...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		d.t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { stop(cmd) })
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		d.t.Fatal(err)
	}
	return strings.TrimSpace(address)
}

func TestTheConsoleAnswersOnlyItsOwnPages(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{}`)
	d.want(`"ok":true`, "call", "memory/add", `{"body":"kept"}`)
	address := d.console()
	first, _ := url.Parse(address)
	for name, c := range map[string]struct {
		address, header, value string
		want                   int
	}{
		"no token":        {"http://" + first.Host + "/", "", "", http.StatusUnauthorized},
		"a wrong token":   {"http://" + first.Host + "/WRONG/", "", "", http.StatusUnauthorized},
		"another site":    {address, "Sec-Fetch-Site", "cross-site", http.StatusForbidden},
		"another origin":  {address, "Origin", "http://localhost:1", http.StatusForbidden},
		"a borrowed name": {address, "Host", "rebound.example:80", http.StatusForbidden},
	} {
		request, _ := http.NewRequest(http.MethodPost, c.address+"workspace", strings.NewReader("domain=memory&id=1&action=delete"))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if c.header == "Host" {
			request.Host = c.value
		} else if c.header != "" {
			request.Header.Set(c.header, c.value)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%s: %s %s", name, response.Status, body)
		}
	}
	d.want("kept", "call", "memory/list")
}

func TestAPersonWorksTheConsoleByKeyboard(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"domains":["memory","tasks","docs"],"mcpServers":{"gone":{"command":"./absent"}},"profiles":{"careful":{"ask":["tasks"]}}}`)
	const markup = `<img src=x onerror=alert(1)>`
	d.want(`"ok":true`, "call", "memory/add", `{"title":"`+markup+`","body":"\nfirst\nsecond"}`)
	d.want("wicket approve", "call", "--profile", "careful", "tasks/upsert", `{"title":"Ship it"}`)
	b := d.browse()

	b.open("").awaits("failed").shows("gone", "memory", "built in")
	b.press(`nav a[href="./tools"]`, kb.Enter).shows("find_tool", "call_tool")
	b.press(`[name=query]`, "delete a task"+kb.Enter).shows("tasks/delete", "The exact reply")
	b.press(`.rows a`, kb.Enter).shows(`"ifVersion"`)

	b.press(`nav a[href="./approvals"]`, kb.Enter).shows("Run tasks/upsert", "Ship it")
	b.press(`[value=approved]`, kb.Enter).shows("is approved", "Nothing is waiting")
	d.want(`"ok":true`, "call", "--profile", "careful", "tasks/upsert", `{"title":"Ship it"}`)

	b.press(`nav a[href="./workspace"]`, kb.Enter).shows(markup)
	b.press(`.rows a`, kb.Enter).shows("Body")
	b.press(`textarea`, kb.PageDown+kb.End+" and third"+kb.Tab+kb.Enter).shows("Saved.")
	d.want(`"body":"\nfirst\nsecond and third"`, "call", "memory/get", `{"id":1}`)
	b.press(`[value=delete]`, kb.Enter).shows("Deleted.", "Nothing here")
	b.press(`[value=restore]`, kb.Enter).shows("Restored.", markup)

	b.press(`nav a[href="./activity"]`, kb.Enter).shows("memory/restore", "console")
	b.press(`[name=tool]`, "tasks"+kb.Enter).shows("tasks/upsert", "held")
}

func TestTheConsoleOffersOnlyWhatItsProfileAllows(t *testing.T) {
	t.Parallel()
	d := newDesk(t, `{"domains":["memory","tasks","docs"],"mcpServers":{"off":{"command":"mcptest","disabled":true}},
		"profiles":{"careful":{"ask":["tasks"]},"reader":{"allow":["memory:read","tasks:read"]}}}`)
	d.want(`"ok":true`, "call", "memory/add", `{"body":"Tea at four."}`)
	d.want("wicket approve", "call", "--profile", "careful", "tasks/upsert", `{"title":"Ship it"}`)
	b := d.browse("--profile", "reader")

	b.open("").lacks("disabled")
	b.open("workspace").shows("Tea at four.").lacks("docs", "Delete")
	b.click(`.rows a`).shows("Tea at four.").lacks("Save", "Delete")
	b.open("approvals").shows("you can only reject it").wants(`!document.querySelector("[value=approved]")`)
	b.click(`[value=rejected]`).shows("is rejected")
}
