package server

import (
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
)

// Bearer returns a function for [Server.Handler] that knows each caller by the token in a
// request's Authorization header. An empty token admits nobody.
func Bearer(callers map[string]Caller) func(*http.Request) (caller, workspace string, err error) {
	// Digests are compared, so that the time of a refusal says nothing of a token.
	byDigest := map[[sha256.Size]byte]Caller{}
	for token, caller := range callers {
		byDigest[sha256.Sum256([]byte(token))] = caller
	}
	return func(r *http.Request) (string, string, error) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		token = strings.TrimSpace(token)
		caller, known := byDigest[sha256.Sum256([]byte(token))]
		if !known || token == "" || !strings.EqualFold(scheme, "Bearer") {
			return "", "", errors.New("no known bearer token")
		}
		return caller.Name, caller.Workspace, nil
	}
}
