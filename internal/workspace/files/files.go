// Package files is the domain that reads and edits files under a few roots.
//
// Every path goes through a [view], which confines and guards it, and every
// write through [view.commit], which makes it atomic and undoable.
package files

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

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
}

func newDomain(options Options) *domain {
	return &domain{
		Options:   options,
		undoData:  blob.New(options.Store, "file_undo"),
		snapshots: blob.New(options.Store, "file_snapshots"),
	}
}

// New returns the domain. It does no I/O.
func New(options Options) *wicket.Domain {
	d := newDomain(options)
	keywords := func(op *wicket.Operation, words string) *wicket.Operation {
		op.Keywords = words
		return op
	}
	return &wicket.Domain{
		Name:        "files",
		Description: "Files on disk",
		Instructions: "Paths are relative to the root. To change several files all or nothing, call roundtrip_start, then roundtrip_commit with its manifestId " +
			"and changes, each " + changeForms + "; roundtrip_preview shows the diff first. Each write returns a number for undo.",
		Operations: []*wicket.Operation{
			keywords(op(d, "list", wicket.Read, "List a folder, or find files by name with a glob.", (*view).list), "directory ls tree").Common("path", "glob"),
			keywords(op(d, "get", wicket.Read, "Read a file or several, or some of their lines, with their hashes.",
				(*view).get), "open view cat head tail").Common("path", "paths"),
			keywords(op(d, "search", wicket.Read, "Find the lines of files that hold a text or match a regular expression.", (*view).search), "grep").Common(),
			keywords(op(d, "put", wicket.Write, "Create or overwrite a file, and any missing folders.", (*view).put), "write save").Common(),
			keywords(op(d, "edit", wicket.Write, "Replace exact text in a file, and leave all its other bytes as they are.", (*view).edit), "modify patch").Common("old", "new"),
			keywords(op(d, "move", wicket.Write, "Move or rename a file or a folder, without overwriting anything.",
				(*view).move), "mv").Common(),
			keywords(op(d, "delete", wicket.Destructive, "Delete a file or a folder.", (*view).delete), "remove directory"),
			keywords(op(d, "mkdir", wicket.Write, "Create a folder and any missing parents.", (*view).mkdir), "directory"),
			keywords(op(d, "roundtrip_start", wicket.Write, "Begin an atomic change to several files: record their hashes in a manifest and pack them in a ZIP.", (*view).start), "snapshot").Common(),
			op(d, "roundtrip_preview", wicket.Read, "Show the diffs and conflicts that a round trip's commit would have.", (*view).preview),
			op(d, "roundtrip_commit", wicket.Destructive, "Apply a round trip's changes or ZIP to the files, all or nothing.", (*view).finish),
			keywords(op(d, "undo", wicket.Write, "Revert a put, edit, move, delete or commit, unless its files have changed since.",
				(*view).undo), "restore roll back"),
		},
	}
}

// Read returns a file's bytes under the rules that get keeps to, for another domain.
func (o Options) Read(ctx context.Context, call *wicket.Call, path string) ([]byte, error) {
	return inView(ctx, newDomain(o), call, func(v *view) ([]byte, error) {
		_, file, err := v.readable(path)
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
func op[In, Out any](d *domain, name string, effect wicket.Effect, description string, run func(*view, context.Context, In) (Out, error)) *wicket.Operation {
	return wicket.Op(name, effect, description, func(ctx context.Context, call *wicket.Call, in In) (Out, error) {
		return inView(ctx, d, call, func(v *view) (Out, error) { return run(v, ctx, in) })
	})
}

func inView[Out any](ctx context.Context, d *domain, call *wicket.Call, run func(*view) (Out, error)) (out Out, err error) {
	// A commit that cannot be settled stops writes, which report it. Reads go on.
	_ = d.Journal.Recover(ctx)
	v, err := d.open(call)
	if err == nil {
		defer v.close()
		v.blind = d.HeldBack(ctx, "files/get")
		out, err = run(v)
	}
	return out, explain(err)
}

// heldBack words the refusal of work that is another command's.
func heldBack(command string) error {
	return wicket.Errorf(wicket.Refused, "that does the work of files/%s, which is denied or needs approval", command).
		WithHint("call %s itself", command)
}

// explain turns the disk's errors into ones that the caller can act on.
func explain(err error) error {
	if _, known := errors.AsType[*wicket.Error](err); known || err == nil {
		return err
	}
	if conflict, ok := errors.AsType[*filetx.ConflictError](err); ok {
		return wicket.Errorf(wicket.Conflict, "nothing was written, since this changed in the meantime: %s", some(conflict.Paths)).WithHint("read it again")
	}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return wicket.Errorf(wicket.Unavailable, "%v", err).WithHint("free some space and repeat the whole call")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS), errors.Is(err, filetx.ErrSpecial):
		return wicket.Errorf(wicket.Refused, "%v", err)
	case errors.Is(err, filetx.ErrTooLarge):
		return wicket.Errorf(wicket.TooLarge, "%v", err)
	case errors.Is(err, filetx.ErrParent):
		return wicket.Errorf(wicket.Conflict, "%v", err)
	case errors.Is(err, syscall.ENAMETOOLONG):
		return wicket.Errorf(wicket.Invalid, "a name in the path is too long for the file system")
	}
	return err
}

// some lists the first few names.
func some(names []string) string {
	const shown = 10
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}

// joinNotes makes one note of those that are not empty.
func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}
