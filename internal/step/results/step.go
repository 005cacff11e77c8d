package results

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/envelope"
	"wicket.example/wicket/internal/gate/dispatch"
	"wicket.example/wicket/internal/step/results/jq"
)

// CheckFilter finds a mistake in a "select", before its tool runs.
func (s *Store) CheckFilter(filter string) error {
	_, err := Compile(filter)
	return err
}

// Step filters a call's result, and shortens it if its operation needs that.
// An operation that pages its own reply is told the same budget.
func (s *Store) Step(ctx context.Context, call *wicket.Call, next wicket.Next) (*wicket.Result, error) {
	running := dispatch.Running(ctx)
	filter, err := Compile(running.Select)
	if err != nil {
		return nil, err
	}
	call.MaxTokens = s.config.Load().MaxTokens
	result, err := next(ctx)
	shortens := running.Target.Entry.NeedsShortening && !running.Verbatim
	if err == nil && (filter != nil || shortens) {
		result, err = s.shapeResult(ctx, call, running.Target.Name, result, filter, shortens)
	}
	weigh(running, result, err)
	return result, err
}

func (s *Store) shapeResult(
	ctx context.Context, call *wicket.Call, name string, result *wicket.Result, filter *jq.Filter, shortens bool,
) (*wicket.Result, error) {
	raw, err := envelope.ToolResult(name, result)
	if err != nil {
		return nil, err
	}
	if !shortens {
		whole := *call
		whole.Detail = wicket.Full
		call = &whole
	}
	return &wicket.Result{Raw: s.Shape(ctx, call, raw, filter)}, nil
}
