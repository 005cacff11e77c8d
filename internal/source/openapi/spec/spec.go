// Package spec reads Swagger 2.0 and OpenAPI 3 files, in JSON or YAML.
//
// Real files are large and sloppy. So a file stays JSON text, a reference is followed only when it is needed, and
// a fault costs only the operation that has it.
package spec

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/source/openapi/request"
)

// maxOperations is as many as a server may list tools.
const maxOperations = 100_000

// An API is what a file describes.
type API struct {
	Overview
	Operations []*Operation
}

// An Overview is all of an API but its operations.
type Overview struct {
	Title string `json:"title,omitzero"`
	// Server is the base address. It is relative if the file is local and names no host.
	Server  string            `json:"server,omitzero"`
	Schemes map[string]Scheme `json:"schemes,omitempty"`
	// Faults says what is wrong with the file, and what each fault costs.
	Faults []string `json:"faults,omitempty"`
}

// A reader reads one API.
type reader struct {
	resolver
	api     *API
	top     map[string]node
	address *url.URL
	swagger bool
	// headers are set by the config, and so are no arguments.
	headers []string
	schemas map[*byte]*schema
	// names are those of the operations, each with the last number that was tried after it.
	names map[string]int
}

// Read reads the file at an address. A parameter that is one of the given headers becomes no argument.
func Read(address *url.URL, load Loader, headers []string) (*API, error) {
	r := &reader{
		resolver: resolver{load: load, files: map[string]*file{}, indexes: map[*byte]map[string]node{}},
		api:      &API{},
		address:  address,
		headers:  headers,
		schemas:  map[*byte]*schema{},
		names:    map[string]int{},
	}
	main := r.open(address)
	if main.err != nil {
		return nil, main.err
	}
	r.top = r.index(node{main.root, main})
	version := cmp.Or(r.top["openapi"].text(), r.top["swagger"].text())
	switch major, _, _ := strings.Cut(version, "."); major {
	case "":
		return nil, errors.New(`it is no OpenAPI file: it has neither "openapi" nor "swagger"`)
	case "2", "3":
		r.swagger = major == "2"
	default:
		return nil, fmt.Errorf("it is of version %.20q; Swagger 2.0 and OpenAPI 3 can be read", version)
	}
	r.api.Title = clip.To(clip.OneLine(r.top["info"].get("title").text()), 200)
	r.api.Server = cmp.Or(r.server(r.top["servers"]), r.swaggerServer())
	r.readSchemes()
	paths, err := r.resolve(r.top["paths"])
	if err != nil {
		return nil, fmt.Errorf("its paths: %w", err)
	}
	for path, item := range paths.members() {
		if !strings.HasPrefix(path, "x-") {
			r.readPath(path, item)
		}
		if len(r.api.Operations) > maxOperations {
			return nil, fmt.Errorf("it has over %d operations", maxOperations)
		}
	}
	return r.api, nil
}

func (r *reader) fault(format string, args ...any) {
	const maxFaults = 1000
	if len(r.api.Faults) < maxFaults {
		r.api.Faults = addNew(r.api.Faults, clip.To(clip.OneLine(fmt.Sprintf(format, args...)), 500))
	}
}

func (r *reader) readPath(path string, item node) {
	item, err := r.resolve(item)
	if err != nil {
		r.fault("%s is left out: %v", path, err)
		return
	}
	methods := []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}
	shared := item.fields()
	for method, described := range item.members() {
		if !slices.Contains(methods, strings.ToLower(method)) {
			continue
		}
		method = strings.ToUpper(method)
		op, err := r.operation(method, path, described, shared)
		if err != nil {
			r.fault("%s %s is left out: %v", method, path, err)
			continue
		}
		r.api.Operations = append(r.api.Operations, op)
	}
}

// server returns the first of a list of servers with its variables' defaults, or "".
func (r *reader) server(servers node) string {
	listed := servers.elements()
	if listed == nil {
		return ""
	}
	address := listed[0].get("url").text()
	for _, name := range request.Placeholders(address) {
		if value := listed[0].get("variables", name, "default"); value.exists() {
			address = strings.ReplaceAll(address, "{"+name+"}", value.text())
		}
	}
	return r.absolute(address)
}

// absolute completes an address by that of a fetched file.
func (r *reader) absolute(address string) string {
	if r.address.Scheme == "file" || strings.Contains(address, "{") {
		return address
	}
	from := url.URL{Scheme: r.address.Scheme, Host: r.address.Host, Path: r.address.Path}
	complete, err := from.Parse(address)
	if err != nil {
		return address
	}
	return complete.String()
}

// swaggerServer returns the base address that Swagger's keys give. Without them it is "/", as in OpenAPI 3.
func (r *reader) swaggerServer() string {
	host := r.top["host"].text()
	path := "/" + strings.TrimPrefix(r.top["basePath"].text(), "/")
	if host == "" || host == r.address.Host {
		return r.absolute(path)
	}
	schemes := r.top["schemes"].texts()
	if slices.Contains(schemes, "http") && !slices.Contains(schemes, "https") {
		return "http://" + host + path
	}
	return "https://" + host + path
}
