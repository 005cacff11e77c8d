package spec

import (
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/openapi/request"
)

// A Scheme is a way in which an API takes a credential.
type Scheme struct {
	In   request.Place `json:"in"`
	Name string        `json:"name"`
	// Prefix, such as "Basic" or "Bearer", stands before the credential.
	Prefix string `json:"prefix,omitzero"`
	// Login and Client are OAuth's flows for a person and for a program.
	Login  Flow `json:"login,omitzero"`
	Client Flow `json:"client,omitzero"`
}

// A Flow says where OAuth's tokens come from.
type Flow struct {
	AuthorizationURL string `json:"authorizationUrl,omitzero"`
	TokenURL         string `json:"tokenUrl,omitzero"`
}

func (r *reader) readSchemes() {
	declared := r.top["securityDefinitions"]
	if components := r.top["components"]; components.exists() {
		declared = r.index(components)["securitySchemes"]
	}
	r.api.Schemes = map[string]Scheme{}
	for name, described := range declared.members() {
		described, err := r.resolve(described)
		if err != nil {
			r.fault("the security scheme %s is left out: %v", name, err)
			continue
		}
		if scheme, usable := r.scheme(described); usable {
			r.api.Schemes[name] = scheme
		} else {
			r.fault(`the security scheme %s is left out: give its credential in "headers", if it is one`, name)
		}
	}
}

func (r *reader) scheme(described node) (_ Scheme, usable bool) {
	scheme := Scheme{In: request.InHeader, Name: "Authorization", Prefix: "Bearer"}
	kind := strings.ToLower(described.get("type").text())
	if kind == "http" {
		kind = strings.ToLower(described.get("scheme").text())
	}
	switch kind {
	case "apikey":
		scheme = Scheme{In: placeOf(described.get("in")), Name: described.get("name").text()}
		places := []request.Place{request.InHeader, request.InQuery, request.InCookie}
		return scheme, scheme.Name != "" && slices.Contains(places, scheme.In)
	case "basic":
		scheme.Prefix = "Basic"
	case "bearer", "openidconnect":
	case "oauth2":
		scheme.Login = r.flow(described, "authorizationCode", "accessCode")
		scheme.Client = r.flow(described, "clientCredentials", "application")
	default:
		return Scheme{}, false
	}
	return scheme, true
}

func (r *reader) flow(scheme node, name, swaggerName string) (flow Flow) {
	described := scheme.get("flows", name)
	if scheme.get("flow").text() == swaggerName {
		described = scheme
	}
	if address := described.get("authorizationUrl").text(); address != "" {
		flow.AuthorizationURL = r.absolute(address)
	}
	if address := described.get("tokenUrl").text(); address != "" {
		flow.TokenURL = r.absolute(address)
	}
	return flow
}

// security returns an operation's [request.Plan.Security].
func (r *reader) security(own node) [][]string {
	if !own.exists() {
		own = r.top["security"]
	}
	if !own.exists() {
		return nil
	}
	choices := [][]string{}
	for _, choice := range own.elements() {
		var names []string
		for name := range choice.members() {
			names = append(names, name)
		}
		choices = append(choices, names)
	}
	return choices
}

// isReserved reports whether a parameter is a credential, or a header that no argument may set.
func (r *reader) isReserved(in request.Place, name string) bool {
	const ownHeaders = "accept accept-encoding authorization connection content-length content-type cookie host " +
		"proxy-authorization te transfer-encoding upgrade x-forwarded-host x-http-method x-http-method-override " +
		"x-method-override"
	isName := func(other string) bool { return strings.EqualFold(name, other) }
	for _, scheme := range r.api.Schemes {
		if scheme.In == in && isName(scheme.Name) {
			return true
		}
	}
	isOwn := slices.ContainsFunc(r.headers, isName) || slices.ContainsFunc(strings.Fields(ownHeaders), isName)
	return in == request.InHeader && isOwn
}
