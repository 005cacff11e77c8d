package serve

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/mcp/rpc"
)

// admit deals with one message up to the point where it could block. For a
// request that is still to be served it returns a context.
func (s *session) admit(ctx context.Context, data []byte, reply func(rpc.Message)) (rpc.Message, context.Context) {
	m, err := rpc.Parse(data)
	switch {
	case err != nil:
	case !m.IsRequest():
		s.receive(m)
		return m, nil
	default:
		ctx, err = s.conn.Begin(ctx, m)
	}
	if err != nil {
		s.refuse(m, err, reply)
		return m, nil
	}
	return m, ctx
}

// refuse tells whoever waits for a message that it could not be used.
func (s *session) refuse(m rpc.Message, err error, reply func(rpc.Message)) {
	if m.ID != nil && m.Method == "" {
		s.conn.Resolve(m.ID, nil, err)
	} else {
		reply(rpc.Respond(m.ID, nil, err))
	}
}

// serve answers a request that was begun, unless it is cancelled.
func (s *session) serve(ctx context.Context, m rpc.Message, out rpc.Sender, reply func(rpc.Message)) {
	result, err := s.answerInItsEra(ctx, m, out)
	cancelled := ctx.Err() != nil
	s.conn.End(m)
	if !cancelled {
		reply(rpc.Respond(m.ID, result, err))
	}
}

// answerInItsEra also takes modern requests on stdio, where they share the stream with legacy ones.
func (s *session) answerInItsEra(ctx context.Context, m rpc.Message, out rpc.Sender) (jsontext.Value, error) {
	meta := rawjson.Get(m.Params, "_meta")
	if !s.sole || !isModern(m, meta) {
		return s.answer(ctx, m, meta, out)
	}
	client, err := modernClient(m, meta, nil)
	if err != nil {
		return nil, err
	}
	return s.server.answerModern(ctx, modernRequest{Message: m, client: client, out: out})
}

// batch serves an array of messages in turn, and returns the array of responses or nil.
func (s *session) batch(ctx context.Context, batch jsontext.Value, out rpc.Sender) jsontext.Value {
	const longest = 100
	var replies []jsontext.Value
	size := 0
	reply := func(m rpc.Message) {
		line := m.Append(nil)
		replies = append(replies, line)
		size += len(line)
	}
	count := 0
	for range rawjson.Elements(batch) {
		count++
	}
	if count == 0 || count > longest {
		err := mcp.Errorf(mcp.InvalidRequest, "a batch holds 1 to %d messages", longest)
		return rpc.Respond(nil, nil, err).Append(nil)
	}
	for data := range rawjson.Elements(batch) {
		switch m, ctx := s.admit(ctx, data, reply); {
		case ctx == nil:
		case size >= mostUnread:
			s.conn.End(m)
			s.refuse(m, mcp.Errorf(mcp.InvalidRequest, "not run: the batch's replies are too large"), reply)
		default:
			s.serve(ctx, m, out, reply)
		}
	}
	if replies == nil {
		return nil
	}
	return rawjson.Array(replies)
}
