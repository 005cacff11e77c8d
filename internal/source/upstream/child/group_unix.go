//go:build unix

package child

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// guardScript waits for its input to close, which the kernel sees to however
// Wicket ends, and then ends its own process group.
const guardScript = `trap '' TERM INT HUP; read _; kill -TERM 0; sleep 1; kill -KILL 0`

// A group is a process group. Its leader is the guard, so its id stays taken
// until it has been killed.
type group struct {
	mu         sync.Mutex
	id         int // zero once killed
	guard      *exec.Cmd
	guardInput *os.File
}

func startShell(line string, c Command) (*Process, error) {
	c.Name, c.Args = "/bin/sh", []string{"-c", line}
	return Start(c)
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{}
	input, guardInput, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	guard := exec.Command("/bin/sh", "-c", guardScript, "wicket-guard")
	guard.Stdin, guard.Dir, guard.Env = input, "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	g.guardInput = guardInput
	if guard.Start() == nil {
		g.guard, g.id = guard, guard.Process.Pid
		cmd.SysProcAttr.Pgid = g.id
	} else { // an image with no shell
		dieWithParent(cmd.SysProcAttr)
	}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	if g.guard == nil {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

func (g *group) terminate() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGTERM) // fails only if all have ended
	}
}

func (g *group) kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL)
	}
	g.guardInput.Close()
	if g.guard != nil {
		_ = g.guard.Wait()
	}
	g.id, g.guard = 0, nil
}

// SameName reports whether two names are of one environment variable.
func SameName(a, b string) bool { return a == b }
