package mcptest

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// With -tasks, the tool "job" must be run as a task of 2025-11-25. Its argument "then" says how the task ends:
//
//	(none)  with the text "done" and its number, padded to "bytes"
//	ask     with the client's answer to a question
//	error   with the JSON-RPC error -32099
//	never   only when cancelled, which the tool "cancelled" counts
const jobTool = `{"name":"job","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true},` +
	`"execution":{"taskSupport":"required"}}`

type job struct {
	Then  string
	Bytes int
}

func (s *server) startJob(id json.RawMessage, p params) {
	if p.Task == nil {
		s.refuse(id, -32601, "job must be run as a task")
		return
	}
	var j job
	_ = json.Unmarshal(p.Arguments, &j)
	taskID := "job-" + strconv.Itoa(len(s.jobs)+1)
	s.jobs[taskID] = j
	s.reply(id, `{"task":`+taskState(taskID, "working")+`}`)
}

func taskState(id, status string) string {
	return fmt.Sprintf(`{"taskId":%q,"status":%q,"statusMessage":"step one","ttl":null,"pollInterval":5}`, id, status)
}

func (s *server) task(m message, p params) {
	j, known := s.jobs[p.TaskID]
	related := `"_meta":{"io.modelcontextprotocol/related-task":{"taskId":` + quote(p.TaskID) + `}}`
	switch {
	case !known:
		s.refuse(m.ID, -32602, "no such task")
	case m.Method == "tasks/cancel":
		s.cancelled++
		s.reply(m.ID, taskState(p.TaskID, "cancelled"))
	case m.Method == "tasks/get":
		statuses := map[string]string{"": "completed", "ask": "input_required", "error": "failed", "never": "working"}
		s.reply(m.ID, taskState(p.TaskID, statuses[j.Then]))
	case j.Then == "error":
		s.refuse(m.ID, -32099, "it went wrong")
	case j.Then == "ask":
		s.asked[quote(p.TaskID)] = m.ID
		const form = `"message":"Name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}`
		s.send(`{"jsonrpc":"2.0","id":%q,"method":"elicitation/create","params":{%s,%s}}`, p.TaskID, form, related)
	default:
		text := "done " + strings.TrimPrefix(p.TaskID, "job-")
		s.reply(m.ID, fmt.Sprintf(`{"content":[{"type":"text","text":"%-*s."}],%s}`, j.Bytes, text, related))
	}
}
