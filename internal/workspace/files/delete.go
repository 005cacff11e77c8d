package files

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
)

type deleteParams struct {
	target
	Recursive bool `json:"recursive,omitzero" jsonschema:"delete a folder with all that is in it"`
}

func (v *view) delete(ctx context.Context, p deleteParams) (reply written, err error) {
	reply.Undo, err = v.commit(ctx, func() ([]filetx.Change, error) {
		at, err := v.resolve(p.Path, remove)
		if err != nil {
			return nil, err
		}
		changes, err := v.planRemoval(at, p.Recursive)
		if err != nil {
			return nil, err
		}
		reply.Path = v.show(at)
		reply.Deleted = len(changes)
		return changes, p.check(changes[0].Old)
	})
	return reply, err
}

// planRemoval returns the changes that remove what is at a place, starting with that place's own.
func (v *view) planRemoval(at place, recursive bool) ([]filetx.Change, error) {
	if at.path == "." {
		return nil, wicket.Errorf(wicket.Refused, "a root cannot be deleted or moved")
	}
	r := removal{view: v, recursive: recursive}
	if err := r.add(at); err != nil {
		return nil, err
	}
	if len(r.changes) == 0 {
		return nil, v.notFound(at)
	}
	return r.changes, nil
}

// A removal collects all that is at and below a place, ignored or not.
type removal struct {
	*view
	recursive bool
	changes   []filetx.Change
	size      commitSize
}

func (r *removal) add(at place) error {
	if reason := r.guard.refuses(at, remove); reason != "" {
		return wicket.Errorf(wicket.Refused, "nothing was changed, since %s %s", r.show(at), reason)
	}
	old, err := filetx.Read(at.root.Root, at.path)
	if err != nil || old == nil {
		return err
	}
	r.changes = append(r.changes, at.change(old, nil))
	if err := r.size.add(len(old.Data)); err != nil || !old.Mode.IsDir() {
		return err
	}
	entries, err := readDir(at)
	if len(entries) > 0 && !r.recursive {
		return wicket.Errorf(wicket.Refused, "%s is a folder that is not empty", r.show(at)).
			WithHint("set recursive to delete it with all that is in it")
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := r.add(at.child(entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
