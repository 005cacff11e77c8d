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
	"wicket.example/wicket/internal/workspace/pager"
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

// A collector gathers the files of a round trip.
type collector struct {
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
	if p.Inline && v.blind {
		return nil, heldBack("get")
	}
	s := &collector{view: v, manifest: manifest{id: newManifestID()}, taken: map[string]bool{}}
	for _, name := range p.Paths {
		if err := s.addPath(ctx, name, p.Ignored); err != nil {
			return nil, err
		}
	}
	archive, err := writeZip(s.id, s.files)
	if err != nil {
		return nil, err
	}
	if err := v.saveManifest(ctx, s.manifest, archive); err != nil {
		return nil, err
	}
	reply := startReply{ManifestID: s.id}
	if s.root != v.roots[0] {
		reply.Root = s.root.given
	}
	result := &wicket.Result{Data: &reply, Count: new(len(s.entries)), Note: s.note()}
	if v.call.Detail != wicket.Minimal {
		const howToGoOn = "roundtrip_preview and roundtrip_commit take manifestId and changes, each " + changeForms
		room := v.replyBudget()
		room.Spend([]string{reply.ManifestID, reply.Root, result.Note, howToGoOn})
		reply.Entries = pager.Fitting(room, s.entries)
		result.Note = joinNotes(result.Note, cutNote(room), howToGoOn)
	}
	if p.Inline {
		reply.Zip = archive
	}
	if p.Inline || v.blind || !v.Visible(ctx, "artifacts") || v.HeldBack(ctx, "artifacts/upsert") {
		return result, nil
	}
	info := artifacts.Info{Title: s.zipTitle(), MediaType: "application/zip", Lifetime: keptFor}
	ref, err := v.Artifacts.Put(ctx, v.call.Workspace, info, bytes.NewReader(archive))
	reply.ArtifactID = ref.ID
	return result, err
}

func (s *collector) addPath(ctx context.Context, name string, ignored bool) error {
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

func (s *collector) addFile(at place) error {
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

func (s *collector) note() string {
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
	Conflicts []*conflict `json:"conflicts"`
	leftAlone
}

type previewed struct {
	Path   string `json:"path"`
	Action string `json:"action"`
	To     string `json:"to,omitzero"`
	Diff   string `json:"diff,omitzero"`
}

func (v *view) preview(ctx context.Context, p returnParams) (*wicket.Result, error) {
	m, proposals, err := v.receive(ctx, p)
	if err != nil {
		return nil, err
	}
	plan, err := v.plan(ctx, m, proposals, p)
	if err != nil {
		return nil, err
	}
	room := v.replyBudget()
	reply := previewReply{Conflicts: plan.shownConflicts(room, plan.conflicts), leftAlone: plan.shortened(room)}
	for _, o := range plan.outcomes {
		reply.Changes = append(reply.Changes, previewed{Path: o.Path, Action: o.action(), To: o.to})
	}
	reply.Changes = pager.Fitting(room, reply.Changes)
	for i, o := range plan.outcomes[:len(reply.Changes)] {
		if v.call.Detail == wicket.Minimal || v.blind || o.Old.Equal(o.New) {
			continue
		}
		if diff := diffOf(o.Change, o.encoding); pager.TakeText(room, diff) {
			reply.Changes[i].Diff = diff
		}
	}
	return &wicket.Result{Data: reply, Count: new(len(plan.outcomes)), Note: cutNote(room)}, nil
}

type commitReply struct {
	Undo    int64    `json:"undo,omitzero"`
	Created []string `json:"created,omitzero"`
	Updated []string `json:"updated,omitzero"`
	Moved   []string `json:"moved,omitzero"` // by their new paths
	Deleted []string `json:"deleted,omitzero"`
	leftAlone
}

// finish is the command roundtrip_commit.
func (v *view) finish(ctx context.Context, p returnParams) (*wicket.Result, error) {
	m, proposals, err := v.receive(ctx, p)
	if err != nil {
		return nil, err
	}
	var plan *planner
	undo, err := v.commit(ctx, func() (_ []filetx.Change, err error) {
		if plan, err = v.plan(ctx, m, proposals, p); err != nil {
			return nil, err
		}
		for _, o := range plan.outcomes {
			for _, command := range o.commands() {
				if v.HeldBack(ctx, "files/"+command) {
					return nil, heldBack(command)
				}
			}
		}
		return plan.changes, plan.refusal()
	})
	if err != nil {
		return nil, err
	}
	v.clearAway(ctx, m, p.Zip != "")

	room := v.replyBudget()
	reply := commitReply{Undo: undo, leftAlone: plan.shortened(room)}
	lists := map[string]*[]string{
		"create": &reply.Created,
		"update": &reply.Updated,
		"move":   &reply.Moved,
		"delete": &reply.Deleted,
	}
	var recoded []string
	for _, o := range plan.outcomes {
		path := cmp.Or(o.to, o.Path)
		if v.call.Detail != wicket.Minimal && room.Take(path) {
			list := lists[o.action()]
			*list = append(*list, path)
		}
		if o.encoding == "" && becameUTF8(o.Change) {
			recoded = append(recoded, path)
		}
	}
	note := joinNotes(cutWriteNote(room), becameUTF8Note(recoded...))
	return &wicket.Result{Data: reply, Count: new(len(plan.outcomes)), Note: note}, nil
}
