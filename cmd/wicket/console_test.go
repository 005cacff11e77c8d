package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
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
func (d desk) console() string {
	cmd := d.command("ui", "--no-browser")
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

func browser(t *testing.T) context.Context {
	// Chrome comes first, since Ubuntu's chromium may be a stub that asks for a snap.
	path, err := exec.LookPath("google-chrome")
	if err != nil {
		path, err = exec.LookPath("chromium")
	}
	if err != nil {
		t.Skip("neither google-chrome nor chromium is on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestAPersonWorksTheConsoleByKeyboard(t *testing.T) {
	t.Parallel()
	ctx := browser(t)
	d := newDesk(t, `{"domains":["memory","tasks","docs"],"mcpServers":{"gone":{"command":"./absent"}},"profiles":{"careful":{"ask":["tasks"]}}}`)
	const markup = `<img src=x onerror=alert(1)>`
	d.want(`"ok":true`, "call", "memory/add", `{"title":"`+markup+`","body":"\nfirst\nsecond"}`)
	d.want("wicket approve", "call", "--profile", "careful", "tasks/upsert", `{"title":"Ship it"}`)
	address := d.console()

	// follow does something that loads a page, which must show all of texts.
	follow := func(action chromedp.Action[chromedp.Void], texts ...string) {
		t.Helper()
		if _, err := chromedp.RunResponse(ctx, action); err != nil {
			t.Fatal(err)
		}
		shown, err := chromedp.Run(ctx, chromedp.Text(chromedp.CSS("body")))
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				t.Fatalf("the page lacks %q:\n%s", text, shown)
			}
		}
	}
	press := func(selector, keys string) chromedp.Action[chromedp.Void] {
		return chromedp.SendKeys(chromedp.CSS(selector), keys)
	}

	follow(chromedp.Navigate(address), "gone", "failed", "memory", "built in")
	follow(press(`nav a[href="./tools"]`, kb.Enter), "find_tool", "call_tool")
	follow(press(`[name=query]`, "delete a task"+kb.Enter), "tasks/delete(")

	follow(press(`nav a[href="./approvals"]`, kb.Enter), "Run tasks/upsert", "Ship it")
	follow(press(`[value=approved]`, kb.Enter), "is approved", "Nothing is waiting")
	d.want(`"ok":true`, "call", "--profile", "careful", "tasks/upsert", `{"title":"Ship it"}`)

	follow(press(`nav a[href="./workspace"]`, kb.Enter), markup)
	follow(press(`.rows a`, kb.Enter), "Body")
	follow(press(`textarea`, kb.PageDown+kb.End+" and third"+kb.Tab+kb.Enter), "Saved.")
	d.want(`"body":"\nfirst\nsecond and third"`, "call", "memory/get", `{"id":1}`)
	follow(press(`[value=delete]`, kb.Enter), "Deleted.", "Nothing here")
	follow(press(`[value=restore]`, kb.Enter), "Restored.", markup)

	follow(press(`nav a[href="./activity"]`, kb.Enter), "memory/restore", "console")
	follow(press(`[name=tool]`, "tasks"+kb.Enter), "tasks/upsert", "denied")
}
