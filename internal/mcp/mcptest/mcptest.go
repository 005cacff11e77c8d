// Package mcptest is an upstream for tests: a real child process that can be as
// awkward as real servers are. It shares no code with Wicket's own MCP layer.
//
// Call [Main] first in TestMain, and start it with [Command]. For testscript,
// register [Run] as a command. Its flags are those in Run, and its tools:
//
//	echo {…}          read   returns its arguments as text, byte for byte
//	raw {json}        read   returns the given text as its whole result
//	rows {bytes}      read   returns about that much JSON as text
//	pid               read   returns its process id
//	env {name}        read   returns an environment variable
//	wait              read   reports progress, and returns only when cancelled
//	cancelled         read   returns how many calls were cancelled
//	ask {method}      read   sends the client a request and returns the response
//	hello             read   returns the parameters of initialize
//	fail              read   answers with the JSON-RPC error -32099 and data
//	count             write  returns how often it has been called
//	add_tool {name}   write  lists one more tool, and announces that
//	spawn             write  starts a process that ignores SIGTERM, and returns its id
//	freeze            write  never reads or answers again
//	crash             destructive; writes to stderr and exits with status 3
package mcptest

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

const marker = "mcptest"

// Main becomes the server, and never returns, if [Command] started this process.
func Main() {
	if len(os.Args) > 1 && os.Args[1] == marker {
		os.Args = os.Args[1:]
		Run()
	}
}

// Command returns the command and arguments that start the test binary as the server.
func Command(flags ...string) (string, []string) {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return self, append([]string{marker}, flags...)
}

// Run serves stdio with the flags in os.Args, and exits.
func Run() {
	s := &server{out: bufio.NewWriter(os.Stdout), waiting: map[string]bool{}, asked: map[string]json.RawMessage{}}
	s.jobs = map[string]job{}
	flags := flag.NewFlagSet(marker, flag.ExitOnError)
	flags.IntVar(&s.page, "page", 0, "tools on a page of the list")
	flags.IntVar(&s.extra, "tools", 0, "further tools to list, named tool_0 and so on")
	flags.BoolVar(&s.junk, "junk", false, "print lines that are not messages")
	flags.BoolVar(&s.verbose, "verbose", false, "write each call's arguments to stderr, and send a log message")
	flags.BoolVar(&s.restless, "restless", false, "announce a change after each listing")
	flags.BoolVar(&s.unlisted, "bad-list", false, "fail tools/list")
	flags.BoolVar(&s.roots, "roots", false, "ask for roots at the start and when they change; hello then returns them")
	flags.BoolVar(&s.tasks, "tasks", false, "list the tool job, which must be run as a task")
	flags.BoolVar(&s.adapts, "adapts", false, "list with_form if the client has elicitation, and else without_form")
	flags.BoolVar(&s.pages, "pages", false, "list show (with a page), poll (for pages only) and chat (for models only)")
	flags.StringVar(&s.unknown, "unknown", "refuse", "what to do at an unknown method: refuse, ignore or crash")
	flags.StringVar(&s.instructions, "instructions", "", "the server's instructions")
	flags.StringVar(&s.offer, "offer", "", "list the prompt greet, the resource test://note "+
		"and the template test://NAME/{id}, which answer with this NAME")
	starts := flags.String("starts", "", "a file to which each start adds a line")
	gate := flags.String("gate", "", "a file that must exist before anything is read")
	die := flags.String("die", "", "write this to stderr and exit at once")
	hang := flags.Bool("hang", false, "read nothing, and ignore SIGTERM")
	_ = flags.Parse(os.Args[1:])

	if file, err := os.OpenFile(*starts, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, os.Getpid())
		file.Close()
	}
	if *die != "" {
		fmt.Fprintln(os.Stderr, *die)
		os.Exit(1)
	}
	if *hang {
		signal.Ignore(syscall.SIGTERM)
		fmt.Fprintln(os.Stderr, "waiting for a login")
		time.Sleep(time.Minute)
	}
	for _, err := os.Stat(*gate); *gate != "" && err != nil; _, err = os.Stat(*gate) {
		time.Sleep(2 * time.Millisecond)
	}
	for in := bufio.NewReader(os.Stdin); ; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			syscall.Exit(0) // os.Exit would wait a second for the race detector
		}
		var m message
		if json.Unmarshal(line, &m) == nil {
			s.handle(m)
		}
	}
}

type message struct {
	ID, Params, Result, Error json.RawMessage
	Method                    string
}

type params struct {
	Name, Cursor, URI string
	Arguments         json.RawMessage
	RequestID         json.RawMessage
	Task              json.RawMessage
	TaskID            string
	Meta              struct{ ProgressToken json.RawMessage } `json:"_meta"`
}

type server struct {
	page, extra                  int
	junk, unlisted, roots        bool
	tasks, adapts, pages         bool
	verbose, restless            bool
	unknown, instructions, offer string

	out              *bufio.Writer
	hello            string
	added            []string
	count, cancelled int
	jobs             map[string]job
	waiting          map[string]bool
	asked            map[string]json.RawMessage // the id of the call behind each request to the client
}

func (s *server) send(format string, args ...any) {
	if s.junk {
		fmt.Fprint(s.out, "Server listening…\n{\"level\":30,\"id\":1,\"msg\":\"a log line\"}\n\nno line end: ")
	}
	fmt.Fprintf(s.out, format+"\n", args...)
	s.out.Flush()
}

// reply puts the id last, as the TypeScript SDK does.
func (s *server) reply(id json.RawMessage, result string) {
	s.send(`{"result":%s,"jsonrpc":"2.0","id":%s}`, result, id)
}

func (s *server) refuse(id json.RawMessage, code int, message string) {
	s.send(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s,"data":{"big":9007199254740993}}}`,
		id, code, quote(message))
}

func (s *server) text(id json.RawMessage, text any) {
	s.reply(id, `{"content":[{"type":"text","text":`+quote(fmt.Sprint(text))+`}]}`)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func (s *server) handle(m message) {
	var p params
	_ = json.Unmarshal(m.Params, &p)
	switch m.Method {
	case "":
		if call := s.asked[string(m.ID)]; call != nil {
			s.text(call, string(m.Result)+string(m.Error))
		} else if m.Result != nil {
			s.hello = string(m.Result)
		}
	case "initialize":
		s.hello = string(m.Params)
		offers := ""
		if s.offer != "" {
			offers = `,"prompts":{},"resources":{"subscribe":true},"completions":{}`
		}
		s.reply(m.ID, `{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}`+offers+`},`+
			`"serverInfo":{"name":"mcptest","version":"1"},"instructions":`+quote(s.instructions)+`}`)
	case "notifications/initialized", "notifications/roots/list_changed":
		if s.roots {
			s.send(`{"jsonrpc":"2.0","id":"roots","method":"roots/list"}`)
		}
	case "notifications/cancelled":
		if s.waiting[string(p.RequestID)] {
			s.cancelled++
		}
	case "ping":
		s.reply(m.ID, "{}")
	case "tools/list":
		from, _ := strconv.Atoi(p.Cursor)
		s.list(m.ID, from)
		if s.restless {
			s.send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
		}
	case "tools/call":
		if s.verbose {
			fmt.Fprintf(os.Stderr, "called with %s\n", p.Arguments)
			s.send(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"called"}}`)
		}
		s.call(m.ID, p)
	case "tasks/get", "tasks/result", "tasks/cancel":
		s.task(m, p)
	default:
		switch {
		case m.ID == nil || s.offer != "" && s.offers(m, p):
		case s.unknown == "crash":
			os.Exit(1)
		case s.unknown == "refuse":
			s.refuse(m.ID, -32601, "method not found")
		}
	}
}

// offers answers a request about prompts or resources, and reports whether it was one.
func (s *server) offers(m message, p params) bool {
	prompt := quote(s.offer + " " + p.Name + " " + string(p.Arguments))
	resource := quote(s.offer + " " + p.URI)
	template := `{"uriTemplate":"test://` + s.offer + `/{id}","name":"by id"}`
	result, ok := map[string]string{
		"prompts/list":             `{"prompts":[{"name":"greet"}]}`,
		"prompts/get":              `{"messages":[{"role":"user","content":{"type":"text","text":` + prompt + `}}]}`,
		"resources/list":           `{"resources":[{"uri":"test://note","name":"note"}]}`,
		"resources/templates/list": `{"resourceTemplates":[` + template + `]}`,
		"resources/read":           `{"contents":[{"uri":` + quote(p.URI) + `,"text":` + resource + `}]}`,
		"resources/subscribe":      `{}`,
		"resources/unsubscribe":    `{}`,
		"completion/complete":      `{"completion":{"values":[` + quote(s.offer) + `]}}`,
	}[m.Method]
	if ok {
		s.reply(m.ID, result)
	}
	if m.Method == "resources/subscribe" {
		s.send(`{"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"uri":%s}}`, quote(p.URI))
	}
	return ok
}
