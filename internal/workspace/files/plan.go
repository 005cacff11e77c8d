package files

import (
	"cmp"
	"context"
	"io/fs"
	"os"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
)

// returnParams bring the files of a round trip back, for a preview or a commit.
type returnParams struct {
	ManifestID string     `json:"manifestId" alias:"id,manifest"`
	Changes    []proposal `json:"changes,omitzero" jsonschema:"each is {path, content}, {path, edits:[{old,new}]} or {path, delete:true}"`
	Zip        string     `json:"zip,omitzero" alias:"modifiedZip,artifactId" jsonschema:"in place of changes: base64, or an artifact's id; files that it lacks are left alone"`
	Mode       mode       `json:"mode,omitzero" enum:"replace,add_only,update_only" jsonschema:"replace by default; the others skip existing or new files, and all deletions"`
	Unwrap     *bool      `json:"unwrap,omitzero" jsonschema:"whether to drop a folder that wraps all of the ZIP"`
}

// A proposal is what the caller wants of one file.
type proposal struct {
	Path     string            `json:"path"`
	Content  *string           `json:"content,omitzero"`
	Edits    []edit            `json:"edits,omitzero"`
	Delete   bool              `json:"delete,omitzero"`
	Encoding textfile.Encoding `json:"encoding,omitzero"`
	unpacked *filetx.Content
}

type mode string

func (m mode) skips(p proposal, exists bool) bool {
	return (m == "add_only" && (exists || p.Delete)) || (m == "update_only" && (!exists || p.Delete))
}

// receive does the part of a preview or commit that needs no lock.
func (v *view) receive(ctx context.Context, p returnParams) (m manifest, proposals []proposal, err error) {
	if (p.Zip == "") == (len(p.Changes) == 0) {
		return m, nil, wicket.Errorf(wicket.Invalid, "give either changes or zip")
	}
	for _, c := range p.Changes {
		if err := c.validate(); err != nil {
			return m, nil, err
		}
	}
	if m, err = v.loadManifest(ctx, p.ManifestID); err != nil || p.Zip == "" {
		return m, p.Changes, err
	}
	proposals, err = v.unpack(ctx, p.Zip, m, p.Unwrap)
	return m, proposals, err
}

func (p proposal) validate() error {
	kinds := 0
	for _, given := range []bool{p.Content != nil, p.Edits != nil, p.Delete} {
		if given {
			kinds++
		}
	}
	switch {
	case p.Path == "" || kinds != 1:
		return wicket.Errorf(wicket.Invalid, "changes: %q needs a path and exactly one of content, edits and delete", p.Path)
	case p.Encoding.Validate() != nil && (!isBase64(p.Encoding) || p.Edits != nil):
		return wicket.Errorf(wicket.Invalid, "changes: %q cannot have the encoding %q", p.Path, p.Encoding)
	}
	return nil
}

// result returns what the proposal makes of a file.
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
	}
	data, err := applyEdits(p.Path, old.Data, p.Edits, p.Encoding)
	return filetx.File(data), err
}

// A plan is what a commit would do now.
type plan struct {
	changes   []filetx.Change
	conflicts []conflict
	leftAlone
}

type conflict struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

type leftAlone struct {
	Skipped   []string `json:"skipped,omitzero"` // because of the mode
	Unchanged int      `json:"unchanged,omitzero"`
}

func (p *plan) refusal() error {
	if p.conflicts == nil {
		return nil
	}
	var paths []string
	for _, c := range p.conflicts {
		paths = append(paths, c.Path)
	}
	failure := wicket.Errorf(wicket.Conflict, "nothing was written, because of conflicts in %s", some(paths))
	failure.Data = p.conflicts[:min(len(paths), 100)]
	return failure.WithHint("call roundtrip_start again with every file that you change, and read what differs")
}

// plan compares the manifest and the proposals with the disk. Every file of the
// manifest counts, changed by the caller or not: the change may rest on it.
func (v *view) plan(m manifest, proposals []proposal, how mode) (*plan, error) {
	p, held, stale := new(plan), map[string]*filetx.Content{}, map[string]bool{}
	var size budget
	for _, e := range m.entries {
		now, err := filetx.Read(m.root.Root, e.Path)
		if reason := e.drift(now, err); reason != "" {
			p.conflicts, stale[e.Path], now = append(p.conflicts, conflict{e.Path, reason}), true, nil
		}
		held[e.Path] = now
	}
	seen := map[string]string{}
	for _, proposed := range proposals {
		at, err := v.placeFor(m.root, proposed)
		if err != nil {
			return nil, err
		}
		old, isHeld := held[at.path]
		// Names that differ only in case are one file on some disks, unless both are known to exist.
		if first, twice := seen[fold(at.path)]; twice && (first == at.path || old == nil || held[first] == nil) {
			return nil, wicket.Errorf(wicket.Invalid, "%s is given twice, as %s too", proposed.Path, first)
		}
		if seen[fold(at.path)] = at.path; stale[at.path] {
			continue
		}
		if !isHeld {
			if old, err = v.file(at); err != nil {
				return nil, err
			}
		}
		if how.skips(proposed, old != nil) {
			p.Skipped = append(p.Skipped, at.path)
			continue
		}
		if err := v.planFile(p, at, proposed, old, isHeld, &size); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// placeFor checks only that the file may be read: a ZIP brings back unchanged
// the files that may not be written, too.
func (v *view) placeFor(base *root, p proposal) (place, error) {
	at, err := v.resolveIn(base, p.Path, read)
	if err == nil && at.root != base {
		err = wicket.Errorf(wicket.Refused, "%s is outside the manifest's root, %s", p.Path, base.given)
	}
	return at, err
}

func (v *view) planFile(p *plan, at place, proposed proposal, old *filetx.Content, isHeld bool, size *budget) error {
	now, err := proposed.result(old)
	if err == nil && now.Equal(old) {
		p.Unchanged++
		return nil
	}
	if _, err := v.resolveIn(at.root, proposed.Path, write); err != nil {
		return err
	}
	if old != nil && !isHeld {
		p.conflicts = append(p.conflicts, conflict{at.path, "exists, and the manifest does not hold it"})
		return nil
	}
	if err != nil {
		return err
	}
	if info, err := os.Lstat(absolute(at.root, proposed.Path)); proposed.Delete && err == nil && info.Mode().Type() == fs.ModeSymlink {
		return wicket.Errorf(wicket.Refused, "%s is a link", proposed.Path).WithHint("remove it with delete, or name the file that it leads to")
	}
	change := at.change(old, now)
	p.changes = append(p.changes, change)
	if now == nil {
		return size.spend(0)
	}
	return cmp.Or(checkChange(change), size.spend(len(now.Data)))
}

// drift says how a file differs from its entry, or returns "".
func (e entry) drift(now *filetx.Content, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case now.Sum() == e.SHA256:
		return ""
	case now == nil:
		return "removed since the manifest"
	case e.SHA256 == "":
		return "created since the manifest"
	}
	return "changed since the manifest"
}
