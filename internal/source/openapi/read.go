package openapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/source/openapi/spec"
	"wicket.example/wicket/internal/storage/textfile"
)

// maxBytes bounds the files of one API. It holds for each file, and no further one is read once they have passed it.
const maxBytes = 128 << 20

// A reading is one pass over an API's files.
type reading struct {
	*api
	main  *url.URL
	bytes int
	// stamps holds the stamp of each local file that was read, by its path.
	stamps map[string]string
}

// read reads the API's file and those that it refers to. A file that only a schema refers to is read, and gets
// its stamp, when an operation first needs it.
func (a *api) read(ctx context.Context) (_ *spec.API, stamps map[string]string, err error) {
	main, err := a.specAddress()
	if err != nil {
		return nil, nil, err
	}
	r := &reading{api: a, main: main, stamps: map[string]string{}}
	load := func(address *url.URL) ([]byte, error) { return r.load(ctx, address) }
	described, err := spec.Read(main, load, slices.Collect(maps.Keys(a.Headers)))
	if err != nil {
		return nil, nil, fmt.Errorf("reading its spec: %w", err)
	}
	return described, r.stamps, nil
}

func (r *reading) load(ctx context.Context, address *url.URL) (data []byte, err error) {
	switch {
	case r.bytes > maxBytes:
		return nil, fmt.Errorf("the API's files hold over %d MiB", maxBytes>>20)
	case origin(address) != origin(r.main):
		return nil, errors.New("only files beside the spec are read")
	case address.Scheme == "file":
		data, err = r.local(address)
	default:
		data, err = r.fetch(ctx, address)
	}
	r.bytes += len(data)
	return data, err
}

// local reads nothing outside the spec's folder, since a stranger's file could else show a model any other.
func (r *reading) local(address *url.URL) ([]byte, error) {
	if address.Path == r.main.Path {
		r.stamps[r.Spec] = stampOf(r.Spec)
		return textfile.ReadRaw(r.Spec, maxBytes)
	}
	name, inside := strings.CutPrefix(address.Path, strings.TrimSuffix(path.Dir(r.main.Path), "/")+"/")
	if !inside {
		return nil, errors.New("it is outside the spec's folder")
	}
	folder := filepath.Dir(r.Spec)
	fullName := filepath.Join(folder, name)
	r.stamps[fullName] = stampOf(fullName)
	file, err := os.OpenInRoot(folder, filepath.FromSlash(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return textfile.ReadAll(file, maxBytes)
}

// stampOf returns a text that changes when a file does.
func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// fetch sends the config's headers only if "url" says that the file is at the API's own origin.
func (r *reading) fetch(ctx context.Context, address *url.URL) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, withoutAddress(err)
	}
	transport := &credentialTransport{base: r.source.transport(), origin: originOf(r.URL), credentials: r.headers()}
	response, err := r.source.send(request, transport)
	if err != nil {
		return nil, withoutAddress(err)
	}
	defer response.Body.Close()
	refused := response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
	switch {
	case refused && transport.origin != origin(address):
		const hint = `"headers" go with this request only if "url" has the same host`
		return nil, fmt.Errorf("%s; %s", statusLine(response), hint)
	case response.StatusCode != http.StatusOK:
		return nil, errors.New(statusLine(response))
	}
	return textfile.ReadAll(response.Body, maxBytes)
}
