// Package script times a list of calls through stdio, HTTP and the terminal.
//
// A script has a call on each line: a name, an optional label, and a JSON object.
// The name is an operation's domain/name, or else find_tool or call_tool with
// that tool's own arguments. $N is a number that is new in each round, and ${key}
// is the JSON that the last reply with such a member had, at its top or in its data.
package script

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"wicket.example/wicket/bench/harness"
	"wicket.example/wicket/bench/team/replica"
	"wicket.example/wicket/internal/mcp/rawjson"
)

const rounds = 3

type step struct{ label, tool, arguments string }

// A route calls a tool and returns its reply.
type route func(tool, arguments string) string

// Time prints the median times of a script's calls on a usual input and on one
// ten times as large. For a scale of 1 or 10, prepare returns a config file and a data folder.
func Time(script string, prepare func(scale int) (config, data string)) {
	steps := parse(script)
	table := harness.Table{{"Operation", "stdio", "HTTP", "Terminal", "Large: stdio", "HTTP", "Terminal"}}
	for _, s := range steps {
		table.Add(s.label)
	}
	for _, scale := range []int{1, 10} {
		routes, stop := open(prepare(scale))
		for r, call := range routes {
			for i, times := range play(steps, call, r*rounds) {
				table[i+1] = append(table[i+1], harness.Median(times))
			}
		}
		stop()
	}
	table.Print()
}

func parse(script string) (steps []step) {
	for line := range strings.Lines(script) {
		head, arguments, found := strings.Cut(strings.TrimSpace(line), "{")
		if !found || strings.HasPrefix(head, "#") {
			continue
		}
		name, label, _ := strings.Cut(head, " ")
		s := step{strings.TrimSpace("`" + name + "` " + label), name, "{" + arguments}
		if strings.Contains(name, "/") {
			s.tool, s.arguments = "call_tool", fmt.Sprintf(`{"name":%q,"arguments":%s}`, name, s.arguments)
		}
		steps = append(steps, s)
	}
	return steps
}

func play(steps []step, call route, first int) [][]time.Duration {
	variable := regexp.MustCompile(`\$\{\w+\}`)
	times, values := make([][]time.Duration, len(steps)), map[string]string{}
	for round := first; round < first+rounds; round++ {
		for i, s := range steps {
			numbered := strings.ReplaceAll(s.arguments, "$N", strconv.Itoa(round))
			arguments := variable.ReplaceAllStringFunc(numbered, func(name string) string { return values[name] })
			start := time.Now()
			reply := call(s.tool, arguments)
			times[i] = append(times[i], time.Since(start))
			for _, object := range [][]byte{[]byte(reply), rawjson.Get([]byte(reply), "data")} {
				for key, value := range rawjson.Members(object) {
					values["${"+string(key)+"}"] = string(value)
				}
			}
		}
	}
	return times
}

func open(config, data string) (routes []route, stop func()) {
	address := replica.FreeAddress()
	token := replica.Run(config, data, "token", "create", "bench", "--workspace", "default")
	client, server := harness.Serve(config, data), replica.Start(config, data, address)
	session := replica.Connect(address, token)
	return []route{
		func(tool, arguments string) string { return client.Call(tool, arguments) },
		func(tool, arguments string) string { return harness.Must(session.Tool(tool, arguments)) },
		func(tool, arguments string) string { return replica.Run(config, data, commandLine(tool, arguments)...) },
	}, func() { server.Stop(); client.Close() }
}

// commandLine returns the arguments of "wicket find", "wicket call" or "wicket run" that do what a tool's do.
func commandLine(tool, arguments string) []string {
	if source := rawjson.Get([]byte(arguments), "script"); source != nil {
		path := filepath.Join(harness.Dir(), "job.js")
		harness.Check(os.WriteFile(path, []byte(rawjson.Text(source)), 0o600))
		return []string{"run", path}
	}
	args := []string{strings.TrimSuffix(tool, "_tool")}
	for key, value := range rawjson.Members([]byte(arguments)) {
		switch name := string(key); {
		case name == "arguments":
			args = append(args, string(value))
		case name == "query", name == "name" && tool == "call_tool":
			args = append(args, rawjson.Text(value))
		default:
			args = append(args, "--"+name, rawjson.Text(value))
		}
	}
	return args
}
