// Package sample generates models for the benchmarks.
package sample

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"wicket.example/wicket/bench/harness"
)

// Run runs a command of "wicket model", which must succeed, and returns its processor time.
func Run(pack string, args ...string) time.Duration {
	args = append([]string{"model", "--pack", pack}, args...)
	cmd := harness.Command(harness.File(struct{}{}), harness.Dir(), args...)
	cmd.Stderr = nil
	if out, err := cmd.CombinedOutput(); err != nil {
		harness.Check(fmt.Errorf("%v: %w: %.1000s", args, err, out))
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func save(dir, path, text string) {
	path = filepath.Join(dir, path)
	harness.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	harness.Check(os.WriteFile(path, []byte(text), 0o666))
}
