package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/bench/harness"
)

// A model does a job through DIR/tool. That asks a host process, which holds the servers, over a socket in DIR.

const (
	toolUsage = "usage: tool list | tool call TOOL JSON [TOOL JSON]... | tool answer TEXT; - for JSON reads stdin"
	patience  = 15 * time.Minute
)

// A request is one use of DIR/tool. With neither calls nor an answer, it asks for the list.
type request struct {
	Calls  []call  `json:"calls,omitempty"`
	Answer *string `json:"answer,omitzero"`
}

func setUp(record transcript, dir string) {
	jobNamed(record.Job)
	if !slices.Contains([]arrangement{throughWicket, clientSearch, codeMode}, record.Arrangement) {
		log.Fatal("the arrangement is wicket, search or codemode")
	}
	dir = harness.Must(filepath.Abs(dir))
	harness.Check(os.MkdirAll(filepath.Dir(dir), 0o700))
	harness.Check(os.Mkdir(dir, 0o700))
	record.save(filepath.Join(dir, "unfinished.json"))
	tool := fmt.Sprintf("#!/bin/sh\nWICKET=%q WICKET_BENCH_DATA=%q exec %q tool %q \"$@\"\n",
		harness.Binary(), needed("."), harness.Must(os.Executable()), dir)
	harness.Check(os.WriteFile(filepath.Join(dir, "tool"), []byte(tool), 0o700))
}

func (t transcript) save(path string) {
	harness.Check(os.WriteFile(path, append(harness.Must(json.Marshal(t, jsontext.WithIndent(" "))), '\n'), 0o600))
}

func load(path string) (t transcript) {
	harness.Check(json.Unmarshal(harness.Must(os.ReadFile(path)), &t))
	return t
}

// isolated returns this program as a command with a clean environment, and no network but its own loopback.
func isolated(args ...string) *exec.Cmd {
	const inside = `ip link set lo up && exec "$@"`
	launch := []string{"--wait", "unshare", "--map-root-user", "--net", "sh", "-c", inside, "sh"}
	command := exec.Command("setsid", slices.Concat(launch, []string{harness.Must(os.Executable())}, args)...)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"WICKET=" + harness.Binary(),
		"WICKET_BENCH_DATA=" + needed("."),
	}
	return command
}

func useTool(dir, verb string, args []string) {
	var r request
	switch {
	case verb == "list":
	case verb == "answer" && len(args) > 0:
		r.Answer = new(strings.Join(args, " "))
	case verb == "call" && len(args) > 0 && len(args)%2 == 0:
		for pair := range slices.Chunk(args, 2) {
			r.Calls = append(r.Calls, call{Tool: pair[0], Arguments: readArguments(pair[1])})
		}
	default:
		log.Fatal(toolUsage)
	}
	conn := reachHost(dir)
	defer conn.Close()
	harness.Check(json.MarshalWrite(conn, r))
	harness.Check(conn.CloseWrite())
	harness.Must(io.Copy(os.Stdout, conn))
}

func readArguments(text string) jsontext.Value {
	arguments := jsontext.Value(text)
	if text == "-" {
		arguments = harness.Must(io.ReadAll(os.Stdin))
	}
	if err := arguments.Compact(); err != nil {
		log.Fatalf("nothing was sent, as the arguments are not JSON: %v", err)
	}
	return arguments
}

func socket(dir string) *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: filepath.Join(dir, "socket")}
}

// reachHost starts the host at the first use.
func reachHost(dir string) *net.UnixConn {
	logPath := filepath.Join(dir, "host.log")
	if output, err := os.OpenFile(logPath, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		command := isolated("host", dir)
		command.Stderr = output
		harness.Check(command.Start())
	}
	for range 100 {
		if conn, err := net.DialUnix("unix", nil, socket(dir)); err == nil {
			return conn
		}
		time.Sleep(100 * time.Millisecond)
	}
	log.Fatalf("this job is over, or its servers failed: see %s", logPath)
	return nil
}

// host serves one job until it is answered or left alone.
func host(dir string) {
	listener := harness.Must(net.ListenUnix("unix", socket(dir)))
	defer listener.Close()
	record := load(filepath.Join(dir, "unfinished.json"))
	t := newTrial(jobNamed(record.Job), record.Arrangement)
	for answered := false; !answered; {
		harness.Check(listener.SetDeadline(time.Now().Add(patience)))
		conn := harness.Must(listener.Accept())
		var r request
		harness.Check(json.UnmarshalRead(conn, &r))
		answered = r.Answer != nil
		switch {
		case answered:
			record.Answer = *r.Answer
			record.save(filepath.Join(dir, "transcript.json"))
			log.Printf("%#v", t.finish(record.Answer))
			fmt.Fprintln(conn, "Recorded.")
		case r.Calls == nil:
			fmt.Fprintln(conn, t.opening())
		default:
			for i, reply := range t.turn(r.Calls) {
				r.Calls[i].IDs = savedID.FindAllString(reply, -1)
				fmt.Fprintln(conn, reply)
			}
			record.Turns = append(record.Turns, r.Calls)
		}
		harness.Check(conn.Close())
	}
}
