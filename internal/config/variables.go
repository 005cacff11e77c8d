package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/clients"
	"wicket.example/wicket/internal/storage/keyring"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/storage/tilde"
)

// An expander replaces variables in the strings of one config, or of one server.
type expander struct {
	dir    string   // what relative paths start from
	read   []string // the environment variables asked for so far
	files  []string // and the files
	stored []string // and the values of the secrets
	// secrets is nil where no secret is to be read.
	secrets *secretReader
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
	for piece := range piecesOf(text) {
		if !piece.isReference {
			out.WriteString(strings.ReplaceAll(piece.text, "$${", "${"))
			continue
		}
		value, err := x.value(piece.reference())
		fault = cmp.Or(fault, err)
		out.WriteString(value)
	}
	return out.String(), fault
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
	scheme, rest := cutScheme(reference)
	name, fallback, optional := strings.Cut(rest, ":-")
	switch scheme {
	case "file":
		contents, err := x.readFile(rest)
		return strings.TrimSpace(contents), err
	case "secret":
		value, err := x.secret(name)
		if optional && errors.As(err, new(*keyring.MissingError)) {
			return x.fallback(fallback)
		}
		return value, err
	case "input":
		name = clients.InputVariable(name)
	}
	if !isVariableName(name) || !isKnown(scheme) || x.passed != nil && x.passed(name) {
		return "${" + reference + "}", nil // such as a shell's ${file%.*}
	}
	x.read = append(x.read, name)
	switch value, set := os.LookupEnv(name); {
	case optional && value == "":
		return x.fallback(fallback)
	case !set:
		return "", &UnsetError{Name: name}
	default:
		return value, nil
	}
}

// fallback expands what follows :- in a reference. A variable in it that is unset may be a shell's own.
func (x *expander) fallback(text string) (string, error) {
	value, err := x.expand(text)
	if errors.As(err, new(*UnsetError)) {
		return text, nil
	}
	return value, err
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
