package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/config/permission"
	"wicket.example/wicket/internal/storage/filetx"
)

// An Uninstallation takes every installation into a client's file back.
type Uninstallation struct {
	Installation
	// Restored are the servers that return to the client.
	Restored []string

	changes   []filetx.Change
	histories []*history
}

// PlanUninstall works out the edits. A file that has not changed since Wicket wrote it, or is lost,
// returns to its old bytes, or goes if Wicket made it. In any other, the later changes stay.
func PlanUninstall(ctx context.Context, dataDir string, client clients.Client, path string) (*Uninstallation, error) {
	u := &Uninstallation{Installation: Installation{client: client}}
	var steps []step
	var err error
	if u.rewrite, steps, err = u.revert(ctx, dataDir, path, "wicket"); err != nil {
		return nil, err
	}
	key := "wicket"
	var beside []string
	for _, s := range steps {
		key = cmp.Or(s.Key, key)
		beside = append(beside, s.Beside...)
	}
	for _, path := range sortedSet(beside) {
		other, _, err := u.revert(ctx, dataDir, path, key)
		if err != nil {
			return nil, err
		}
		if other.Changed() {
			u.beside = append(u.beside, other)
		}
	}
	return u, nil
}

// revert undoes the steps in one file's history, and returns them. key names Wicket's entry.
func (u *Uninstallation) revert(
	ctx context.Context, dataDir, path, key string,
) (r rewrite, steps []step, err error) {
	h, err := readHistory(dataDir, u.client, path)
	if err != nil {
		return r, nil, err
	}
	steps = h.Steps
	r, err = startRewrite(path)
	if err != nil && len(steps) > 0 {
		err = fmt.Errorf("%w; mend the file, or move it away to get back the one from before install", err)
	}
	if err != nil {
		return r, nil, err
	}
	if len(steps) == 0 {
		r.doc, err = u.withoutWicket(r.doc, key)
	}
	for _, s := range slices.Backward(steps) {
		before, err := h.before(ctx, s)
		if err != nil {
			return r, nil, err
		}
		if r.doc, err = u.undo(r.doc, before, s, cmp.Or(s.Key, key)); err != nil {
			return r, nil, err
		}
	}
	change := r.change()
	if len(change.New.Data) == 0 && len(steps) > 0 && steps[0].Backup == "" {
		change.New = nil
	}
	if r.Changed() {
		u.changes = append(u.changes, change)
	}
	u.changes = append(u.changes, h.clear()...)
	u.histories = append(u.histories, h)
	return r, steps, err
}

func (u *Uninstallation) undo(doc, before *document.Document, s step, key string) (*document.Document, error) {
	// The backup is the only copy of a lost file's other settings.
	takesBackup := filetx.File(doc.Bytes()).Sum() == s.Written || len(doc.Bytes()) == 0
	doc, err := u.withoutWicket(doc, s.Key)
	if err != nil {
		return nil, err
	}
	var back []*document.Node
	for _, keys := range s.Removed {
		// The user may have put it back already.
		if entry := before.Root.Get(keys...); entry != nil && doc.Root.Get(keys...) == nil {
			back = append(back, entry)
			if entry.Key != s.Key {
				u.Restored = append(u.Restored, entry.Key)
			}
		}
	}
	if takesBackup {
		return before, nil
	}
	var members []document.Member
	for i, entry := range back {
		members = append(members, document.Member{Key: entry.Key, Value: entry})
		if i+1 == len(back) || !slices.Equal(mapOf(entry), mapOf(back[i+1])) {
			if doc, err = doc.Add(mapOf(entry), members...); err != nil {
				return nil, err
			}
			members = nil
		}
	}
	return permission.Revoke(doc, before, key)
}

// mapOf returns the keys of the map that an entry is in.
func mapOf(entry *document.Node) []string {
	keys := entry.Keys()
	return keys[:len(keys)-1]
}

// withoutWicket returns a file without the entry under key, if that is Wicket's.
func (u *Uninstallation) withoutWicket(doc *document.Document, key string) (*document.Document, error) {
	n := u.client.File(doc).Map().Get(key)
	words := slices.Concat(n.Get("args").Strings(), n.Get("command").Strings(), n.Get("transport", "args").Strings())
	if key == "" || !slices.Contains(words, "serve") {
		return doc, nil
	}
	return doc.Remove(n)
}

// Save writes the edits. The backups go, and their keys.
func (u *Uninstallation) Save(ctx context.Context, dataDir string) error {
	err := commit(ctx, dataDir, u.changes...)
	for _, h := range u.histories {
		err = h.dropUnusedKey(ctx, err)
	}
	return err
}
