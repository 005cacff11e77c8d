package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"wicket.example/wicket/internal/config"
	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/source/openapi"
)

// asAPI returns the entry of the API that the arguments of "wicket add" after the name mean, or nil for a server.
// With a spec, they may hold its base address.
func asAPI(ctx context.Context, spec string, server clients.Server, args []string) (*config.API, error) {
	if spec == "" && len(args) == 1 && openapi.IsSpec(ctx, args[0]) {
		spec, args = args[0], nil
	}
	if spec == "" {
		return nil, nil
	}
	if len(args) > 1 || len(server.Env) > 0 || server.Cwd != "" || len(args) == 1 && !openapi.IsAddress(args[0]) {
		return nil, usagef("an API takes its base URL at most, and no command, --env or --cwd")
	}
	api := &config.API{Spec: spec, Description: server.Description, Headers: server.Headers}
	if len(args) == 1 {
		api.URL = args[0]
	}
	if openapi.IsAddress(spec) || strings.Contains(spec, "${") {
		return api, nil
	}
	if _, err := os.Stat(spec); err != nil {
		return nil, err
	}
	var err error
	api.Spec, err = filepath.Abs(spec)
	return api, err
}
