package child

import (
	"context"
	"fmt"
	"io"
)

// A Script is a line for the system's shell.
type Script struct {
	Line string
	Env  []string
	Dir  string
}

// Output runs a script with no input, and returns what it prints, which may be up to limit bytes.
// Its stderr is dropped.
func Output(ctx context.Context, script Script, limit int) ([]byte, error) {
	p, err := startShell(script.Line, Command{Env: script.Env, Dir: script.Dir, Stderr: io.Discard})
	if err != nil {
		return nil, err
	}
	defer p.Stop()
	defer context.AfterFunc(ctx, p.Stop)()
	p.stdin.Close()
	output, _ := io.ReadAll(io.LimitReader(p.Stdout, int64(limit)+1)) // how the script ends tells of a failure
	if len(output) > limit {
		go io.Copy(io.Discard, p.Stdout) //nolint:errcheck // reading to the end closes the pipe
		return nil, fmt.Errorf("it printed more than %d KiB", limit>>10)
	}
	<-p.exited
	switch {
	case p.state.Success():
		return output, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("it ended (%v)", p.state)
}
