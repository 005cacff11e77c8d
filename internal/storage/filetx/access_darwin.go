package filetx

import (
	"encoding/binary"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// macOS keeps an ACL apart from the extended attributes. Its value here is what
// fsetattrlist takes: an offset and a length, and a kauth_filesec.
const (
	aclName = "system.acl"
	// The count of entries follows a magic number and two GUIDs.
	aclCountAt = 8 + 4 + 2*16
)

func aclCall(trap uintptr, f *os.File, buffer []byte) error {
	list := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}
	_, _, errno := syscall.Syscall6(trap, f.Fd(),
		uintptr(unsafe.Pointer(&list)), uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}

func separateACL(f *os.File) []attribute {
	buffer := make([]byte, 4096) // an ACL has at most 128 entries of 24 bytes
	if aclCall(syscall.SYS_FGETATTRLIST, f, buffer) != nil {
		return nil
	}
	if end := int(binary.NativeEndian.Uint32(buffer)); end >= 4+aclCountAt+4 && end <= len(buffer) {
		return []attribute{{[]byte(aclName), buffer[4:end]}}
	}
	return nil
}

func setAttribute(f *os.File, a attribute) error {
	if string(a.Name) == aclName {
		return aclCall(syscall.SYS_FSETATTRLIST, f, a.Value)
	}
	return unix.Fsetxattr(int(f.Fd()), string(a.Name), a.Value, 0)
}

func removeAttribute(f *os.File, a attribute) error {
	if string(a.Name) != aclName {
		return unix.Fremovexattr(int(f.Fd()), string(a.Name))
	}
	binary.NativeEndian.PutUint32(a.Value[aclCountAt:], 0)
	return setAttribute(f, a)
}
