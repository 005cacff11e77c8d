package serve

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// In the modern revision the server decides, so a call becomes a task only when
// an upstream has made one of it. Questions and the outcome come with each poll.

func errNeedsTasks() error {
	err := mcp.Errorf(mcp.MissingCapability, "this needs a client that supports %s", mcp.TasksExtension)
	err.Data = rawjson.Object(member{Name: "requiredCapabilities", Value: mcp.WithTasks(nil)})
	return err
}

func (s *Server) answerModernTask(r modernRequest) (jsontext.Value, error) {
	if !mcp.HasTasks(r.client.Capabilities) {
		return nil, errNeedsTasks()
	}
	t, err := s.tasks.find(r.caller, r.Params)
	if err != nil {
		return nil, err
	}
	switch r.Method {
	case mcp.CancelTask:
		t.cancel()
		return nil, nil
	case mcp.UpdateTask:
		for key, answer := range rawjson.Members(rawjson.Get(r.Params, "inputResponses")) {
			if answer.Kind() == '{' {
				t.answer(string(key), answer, nil)
			}
		}
		return nil, nil
	}
	state := t.snapshot()
	if state.ended() {
		t.markFetched()
	}
	return rawjson.With(state.modern(), state.payload()), nil
}

func (s taskState) modern() jsontext.Value { return s.describe("ttlMs", "pollIntervalMs") }

// payload returns the questions or the outcome that go with the status.
func (s taskState) payload() member {
	switch s.status {
	case mcp.TaskAsking:
		return member{Name: "inputRequests", Value: inputRequests(s.requests)}
	case mcp.TaskCompleted:
		complete := member{Name: "resultType", Value: jsontext.Value(`"complete"`)}
		return member{Name: "result", Value: rawjson.With(s.result, complete)}
	case mcp.TaskFailed:
		failure, _ := json.Marshal(s.err, rawjson.Lenient()) // its data was read as JSON
		return member{Name: "error", Value: failure}
	}
	return member{}
}
