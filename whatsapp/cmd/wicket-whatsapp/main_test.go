package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// No test here pairs a folder, and one that is not paired never dials WhatsApp.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"wicket-whatsapp": main}) }

func TestScripts(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "testdata"}) }

func TestOverHTTPEachTokenGetsItsOwnRights(t *testing.T) {
	for allow, wantSend := range map[string]bool{"read": false, "send": true} {
		dir := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		serve := exec.CommandContext(ctx, "wicket-whatsapp", "serve", "--http", ":0", "--allow", allow, "--data", dir)
		log, _ := serve.StderrPipe()
		if err := serve.Start(); err != nil {
			t.Fatal(err)
		}
		line, _ := bufio.NewReader(log).ReadString('\n')
		list := func(caller string) string {
			token, _ := os.ReadFile(filepath.Join(dir, caller+".token"))
			return listTools(t, regexp.MustCompile(`http://127\S+/mcp`).FindString(line), strings.TrimSpace(string(token)))
		}
		if got := list("nobody"); !strings.HasPrefix(got, "401") {
			t.Errorf("without a token: %s", got)
		}
		if got := list(reader); !strings.Contains(got, "search_messages") || strings.Contains(got, "send_message") {
			t.Errorf("the reader got %s", got)
		}
		if got := list(sender); !strings.Contains(got, "search_messages") || strings.Contains(got, "send_message") != wantSend {
			t.Errorf("with --allow %s, the sender got %s", allow, got)
		}
		cancel()
		_ = serve.Wait() // it was killed
	}
}

func listTools(t *testing.T, url, token string) string {
	const body = `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},
		"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"}}}}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{
		"Authorization":        {"Bearer " + token},
		"Content-Type":         {"application/json"},
		"Accept":               {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {"2026-07-28"},
		"Mcp-Method":           {"tools/list"},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%s %s", response.Status, reply)
}

// Go would let this module import Wicket's internal packages, since its path lies under Wicket's.
func TestItUsesOnlyWicketsPublicPackagesAndWhatsmeowInOnePlace(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{range .Imports}}{{$.ImportPath}} {{.}}{{"\n"}}{{end}}`, "../../...").Output()
	if err != nil || !strings.Contains(string(listed), "wicket/server") {
		t.Fatal(err, string(listed))
	}
	for line := range strings.Lines(string(listed)) {
		importer, imported, _ := strings.Cut(line, " ")
		isOutsideSeam := strings.HasPrefix(imported, "go.mau.fi/") && !strings.Contains(importer, "/internal/account")
		if strings.Contains(imported, "/wicket/internal") || isOutsideSeam {
			t.Errorf("%s imports %s", importer, imported)
		}
	}
}
