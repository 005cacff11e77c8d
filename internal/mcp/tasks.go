package mcp

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// A task is a call that outlasts its request. Between packages serve and dial it
// is an ordinary call that takes long: dial waits for the server's task, and
// serve gives the client a task of Wicket's own for the call.

const (
	// TasksExtension is the name under which the modern revision has tasks.
	TasksExtension = MetaPrefix + "tasks"
	// MetaTask is the key of _meta that ties a legacy message to a task.
	MetaTask = MetaPrefix + "related-task"
)

// The requests about a task.
const (
	GetTask    = "tasks/get"
	CancelTask = "tasks/cancel"
	UpdateTask = "tasks/update" // modern only
	TaskResult = "tasks/result" // legacy only
	ListTasks  = "tasks/list"   // legacy only
)

// A TaskStatus is how a task stands.
type TaskStatus string

// The statuses.
const (
	TaskWorking   TaskStatus = "working"
	TaskAsking    TaskStatus = "input_required"
	TaskCompleted TaskStatus = "completed"
	TaskFailed    TaskStatus = "failed"
	TaskCancelled TaskStatus = "cancelled"
)

// HasTasks reports whether capabilities include the Tasks extension.
func HasTasks(capabilities jsontext.Value) bool {
	return rawjson.Get(capabilities, "extensions", TasksExtension).Kind() == '{'
}

// WithTasks adds the Tasks extension to capabilities.
func WithTasks(capabilities jsontext.Value) jsontext.Value {
	tasks := rawjson.Member{Name: TasksExtension, Value: rawjson.Object()}
	extensions := rawjson.With(rawjson.Get(capabilities, "extensions"), tasks)
	return rawjson.With(capabilities, rawjson.Member{Name: "extensions", Value: extensions})
}

// WantsTasks reports whether err is a refusal to serve a client that lacks the Tasks extension.
func WantsTasks(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Code == MissingCapability && HasTasks(rawjson.Get(refusal.Data, "requiredCapabilities"))
}

// TaskSupport returns what a legacy tool's definition says of tasks: "required", "optional", "forbidden" or nothing.
func TaskSupport(tool jsontext.Value) string {
	if !bytes.Contains(tool, []byte("taskSupport")) {
		return ""
	}
	return rawjson.Text(rawjson.Get(tool, "execution", "taskSupport"))
}

// WithOptionalTask returns a tool's definition as it holds behind Wicket, which can
// wait for a task. A client that does not poll refuses to call a tool that requires one.
func WithOptionalTask(tool jsontext.Value) jsontext.Value {
	if TaskSupport(tool) != "required" {
		return tool
	}
	optional := rawjson.Member{Name: "taskSupport", Value: rawjson.Quote("optional")}
	execution := rawjson.With(rawjson.Get(tool, "execution"), optional)
	return rawjson.With(tool, rawjson.Member{Name: "execution", Value: execution})
}

// RelatedTask returns the id of the task that parameters or a result are tied to, if any.
func RelatedTask(object jsontext.Value) string {
	if !bytes.Contains(object, []byte("related-task")) {
		return ""
	}
	return rawjson.Text(rawjson.Get(object, "_meta", MetaTask, "taskId"))
}

// Relate ties parameters or a result to a task, or to none if id is empty.
func Relate(object jsontext.Value, id string) jsontext.Value {
	if id == "" && RelatedTask(object) == "" {
		return object
	}
	tie := rawjson.Member{Name: MetaTask}
	if id != "" {
		tie.Value = rawjson.Object(rawjson.Member{Name: "taskId", Value: rawjson.Quote(id)})
	}
	meta := rawjson.With(rawjson.Get(object, "_meta"), tie)
	if string(meta) == "{}" {
		meta = nil
	}
	return rawjson.With(object, rawjson.Member{Name: "_meta", Value: meta})
}
