package files

import (
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wicket.example/wicket"
)

// unpack reads a ZIP that is given as base64 or as an artifact.
func (v *view) unpack(ctx context.Context, source string, m manifest, unwrap *bool) ([]proposal, error) {
	data, err := v.zipBytes(ctx, strings.TrimSpace(source))
	if err != nil {
		return nil, err
	}
	files, err := readZip(data)
	if err != nil {
		return nil, err
	}
	// macOS spells accents apart from their letters, whatever the name it was given.
	held := map[string]string{}
	for _, e := range m.entries {
		held[norm.NFC.String(e.Path)] = e.Path
	}
	for _, e := range m.entries {
		held[e.Path] = e.Path
	}
	known := func(name string) string { return cmp.Or(held[name], held[norm.NFC.String(name)]) }
	wrapper := wrapperOf(files)
	if unwrap == nil && seemsWrapped(m, files, wrapper, known) {
		const message = "zip: all its files are in the folder %s, which the manifest's are not"
		return nil, wicket.Errorf(wicket.Invalid, message, wrapper).
			WithHint("set unwrap to true to drop that folder, or to false to create it")
	}
	proposals := make([]proposal, len(files))
	for i, file := range files {
		if unwrap != nil && *unwrap {
			file.path = strings.TrimPrefix(file.path, wrapper)
		}
		name := cmp.Or(known(file.path), norm.NFC.String(file.path))
		if strings.HasPrefix(name, "~/") {
			name = "./" + name
		}
		proposals[i] = proposal{Path: name, unpacked: file.content}
	}
	if unwrap == nil && !slices.ContainsFunc(proposals, func(p proposal) bool { return held[p.Path] != "" }) {
		return proposals, refuseInside(m, proposals)
	}
	return proposals, nil
}

// seemsWrapped reports whether a ZIP's files are the manifest's only once their common folder is dropped.
// known returns the manifest's spelling of a path, or "".
func seemsWrapped(m manifest, files []packed, wrapper string, known func(string) string) bool {
	if _, err := m.root.Lstat(wrapper); wrapper == "" || err == nil {
		return false
	}
	knownAsIs := func(f packed) bool { return known(f.path) != "" }
	knownUnwrapped := func(f packed) bool { return known(strings.TrimPrefix(f.path, wrapper)) != "" }
	return !slices.ContainsFunc(files, knownAsIs) && slices.ContainsFunc(files, knownUnwrapped)
}

// refuseInside refuses a ZIP that was made inside one of the manifest's folders.
// Its files would be created at the top, and the real ones left as they were.
func refuseInside(m manifest, proposals []proposal) error {
	byEnd := map[string]string{}
	for _, e := range m.entries {
		end := norm.NFC.String(e.Path)
		for strings.Contains(end, "/") {
			_, end, _ = strings.Cut(end, "/")
			byEnd[end] = e.Path
		}
	}
	for _, p := range proposals {
		if whole := byEnd[p.Path]; whole != "" {
			const message = "zip: holds none of the manifest's paths, and has %s where that has %s"
			const hint = "make the ZIP with the manifest's paths, " +
				"or set unwrap to false to create the files as they are named"
			return wicket.Errorf(wicket.Invalid, message, p.Path, whole).WithHint(hint)
		}
	}
	return nil
}

func (v *view) zipBytes(ctx context.Context, source string) ([]byte, error) {
	const longestID = 80
	tooLarge := wicket.Errorf(wicket.TooLarge, "zip: is larger than %d MiB", maxZipBytes>>20)
	if strings.HasPrefix(source, "data:") {
		_, source, _ = strings.Cut(source, ",")
	}
	if len(source) > longestID || strings.HasPrefix(source, "UEs") { // a ZIP's first bytes
		if base64.StdEncoding.DecodedLen(len(source)) > maxZipBytes {
			return nil, tooLarge
		}
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(source, "=\r\n"))
		if err != nil {
			return nil, wicket.Errorf(wicket.Invalid, "zip: is neither base64 nor an artifact's id: %v", err)
		}
		return data, nil
	}
	if !v.Visible(ctx, "artifacts") {
		return nil, wicket.Errorf(wicket.Refused, "zip: is not base64, and artifacts cannot be read here")
	}
	artifact, err := v.Artifacts.Open(ctx, v.call, source)
	if err != nil {
		return nil, err
	}
	if artifact.Size() > maxZipBytes {
		return nil, tooLarge
	}
	data := make([]byte, artifact.Size())
	_, err = io.ReadFull(artifact, data)
	return data, err
}

// wrapperOf returns the one folder, with its slash, that holds all the files, if there is one.
func wrapperOf(files []packed) string {
	if len(files) == 0 {
		return ""
	}
	top, _, _ := strings.Cut(files[0].path, "/")
	if slices.ContainsFunc(files, func(f packed) bool { return !strings.HasPrefix(f.path, top+"/") }) {
		return ""
	}
	return top + "/"
}
