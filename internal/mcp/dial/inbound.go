package dial

import (
	"bytes"
	"context"
	"errors"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// notified passes a notification on to whom it concerns.
func (s *Session) notified(n mcp.Notification, from *call) {
	taskID := mcp.RelatedTask(n.Params)
	n.Params = mcp.Relate(n.Params, "")
	if n.Method == mcp.Logged || n.Method == mcp.Progressed {
		n.Params = s.options.Mask(n.Params)
	}
	switch n.Method {
	case "notifications/tasks/status", "notifications/tasks":
		if t := s.calls.task(rawjson.Text(rawjson.Get(n.Params, "taskId"))); t != nil {
			t.wake()
		}
	case mcp.Progressed:
		token, _ := strconv.ParseInt(string(bytes.Trim(rawjson.Get(n.Params, "progressToken"), `"`)), 10, 64)
		if client := s.calls.progressed(token); client.ProgressToken() != nil {
			n.Params = rawjson.With(n.Params, member{Name: "progressToken", Value: client.ProgressToken()})
			client.Link.Notify(n)
		}
	case mcp.ToolsChanged, mcp.PromptsChanged, mcp.ResourcesChanged, mcp.ResourceUpdated:
		if meta := rawjson.Get(n.Params, "_meta"); meta != nil {
			meta = rawjson.With(meta, member{Name: mcp.MetaSubscription})
			n.Params = rawjson.With(n.Params, member{Name: "_meta", Value: meta})
		}
		if s.options.OnChange != nil {
			s.options.OnChange(n)
		}
	case "notifications/subscriptions/acknowledged":
		if acknowledged := s.takeAck(rawjson.Get(n.Params, "_meta", mcp.MetaSubscription)); acknowledged != nil {
			acknowledged()
		}
	default:
		if from == nil && taskID == "" && s.calls.isMixed() {
			s.stray(n.Params)
			return
		}
		candidates, certain := s.candidates(from, taskID, false)
		var client *mcp.Client
		if len(candidates) > 0 {
			client = candidates[0].client
		} else if certain {
			client = s.between()
		}
		if client != nil {
			client.Link.Notify(n)
		}
	}
}

func (s *Session) candidates(from *call, taskID string, question bool) (_ []*call, certain bool) {
	if from != nil {
		return []*call{from}, true
	}
	if taskID != "" {
		return s.calls.candidatesOfTask(taskID)
	}
	return s.calls.candidates(question)
}

func (s *Session) between() *mcp.Client {
	if s.options.Between == nil {
		return nil
	}
	return s.options.Between()
}

// serve answers a legacy server's request by putting it to a client.
func (s *Session) serve(m rpc.Message, from *call) {
	if m.Method != mcp.Elicit && m.Method != mcp.Sample && m.Method != mcp.ListRoots {
		var err error
		if m.Method != "ping" {
			err = mcp.Errorf(mcp.MethodNotFound, "method not found: %s", m.Method)
		}
		s.dismiss(m.ID, err)
		return
	}
	ctx, err := s.conn.Begin(s.ctx, m)
	if err != nil {
		s.dismiss(m.ID, err)
		return
	}
	// Who is calling is decided now, before the next message can end a call.
	taskID := mcp.RelatedTask(m.Params)
	candidates, certain := s.candidates(from, taskID, m.Method != mcp.ListRoots)
	answered := func(bool) {}
	if m.Method == mcp.ListRoots {
		answered = s.askedForRoots()
	}
	go func() {
		var result jsontext.Value
		const unclear = "several chats or callers share this server, and this request does not say whose it is; " +
			"call again"
		err := error(mcp.Errorf(mcp.InternalError, unclear))
		if certain {
			result, err = s.askClient(ctx, mcp.Request{Method: m.Method, Params: mcp.Relate(m.Params, "")}, candidates)
		}
		withdrawn := ctx.Err() != nil
		s.conn.End(m)
		if !withdrawn {
			s.respond(m.ID, mcp.Relate(result, taskID), err)
		}
		answered(err == nil)
	}()
}

// askClient asks the first client that can be reached and is able to answer.
func (s *Session) askClient(ctx context.Context, r mcp.Request, candidates []*call) (jsontext.Value, error) {
	const key = "input"
	for _, c := range candidates {
		if c.client.Can(r) {
			if results, err := c.ask(ctx, map[string]mcp.Request{key: r}); !errors.Is(err, mcp.ErrGone) {
				return results[key], err
			}
		}
	}
	// A call from a client that cannot answer is no reason to ask another one.
	if client := s.between(); len(candidates) == 0 && client.Can(r) {
		return client.Request(ctx, r.Method, r.Params)
	}
	return nil, mcp.Errorf(mcp.MethodNotFound, "the client does not support %s", r.Method)
}
