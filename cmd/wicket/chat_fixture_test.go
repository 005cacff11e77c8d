package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// A folder is a project on a desk. All of a desk's folders use one data folder.
type folder struct {
	desk
	dir, config string
}

// folder makes a working directory, to be used with the config that has the given name and text.
func (d desk) folder(name, configName, config string) folder {
	f := folder{d, filepath.Join(d.home, name), filepath.Join(d.home, configName)}
	f.write("../"+configName, config)
	f.write("notes.txt", "notes of "+name)
	return f
}

func (f folder) write(name, content string) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		f.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600); err != nil {
		f.t.Fatal(err)
	}
}

// read returns "" for a file that is not there.
func (f folder) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(f.dir, name))
	return string(content)
}

func (f folder) command(args ...string) *exec.Cmd {
	cmd := exec.Command("wicket", append([]string{"--config", f.config}, args...)...)
	cmd.Dir, cmd.Env = f.dir, cleanEnv(f.home)
	return cmd
}

// run returns all that a command prints, whether or not it fails.
func (f folder) run(args ...string) string {
	out, _ := f.command(args...).CombinedOutput()
	return string(out)
}

// A chat calls a tool, and returns the text of its reply.
type chat func(tool, arguments string) string

// call runs an operation through call_tool.
func (c chat) call(name, arguments string) string {
	return c("call_tool", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, arguments))
}

// chat starts a client's own Wicket over stdio.
func (f folder) chat(flags ...string) chat {
	server := f.command(append([]string{"serve"}, flags...)...)
	requests, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _, _ = requests.Close(), server.Wait() })
	replies := bufio.NewReader(stdout)
	exchange := func(request string) string {
		_, _ = io.WriteString(requests, request+"\n")
		for {
			line, err := replies.ReadBytes('\n')
			if err != nil {
				f.t.Fatalf("no reply to %s: %v", request, err)
			}
			if rawjson.Get(line, "id") != nil {
				return allText(line)
			}
		}
	}
	exchange(teamInitialize)
	return func(tool, arguments string) string { return exchange(teamCall(tool, arguments)) }
}

// chat returns a token's calls, which carry the given headers.
func (r *teamReplica) chat(token string, headers ...string) chat {
	return func(tool, arguments string) string {
		return allText([]byte(r.send("/mcp", token, teamCall(tool, arguments), headers...).body))
	}
}

// allText returns the text blocks of a reply, or else the reply itself.
func allText(reply []byte) string {
	var texts []string
	for block := range rawjson.Elements(rawjson.Get(reply, "result", "content")) {
		texts = append(texts, rawjson.Text(rawjson.Get(block, "text")))
	}
	return cmp.Or(strings.Join(texts, "\n"), string(reply))
}

// pendingID returns the id that a reply tells the user to approve.
func pendingID(t *testing.T, reply string) string {
	t.Helper()
	found := regexp.MustCompile(`wicket approve (\w+)`).FindStringSubmatch(reply)
	if found == nil {
		t.Fatalf("nobody is asked: %s", reply)
	}
	return found[1]
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.1500s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %.1500s", part, text)
		}
	}
}
