// Package files is the domain that reads and edits files under a few roots.
//
// Every path goes through a [view], which confines and guards it, and every
// write through [view.commit], which makes it atomic and undoable.
package files

import (
	"context"

	"golang.org/x/sync/semaphore"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/blob"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/workspace/artifacts"
	"wicket.example/wicket/internal/workspace/record"
)

// Options are the config and what the domain needs from the rest of Wicket.
type Options struct {
	Config
	// DataDir is Wicket's data folder, which is out of reach.
	DataDir string
	// Guarded lists further files and folders that no config can open up.
	Guarded   func() []Guarded
	Store     *db.Store
	Journal   *filetx.Journal
	Artifacts *artifacts.Store
	// Visible keeps a round trip from reading artifacts for a caller who may not.
	Visible record.Visible
	// HeldBack reports whether an operation, as domain/name, is denied or needs a consent that this call lacks.
	HeldBack func(ctx context.Context, id string) bool
}

// What one commit or round trip can hold.
const (
	maxFiles = 20_000
	maxBytes = 128 << 20
)

const changeForms = "{path, content}, {path, edits:[{old,new}]}, {path, to} or {path, delete:true}"

type domain struct {
	Options
	undoData  *blob.Bucket
	snapshots *blob.Bucket
	// getting bounds the bytes of the large files that calls of get hold at once.
	getting *semaphore.Weighted
}

func newDomain(options Options) *domain {
	return &domain{
		Options:   options,
		undoData:  blob.New(options.Store, "file_undo"),
		snapshots: blob.New(options.Store, "file_snapshots"),
		getting:   semaphore.NewWeighted(maxBytes),
	}
}

// New returns the domain. It does no I/O.
func New(options Options) *wicket.Domain {
	d := newDomain(options)
	return &wicket.Domain{
		Name:        "files",
		Description: "Files on disk",
		Instructions: "Paths are relative to the root. To change several files all or nothing, call roundtrip_start, " +
			"then roundtrip_commit with its manifestId and changes, each " + changeForms +
			"; roundtrip_preview shows the diff first. Each write returns a number for undo.",
		Operations: []*wicket.Operation{
			op(d, "list", wicket.Read, (*view).list, "directory ls tree",
				"List a folder, or find files by name with a glob.").Common("path", "glob"),
			op(d, "get", wicket.Read, (*view).get, "open view cat head tail",
				"Read a file or several, or some of their lines, with their hashes.").Common("path", "paths"),
			op(d, "search", wicket.Read, (*view).search, "grep",
				"Find the lines of files that hold a text or match a regular expression.").Common(),
			op(d, "put", wicket.Write, (*view).put, "write save",
				"Create or overwrite a file, and any missing folders.").Common(),
			op(d, "edit", wicket.Write, (*view).edit, "modify patch",
				"Replace exact text in a file, and leave all its other bytes as they are.").Common("old", "new"),
			op(d, "move", wicket.Write, (*view).move, "mv",
				"Move or rename a file or a folder, without overwriting anything.").Common(),
			op(d, "delete", wicket.Destructive, (*view).delete, "remove directory",
				"Delete a file or a folder."),
			op(d, "mkdir", wicket.Write, (*view).mkdir, "directory",
				"Create a folder and any missing parents."),
			op(d, "roundtrip_start", wicket.Write, (*view).startRoundTrip, "snapshot",
				"Begin an atomic change to several files: record their hashes in a manifest and pack them in a ZIP.",
			).Common(),
			op(d, "roundtrip_preview", wicket.Read, (*view).previewRoundTrip, "",
				"Show the diffs and conflicts that a round trip's commit would have."),
			op(d, "roundtrip_commit", wicket.Destructive, (*view).commitRoundTrip, "",
				"Apply a round trip's changes or ZIP to the files, all or nothing."),
			op(d, "undo", wicket.Write, (*view).undo, "restore roll back",
				"Revert a put, edit, move, delete or commit, unless its files have changed since."),
		},
	}
}

// Read returns a file's bytes under the rules that get keeps to, for another domain.
func (o Options) Read(ctx context.Context, call *wicket.Call, path string) ([]byte, error) {
	return inView(ctx, newDomain(o), call, func(v *view) ([]byte, error) {
		at, err := v.resolve(path, read)
		if err != nil {
			return nil, err
		}
		file, err := v.existing(at)
		if err != nil {
			return nil, err
		}
		return file.Data, nil
	})
}

// Write gives a file its bytes as put does, for another domain, and returns the number that undoes that.
func (o Options) Write(ctx context.Context, call *wicket.Call, path string, data []byte) (undo int64, err error) {
	return inView(ctx, newDomain(o), call, func(v *view) (int64, error) {
		whole := func(place, *filetx.Content) ([]byte, error) { return data, nil }
		_, undo, err := v.replace(ctx, target{Path: path}, whole)
		return undo, err
	})
}

// op makes an operation that runs in the caller's view of the disk.
func op[In, Out any](
	d *domain, name string, effect wicket.Effect, run func(*view, context.Context, In) (Out, error),
	keywords, description string,
) *wicket.Operation {
	operation := wicket.Op(name, effect, description, func(ctx context.Context, call *wicket.Call, in In) (Out, error) {
		return inView(ctx, d, call, func(v *view) (Out, error) { return run(v, ctx, in) })
	})
	operation.Keywords = keywords
	return operation
}

func inView[Out any](ctx context.Context, d *domain, call *wicket.Call, run func(*view) (Out, error)) (Out, error) {
	// An interrupted commit that cannot be recovered stops writes, which report it. Reads go on.
	_ = d.Journal.Recover(ctx)
	v, err := d.open(call)
	if err != nil {
		var none Out
		return none, explain(err)
	}
	defer v.close()
	v.hidesContent = d.HeldBack(ctx, "files/get")
	out, err := run(v)
	return out, explain(err)
}
