package files

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"strings"

	"wicket.example/wicket"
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
	size             commitSize
	missing, skipped []string
}

func (v *view) startRoundTrip(ctx context.Context, p startParams) (*wicket.Result, error) {
	if len(p.Paths) == 0 || len(p.Paths) > maxFiles {
		return nil, wicket.Errorf(wicket.Invalid, "paths: give 1 to %d", maxFiles)
	}
	if p.Inline && v.hidesContent {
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
		result.Note = joinNotes(result.Note, noteIfCut(room, readWasCut), howToGoOn)
	}
	if p.Inline {
		reply.Zip = archive
	}
	if p.Inline || v.hidesContent || !v.Visible(ctx, "artifacts") || v.HeldBack(ctx, "artifacts/upsert") {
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
	s.root = cmp.Or(s.root, at.root)
	if s.root != at.root {
		return wicket.Errorf(wicket.Invalid, "paths: %s is in another root than the first path", name).
			WithHint("start a round trip for each root")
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
		matched = true
		switch {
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
		s.entries = append(s.entries, entry{Path: at.path})
		s.missing = append(s.missing, at.path)
		return nil
	}
	s.entries = append(s.entries, entry{at.path, file.Sum(), len(file.Data)})
	s.files = append(s.files, packed{at.path, file})
	return s.size.add(len(file.Data))
}

func (s *collector) note() string {
	return joinNotes(
		noteOn("not there yet: ", s.missing),
		noteOn("left out, being links, guarded or unreadable: ", s.skipped))
}
