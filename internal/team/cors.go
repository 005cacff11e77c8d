package team

import (
	"net/http"
	"slices"
	"strings"

	"wicket.example/wicket/internal/mcp/header"
)

// exposedHeaders are the headers of a response that a page's script needs, and may read only if they are named.
const exposedHeaders = header.Session + ", " + header.Version + ", WWW-Authenticate, Retry-After"

// shareWithPage lets a web page on one of the config's origins read the response, be it an answer or a refusal.
// It reports whether the request was the browser's preflight, which carries no token, and is now answered.
func (s *Server) shareWithPage(w http.ResponseWriter, r *http.Request, origins []string) (answered bool) {
	if len(origins) == 0 {
		return false
	}
	h := w.Header()
	origin := r.Header.Get("Origin")
	h.Add("Vary", "Origin")
	listed := slices.ContainsFunc(origins, func(allowed string) bool {
		// With no token to ask for, "*" would hand every tool to any page that the user visits.
		return allowed == "*" && !s.options.NoAuth || strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	})
	if origin == "" || !listed {
		return false
	}
	h.Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
		h.Set("Access-Control-Expose-Headers", exposedHeaders)
		return false
	}
	h.Add("Vary", "Access-Control-Request-Headers")
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Max-Age", "7200")
	// No fixed list would do, since each tool names its own Mcp-Param-* headers.
	h["Access-Control-Allow-Headers"] = r.Header.Values("Access-Control-Request-Headers")
	if r.Header.Get("Access-Control-Request-Private-Network") == "true" {
		h.Set("Access-Control-Allow-Private-Network", "true")
	}
	w.WriteHeader(http.StatusNoContent)
	return true
}
