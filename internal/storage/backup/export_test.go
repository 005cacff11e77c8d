package backup

import (
	"context"
	"io"
)

// RestoreAndDie does what [Restore] does up to the store's commit, and no more.
func RestoreAndDie(ctx context.Context, data Data, r io.Reader, options Options) error {
	in := &restoration{ctx: ctx, Data: data, Options: options}
	defer in.release()
	err := in.open(r)
	if err == nil {
		_, err = in.commit()
	}
	return err
}
