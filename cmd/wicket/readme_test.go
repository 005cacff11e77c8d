//go:build unix

package main

// This file follows the README and each guide as a reader would: in one shell, from the root of the clone, with an
// empty home folder. A page tells it what to do through its fenced blocks.
//
//	```console            Each "$ " line is typed, and must print the lines below it. A line that ends in \ goes on.
//	```json config.json   The block is saved under that name, in the shell's folder.
//	```js examples/a.js   The block must equal that file of the clone.
//
// Other blocks are left alone. A command must succeed, unless its output has "ok":false. One that ends in & must
// start a server at 127.0.0.1:8080, for which a free port is put in.
//
// In output, … stands for any text in a line, or alone on a line for any lines. A date stands for any date, a run of
// spaces for any run, and /home/you for the home folder. An id of ten or more hex digits stands for the one that is
// printed, and later commands get that one.

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	cloneRoot    = "../.."
	shownHome    = "/home/you"
	shownAddress = "127.0.0.1:8080"
)

func TestTheReadmeAndTheGuidesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	guides, err := filepath.Glob(cloneRoot + "/docs/guides/*.md")
	if err != nil || len(guides) == 0 {
		t.Fatalf("found no guides: %v", err)
	}
	for _, path := range append(guides, cloneRoot+"/README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			steps := stepsOfPage(t, path)
			if len(steps) == 0 {
				t.Fatal("the page has no commands")
			}
			shell := newReaderShell(t)
			for _, step := range steps {
				shell.follow(step)
			}
		})
	}
}

// A pageStep is a command, and the output that a page shows for it.
type pageStep struct {
	command, output string
}

func stepsOfPage(t *testing.T, path string) []pageStep {
	fenced := regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$")
	var steps []pageStep
	for _, block := range fenced.FindAllStringSubmatch(textOfFile(t, path), -1) {
		language, file, body := block[1], block[2], block[3]
		switch {
		case language == "console":
			steps = append(steps, stepsOfTranscript(body)...)
		case strings.HasPrefix(file, "examples/"):
			if body != textOfFile(t, filepath.Join(cloneRoot, file)) {
				t.Errorf("the page's copy of %s differs from the file", file)
			}
		case file != "":
			steps = append(steps, pageStep{command: fmt.Sprintf("cat > %s <<'END'\n%sEND", file, body)})
		}
	}
	return steps
}

func stepsOfTranscript(transcript string) []pageStep {
	var steps []pageStep
	for _, part := range strings.Split("\n"+transcript, "\n$ ")[1:] {
		command, output, _ := strings.Cut(strings.ReplaceAll(part, "\\\n", ""), "\n")
		// The test's own binary is the one that go run would build.
		command = strings.Replace(command, "go run ./cmd/wicket", "wicket", 1)
		steps = append(steps, pageStep{command, output})
	}
	return steps
}

func textOfFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// A readerShell is the terminal of someone who follows a page.
type readerShell struct {
	t       *testing.T
	input   io.Writer
	output  *bufio.Reader
	home    string
	address string
	ids     map[string]string // from an id on the page to the one that was printed
}

func newReaderShell(t *testing.T) *readerShell {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	sh := exec.Command("sh")
	sh.Dir = cloneRoot
	sh.Env = append(append(cleanEnv(home), "TMPDIR="+home), offlineGoEnv(t)...)
	sh.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := sh.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := sh.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	sh.Stderr = sh.Stdout
	if err := sh.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// The shell's group holds any server that a failed page has left running.
		_ = syscall.Kill(-sh.Process.Pid, syscall.SIGKILL)
		_ = sh.Wait()
	})
	shell := &readerShell{t, input, bufio.NewReader(output), home, unusedAddress(t), map[string]string{}}
	// Otherwise the go command starts a process that may write to the home folder while the test removes it.
	shell.run("go telemetry off")
	return shell
}

// offlineGoEnv lets the go command build in an empty home folder, from the caches that built this test.
func offlineGoEnv(t *testing.T) []string {
	// A Go workspace reads the go.mod file of every module in the graph, and a plain build has fetched only some.
	if output, err := exec.Command("go", "mod", "graph").CombinedOutput(); err != nil {
		t.Fatalf("go mod graph: %v\n%s", err, output)
	}
	listed, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS").Output()
	if err != nil {
		t.Fatal(err)
	}
	values := strings.Split(string(listed), "\n")
	return []string{
		"GOCACHE=" + values[0],
		"GOMODCACHE=" + values[1],
		"GOFLAGS=" + values[2] + " -buildvcs=false",
		"GOPROXY=off",
	}
}

func unusedAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// follow types a step's command, and ends the test unless it prints what the page shows.
func (s *readerShell) follow(step pageStep) {
	command := strings.ReplaceAll(step.command, shownAddress, s.address)
	for shown, printed := range s.ids {
		command = strings.ReplaceAll(command, shown, printed)
	}
	output, succeeded := s.run(command)
	output = strings.NewReplacer(s.home, shownHome, s.address, shownAddress).Replace(output)

	pattern, ids := patternOfOutput(step.output)
	match := pattern.FindStringSubmatch(strings.TrimSpace(output) + "\n")
	if match == nil {
		s.t.Fatalf("$ %s\n%s\nThe page shows:\n%s", command, output, step.output)
	}
	if succeeded == strings.Contains(step.output, `"ok":false`) {
		s.t.Fatalf("$ %s\n%s\nIts exit code does not fit that output.", command, output)
	}
	for i, shown := range ids {
		s.ids[shown] = match[i+1]
	}
	if strings.HasSuffix(command, "&") {
		s.awaitServer()
	}
}

func (s *readerShell) run(command string) (output string, succeeded bool) {
	// A zero byte ends the output, and the exit code follows it.
	if _, err := fmt.Fprintf(s.input, "{ %s\n} </dev/null; printf '\\000%%d\\n' $?\n", command); err != nil {
		s.t.Fatal(err)
	}
	output, err := s.output.ReadString(0)
	if err != nil {
		s.t.Fatalf("$ %s\n%s\nThe shell ended: %v", command, output, err)
	}
	code, err := s.output.ReadString('\n')
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSuffix(output, "\x00"), code == "0\n"
}

func (s *readerShell) awaitServer() {
	deadline := time.Now().Add(time.Minute)
	for {
		connection, err := net.Dial("tcp", s.address)
		if err == nil {
			_ = connection.Close()
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("the server does not listen: %v", err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// patternOfOutput returns what matches a page's output, with a group for each of the ids that the page shows.
func patternOfOutput(shown string) (pattern *regexp.Regexp, ids []string) {
	const date = `\d{4}-\d\d-\d\d(?:[ T][\d:]+)?`
	varying := regexp.MustCompile(`(?m)^…\n|…| +|` + date + `|[0-9a-f]{10,}`)
	literal := regexp.QuoteMeta(strings.TrimSpace(shown) + "\n")
	expression := varying.ReplaceAllStringFunc(literal, func(part string) string {
		switch {
		case part == "…\n":
			return `(?:.*\n)*`
		case part == "…":
			return `.*`
		case part[0] == ' ':
			return ` +`
		case strings.Contains(part, "-"):
			return date
		default:
			ids = append(ids, part)
			return `([0-9a-f]+)`
		}
	})
	return regexp.MustCompile(`\A` + expression + `\z`), ids
}
