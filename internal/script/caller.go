package script

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/script/run"
	"wicket.example/wicket/internal/script/turn"
	"wicket.example/wicket/internal/step/approval"
	"wicket.example/wicket/internal/step/results"
)

const (
	// toolError is the code of a failure that another server reports in its own words.
	toolError    wicket.Code = "tool_error"
	maxToolError             = 16 << 10
)

// A caller makes one script's calls through dispatch.
type caller struct {
	running  *dispatch.Call
	rights   dispatch.Rights
	progress func(done, total float64, message string)

	mu       sync.Mutex
	answered int
	reported time.Time
}

func (c *caller) call(ctx context.Context, call turn.Call) run.Answer {
	made := c.running.RunForScript(ctx, c.rights, call.Name, call.Arguments)
	c.reportProgress()
	answer := run.Answer{Tool: made.Target.Name}
	if made.Target.Err == nil && made.Target.Entry != nil {
		answer.Tool = made.Target.Entry.ID
		answer.Wrote = made.Began && made.Target.Entry.Effect != wicket.Read
	}
	if waiting, ok := errors.AsType[*approval.PendingError](made.Err); ok && !made.Began {
		answer.Approval = waiting.ID
		return answer
	}
	value, err := valueOf(made, call.Form)
	if err != nil {
		answer.Err = withToolName(answer.Tool, made.Target.Explain(err))
	}
	answer.Value = value
	return answer
}

// reportProgress counts a call and reports once a second, which keeps a client from giving up on a long script.
func (c *caller) reportProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answered++
	if time.Since(c.reported) > time.Second {
		c.reported = time.Now()
		c.progress(float64(c.answered), 0, "calls made")
	}
}

func valueOf(made dispatch.ScriptCall, form turn.Form) (jsontext.Value, error) {
	if made.Err != nil {
		return nil, made.Err
	}
	raw, err := envelope.ToolResult(made.Target.Name, made.Result)
	switch {
	case err != nil:
		return nil, err
	case mcp.IsError(raw):
		return nil, wicket.Errorf(toolError, "%s", clip.To(results.Text(raw), maxToolError))
	case form == turn.Raw:
		return raw, nil
	case form == turn.Text:
		return rawjson.Quote(results.Text(raw)), nil
	}
	return results.Value(raw), nil
}

// withToolName returns an error as a script gets it: with the tool's name, since it calls many.
func withToolName(tool string, err error) *wicket.Error {
	known := envelope.Classify(err)
	thrown := &wicket.Error{Code: known.Code, Message: known.Message, Hint: known.Hint}
	if _, relayed := errors.AsType[*mcp.Error](err); relayed {
		thrown.Code = toolError
	}
	if !strings.Contains(thrown.Message, tool) {
		thrown.Message = tool + ": " + thrown.Message
	}
	return thrown
}
