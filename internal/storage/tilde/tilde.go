// Package tilde reads paths that start in the user's home folder.
package tilde

import (
	"os"
	"path/filepath"
	"strings"
)

// Expand replaces a leading ~, since clients start Wicket without a shell.
func Expand(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	folder, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return filepath.Join(folder, rest)
}
