package pipe

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A raw pipe does not block, so its system calls need not tell the scheduler.
// Telling it wakes the runtime's monitor thread, which adds to the CPU of every small call.
type raw struct {
	conn    syscall.RawConn
	attempt func(fd uintptr) bool // try, bound once so that a transfer allocates nothing
	grown   bool

	// The transfer under way.
	trap  uintptr
	data  []byte
	wait  bool
	moved int
	errno syscall.Errno
}

// New takes an end of an os.Pipe.
func New(file *os.File) Pipe { return newRaw(file) }

// Socket takes one direction of a connection.
func Socket(conn *net.UnixConn) Pipe { return newRaw(conn) }

func newRaw(file interface {
	io.ReadWriter
	syscall.Conn
}) Pipe {
	conn, err := file.SyscallConn()
	if err != nil {
		return plain{file}
	}
	p := &raw{conn: conn}
	p.attempt = p.try
	return p
}

// Inherited takes stdin or stdout. Calling restore leaves it as it was found.
func Inherited(file *os.File) (_ Pipe, restore func()) {
	info, err := file.Stat()
	stderr, _ := os.Stderr.Stat()
	// Whoever shares a terminal, or writes the log, expects to block.
	if err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || os.SameFile(info, stderr) {
		return plain{file}, func() {}
	}
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return plain{file}, func() {}
	}
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if err != nil || unix.SetNonblock(fd, true) != nil {
		unix.Close(fd)
		return plain{file}, func() {}
	}
	own := os.NewFile(uintptr(fd), file.Name())
	return New(own), func() {
		own.Close()
		_ = unix.SetNonblock(int(file.Fd()), flags&unix.O_NONBLOCK != 0)
	}
}

// try makes the system call of the transfer under way, and reports whether there is no need to wait and try again.
func (p *raw) try(fd uintptr) (done bool) {
	const usual, large = 64 << 10, 1 << 20
	size := uintptr(min(len(p.data), large))
	var moved uintptr
	for {
		moved, _, p.errno = syscall.RawSyscall(p.trap, fd, uintptr(unsafe.Pointer(&p.data[0])), size)
		if p.errno != syscall.EINTR {
			break
		}
	}
	p.moved = 0
	if p.errno == 0 {
		p.moved = int(moved)
	}
	// A pipe that has been filled once is enlarged. To enlarge all would use up the user's quota.
	if p.moved >= usual && !p.grown {
		p.grown = true
		_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, large) // it works at any size
	}
	if p.errno != syscall.EAGAIN {
		return true
	}
	p.errno = 0
	return !p.wait
}

func (p *raw) transfer(trap uintptr, data []byte, wait bool) (n int, err error) {
	if len(data) == 0 {
		return 0, nil
	}
	p.trap, p.data, p.wait, p.moved = trap, data, wait, 0
	if trap == syscall.SYS_READ {
		err = p.conn.Read(p.attempt)
	} else {
		err = p.conn.Write(p.attempt)
	}
	p.data = nil
	if err == nil && p.errno != 0 {
		err = p.errno
	}
	return p.moved, err
}

func (p *raw) Read(data []byte) (int, error) {
	n, err := p.transfer(syscall.SYS_READ, data, true)
	if n == 0 && err == nil && len(data) > 0 {
		err = io.EOF
	}
	return n, err
}

func (p *raw) Write(data []byte) (written int, err error) {
	for n := 0; written < len(data) && err == nil; written += n {
		n, err = p.transfer(syscall.SYS_WRITE, data[written:], true)
	}
	return written, err
}

func (p *raw) WriteNow(data []byte) (int, error) { return p.transfer(syscall.SYS_WRITE, data, false) }
