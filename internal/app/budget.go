package app

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
)

// giveBudget tells every call of the built-in domains the size to which its reply must keep.
func giveBudget(domains []*wicket.Domain, maxTokens int) {
	for _, domain := range domains {
		for _, op := range domain.Operations {
			bind := op.Bind
			op.Bind = func(arguments jsontext.Value) (wicket.Func, error) {
				run, err := bind(arguments)
				return func(ctx context.Context, call *wicket.Call) (*wicket.Result, error) {
					call.MaxTokens = maxTokens
					return run(ctx, call)
				}, err
			}
		}
	}
}
