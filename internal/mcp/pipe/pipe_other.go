//go:build !linux

package pipe

import (
	"net"
	"os"
)

// New takes an end of an os.Pipe.
func New(file *os.File) Pipe { return plain{file} }

// Inherited takes stdin or stdout. Calling restore leaves it as it was found.
func Inherited(file *os.File) (_ Pipe, restore func()) { return plain{file}, func() {} }

// Socket takes one direction of a connection.
func Socket(conn *net.UnixConn) Pipe { return plain{conn} }
