package backup

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
)

// Options say how to restore.
type Options struct {
	// Replace lets a workspace that has data lose it.
	Replace bool
	// KeepFiles has Replace spare the scratch databases and private folders that have data.
	KeepFiles bool
	// As renames the backup's only workspace.
	As string
}

// Restore makes each workspace in a backup what it was then, and leaves others
// alone. It erases a scratch database or private folder only if the options say so.
// Nothing changes until all of the backup is read, checked and on the disk.
// If the process then dies, [Data.Recover] does what is left.
func Restore(ctx context.Context, data Data, r io.Reader, options Options) (Summary, error) {
	restoring := &restoration{ctx: ctx, Data: data, Options: options}
	if err := restoring.open(r); err != nil {
		return Summary{}, err
	}
	lock, err := data.awaitLock(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer lock.Close()
	if err := data.recoverLocked(ctx); err != nil {
		return Summary{}, err
	}
	id, err := restoring.commit()
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		err = data.finish(ctx, id, restoring.transfers)
	}
	restoring.release()
	if err != nil {
		// This clears up or, if the store did commit, tries the rest once more.
		_ = data.recoverLocked(ctx)
		return Summary{}, err
	}
	return restoring.summary, nil
}

// commit goes as far as the store's commit, and keeps its locks until release.
func (r *restoration) commit() (id string, err error) {
	if err := r.choosePlacesToSpare(); err != nil {
		return "", err
	}
	next, err := r.stage()
	if err != nil {
		return "", err
	}
	// Commits of files take this lock before the store's, too.
	if r.unlockFiles, err = lockFiles(r.ctx, r.Dir, true); err != nil {
		return "", err
	}
	if err := r.preparePlaces(); err != nil {
		return "", err
	}
	err = r.Store.Write(r.ctx, "/restore", func(tx *db.Tx) (err error) {
		if err := r.restoreRows(tx, next); err != nil {
			return err
		}
		if err := r.claimDatabases(tx); err != nil {
			return err
		}
		id, err = r.decide(r.ctx, tx)
		return err
	})
	return id, err
}

func (r *restoration) restoreRows(tx *db.Tx, next marker) (err error) {
	r.tx = tx
	if r.tables, err = workspaceTables(r.ctx, tx); err != nil {
		return err
	}
	if err := r.clearRows(); err != nil {
		return err
	}
	if r.summary.Rows, err = r.copyRows(next); err != nil {
		return err
	}
	if err := tx.Backfill(r.ctx, r.migrations, r.summary.Workspaces); err != nil {
		return err
	}
	// Running processes hold vectors in memory until the epoch changes.
	const newEpoch = `UPDATE vector_spaces SET epoch = ? WHERE workspace IN (?)`
	_, err = tx.Exec(r.ctx, newEpoch, rand.Int64(), r.summary.Workspaces)
	if err != nil || !r.Replace {
		return err
	}
	return tx.Scrub(r.ctx)
}

// A restoration is one run of [Restore].
type restoration struct {
	Data
	Options
	ctx     context.Context
	decoder *jsontext.Decoder
	summary Summary

	// These come from the backup's header.
	from       []string        // the workspaces in the backup
	migrations []int64         // those that its rows had been through
	omitted    []place         // those that it could not reach
	places     map[place]place // for each of the backup's places, the one in this data folder
	newName    string          // the workspace's name here, or "" if it keeps its own

	elsewhere map[place]bool // scratch databases that other data folders have
	spared    map[place]bool // what the restore leaves as it is

	// These are set once the store's transaction has begun.
	tx     *db.Tx
	tables map[string][]db.Field

	// These hold locks until release.
	transfers   []*transfer
	unlockFiles func()
}

// open reads the header, and works out where everything goes.
func (r *restoration) open(backup io.Reader) error {
	unzipped, err := gzip.NewReader(backup)
	if err != nil {
		return wicket.Errorf(wicket.Invalid, "this is not a Wicket backup")
	}
	var head header
	r.decoder = boundedDecoder(unzipped, maxValue)
	err = json.UnmarshalDecode(r.decoder, &head)
	if err != nil || head.Format != formatName || slices.Contains(head.Workspaces, "") {
		return wicket.Errorf(wicket.Invalid, "this is not a Wicket backup, or its start is damaged")
	}
	var known []int64
	err = r.Store.Read(r.ctx, func(tx *db.Tx) (err error) {
		known, err = tx.Versions(r.ctx)
		return err
	})
	if err != nil {
		return err
	}
	isUnknown := func(migration int64) bool { return !slices.Contains(known, migration) }
	if head.Version > formatVersion || slices.ContainsFunc(head.Migrations, isUnknown) {
		return wicket.Errorf(wicket.Refused, "the backup is from a newer release of Wicket").WithHint("upgrade Wicket")
	}
	r.migrations = head.Migrations
	r.omitted = head.Omitted
	r.from = head.Workspaces
	r.summary.Workspaces = slices.Sorted(slices.Values(head.Workspaces))
	r.places = map[place]place{}
	for _, p := range slices.Concat(head.Places, placesOf(r.from...)) {
		r.places[p] = p
		if !p.isDatabase() && !p.isFolder() {
			return damaged(fmt.Errorf("%.80q is no workspace's", p))
		}
	}
	if r.As == "" {
		return nil
	}
	return r.renameWorkspace()
}

// renameWorkspace sends the backup's only workspace, and its places, to the name that the options give.
func (r *restoration) renameWorkspace() error {
	if len(r.from) != 1 || len(r.places) != len(placesOf(r.As)) {
		return wicket.Errorf(wicket.Invalid, "only a backup of one workspace can be renamed").
			WithHint("make one with backup --workspace NAME")
	}
	r.summary.Workspaces[0] = r.As
	if r.As != r.from[0] {
		r.newName = r.As
	}
	for i, p := range placesOf(r.from[0]) {
		r.places[p] = placesOf(r.As)[i]
	}
	return nil
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func (r *restoration) release() {
	for _, t := range r.transfers {
		t.close()
	}
	if r.unlockFiles != nil {
		r.unlockFiles()
	}
}

func errHasData(what string) error {
	return wicket.Errorf(wicket.Conflict, "%s has data, which a restore would erase", what).
		WithHint("pass --replace to erase it, with --keep-files to spare its scratch database and private files, " +
			"or --as NAME to restore beside it")
}

func damaged(err error) error {
	return wicket.Errorf(wicket.Invalid, "the backup is damaged or cut short, and nothing was restored: %v", err)
}
