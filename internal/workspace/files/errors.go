package files

import (
	"errors"
	"io/fs"
	"syscall"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
)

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
		changed := some(conflict.Paths)
		return wicket.Errorf(wicket.Conflict, "nothing was written, since this changed in the meantime: %s", changed).
			WithHint("read it again")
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
