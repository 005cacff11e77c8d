// Package child runs a program, and whatever that starts, for no longer than
// Wicket runs.
package child

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"wicket.example/wicket/internal/mcp/pipe"
)

// grace is how long a program gets at each step of being stopped.
const grace = time.Second

// The errors of [Start] wrap these, as parts of their sentences.
var (
	ErrNoDirectory = errors.New("does not exist")
	ErrNotOnPath   = errors.New("was not found")
)

// A Command is a program to start.
type Command struct {
	Name string   `json:"name"`
	Args []string `json:"args"`
	Env  []string `json:"env"`
	Dir  string   `json:"dir"`
	// Stderr gets all that the program writes there.
	Stderr io.Writer `json:"-"`
}

// A Process is a running program.
type Process struct {
	PID int
	// Stdin never blocks, even if the program is not reading.
	Stdin io.Writer
	// Stdout ends when the program does.
	Stdout io.Reader

	stdin  *os.File
	group  *group
	exited chan struct{} // closed when the program itself has ended
	gone   chan struct{} // closed when its descendants have too, and its stderr has been read
	state  *os.ProcessState
	stop   sync.Once
}

// Start starts a program.
func Start(c Command) (*Process, error) { return start(c, nil) }

// start lets adjust, if it is not nil, change how the program is started.
func start(c Command, adjust func(*exec.Cmd)) (_ *Process, err error) {
	if c.Dir != "" {
		if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("its working directory %s %w", c.Dir, ErrNoDirectory)
		}
	}
	path, err := c.Find()
	if err != nil {
		return nil, err
	}
	var ours, theirs [3]*os.File // the two ends of stdin, stdout and stderr
	defer func() {
		for i := range ours {
			theirs[i].Close()
			if err != nil {
				ours[i].Close()
			}
		}
	}()
	for i := range ours {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	cmd := &exec.Cmd{
		Path:   path,
		Args:   append([]string{c.Name}, c.Args...),
		Env:    c.Env,
		Dir:    c.Dir,
		Stdin:  theirs[0],
		Stdout: theirs[1],
		Stderr: theirs[2],
	}
	if adjust != nil {
		adjust(cmd)
	}
	g, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{
		PID:    cmd.Process.Pid,
		Stdin:  pipe.NewOutbox(pipe.New(ours[0])),
		Stdout: closeAtEnd{pipe.New(ours[1]), ours[1]},
		stdin:  ours[0],
		group:  g,
		exited: make(chan struct{}),
		gone:   make(chan struct{}),
	}
	quiet := make(chan struct{})
	go func() {
		defer close(quiet)
		_, _ = io.CopyBuffer(c.Stderr, closeAtEnd{ours[2], ours[2]}, make([]byte, 4<<10))
	}()
	go func() {
		defer close(p.gone)
		_ = cmd.Wait() // the state tells
		p.state = cmd.ProcessState
		close(p.exited)
		// A launcher such as npx leaves the server itself, which holds stderr open until it ends.
		p.stdin.Close()
		g.terminate()
		await(quiet, grace)
		g.kill()
		// Only a descendant that has left the group can keep these from ending by themselves.
		_ = ours[2].SetReadDeadline(time.Now())
		_ = ours[1].SetReadDeadline(time.Now().Add(grace))
	}()
	return p, nil
}

// Find looks the program up on the PATH that it will have itself.
func (c Command) Find() (string, error) {
	if filepath.Base(c.Name) != c.Name {
		path := c.Name
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(c.Dir, path))
		}
		found, err := exec.LookPath(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("the command %s does not exist", path)
		}
		return found, err
	}
	var list string
	for _, variable := range c.Env {
		if name, value, _ := strings.Cut(variable, "="); SameName(name, "PATH") {
			list = value
		}
	}
	for _, dir := range filepath.SplitList(list) {
		if found, err := exec.LookPath(filepath.Join(dir, c.Name)); err == nil && filepath.IsAbs(dir) {
			return found, nil
		}
	}
	if strings.Contains(c.Name, " ") {
		return "", fmt.Errorf(`the command %q %w; its arguments belong in "args"`, c.Name, ErrNotOnPath)
	}
	return "", fmt.Errorf("the command %q %w on PATH; install it or give its full path", c.Name, ErrNotOnPath)
}

// Exit waits a moment for the program to end, and says how it did, or returns "".
func (p *Process) Exit() string {
	if !await(p.exited, grace/2) {
		return ""
	}
	await(p.gone, 2*grace)
	return p.state.String()
}

// Stop closes the program's input, then asks it to end, then kills it, and
// returns when it and its descendants are gone.
func (p *Process) Stop() {
	p.stop.Do(func() {
		p.stdin.Close()
		if !await(p.exited, grace/2) {
			p.group.terminate()
			if !await(p.exited, grace) {
				p.group.kill()
			}
		}
		await(p.gone, 3*grace)
	})
}

func await(event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-time.After(limit):
		return false
	}
}

type closeAtEnd struct {
	source io.Reader
	file   *os.File
}

func (r closeAtEnd) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if err != nil {
		r.file.Close()
	}
	return n, err
}
