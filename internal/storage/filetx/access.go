package filetx

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// Access is what a file has besides its data and its mode. A new file that takes
// the place of another would lack it, and so be open to more or fewer people.
type Access struct {
	Owner int `json:"owner,omitzero"`
	Group int `json:"group,omitzero"`
	// Attributes are the extended ones and the ACLs.
	Attributes []attribute `json:"attributes,omitzero"`
}

type attribute struct {
	Name  []byte `json:"name"` // it need not be UTF-8
	Value []byte `json:"value"`
}

// isACL holds for Linux's names of ACLs, and for the one that stands for them elsewhere.
func (a attribute) isACL() bool { return bytes.HasPrefix(a.Name, []byte("system.")) }

// readAccess returns the access of a file or a folder.
func readAccess(root *os.Root, path string) (*Access, error) {
	f, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	access := new(Access)
	access.Owner, access.Group, err = ownerOf(f)
	if err == nil {
		access.Attributes, err = attributesOf(f)
	}
	return access, err
}

// give makes the new file f, which only its owner can open yet, accessible as
// the old one was. It fails rather than lose an ACL.
func (a *Access) give(f *os.File, mode fs.FileMode) error {
	hasOwner, hasGroup := setOwner(f, a.Owner, a.Group)
	if !hasOwner {
		mode &^= fs.ModeSetuid
	}
	if !hasGroup { // its new group gets no more than everyone has
		beyondEveryone := 0o070 &^ (mode << 3)
		mode &^= fs.ModeSetgid | beyondEveryone
	}
	inherited, err := attributesOf(f)
	if err != nil {
		return err
	}
	// ACLs come last, since they can take away the right to set the rest.
	for _, acls := range []bool{false, true} {
		for _, wanted := range a.Attributes {
			same := func(other attribute) bool {
				return bytes.Equal(other.Name, wanted.Name) && bytes.Equal(other.Value, wanted.Value)
			}
			if wanted.isACL() != acls || slices.ContainsFunc(inherited, same) {
				continue
			}
			// Some attributes are the system's own to set.
			err := setAttribute(f, wanted)
			isBarred := errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported)
			if err != nil && (acls || !isBarred) {
				return fmt.Errorf("cannot keep its attribute %s: %w", wanted.Name, err)
			}
		}
	}
	for _, extra := range inherited {
		hasItsName := func(other attribute) bool { return bytes.Equal(other.Name, extra.Name) }
		if extra.isACL() && !slices.ContainsFunc(a.Attributes, hasItsName) {
			if err := removeAttribute(f, extra); err != nil {
				return fmt.Errorf("cannot drop the ACL that its folder passes on: %w", err)
			}
		}
	}
	if info, err := f.Stat(); err != nil || info.Mode() != mode {
		_ = f.Chmod(mode) // a file system without modes refuses, and loses nothing
	}
	return nil
}
