package files

import (
	"archive/zip"
	"context"
	"sync"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// returnParams bring the files of a round trip back, for a preview or a commit.
type returnParams struct {
	ManifestID string     `json:"manifestId" alias:"id,manifest"`
	Changes    []proposal `json:"changes,omitzero" jsonschema:"each is {path, content}, {path, edits:[{old,new}]}, {path, to} or {path, delete:true}"`
	Zip        string     `json:"zip,omitzero" alias:"modifiedZip,artifactId" jsonschema:"in place of changes: base64, or an artifact's id; files that it lacks are left alone"`
	Mode       mode       `json:"mode,omitzero" enum:"replace,add_only,update_only" jsonschema:"replace by default; the others skip existing or new files, and all moves and deletions"`
	Merge      bool       `json:"merge,omitzero" jsonschema:"keep what others changed meanwhile, unless it is in the same lines"`
	Unwrap     *bool      `json:"unwrap,omitzero" jsonschema:"whether to drop a folder that wraps all of the ZIP"`
}

// A proposal is what the caller wants of one file.
type proposal struct {
	Path     string            `json:"path"`
	Content  *string           `json:"content,omitzero"`
	Edits    []edit            `json:"edits,omitzero"`
	To       string            `json:"to,omitzero"`
	Delete   bool              `json:"delete,omitzero"`
	Encoding textfile.Encoding `json:"encoding,omitzero"`
	unpacked *filetx.Content
}

type mode string

func (m mode) skips(p proposal, exists bool) bool {
	removes := p.Delete || p.To != ""
	return (m == "add_only" && (exists || removes)) || (m == "update_only" && (!exists || removes))
}

// receive does the part of a preview or commit that needs no lock.
func (v *view) receive(ctx context.Context, p returnParams) (*planner, error) {
	if (p.Zip == "") == (len(p.Changes) == 0) {
		return nil, wicket.Errorf(wicket.Invalid, "give either changes or zip")
	}
	for _, c := range p.Changes {
		if err := c.validate(); err != nil {
			return nil, err
		}
	}
	m, err := v.loadManifest(ctx, p.ManifestID)
	if err == nil && p.Zip != "" {
		p.Changes, err = v.unpack(ctx, p.Zip, m, p.Unwrap)
	}
	return &planner{
		view:      v,
		manifest:  m,
		proposals: p.Changes,
		mode:      p.Mode,
		merge:     p.Merge,
		members:   sync.OnceValues(func() (map[string]*zip.File, error) { return v.openSnapshot(ctx, m) }),
		held:      map[string]*heldFile{},
		claimed:   map[string]string{},
	}, err
}

// writes reports whether the proposal gives the file other data.
func (p proposal) writes() bool { return p.Content != nil || p.Edits != nil || p.unpacked != nil }

func (p proposal) validate() error {
	switch {
	case p.Path == "", p.Delete == (p.writes() || p.To != ""), p.Content != nil && p.Edits != nil:
		return wicket.Errorf(wicket.Invalid, "changes: %q needs a path, and content, edits, to or delete", p.Path).
			WithHint("only to can stand beside content or edits")
	case isBase64(p.Encoding) && p.Edits == nil:
		return nil
	}
	if err := p.Encoding.Validate(); err != nil {
		return wicket.Errorf(wicket.Invalid, "changes: the encoding of %q: %v", p.Path, err)
	}
	return nil
}

// result returns what the proposal makes of a file's content.
func (p proposal) result(old *filetx.Content) (*filetx.Content, error) {
	switch {
	case p.unpacked != nil:
		return p.unpacked, nil
	case p.Content != nil:
		data, err := encodeOver(old, *p.Content, p.Encoding)
		return filetx.File(data), err
	case old == nil:
		return nil, wicket.Errorf(wicket.NotFound, "%s does not exist; nothing was changed", p.Path)
	case p.Delete:
		return nil, nil
	case p.Edits == nil:
		return old, nil
	}
	data, err := applyEdits(p.Path, old.Data, p.Edits, p.Encoding)
	return filetx.File(data), err
}
