//go:build unix && !darwin

package filetx

import (
	"os"

	"golang.org/x/sys/unix"
)

// separateACL finds none, since ACLs are among the extended attributes here.
func separateACL(*os.File) []attribute { return nil }

func setAttribute(f *os.File, a attribute) error {
	return unix.Fsetxattr(int(f.Fd()), string(a.Name), a.Value, 0)
}

func removeAttribute(f *os.File, a attribute) error {
	return unix.Fremovexattr(int(f.Fd()), string(a.Name))
}
