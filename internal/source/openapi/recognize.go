package openapi

import (
	"context"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// IsSpec reports whether an address or a path is that of an OpenAPI file. Only one whose name suggests so is read,
// and with no credential. If it is down or needs a key, a name such as openapi.json decides.
func IsSpec(ctx context.Context, location string) bool {
	name := strings.ToLower(location)
	if address, err := url.Parse(name); err == nil && IsAddress(name) {
		name = address.Path
	}
	mentions := func(words ...string) bool {
		isInName := func(word string) bool { return strings.Contains(name, word) }
		return IsAddress(location) && slices.ContainsFunc(words, isInName)
	}
	isDocument := slices.Contains([]string{".json", ".yaml", ".yml"}, path.Ext(name))
	if isDocument && mentions("openapi", "swagger") {
		return true
	}
	if !isDocument && !mentions("openapi", "swagger", "spec", "doc", "schema") {
		return false
	}
	if absolute, err := filepath.Abs(location); err == nil && !IsAddress(location) {
		location = absolute
	}
	source := New([]Config{{Spec: location}}, Options{})
	defer source.Close()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, _, err := source.apis[0].read(ctx)
	return err == nil
}
