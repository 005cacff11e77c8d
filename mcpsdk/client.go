package mcpsdk

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	wire "wicket.example/wicket/internal/mcp"
)

// client describes the call's sender to the gate, which reaches it through [call.Notify] and [call.Ask].
func (c *call) client() (*wire.Client, error) {
	capabilities, capabilitiesErr := json.Marshal(c.first.ClientCapabilities())
	meta, metaErr := json.Marshal(c.first.Params.Meta)
	client := &wire.Client{Capabilities: capabilities, Meta: meta, Modern: c.isModern(), Link: c}
	if info := c.first.ClientInfo(); info != nil {
		client.Name = info.Name
	}
	return client, errors.Join(capabilitiesErr, metaErr)
}

func (c *call) isModern() bool { return c.first.Params.Meta[wire.MetaVersion] != nil }

// Notify reports progress, which is all the news that an operation has.
func (c *call) Notify(n wire.Notification) {
	var progress mcp.ProgressNotificationParams
	if n.Method != wire.Progressed || json.Unmarshal(n.Params, &progress) != nil {
		return
	}
	now := c.round.Load()
	progress.ProgressToken = now.request.Params.GetProgressToken()
	if progress.ProgressToken != nil {
		_ = now.request.Session.NotifyProgress(now.values, &progress) // a client that has gone needs no news
	}
}

// Ask shows the client's user forms, which is all that the gate asks for.
func (c *call) Ask(ctx context.Context, requests map[string]wire.Request) (map[string]jsontext.Value, error) {
	results := map[string]jsontext.Value{}
	for key, request := range requests {
		var form mcp.ElicitParams
		if err := json.Unmarshal(request.Params, &form); err != nil {
			return nil, err
		}
		answer, err := c.elicit(ctx, &form)
		if err != nil {
			return nil, err
		}
		if results[key], err = json.Marshal(answer); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (c *call) elicit(ctx context.Context, form *mcp.ElicitParams) (mcp.InputResponse, error) {
	if !c.isModern() {
		return c.first.Session.Elicit(ctx, form)
	}
	answers, err := c.ask(ctx, mcp.InputRequestMap{"input": form})
	return answers["input"], err
}

// ask has a modern client's request answered with questions, and waits for the request that brings the answers.
func (c *call) ask(ctx context.Context, questions mcp.InputRequestMap) (mcp.InputResponseMap, error) {
	select {
	case c.questions <- questions:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case answers := <-c.answers:
		return answers, nil
	case <-ctx.Done():
		c.cancel() // a late answer must not be taken for that to another question
		return nil, ctx.Err()
	}
}
