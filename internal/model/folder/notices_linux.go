package folder

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"wicket.example/wicket/internal/model/contract"
)

// notices is an inotify queue. It is read when a call needs it, so nothing runs in between.
type notices struct {
	fd      int
	cleanup runtime.Cleanup
}

// openNotices returns nil if the system has no queue to spare.
func openNotices() *notices {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	n := &notices{fd: fd}
	n.cleanup = runtime.AddCleanup(n, func(fd int) { unix.Close(fd) }, fd)
	return n
}

func (n *notices) close() {
	n.cleanup.Stop()
	unix.Close(n.fd)
}

// add watches a folder, and reports whether every edit in it will be noticed.
// On a network's or a virtual machine's file system, those made elsewhere would not be.
func (n *notices) add(dir string) bool {
	defer runtime.KeepAlive(n)
	const zfs = 0x2fc12fc1
	local := []uint32{
		unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs,
	}
	const edits = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE |
		unix.IN_ATTRIB | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	var system unix.Statfs_t
	err := unix.Statfs(dir, &system)
	if err == nil {
		_, err = unix.InotifyAddWatch(n.fd, dir, edits)
	}
	return errors.Is(err, fs.ErrNotExist) || err == nil && slices.Contains(local, uint32(system.Type))
}

// drain empties the queue, and reports whether anything in it may concern the model.
func (n *notices) drain() (changed bool) {
	defer runtime.KeepAlive(n)
	var buffer [4096]byte
	for {
		size, err := unix.Read(n.fd, buffer[:])
		if err != nil || size <= 0 {
			return changed || !errors.Is(err, unix.EAGAIN)
		}
		for events := buffer[:size]; len(events) >= unix.SizeofInotifyEvent; {
			mask := binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			name := strings.TrimRight(string(events[unix.SizeofInotifyEvent:end]), "\x00")
			// One with no name is about a watched folder itself, or says that the queue ran over.
			isFolder := mask&unix.IN_ISDIR != 0 && !contract.IsSkipped(name)
			changed = changed || name == "" || isFolder || contract.IsModelFile(name)
			events = events[end:]
		}
	}
}

// canChangeUnnoticed reports whether a file can be edited with no notice in its folder:
// it has hard links, or is mounted there.
func canChangeUnnoticed(file, root fs.FileInfo) bool {
	own, ok := file.Sys().(*syscall.Stat_t)
	outer, outerOK := root.Sys().(*syscall.Stat_t)
	return !ok || !outerOK || own.Nlink > 1 || own.Dev != outer.Dev
}
