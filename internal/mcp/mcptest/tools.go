package mcptest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const pageTools = `{"name":"show","inputSchema":{"type":"object"},` +
	`"_meta":{"ui":{"resourceUri":"ui://test/page"},"ui/resourceUri":"ui://test/page"}},` +
	`{"name":"poll","inputSchema":{"type":"object"},"_meta":{"ui":{"visibility":["app"]}}},` +
	`{"name":"chat","inputSchema":{"type":"object"},"_meta":{"ui":{"visibility":["model"]}}}`

func (s *server) list(id json.RawMessage, from int) {
	if s.unlisted {
		s.refuse(id, -32603, "the database is down")
		return
	}
	var tools []string
	add := func(annotations string, names ...string) {
		for _, name := range names {
			const tool = `{"name":%s,"description":%s,"inputSchema":{"type":"object"},"annotations":{%s}}`
			tools = append(tools, fmt.Sprintf(tool, quote(name), quote("The test tool "+name+"."), annotations))
		}
	}
	add(`"readOnlyHint":true`, "echo", "raw", "rows", "pid", "env", "wait", "cancelled", "ask", "hello", "fail")
	add(`"destructiveHint":false`, "count", "add_tool", "spawn", "freeze")
	add("", "crash")
	add("", s.added...)
	if s.tasks {
		tools = append(tools, jobTool)
	}
	if s.pages {
		tools = append(tools, pageTools)
	}
	if s.adapts && strings.Contains(s.hello, "elicitation") {
		add("", "with_form")
	} else if s.adapts {
		add("", "without_form")
	}
	for i := range s.extra {
		add(`"readOnlyHint":true`, fmt.Sprint("tool_", i))
	}
	next := ""
	tools = tools[from:]
	if s.page > 0 && len(tools) > s.page {
		tools, next = tools[:s.page], fmt.Sprintf(`,"nextCursor":"%d"`, from+s.page)
	}
	s.reply(id, `{"tools":[`+strings.Join(tools, ",")+`]`+next+`}`)
}

func (s *server) call(id json.RawMessage, p params) {
	var in struct {
		JSON, Name, Method string
		Bytes              int
	}
	_ = json.Unmarshal(p.Arguments, &in)
	switch p.Name {
	case "raw":
		s.reply(id, in.JSON)
	case "job":
		s.startJob(id, p)
	case "rows":
		const row = `{"id":1,"name":"a row"},`
		s.text(id, "["+strings.Repeat(row, in.Bytes/len(row))+`{"name":"last_row"}]`)
	case "pid":
		s.text(id, os.Getpid())
	case "env":
		s.text(id, os.Getenv(in.Name))
	case "wait":
		s.waiting[string(id)] = true
		if p.Meta.ProgressToken != nil {
			s.send(`{"jsonrpc":"2.0","method":"notifications/progress",`+
				`"params":{"progressToken":%s,"progress":1,"total":2,"message":"waiting"}}`, p.Meta.ProgressToken)
		}
	case "cancelled":
		s.text(id, s.cancelled)
	case "ask":
		own := quote("ask " + string(id))
		s.asked[own] = id
		s.send(`{"jsonrpc":"2.0","id":%s,"method":%s,"params":{"message":"Name?",`+
			`"requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}},`+
			`"messages":[],"maxTokens":1}}`, own, quote(in.Method))
	case "hello":
		s.text(id, s.hello)
	case "fail":
		s.refuse(id, -32099, "it went wrong")
	case "count":
		s.count++
		s.text(id, s.count)
	case "add_tool":
		s.added = append(s.added, in.Name)
		s.text(id, "added")
		s.send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
	case "spawn":
		name, args := Command("-hang")
		child := exec.Command(name, args...)
		stderr, _ := child.StderrPipe()
		if err := child.Start(); err != nil {
			s.refuse(id, -32603, err.Error())
			return
		}
		_, _ = stderr.Read(make([]byte, 100)) // it ignores SIGTERM from here on
		s.text(id, child.Process.Pid)
	case "freeze":
		time.Sleep(time.Minute)
	case "crash":
		fmt.Fprintln(os.Stderr, "fatal: out of cheese")
		os.Exit(3)
	default:
		s.text(id, string(p.Arguments))
	}
}
