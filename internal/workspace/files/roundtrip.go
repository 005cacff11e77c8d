package files

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/workspace/artifacts"
)

type startParams struct {
	Paths   []string `json:"paths" alias:"path,files" jsonschema:"files, folders or globs, all in one root"`
	Inline  bool     `json:"inline,omitzero" jsonschema:"return the ZIP as base64, in place of an artifact"`
	Ignored bool     `json:"ignored,omitzero" jsonschema:"also take what .gitignore leaves out"`
}

type startReply struct {
	ManifestID string  `json:"manifestId"`
	ArtifactID int64   `json:"artifactId,omitzero"`
	Root       string  `json:"root,omitzero"` // what the entries are relative to, unless that is the first root
	Entries    []entry `json:"entries,omitzero"`
	Zip        []byte  `json:"zip,omitzero"`
}

// A snapshot collects the files of a round trip.
type snapshot struct {
	*view
	manifest
	files            []packed
	taken            map[string]bool
	budget           budget
	missing, skipped []string
}

func (v *view) start(ctx context.Context, p startParams) (*wicket.Result, error) {
	if len(p.Paths) == 0 || len(p.Paths) > maxFiles {
		return nil, wicket.Errorf(wicket.Invalid, "paths: give 1 to %d", maxFiles)
	}
	s := &snapshot{view: v, taken: map[string]bool{}}
	for _, name := range p.Paths {
		if err := s.addPath(ctx, name, p.Ignored); err != nil {
			return nil, err
		}
	}
	var err error
	const entryBytes = 100 // besides the path
	room := v.allowance()
	reply := startReply{Entries: fitting(room, s.entries, func(e entry) int { return len(e.Path) + entryBytes })}
	if reply.ManifestID, err = v.saveManifest(ctx, s.manifest); err != nil {
		return nil, err
	}
	if s.root != v.roots[0] {
		reply.Root = s.root.given
	}
	result := &wicket.Result{Data: &reply, Count: new(len(s.entries)), Note: s.note()}
	if v.call.Detail == wicket.Minimal {
		reply.Entries = nil
	} else {
		result.Note = joinNotes(result.Note, room.note(), "roundtrip_preview and roundtrip_commit take manifestId and changes, each "+changeForms)
	}
	if !p.Inline && !v.Visible(ctx, "artifacts") {
		return result, nil
	}
	archive, err := writeZip(s.files)
	if err != nil || p.Inline {
		reply.Zip = archive
		return result, err
	}
	info := artifacts.Info{Title: reply.ManifestID + ".zip", MediaType: "application/zip", Lifetime: keptFor}
	ref, err := v.Artifacts.Put(ctx, v.call.Workspace, info, bytes.NewReader(archive))
	reply.ArtifactID = ref.ID
	return result, err
}

func (s *snapshot) addPath(ctx context.Context, name string, ignored bool) error {
	at, err := s.resolve(name, read)
	if err != nil {
		return err
	}
	if s.root = cmp.Or(s.root, at.root); s.root != at.root {
		return wicket.Errorf(wicket.Invalid, "paths: %s is in another root than the first path", name).WithHint("start a round trip for each root")
	}
	info, err := at.root.Lstat(at.path)
	if (err == nil && !info.IsDir()) || (err != nil && !strings.ContainsAny(name, "*?{")) {
		return s.addFile(at)
	}
	w, err := s.walker(selection{Path: name, Ignored: ignored})
	if err != nil {
		return err
	}
	matched := w.glob == ""
	err = w.walk(ctx, func(at place, e fs.DirEntry) error {
		switch matched = true; {
		case e.IsDir():
		case !e.Type().IsRegular() || at.root != s.root || s.guard.refuses(at, read) != "":
			s.skipped = append(s.skipped, s.show(at))
		default:
			return s.addFile(at)
		}
		return nil
	})
	s.skipped = append(s.skipped, w.unreadable...)
	if err == nil && !matched {
		return wicket.Errorf(wicket.NotFound, "nothing matches %s", name).WithHint("**/ reaches into subfolders")
	}
	return err
}

func (s *snapshot) addFile(at place) error {
	if s.taken[at.path] {
		return nil
	}
	s.taken[at.path] = true
	file, err := s.file(at)
	if err != nil {
		return err
	}
	if file == nil {
		s.entries, s.missing = append(s.entries, entry{Path: at.path}), append(s.missing, at.path)
		return nil
	}
	s.entries, s.files = append(s.entries, entry{at.path, file.Sum(), len(file.Data)}), append(s.files, packed{at.path, file})
	return s.budget.spend(len(file.Data))
}

func (s *snapshot) note() string {
	var notes []string
	if s.missing != nil {
		notes = append(notes, "not there yet: "+some(s.missing))
	}
	if s.skipped != nil {
		notes = append(notes, "left out, being links, guarded or unreadable: "+some(s.skipped))
	}
	return joinNotes(notes...)
}

type previewReply struct {
	Changes   []previewed `json:"changes"`
	Conflicts []conflict  `json:"conflicts"`
	leftAlone
}

type previewed struct {
	Path   string `json:"path"`
	Action string `json:"action"`
	Diff   string `json:"diff,omitzero"`
}

func action(c filetx.Change) string {
	switch {
	case c.Old == nil:
		return "create"
	case c.New == nil:
		return "delete"
	}
	return "update"
}

func (v *view) preview(ctx context.Context, p returnParams) (*wicket.Result, error) {
	m, proposals, err := v.receive(ctx, p)
	if err != nil {
		return nil, err
	}
	plan, err := v.plan(m, proposals, p.Mode)
	if err != nil {
		return nil, err
	}
	const rowBytes = 40 // besides the path
	room, reply := v.allowance(), previewReply{leftAlone: plan.leftAlone}
	reply.Conflicts = fitting(room, plan.conflicts, func(c conflict) int { return len(c.Path) + len(c.Reason) + rowBytes })
	reply.Skipped = room.paths(reply.Skipped)
	for _, c := range fitting(room, plan.changes, func(c filetx.Change) int { return len(c.Path) + rowBytes }) {
		row := previewed{Path: c.Path, Action: action(c)}
		if v.call.Detail != wicket.Minimal {
			if diff := diffOf(c, ""); room.fits(len(diff)) {
				row.Diff = diff
			}
		}
		reply.Changes = append(reply.Changes, row)
	}
	return &wicket.Result{Data: reply, Count: new(len(plan.changes)), Note: room.note()}, nil
}

type commitReply struct {
	Undo    int64    `json:"undo,omitzero"`
	Created []string `json:"created,omitzero"`
	Updated []string `json:"updated,omitzero"`
	Deleted []string `json:"deleted,omitzero"`
	leftAlone
}

// finish is the command roundtrip_commit.
func (v *view) finish(ctx context.Context, p returnParams) (*wicket.Result, error) {
	m, proposals, err := v.receive(ctx, p)
	if err != nil {
		return nil, err
	}
	var planned *plan
	undo, err := v.commit(ctx, func() (_ []filetx.Change, err error) {
		if planned, err = v.plan(m, proposals, p.Mode); err != nil {
			return nil, err
		}
		return planned.changes, planned.refusal()
	})
	if err != nil {
		return nil, err
	}
	reply := commitReply{Undo: undo, leftAlone: planned.leftAlone}
	lists := map[string]*[]string{"create": &reply.Created, "update": &reply.Updated, "delete": &reply.Deleted}
	room := v.allowance()
	reply.Skipped = room.paths(reply.Skipped)
	for _, c := range planned.changes {
		if list := lists[action(c)]; v.call.Detail != wicket.Minimal {
			*list = append(*list, room.paths([]string{c.Path})...)
		}
	}
	return &wicket.Result{Data: reply, Count: new(len(planned.changes)), Note: room.afterWrite()}, nil
}
