package cli

import (
	"context"
	"fmt"

	"wicket.example/wicket/internal/app"
	"wicket.example/wicket/internal/source/upstream/oauth"
)

func (e *env) logInToAPI(ctx context.Context, a *app.App, name string, forget bool, show func(address string)) error {
	server, flow, err := a.APIs.Login(ctx, name)
	if err == nil && forget {
		return e.logOut(ctx, a, server)
	}
	if err == nil {
		err = oauth.LoginAt(ctx, a.DataDir, server, flow.AuthorizationURL, flow.TokenURL, show)
	}
	if err != nil {
		return fmt.Errorf("cannot log in to %s: %w", name, err)
	}
	e.warnOfLoginInFile(a, server)
	e.warnf("Logged in to %s.", name)
	return nil
}
