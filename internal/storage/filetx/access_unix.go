//go:build unix

package filetx

import (
	"bytes"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func ownerOf(f *os.File) (owner, group int, err error) {
	var stat unix.Stat_t
	err = unix.Fstat(int(f.Fd()), &stat)
	return int(stat.Uid), int(stat.Gid), err
}

// setOwner does as much as this process may, and reports which of the two f then has.
func setOwner(f *os.File, owner, group int) (hasOwner, hasGroup bool) {
	if f.Chown(owner, group) != nil {
		_ = f.Chown(-1, group)
	}
	nowOwner, nowGroup, _ := ownerOf(f)
	return nowOwner == owner, nowGroup == group
}

func attributesOf(f *os.File) ([]attribute, error) {
	fd := int(f.Fd())
	names, err := sized(func(into []byte) (int, error) { return unix.Flistxattr(fd, into) })
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	attributes := separateACL(f)
	for name := range bytes.SplitSeq(names, []byte{0}) {
		switch string(name) {
		// These hold for the old data only.
		case "", "security.capability", "security.ima", "security.evm", "com.apple.decmpfs":
			continue
		}
		a := attribute{Name: name}
		get := func(into []byte) (int, error) { return unix.Fgetxattr(fd, string(name), into) }
		a.Value, err = sized(get)
		if err == nil {
			attributes = append(attributes, a)
		} else if a.isACL() {
			return nil, err
		}
	}
	return attributes, nil
}

// sized makes a system call that first says how much room it needs.
func sized(call func(into []byte) (int, error)) ([]byte, error) {
	n, err := call(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	data := make([]byte, n)
	if n, err = call(data); err != nil {
		return nil, err
	}
	return data[:n], nil
}
