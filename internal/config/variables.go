package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/storage/tilde"
)

// An expander replaces variables in the strings of one config, or of one server.
type expander struct {
	dir   string   // what relative paths start from
	read  []string // the environment variables asked for so far
	files []string // and the files
	// passed says whether to leave a variable for the server itself to expand.
	passed func(name string) bool
}

// expand replaces each ${…} that is a variable, and returns the first fault. It
// goes on after one, so that every variable is noted.
func (x *expander) expand(text string) (_ string, fault error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		reference, after, closed := strings.Cut(rest, "}")
		out.WriteString(before)
		switch {
		case !opened:
			return out.String(), fault
		case strings.HasSuffix(before, "$"): // $${ is a plain ${
			out.WriteString("{")
			text = rest
		case !closed:
			return out.String() + "${" + rest, fault
		default:
			value, err := x.value(reference)
			if fault == nil {
				fault = err
			}
			out.WriteString(value)
			text = after
		}
	}
}

func (x *expander) value(reference string) (string, error) {
	switch reference {
	case "userHome":
		return os.UserHomeDir()
	case "pathSeparator", "/":
		return string(filepath.Separator), nil
	case "workspaceFolder", "workspaceRoot":
		return os.Getwd() // clients start their servers in the open project
	case "workspaceFolderBasename":
		dir, err := os.Getwd()
		return filepath.Base(dir), err
	}
	if path, ok := strings.CutPrefix(reference, "file:"); ok {
		contents, err := x.readFile(path)
		return strings.TrimSpace(contents), err
	}
	name, fallback, optional := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-")
	if id, ok := strings.CutPrefix(name, "input:"); ok {
		name = clients.InputVariable(id)
	}
	if !isVariableName(name) || x.passed != nil && x.passed(name) {
		return "${" + reference + "}", nil // such as a shell's ${file%.*}
	}
	x.read = append(x.read, name)
	switch value, set := os.LookupEnv(name); {
	case optional && value == "":
		return fallback, nil
	case !set:
		return "", &UnsetError{Name: name}
	default:
		return value, nil
	}
}

// A variableError says that a variable of any kind has no value.
type variableError struct{ error }

func (e variableError) Unwrap() error { return e.error }

// An UnsetError says that the config reads a variable that is not in the environment.
type UnsetError struct{ Name string }

func (e *UnsetError) Error() string {
	return fmt.Sprintf("the variable %s is not set; set it where Wicket is started", e.Name)
}

func isVariableName(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') && strings.TrimFunc(name, isNameRune) == ""
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'
}

// isOrdinary reports whether a variable describes the session, so that every
// program needs it even though the config reads it too.
func isOrdinary(name string) bool {
	name = strings.ToUpper(name)
	if strings.HasPrefix(name, "XDG_") || strings.HasPrefix(name, "LC_") || strings.HasSuffix(name, "_PROXY") {
		return true
	}
	return slices.Contains(strings.Fields(ordinaryVariables), name)
}

const ordinaryVariables = `HOME PATH PWD USER LOGNAME SHELL TERM LANG TZ TMPDIR TEMP TMP DISPLAY
	SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS USERPROFILE USERNAME HOMEDRIVE HOMEPATH
	APPDATA LOCALAPPDATA PROGRAMFILES PROGRAMDATA SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT`

// path makes a path absolute, from the home folder if it starts with ~.
func (x *expander) path(path string) string {
	path = tilde.Expand(path)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(x.dir, path)
}

// readFile reads a text file that the config refers to.
func (x *expander) readFile(path string) (string, error) {
	path = x.path(path)
	x.files = append(x.files, path)
	text, err := textfile.Read(path, 1<<20)
	return string(text), err
}
