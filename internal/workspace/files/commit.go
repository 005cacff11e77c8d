package files

import (
	"context"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
)

// commit calls plan under the lock and applies its changes, all or nothing. It
// returns the number that undoes them, or 0 if there were none. What it takes
// to undo them is on the disk before they show.
func (v *view) commit(ctx context.Context, plan func() ([]filetx.Change, error)) (id int64, err error) {
	tx, err := v.Journal.Begin(ctx)
	if err != nil {
		return 0, err
	}
	defer tx.Close()
	changes, err := plan()
	if err != nil {
		return 0, err
	}
	for _, c := range changes {
		if err := checkChange(c); err != nil {
			return 0, err
		}
	}
	err = tx.Stage(ctx, changes, func(steps []filetx.Step) (err error) {
		id, err = v.saveUndo(ctx, steps)
		return err
	})
	if err == nil {
		err = tx.Commit()
	}
	if err != nil && id != 0 {
		v.discardUndo(ctx, id)
		id = 0
	}
	return id, err
}

func checkChange(c filetx.Change) error {
	switch {
	case c.New == nil || c.Old.Equal(c.New):
	case len(c.New.Data) > filetx.MaxFileSize:
		return wicket.Errorf(wicket.TooLarge, "%s would be %v", c.Path, filetx.ErrTooLarge)
	case c.Old != nil && c.Old.Mode.IsRegular() && c.Old.Mode&0o222 == 0:
		// A rename would succeed, but someone meant the file to stay as it is.
		return wicket.Errorf(wicket.Refused, "%s is read-only", c.Path)
	}
	return nil
}

// A commitSize counts the files and bytes of one commit or round trip.
type commitSize struct{ files, bytes int }

// add counts one more file, and fails past the limits.
func (s *commitSize) add(bytes int) error {
	s.files++
	s.bytes += bytes
	if s.files > maxFiles || s.bytes > maxBytes {
		return wicket.Errorf(wicket.TooLarge, "one call takes at most %d files and %d MiB", maxFiles, maxBytes>>20).
			WithHint("do it in parts")
	}
	return nil
}
